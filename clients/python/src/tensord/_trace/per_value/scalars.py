"""One record's value. It is a constant, a Scalar of one Python type, or Either of several."""

from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np

from tensord._graph import Value, op
from tensord._trace.per_value import flow
from tensord._trace.per_value.rows import Rows, select, within
from tensord._trace.refusals import unknown
from tensord._trace.stand_in import BINARY, ORDERINGS, UNARY, Opaque

KINDS: dict[str, type] = {"bool": bool, "int64": int, "float64": float, "string": str}
"""Python's type for each dtype that holds one."""


class Traced(Opaque):
    """Differs by record. Only the interpreter computes with it."""

    example = None


def _out_of_sight(*_: Any) -> NoReturn:
    raise unknown("a record's value in code that the interpreter does not read")


for _name in (*BINARY, *(f"r{name}" for name in BINARY), *ORDERINGS, *UNARY, "getitem", "round"):
    setattr(Traced, f"__{_name}__", _out_of_sight)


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


def is_plain(x: Any) -> bool:
    """Whether a Value can hold this constant."""
    if type(x) is int:
        return -(2**63) <= x < 2**63
    return type(x) in (bool, float, str) or (isinstance(x, np.generic) and x.dtype.kind in "biufU")


def sort_of(x: Any) -> tuple[Any, ...] | None:
    """Equal for values that one Scalar, or one tuple of them, can hold."""
    if isinstance(x, Scalar):
        is_ragged = x.value.ragged and not flow.current().anchor.ragged
        return None if is_ragged else (x.kind, x.value.dtype, x.detail)
    if type(x) is tuple:
        return tuple, len(x)
    if not is_plain(x):
        return None
    return (str, "string", None) if isinstance(x, str) else (type(x), np.asarray(x).dtype.name, None)


def _merged(rows: Value, a: Any, b: Any) -> Any:
    if type(a) is tuple:
        return tuple(either(rows, x, y) for x, y in zip(a, b, strict=True))
    kind, dtype, detail = sort_of(a) or ()
    if kind is bool:
        return of(select(rows, held(a), held(b)))
    if not isinstance(a, Scalar) and not isinstance(b, Scalar) and repr(a) == repr(b):
        return a
    cells = (x.value if isinstance(x, Scalar) else np.array(x, object if kind is str else dtype) for x in (a, b))
    return Scalar(kind, op("Where", rows, *cells), detail)


def cases_of(x: Any) -> list[tuple[Rows, Any]]:
    return x.cases if isinstance(x, Either) else [(True, x)]


def narrowed(x: Any) -> Any:
    """Without the cases that no row of this branch can have, as a gap after `if pandas.isna(x): return`."""
    if not isinstance(x, Either):
        return x
    cases = [(within(flow.current().alive, rows), case) for rows, case in x.cases]
    cases = [case for case in cases if case[0] is True] or [case for case in cases if case[0] is not False]
    return cases[0][1] if len(cases) == 1 else x if len(cases) in (0, len(x.cases)) else Either(cases)


def is_traced(x: Any) -> bool:
    """Whether it, or an item of it, differs by record."""
    if type(x) is slice:
        return is_traced((x.start, x.stop, x.step))
    if type(x) in (tuple, list, dict):
        return any(map(is_traced, x.values() if type(x) is dict else x))
    return isinstance(x, Opaque)


def is_list(x: Any) -> bool:
    """Whether it is a Scalar whose number of items differs by record."""
    return isinstance(x, Scalar) and x.kind in (list, tuple, set)


def either(rows: Rows, a: Any, b: Any) -> Any:
    """`a` in these rows and `b` in the others, whatever their types: `either(is_found, match, None)`."""
    if not isinstance(rows, Value):
        return a if rows else b
    if a is b:
        return a
    unmatched, cases = list(cases_of(b)), []
    for own, x in cases_of(a):
        sort = sort_of(x)
        at = next((i for i, (_, y) in enumerate(unmatched) if x is y or (sort and sort == sort_of(y))), None)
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
