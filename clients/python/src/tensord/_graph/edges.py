"""Where a step's result jumps. An operator that compares numbers says so in `edges_of`, and nowhere else.

One that is not named here, and turns floats into anything else, is taken to have edges that cannot be found.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._graph.chains import width_of
from tensord._graph.crossings import numbers_of, ranks_of
from tensord._graph.nodes import Constant
from tensord._graph.splits import Splits
from tensord._graph.value import Step, Value

COMPARISONS = ("Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual")
_WITH_KNOWN_EDGES = (*COMPARISONS, "Bucketize", "Lookup", "Cast", "SplineBasis")
# What these give beside floats does not depend on the floats' last bits.
_WITHOUT_EDGES = (
    *("Assert", "IsNaN", "IsInf", "IsFinite", "Shape", "LengthsPad"),
    *("SequencePad", "SequenceToDense", "SequenceLength", "SequenceExpandAs", "SequenceGroupPool"),
)
_STEEP = 1e-7  # two points of a curve that are nearer than this share of their size are as good as a jump
_STEEP_IN_FLOAT32 = 1e-2
_SHORT_RISE = 32  # floats
_FLOATS_ON_RISES = 1 << 14  # of one float64 curve, where a quantile's rounding can put it thousands above its twin


@dataclass
class Edges:
    port: str
    operand: Value
    """[B], [B,K] or ragged. The port has this, or this with a last axis of size 1."""
    points: list[Array]
    """For each column, rising and finite."""
    spacing: float = 0
    """If not 0, the edges are `points[0][0]` plus each multiple of this."""
    is_discrete: bool = True
    """Whether the result depends only on the side that the operand is on."""


def has_hidden_edges(step: Step, used: list[Value]) -> bool:
    """Whether the last bit of a float could change one of these outputs, at a place that `edges_of` cannot tell."""
    if step.op == "SequenceDistinct":  # its lengths depend on which floats are equal
        return True
    if step.is_seamless or Splits.of(step):
        return False
    is_count = step.op == "SequencePool" and step.args.get("mode") == "count"
    if step.op in _WITH_KNOWN_EDGES or step.op in _WITHOUT_EDGES or is_count:
        return False
    return any(not x.dtype.startswith("float") for x in used)


def edges_of(step: Step) -> Edges | None:
    values = [(port, x) for port, x in step.inputs.items() if isinstance(x, Value)]
    constants = [x.data for x in step.inputs.values() if isinstance(x, Constant)]
    if len(values) != 1 or step.is_seamless or values[0][1].dtype in ("string", "bool", "bfloat16"):
        return None
    [(port, x)] = values
    if x.shape[1:] == (1,) and isinstance(x.origin, Step) and x.origin.op == "Unsqueeze":
        inner = x.origin.inputs["x"]
        if step.op not in COMPARISONS or not isinstance(inner, Value) or inner.shape != x.shape[:1]:
            return None
        rows = np.broadcast_to(constants[0], step.outputs[0].shape)
        return Edges(port, inner, [_rising(row, x.dtype) for row in rows])
    if len(x.shape) > 1:
        return None
    if splits := Splits.of(step):
        columns = splits.edges_by_column(width_of(x))
        return Edges(port, x, [_rising(points, x.dtype) if len(points) else points for points in columns])

    def everywhere(points: Any, **more: Any) -> Edges:
        return Edges(port, x, [_rising(points, x.dtype)] * width_of(x), **more)

    if step.op in COMPARISONS:
        if np.size(constants[0]) != width_of(x):
            return everywhere(constants[0])
        return Edges(port, x, [_rising(point, x.dtype) for point in np.ravel(constants[0])])
    if step.op in ("Bucketize", "Lookup"):
        return everywhere(constants[0])
    if step.op == "Interp":
        return everywhere(_jumps(np.asarray(constants[0]), x), is_discrete=False)
    if step.op == "SplineBasis":
        rows = np.broadcast_to(constants[0], (width_of(x), np.shape(constants[0])[-1]))
        knots = [row if step.args.get("degree") == 0 else _jumps(row, x) for row in rows]
        return Edges(port, x, [_rising(row, x.dtype) for row in knots], is_discrete=False)
    if not x.dtype.startswith("float"):
        return None
    result = step.outputs[0].dtype
    if step.op == "Sign" or (step.op == "Cast" and result == "bool"):
        return everywhere(0)
    if step.op in ("Floor", "Ceil", "Round") or (step.op == "Cast" and "int" in result):
        return everywhere(0.5 * (step.op == "Round"), spacing=1)
    if step.op == "Mod" and port == "x0" and np.size(constants[0]) == 1 and np.isfinite(constants[0]).all():
        return everywhere(0, spacing=abs(float(np.ravel(constants[0])[0])), is_discrete=False)
    return None


def _rising(points: Any, dtype: str) -> Array:
    """Without the dtype's greatest float, with which only checks for infinity compare."""
    with np.errstate(over="ignore", invalid="ignore"):
        distinct: Array = np.unique(np.asarray(points).astype(dtype))
    return distinct[np.abs(distinct) < np.finfo(dtype).max] if distinct.dtype.kind == "f" else distinct


def _jumps(points: Array, x: Value) -> Array:
    share = _STEEP if x.precision == "float64" else _STEEP_IN_FLOAT32
    is_steep = np.diff(points) <= share * np.maximum(np.abs(points[1:]), np.median(np.abs(points)))
    lows, highs = points[:-1][is_steep], points[1:][is_steep]
    return np.concatenate([lows, highs, *_floats_on_short_rises(lows.astype(x.precision), highs.astype(x.precision))])


def _floats_on_short_rises(lows: Array, highs: Array) -> list[Array]:
    """On a rise of few floats, each of them is a step."""
    rises = zip(ranks_of(lows).tolist(), ranks_of(highs).tolist(), strict=True)
    floats, room = [], _FLOATS_ON_RISES if lows.dtype == np.float64 else 0
    for length, low in sorted((high - low, low) for low, high in rises if high > low):
        room -= length
        if length > _SHORT_RISE and room < 0:
            break
        floats.append(numbers_of(low + np.arange(1, length + 1), lows.dtype))
    return floats
