"""The Python function in an expression. It cannot be read from the node, but shows itself when polars calls it."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd
import polars as pl

from tensord._graph import Value, op
from tensord._polars.columns import Column, DType, both, is_text, storage, unknown
from tensord._polars.lists import fields
from tensord._polars.tables import column_of, table_of
from tensord._trace.integers import whole_of
from tensord._trace.per_value import applying, scalars
from tensord._trace.per_value.dispatch import call
from tensord._trace.stand_in import stand_in

NUMPY_METHODS = {**{name: name for name in ("sqrt", "floor", "ceil", "radians", "degrees", "sign")}, "absolute": "abs"}
NUMPY_CURVES = {
    **{
        name: name.capitalize()
        for name in ("log", "log1p", "log2", "log10", "exp", "expm1", "sin", "cos", "tan", "tanh")
    },
    **{f"arc{name}": f"A{name}" for name in ("sin", "cos", "tan")},
}
"""Their operators. polars' methods of these names have other last bits."""


class Callback(NamedTuple):
    method: str
    """The Series' method that the expression calls: map_elements or __array_ufunc__."""
    args: tuple[Any, ...]
    options: dict[str, Any]


@contextlib.contextmanager
def _noting(method: str, calls: list[Callback]) -> Iterator[None]:
    original = getattr(pl.Series, method)

    def noted(series: pl.Series, *args: Any, **options: Any) -> Any:
        if sys._getframe(1).f_globals.get("__name__") == pl.Expr.__module__:  # and not a function of the user's
            calls.append(Callback(method, args, options))
        return original(series, *args, **options)

    setattr(pl.Series, method, noted)
    try:
        yield
    finally:
        setattr(pl.Series, method, original)


def _callbacks(rows: pl.DataFrame, expression: pl.Expr) -> list[Callback]:
    calls: list[Callback] = []
    with _noting("map_elements", calls), _noting("__array_ufunc__", calls):
        rows.select(expression)
    return calls


def callback_of(rows: pl.DataFrame, expression: pl.Expr, operand: pl.Expr) -> Callback | None:
    """That of the expression's own node, if it has one of the two kinds."""
    calls = _callbacks(rows, expression)
    return calls[-1] if len(calls) > len(_callbacks(rows, operand)) else None


def _is_plain(dtype: DType) -> bool:
    return bool(is_text(dtype) or dtype.is_numeric() or dtype == pl.Boolean)


def _on_struct(function: Any, x: Column, rows: int) -> Value:
    """The function is given a dict of each row's fields, with None for a null."""
    named = fields(x)
    are_plain = all(_is_plain(y.dtype) and y.dtype != pl.UInt64 and isinstance(y.value, Value) for y in named.values())
    if not are_plain or isinstance(x.valid, Value):
        raise unknown(f"map_elements on {x.dtype}")

    def cell(y: Column) -> Any:
        value = y.value.cast("int64" if y.dtype.is_integer() else "float64" if y.dtype.is_float() else y.value.dtype)
        return scalars.either(y.valid, scalars.of(value), None)

    anchor = next(iter(named.values())).value
    like = stand_in(pd.Series([False] * rows), anchor.equals(anchor).seamless())
    result: Value = applying.evaluated(
        lambda: call(function, {name: cell(y) for name, y in named.items()}), like
    ).tensor()
    return result


def _on_cells(function: Any, x: Column, cells: pl.Series) -> Value:
    if not _is_plain(x.dtype) or x.dtype == pl.Float32:
        raise unknown(f"map_elements on {x.dtype}")
    example = pd.Series(cells.drop_nulls().to_list(), dtype=object if is_text(x.dtype) else None)
    wide = x if is_text(x.dtype) else Column(x.dtype, x.filled(1))  # a gap would make floats of integers
    if x.dtype.is_integer() and x.dtype != pl.UInt64:
        wide = Column(pl.Int64(), wide.value.cast("int64"))
    series = stand_in(example, table_of([wide], cells.head(0).to_frame(), ()))
    value: Value = series.map(function, na_action="ignore" if is_text(x.dtype) else None).table.column(0)
    return value


def mapped(callback: Callback, x: Column, cells: pl.Series, out: DType) -> Column:
    """`map_elements`, as pandas' `map`. That has one gap for NaN and None, so a float that is either is refused."""
    if not _is_plain(out) or not callback.options.get("skip_nulls", True):
        raise unknown(f"map_elements to {out}, or with skip_nulls=False,")
    function = callback.args[0] if callback.args else callback.options["function"]
    value = _on_struct(function, x, len(cells)) if x.dtype == pl.Struct else _on_cells(function, x, cells)
    if (value.dtype == "string") != is_text(out):
        raise unknown(f"map_elements whose function gives another type than {out}")
    result, whole = column_of(value, out), whole_of(value)
    if whole and out.is_integer():
        result = replace(result, value=whole.integers.cast(storage(out)))
    result = replace(result, valid=both(x.valid, result.valid), faults=x.faults)
    if out.is_integer() and not whole and value.dtype.startswith("float"):
        result = result.refusing(abs(value) >= 2.0**53, "map_elements gives an integer that is too long")
    if out.is_float():
        result = result.refusing(both(x.valid, op("IsNaN", result.value)), "map_elements gives NaN or None")
    return result
