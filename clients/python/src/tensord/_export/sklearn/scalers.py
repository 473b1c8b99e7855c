"""Scalers of columns and of rows. Each has one arithmetic for dense input and another for sparse."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import (
    KernelCenterer,
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    RobustScaler,
    StandardScaler,
    normalize,
)

from tensord._export.functions import follows
from tensord._export.registry import converts
from tensord._export.sklearn.numbers import as_floats, finite_rows, float_dtype, in_place, row_sums
from tensord._export.sklearn.release import RELEASE
from tensord._graph import Sparse, Table, Value, op, require
from tensord._trace.outputs import as_table
from tensord._trace.refusals import across_rows
from tensord._trace.stand_in import StandIn, stand_in


@converts(StandardScaler, options="copy with_mean with_std")
def standard_scaler(fitted: StandardScaler, x: Table) -> Value | Sparse:
    if x.is_sparse:
        return _scaled_rows(x, fitted.scale_)
    matrix = as_floats(x, allow_nan=True)
    if not fitted.with_mean and not fitted.with_std:
        return matrix
    if RELEASE < (1, 8) and matrix.dtype != "float64":  # later releases round the mean and the scale first
        centred = in_place("Sub", matrix, fitted.mean_) if fitted.with_mean else matrix
        return in_place("Div", centred, fitted.scale_) if fitted.with_std else centred
    mean = np.asarray(fitted.mean_ if fitted.with_mean else 0, matrix.dtype)
    scale = np.asarray(fitted.scale_ if fitted.with_std else 1, matrix.dtype)
    return op("Standardize", matrix, mean, scale)


@converts(MinMaxScaler, options="clip copy feature_range")
def min_max_scaler(fitted: MinMaxScaler, x: Table) -> Value:
    matrix = in_place("Mul", as_floats(x, allow_nan=True), fitted.scale_)
    matrix = in_place("Add", matrix, fitted.min_)
    return _clipped(matrix, *fitted.feature_range) if fitted.clip else matrix


@converts(RobustScaler, options="copy quantile_range unit_variance with_centering with_scaling")
def robust_scaler(fitted: RobustScaler, x: Table) -> Value | Sparse:
    if x.is_sparse:
        return _scaled_rows(x, fitted.scale_ if fitted.with_scaling else None)
    matrix = as_floats(x, allow_nan=True)
    if fitted.with_centering:
        matrix = in_place("Sub", matrix, fitted.center_)
    if fitted.with_scaling:
        matrix = in_place("Div", matrix, fitted.scale_)
    return matrix


@converts(MaxAbsScaler, options="clip copy")
def max_abs_scaler(fitted: MaxAbsScaler, x: Table) -> Value | Sparse:
    clips = RELEASE >= (1, 8) and fitted.clip
    if x.is_sparse:
        rows = _scaled_rows(x, fitted.scale_)
        return Sparse(rows.indices, _clipped(rows.values, -1, 1), rows.width) if clips else rows
    matrix = in_place("Div", as_floats(x, allow_nan=True), fitted.scale_)
    return _clipped(matrix, -1, 1) if clips else matrix


@converts(Normalizer, options="copy norm")
def normalizer(fitted: Normalizer, x: Table) -> Value | Sparse:
    if x.is_sparse:
        rows = finite_rows(x, float_dtype(x), allow_nan=False)
        return Sparse(rows.indices, op("Normalize", rows.values, norm=fitted.norm), rows.width)
    matrix = as_floats(x, allow_nan=False)
    norms = _dense_norms(matrix, fitted.norm)
    return matrix / op("Where", _is_tiny(norms, matrix), np.ones((), matrix.dtype), norms)


@follows(normalize)
def _normalized(out: Any, X: StandIn, norm: str = "l2", *, axis: int = 1) -> StandIn:
    if axis != 1:
        raise across_rows("normalize along any axis but 1")
    return stand_in(out, Table.of(normalizer(Normalizer(norm), as_table(X))))


@converts(KernelCenterer, options="")
def kernel_centerer(fitted: KernelCenterer, x: Table) -> Value:
    kernel = as_floats(x, allow_nan=False)
    row_means = row_sums(kernel) / x.width
    return in_place("Add", in_place("Sub", kernel, fitted.K_fit_rows_) - row_means, fitted.K_fit_all_)


def _scaled_rows(x: Table, scale: NDArray[Any] | None) -> Sparse:
    """The library multiplies sparse rows by the reciprocal, where it divides dense ones."""
    rows = finite_rows(x, float_dtype(x), allow_nan=True)
    if scale is None:
        return rows
    factors = op("Gather", 1 / scale, rows.indices)
    return Sparse(rows.indices, in_place("Mul", rows.values, factors), rows.width)


def _clipped(value: Value, low: float, high: float) -> Value:
    return op("Clip", value, np.asarray(low, value.dtype), np.asarray(high, value.dtype))


def _is_tiny(norms: Value, matrix: Value) -> Value:
    """Exact terms of one sign err by a share of their sum, which is far cheaper to check than a drift is."""
    eps = float(np.finfo(matrix.dtype).eps)
    edge = 10 * eps
    if matrix.dtype == "float16" or matrix.may_differ.any() or not norms.may_differ.any():
        return norms < edge
    is_clear = (abs(norms - edge) > edge * eps * (matrix.shape[0] + 2)).seamless()
    message = "a row's norm is within rounding of the least that Normalizer divides by, where the library's side varies"
    return (require(norms, is_clear, message) < edge).seamless()


def _dense_norms(matrix: Value, norm: str) -> Value:
    if norm == "max":
        return op("ReduceMax", abs(matrix), axes=[1])
    if norm == "l1":
        return row_sums(abs(matrix))
    # NumPy squares float16 in float32, and rounds only the sum.
    wide = matrix.cast(np.promote_types(matrix.dtype, "float32").name)
    return op("Sqrt", row_sums(wide * wide, by_einsum=True).cast(matrix.dtype))
