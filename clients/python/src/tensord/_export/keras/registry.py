"""Which function converts which layer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from keras import Layer, Model, ops, tree

from tensord._arrays.exact import Array
from tensord._export.keras.tensor import Tensor
from tensord._export.registry import refuse_option
from tensord.errors import ExportError

# From a layer and its input to its output. Each of those is a Tensor, or a list or dict of them.
Converter = TypeVar("Converter", bound=Callable[[Any, Any], Any])

_OPTIONS_OF_EVERY_LAYER = {"activity_regularizer", "name", "trainable", "dtype"}
_converters: dict[type, tuple[Callable[[Any, Any], Any], set[str] | None]] = {}


def converts(*classes: type, options: str | None) -> Callable[[Converter], Converter]:
    """`options` are the config keys that the converter knows; None is for a model, whose config is its layers."""

    def register(converter: Converter) -> Converter:
        known = None if options is None else {*options.split(), *_OPTIONS_OF_EVERY_LAYER}
        _converters.update(dict.fromkeys(classes, (converter, known)))
        return converter

    return register


def convert_layer(layer: Any, inputs: Any, *arguments: Any, **keywords: Any) -> Any:
    """Stands for the call `layer(inputs, ...)`."""
    try:
        converter = _converter_of(layer)
        if keywords.pop("training", None):
            raise ExportError("it is called with training=True, and so may be random or depend on its batch")
        if isinstance(inputs, Tensor) and isinstance(keywords.get("mask"), Tensor):
            inputs = replace(inputs, mask=keywords.pop("mask").value)
        extra = [name for name, value in keywords.items() if any(part is not None for part in tree.flatten(value))]
        if arguments or extra:
            raise ExportError(f"it is called with {', '.join(extra) or 'further arguments'}, which cannot be exported")
        return _with_mask(layer, inputs, converter(layer, inputs))
    except ExportError as error:
        raise error.within(layer.name) from None


def _with_mask(layer: Any, inputs: Any, result: Any) -> Any:
    """Keras hands a mask on through the layers that support one and do not compute their own."""
    if not isinstance(inputs, Tensor) or not isinstance(result, Tensor) or isinstance(layer, Model):
        return result
    if type(layer).compute_mask is not Layer.compute_mask or inputs.mask is None:
        return result
    return replace(result, mask=inputs.mask if layer.supports_masking else None)


def _converter_of(layer: Any) -> Callable[[Any, Any], Any]:
    # The exact class, since a subclass may override `call`.
    if type(layer) not in _converters:
        raise ExportError(f"{type(layer).__name__} is not one of the Keras layers that can be exported")
    converter, known = _converters[type(layer)]
    if known is not None:
        for option, value in layer.get_config().items():
            if option not in known:
                raise refuse_option(option, value, "the exporter does not know this option")
    return converter


def float_dtype(layer: Any) -> str:
    """The dtype that a layer computes in."""
    if layer.compute_dtype not in ("float32", "float64"):
        raise refuse_option("dtype", layer.dtype_policy.name, "only float32 and float64 can be exported")
    return str(layer.compute_dtype)


def autocast(layer: Any, inputs: Any) -> Any:
    """Keras rounds floats to the layer's dtype before most layers see them."""

    def cast(x: Tensor) -> Tensor:
        return x.cast(float_dtype(layer)) if x.is_float and layer.autocast else x

    return tree.map_structure(cast, inputs)


def weights_of(layer: Any, name: str) -> Array:
    if not layer.built:
        raise ExportError("it has no weights yet; fit the model, or load its weights")
    if layer.quantization_mode:
        raise refuse_option("quantization_mode", layer.quantization_mode, "export the model before it is quantized")
    return np.asarray(ops.convert_to_numpy(getattr(layer, name)), float_dtype(layer))
