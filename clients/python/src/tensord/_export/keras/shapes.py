"""Layers that only move values: Concatenate, Reshape, Flatten and Identity."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import layers

from tensord._export.keras.registry import autocast, converts
from tensord._export.keras.tensor import Tensor
from tensord._export.registry import refuse_option
from tensord._graph import Table, op
from tensord.errors import ExportError


@converts(layers.Concatenate, options="axis")
def concatenate(layer: Any, inputs: Sequence[Tensor]) -> Tensor:
    return join(autocast(layer, list(inputs)), layer.axis)


def join(inputs: Sequence[Tensor], axis: int) -> Tensor:
    if any(x.ragged for x in inputs):
        raise ExportError("ragged inputs cannot be joined")
    rank = 1 + len(inputs[0].shape)
    if axis % rank == 0:
        raise refuse_option("axis", axis, "that is the axis of the rows; give each column the shape [B,1]")
    dtypes = {x.dtype for x in inputs}
    dtype = keras.backend.result_type(*dtypes) if len(dtypes) > 1 else inputs[0].dtype
    if all(x.is_column for x in inputs):
        return Tensor(op("Stack", *(x.elements.cast(dtype) for x in inputs), axis=1))
    dense = op("Concat", *(x.cast(dtype).value for x in inputs), axis=axis % rank)
    rows = [Table.of(x.sparse) for x in inputs if x.sparse is not None]
    return Tensor(dense, sparse=Table.join(rows).rows(dtype) if len(rows) == len(inputs) else None)


@converts(layers.Flatten, options="data_format")
def flatten(layer: Any, x: Tensor) -> Tensor:
    if layer.data_format != "channels_last":
        raise refuse_option("data_format", layer.data_format, "only channels_last can be exported")
    return reshape(layer, x)


@converts(layers.Reshape, options="target_shape")
def reshape(layer: Any, x: Tensor) -> Tensor:
    if x.ragged:
        raise ExportError("a ragged input cannot be reshaped")
    rows: Tensor = autocast(layer, x).as_column()
    shape = tuple(int(size) for size in layer.compute_output_shape((1, *x.shape))[1:])
    if shape == rows.shape:
        return rows
    return Tensor(op("Reshape", rows.elements, [0, *shape]), source=rows.source)


@converts(layers.Identity, options="")
def identity(layer: Any, inputs: Any) -> Any:
    return autocast(layer, inputs)
