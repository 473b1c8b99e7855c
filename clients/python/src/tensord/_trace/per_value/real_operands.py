"""Operators whose left side is real, so that Python never asks the stand-in. The code of `hooks` asks this module."""

from typing import Any

import numpy as np

from tensord._trace.lengths import repeated
from tensord._trace.refusals import across_rows
from tensord._trace.stand_in import StandIn, stand_in


class _Indexed:
    def __init__(self, array: Any) -> None:
        self._array = array

    def __getitem__(self, key: Any) -> Any:
        return np.take(self._array, key) if isinstance(key, StandIn) else self._array[key]


def indexed(x: Any) -> Any:
    """The `x` of `x[key]`."""
    return _Indexed(x) if type(x) is np.ndarray else x


def for_each_row(items: list[Any], length: Any, x: Any) -> Any:
    """`[item] * len(x)`."""
    if length is not len or not isinstance(x, StandIn):
        return items * length(x)
    if not np.isscalar(items[0]):
        raise across_rows("a list of len() times anything but a number or a text")
    return stand_in(items * len(x.example), repeated(x.table, items[0]))
