"""Transformers that compare numbers with edges."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import Binarizer, KBinsDiscretizer

from tensord._export.registry import converts
from tensord._export.sklearn.numbers import as_floats, finite, finite_rows, ones_where, validated_dtype
from tensord._graph import Sparse, Table, Value, op

# Up to here each column has its own search, which is quick and easy to read; beyond, the steps would be too many.
MOST_COLUMNS_SEARCHED = 16


@converts(KBinsDiscretizer, options="dtype encode n_bins quantile_method random_state strategy subsample")
def k_bins_discretizer(fitted: KBinsDiscretizer, x: Table) -> Value | Sparse:
    dtypes = ("float64", "float32") if fitted.dtype is None else (np.dtype(fitted.dtype).name,)
    matrix = as_floats(x, allow_nan=False, dtypes=dtypes)
    edges = [np.asarray(column[1:-1], np.float64) for column in fitted.bin_edges_]
    for position, inner in enumerate(edges):
        x.offer(position, inner.tolist())
    bins = _searched(matrix, edges) if x.width <= MOST_COLUMNS_SEARCHED else _counted(matrix, edges)
    if fitted.encode == "ordinal":
        return bins.cast(matrix.dtype)

    width = int(fitted.n_bins_.sum())
    feature_ids = bins + (np.cumsum(fitted.n_bins_) - fitted.n_bins_) if x.width > 1 else bins
    if fitted.encode == "onehot-dense":
        return op("MultiHot", feature_ids, depth=width).cast(matrix.dtype)
    indices = op("SequenceUnpad", feature_ids)
    return Sparse(indices, (indices >= 0).cast(matrix.dtype), width)


@converts(Binarizer, options="copy threshold")
def binarizer(fitted: Binarizer, x: Table) -> Value | Sparse:
    dtype, threshold = validated_dtype(x, "numeric"), fitted.threshold
    # A Python threshold takes the dtype of float columns; a NumPy one may widen them.
    compared = np.result_type(dtype if dtype.kind == "f" else np.float64, threshold).name
    if x.is_sparse:
        rows = finite_rows(x, dtype.name, allow_nan=False)
        return ones_where(rows.indices, rows.values.cast(compared) > threshold, rows.width, dtype.name)
    for position in range(x.width):
        x.offer(position, [float(threshold)])
    if dtype.kind != "f" and isinstance(threshold, np.floating):
        compared = threshold.dtype.name
    above: Value = finite(x.matrix(dtype.name), allow_nan=False).cast(compared) > threshold
    return above.cast(dtype.name)


def _searched(matrix: Value, edges: list[NDArray[Any]]) -> Value:
    if len(edges) == 1:
        return op("Bucketize", matrix, edges[0])
    columns = Table.of(matrix)
    return op("Stack", *(op("Bucketize", columns.column(i), inner) for i, inner in enumerate(edges)), axis=1)


def _counted(matrix: Value, edges: list[NDArray[Any]]) -> Value:
    """A number's bin is the count of edges that it has reached. No finite number reaches the padding."""
    padded = np.full((len(edges), max(1, *map(len, edges))), np.inf)
    for row, inner in zip(padded, edges, strict=True):
        row[: len(inner)] = inner
    reached = op("Unsqueeze", matrix.cast("float64"), axes=[2]) >= padded
    return op("ReduceSum", reached.cast("int64"), axes=[2], keepdims=False)
