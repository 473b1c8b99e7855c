"""Steps that compute how far each cell of an approximate value may be from the library's. It is 0 in an exact cell."""

from __future__ import annotations

import math
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np

from tensord._graph.value import Step, Value, is_elementwise, needed_steps, op

# These only move the cells of their float inputs.
_MOVES = (
    *("Assert", "Concat", "Gather", "Reshape", "Squeeze", "Stack", "Unsqueeze", "Where"),
    *("GatherElements", "Identity", "Pad", "Tile"),
    *("SequenceConcat", "SequenceFilter", "SequenceGather", "SequenceSlice", "SequenceToDense", "SequenceUnpad"),
)
_WHOLE = ("Floor", "Ceil", "Round", "Sign")  # exact, once their edges are settled
_SUMS = ("MatMul", "SparseMatMul", "ReduceSum")
_JUMPING = ("Interp", "SplineBasis", "Mod")
CAUTION = 2  # a drift counts one float for a function's last bits, and some are off by two
_SCRAMBLE = 12345.0
_NEVER_ROUNDING = ("Abs", "Neg", "Min", "Max", "Clip", "ReduceMax", "ReduceMin")


class Drift:
    """It reads a graph whose edges are settled."""

    def __init__(self) -> None:
        self._known: dict[Value, Value | None] = {}
        self._pinned: dict[Value, tuple[Value, Value]] = {}

    def pin(self, moved: Value, cells: Value, is_exact: Value) -> None:
        """Says that `moved` drifts as `cells` does, except where it is known to be the library's."""
        self._pinned[moved] = cells, is_exact

    def assume(self, value: Value, drift: Value) -> None:
        self._known[value] = drift

    def of(self, value: Value) -> Value | None:
        """In the value's shape and dtype. None if every cell is exact."""
        if value not in self._known:
            for step in needed_steps([value]):
                for x in step.outputs:
                    if x not in self._known:
                        self._known[x] = self._made(step, x) if _is_float(x) and x.may_differ.any() else None
        return self._known.get(value)

    def _made(self, step: Step, result: Value) -> Value | None:
        if result in self._pinned:
            cells, is_exact = self._pinned[result]
            drift = self._known.get(cells)
            return None if drift is None else _zero_where(is_exact, drift)
        given = step.operands
        values = {port: x for port, x in given.items() if isinstance(x, Value)}
        drifts = {port: drift for port, x in values.items() if (drift := self._known.get(x)) is not None}
        if step.op in _WHOLE or not (drifts or result.is_rounded_otherwise):
            return None
        if step.op in _SUMS:
            return _summed(step, given, drifts, result)
        if not drifts:
            return _rounding(step, given, result)
        rounds = False
        if step.op in _MOVES:
            passed = _moved(step, given, drifts)
        elif step.op == "Cast" and np.dtype(result.dtype).itemsize < np.dtype(values["x"].dtype).itemsize:
            passed = _narrowed(values["x"], drifts["x"], result)
        elif step.op == "Cast":
            passed, rounds = drifts["x"].cast(result.dtype), True
        else:
            passed = reduce(add, [_passed(step, given, port, drift, result) for port, drift in drifts.items()])
            rounds = step.op not in _NEVER_ROUNDING
        if result.is_rounded_otherwise:  # a formula's last step bears that mark, even one that only picks a cell
            return passed + _rounding(step, given, result)
        if not rounds:
            return passed
        is_alike = passed.equals(0)
        if len(drifts) == 1 and step.op in ("Add", "Sub", "Standardize"):  # a sum can swallow a nudge, or not
            [drift] = drifts.values()
            is_alike = drift.equals(0) if drift.shape == result.shape else is_alike
        return passed + _zero_where(is_alike, _rounding(step, given, result))


def _is_float(x: Any) -> bool:
    return x.dtype.startswith("float") if isinstance(x, Value) else np.asarray(x).dtype.kind == "f"


def _zero_where(condition: Value, x: Value) -> Value:
    return op("Where", condition, np.zeros((), x.dtype), x)


def _number(x: Value) -> Value:
    """A gap or an infinity does not drift."""
    return op("Where", x < np.inf, x, np.zeros((), x.dtype))


def _rounding(step: Step, given: dict[str, Any], result: Value) -> Value:
    """One float at the result's size or, where a list is added in another order, at that of its terms."""
    if step.op == "SequencePool" and result.is_rounded_otherwise:
        sizes = {port: abs(x) for port, x in given.items() if _is_float(x)}
        result = op(step.op, **(given | sizes), **step.args)
    return _number(abs(result) * np.finfo(result.dtype).eps)


def _narrowed(x: Value, drift: Value, result: Value) -> Value:
    """Rounding to a narrower float swallows a drift, unless the value lies that near to halfway between two."""
    lowest, highest = ((x + drift * nudge).cast(result.dtype) for nudge in (-CAUTION, CAUTION))
    return _number(op("Max", highest - result, result - lowest))


def _moved(step: Step, given: dict[str, Any], drifts: dict[str, Value]) -> Value:
    if step.op == "Assert":
        return drifts["x"]
    dtype = step.outputs[0].dtype
    still = {
        port: (x < -np.inf).cast(x.dtype) if isinstance(x, Value) else np.zeros(np.shape(x), dtype)
        for port, x in given.items()
        if port not in drifts and _is_float(x)
    }
    return op(step.op, **(given | still | drifts), **step.args)


def _summed(step: Step, given: dict[str, Any], drifts: dict[str, Value], result: Value) -> Value:
    """Another order of addition errs by a share of the terms' sizes, however small their sum is."""
    port, terms = next((port, x) for port, x in given.items() if isinstance(x, Value) and _is_float(x))
    narrow = terms.origin.inputs["x"] if isinstance(terms.origin, Step) and terms.origin.op == "Cast" else terms
    dtype = narrow.dtype if isinstance(narrow, Value) and _is_float(narrow) else terms.dtype
    sizes = {name: abs(x) for name, x in given.items() if _is_float(x)}

    def total(cells: Value) -> Value:
        return op(step.op, **(given | sizes | {port: cells}), **step.args)

    own = total(abs(terms)) * (float(np.finfo(dtype).eps) * math.sqrt(terms.shape[0] if terms.shape else 16))
    passed = total(drifts[port]) if port in drifts else None
    if result.is_sure is not None:
        is_sure = op("Unsqueeze", result.is_sure, axes=[1]) if result.shape else result.is_sure
        own = _zero_where(is_sure if passed is None else is_sure & passed.equals(0), own)
    return _number(own if passed is None else own + passed)


def _passed(step: Step, given: dict[str, Any], port: str, drift: Value, result: Value) -> Value:
    """How far the result moves when one operand is nudged by its drift."""
    x = given[port]
    if step.op in ("Add", "Sub") and x.shape == result.shape and x.ragged == result.ragged:
        return drift
    nudges = [x + drift, x - drift]
    if not is_elementwise(step.op):  # a softmax or a variance does not feel a nudge that all its cells share
        nudges.append(x + drift * op("Sign", op("Sin", x * _SCRAMBLE)))
    moves = [_number(abs(op(step.op, **(given | {port: nudged}), **step.args) - result)) for nudged in nudges]
    # A nudge across a jump says nothing: the side has been settled.
    return reduce(partial(op, "Min" if step.op in _JUMPING and not step.is_seamless else "Max"), moves)
