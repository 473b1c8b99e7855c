"""Normalization, Rescaling and Discretization."""

from typing import Any

import keras
import numpy as np
from keras import layers
from numpy.typing import NDArray

from tensord._export.keras.encoding import encode
from tensord._export.keras.registry import converts, float_dtype
from tensord._export.keras.tensor import Tensor
from tensord._graph import op
from tensord.errors import ExportError

_LEAST_NORMAL = np.finfo(np.float32).tiny


@converts(layers.Normalization, options="axis mean variance invert")
def normalization(layer: Any, x: Tensor) -> Tensor:
    if not layer.built:
        layer.build((None, *[None] * x.ragged, *x.shape))
    x = x.cast(float_dtype(layer))
    mean = _for_one_row(layer.mean, x, "mean")
    # Keras takes the root itself, since a backend's may differ from NumPy's in the last bit.
    scale = _for_one_row(keras.ops.maximum(keras.ops.sqrt(layer.variance), keras.config.epsilon()), x, "variance")
    if layer.invert:
        return _multiply_add(x, scale, mean)
    if not _shows_subnormals(mean, scale):
        return _standardized(x, mean, scale)
    x.offer([0.0])
    return _flushed(_standardized(_flushed(x), mean, scale))


def _standardized(x: Tensor, mean: NDArray[Any], scale: NDArray[Any]) -> Tensor:
    if mean.ndim == 0:
        return x.holding(op("Standardize", x.elements, mean, scale))
    if mean.shape == x.shape[-1:]:
        return Tensor(op("Standardize", x.value, mean, scale))
    return Tensor((x.value - mean) / scale)


def _shows_subnormals(offset: NDArray[Any], scale: NDArray[Any]) -> bool:
    """Any other offset swallows a subnormal number, and leaves none."""
    if offset.dtype.name not in ("float32", "float64"):
        return False
    limits = np.finfo(offset.dtype)
    return bool((np.abs(offset) * limits.eps / 8 < limits.tiny * np.maximum(np.abs(scale), 1)).any())


def _flushed(x: Tensor) -> Tensor:
    """TensorFlow reads and writes a subnormal number as zero."""
    is_subnormal = (abs(x.elements) < np.finfo(x.dtype).tiny).seamless()
    return x.holding(op("Where", is_subnormal, np.zeros((), x.dtype), x.elements))


@converts(layers.Rescaling, options="scale offset")
def rescaling(layer: Any, x: Tensor) -> Tensor:
    dtype = float_dtype(layer)
    scale = _for_one_row(keras.ops.cast(layer.scale, dtype), x, "scale")
    offset = _for_one_row(keras.ops.cast(layer.offset, dtype), x, "offset")
    return _multiply_add(x.cast(dtype), scale, offset)


def _multiply_add(x: Tensor, scale: NDArray[Any], offset: NDArray[Any]) -> Tensor:
    shows_subnormals = _shows_subnormals(offset, scale)
    if shows_subnormals:
        x.offer([0.0])
        x = _flushed(x) if (np.abs(scale) > 1).any() else x
    is_uniform = scale.ndim == offset.ndim == 0
    result = x.holding(x.elements * scale + offset) if is_uniform else Tensor(x.value * scale + offset)
    return _flushed(result) if shows_subnormals else result


def _for_one_row(constant: Any, x: Tensor, name: str) -> NDArray[Any]:
    """A constant that Keras broadcasts against the batch, without its leading axes of size 1."""
    array = np.asarray(keras.ops.convert_to_numpy(constant))
    shape, rank = array.shape, 1 + x.ragged + len(x.shape)
    while array.shape[:1] == (1,):
        array = array[0, ...]
    if len(shape) > rank or array.ndim > len(x.shape):
        raise ExportError(
            f"its {name} has shape {shape}, and against an input of rank {rank} that mixes the rows of a batch; "
            "give a column the shape [B,1]"
        )
    return array


@converts(layers.Discretization, options="bin_boundaries num_bins epsilon output_mode sparse")
def discretization(layer: Any, x: Tensor) -> Tensor:
    if layer.bin_boundaries is None:
        raise ExportError("it has no bin_boundaries; call adapt first")
    edges = np.array(list(layer.bin_boundaries), np.float32)
    x.offer(edges)
    # TensorFlow reads a subnormal number as zero, so for it an edge at zero lies just above the normal negatives.
    edges[np.abs(edges) < _LEAST_NORMAL] = np.nextafter(-_LEAST_NORMAL, np.float32(0))
    ids = op("Bucketize", x.elements.cast("float32"), edges)
    return encode(x.holding(ids), layer.output_mode, len(edges) + 1, layer.output_dtype, sparse=layer.sparse)
