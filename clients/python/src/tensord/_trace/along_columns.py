"""A frame's methods that, with axis=1, go from each column to the next. Each gives the columns of the result."""

import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np


def _running(combine: Callable[[Any, Any], Any], neutral: float) -> Callable[[list[Any]], list[Any]]:
    def run(columns: list[Any]) -> list[Any]:
        totals = itertools.accumulate((column.fillna(neutral) for column in columns), combine)
        return [total.where(column.notna()) for total, column in zip(totals, columns, strict=True)]

    return run


def _forward(columns: list[Any]) -> list[Any]:
    return list(itertools.accumulate(columns, lambda before, column: column.fillna(before)))


METHODS: dict[str, Callable[[list[Any]], list[Any]]] = {
    "cumsum": _running(operator.add, 0),
    "cumprod": _running(operator.mul, 1),
    "ffill": _forward,
    "bfill": lambda columns: _forward(columns[::-1])[::-1],
    "diff": lambda columns: [columns[0] * np.nan, *(b - a for a, b in itertools.pairwise(columns))],
}


def folded(name: str, frame: Any) -> Any:
    """The earliest or latest of each row's times, or None for any other reduction."""
    dtypes = set(frame.dtypes)
    if name not in ("min", "max") or len(dtypes) != 1 or dtypes.pop().kind not in "mM":
        return None
    is_better = operator.lt if name == "min" else operator.gt
    columns = (column for _, column in frame.items())
    return functools.reduce(lambda best, x: best.mask(is_better(x, best) | best.isna(), x), columns)
