"""`math` on one record's numbers. It raises where NumPy would give NaN or infinity."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tensord._graph import Value, op
from tensord._trace.per_value import flow
from tensord._trace.per_value.calls import function
from tensord._trace.per_value.operands import cells, is_integer, is_real
from tensord._trace.per_value.python_numbers import as_python
from tensord._trace.per_value.scalars import Scalar, of

_DOMAIN = "a number is outside the domain of a function of math"


def _floats(x: Any) -> Value:
    return cells(x if isinstance(x, Scalar) else float(x)).cast("float64")


def _step(operator: str, x: Value) -> Value:
    return op(operator, x) if operator == "Sqrt" else as_python(operator, getattr(math, operator.lower()), x)


def _within(operator: str, is_outside: Callable[[Value], Value]) -> Callable[[Value], Value]:
    def compute(x: Value) -> Value:
        flow.raises(is_outside(x), ValueError, _DOMAIN)
        return _step(operator, x)

    return compute


def _growing(operator: str) -> Callable[[Value], Value]:
    def compute(x: Value) -> Value:
        flow.raises((x > math.log(np.finfo(float).max)) & (x < np.inf), OverflowError, "an exponential is too large")
        return _step(operator, x)

    return compute


def _is_infinite(x: Value) -> Value:
    return op("IsInf", x)


def _step_of_two(operator: str, *pair: Any) -> Value:
    """A constant stays one, so that the step is a curve of the other operand."""
    operands = [_floats(x) if isinstance(x, Scalar) else float(x) for x in pair]
    return as_python(operator, getattr(math, operator.lower()), *operands)


@function(math.atan2)
def _angle(y: Any, x: Any, /) -> Any:
    return of(_step_of_two("Atan2", y, x)) if is_real(y) and is_real(x) else NotImplemented


@function(math.pow)
def _power(x: Any, y: Any, /) -> Any:
    if not is_real(x) or not is_real(y):
        return NotImplemented
    result, base, exponent = _step_of_two("Pow", x, y), _floats(x), _floats(y)
    are_finite = op("IsFinite", base) & op("IsFinite", exponent)
    is_complex = (base < 0) & ~op("Floor", exponent).equals(exponent)
    flow.raises(are_finite & (is_complex | (base.equals(0) & (exponent < 0))), ValueError, _DOMAIN)
    flow.raises(are_finite & _is_infinite(result), OverflowError, "a power is too large")
    return of(result)


def _hypotenuse(*sides: Value) -> Value:
    """The sides are scaled, so that their squares neither overflow nor vanish."""
    longest = abs(sides[0])
    has_infinity = _is_infinite(longest)
    for side in sides[1:]:
        longest, has_infinity = op("Max", longest, abs(side)), has_infinity | _is_infinite(side)
    scale = op("Where", longest > 2.0**500, 2.0**600, op("Where", longest < 2.0**-500, 2.0**-600, 1.0))
    squares = [(side / scale) * (side / scale) for side in sides]
    length = op("Sqrt", sum(squares[1:], squares[0])) * scale
    return op("Where", has_infinity, np.float64(np.inf), length).approximate()


def _with_sign(size: Value, sign: Value) -> Value:
    flow.refuses(op("IsNaN", sign), "the sign of NaN is not kept")
    return op("Where", (sign < 0) | (1.0 / sign < 0), -abs(size), abs(size))


_natural = _within("Log", lambda x: x <= 0)


def _logarithm(x: Value, base: Value | None = None) -> Value:
    if base is None:
        return _natural(x)
    result = _natural(x) / _natural(base)
    flow.raises(base.equals(1), ZeroDivisionError, "a logarithm's base is 1")
    return result


# Each takes the arguments as floats.
_ON_FLOATS: dict[Any, Callable[..., Value]] = {
    math.sqrt: _within("Sqrt", lambda x: x < 0),
    math.log: _logarithm,
    math.log2: _within("Log2", lambda x: x <= 0),
    math.log10: _within("Log10", lambda x: x <= 0),
    math.log1p: _within("Log1p", lambda x: x <= -1),
    math.exp: _growing("Exp"),
    math.expm1: _growing("Expm1"),
    math.sin: _within("Sin", _is_infinite),
    math.cos: _within("Cos", _is_infinite),
    math.tan: _within("Tan", _is_infinite),
    math.asin: _within("Asin", lambda x: abs(x) > 1),
    math.acos: _within("Acos", lambda x: abs(x) > 1),
    math.atan: lambda x: _step("Atan", x),
    math.tanh: lambda x: _step("Tanh", x),
    math.erf: lambda x: _step("Erf", x),
    math.radians: lambda x: x * (math.pi / 180),
    math.degrees: lambda x: x * (180 / math.pi),
    math.hypot: _hypotenuse,
    math.fabs: abs,
    math.copysign: _with_sign,
    math.isnan: lambda x: op("IsNaN", x),
    math.isinf: _is_infinite,
    math.isfinite: lambda x: op("IsFinite", x),
}
_TO_INTEGERS: dict[Any, Callable[[Value], Value]] = {
    math.floor: lambda x: op("Floor", x),
    math.ceil: lambda x: op("Ceil", x),
    math.trunc: lambda x: x,
}


def _define(known: Any, compute: Callable[..., Value]) -> None:
    function(known)(lambda *args: of(compute(*map(_floats, args))) if all(map(is_real, args)) else NotImplemented)


def _define_rounding(known: Any, compute: Callable[[Value], Value]) -> None:
    @function(known)
    def rounded(x: Any) -> Any:
        if not is_real(x) or (known is math.trunc and not issubclass(x.kind, (int, float))):
            return NotImplemented
        if issubclass(x.kind, int):
            return of(x.value.cast("int64"))
        value = _floats(x)
        flow.raises(op("IsNaN", value), ValueError, "NaN cannot become an integer")
        flow.raises(_is_infinite(value), OverflowError, "infinity cannot become an integer")
        fits = abs(value) < (2.0**53 if is_integer(x) else 2.0**63)  # NumPy's versions round longer integers, or not
        flow.refuses(~fits, "an integer is too large")
        return of(op("Where", fits, compute(value), 0.0).cast("int64"))


@function(math.dist)
def _distance(p: Any, q: Any, /) -> Any:
    if {type(p), type(q)} - {tuple, list} or len(p) != len(q) or not all(map(is_real, [*p, *q])):
        return NotImplemented
    return of(_hypotenuse(*(_floats(a) - _floats(b) for a, b in zip(p, q, strict=True))))


for _known, _compute in _ON_FLOATS.items():
    _define(_known, _compute)
for _known, _compute in _TO_INTEGERS.items():
    _define_rounding(_known, _compute)
