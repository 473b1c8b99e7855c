"""IsotonicRegression, by itself or as a calibration."""

from typing import Any

import numpy as np
from sklearn.isotonic import IsotonicRegression

from tensord._export.registry import converts
from tensord._export.sklearn.numbers import finite
from tensord._graph import Table, Value, op, require
from tensord._graph.chains import Chains, may_differ
from tensord._graph.value import drifting_at_most, needed_steps

_MOST_DRIFT = 1e-4
_TOO_STEEP = (
    "a float32 score lies where the isotonic curve is so steep that the library's own result varies. "
    'Fit on float64 features, or calibrate with method="sigmoid"'
)


@converts(IsotonicRegression, options="increasing out_of_bounds y_max y_min")
def isotonic_regression(fitted: Any, x: Table) -> Value:
    return limited(on_curve(fitted, x.column(0)))


def on_curve(curve: Any, scores: Value) -> Value:
    """The curve's height at each score. What is made of it must go through `limited`."""
    knots = curve.X_thresholds_
    scores = finite(scores.cast(knots.dtype), allow_nan=False)
    heights = op("Interp", scores, knots, curve.y_thresholds_)
    if scores.precision == "float32" and all(map(may_differ, Chains().chain((scores, 0)))):
        heights.seamless()  # no edge of a mixture can be pulled back, and `limited` refuses fewer rows
    if knots.dtype != np.float64:  # SciPy has a formula of its own for these
        heights = heights.cast(knots.dtype).approximate()
    if curve.out_of_bounds == "clip" or len(knots) == 1:
        return heights
    is_outside = (scores < knots[0]) | (scores > knots[-1])
    if curve.out_of_bounds == "raise":
        return require(heights, ~is_outside, "a number is beyond those that IsotonicRegression was fitted on")
    return op("Where", is_outside, heights.operand(np.nan), heights)


def limited(heights: Value) -> Value:
    """A curve may rise within a few floats, and so magnify the last bits of a float32 score."""
    scores = [step.operands["x"] for step in needed_steps([heights]) if step.op == "Interp"]
    if not any(each.may_differ.any() and each.precision == "float32" for each in scores):
        return heights
    return drifting_at_most(heights, _MOST_DRIFT, _TOO_STEEP)
