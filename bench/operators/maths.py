"""Element-wise operators, casts and reductions on a million elements, against NumPy."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from bench.kernels.arrays import Array, aligned_empty
from bench.operators.case import Case, Group

SIDE = 1000
ELEMENTS = SIDE * SIDE
FLOATS = ("float32", "float64")
INTEGERS = ("int32", "int64")
NUMBERS = (*FLOATS, *INTEGERS)
BOOLS = ("bool",)
CASTS = [
    ("float32", "float64"),
    ("float64", "float32"),
    ("float32", "float16"),
    ("float16", "float32"),
    ("int64", "float32"),
    ("int64", "float64"),
    ("int32", "float32"),
    ("float32", "int32"),
    ("float64", "int64"),
    ("int64", "int32"),
    ("int32", "int64"),
    ("bool", "float32"),
]

Functions = Mapping[str, Callable[..., Any]]
Operand = Callable[[str], Array]


def _aligned(values: Array, dtype: str) -> Array:
    array = aligned_empty(values.shape, dtype)
    array[...] = values
    return array


@cache
def signed(dtype: str, seed: int = 0) -> Array:
    """From 1 to 1000 either way, so never a zero divisor."""
    random = np.random.default_rng(seed)
    values = random.uniform(1, 1000, ELEMENTS) * random.choice([-1, 1], ELEMENTS)
    return _aligned(values > 0 if dtype == "bool" else values, dtype)


@cache
def fractions(dtype: str) -> Array:
    """Inside the domain of every function."""
    return _aligned(np.random.default_rng(0).uniform(0.01, 0.99, ELEMENTS), dtype)


def _case(op: str, variant: str, function: Callable[..., Any], inputs: Sequence[Array], tolerance: float = 0) -> Case:
    return Case(op, variant, inputs, {"NumPy": partial(function, *inputs)}, tolerance=tolerance)


def _tolerance(dtype: str, ulps: int) -> float:
    return ulps * float(np.finfo(dtype).eps) if ulps and dtype in FLOATS else 0


def unary(functions: Functions, dtypes: Sequence[str], operand: Operand = signed, ulps: int = 0) -> list[Case]:
    return [
        _case(op, dtype, function, [operand(dtype)], _tolerance(dtype, ulps))
        for op, function in functions.items()
        for dtype in dtypes
    ]


def binary(functions: Functions, dtypes: Sequence[str], ulps: int = 0) -> list[Case]:
    return [
        _case(op, f"{dtype}{form}", function, [signed(dtype), other], _tolerance(dtype, ulps))
        for op, function in functions.items()
        for dtype in dtypes
        for form, other in (("", signed(dtype, 1)), (" with a scalar", np.array(7, dtype)))
    ]


def selections() -> Iterator[Case]:
    for dtype in NUMBERS:
        x, scalar = signed(dtype), np.array(7, dtype)
        yield _case("Where", dtype, np.where, [signed("bool", 2), x, signed(dtype, 1)])
        yield _case("Where", f"{dtype} with a scalar", np.where, [signed("bool", 2), x, scalar])
        yield _case("Clip", dtype, np.clip, [x, np.array(-500, dtype), np.array(500, dtype)])


def casts() -> Iterator[Case]:
    for source, target in CASTS:
        x = signed(source)
        yield Case("Cast", f"{source} to {target}", [x], {"NumPy": partial(x.astype, target)}, {"to": target})


def reductions(functions: Functions, dtypes: Sequence[str], axis: int, ulps: int = 0) -> Iterator[Case]:
    for op, function in functions.items():
        for dtype in dtypes:
            x = (fractions(dtype) if dtype in FLOATS else signed(dtype)).reshape(SIDE, SIDE)
            peers = {"NumPy": partial(function, x, axis=axis, keepdims=True)}
            if op == "ArgMax":
                yield Case(op, f"{dtype}, axis {axis}", [x], peers, {"axis": axis})
            else:
                yield Case(op, f"{dtype}, axis {axis}", [x, np.array([axis])], peers, tolerance=_tolerance(dtype, ulps))


def _sum_in_dtype(x: Array, **options: Any) -> Any:
    return np.sum(x, dtype=x.dtype, **options)


def _sigmoid(x: Array) -> Any:
    return 1 / (1 + np.exp(-x))


def _exact_groups() -> Iterator[tuple[str, list[Case]]]:
    yield "Add, Sub, Mul", binary({"Add": np.add, "Sub": np.subtract, "Mul": np.multiply}, NUMBERS)
    divisions = binary({"Div": np.divide}, FLOATS) + binary({"Mod": np.mod}, INTEGERS)
    yield "Div, Mod, Sqrt", divisions + unary({"Sqrt": np.sqrt}, FLOATS, fractions)
    yield "Abs, Neg, Sign", unary({"Abs": np.abs, "Neg": np.negative, "Sign": np.sign}, NUMBERS)
    yield "Floor, Ceil, Round", unary({"Floor": np.floor, "Ceil": np.ceil, "Round": np.rint}, FLOATS)
    yield "Min, Max", binary({"Min": np.minimum, "Max": np.maximum}, NUMBERS)
    less = {"Equal": np.equal, "Less": np.less, "LessOrEqual": np.less_equal}
    yield "Comparisons", binary({**less, "Greater": np.greater, "GreaterOrEqual": np.greater_equal}, NUMBERS)
    logic = binary({"And": np.logical_and, "Or": np.logical_or, "Xor": np.logical_xor}, BOOLS)
    yield "And, Or, Xor, Not", logic + unary({"Not": np.logical_not}, BOOLS)
    yield "IsNaN, IsInf", unary({"IsNaN": np.isnan, "IsInf": np.isinf}, FLOATS)
    yield "Where, Clip", list(selections())
    yield "Cast", list(casts())
    for axis, direction in enumerate(("down columns", "along rows")):
        # NumPy adds a row in pairs, and tensord from left to right.
        sums = reductions({"ReduceSum": _sum_in_dtype}, NUMBERS, axis, ulps=32)
        means = reductions({"ReduceMean": np.mean}, FLOATS, axis, ulps=32)
        yield f"Sums and means {direction}", [*sums, *means]
        extremes: Functions = {"ReduceMin": np.min, "ReduceMax": np.max, "ArgMax": np.argmax}
        yield f"Extremes {direction}", list(reductions(extremes, NUMBERS, axis))


def _transcendental_groups() -> Iterator[tuple[str, list[Case]]]:
    near = partial(unary, dtypes=FLOATS, operand=fractions, ulps=6)
    yield "Logarithms", near({"Log": np.log, "Log1p": np.log1p, "Log2": np.log2, "Log10": np.log10})
    exponentials = near({"Exp": np.exp, "Expm1": np.expm1, "Tanh": np.tanh, "Sigmoid": _sigmoid})
    powers = [
        _case("Pow", dtype, np.power, [fractions(dtype), np.array(1.7, dtype)], _tolerance(dtype, 6))
        for dtype in FLOATS
    ]
    yield "Exponentials", exponentials + powers
    angles = near(
        {"Sin": np.sin, "Cos": np.cos, "Tan": np.tan, "Asin": np.arcsin, "Acos": np.arccos, "Atan": np.arctan}
    )
    yield "Trigonometry", angles + binary({"Atan2": np.arctan2}, FLOATS, ulps=6)


def groups() -> list[Group]:
    exact = [Group(name, cases, at_least=1) for name, cases in _exact_groups()]
    return exact + [Group(name, cases, at_least=None) for name, cases in _transcendental_groups()]
