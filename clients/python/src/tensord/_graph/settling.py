"""Keeps approximate values on the library's side of every edge.

Where a column is a function of one exact column, its edges are pulled back to that one through the library's own
function, and the side is then the library's for every input, on any processor. Any other column has no known side
where an edge lies within its drift. Such a row is refused or, in a plain function, snapped to the edge.
Trees refuse it only if it reaches that split.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from operator import and_
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._graph.chains import Chains, Column, may_differ, width_of
from tensord._graph.crossings import crossings, sides
from tensord._graph.drift import CAUTION, Drift
from tensord._graph.edges import COMPARISONS, Edges, edges_of, has_hidden_edges
from tensord._graph.nodes import Constant
from tensord._graph.splits import Splits
from tensord._graph.table import Table
from tensord._graph.value import Step, Value, approximate_steps, needed_steps, op, ops, own_ops, require
from tensord.errors import ExportError, TensordError

# As shares of an edge's size, by a value's precision: how near it is snapped, and how near its side is looked up.
_SNAPPED = {"float64": 1e-13, "float32": 5e-7, "float16": 1e-3}
_LOOKED_UP = {"float64": 1e-7, "float32": 1e-3, "float16": 1e-1}
_PERIOD_SHARE = {"float64": 1e-12, "float32": 1e-5, "float16": 1e-1}  # the most drift that a repeated curve takes
_MULTIPLES = 1100  # of evenly spaced edges, on each side of 0: enough for the logarithm of any float
_MOST_THRESHOLDS = 20_000  # of a column, to pull back
_PERIODIC = ("Sin", "Cos", "Tan")
_PERIODIC_REACH = 32.0
_ROUND_IT = "Round it before that step, as with FunctionTransformer(np.round, kw_args={'decimals': 3}), and fit again"


def settled(outputs: Mapping[str, Value]) -> tuple[dict[str, Value], list[Value], Drift]:
    """The outputs from steps that meet no edge on the wrong side; bools for where a cell was snapped; their drift."""
    settler = _Settler()
    steps = needed_steps(outputs.values())
    used = {*outputs.values(), *(x for step in steps for x in step.inputs.values())}
    for step in steps:
        if has_hidden_edges(step, [x for x in step.outputs if x in used]):
            settler.check_exact(step)
        settler.remake(step)
    return {name: settler.remade(value) for name, value in outputs.items()}, settler.snaps, settler.drift


class _Settler:
    """It reads the graph as it was made, which is the library's computation, and makes the steps again."""

    def __init__(self) -> None:
        self.snaps: list[Value] = []
        self.drift = Drift()
        self._chains = Chains()
        self._remade: dict[Value, Value] = {}

    def remade(self, value: Value) -> Value:
        return self._remade.get(value, value)

    def check_exact(self, step: Step) -> None:
        for x in [self.remade(x) for x in step.inputs.values() if isinstance(x, Value)]:
            if x.may_differ.any() and self.drift.of(x) is not None:
                raise ExportError(
                    f"the last bits of {approximate_steps(x)} differ between libraries, and could change what "
                    f"{step.op} gives: round the value first, as with numpy.round, or compute it with tensord.ops"
                )

    def remake(self, step: Step) -> None:
        step.outputs[0].graph.maker = step.maker
        given = {port: x.data if isinstance(x, Constant) else self.remade(x) for port, x in step.inputs.items()}
        inexact = [x for x in given.values() if isinstance(x, Value) and x.may_differ.any()]
        if inexact and (splits := Splits.of(step)):
            for old, new in zip(step.outputs, self._trees(step, splits, given), strict=True):
                new.name, new.stem, new.may_differ, new.precision = old.name, old.stem, np.array(False), "float64"
                self._remade[old] = new
            return
        if step.limit:
            self._remade[step.outputs[0]] = self._limited(given["x"], *step.limit)
            return
        is_exact = False
        if inexact and (edges := edges_of(step)):
            aligned, is_exact = self._aligned(edges)
            if step.args.get("periodic") and aligned.graph.refuses_doubt and not aligned.ragged:
                aligned = self._clear_of_repeats(aligned, step)
            if aligned is not self.remade(edges.operand):
                lacks_axis = aligned.shape != given[edges.port].shape
                given[edges.port] = op("Unsqueeze", aligned, axes=[2]) if lacks_axis else aligned
        elif inexact and _compares_two_floats(step):
            left, right = given["x0"], given["x1"]
            given["x0"] = self._snapped(left, right, abs(right) * _SNAPPED[inexact[0].precision], inexact)
        if not is_exact and all(given[port] is x for port, x in step.inputs.items() if isinstance(x, Value)):
            return
        make = own_ops if step.is_own else ops
        for old, new in zip(step.outputs, make(step.op, len(step.outputs), **given, **step.args), strict=True):
            new.name, new.stem = old.name, old.stem
            if step.is_seamless:
                new.seamless()
            if old.is_rounded_otherwise:
                new.approximate(old.is_sure)
            elif is_exact:
                new.may_differ = np.array(False)
            self._remade[old] = new

    def _limited(self, x: Value, most: float, message: str) -> Value:
        drift = self.drift.of(x)
        if drift is None:
            return x
        limited = require(x, drift <= most, message)
        self.drift.assume(limited, op("Max", drift, most))  # so that the leeway holds beyond the sample's rows
        return limited

    def _trees(self, step: Step, splits: Splits, given: dict[str, Any]) -> tuple[Value, ...]:
        """A leaf is a box. So if the least and the greatest features within the drift reach it, the library's do."""

        def outputs_for(features: Value) -> tuple[Value, ...]:
            return ops(step.op, len(step.outputs), **(given | {"x": features}), **step.args)

        x, is_doubtful = given["x"], np.array(True)
        drift = self.drift.of(x)
        if drift is not None and (edges := edges_of(step)):
            x, is_doubtful = self._aligned_with_splits(edges, splits)
        if drift is None or not is_doubtful.any():
            return outputs_for(op("Identity", x) if x is splits.x else x)  # new values, since these become exact
        nudge = drift * (CAUTION * is_doubtful)
        message = (
            f"a value from {approximate_steps(x)} is within rounding of a split of {x.graph.maker or step.op}, where "
            f"the library's own side varies. {_ROUND_IT}"
        )
        ends = zip(outputs_for(x - nudge), outputs_for(x + nudge), strict=True)
        return tuple(require(lowest, lowest.equals(highest), message) for lowest, highest in ends)

    def _aligned_with_splits(self, edges: Edges, splits: Splits) -> tuple[Value, Array]:
        """The features, with thresholds pulled back where they can be; and the columns that may still be off."""
        x = self.remade(edges.operand)
        is_doubtful = np.isin(np.arange(width_of(x)), splits.features) & x.may_differ
        has_codes = np.isin(np.arange(width_of(x)), splits.features[splits.is_categorical])
        columns, changed = Table.of(x), {}
        for position in np.flatnonzero(is_doubtful & ~has_codes).tolist():
            points, column = edges.points[position], (edges.operand, position)
            if not len(points):
                is_doubtful[position] = False
            elif len(points) <= _MOST_THRESHOLDS and len(self._chains.chain(column)) > 1:
                pulled, is_whole = self._pulled_back(column, columns.column(position), points, 0)
                if pulled is not None and is_whole:
                    changed[position], is_doubtful[position] = pulled, False
        return _with_columns(x, changed), is_doubtful

    def _aligned(self, edges: Edges) -> tuple[Value, bool]:
        """The operand on the library's sides; and whether that makes the step's result exact."""
        x = self.remade(edges.operand)
        if not x.dtype.startswith("float") or (x.ragged and x.shape):
            return x, False
        columns = Table.of(x)
        changed, is_exact = {}, edges.is_discrete
        for position, points in enumerate(edges.points):
            if not len(points) or not may_differ((x, position)):
                continue
            cells = columns.column(position)
            pulled, is_whole = self._pulled_back((edges.operand, position), cells, points, edges.spacing)
            if pulled is not None:
                changed[position] = pulled
                if x.graph.refuses_doubt:
                    self.drift.pin(pulled, cells, pulled.equals(_nearest(pulled, points, edges.spacing)))
            elif x.graph.refuses_doubt:
                changed[position], is_whole = self._clear_of_edges(cells, points, edges.spacing), True
            else:
                changed[position] = self._snapped_to_edges(cells, points, edges.spacing)
            is_exact &= is_whole
        return _with_columns(x, changed), is_exact

    def _pulled_back(self, column: Column, cells: Value, points: Array, spacing: float) -> tuple[Value | None, bool]:
        """None if the column has no single exact source. The bool says that every edge is covered, at every input."""
        exact = [(x, i) for x, i in self._chains.chain(column) if not may_differ((self.remade(x), i))]
        if not exact or exact[-1][0].dtype in ("string", "bool", "uint64"):
            return None, False
        source, position = start = exact[-1]
        function = self._chains.function(start, column)
        steps = [x.origin.op for x, _ in self._chains.between(start, column) if isinstance(x.origin, Step)]
        reach = _PERIODIC_REACH if set(steps) & set(_PERIODIC) else np.inf
        if spacing:
            points = np.unique((points[0] + spacing * np.arange(-_MULTIPLES, _MULTIPLES)).astype(points.dtype))
        zones = _Zones(points, _LOOKED_UP[cells.precision] * (np.abs(points) + (spacing or _scale(points) or 1)))
        try:
            found = crossings(lambda numbers: zones.of(function(numbers)), source.dtype, reach)
        except TensordError:  # a step on the way refuses some numbers
            found = None
        if found is None:
            return None, False

        starts, classes = found
        is_whole = reach == np.inf and not (spacing and zones.reach_beyond(classes))
        if reach < np.inf:
            starts, classes = np.append(starts, np.array(reach, starts.dtype)), np.append(classes, -1)
        lows, highs = zones.limits(np.concatenate([[-1], classes]))
        run = op("Bucketize", Table.of(self.remade(source)).column(position), starts)
        moved = op("Min", op("Max", cells, op("Gather", lows, run)), op("Gather", highs, run))
        # A cell that is far from its run's edge lies in a short run that the search missed.
        return op("Where", abs(moved - cells) <= zones.widest, moved, cells), is_whole

    def _clear_of_edges(self, cells: Value, points: Array, spacing: float) -> Value:
        drift = self.drift.of(cells)
        if drift is None:
            return cells
        is_doubtful = (drift > 0) & (abs(cells - _nearest(cells, points, spacing)) <= drift * CAUTION)
        return _refusing(cells, is_doubtful)

    def _clear_of_repeats(self, x: Value, step: Step) -> Value:
        """A periodic spline's knots repeat for ever, and far out a drift is no small share of the period."""
        drift = self.drift.of(x)
        if drift is None:
            return x
        [knots] = [np.atleast_2d(given.data) for given in step.inputs.values() if isinstance(given, Constant)]
        degree = step.args["degree"]
        low, high = knots[:, degree], knots[:, -degree - 1]
        period = np.where(high > low, high - low, 1)
        is_doubtful = drift > period * _PERIOD_SHARE[x.precision]
        for knot in knots.T if degree == 0 else ():
            turns = (x - knot) / period
            is_doubtful |= abs(turns - op("Round", turns)) * period < drift * (2 * CAUTION)
        return _refusing(x, is_doubtful & ((x < low) | (x > high)))

    def _snapped_to_edges(self, cells: Value, points: Array, spacing: float) -> Value:
        share = _SNAPPED[cells.precision]
        if spacing:
            nearest = _nearest(cells, points, spacing)
            return self._snapped(cells, nearest, abs(nearest) * share, [cells])
        margins = (share * (np.abs(points) + _scale(points))).astype(points.dtype)
        if len(points) == 1:
            return self._snapped(cells, points[0], margins[0], [cells]) if margins[0] else cells
        number = op("Bucketize", cells, points[:-1] / 2 + points[1:] / 2)
        return self._snapped(cells, op("Gather", points, number), op("Gather", margins, number), [cells])

    def _snapped(self, cells: Value, edge: Any, margin: Any, inexact: list[Value]) -> Value:
        distance = abs(cells - edge)
        is_near = (distance <= margin) & (distance < np.inf) if isinstance(edge, Value) else distance <= margin
        made = [x for step in needed_steps(inexact) for x in step.outputs if x.is_rounded_otherwise]
        conditions = [x.is_sure for x in made if x.is_sure is not None]
        if len(conditions) == len(made) > 0 and not cells.ragged and not cells.shape:
            is_near &= ~reduce(and_, conditions)
        self.snaps.append(is_near)
        return op("Where", is_near, edge, cells)


class _Zones:
    """Classes of numbers: the side of each edge that one is on, and whether it is near the edge below or above."""

    def __init__(self, points: Array, margins: Array) -> None:
        self._points = points
        self.widest = float(margins.max())
        self._near_below = np.concatenate([[-np.inf], points + margins])
        self._near_above = np.concatenate([points - margins, [np.inf]])

    def of(self, numbers: Array) -> Array:
        side = sides(numbers, self._points)
        nearness = (numbers < self._near_below[side // 2]) + 2 * (numbers > self._near_above[side // 2])
        return np.where(side < 0, -1, 4 * side + np.where(side % 2, 3, nearness))

    def reach_beyond(self, classes: Array) -> bool:
        """Whether numbers pass the first or the last edge, other than by a leap to infinity."""
        return bool(np.isin([1, 2, 2 * len(self._points) - 2, 2 * len(self._points) - 1], classes // 4).any())

    def limits(self, classes: Array) -> tuple[Array, Array]:
        """The least and the greatest number that each class allows. One that is near no edge allows all."""
        side, infinity = classes // 4, self._points.dtype.type(np.inf)
        padded = np.concatenate([[-infinity], self._points, [infinity]])
        below, above = padded[side // 2], padded[side // 2 + 1]
        is_free = (classes < 0) | (classes % 4 == 0)
        lows = np.where(side % 2, above, np.where(below == -infinity, below, np.nextafter(below, infinity)))
        highs = np.where((side % 2 == 1) | (above == infinity), above, np.nextafter(above, -infinity))
        return np.where(is_free, -infinity, lows), np.where(is_free, infinity, highs)


def _with_columns(x: Value, changed: Mapping[int, Value]) -> Value:
    if not changed or not x.shape:
        return changed.get(0, x)
    columns = Table.of(x)
    return Table.join(
        Table.of(changed[i]) if i in changed else columns.select([i]) for i in range(width_of(x))
    ).matrix()


def _refusing(cells: Value, is_doubtful: Value) -> Value:
    message = (
        f"a value from {approximate_steps(cells)} is within rounding of an edge of {cells.graph.maker}, where the "
        f"library's own side varies. {_ROUND_IT}"
    )
    return require(cells, ~is_doubtful, message)


def _nearest(cells: Value, points: Array, spacing: float) -> Any:
    if spacing:
        return op("Round", (cells - points[0]) / spacing) * spacing + points[0]
    if len(points) == 1:
        return points[0]
    return op("Gather", points, op("Bucketize", cells, points[:-1] / 2 + points[1:] / 2))


def _scale(points: Array) -> float:
    return float(np.median(np.abs(points)))


def _compares_two_floats(step: Step) -> bool:
    are_floats = all(isinstance(x, Value) and x.dtype.startswith("float") for x in step.inputs.values())
    return step.op in COMPARISONS and are_floats and step.inputs["x0"] is not step.inputs["x1"] and not step.is_seamless
