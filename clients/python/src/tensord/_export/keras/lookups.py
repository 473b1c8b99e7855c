"""StringLookup and IntegerLookup."""

from typing import Any

import numpy as np
from keras import layers
from numpy.typing import NDArray

from tensord._export.keras.encoding import encode
from tensord._export.keras.hashing import refuse_salt
from tensord._export.keras.registry import converts
from tensord._export.keras.tensor import Tensor
from tensord._export.registry import refuse_option
from tensord._graph import op
from tensord.errors import ExportError

_OPTIONS = """encoding idf_weights invert mask_token max_tokens num_oov_indices oov_method oov_token output_mode
    pad_to_max_tokens salt sparse vocabulary vocabulary_dtype vocabulary_size"""


@converts(layers.StringLookup, layers.IntegerLookup, options=_OPTIONS)
def lookup(layer: Any, x: Tensor, *, may_hold_mask: bool = True) -> Tensor:
    refuse_salt(layer)
    if getattr(layer, "encoding", "utf-8").lower() not in ("utf-8", "utf8"):
        raise refuse_option("encoding", layer.encoding, "tensord's strings are UTF-8")
    if layer.invert:
        return _tokens_of(layer, x)
    if (x.dtype == "string") != (layer.vocabulary_dtype == "string"):
        raise ExportError(f"its vocabulary is {layer.vocabulary_dtype}, but its input is {x.dtype}")
    vocabulary = _as_keys(layer, layer.get_vocabulary(include_special_tokens=False))
    if not vocabulary.size:
        raise ExportError("it has no vocabulary; call adapt first")
    x.offer(token for token in (layer.mask_token, layer.oov_token, *vocabulary) if token is not None)

    args: dict[str, Any] = {"num_oov": int(layer.num_oov_indices)}
    if x.dtype != "string" and getattr(layer, "oov_method", None) == "farmhash":
        args["oov_method"] = "farmhash"
    if layer.mask_token is not None and (may_hold_mask or layer.output_mode == "int"):
        args["mask_value"] = _as_keys(layer, [layer.mask_token]).item()
    ids = op("Lookup", x.elements.cast(layer.vocabulary_dtype), vocabulary, **args)
    if layer.output_mode == "int":
        return x.holding(ids)

    depth = int(layer.max_tokens if layer.pad_to_max_tokens else layer.vocabulary_size())
    if "mask_value" in args:
        # In a vector the mask has no entry: it marks nothing, and the other ids move down.
        ids = op("Where", ids.equals(0), np.int64(depth), ids - 1)
    if layer.output_mode == "tf_idf":
        if layer.sparse:
            raise refuse_option("sparse", layer.sparse, "with tf_idf, Keras itself fails")
        idf = np.asarray(layer.idf_weights_const)
        return Tensor(encode(x.holding(ids), "count", depth, idf.dtype.name).value * idf)
    return encode(x.holding(ids), layer.output_mode, depth, "int64", sparse=layer.sparse)


def _as_keys(layer: Any, tokens: list[Any]) -> NDArray[Any]:
    if layer.vocabulary_dtype == "string":
        return np.array([str(token) for token in tokens], object)
    return np.array(tokens, np.int64)


def _tokens_of(layer: Any, x: Tensor) -> Tensor:
    """The inverse lookup, in which an id beyond the vocabulary gives the OOV token."""
    tokens = _as_keys(layer, [*layer.get_vocabulary(), layer.oov_token])
    beyond = len(tokens) - 1
    x.offer([-1, 0, 1, beyond - 1, beyond])
    ids = x.elements.cast("int64")
    return x.holding(op("Gather", tokens, op("Where", (ids >= 0) & (ids < beyond), ids, np.int64(beyond))))
