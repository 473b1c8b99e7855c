"""Gives the proof the inputs at which the graph meets its edges."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._graph.chains import Chains, Column, may_differ
from tensord._graph.crossings import crossings, sides
from tensord._graph.edges import edges_of
from tensord._graph.nodes import Input, Source
from tensord._graph.value import Step, Value, needed_steps
from tensord.errors import TensordError

_MULTIPLES = np.array([-2, -1, 0, 1, 2, 3, 10])  # of evenly spaced edges
_MOST_SOLVED = 64  # columns; each takes milliseconds
_MOST_JOINT = 8  # columns that meet an edge together, and solutions for them
_MOST_SPLIT_COLUMNS, _MOST_THRESHOLDS = 256, 16  # a model's own probes, on its features, meet the others
_REACH = 2.0**62
_PERIODIC = {"Sin", "Cos", "Tan", "Mod"}
_PERIODIC_REACH = 400.0


def offer_edges(outputs: Iterable[Value]) -> None:
    """Solves for the input behind each edge. Of several inputs, it solves for the first while the others are 1."""
    chains, unsolved = Chains(), _MOST_SOLVED
    wanted: dict[Column, list[Array]] = {}
    thresholds: dict[Column, list[Array]] = {}
    for step in needed_steps(outputs):
        if (edges := edges_of(step)) is None:
            continue
        kept = thresholds if step.op == "TreeEnsemble" else wanted
        for position, points in enumerate(edges.points):
            if len(points):
                points = points[0] + edges.spacing * _MULTIPLES if edges.spacing else points
                kept.setdefault((edges.operand, position), []).append(points)
    for column in list(thresholds)[:_MOST_SPLIT_COLUMNS]:
        points = np.unique(np.concatenate(thresholds[column]))
        wanted.setdefault(column, []).append(points[:: len(points) // _MOST_THRESHOLDS + 1])
    for column, parts in wanted.items():
        start, *others = leaves = chains.leaves(column)
        sources = [found for found in map(_source_of, leaves) if found]
        if len(sources) < len(leaves) or (others and (may_differ(column) or not _are_plain_cells(leaves))):
            continue
        source, points = sources[0], np.unique(np.concatenate(parts))
        if others or not chains.is_copy(start, column):
            if not unsolved:
                continue
            unsolved -= 1
            points = _solved(chains, start, others, column, points)
        if others:
            ones = {companion.label: 1 for companion in sources[1:]}
            source.offered_rows += [{source.label: point, **ones} for point in _with_neighbours(points[:_MOST_JOINT])]
        else:
            known = {offered for offered in source.offered if isinstance(offered, (int, float))}
            source.offered += [point for point in points.tolist() if point not in known]


def _source_of(column: Column) -> Source | None:
    value, position = column
    if not isinstance(value.origin, Input) or value.dtype in ("string", "bool") or not value.origin.sources:
        return None
    return value.origin.sources[position]


def _are_plain_cells(leaves: Sequence[Column]) -> bool:
    """A few numbers: no lists, and no times."""
    inputs = [value.origin for value, _ in leaves if isinstance(value.origin, Input)]
    return len(inputs) <= _MOST_JOINT and not any(x.ragged or "unit" in x.keys for x in inputs)


def _with_neighbours(firsts: Array) -> list[Any]:
    """Each is the first of a run, so the number before it is on the other side."""
    before = np.nextafter(firsts, -np.inf) if firsts.dtype.kind == "f" else firsts - 1
    return list(np.union1d(firsts, before).tolist())


def _solved(chains: Chains, start: Column, others: Sequence[Column], end: Column, points: Array) -> Array:
    """The first input on each side of each edge."""
    steps = {x.origin.op for x, _ in chains.between(start, end) if isinstance(x.origin, Step)}
    reach = _PERIODIC_REACH if steps & _PERIODIC else _REACH
    function = chains.function(start, end, others)
    try:
        found = crossings(lambda numbers: sides(function(numbers), points), start[0].dtype, reach)
    except TensordError:  # a step on the way refuses some numbers
        found = None
    if found is None:
        return points[:0]
    starts, classes = found
    return np.asarray(starts[1:][(classes[1:] >= 0) & (classes[:-1] >= 0)])
