"""The product of features and fitted weights. BLAS adds in an order of its own, so it is approximate."""

import numpy as np

from tensord._arrays.exact import Array
from tensord._graph import Sparse, Value, op


def product(features: Value | Sparse, weights: Array, *, widens: bool = True) -> Value:
    """`features @ weights`, along the last axis. Without `widens`, float32 is twice as quick, and rounds more."""
    result = np.result_type(features.dtype, weights.dtype).name
    if isinstance(features, Sparse):
        # SciPy adds in this order too, but may fuse each product with its sum.
        return op("SparseMatMul", features.indices, features.values.cast(result), weights.astype(result)).approximate()
    # In float32, our rounding errors would add to those of BLAS.
    matrix = features.cast("float64" if widens else result)
    if len(weights) == 1:  # there is no sum, so this is exact
        return op("Mul", matrix, weights[0].astype(matrix.dtype)).cast(result)
    sums = op("MatMul", matrix, weights.astype(matrix.dtype))
    if matrix.ragged or len(matrix.shape) > 1:
        return sums.cast(result)
    has_one_term = op("ReduceSum", matrix.cast("bool").cast("int64"), axes=[1], keepdims=False) <= 1
    return sums.approximate(has_one_term).cast(result)
