"""What goes into a matrix product with scikit-learn's fitted arrays, and NumPy's dtypes around it."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._export.sklearn.numbers import finite, finite_rows, validated_dtype
from tensord._graph import Sparse, Table, Value, op

WIDE_FLOATS = [np.float64, np.float32]
_SPARSE_GAIN = 4  # a stored entry costs about as much as this many cells of a dense row


def validated(x: Table, dtype: Any = "numeric") -> Value | Sparse:
    """The finite features, in the form that is quickest to multiply. `dtype` is that of `check_array`."""
    name = validated_dtype(x, dtype).name
    dense_width = sum(len(part.positions) for part in x.parts if isinstance(part.block, Value))
    if x.is_sparse or (name != "float32" and dense_width * _SPARSE_GAIN < x.width):
        return finite_rows(x, name, allow_nan=False)
    return finite(x.matrix(name), allow_nan=False)


def validated_matrix(x: Table, dtype: Any = "numeric") -> Value:
    return finite(x.matrix(validated_dtype(x, dtype).name), allow_nan=False)


def dense_array(matrix: Any) -> Array:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix)


def promoted(operator: str, value: Value, operand: Any) -> Value:
    """NumPy's `value + operand` and its kin, in the dtype that NumPy gives them."""
    dtype = np.result_type(np.zeros(1, value.dtype), operand)
    return op(operator, value.cast(dtype), np.asarray(operand, dtype))


def squared_norms(features: Value | Sparse) -> Value:
    """[B,1], in float64."""
    wide = features.cast("float64")
    if isinstance(wide, Sparse):
        return op("Unsqueeze", op("SequencePool", wide.values * wide.values).approximate(), axes=[1])
    return op("ReduceSum", wide * wide, axes=[1]).approximate()
