"""Activations, as functions and as layers."""

import math
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import activations, layers

from tensord._export.keras.registry import convert_layer, converts, float_dtype, weights_of
from tensord._export.keras.tensor import Tensor
from tensord._export.registry import refuse_option
from tensord._graph import Value, op, require
from tensord.errors import ExportError

_SELU_SCALE, _SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


def _positive_part(x: Value) -> Value:
    """Approximate, as TensorFlow reads a subnormal number as zero."""
    return op("Max", x, x.operand(0)).approximate()


def _negative_part(x: Value) -> Value:
    return op("Min", x, x.operand(0))


def _softmax(x: Value, **args: int) -> Value:
    """Refuses a row that has no shares: TensorFlow gives it NaN on some processors, and zeros on others."""
    shares = op("Softmax", x, **args)
    return require(shares, ~op("IsNaN", shares), "a score before the softmax is missing or infinite")


def _relu6(x: Value) -> Value:
    return op("Min", _positive_part(x), x.operand(6))


def _leaky_relu(x: Value, slope: Any = 0.2) -> Value:
    return _positive_part(x) + op("Mul", _negative_part(x), x.operand(slope))


def _elu(x: Value, alpha: float = 1) -> Value:
    return _positive_part(x) + op("Expm1", _negative_part(x)) * alpha


def _softplus(x: Value) -> Value:
    return _positive_part(x) + op("Log1p", op("Exp", -abs(x)))


_FUNCTIONS: dict[Any, Callable[[Value], Value]] = {
    activations.linear: lambda x: x,
    activations.relu: _positive_part,
    activations.relu6: _relu6,
    activations.leaky_relu: _leaky_relu,
    activations.elu: _elu,
    activations.selu: lambda x: _elu(x, _SELU_ALPHA) * _SELU_SCALE,
    activations.gelu: lambda x: x * 0.5 * (op("Erf", x / math.sqrt(2)) + 1),
    activations.silu: lambda x: x * op("Sigmoid", x),
    activations.mish: lambda x: x * op("Tanh", _softplus(x)),
    activations.sigmoid: lambda x: op("Sigmoid", x),
    activations.log_sigmoid: lambda x: -_softplus(-x),
    activations.hard_sigmoid: lambda x: _relu6(x + 3) / 6,
    activations.hard_silu: lambda x: x * (_relu6(x + 3) / 6),
    activations.tanh: lambda x: op("Tanh", x),
    activations.softplus: _softplus,
    activations.softsign: lambda x: (x / (abs(x) + 1)).approximate(),
    activations.exponential: lambda x: op("Exp", x),
    activations.softmax: _softmax,
    activations.log_softmax: lambda x: op("LogSoftmax", x),
}


def activated(x: Value, function: Any) -> Value:
    if isinstance(function, keras.Layer):
        tensor: Tensor = convert_layer(function, Tensor(x))
        return tensor.value
    if function not in _FUNCTIONS:
        names = ", ".join(known.__name__ for known in _FUNCTIONS)
        raise refuse_option("activation", function, f"only these can: {names}")
    return _FUNCTIONS[function](x)


def _floats(layer: Any, x: Tensor) -> Value:
    if not x.is_float:
        raise ExportError(f"it needs floats, but is given {x.dtype}")
    return x.cast(float_dtype(layer)).value


@converts(layers.Activation, options="activation")
def activation(layer: Any, x: Tensor) -> Tensor:
    return Tensor(activated(_floats(layer, x), layer.activation))


@converts(layers.ReLU, options="max_value negative_slope threshold")
def relu(layer: Any, x: Tensor) -> Tensor:
    cells = _floats(layer, x)
    result = _positive_part(cells)
    if layer.threshold:
        x.offer([layer.threshold])
        result = op("Where", cells > layer.threshold, cells, np.zeros((), cells.dtype))
    if layer.max_value is not None:
        result = op("Min", result, cells.operand(layer.max_value))
    if layer.negative_slope:
        result += _negative_part(cells - layer.threshold) * layer.negative_slope
    return Tensor(result)


@converts(layers.LeakyReLU, options="negative_slope")
def leaky_relu(layer: Any, x: Tensor) -> Tensor:
    return Tensor(_leaky_relu(_floats(layer, x), layer.negative_slope))


@converts(layers.PReLU, options="alpha_constraint alpha_initializer alpha_regularizer shared_axes")
def parametric_relu(layer: Any, x: Tensor) -> Tensor:
    return Tensor(_leaky_relu(_floats(layer, x), weights_of(layer, "alpha")))


@converts(layers.ELU, options="alpha")
def elu(layer: Any, x: Tensor) -> Tensor:
    return Tensor(_elu(_floats(layer, x), layer.alpha))


@converts(layers.Softmax, options="axis")
def softmax(layer: Any, x: Tensor) -> Tensor:
    if x.mask is not None:
        raise ExportError("it is given a mask; the activation 'softmax', which ignores one, can be exported")
    if not isinstance(layer.axis, int):
        raise refuse_option("axis", layer.axis, "only a single axis can")
    return Tensor(_softmax(_floats(layer, x), axis=layer.axis))
