"""Operators whose left side is real, so that Python never asks the stand-in. The code of `hooks` asks this module."""

import functools
from typing import Any

import numpy as np

from tensord._trace.lengths import repeated
from tensord._trace.per_value.columns import SERIES
from tensord._trace.refusals import across_rows, by_position
from tensord._trace.stand_in import StandIn, stand_in
from tensord._trace.tuples import TupleList, Tuples

_IN_ANY_ORDER = (np.maximum, np.minimum, np.fmax, np.fmin, np.logical_and, np.logical_or)


class _Indexed:
    def __init__(self, array: Any) -> None:
        self._array = array

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, StandIn):
            return self._array[key]
        if type(self._array) is np.ndarray:
            return np.take(self._array, key, axis=0)
        if key.cells().dtype.kind in "iu" and self._array.index.dtype.kind not in "iu":
            raise by_position("indexing a Series by numbers that are not its labels")
        return self._array.loc[key]


def indexed(x: Any) -> Any:
    """The `x` of `x[key]`."""
    return _Indexed(x) if type(x) in (np.ndarray, SERIES) else x


def for_each_row(items: list[Any], length: Any, x: Any) -> Any:
    """`[item] * len(x)`."""
    if length is not len or not isinstance(x, StandIn):
        return items * length(x)
    if not np.isscalar(items[0]):
        raise across_rows("a list of len() times anything but a number or a text")
    return stand_in(items * len(x.example), repeated(x.table, items[0]))


def unzipped(function: Any, x: Any, **options: Any) -> Any:
    """`zip(*x)`."""
    x = x.tuples if isinstance(x, TupleList) else x
    if function is zip and isinstance(x, Tuples):
        return iter([part.tolist() for part in x.parts])
    return function(*x, **options)


def called(function: Any) -> Any:
    """The `function` of `numpy.float32(column)` or `numpy.maximum.reduce([a, b])`."""

    def call(*args: Any, **kwargs: Any) -> Any:
        x: Any = args[0] if len(args) == 1 and not kwargs else None
        ufunc = getattr(function, "__self__", None)
        if isinstance(x, StandIn) and isinstance(function, type) and issubclass(function, np.number):
            return np.asarray(x).astype(function)
        are_columns = type(x) in (list, tuple) and len(x) > 1 and all(isinstance(item, StandIn) for item in x)
        if are_columns and any(ufunc is known for known in _IN_ANY_ORDER):
            return functools.reduce(function.__self__, np.array(x))
        return function(*args, **kwargs)

    return call
