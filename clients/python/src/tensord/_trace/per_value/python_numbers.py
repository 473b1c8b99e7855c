"""Python's arithmetic on int, float and bool. Where Python raises, or an int outgrows int64, the record is refused."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tensord._graph import Value, op
from tensord._trace.arithmetic import COMPARISONS, apply_ufunc
from tensord._trace.cells import Cells, is_float, typed
from tensord._trace.refusals import unknown

Require = Callable[[Value, Value, str], Value]
EXACT_FLOATS = 2**53
_TOO_LARGE = "an integer is too large for 64 bits"
_DIVISIONS = ("divide", "floor_divide", "remainder")
_MOST_DIGITS = 22  # of a power of ten that a float holds exactly


def _kind(x: Any) -> str:
    return np.dtype(x.dtype).kind if isinstance(x, Value) else np.asarray(x).dtype.kind


def _floats(x: Any) -> Any:
    return typed(x, np.float64)


def _apply(ufunc: np.ufunc, *operands: Any) -> Value:
    return apply_ufunc(ufunc, *map(Cells, operands))


def _is_finite(x: Any) -> Any:
    return abs(x) < np.inf


def _power(base: Any, exponent: Any, require: Require) -> Value:
    base, exponent = _floats(base), _floats(exponent)
    result = op("Pow", base, exponent)
    is_fine = _is_finite(result) | ~_is_finite(base) | ~_is_finite(exponent)
    return require(result, is_fine, "a power overflows, divides by zero or is not real")


def _compared(ufunc: np.ufunc, a: Any, b: Any) -> Value:
    """Python compares an int with a float exactly: where they are equal as floats, the integers decide."""
    rough = _apply(ufunc, a, b)
    is_small = any(not isinstance(x, Value) and not EXACT_FLOATS <= abs(x) < np.inf for x in (a, b))
    if {_kind(a), _kind(b)} != {"i", "f"} or is_small:
        return rough
    is_tie = _apply(np.equal, a, b)
    real = a if _kind(a) == "f" else b
    is_beyond = is_tie & (real >= 2.0**63)
    as_integer = op("Where", is_tie & ~is_beyond, _floats(real), np.float64(0)).cast("int64")
    exact = _apply(ufunc, *(as_integer if x is real else x for x in (a, b)))
    return op("Where", is_beyond, ufunc(real is a, real is b), op("Where", is_tie, exact, rough))


def computed(ufunc: np.ufunc, operands: list[Any], require: Require) -> Value:
    """The operands are Python's numbers, or Values of int64, float64 or bool."""
    name = ufunc.__name__
    if name.startswith("bitwise") and all(_kind(x) == "b" for x in operands):
        return _apply(ufunc, *operands)
    operands = [typed(x, np.int64) if _kind(x) == "b" else x for x in operands]
    if any(_kind(x) not in "if" for x in operands):
        raise unknown(f"{name} with anything but a float or an integer of 64 bits")
    are_integers = all(_kind(x) == "i" for x in operands)
    if name in COMPARISONS:
        return _compared(ufunc, *operands)
    if name == "invert":
        return -1 - operands[0]  # type: ignore[no-any-return]
    if name == "power" and (not are_integers or (not isinstance(operands[1], Value) and operands[1] < 0)):
        return _power(operands[0], operands[1], require)
    result = _apply(ufunc, *operands)
    if name.endswith("_shift") and isinstance(operands[1], Value):
        result = require(result, operands[1] >= 0, "negative shift count")
    if name == "left_shift":
        return require(result, _apply(np.right_shift, result, operands[1]).equals(operands[0]), _TOO_LARGE)
    if name in _DIVISIONS and isinstance(operands[1], Value):
        result = require(result, ~operands[1].equals(0), "division by zero")
    if (
        not are_integers
        or name in ("remainder", "floor_divide", "positive", "right_shift")
        or name.startswith("bitwise")
    ):
        return result
    if name == "divide":
        for x in operands:
            if isinstance(x, Value):
                is_exact = (x <= EXACT_FLOATS) & (x >= -EXACT_FLOATS)
                result = require(result, is_exact, "an integer is too long to be divided as Python does: use floats")
            elif abs(x) > EXACT_FLOATS:
                raise unknown("/ with an integer past 2**53")
        return result
    rough = _apply(ufunc, *map(_floats, operands))
    # A result that wrapped is at least 2**64 away.
    return require(result, abs(rough - result.cast("float64")) < 2.0**62, _TOO_LARGE)


def _halves(x: Any) -> tuple[Any, Any]:
    """Two floats of 26 bits each that add up to x, so that their products are exact."""
    spread = x * (2.0**27 + 1)
    high = spread - (spread - x)
    return high, x - high


def _to_decimals(x: Value, scale: float) -> Value:
    """A product that was rounded to a half goes the way of what the rounding lost."""
    product = x * scale
    (a, b), (c, d) = _halves(x), _halves(scale)
    lost = a * c - product + a * d + b * c + b * d
    nearest = op("Round", product)
    is_false_tie = abs(product - nearest).equals(0.5) & ~lost.equals(0)
    whole = op("Where", is_false_tie, op("Round", product + op("Sign", lost) * 0.5), nearest)
    return op("Where", abs(product) < float(EXACT_FLOATS), whole / scale, x)


def _to_multiple(x: Value, step: int, require: Require) -> Value:
    limit = EXACT_FLOATS if is_float(x) else 2**63 - 1 - step
    fits = (x < limit) & (x > -limit)
    size = abs(x)
    rest = size % step
    is_up = (rest > step // 2) | (rest.equals(step // 2) & (size % (2 * step) > step))
    result = (size - rest + is_up.cast(x.dtype) * step) * op("Sign", x)
    if is_float(x):
        result, fits = op("Where", _is_finite(x), result, x), fits | ~_is_finite(x)
    return require(result, fits, "a number is too large to be rounded as Python does")


def rounded(x: Value, digits: int | None, require: Require) -> Value:
    """`round`, which goes by the float's exact value: 2.675 is a little less than that, and gives 2.67."""
    x = x.cast("int64") if x.dtype == "bool" else x
    if digits is not None and not -15 <= digits <= _MOST_DIGITS:
        raise unknown(f"round to {digits} digits")
    if digits is not None and digits < 0:
        return _to_multiple(x, 10**-digits, require)
    if not is_float(x):
        return x
    if digits is None:
        return op("Round", x).cast("int64")
    return _to_decimals(x, 10.0**digits) if digits else op("Round", x)
