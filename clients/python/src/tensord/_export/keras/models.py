"""Functional and Sequential models."""

from functools import partial
from typing import Any

import keras
from keras import tree
from keras.src.models import Functional

from tensord._export.keras.registry import convert_layer, converts
from tensord._export.keras.tensor import Tensor
from tensord.errors import ExportError


@converts(Functional, options=None)
def functional(model: Any, inputs: Any) -> Any:
    given = tree.flatten(inputs)
    tensors = [_as_declared(x, declared) for x, declared in zip(given, model.inputs, strict=True)]
    # Keras walks its own graph, and calls a converter in place of each layer.
    outputs = model._run_through_graph(tensors, operation_fn=lambda layer: partial(convert_layer, layer))
    return outputs[0] if isinstance(outputs, (list, tuple)) and len(outputs) == 1 else outputs


@converts(keras.Sequential, options=None)
def sequential(model: Any, inputs: Any) -> Any:
    if model._functional is not None:
        return functional(model._functional, inputs)
    for layer in model.layers:
        inputs = convert_layer(layer, inputs)
    return inputs


def _as_declared(x: Tensor, declared: Any) -> Tensor:
    """A model casts to its Input's dtype, and adds or drops a last axis of size 1 to reach its rank."""
    if (x.dtype == "string") != (declared.dtype == "string"):
        raise ExportError(f"the input {declared.name!r} is declared as {declared.dtype}, but it is given {x.dtype}")
    x = x.cast(declared.dtype)
    shape = tuple(declared.shape[1:])
    if len(shape) < len(x.shape):
        return x.squeezed()
    return x.as_column() if shape == (1,) else x
