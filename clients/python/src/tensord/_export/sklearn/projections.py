"""Linear projections. BLAS adds in an order of its own, so their results are approximate."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD

from tensord._export.registry import converts
from tensord._export.sklearn.numbers import finite, finite_rows, float_dtype, in_place, validated_dtype
from tensord._graph import Table, Value, op

SOLVER_OPTIONS = "n_components n_oversamples power_iteration_normalizer random_state tol"


@converts(PCA, options=f"{SOLVER_OPTIONS} copy iterated_power svd_solver whiten")
@converts(IncrementalPCA, options="batch_size copy n_components whiten")
def pca(fitted: PCA | IncrementalPCA, x: Table) -> Value:
    axes = fitted.components_.T
    projected = _product(x, float_dtype(x, ("float64", "float32")), axes)
    centered = in_place("Sub", projected, (fitted.mean_.reshape(1, -1) @ axes)[0])
    if not fitted.whiten:
        return centered
    deviations = np.sqrt(fitted.explained_variance_)
    return in_place("Div", centered, np.maximum(deviations, np.finfo(deviations.dtype).eps))


@converts(TruncatedSVD, options=f"{SOLVER_OPTIONS} algorithm n_iter")
def truncated_svd(fitted: TruncatedSVD, x: Table) -> Value:
    axes = fitted.components_.T
    return _product(x, np.result_type(validated_dtype(x, "numeric"), axes.dtype).name, axes)


def _product(x: Table, dtype: str, axes: NDArray[Any]) -> Value:
    """`x @ axes`, with `x` validated as `dtype`."""
    result = np.result_type(dtype, axes.dtype).name
    if x.is_sparse:
        rows = finite_rows(x, dtype, allow_nan=False)
        # SciPy adds in this order too, but may fuse each product with its sum.
        return op("SparseMatMul", rows.indices, rows.values.cast(result), axes.astype(result)).approximate()
    # In float32, our rounding errors would add to those of BLAS.
    matrix = finite(x.matrix(dtype), allow_nan=False).cast("float64")
    if x.width == 1:  # there is no sum, so this is exact
        return op("Mul", matrix, axes[0].astype(np.float64)).cast(result)
    has_one_term = op("ReduceSum", matrix.cast("bool").cast("int64"), axes=[1], keepdims=False) <= 1
    return op("MatMul", matrix, axes.astype(np.float64)).approximate(has_one_term).cast(result)
