"""The Python function in an expression. It cannot be read from the node, but shows itself when polars calls it."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

NUMPY_METHODS = {
    **{name: name for name in ("log", "log1p", "log10", "exp", "sqrt", "sin", "cos", "tan", "tanh", "floor", "ceil")},
    **{name: name for name in ("arcsin", "arccos", "arctan", "radians", "degrees", "sign")},
    "absolute": "abs",
}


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
