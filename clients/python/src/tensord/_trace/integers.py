"""Integers that may have a gap or a fraction beside them, and still keep their digits.

A pipeline has one dtype for every batch, so such a column is held as floats. Its `Whole` has the exact integers of the
rows for which pandas, given that row alone, has integers. Steps that need no digits never read it, and it is dropped.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tensord._graph import Input, Value, op, require
from tensord._graph.nodes import Constant
from tensord._graph.value import Step

# Stand for a gap in an input, as GAP does in text. No float equals them, and they are no limit that data would use.
INTEGER_GAPS = {"int64": -(2**63) + 0xFFFF, "uint64": 2**64 - 0xFFFF}


class Whole(NamedTuple):
    integers: Any
    rows: Value | None
    """Where the library has integers, or None for everywhere. The other rows' integers mean nothing."""


# They lie on the Values themselves, and so go when the graph does.
_WHOLE, _READ_AS = "_whole", "_read_as_integers"


def is_mixed(value: Any) -> bool:
    return isinstance(value, Value) and _WHOLE in vars(value)


def plain(value: Value) -> Value:
    """The same floats, as a column that has integers in no row."""
    return value * 1 if is_mixed(value) else value


def both(a: Value | None, b: Value | None) -> Value | None:
    return b if a is None else a if b is None else a & b


def mixed(whole: Whole, floats: Value) -> Value:
    """The integers in their rows, and `floats` in the others."""
    if whole.rows is None:
        return whole.integers  # type: ignore[no-any-return]
    return marked(op("Where", whole.rows, whole.integers.cast(floats.dtype), floats), whole)


def marked(floats: Value, whole: Whole) -> Value:
    """Says that the floats are these integers, rounded, in their rows."""
    vars(floats)[_WHOLE] = whole
    return floats


def whole_of(value: Any, dtype: Any = None) -> Whole | None:
    """`dtype` is the library's. None if it has integers in no row."""
    if not isinstance(value, Value):
        is_integer = np.asarray(value).dtype.kind in "iu"
        return Whole(value, None) if is_integer else None
    if is_mixed(value):
        return vars(value)[_WHOLE]  # type: ignore[no-any-return]
    if "int" in value.dtype:
        return Whole(value, None)
    if isinstance(value.origin, Input) and value.dtype == "float64" and getattr(dtype, "kind", "") in ("i", "u"):
        return of_input(value, np.dtype(dtype.type).name)
    return None


def of_input(value: Value, dtype: str) -> Whole:
    """An input's integers, read through floats so that it can have gaps. `keep_digits` takes the floats away."""
    floats = value.cast("float64")
    gaps = op("IsNaN", floats)
    integers = op("Where", gaps, 0.0, floats).cast(dtype)
    if dtype in INTEGER_GAPS:
        vars(value)[_READ_AS] = floats, gaps, integers
    return Whole(integers, ~gaps)


def as_floats(integers: Value) -> Value:
    floats = integers.cast("float64")
    return mixed(Whole(integers, ~op("IsNaN", floats)), floats)


def exactly(value: Value, dtype: Any) -> Value:
    """For where only the floats go on: refuses a row whose integer they cannot hold. `dtype` is the library's."""
    whole = whole_of(value, dtype)
    if whole is None or whole.rows is None or whole.integers.dtype not in INTEGER_GAPS:
        return value
    step = whole.integers.origin
    table = next(iter(step.inputs.values())) if isinstance(step, Step) and step.op == "Gather" else None
    if isinstance(table, Constant) and all(float(integer) == integer for integer in table.data.tolist()):
        return value
    inside = op("Where", whole.rows & (abs(value) < 2.0**63), value, 0.0)
    fits = inside.cast(whole.integers.dtype).equals(whole.integers) | ~whole.rows
    return require(
        value, fits, "a column that may have gaps is floats here, which cannot hold this integer: fill the gaps"
    )


def _sources(value: Value) -> list[Value]:
    return [x for x in value.origin.inputs.values() if isinstance(x, Value)] if isinstance(value.origin, Step) else []


def upstream(values: Iterable[Value]) -> set[Value]:
    """The values, and all that they are computed from."""
    found, waiting = set(), list(values)
    while waiting:
        value = waiting.pop()
        if value not in found:
            found.add(value)
            waiting += _sources(value)
    return found


def _redefine(value: Value, definition: Value) -> None:
    """Has the step that makes `definition` make `value`, in place of its old one."""
    assert isinstance(definition.origin, Step)
    definition.origin.outputs[0] = value
    value.origin = definition.origin


def _declare_integers(value: Value, floats: Value, gaps: Value, integers: Value, takes_gaps: bool) -> None:
    graph, declared, dtype = value.graph, value.origin, integers.dtype
    assert isinstance(declared, Input)
    later, graph.steps = graph.steps, {}
    if floats is value:
        value = graph.inputs[graph.inputs.index(floats)] = replace(value, dtype=dtype)
        declared.dtype = dtype
    if takes_gaps:
        _redefine(gaps, value.equals(INTEGER_GAPS[dtype]).seamless())  # what stands for a gap is no edge to probe
        _redefine(integers, op("Where", gaps, np.zeros((), dtype), value))
        declared.gap = INTEGER_GAPS[dtype]
        _redefine(floats, op("Where", gaps, np.float64(np.nan), value.cast("float64")))
    else:
        _redefine(integers, op("Reshape", value, [0, *value.shape]))
    kept = {key: step for key, step in later.items() if step.outputs[0].origin is step}
    graph.steps = {object(): step for step in graph.steps.values()} | kept


def keep_digits(outputs: Iterable[Value]) -> None:
    """Declares as integers the inputs whose digits the outputs need. They take gaps if every use of them does."""
    outputs = list(outputs)
    needed = upstream(outputs)
    for value in list(outputs[0].graph.inputs):
        floats, gaps, integers = vars(value).pop(_READ_AS, (None, None, None))
        if integers in needed:
            is_read_raw = value in outputs or any(value in _sources(x) for x in needed if x is not floats)
            _declare_integers(value, floats, gaps, integers, takes_gaps=floats is value or not is_read_raw)
