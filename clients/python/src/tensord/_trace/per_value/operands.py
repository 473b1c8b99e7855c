"""What the entries for texts, lists and times ask of their arguments."""

from typing import Any

import numpy as np

from tensord._graph import Value, op
from tensord._lowering.text import Bound
from tensord._trace.per_value import flow
from tensord._trace.per_value.scalars import Scalar, Traced, kind_of, spread
from tensord.errors import ExportError


def constant(x: Any) -> bool:
    """Whether it is the same for every record, with all that it holds."""
    if isinstance(x, Traced):
        return False
    if isinstance(x, dict):
        return all(map(constant, x.values()))
    return not isinstance(x, (tuple, list)) or all(map(constant, x))


def is_text(x: Any) -> bool:
    return issubclass(kind_of(x), str)


def is_integer(x: Any) -> bool:
    return issubclass(kind_of(x), (int, np.integer))


def is_real(x: Any) -> bool:
    return issubclass(kind_of(x), (int, float, np.integer, np.floating, np.bool_))


def cells(x: Any) -> Value:
    """A Scalar's Value, or the constant in every row."""
    return x.value if isinstance(x, Scalar) else spread(x)


def bounds_of(key: slice) -> tuple[Bound, Bound, int | None]:
    if not constant(key.step) or key.step == 0:
        raise ExportError("a slice whose step differs by record, or is 0, cannot be traced")
    for bound in (key.start, key.stop):
        if isinstance(bound, Traced) and not isinstance(bound, Scalar):
            raise ExportError("a slice whose bound is not always an integer cannot be traced: write int() round it")
        if bound is not None and not is_integer(bound):
            flow.raises(True, TypeError, "a slice's bound is not an integer")
    start, stop = (
        x.value.cast("int64") if isinstance(x, Scalar) else x if x is None else int(x) for x in (key.start, key.stop)
    )
    return start, stop, key.step


def out_of_range(index: Scalar, length: Value, message: str) -> Value:
    """Raises where the index is, and gives it as a position from the start."""
    given = index.value.cast("int64")
    position = op("Where", given < 0, given + length, given)
    flow.raises((position < 0) | (position >= length), IndexError, message)
    return position
