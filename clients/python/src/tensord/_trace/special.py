"""The ufuncs of scipy.special, and NumPy's rarer ones, by their libraries' formulas."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tensord._graph import Value, op
from tensord._trace.refusals import unknown

BOX_COX_LEAST_POWER = 1e-19  # below it, SciPy takes the logarithm
BOX_COX_GREATEST_EXPONENT = 709.78  # from it on, SciPy avoids expm1, which would overflow


def _power(x: Any, lmbda: Any) -> float:
    if not isinstance(x, Value) or isinstance(lmbda, Value) or np.ndim(lmbda):
        raise unknown("a Box-Cox transform with anything but one constant lambda")
    return float(lmbda)


def _box_cox(logarithm: str) -> Callable[[Any, Any], Value]:
    def transform(x: Any, lmbda: Any) -> Value:
        power = _power(x, lmbda)
        log = op(logarithm, x.cast("float64"))
        if abs(power) < BOX_COX_LEAST_POWER:
            return log
        scaled = log * power
        huge = op("Exp", scaled - np.log(abs(power))) * np.sign(power) - 1 / power
        return op("Where", (scaled < BOX_COX_GREATEST_EXPONENT).seamless(), op("Expm1", scaled) / power, huge)

    return transform


def _inverse_box_cox(exponential: str) -> Callable[[Any, Any], Value]:
    def transform(x: Any, lmbda: Any) -> Value:
        power, wide = _power(x, lmbda), x.cast("float64")
        return op(exponential, op("Log1p", wide * power) / power if power else wide)

    return transform


def _logit(x: Value) -> Value:
    """Near a half, the quotient would lose digits."""
    centred = (x - 0.5) * 2
    is_far = (x < 0.3).seamless() | (x > 0.65).seamless()
    return op("Where", is_far, op("Log", x / (1 - x)), op("Log1p", centred) - op("Log1p", -centred))


def _arcsinh(x: Value) -> Value:
    size = abs(x.cast("float64"))
    near = op("Log1p", size + size * size / (op("Sqrt", size * size + 1) + 1))
    return op("Where", (size > 2.0**28).seamless(), op("Log", size) + np.log(2), near) * op("Sign", x.cast("float64"))


def _cube_root(x: Value) -> Value:
    wide = x.cast("float64")
    return op("Pow", abs(wide), np.float64(1 / 3)) * op("Sign", wide)


def _sinh(x: Value) -> Value:
    wide = x.cast("float64")
    return (op("Expm1", wide) - op("Expm1", -wide)) / 2


FORMULAS: dict[str, Callable[..., Value]] = {
    "boxcox": _box_cox("Log"),
    "boxcox1p": _box_cox("Log1p"),
    "inv_boxcox": _inverse_box_cox("Exp"),
    "inv_boxcox1p": _inverse_box_cox("Expm1"),
    "logit": _logit,
    "erf": lambda x: op("Erf", x),
    "arcsinh": _arcsinh,
    "sinh": _sinh,
    "cosh": lambda x: (op("Exp", x.cast("float64")) + op("Exp", -x.cast("float64"))) / 2,
    "arctanh": lambda x: (op("Log1p", x) - op("Log1p", -x)) / 2,
    "cbrt": _cube_root,
}
