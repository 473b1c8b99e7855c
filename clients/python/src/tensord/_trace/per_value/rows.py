"""Sets of rows: a Value of bools, or True for all of them and False for none, which add no step."""

from typing import Any

from tensord._graph import Value, op
from tensord._graph.value import Step

Rows = Value | bool


def _negated(a: Value) -> Any:
    return next(iter(a.origin.inputs.values())) if isinstance(a.origin, Step) and a.origin.op == "Not" else None


def _factors(a: Value) -> set[Value]:
    """Sets that hold all of `a`, as far as its steps show."""
    found, waiting = set(), [a]
    while waiting:
        found.add(value := waiting.pop())
        if isinstance(value.origin, Step) and value.origin.op == "And":
            waiting += [x for x in value.origin.inputs.values() if isinstance(x, Value) and x not in found]
    return found


def within(known: Rows, a: Rows) -> Rows:
    """`a` for one who looks only at the rows `known`: True or False where the steps show that."""
    if not isinstance(known, Value) or not isinstance(a, Value):
        return a
    factors, own = _factors(known), _factors(a)
    if a in factors:
        return True
    return False if factors & set(map(_negated, own)) or own & set(map(_negated, factors)) else a


def others(a: Rows) -> Rows:
    if not isinstance(a, Value):
        return not a
    negated = _negated(a)
    return negated if isinstance(negated, Value) else ~a


def both(a: Rows, b: Rows) -> Rows:
    b = within(a, b)
    if not isinstance(a, Value):
        return b if a else False
    if not isinstance(b, Value):
        return a if b else False
    return a & b


def union(a: Rows, b: Rows) -> Rows:
    if not isinstance(a, Value):
        return True if a else b
    if not isinstance(b, Value):
        return True if b else a
    return a if a is b else True if _negated(a) is b or _negated(b) is a else a | b


def select(rows: Rows, a: Rows, b: Rows) -> Rows:
    """`a` in these rows, and `b` in the others."""
    if not isinstance(rows, Value):
        return a if rows else b
    if a is b:
        return a
    if not isinstance(a, Value):
        return union(rows, b) if a else both(others(rows), b)
    if not isinstance(b, Value):
        return union(others(rows), a) if b else both(rows, a)
    return op("Where", rows, a, b)
