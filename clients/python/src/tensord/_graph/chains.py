"""One column of a value as a function of one earlier column, computed as the library computes it."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._engine import run_operator
from tensord._graph.nodes import Constant
from tensord._graph.value import Step, Value, is_elementwise

Column = tuple[Value, int]  # the position is 0 in a value without columns

_NUMPY_NAMES = {"Pow": "power", "Asin": "arcsin", "Acos": "arccos", "Atan": "arctan", "Atan2": "arctan2"}
_SCIPY_NAMES = {"Erf": "erf", "Ndtri": "ndtri", "Sigmoid": "expit"}
_READ_TABLES = ("Interp", "Bucketize", "Lookup")  # their constants are not broadcast


@dataclass
class _Link:
    """How a column follows from others. Without a function, it is a copy of its one operand."""

    operands: Sequence[Column]
    function: Callable[..., Array] | None = None


def width_of(value: Value) -> int:
    return value.shape[0] if value.shape else 1


def may_differ(column: Column) -> bool:
    value, position = column
    return bool(value.may_differ[position] if value.may_differ.ndim else value.may_differ)


class Chains:
    """Remembers what it has found out about a graph's columns."""

    def __init__(self) -> None:
        self._links: dict[Column, _Link | None] = {}
        self._chains: dict[Column, tuple[Column, ...]] = {}

    def chain(self, column: Column) -> tuple[Column, ...]:
        """The columns of which this one is a function of one variable, from the earliest to itself."""
        pending = [column]
        while pending:
            last = pending[-1]
            if last not in self._links:
                self._links[last] = _link_of(last)
            link = self._links[last]
            operands = link.operands if link else ()
            if unknown := [x for x in operands if x not in self._chains]:
                pending += unknown
                continue
            chains = [self._chains[x] for x in operands]
            shared = [x for x in chains[0] if all(x in other for other in chains[1:])] if chains else []
            self._chains[pending.pop()] = (*shared, last)
        return self._chains[column]

    def leaves(self, end: Column) -> list[Column]:
        """The columns that `end` follows from, and that follow from no others."""
        self.chain(end)
        return [column for column in self._needed(None, end) if not self._links[column]]

    def between(self, start: Column, end: Column) -> list[Column]:
        """The columns that are computed on the way from `start` to `end`, each after its operands."""
        return [column for column in self._needed(start, end) if self._links[column]]

    def _needed(self, start: Column | None, end: Column) -> list[Column]:
        needed, pending = set(), [end]
        while pending:
            if (column := pending.pop()) != start and column not in needed:
                needed.add(column)
                pending += link.operands if (link := self._links[column]) else ()
        return [column for column in self._chains if column in needed]

    def is_copy(self, start: Column, end: Column) -> bool:
        """But for its dtype."""
        computed = [value for value, i in self.between(start, end) if self._link((value, i)).function]
        return all(isinstance(x.origin, Step) and x.origin.op == "Cast" and not x.curve for x in computed)

    def function(self, start: Column, end: Column, ones: Sequence[Column] = ()) -> Callable[[Array], Array]:
        """From a vector of cells of `start` to those of `end`. It raises TensordError where a step does.

        `ones` are the other leaves, if `start` is not in the chain of `end`. They hold 1.
        """
        links = [(column, self._link(column)) for column in self.between(start, end)]

        def compute(cells: Array) -> Array:
            known = {start: cells} | {leaf: np.ones(len(cells), leaf[0].dtype) for leaf in ones}
            with np.errstate(all="ignore"):
                for column, link in links:
                    operands = [known[x] for x in link.operands]
                    known[column] = link.function(*operands) if link.function else operands[0]
            return known[end]

        return compute

    def _link(self, column: Column) -> _Link:
        link = self._links[column]
        assert link
        return link


def _link_of(column: Column) -> _Link | None:
    value, position = column
    step = value.origin
    if value.curve:
        return _Link([(value.curve.source, position)], partial(value.curve.function, position))
    if not isinstance(step, Step) or len(value.shape) > 1 or value.dtype == "string":
        return None
    if value.is_rounded_otherwise and not step.is_approximate:
        return None
    if copied := _copied(step, position):
        return _Link([copied])
    is_by_cell = is_elementwise(step.op) or step.op in _READ_TABLES or _reads_table(step)
    if not is_by_cell:
        return None
    values = {port: x for port, x in step.inputs.items() if isinstance(x, Value)}
    if any(x.ragged != value.ragged or len(x.shape) != len(value.shape) for x in values.values()):
        return None
    constants = {port: _share(step, x, position) for port, x in step.inputs.items() if isinstance(x, Constant)}
    operands = [(x, position if width_of(x) > 1 else 0) for x in values.values()]

    def compute(*cells: Array) -> Array:
        given = constants | dict(zip(values, cells, strict=True))
        if step.is_approximate:
            return np.asarray(numpy_function(step.op)(*(given[port] for port in step.inputs)), value.dtype)
        return np.asarray(run_operator(step.op, given, step.args)["output"])

    return _Link(operands, compute)


def numpy_function(operator: str) -> Any:
    if operator in _SCIPY_NAMES:
        return getattr(importlib.import_module("scipy.special"), _SCIPY_NAMES[operator])
    return getattr(np, _NUMPY_NAMES.get(operator, operator.lower()))


def _reads_table(step: Step) -> bool:
    table = step.inputs.get("x")
    return step.op == "Gather" and isinstance(table, Constant) and np.ndim(table.data) == 1


def _share(step: Step, constant: Constant, position: int) -> Any:
    """The part of a constant that meets one column."""
    if step.op in _READ_TABLES or _reads_table(step) or not np.ndim(constant.data):
        return constant.data
    cells = np.ravel(constant.data)
    cell = cells[position if len(cells) > 1 else 0, ...]
    return cell.item() if constant.is_bare else cell


def _copied(step: Step, position: int) -> Column | None:
    """The column that a step only moves to this position."""
    first, *others = step.inputs.values()
    if not isinstance(first, Value) or len(first.shape) > 1:
        return None
    if step.op in ("Assert", "Identity"):
        return first, position
    if first.ragged:
        return None
    if step.op in ("Reshape", "Squeeze", "Unsqueeze") and width_of(first) == width_of(step.outputs[0]):
        return first, position
    if step.args.get("axis") not in (1, -1):
        return None
    if step.op == "Gather" and isinstance(others[0], Constant):
        return first, int(np.ravel(others[0].data)[position]) % width_of(first)
    if step.op in ("Stack", "Concat"):
        for part in step.inputs.values():
            if not isinstance(part, Value):
                return None
            if position < width_of(part):
                return part, position
            position -= width_of(part)
    return None
