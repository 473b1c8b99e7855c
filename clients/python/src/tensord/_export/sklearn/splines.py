"""SplineTransformer. Values here are `[B,K,S]`: records, columns, and the splines of a column."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import SplineTransformer

from tensord._export.registry import converts, refuse_option
from tensord._export.sklearn.numbers import FLOATS, finite, validated_dtype
from tensord._graph import Table, Value, op, require

ZERO = np.float64(0)


@dataclass
class End:
    """One end of the fitted range of each column, and the straight lines that continue the splines beyond it."""

    at: NDArray[Any]  # [K]
    values: NDArray[Any]  # [K,S]
    slopes: NDArray[Any]  # [K,S]
    is_continued: NDArray[Any]  # [K,S]; the other splines are zero


@converts(
    SplineTransformer, options="degree extrapolation handle_missing include_bias knots n_knots order sparse_output"
)
def spline_transformer(fitted: SplineTransformer, x: Table) -> Value:
    knots = np.stack([spline.t for spline in fitted.bsplines_])
    if not np.isfinite(knots).all() or (np.diff(knots) < 0).any():
        raise refuse_option("knots", fitted.knots, "the fitted knots are not finite numbers in order")
    if fitted.sparse_output and x.graph.stores_zeros:
        raise refuse_option("sparse_output", True, "it stores some zeros, which XGBoost tells from gaps: make it False")
    for position, row in enumerate(knots):
        x.offer(position, row[fitted.degree : len(row) - fitted.degree].tolist())

    dtype = validated_dtype(x, "numeric")
    float_dtype = dtype.name if dtype.name in FLOATS else "float64"
    values = x.matrix(float_dtype)
    if not _takes_gaps(fitted):
        values = finite(values, allow_nan=False)
    if fitted.extrapolation in ("constant", "linear"):
        splines = _with_straight_ends(fitted, values.cast("float64"), knots, dtype)
    else:
        splines = _with_curved_ends(fitted, values.cast("float64"), knots)

    count = splines.shape[1] - (not fitted.include_bias)
    if not fitted.include_bias:
        splines = op("Gather", splines, np.arange(count), axis=2)
    result = op("Reshape", splines, [0, x.width * count]) if count else op("Gather", values, np.arange(0), axis=1)
    return result.cast("float64" if fitted.sparse_output else float_dtype)


def _takes_gaps(fitted: SplineTransformer) -> bool:
    """If so, it takes infinities too."""
    return bool(getattr(fitted, "handle_missing", "error") == "zeros")


def _basis(fitted: SplineTransformer, values: Value, knots: NDArray[Any]) -> Value:
    return op("SplineBasis", values, knots, degree=int(fitted.degree), periodic=fitted.extrapolation == "periodic")


def _for_each_spline(values: Value) -> Value:
    return op("Unsqueeze", values, axes=[2])


def _with_curved_ends(fitted: SplineTransformer, values: Value, knots: NDArray[Any]) -> Value:
    """The extrapolations `continue`, `periodic` and `error`."""
    if fitted.extrapolation == "error":
        is_outside = (values < knots[:, fitted.degree]) | (values > knots[:, -fitted.degree - 1])
        values = require(values, ~is_outside, "a number is beyond the knots of SplineTransformer")
    if fitted.sparse_output and _takes_gaps(fitted) and len(knots) > 1:
        # After the first column, the library fills such a gap from the least number of the batch.
        is_known = ~op("IsNaN", values) | (np.arange(len(knots)) == 0)
        values = require(values, is_known, "with sparse_output, SplineTransformer takes gaps in its first column only")
    splines = _basis(fitted, values, knots)
    if _takes_gaps(fitted):
        splines = op("Where", op("IsNaN", _for_each_spline(values)), ZERO, splines)
    # An overflow makes NaN of a column's other splines, which a sparse result would leave at zero.
    return finite(splines, allow_nan=False) if fitted.sparse_output else splines


def _with_straight_ends(fitted: SplineTransformer, values: Value, knots: NDArray[Any], dtype: np.dtype[Any]) -> Value:
    """The extrapolations `constant` and `linear`."""
    low, high = _ends(fitted)
    values = _without_failures(fitted, values, low, high, dtype)
    is_flat = fitted.extrapolation == "constant"
    if is_flat and not any(end.values[~end.is_continued].any() for end in (low, high)) and not _takes_gaps(fitted):
        return _basis(fitted, op("Clip", values, low.at, high.at), knots)  # the usual case, in fewer steps

    each = _for_each_spline(values)
    low_at, high_at = low.at[:, None], high.at[:, None]
    splines = op("Where", (each >= low_at) & (each <= high_at), _basis(fitted, values, knots), ZERO)
    for end, is_beyond in (low, each < low_at), (high, each > high_at):
        line = end.values if is_flat else (each - end.at[:, None]) * end.slopes + end.values
        splines = op("Where", is_beyond & end.is_continued, line, splines)
    return splines


def _ends(fitted: SplineTransformer) -> tuple[End, End]:
    columns, count = len(fitted.bsplines_), fitted.bsplines_[0].c.shape[1]
    margins = continued = np.full(columns, fitted.degree)  # knots outside the range, and splines that go on beyond it
    if fitted.extrapolation == "linear" and fitted.degree <= 1:
        # The library raises a low degree to continue one more spline, and keeps the raised one for the next column.
        margins = np.minimum(margins + np.arange(columns), 2)
        continued = np.minimum(margins + 1, 2)
    if continued.max() > count or 2 * margins.max() >= len(fitted.bsplines_[0].t):
        raise refuse_option("extrapolation", fitted.extrapolation, "there are too few knots for so low a degree")

    def end(knot_numbers: NDArray[Any], is_continued: NDArray[Any]) -> End:
        points = [(spline, spline.t[number]) for spline, number in zip(fitted.bsplines_, knot_numbers, strict=True)]
        return End(
            at=np.array([at for _, at in points]),
            values=np.array([spline(at) for spline, at in points]),
            slopes=np.array([spline(at, nu=1) for spline, at in points]),
            is_continued=is_continued,
        )

    is_first = np.arange(count) < continued[:, None]
    is_last = is_first[:, ::-1]
    if fitted.extrapolation == "constant" and fitted.degree == 0 and fitted.sparse_output:
        is_last = np.ones_like(is_last)  # the library's slice of the last 0 splines is all of them
    return end(margins, is_first), end(-margins - 1, is_last)


def _without_failures(fitted: SplineTransformer, values: Value, low: End, high: End, dtype: np.dtype[Any]) -> Value:
    """Refuses the numbers beyond the range on which the library raises, though its options allow them."""
    has_steps = fitted.degree == 0 and high.values.shape[1] > 1
    if fitted.extrapolation == "constant" and has_steps and not fitted.sparse_output:
        values = require(values, ~(values > high.at), "a number is above the knots of a SplineTransformer of degree 0")
    if fitted.sparse_output:
        # It evaluates the low end in place of each such number, but rounds that to the input's dtype first.
        rounded = low.at.astype(dtype)
        last = np.array([spline.t[-fitted.degree - 1] for spline in fitted.bsplines_])
        first = np.array([spline.t[fitted.degree] for spline in fitted.bsplines_])
        stays_inside = (first <= rounded) & (rounded <= last)
        if not stays_inside.all():
            is_inside = (values >= low.at) & (values <= high.at)
            values = require(values, is_inside | stays_inside, "a number is beyond the knots of SplineTransformer")
    return values
