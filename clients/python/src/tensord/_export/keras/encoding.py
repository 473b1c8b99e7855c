"""The output modes that turn ids into vectors, which several layers share."""

from typing import Any

import numpy as np
from keras import layers

from tensord._export.keras.registry import converts
from tensord._export.keras.tensor import Tensor
from tensord._export.registry import refuse_option
from tensord._graph import Sparse, Value, op, ops, require


def encode(ids: Tensor, mode: str, depth: int, dtype: str, *, sparse: bool = False) -> Tensor:
    """An id of `depth` or more marks nothing. The ids must not be negative for `one_hot`."""
    if mode == "int":
        return ids.holding(ids.elements.cast(dtype))
    if mode == "one_hot":
        if ids.ragged:
            raise refuse_option("output_mode", mode, "the rows differ in length; use multi_hot")
        ids = ids.squeezed()
        if sparse and not ids.is_vector:
            raise refuse_option("sparse", sparse, "a sparse result must have two axes")
        dense = one_hot(ids.elements, depth, dtype)
        ids = ids.as_column()
    else:
        if ids.is_vector:
            raise refuse_option("output_mode", mode, "Keras pools a batch of shape [B] into one row; give it [B,1]")
        if len(ids.shape) + ids.ragged > 1:
            raise refuse_option("output_mode", mode, "the input must have two axes")
        dense = op("MultiHot", ids.value, depth=depth, mode="count" if mode == "count" else "binary").cast(dtype)
    return Tensor(dense, sparse=_sparse_rows(ids.value, mode, depth, dtype) if sparse else None)


def one_hot(ids: Value, depth: int, dtype: str) -> Value:
    return op("OneHot", ids, depth, np.array([0, 1], dtype))


def _sparse_rows(ids: Value, mode: str, depth: int, dtype: str) -> Sparse:
    ids = ids.cast("int64")
    indices, counts = ops("SequenceCount", 2, op("SequenceFilter", ids, ids < depth))
    return Sparse(indices, (counts if mode == "count" else counts > 0).cast(dtype), depth)


@converts(layers.CategoryEncoding, options="num_tokens output_mode sparse")
def category_encoding(layer: Any, x: Tensor) -> Tensor:
    depth = int(layer.num_tokens)
    x.offer([-1, 0, depth - 1, depth])
    ids = x.elements.cast("int64")
    if layer.output_mode == "one_hot":
        # In Keras a negative id marks nothing, while OneHot would count it from the end.
        ids = op("Where", ids < 0, np.int64(depth), ids)
    elif layer.sparse:
        ids = require(ids, ids >= 0, "an id is negative")
    return encode(x.holding(ids), layer.output_mode, depth, layer.dtype, sparse=layer.sparse)
