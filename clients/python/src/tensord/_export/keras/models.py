"""Functional and Sequential models."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import keras
from keras import tree
from keras.src.models import Functional
from keras.src.ops.numpy import NotEqual

from tensord._export.keras.registry import convert_layer, converts
from tensord._export.keras.tensor import Tensor
from tensord.errors import ExportError


@converts(Functional, options=None)
def functional(model: Any, inputs: Any) -> Any:
    given = tree.flatten(inputs)
    tensors = [_as_declared(x, declared) for x, declared in zip(given, model.inputs, strict=True)]
    # Keras walks its own graph, and calls a converter in place of each layer.
    outputs = model._run_through_graph(tensors, operation_fn=_stand_in)
    return outputs[0] if isinstance(outputs, (list, tuple)) and len(outputs) == 1 else outputs


def _stand_in(operation: Any) -> Callable[..., Any]:
    return _not_equal if type(operation) is NotEqual else partial(convert_layer, operation)


def _not_equal(x: Any, other: Any) -> Tensor:
    """How a model's graph records the mask of an Embedding."""
    if not isinstance(x, Tensor) or not isinstance(other, int) or x.dtype == "string":
        raise ExportError("not_equal can be exported only between a tensor of numbers and an integer")
    return x.holding(~x.elements.equals(other))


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
    x = replace(x.cast(declared.dtype), mask=x.mask)
    shape = tuple(declared.shape[1:])
    if len(shape) < len(x.shape):
        return x.squeezed()
    return x.as_column() if shape == (1,) else x
