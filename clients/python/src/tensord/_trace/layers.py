"""Several results of one shape, laid over each other, as an ensemble does to average its models."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tensord._trace.refusals import across_rows
from tensord._trace.stand_in import Opaque, StandIn, examples

_COMBINING = ("mean", "sum", "average", "median", "max", "min")


class Layers(Opaque):
    """An array whose first axis is the results, and whose second is the records."""

    def __init__(self, example: Any, members: Sequence[Any]) -> None:
        super().__init__(example)
        self._members = list(members)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._members)

    def __getitem__(self, position: int) -> Any:
        return self._members[position]

    def __getattr__(self, name: str) -> Any:
        return functools.partial(getattr(np, name), self) if name in _COMBINING else super().__getattr__(name)

    def __array_function__(self, function: Any, _: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if function.__name__ not in _COMBINING:
            raise across_rows(f"numpy.{function.__name__} of an array with a row for each result")
        return _combined(function, list(iter(self)), *args[1:], **kwargs)


def layers(members: Sequence[Any]) -> Layers:
    return Layers(np.array(examples(list(members))), members)


def weighted_mean(a: Any, axis: Any = None, weights: Any = None) -> Any:
    if weights is None:
        return np.mean(np.asarray(a), axis=axis)  # pandas' own would skip gaps
    if isinstance(weights, Opaque) or np.ndim(weights) != 1:
        raise across_rows("numpy.average with anything but a constant weight for each column")
    out = np.average(a.example, axis, weights)
    weights = np.asarray(weights, out.dtype)
    return np.sum(np.asarray(a, out.dtype) * weights, axis=axis) / weights.sum()


def _combined(function: Callable[..., Any], members: Sequence[Any], axis: Any = None, *args: Any, **kwargs: Any) -> Any:
    if axis != 0:
        raise across_rows(f"numpy.{function.__name__} of several results along any axis but 0")
    along_rows = weighted_mean if function.__name__ == "average" else function

    def combine(columns: Sequence[Any]) -> Any:
        return along_rows(np.column_stack(columns), 1, *args, **kwargs)

    arrays = [np.asarray(member) for member in members]
    if arrays[0].ndim == 1:
        return combine(arrays)
    return np.column_stack([combine([array[:, i] for array in arrays]) for i in range(arrays[0].shape[1])])


def _taking_lists(function: Callable[..., Any], a: Any, *args: Any, **kwargs: Any) -> Any:
    if type(a) in (list, tuple):
        if not all(isinstance(member, StandIn) for member in a):
            raise across_rows(f"{function.__name__} of a list, but for one of columns with axis=0,")
        return _combined(function, a, *args, **kwargs)
    is_average = function.__name__ == "average" and isinstance(a, StandIn)
    return (weighted_mean if is_average else function)(a, *args, **kwargs)


def taking_lists(name: str) -> Callable[..., Any]:
    """NumPy does not look into a list, as that of `numpy.max([a, b], axis=0)`, for what overrides it."""
    return functools.partial(_taking_lists, getattr(np, name))
