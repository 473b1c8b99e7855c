"""One record's value. It is a constant, a Scalar of one Python type, or Either of several."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tensord._graph import Value, op
from tensord._trace.per_value import flow
from tensord._trace.per_value.rows import Rows, select
from tensord._trace.stand_in import OneValue

KINDS: dict[str, type] = {"bool": bool, "int64": int, "float64": float, "string": str}
"""Python's type for each dtype that holds one."""


class Traced(OneValue):
    """Differs by record."""

    example = None


class Scalar(Traced):
    """A value of the Python type `kind` in every row that reaches it. It is never None, NA or NaT.

    kind                            value             detail
    bool, int, float, str           as in KINDS
    np.float32 and NumPy's others   of that dtype
    Timestamp, datetime, date       int64 counts      the dtype that a column of them has, with its unit and zone
    Timedelta, timedelta            int64 counts      the same
    list, tuple, set                ragged
    any other, such as re.Match     any               any

    Two of equal kind, dtype and detail are joined by a Where on their values. Inside a comprehension over a list, every
    value is ragged, with a cell for each item.
    """

    def __init__(self, kind: type, value: Value, detail: Any = None) -> None:
        self.kind, self.value, self.detail = kind, value, detail


class Either(Traced):
    """Has different types in different rows: a text or a gap, an int or a float. No entry of `calls` is given one."""

    def __init__(self, cases: list[tuple[Rows, Any]]) -> None:
        self.cases = cases
        """Each is a constant or a Scalar, with its rows. These do not overlap, and hold every row that reaches it."""


def of(value: Value | bool) -> Any:
    """The bool, int, float or str that a Value holds; or the list of them, if it is ragged outside a comprehension."""
    if not isinstance(value, Value):
        return value
    return Scalar(list if value.ragged and not flow.current().anchor.ragged else KINDS[value.dtype], value)


def kind_of(x: Any) -> type:
    """`type(x)`, of a constant or a Scalar."""
    return x.kind if isinstance(x, Scalar) else type(x)


def held(x: Any) -> Any:
    """A Scalar's Value, or the constant itself: an operand for `op`."""
    return x.value if isinstance(x, Scalar) else x


def spread(constant: Any) -> Value:
    """A number or a text, in every row."""
    anchor = flow.current().anchor
    cell = np.array(constant, object if isinstance(constant, str) else None)
    return op("Where", anchor.equals(anchor), cell, cell)


def _is_plain(x: Any) -> bool:
    """Whether a Value can hold this constant."""
    if type(x) is int:
        return -(2**63) <= x < 2**63
    return type(x) in (bool, float, str) or (isinstance(x, np.generic) and x.dtype.kind in "biufU")


def _sort(x: Any) -> tuple[Any, ...] | None:
    """Equal for values that one Scalar, or one tuple of them, can hold."""
    if isinstance(x, Scalar):
        is_list = x.value.ragged and not flow.current().anchor.ragged
        return None if is_list else (x.kind, x.value.dtype, x.detail)
    if type(x) is tuple:
        return tuple, len(x)
    if not _is_plain(x):
        return None
    return (str, "string", None) if isinstance(x, str) else (type(x), np.asarray(x).dtype.name, None)


def _merged(rows: Value, a: Any, b: Any) -> Any:
    if type(a) is tuple:
        return tuple(either(rows, x, y) for x, y in zip(a, b, strict=True))
    kind, dtype, detail = _sort(a) or ()
    if kind is bool:
        return of(select(rows, held(a), held(b)))
    if not isinstance(a, Scalar) and not isinstance(b, Scalar) and repr(a) == repr(b):
        return a
    cells = (x.value if isinstance(x, Scalar) else np.array(x, object if kind is str else dtype) for x in (a, b))
    return Scalar(kind, op("Where", rows, *cells), detail)


def cases_of(x: Any) -> list[tuple[Rows, Any]]:
    return x.cases if isinstance(x, Either) else [(True, x)]


def either(rows: Rows, a: Any, b: Any) -> Any:
    """`a` in these rows and `b` in the others, whatever their types: `either(is_found, match, None)`."""
    if not isinstance(rows, Value):
        return a if rows else b
    if a is b:
        return a
    unmatched, cases = list(cases_of(b)), []
    for own, x in cases_of(a):
        sort = _sort(x)
        at = next((i for i, (_, y) in enumerate(unmatched) if x is y or (sort and sort == _sort(y))), None)
        other, y = (False, x) if at is None else unmatched.pop(at)
        cases.append((own, other, x if x is y else _merged(rows, x, y)))
    cases += [(False, other, y) for other, y in unmatched]
    if len(cases) == 1:
        return cases[0][2]
    return Either([(select(rows, own, other), x) for own, other, x in cases])


def first_of(cases: Iterable[tuple[Rows, Any]]) -> Any:
    """In each row, the first value whose rows hold it; or the last."""
    *earlier, (_, result) = cases
    for rows, x in reversed(earlier):
        result = either(rows, x, result)
    return result
