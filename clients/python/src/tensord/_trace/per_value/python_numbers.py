"""Python's arithmetic on int, float and bool. A record whose int outgrows int64 is refused."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tensord._graph import Value, op
from tensord._graph.chains import numpy_function
from tensord._trace.arithmetic import COMPARISONS, apply_ufunc
from tensord._trace.cells import Cells, is_float, typed
from tensord._trace.per_value import flow
from tensord._trace.per_value.rows import Rows, both, others
from tensord._trace.refusals import unknown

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


def _rows(x: Any) -> Rows:
    return x if isinstance(x, Value) else bool(x)


def _is_zero(x: Any) -> Rows:
    return x.equals(0) if isinstance(x, Value) else bool(x == 0)


def as_python(operator: str, known: Callable[..., float], *operands: Any) -> Value:
    """A step for a function of `math`. NumPy's has other last bits, and would put some numbers beyond an edge."""
    result, sources = op(operator, *operands), [x for x in operands if isinstance(x, Value)]

    def of_one(number: float) -> float:
        given = [number if isinstance(x, Value) else x for x in operands]
        try:
            return known(*given)
        except (ValueError, OverflowError):  # such a record is refused
            return float(numpy_function(operator)(*given))

    if len(sources) != 1:
        return op("Identity", result).approximate()  # through which no edge is pulled back
    return result.following(sources[0], lambda _, cells: np.array(list(map(of_one, cells.tolist())), float))


def _power(base: Any, exponent: Any) -> Value:
    base, exponent = _floats(base), _floats(exponent)
    result = as_python("Pow", math.pow, base, exponent)
    are_finite = both(_rows(_is_finite(base)), _rows(_is_finite(exponent)))
    is_pole = both(_is_zero(base), both(_rows(exponent < 0), are_finite))
    flow.raises(is_pole, ZeroDivisionError, "a power divides by zero")
    is_whole = exponent.equals(op("Floor", exponent)) if isinstance(exponent, Value) else exponent % 1 == 0
    flow.refuses(both(others(_rows(is_whole)), both(_rows(base < 0), are_finite)), "a power is not real")
    flow.raises(both(are_finite, ~_is_finite(result)), OverflowError, "a power overflows")
    return result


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


def computed(ufunc: np.ufunc, operands: list[Any]) -> Value:
    """Of Python's numbers, or Values of int64, float64 or bool. An int's power is not negative."""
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
        return _power(operands[0], operands[1])
    if name.endswith("_shift"):
        flow.raises(_rows(operands[1] < 0), ValueError, "negative shift count")
    if name in _DIVISIONS:
        flow.raises(_is_zero(operands[1]), ZeroDivisionError, "division by zero")
    if are_integers and name in (*_DIVISIONS, "power") and isinstance(last := operands[1], Value):
        operands[1] = op("Where", last < 0 if name == "power" else last.equals(0), 1, last)
    result = _apply(ufunc, *operands)
    if are_integers:
        _check_digits(ufunc, operands, result)
    return result


def _check_digits(ufunc: np.ufunc, operands: list[Any], result: Value) -> None:
    """Python's integers have no limit."""
    name = ufunc.__name__
    if name == "left_shift":
        flow.refuses(~_apply(np.right_shift, result, operands[1]).equals(operands[0]), _TOO_LARGE)
    elif name == "divide":
        for x in operands:
            is_long = (x > EXACT_FLOATS) | (x < -EXACT_FLOATS)
            flow.refuses(_rows(is_long), "an integer is too long to be divided as Python does: use floats")
    elif name == "floor_divide":
        if isinstance(operands[1], Value) or operands[1] == -1:
            flow.refuses(both(_rows(operands[1] < 0), result.equals(-(2**63))), _TOO_LARGE)
    elif name in ("add", "subtract", "multiply", "power", "negative", "absolute"):
        rough = _apply(ufunc, *map(_floats, operands))
        # A result that wrapped is at least 2**64 away.
        flow.refuses(~(abs(rough - result.cast("float64")) < 2.0**62), _TOO_LARGE)


def truncated(x: Value) -> Value:
    """`int` of floats."""
    flow.raises(op("IsNaN", x), ValueError, "a value is missing where the function needs an integer")
    flow.raises(op("IsInf", x), OverflowError, "a value is infinite where the function needs an integer")
    x = x.cast("float64")
    fits = (x < 2.0**63) & (x >= -(2.0**63))
    flow.refuses(~fits, _TOO_LARGE)
    return op("Where", fits, x, 0.0).cast("int64")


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


def _to_multiple(x: Value, step: int) -> Value:
    limit = EXACT_FLOATS if is_float(x) else 2**63 - 1 - step
    fits = (x < limit) & (x > -limit)
    size = abs(x)
    rest = size % step
    is_up = (rest > step // 2) | (rest.equals(step // 2) & (size % (2 * step) > step))
    result = (size - rest + is_up.cast(x.dtype) * step) * op("Sign", x)
    if is_float(x):
        result, fits = op("Where", _is_finite(x), result, x), fits | ~_is_finite(x)
    flow.refuses(~fits, "a number is too large to be rounded as Python does")
    return result


def rounded(x: Value, digits: int | None) -> Value:
    """`round`, which goes by the float's exact value: 2.675 is a little less than that, and gives 2.67."""
    x = x.cast("int64") if x.dtype == "bool" else x
    if digits is not None and not -15 <= digits <= _MOST_DIGITS:
        raise unknown(f"round to {digits} digits")
    if digits is not None and digits < 0:
        return _to_multiple(x, 10**-digits)
    if not is_float(x):
        return x
    if digits is None:
        return truncated(op("Round", x))
    return _to_decimals(x, 10.0**digits) if digits else op("Round", x)
