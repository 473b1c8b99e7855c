"""NumPy's ufuncs, as steps that give the same bits."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tensord._graph import Value, op
from tensord._lowering import text
from tensord._trace import special
from tensord._trace.calendar_cells import held_key
from tensord._trace.cells import Cells, any_gap, is_float, is_missing, kind_of, readable, settled, typed, with_gaps
from tensord._trace.integers import Whole, both, mixed, plain, whole_of
from tensord._trace.refusals import unknown

COMPARISONS = frozenset({"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"})
DIVISIONS = frozenset({"floor_divide", "remainder", "fmod"})
_GROWING = frozenset({"add", "subtract", "multiply", "negative", "power", "square"})
_LOGIC = {
    "logical_and": "And",
    "logical_or": "Or",
    "logical_xor": "Xor",
    "logical_not": "Not",
    "bitwise_and": "And",
    "bitwise_or": "Or",
    "bitwise_xor": "Xor",
    "invert": "Not",
}
_BITS = {
    "bitwise_and": "BitwiseAnd",
    "bitwise_or": "BitwiseOr",
    "bitwise_xor": "BitwiseXor",
    "invert": "BitwiseNot",
}
_SHIFTS = ("left_shift", "right_shift")
_SAME_NAME = "add sign floor ceil sqrt exp expm1 log log1p log2 log10 sin cos tan tanh ndtri equal less greater"
_OPERATORS = {
    **_BITS,
    **{name: name.capitalize() for name in _SAME_NAME.split()},
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "remainder": "Mod",
    "negative": "Neg",
    "rint": "Round",
    "minimum": "Min",
    "maximum": "Max",
    "absolute": "Abs",
    "fabs": "Abs",
    "isnan": "IsNaN",
    "isinf": "IsInf",
    "arcsin": "Asin",
    "arccos": "Acos",
    "arctan": "Atan",
    "arctan2": "Atan2",
    "expit": "Sigmoid",
    "less_equal": "LessOrEqual",
    "greater_equal": "GreaterOrEqual",
}
_KEEP_INTEGERS = frozenset({"floor", "ceil", "trunc"})
_NEED_FLOATS = frozenset({"isnan", "isinf", "isfinite", "fmin", "fmax"})


def _step(operator: str, *operands: Any) -> Value:
    return op(operator, *readable(*operands))


def _power(base: Any, exponent: Any) -> Value:
    if isinstance(exponent, np.ndarray) and exponent.ndim == 0:
        shortcuts: dict[float, Callable[[], Value]] = {
            1: lambda: base,
            2: lambda: base * base,
            0.5: lambda: op("Sqrt", base),
            -1: lambda: _reciprocal(base),
        }
        if exponent.item() in shortcuts:
            return shortcuts[exponent.item()]()
    return op("Pow", base, exponent)


def _reciprocal(x: Value) -> Value:
    return op("Div", np.ones((), x.dtype), x)


def _floor_divide(a: Any, b: Any) -> Value:
    """NumPy divides what the remainder leaves, which is not always the floor of the rounded quotient."""
    if isinstance(b, np.ndarray) and b.dtype.kind in "iu" and (b > 0).all():
        toward_zero = op("Div", a, b)
        return op("Sub", toward_zero, (toward_zero * b > a).cast(toward_zero.dtype))
    truncated = op("Mod", a, b, fmod=True)
    is_below = (~truncated.equals(op("Mod", a, b))).cast(truncated.dtype)
    if np.dtype(truncated.dtype).kind != "f":
        return op("Div", a, b) - is_below
    quotient = op("Sub", a, truncated) / b - is_below
    floor = op("Floor", quotient)
    whole = op("Where", quotient - floor > 0.5, floor + 1, floor)
    if isinstance(b, np.ndarray) and b.all():
        return whole
    return op("Where", b.equals(0) if isinstance(b, Value) else b == 0, op("Div", a, b), whole)


def _shift(direction: str, x: Any, count: Any) -> Value:
    """NumPy takes a negative count for one past the width."""
    past = np.asarray(64, count.dtype)
    count = op("Where", count < 0, past, count) if isinstance(count, Value) else np.where(count < 0, past, count)
    return op("BitShift", *readable(x, count), direction=direction)


def _radians(x: Value) -> Value:
    return x * float(np.asarray(np.pi, x.dtype) / 180)


def _degrees(x: Value) -> Value:
    return x * float(180 / np.asarray(np.pi, x.dtype))


def _skipping_nan(operator: str, a: Any, b: Any) -> Value:
    result = op(operator, a, b)
    for one, other in ((a, b), (b, a)):
        result = op("Where", op("IsNaN", one) if isinstance(one, Value) else np.isnan(one), other, result)
    return result


def _hypot(a: Any, b: Any) -> Value:
    """Scaled by the longer side, so that the squares do not overflow."""
    sides = abs(a), abs(b)
    long, short = op("Max", *sides), op("Min", *sides)
    ratio = op("Where", short.equals(long), np.ones((), long.dtype), short / long)
    is_infinite = op("IsInf", _skipping_nan("Max", *sides))
    return op("Where", is_infinite, np.asarray(np.inf, long.dtype), long * op("Sqrt", ratio * ratio + 1)).approximate()


_FORMULAS: dict[str, Callable[..., Value]] = {
    **{name: functools.partial(_step, operator) for name, operator in _OPERATORS.items()},
    **special.FORMULAS,
    "radians": _radians,
    "deg2rad": _radians,
    "degrees": _degrees,
    "rad2deg": _degrees,
    "power": _power,
    "float_power": functools.partial(op, "Pow"),
    "exp2": lambda x: op("Pow", np.asarray(2, x.dtype), x),
    "floor_divide": _floor_divide,
    "fmod": functools.partial(op, "Mod", fmod=True),
    "fmin": functools.partial(_skipping_nan, "Min"),
    "fmax": functools.partial(_skipping_nan, "Max"),
    "hypot": _hypot,
    "left_shift": functools.partial(_shift, "left"),
    "right_shift": functools.partial(_shift, "right"),
    "square": lambda x: x * x,
    "reciprocal": _reciprocal,
    "positive": lambda x: x,
    "trunc": lambda x: op("Where", x < 0, op("Ceil", x), op("Floor", x)),
    "not_equal": lambda a, b: ~op("Equal", a, b),
    "isfinite": lambda x: abs(x) < np.inf,
}


def _on_text(name: str, a: Cells, b: Cells | None = None) -> Value:
    if b is not None:
        a, b = (x._replace(value=held_key(x.value, other.dtype)) for x, other in ((a, b), (b, a)))
    if b is None or name not in ("add", *COMPARISONS) or not (a.is_text and b.is_text):
        raise unknown(f"{name} on text")
    gaps = any_gap(a, b)
    if name.startswith(("less", "greater")):
        if a.is_category or b.is_category:
            raise unknown("the order of categories, rather than of their .cat.codes,")
        is_less = text.is_less(*((a.value, b.value) if name in ("less", "greater_equal") else (b.value, a.value)))
        return (~is_less if name.endswith("equal") else is_less) & ~gaps
    if name == "add":
        return with_gaps(op("StringConcat", a.value, b.value), gaps)
    same = op("Equal", a.value, b.value)
    if isinstance(a.value, Value) and isinstance(b.value, Value):
        same = same & ~gaps
    return same if name == "equal" else ~same


def _with_unknowns(operator: str, a: Any, b: Any = None) -> Value:
    """The logic of pandas' nullable bools, as floats: a gap stays one unless the other side decides."""
    if operator in ("Not", "Xor"):
        return abs(op("Sub", a, np.float64(1) if b is None else b))
    decisive = np.float64(operator == "Or")
    is_decided = functools.reduce(Value.__or__, [x.equals(decisive) for x in (a, b) if isinstance(x, Value)])
    if any(not isinstance(x, Value) and x == decisive for x in (a, b)):
        is_decided = is_decided | ~is_decided
    return op("Where", is_decided, decisive, op("Max", a, b))


def _is_nullable_bool(x: Cells) -> bool:
    return getattr(x.dtype, "name", "") == "boolean" and is_float(x.value)


def _short_integers(x: Cells) -> Whole | None:
    """Hours, lengths and the like are held as floats, which is exact until they meet long integers."""
    if x.dtype is None or x.dtype.kind not in "iu" or not isinstance(x.value, Value):
        return None
    gaps = op("IsNaN", x.value)
    return Whole(op("Where", gaps, 0.0, x.value).cast(np.dtype(x.dtype.type).name), ~gaps)


def divided(ufunc: np.ufunc, a: Cells, b: Cells, zero_gives_floats: Callable[[], bool]) -> Value:
    """One of DIVISIONS. For an integer by zero, NumPy and nullable columns give 0, and other columns inf or NaN."""
    top, bottom = (_integers_of(x) for x in (a, b))
    if not top or not bottom or not isinstance(bottom.integers, Value):
        return apply_ufunc(ufunc, a, b)
    is_zero = bottom.integers.equals(0)
    divisor = op("Where", is_zero, np.ones((), bottom.integers.dtype), bottom.integers)
    exact = _in_held_dtypes(ufunc, Cells(top.integers), Cells(divisor))
    rough = _in_held_dtypes(ufunc, *(Cells(typed(x.value, np.float64)) for x in (a, b)))
    rows = both(top.rows, bottom.rows)
    if zero_gives_floats():
        return mixed(Whole(exact, both(rows, ~is_zero)), rough)
    return mixed(Whole(op("Where", is_zero, np.zeros((), exact.dtype), exact), rows), rough)


def _integers_of(x: Cells) -> Whole | None:
    if isinstance(x.value, Value) and x.value.dtype == "bool":
        return Whole(x.value.cast("uint8"), None)
    return whole_of(*x) or _short_integers(x)


def _on_bits(ufunc: np.ufunc, operands: tuple[Cells, ...]) -> Value:
    """A nullable column keeps its gaps. In any other, a gap makes floats, which the library refuses."""
    wholes = [_integers_of(x) if hasattr(x.dtype, "na_value") else None for x in operands]
    integers = [whole.integers if whole else settled(x) for x, whole in zip(operands, wholes, strict=True)]
    exact = _in_held_dtypes(ufunc, *map(Cells, integers))
    rows = functools.reduce(both, (whole.rows for whole in wholes if whole), None)
    return exact if rows is None else mixed(Whole(exact, rows), with_gaps(exact, ~rows))


def _is_integer(x: Cells) -> bool:
    return bool((np.dtype(kind_of(x.value)) if x.dtype is None else x.dtype).kind in "iu")


def apply_ufunc(ufunc: np.ufunc, *operands: Cells, may_wrap: bool = False) -> Value:
    """Rows in which every operand is an integer are computed as integers, also in a column that is held as floats.

    `may_wrap` says that the library's result is a narrow integer, which floats would outgrow.
    """
    if ufunc.__name__ in (*_BITS, *_SHIFTS) and any(map(_is_integer, operands)):
        return _on_bits(ufunc, operands)
    if ufunc.__name__ in _LOGIC and any(map(_is_nullable_bool, operands)):
        return _with_unknowns(_LOGIC[ufunc.__name__], *(typed(x.value, np.float64) for x in operands))
    rough = _in_held_dtypes(ufunc, *operands)
    if any(x.is_text or x.is_category for x in operands) or ufunc.__name__ in _LOGIC:
        return rough
    is_bool = [isinstance(x.value, Value) and x.value.dtype == "bool" for x in operands]
    found = [Whole(x.value, None) if flag else whole_of(*x) for x, flag in zip(operands, is_bool, strict=True)]
    is_long = any(whole and isinstance(whole.integers, Value) and whole.integers.dtype == "int64" for whole in found)
    if is_long or (may_wrap and ufunc.__name__ in _GROWING):
        found = [whole or _short_integers(x) for x, whole in zip(operands, found, strict=True)]
    wholes = [whole for whole in found if whole]
    rows = functools.reduce(both, (whole.rows for whole in wholes), None)
    if rows is None or len(wholes) < len(operands):
        return rough
    integers = [whole.integers for whole in wholes]
    if ufunc.__name__ in ("floor_divide", "remainder", "fmod", "power") and isinstance(integers[1], Value):
        rows = rows & (integers[1] >= 0 if ufunc is np.power else ~integers[1].equals(0))
        integers[1] = op("Where", rows, integers[1], np.ones((), integers[1].dtype))
    exact = _in_held_dtypes(ufunc, *map(Cells, integers))
    if exact.dtype == "bool":
        return op("Where", rows, exact, rough) if ufunc.__name__ in COMPARISONS else rough
    return mixed(Whole(exact, rows), rough) if "int" in exact.dtype else rough


def _in_held_dtypes(ufunc: np.ufunc, *operands: Cells) -> Value:
    name = ufunc.__name__
    if name not in _FORMULAS and name not in _LOGIC:
        raise unknown(f"the ufunc {name}")
    if any(x.is_category for x in operands) and name not in ("equal", "not_equal"):
        raise unknown(f"{name} on categories, rather than on their .cat.codes,")
    if any(x.is_text for x in operands):
        return _on_text(name, *operands)
    values = [settled(x) if x.dtype is not None and x.dtype.kind == "b" else x.value for x in operands]
    values = [np.nan if is_missing(value) else value for value in values]
    *dtypes, result = ufunc.resolve_dtypes((*map(kind_of, values), None))
    if name in _LOGIC and result.kind == "b":
        return op(_LOGIC[name], *(typed(value, bool) for value in values))
    if name in _KEEP_INTEGERS and result.kind != "f":
        return values[0]  # type: ignore[no-any-return]
    if name in _NEED_FLOATS and dtypes[0].kind != "f":
        dtypes = [np.dtype(np.float64)] * len(dtypes)
    dtypes = [np.dtype(np.uint8) if dtype.kind == "b" else dtype for dtype in dtypes]
    return _FORMULAS[name](*map(typed, values, dtypes)).cast(result.name)


def rounded(x: Cells, decimals: int) -> Value:
    value: Value = x.value
    if x.is_text or (np.dtype(value.dtype).kind != "f" and decimals >= 0):
        return value
    if (whole := whole_of(*x)) and whole.rows is not None:
        exact = Whole(rounded(Cells(whole.integers), decimals), whole.rows)
        return mixed(exact, rounded(Cells(plain(value)), decimals))
    if decimals == 0:
        return op("Round", value)
    wide, scale = value.cast(np.result_type(value.dtype, 1.0).name), 10.0 ** abs(decimals)
    result = op("Round", wide * scale) / scale if decimals > 0 else op("Round", wide / scale) * scale
    return result.cast(value.dtype)
