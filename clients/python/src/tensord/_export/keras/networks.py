"""The layers of a network, as they work at inference."""

from typing import Any

import keras
import numpy as np
from keras import layers

from tensord._export.keras.activations import activated
from tensord._export.keras.registry import autocast, converts, float_dtype, weights_of
from tensord._export.keras.tensor import Tensor
from tensord._export.models.products import product
from tensord._export.registry import refuse_option
from tensord._graph import Value, op
from tensord.errors import ExportError

_ADAPTERS = "lora_alpha lora_rank quantization_config"


def _training_options(*weights: str) -> str:
    return " ".join(f"{name}_{option}" for name in weights for option in ("constraint", "initializer", "regularizer"))


@converts(layers.Dense, options=f"activation units use_bias {_ADAPTERS} {_training_options('kernel', 'bias')}")
def dense(layer: Any, x: Tensor) -> Tensor:
    kernel, dtype = weights_of(layer, "kernel"), float_dtype(layer)
    if x.shape[-1:] != kernel.shape[:1]:
        raise ExportError(f"it takes {len(kernel)} features, but its input has rows of shape {x.shape}")
    features = x.cast(dtype).value if x.sparse is None else x.sparse.cast(dtype)
    sums = product(features, kernel).approximate()
    return Tensor(activated(sums + weights_of(layer, "bias") if layer.use_bias else sums, layer.activation))


@converts(layers.Embedding, options=f"input_dim mask_zero output_dim {_ADAPTERS} {_training_options('embeddings')}")
def embedding(layer: Any, x: Tensor) -> Tensor:
    x.offer([0, layer.input_dim - 1])
    ids = x.value if x.dtype == "int64" else x.value.cast("int32")
    vectors = op("Gather", weights_of(layer, "embeddings"), ids)
    return Tensor(vectors, mask=~x.value.equals(0) if layer.mask_zero else None)


@converts(
    layers.Dropout,
    layers.SpatialDropout1D,
    layers.GaussianDropout,
    layers.AlphaDropout,
    options="noise_shape rate seed",
)
@converts(layers.GaussianNoise, options="seed stddev")
@converts(layers.ActivityRegularization, options="l1 l2")
def only_in_training(layer: Any, x: Tensor) -> Any:
    return autocast(layer, x)


@converts(
    layers.BatchNormalization,
    options="axis center epsilon momentum moving_mean_initializer moving_variance_initializer renorm renorm_clipping "
    f"renorm_momentum scale synchronized {_training_options('beta', 'gamma')}",
)
def batch_normalization(layer: Any, x: Tensor) -> Tensor:
    # Keras takes the root itself, since a backend's may differ from NumPy's in the last bit.
    factor = keras.ops.convert_to_numpy(keras.ops.rsqrt(weights_of(layer, "moving_variance") + layer.epsilon))
    if layer.scale:
        factor = factor * weights_of(layer, "gamma")
    shift = (weights_of(layer, "beta") if layer.center else 0) - weights_of(layer, "moving_mean") * factor
    rank = 1 + x.ragged + len(x.shape)
    shape = (-1, *[1] * (rank - 1 - layer.axis % rank))
    return Tensor((x.cast(float_dtype(layer)).value * factor.reshape(shape) + shift.reshape(shape)).approximate())


def _sequences(layer: Any, x: Tensor) -> Value:
    """[B,T,D] in float64, so that our rounding errors do not add to TensorFlow's."""
    if layer.data_format != "channels_last":
        raise refuse_option("data_format", layer.data_format, "only channels_last can be exported")
    return x.cast(float_dtype(layer)).value.cast("float64")


@converts(layers.GlobalAveragePooling1D, options="data_format keepdims")
def global_average(layer: Any, x: Tensor) -> Tensor:
    vectors = _sequences(layer, x)
    kept = vectors if x.mask is None else op("SequenceFilter", vectors, x.mask)
    means = op("SequencePool", kept, mode="mean", empty_value="NaN").cast(float_dtype(layer)).approximate()
    return Tensor(op("Unsqueeze", means, [1]) if layer.keepdims else means)


@converts(layers.AveragePooling1D, options="data_format padding pool_size strides")
def window_average(layer: Any, x: Tensor) -> Tensor:
    if x.ragged:
        raise ExportError("a ragged input has no fixed windows")
    (length, _), [size], [stride] = x.shape, layer.pool_size, layer.strides
    count = layer.compute_output_shape((1, *x.shape))[1]
    before = max((count - 1) * stride + size - length, 0) // 2
    places = np.arange(count)[:, None] * stride + np.arange(size) - before
    is_inside = ((places >= 0) & (places < length))[..., None]
    windows = op("Gather", _sequences(layer, x), places.clip(0, length - 1), axis=1)
    sums = op("ReduceSum", op("Where", is_inside, windows, np.float64(0)), axes=[2], keepdims=False)
    return Tensor((sums / is_inside.sum(axis=1)).cast(float_dtype(layer)).approximate())
