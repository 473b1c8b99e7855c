"""The `list` and `struct` namespaces. A list has no null among its items."""

import functools
from dataclasses import replace
from typing import Any

import polars as pl

from tensord._graph import Value, op
from tensord._lowering import text
from tensord._polars.columns import ALL, Column, DType, both, of_literal, storage, unknown
from tensord._polars.entries import traces
from tensord.errors import ExportError


def _length(x: Column) -> Value:
    return op("SequenceLength", x.value)


traces("ListExpr.Length", "list.len")(lambda out, x: Column(out, _length(x).cast(storage(out)), x.valid))


@traces("ListExpr.Get", "list.get list.first list.last")
def _get(out: DType, x: Column, index: Column, *, option: bool) -> Column:
    i = index.constant
    item = op("SequencePool", op("SequenceSlice", x.value, start=i, end=i + 1 or None), mode="first")
    is_there = _length(x) > (i if i >= 0 else -i - 1)
    if option:
        return Column(out, item, both(x.valid, is_there))
    return Column(out, item, x.valid).refusing(both(x.valid, ~is_there), f"a list has no item {i}")


@traces("ListExpr.Slice", "list.slice list.head list.tail")
def _slice(out: DType, x: Column, offset: Column, length: Column) -> Column:
    start, count = offset.constant, length.constant
    end = None if count is None or start < 0 <= start + count or count > 2**31 else start + count
    return Column(out, op("SequenceSlice", x.value, start=start, end=end), x.valid)


@traces("ListExpr.Join", "list.join")
def _join(out: DType, x: Column, separator: Column, *, option: bool) -> Column:
    return Column(out, text.joined(x.value, separator.constant), x.valid)


@traces("ListExpr.NUnique", "list.n_unique")
def _n_unique(out: DType, x: Column) -> Column:
    return Column(out, op("SequencePool", op("SequenceDistinct", x.value).cast(storage(out)), mode="sum"), x.valid)


def _ordered(x: Column, what: str) -> Value:
    """The items, if the engine tells them apart and orders them as polars does."""
    if x.dtype.inner != pl.String and not x.dtype.inner.is_integer():
        raise unknown(f"list.{what} of {x.dtype}")
    items: Value = x.value
    return items


@traces("ListExpr.Unique", "list.unique")
def _unique(out: DType, x: Column, *, option: bool) -> Column:
    if not option:
        raise ExportError("list.unique leaves the order of the items open: give it maintain_order=True")
    return Column(out, op("SequenceFilter", x.value, op("SequenceDistinct", _ordered(x, "unique"))), x.valid)


@traces("ListExpr.Sort", "list.sort")
def _sort(out: DType, x: Column, *, descending: bool, **of_nulls_and_threads: Any) -> Column:
    order = op("SequenceArgSort", _ordered(x, "sort"), descending=descending)
    return Column(out, op("SequenceGather", x.value, order), x.valid)


def _count(marks: Value) -> Value:
    return op("SequencePool", marks.cast("int64"), mode="sum")


traces("ListExpr.Reverse", "list.reverse")(lambda out, x: Column(out, op("SequenceSlice", x.value, step=-1), x.valid))
traces("ListExpr.DropNulls", "list.drop_nulls")(lambda out, x: x)
traces("ListExpr.Any", "list.any")(lambda out, x, ignore_nulls=True: Column(out, _count(x.value) > 0, x.valid))
traces("ListExpr.All", "list.all")(lambda out, x, ignore_nulls=True: Column(out, _count(~x.value) < 1, x.valid))


def _pooled(mode: str, out: DType, x: Column) -> Column:
    if not out.is_numeric():
        raise unknown(f"list.{mode} of {x.dtype}")
    skips = {"skip_nan": True, "empty_value": "NaN"} if out.is_float() and mode in ("min", "max") else {}
    value = op("SequencePool", x.value.cast(storage(out)), mode=mode, **skips)
    if x.dtype.inner.is_float() and not skips:
        value.approximate()  # polars adds in another order
    return Column(out, value, both(x.valid, ALL if mode == "sum" else _length(x) > 0))


for _mode in ("sum", "mean", "min", "max"):
    traces(f"ListExpr.{_mode.title()}", f"list.{_mode}")(functools.partial(_pooled, _mode))


def fields(x: Column) -> dict[str, Column]:
    if x.dtype != pl.Struct or not isinstance(x.value, dict):
        raise unknown("struct that is not made by the function")
    return {name: replace(field, valid=both(x.valid, field.valid)) for name, field in x.value.items()}


@traces("ListExpr.ToStruct", "list.to_struct")
def _to_struct(out: DType, x: Column, *, option: list[str]) -> Column:
    items = {name: _get(x.dtype.inner, x, of_literal(pl.lit(i)), option=True) for i, name in enumerate(option)}
    return Column(out, items, x.valid)


@traces("AsStruct", "pl.struct", is_horizontal=True)
def _struct(out: DType, *columns: Column) -> Column:
    return Column(out, {field.name: x for field, x in zip(out.fields, columns, strict=True)})


@traces("StructExpr.FieldByName", "struct.field")
def _field(out: DType, x: Column, *, option: str) -> Column:
    return fields(x)[option]


@traces("StructExpr.RenameFields", "struct.rename_fields")
def _rename_fields(out: DType, x: Column, *, option: Any) -> Column:
    return Column(out, dict(zip((field.name for field in out.fields), fields(x).values(), strict=False)), x.valid)
