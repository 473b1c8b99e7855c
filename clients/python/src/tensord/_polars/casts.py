"""Changes of dtype. Where a value does not fit, a strict cast refuses the record and any other gives null."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tensord._graph import Value, op
from tensord._lowering import regex
from tensord._lowering.time import DAY, PER_SECOND, Instants, floor_divided
from tensord._polars.columns import (
    ALL,
    NONE,
    Cells,
    Column,
    DType,
    blank,
    both,
    converted,
    gathered,
    is_text,
    negated,
    of_literal,
    storage,
    unknown,
)
from tensord._polars.entries import traces

_FLOAT = r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:inf|infinity|nan))"


def instants(x: Column) -> Instants:
    if x.dtype == pl.Date:
        return Instants(x.value * DAY, "s")
    if x.dtype != pl.Datetime:
        raise unknown(f"calendar of a {x.dtype}")
    return Instants(x.value, x.dtype.time_unit, x.dtype.time_zone or "UTC")


def codes(x: Column, dtype: DType) -> Value:
    """Each text's place among an Enum's categories, or their count."""
    return op("Lookup", x.value, np.array(dtype.categories.to_list(), object), oov_position="last")


def _to_integers(value: Value, dtype: str) -> tuple[Cells, Cells]:
    limits = np.iinfo(dtype)
    if value.dtype.startswith("float"):
        wide = value.cast("float64")
        above: Cells = wide >= float(limits.min) if dtype == "int64" else wide > float(limits.min - 1)
        fits = above & (wide < float(limits.max + 1))
        return op("Where", fits, wide, 0.0).cast(dtype), fits
    if value.dtype == "bool":
        return value.cast(dtype), ALL
    own = np.iinfo(value.dtype)
    above = value >= limits.min if own.min < limits.min else ALL
    return value.cast(dtype), both(above, value <= limits.max if own.max > limits.max else ALL)


def _parsed(x: Column, dtype: DType) -> tuple[Column, Cells]:
    if dtype.is_float():
        fits = regex.matches(x.value, _FLOAT)
        return Column(dtype, op("ParseNumber", op("Where", fits, x.value, "0"), dtype=storage(dtype))), fits
    is_whole = regex.matches(x.value, r"[+-]?[0-9]+" if dtype.is_signed_integer() else r"\+?[0-9]+")
    digits = op("Where", is_whole, x.value, "0")
    number, again = (op("ParseNumber", digits, dtype="int64", invalid_value=filler) for filler in (0, 1))
    is_read = number.equals(again).seamless()
    value, fits = _to_integers(number, storage(dtype))
    result = Column(dtype, value)
    if dtype == pl.UInt64:
        result = result.refusing(both(x.valid, ~is_read), "an integer in a text has more than 63 bits")
    return result, both(is_whole, is_read, fits)


def _written(x: Column) -> Column:
    if is_text(x.dtype):
        return Column(pl.String(), x.value)
    if x.dtype == pl.Boolean:
        return Column(pl.String(), op("Where", x.value, "true", "false"))
    if x.dtype.is_integer():
        return Column(pl.String(), op("AsString", x.value))
    if x.dtype == pl.Date:
        return formatted(x, "%Y-%m-%d")
    if x.dtype != pl.Float64:
        raise unknown(f"cast from {x.dtype} to String")
    size = abs(x.value)
    has_exponent = ((size < 1e-4) & (size > 0)) | ((size >= 1e15) & (size < np.inf))
    written = Column(pl.String(), op("Where", op("IsNaN", x.value), "NaN", op("AsString", x.value)))
    return written.refusing(both(x.valid, has_exponent), "a float is too large or too small to be written as in polars")


def formatted(x: Column, layout: str) -> Column:
    times = instants(replace(x, value=x.filled()))
    year = times.part("year")
    is_plain = (year >= 1000) & (year <= 9999)
    written = replace(times, counts=op("Where", is_plain, times.counts, 0)).formatted(layout)
    return Column(pl.String(), written, x.valid).refusing(~is_plain, "a year to be written does not have four digits")


def per_day(dtype: DType) -> int:
    return 1 if dtype == pl.Date else DAY * PER_SECOND[dtype.time_unit]


def _in_unit(x: Column, dtype: DType) -> Column:
    have, want = per_day(x.dtype), per_day(dtype)
    counts = instants(x).wall_clock() if x.dtype == pl.Datetime and dtype == pl.Date else x.value
    if want == have:
        return Column(dtype, counts)
    if want < have:
        return Column(dtype, counts / (have // want) if dtype == pl.Duration else floor_divided(counts, have // want))
    is_beyond = abs(counts) > np.iinfo(np.int64).max // (want // have)
    return Column(dtype, counts * (want // have)).refusing(both(x.valid, is_beyond), f"a time does not fit {dtype}")


def _changed(x: Column, dtype: DType) -> tuple[Column, Cells]:
    """The values, and the rows that fit."""
    if x.dtype.is_nested() or dtype.is_nested():
        if x.dtype != pl.List or dtype != pl.List:
            raise unknown(f"cast from {x.dtype} to {dtype}")
        return _items_changed(x, dtype)
    if dtype == pl.Enum and is_text(x.dtype):
        return Column(dtype, x.value), (codes(x, dtype) < len(dtype.categories)).seamless()
    if dtype == pl.String or (dtype == pl.Categorical and is_text(x.dtype)):
        return replace(_written(x), dtype=dtype), ALL
    if x.dtype == pl.Enum and dtype.is_integer():
        return _changed(Column(pl.Int64(), codes(x, x.dtype), x.valid), dtype)
    if x.dtype == pl.String and dtype.is_numeric():
        return _parsed(x, dtype)
    if is_text(x.dtype) or is_text(dtype):
        raise unknown(f"cast from {x.dtype} to {dtype}")
    if x.dtype.is_temporal() and dtype.is_temporal():
        if (x.dtype == pl.Duration) != (dtype == pl.Duration):
            raise unknown(f"cast from {x.dtype} to {dtype}")
        return _in_unit(x, dtype), ALL
    if dtype.is_float() or dtype == pl.Boolean:
        return Column(dtype, x.value.cast(storage(dtype))), ALL
    value, fits = _to_integers(x.value, "int32" if dtype == pl.Date else storage(dtype))
    return Column(dtype, value.cast(storage(dtype))), fits


def _items_changed(x: Column, dtype: DType) -> tuple[Column, Cells]:
    """A list holds no null here, so an item that does not fit refuses its record."""
    items, fits = _changed(Column(x.dtype.inner, x.value), dtype.inner)
    if items.faults:
        raise unknown(f"cast from {x.dtype} to {dtype}")
    result = Column(dtype, items.value)
    if isinstance(fits, Value):
        misfits = op("SequencePool", (~fits).cast("int64"), mode="sum")
        result = result.refusing(both(x.valid, misfits > 0), f"an item of a list cannot be cast to {dtype.inner}")
    return result, ALL


def cast(x: Column, dtype: DType, *, strict: bool = False) -> Column:
    if x.dtype == dtype:
        return x
    if x.literal is not None:
        return of_literal(x.literal.cast(dtype, strict=strict))
    if x.dtype == pl.Null:
        return Column(dtype, blank(dtype), NONE)
    result, fits = _changed(x, dtype)
    if strict:
        refused = both(x.valid, negated(fits))
        return replace(result, valid=x.valid).refusing(refused, f"a value of {x.dtype} cannot be cast to {dtype}")
    return replace(result, valid=both(x.valid, fits))


@traces("Cast", "cast pl.from_epoch")
def _cast(out: DType, x: Column, *, dtype: Any, options: str) -> Column:
    if options == "Overflowing" and x.dtype.is_integer() and out.is_integer():
        return Column(out, converted(x.value, storage(out)), x.valid)
    if options not in ("Strict", "NonStrict"):
        raise unknown("cast with wrap_numerical")
    return cast(x, out, strict=options == "Strict")


@traces("ToPhysical", "to_physical")
def _to_physical(out: DType, x: Column) -> Column:
    if x.dtype == pl.Categorical:
        raise unknown("to_physical of a Categorical, whose codes depend on the other rows (an Enum's do not),")
    return cast(x, out)


@traces("StringExpr.ToInteger", "str.to_integer")
def _to_integer(
    out: DType, x: Column, base: Column, *, dtype: Any = None, strict: bool = True, option: Any = None
) -> Column:
    if base.constant != 10:
        raise unknown("str.to_integer in another base than 10")
    return cast(x, out, strict=strict if option is None else option)


@traces("Cut", "cut")
def _cut(out: DType, x: Column, *, breaks: list[Any], labels: Any, left_closed: bool, include_breaks: bool) -> Column:
    if include_breaks or None in breaks or not breaks:
        raise unknown("cut with include_breaks, or with a break that is not finite,")
    edges = np.sort(np.array(breaks, np.float64))
    inside = (
        np.append(np.nextafter(edges[0], -np.inf), edges)
        if left_closed
        else np.append(edges, np.nextafter(edges[-1], np.inf))
    )
    names = pl.select(pl.lit(pl.Series(inside)).cut(breaks, labels=labels, left_closed=left_closed)).to_series()
    numbers = x.value.cast("float64")
    bins = op("Bucketize", numbers, edges, side="right" if left_closed else "left")
    return Column(out, gathered(names, bins).value, both(x.valid, ~op("IsNaN", numbers)))
