"""Hashing and HashedCrossing."""

from collections.abc import Sequence
from typing import Any

from keras import layers

from tensord._export.keras.encoding import encode
from tensord._export.keras.registry import converts
from tensord._export.keras.tensor import Tensor
from tensord._export.registry import refuse_option
from tensord._graph import op
from tensord.errors import ExportError


def refuse_salt(layer: Any) -> None:
    salt = layer.get_config().get("salt")
    if salt is not None:
        raise refuse_option("salt", salt, "a salted hash is SipHash, which tensord does not have")


@converts(layers.Hashing, options="num_bins mask_value salt output_mode sparse")
def hashing(layer: Any, x: Tensor) -> Tensor:
    refuse_salt(layer)
    mask = {}
    if layer.mask_value is not None:
        if x.is_float:
            raise refuse_option("mask_value", layer.mask_value, "the input must be integers or strings")
        mask["mask_value"] = layer.mask_value
        x.offer([layer.mask_value])
    keys = x.elements.cast("int64") if x.is_float else x.elements
    ids = op("HashBucket", keys, num_buckets=int(layer.num_bins), **mask)
    return encode(x.holding(ids), layer.output_mode, int(layer.num_bins), layer.dtype, sparse=layer.sparse)


@converts(layers.HashedCrossing, options="num_bins output_mode sparse")
def hashed_crossing(layer: Any, inputs: Sequence[Tensor]) -> Tensor:
    keys = [x.squeezed() for x in inputs]
    if not all(key.is_vector for key in keys):
        raise ExportError("each input of a cross must have one value in a row")
    ids = op("HashedCross", *(key.elements for key in keys), num_buckets=int(layer.num_bins))
    crossed = Tensor(ids, is_column=not inputs[0].is_vector)
    return encode(crossed, layer.output_mode, int(layer.num_bins), layer.compute_dtype, sparse=layer.sparse)
