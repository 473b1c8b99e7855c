"""Comparisons, logic with three values, and what picks among values."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tensord._graph import Value
from tensord._lowering.joins import Key, key_of, matching_rows
from tensord._polars.casts import cast, codes
from tensord._polars.columns import (
    ALL,
    NONE,
    Cells,
    Column,
    DType,
    Fault,
    across_rows,
    all_valid,
    blank,
    both,
    call,
    choose,
    converted,
    either,
    gathered,
    held,
    is_nan,
    is_text,
    like,
    negated,
    of_literal,
    storage,
    supertype,
    unknown,
)
from tensord._polars.entries import traces
from tensord._polars.numbers import stepped


def _comparable(a: Column, b: Column) -> tuple[Column, Column]:
    if a.dtype.is_nested() or b.dtype.is_nested():
        raise unknown("comparison of lists or structs")
    if is_text(a.dtype) and is_text(b.dtype):
        return a, b
    dtype = supertype([a, b])
    if a.dtype.is_integer() and b.dtype.is_integer() and pl.UInt64 not in (a.dtype, b.dtype):
        dtype = dtype if a.literal is None and b.literal is None else pl.Int64()
    return cast(a, dtype), cast(b, dtype)


def _equal(a: Column, b: Column) -> Cells:
    return either(call("Equal", a.value, b.value), both(is_nan(a), is_nan(b)))


def _less(a: Column, b: Column) -> Cells:
    """NaN is above every number, and an Enum has its categories' order."""
    if enum := next((x.dtype for x in (a, b) if x.dtype == pl.Enum), None):
        places = [
            codes(x, enum) if x.literal is None else np.array(enum.categories.index_of(x.constant)) for x in (a, b)
        ]
        return call("Less", *places)
    if is_text(a.dtype):
        raise unknown("order of texts")
    if a.dtype == pl.Boolean:
        return both(negated(a.value), b.value)
    return either(call("Less", a.value, b.value), both(is_nan(b), negated(is_nan(a))))


def _compared(test: Callable[[Column, Column], Cells], out: DType, a: Column, b: Column) -> Column:
    a, b = _comparable(a, b)
    valid = all_valid([a, b])
    is_null = not isinstance(valid, Value) and not valid
    return Column(out, NONE if is_null else test(a, b), valid, a.faults + b.faults)


_TESTS: dict[str, tuple[str, Callable[[Column, Column], Cells]]] = {
    "Eq": ("==", _equal),
    "NotEq": ("!=", lambda a, b: negated(_equal(a, b))),
    "Lt": ("<", _less),
    "Gt": (">", lambda a, b: _less(b, a)),
    "LtEq": ("<=", lambda a, b: negated(_less(b, a))),
    "GtEq": (">=", lambda a, b: negated(_less(a, b))),
}
for _key, (_name, _test) in _TESTS.items():
    traces(_key, _name)(functools.partial(_compared, _test))


@traces("EqValidity", "eq_missing")
def _eq_missing(out: DType, a: Column, b: Column) -> Column:
    same = _compared(_equal, out, a, b)
    return replace(same, value=either(both(same.valid, same.value), negated(either(a.valid, b.valid))), valid=ALL)


@traces("NotEqValidity", "ne_missing")
def _ne_missing(out: DType, a: Column, b: Column) -> Column:
    return _not(out, _eq_missing(out, a, b))


@traces("Boolean.Not", "~ not_")
def _not(out: DType, x: Column) -> Column:
    return replace(x, value=negated(x.value)) if out == pl.Boolean else stepped("BitwiseNot", out, x)


@traces("And", "&")
@traces("Boolean.AllHorizontal", "pl.all_horizontal", is_horizontal=True)
def _and(out: DType, *operands: Column) -> Column:
    if out != pl.Boolean:
        return stepped("BitwiseAnd", out, *operands)
    truths = [cast(x, out) for x in operands]
    may_hold = both(*(x.filled(True) for x in truths))
    return Column(out, may_hold, either(all_valid(truths), negated(may_hold)))


@traces("Or", "|")
@traces("Boolean.AnyHorizontal", "pl.any_horizontal", is_horizontal=True)
def _or(out: DType, *operands: Column) -> Column:
    if out != pl.Boolean:
        return stepped("BitwiseOr", out, *operands)
    truths = [cast(x, out) for x in operands]
    holds = either(*(x.filled(False) for x in truths))
    return Column(out, holds, either(all_valid(truths), holds))


@traces("Xor", "^")
def _xor(out: DType, a: Column, b: Column) -> Column:
    return stepped("Xor" if out == pl.Boolean else "BitwiseXor", out, a, b)


@traces("Boolean.IsBetween", "is_between")
def _is_between(out: DType, x: Column, low: Column, high: Column, *, closed: str) -> Column:
    above = _compared(_TESTS["GtEq" if closed in ("Both", "Left") else "Gt"][1], out, x, low)
    below = _compared(_TESTS["LtEq" if closed in ("Both", "Right") else "Lt"][1], out, x, high)
    return replace(_and(out, above, below), faults=above.faults + below.faults)


@traces("Bin", "bin_intervals")
def _bin(out: DType, x: Column, *, method: Any, labels: list[str] | None, include_intervals: bool) -> Column:
    intervals = method.get("Intervals", {})
    if "Breaks" not in intervals.get("spec", ()):
        raise across_rows("binning without given breaks")
    if include_intervals or not x.dtype.is_numeric():
        raise unknown("bin_intervals with include_intervals, or of other things than numbers,")
    breaks = pl.read_ipc_stream(bytes(intervals["spec"]["Breaks"])).to_series()
    test = _TESTS["Gt" if intervals["right_closed"] else "GtEq"][1]
    passed = [_compared(test, pl.Boolean(), x, of_literal(pl.lit(edge))).value.cast("int64") for edge in breaks]
    bins = functools.reduce(Value.__add__, passed)
    return Column(out, bins.cast("uint32") if labels is None else gathered(pl.Series(labels), bins).value, x.valid)


def _is_finite(x: Column) -> Cells:
    return call("IsFinite", x.value) if x.dtype.is_float() else ALL


traces("Boolean.IsNull", "is_null")(lambda out, x: Column(out, negated(x.valid)))
traces("Boolean.IsNotNull", "is_not_null")(lambda out, x: Column(out, x.valid))
traces("Boolean.IsNan", "is_nan")(lambda out, x: Column(out, is_nan(x), x.valid))
traces("Boolean.IsNotNan", "is_not_nan")(lambda out, x: Column(out, negated(is_nan(x)), x.valid))
traces("Boolean.IsFinite", "is_finite")(lambda out, x: Column(out, _is_finite(x), x.valid))
traces("Boolean.IsInfinite", "is_infinite")(
    lambda out, x: Column(out, negated(either(_is_finite(x), is_nan(x))), x.valid)
)


def _picked(out: DType, rows: Cells, chosen: Column, other: Column) -> Column:
    if out.is_nested():
        raise unknown("choice between lists or structs")
    chosen, other = (cast(replace(x, faults=()), out) for x in (chosen, other))
    valid = choose(rows, chosen.valid, other.valid)
    return Column(out, choose(rows, chosen.value, other.value), valid, chosen.faults + other.faults)


@functools.cache
def _skips_other_rows() -> bool:
    """Whether this polars computes a branch only in the rows that take it."""
    try:
        pl.DataFrame({"x": ["1", "x"]}).select(pl.when(pl.col("x") != "x").then(pl.col("x").cast(pl.Int64)))
    except pl.exceptions.PolarsError:
        return False
    return True


def branch_faults(condition: Column, chosen: Column, other: Column) -> list[Fault]:
    if not (chosen.faults or other.faults) or not _skips_other_rows():
        return [*condition.faults, *chosen.faults, *other.faults]
    taken = cast(condition, pl.Boolean()).filled(False)
    within = [(both(rows, bad), why) for rows, x in ((taken, chosen), (negated(taken), other)) for bad, why in x.faults]
    return [*condition.faults, *(fault for fault in within if isinstance(fault[0], Value))]


@traces("Ternary", "pl.when fill_nan")
def _when(out: DType, condition: Column, chosen: Column, other: Column) -> Column:
    return _picked(out, cast(condition, pl.Boolean()).filled(False), chosen, other)


@traces("FillNull", "fill_null")
@traces("Coalesce", "pl.coalesce", is_horizontal=True)
def _coalesce(out: DType, first: Column, *others: Column) -> Column:
    result = cast(first, out)
    for other in others:
        picked = _picked(out, result.valid, replace(result, valid=ALL), other)
        result = replace(picked, faults=result.faults + picked.faults)
    return result


@traces("FillNullWithStrategy", "fill_null")
def _fill_by_strategy(out: DType, x: Column, *, option: Any = None, **looking: Any) -> Column:
    if option not in ("Zero", "One"):
        raise across_rows("fill_null with this strategy")
    return Column(out, x.filled(1) if option == "One" else choose(x.valid, x.value, blank(out)))


def key(x: Column, cells: pl.Series, nulls_match: bool) -> Key:
    """A column, and a table's keys for it."""
    if x.dtype.is_nested():
        raise unknown("look-up of lists or structs")
    if x.dtype.is_temporal() or x.dtype.is_float():
        cells = cells.cast(x.dtype)
    known = [None if is_null else cell for cell, is_null in zip(held(cells).tolist(), cells.is_null(), strict=True)]
    value = converted(x.value, "int8") if x.dtype == pl.Boolean else x.value
    known = [int(cell) if isinstance(cell, bool) else cell for cell in known]
    return key_of(value, known, ~x.valid if isinstance(x.valid, Value) else None, nulls_match)


def _position(x: Column, cells: pl.Series) -> tuple[Value, Value]:
    position = matching_rows([key(x, cells, nulls_match=True)])
    return position, (position < len(cells)).seamless()


@traces("Boolean.IsIn", "is_in")
def _is_in(out: DType, x: Column, among: Column, *, nulls_equal: bool) -> Column:
    if among.literal is None:
        return contains(out, among, x, nulls_equal=nulls_equal)
    cells = among.constants.unique(maintain_order=True)
    if x.dtype == pl.Float32 and cells.dtype == pl.Float64:
        narrow = cells.cast(x.dtype).unique(maintain_order=True)  # whether 0.1 is found depends on the version
        cells = narrow.filter(narrow.is_in(cells.to_list(), nulls_equal=True))
    return Column(out, _position(x, cells)[1] if len(cells) else NONE, ALL if nulls_equal else x.valid)


def _occurrences(lists: Column, item: Column) -> Cells:
    items, item = _comparable(Column(lists.dtype.inner, lists.value), item)
    if isinstance(item.value, Value):
        item = replace(item, value=call("SequenceExpandAs", item.value, items.value))
    return call("SequencePool", converted(_equal(items, item), "int64"), mode="sum")


@traces("ListExpr.CountMatches", "list.count_matches")
def _count_matches(out: DType, lists: Column, item: Column) -> Column:
    count = converted(_occurrences(lists, item), storage(out))
    return Column(out, choose(item.valid, count, like(count, 0)), lists.valid)


@traces("ListExpr.Contains", "list.contains")
def contains(out: DType, lists: Column, item: Column, *, nulls_equal: bool = True) -> Column:
    count = _occurrences(lists, item)
    found = both(item.valid, call("Greater", count, like(count, 0)))
    return Column(out, found, lists.valid if nulls_equal else all_valid([lists, item]))


def _replaced(out: DType, x: Column, old: Column, new: Column, default: Column | None) -> Column:
    keys, results = old.constants, new.constants.cast(out)
    if not len(keys):
        return cast(default or x, out)
    position, is_found = _position(x, keys if is_text(x.dtype) else keys.cast(x.dtype))
    found = gathered(results if len(results) == len(keys) else results.new_from_index(0, len(keys)), position)
    if default is not None:
        return _picked(out, is_found, found if results.null_count() else replace(found, valid=ALL), default)
    return found.refusing(both(x.valid, ~is_found), "replace_strict has no replacement for a value")


@traces("Replace", "replace")
def _replace(out: DType, x: Column, old: Column, new: Column) -> Column:
    return _replaced(out, x, old, new, x)


@traces("ReplaceStrict", "replace_strict")
def _replace_strict(
    out: DType, x: Column, old: Column, new: Column, default: Column | None = None, *, return_dtype: Any
) -> Column:
    return _replaced(out, x, old, new, default)
