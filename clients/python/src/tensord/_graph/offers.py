"""Gives the proof the inputs at which the graph meets its edges."""

from collections.abc import Iterable

import numpy as np

from tensord._arrays.exact import Array
from tensord._graph.chains import Chains, Column
from tensord._graph.crossings import crossings, sides
from tensord._graph.edges import edges_of
from tensord._graph.nodes import Input
from tensord._graph.value import Step, Value, needed_steps
from tensord.errors import TensordError

_MULTIPLES = np.array([-2, -1, 0, 1, 2, 3, 10])  # of evenly spaced edges
_MOST_SOLVED = 64  # columns; each takes milliseconds
_REACH = 2.0**62
_PERIODIC = {"Sin", "Cos", "Tan", "Mod"}
_PERIODIC_REACH = 400.0


def offer_edges(outputs: Iterable[Value]) -> None:
    """Solves for the input wherever what is compared is a function of one input column."""
    chains, unsolved = Chains(), _MOST_SOLVED
    wanted: dict[Column, list[Array]] = {}
    for edges in filter(None, map(edges_of, needed_steps(outputs))):
        for position, points in enumerate(edges.points):
            if len(points):
                points = points[0] + edges.spacing * _MULTIPLES if edges.spacing else points
                wanted.setdefault((edges.operand, position), []).append(points)
    for column, parts in wanted.items():
        value, position = start = chains.chain(column)[0]
        if not isinstance(value.origin, Input) or not value.origin.sources or value.dtype in ("string", "bool"):
            continue
        source, points = value.origin.sources[position], np.unique(np.concatenate(parts))
        steps = {x.origin.op for x, _ in chains.between(start, column) if isinstance(x.origin, Step)}
        if not chains.is_copy(start, column):
            if not unsolved:
                continue
            unsolved -= 1
            points = _solved(chains, start, column, points, _PERIODIC_REACH if steps & _PERIODIC else _REACH)
        known = {offered for offered in source.offered if isinstance(offered, (int, float))}
        source.offered += [point for point in points.tolist() if point not in known]


def _solved(chains: Chains, start: Column, end: Column, points: Array, reach: float) -> Array:
    """The first input on each side of each edge. The proof adds its neighbours."""
    function = chains.function(start, end)
    try:
        found = crossings(lambda numbers: sides(function(numbers), points), start[0].dtype, reach)
    except TensordError:  # a step on the way refuses some numbers
        found = None
    if found is None:
        return points[:0]
    starts, classes = found
    return np.asarray(starts[1:][(classes[1:] >= 0) & (classes[:-1] >= 0)])
