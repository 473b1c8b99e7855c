"""Arithmetic and maths, in polars' dtypes and with its formulas."""

import functools
import math
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tensord._graph import Value, op
from tensord._polars.casts import cast
from tensord._polars.columns import (
    ALL,
    Cells,
    Column,
    DType,
    all_valid,
    both,
    call,
    choose,
    converted,
    either,
    is_nan,
    like,
    negated,
    storage,
    unknown,
)
from tensord._polars.entries import traces
from tensord._trace.special import FORMULAS

_CURVES = {
    **{f"Trigonometry.{key}": (key.lower(), key) for key in ("Sin", "Cos", "Tan", "Tanh")},
    **{f"Trigonometry.Arc{key}": (f"arc{key.lower()}", f"A{key.lower()}") for key in ("Sin", "Cos", "Tan")},
    **{key: (key.lower(), key) for key in ("Exp", "Log1p")},
}
_FORMULAS = {
    "Pow.Cbrt": "cbrt",
    **{f"Trigonometry.{key}": key.lower() for key in ("Sinh", "Cosh", "ArcSinh", "ArcTanh")},
}
_ONE_STEP = {
    "Pow.Sqrt": ("sqrt", "Sqrt"),
    "Atan2": ("pl.arctan2", "Atan2"),
    "Abs": ("abs", "Abs"),
    "Negate": ("neg", "Neg"),
}


def stepped(name: str, out: DType, *operands: Column) -> Column:
    """One operator, on operands that take the result's dtype."""
    alike = [cast(x, out) for x in operands]
    faults = tuple(fault for x in alike for fault in x.faults)
    return Column(out, call(name, *(x.value for x in alike)), all_valid(alike), faults)


def _as_polars(result: Column, x: Column, method: str, *args: Any) -> Column:
    """NumPy's function has other last bits, so it would put some numbers on the wrong side of an edge."""
    source = cast(x, result.dtype).value
    if isinstance(source, Value):
        result.value.following(source, lambda _, cells: getattr(pl.Series(cells), method)(*args).to_numpy())
    return result


def _curve(method: str, operator: str, out: DType, x: Column) -> Column:
    return _as_polars(stepped(operator, out, x), x, method)


def _by_formula(method: str, out: DType, x: Column) -> Column:
    value = FORMULAS[method](cast(x, out).value.cast("float64")).cast(storage(out)).approximate()
    return _as_polars(Column(out, value, x.valid), x, method)


for _key, (_name, _operator) in _CURVES.items():
    traces(_key, _name)(functools.partial(_curve, _name, _operator))
for _key, _name in _FORMULAS.items():
    traces(_key, _name)(functools.partial(_by_formula, _name))
for _key, (_name, _operator) in _ONE_STEP.items():
    traces(_key, _name)(functools.partial(stepped, _operator))


def _sum_or_difference(name: str, out: DType, a: Column, b: Column) -> Column:
    if out == pl.String:
        return stepped("StringConcat", out, a, b)
    if not out.is_temporal():
        return stepped(name, out, a, b)
    unit: Any = getattr(out, "time_unit", "us")
    in_unit = [
        cast(x, pl.Duration(unit) if x.dtype == pl.Duration else pl.Datetime(unit, getattr(x.dtype, "time_zone", None)))
        for x in (a, b)
    ]
    counts = Column(out if out != pl.Date else pl.Datetime(unit), call(name, *(x.value for x in in_unit)))
    return replace(cast(counts, out), valid=all_valid(in_unit), faults=in_unit[0].faults + in_unit[1].faults)


traces("Plus", "+")(functools.partial(_sum_or_difference, "Add"))
traces("Minus", "-")(functools.partial(_sum_or_difference, "Sub"))


def _numbers(out: DType, *operands: Column) -> list[Column]:
    if not out.is_numeric():
        raise unknown(f"product or quotient of dtype {out}")
    if any(x.dtype.is_temporal() for x in operands) and len({x.dtype for x in operands}) > 1:
        raise unknown("quotient of times of two dtypes")
    return [cast(x, out) for x in operands]


@traces("Multiply", "*")
def _product(out: DType, a: Column, b: Column) -> Column:
    return stepped("Mul", out, *_numbers(out, a, b))


def _quotient(a: Column, b: Column) -> Cells:
    """In a batch, polars multiplies by the reciprocal of a constant."""
    if isinstance(b.value, Value):
        return call("Div", a.value, b.value)
    return call("Mul", a.value, np.asarray(like(b.value, 1) / b.value))


@traces("TrueDivide", "/")
def _true_divide(out: DType, a: Column, b: Column) -> Column:
    a, b = _numbers(out, a, b)
    return Column(out, _quotient(a, b), all_valid([a, b]))


def _divided(out: DType, a: Column, b: Column) -> tuple[Cells, Cells, Cells]:
    """The floored quotient, the remainder, and where they are not null, as integers over zero are."""
    a, b = _numbers(out, a, b)
    if out.is_float():
        whole = call("Floor", _quotient(a, b))
        return whole, call("Sub", a.value, call("Mul", b.value, whole)), all_valid([a, b])
    zero, one = like(b.value, 0), like(b.value, 1)
    is_zero = call("Equal", b.value, zero)
    negates = call("Equal", b.value, like(b.value, -1)) if out.is_signed_integer() else negated(ALL)
    divisor = choose(either(is_zero, negates), one, b.value)
    remainder, whole = call("Mod", a.value, divisor), call("Div", a.value, divisor)
    if out.is_signed_integer():
        is_rounded_up = negated(call("Equal", remainder, call("Mod", a.value, divisor, fmod=True)))
        whole = choose(negates, call("Neg", a.value), call("Sub", whole, converted(is_rounded_up, storage(out))))
    return whole, remainder, both(a.valid, b.valid, negated(is_zero))


@traces("FloorDivide", "//")
def _floor_divide(out: DType, a: Column, b: Column) -> Column:
    whole, _, valid = _divided(out, a, b)
    return Column(out, whole, valid)


@traces("Modulus", "%")
def _modulus(out: DType, a: Column, b: Column) -> Column:
    _, remainder, valid = _divided(out, a, b)
    return Column(out, remainder, valid)


@traces("Pow.Generic", "** pow")
def _power(out: DType, base: Column, exponent: Column) -> Column:
    base = cast(base, out)
    if out.is_integer():
        powers = converted(exponent.filled(), "int64")
        is_bad = either(call("Less", powers, like(powers, 0)), call("Greater", powers, like(powers, 2**32 - 1)))
        power = call("Pow", base.value, choose(is_bad, like(powers, 0), powers))
        return Column(out, power, all_valid([base, exponent])).refusing(is_bad, "an integer's exponent is out of range")
    number: Any = None if exponent.literal is None else exponent.constant
    if number == 0.5:
        return stepped("Sqrt", out, base)
    if number in range(1, 10):
        return replace(base, value=functools.reduce(Value.__mul__, [base.value] * int(number)))
    power = stepped("Pow", out, base, exponent)
    return power if number is None else _as_polars(power, base, "pow", number)


@traces("Log", "log log10")
def _log(out: DType, x: Column, given: Column | None = None, *, base: float = math.e) -> Column:
    base = base if given is None else given.constant
    natural = _curve("log", "Log", out, x)
    return natural if base == math.e else replace(natural, value=natural.value / np.log(like(natural.value, base)))


def _scaled(factor: float, out: DType, x: Column) -> Column:
    return Column(out, cast(x, out).value * factor, x.valid)


traces("Trigonometry.Radians", "radians")(functools.partial(_scaled, math.pi / 180))
traces("Trigonometry.Degrees", "degrees")(functools.partial(_scaled, 180 / math.pi))


def _whole(name: str, out: DType, x: Column) -> Column:
    return stepped(name, out, x) if out.is_float() else x


traces("Floor", "floor")(functools.partial(_whole, "Floor"))
traces("Ceil", "ceil")(functools.partial(_whole, "Ceil"))


def _sign(x: Value) -> Value:
    """Zero keeps its sign, which a division by it shows."""
    return op("Where", x.equals(0), x, op("Sign", x))


traces("Sign", "sign")(lambda out, x: Column(out, _sign(x.value), x.valid))


def _half_away(x: Value) -> Value:
    whole = op("Floor", abs(x))
    return (whole + (abs(x) - whole >= 0.5).cast(x.dtype)) * _sign(x)


@traces("Round", "round")
def _round(out: DType, x: Column, *, decimals: int, mode: str) -> Column:
    if not out.is_float():
        return x
    if mode not in ("HalfToEven", "HalfAwayFromZero") or not 0 <= decimals <= 22:
        raise unknown(f"round to {decimals} decimals with the mode {mode}")
    rounded: Any = functools.partial(op, "Round") if mode == "HalfToEven" else _half_away
    if not decimals:
        return replace(x, value=rounded(x.value))
    value = (rounded(x.value.cast("float64") * 10.0**decimals) / 10.0**decimals).cast(x.value.dtype)
    return replace(x, value=op("Where", op("IsFinite", value), value, x.value))


@traces("Clip", "clip")
def _clip(out: DType, x: Column, *bounds: Column, has_min: bool, has_max: bool) -> Column:
    sides = ["min"] * has_min + ["max"] * has_max
    limits = {side: cast(bound, out, strict=True) for side, bound in zip(sides, bounds, strict=True)}
    value = x.value
    are_constant = all(bound.literal is not None and bound.valid for bound in limits.values())
    are_in_order = are_constant and (len(limits) < 2 or limits["min"].value <= limits["max"].value)
    if are_in_order and not (out.is_float() and any(bound.value == 0 for bound in limits.values())):  # -0.0 stays
        value = op("Clip", value, **{side: value.operand(bound.value) for side, bound in limits.items()})
    else:
        for side, bound in reversed(limits.items()):
            is_beyond = call("Less" if side == "min" else "Greater", x.value, bound.value)
            value = choose(both(bound.valid, is_beyond), bound.value, value)
    return Column(out, value, x.valid, tuple(fault for bound in limits.values() for fault in bound.faults))


@traces("Boolean.IsClose", "is_close")
def _is_close(out: DType, a: Column, b: Column, *, abs_tol: float, rel_tol: float, nans_equal: bool) -> Column:
    a, b = (cast(x, pl.Float64()) for x in (a, b))
    size = call("Max", call("Abs", a.value), call("Abs", b.value))
    is_near = op("IsFinite", size).seamless() & (
        abs(call("Sub", a.value, b.value)) <= op("Max", size * rel_tol, abs_tol)
    )
    are_nan = both(np.array(nans_equal), is_nan(a), is_nan(b))
    return Column(out, either(is_near, call("Equal", a.value, b.value), are_nan), all_valid([a, b]))


@traces("SumHorizontal", "pl.sum_horizontal", is_horizontal=True)
def _sum_horizontal(out: DType, *terms: Column, ignore_nulls: bool) -> Column:
    cells = [cast(x, out).filled() for x in terms]
    total = functools.reduce(functools.partial(call, "StringConcat" if out == pl.String else "Add"), cells)
    if out.is_float() and len(terms) > 2 and any(x.dtype.is_float() for x in terms):
        total.approximate()  # polars' threads decide the order
    return Column(out, total, ALL if ignore_nulls else all_valid(terms))


@traces("MeanHorizontal", "pl.mean_horizontal", is_horizontal=True)
def _mean_horizontal(out: DType, *terms: Column, ignore_nulls: bool) -> Column:
    total = _sum_horizontal(out, *terms, ignore_nulls=ignore_nulls)
    count = functools.reduce(functools.partial(call, "Add"), [converted(x.valid, storage(out)) for x in terms])
    return Column(out, call("Div", total.value, count), both(total.valid, either(*(x.valid for x in terms))))


def _extreme(name: str, out: DType, *operands: Column) -> Column:
    """Nulls are passed over, and then NaN."""
    best, *others = (cast(x, out) for x in operands)
    for x in others:
        numbers = [converted(y.value, "int8") if out == pl.Boolean else y.value for y in (x, best)]
        is_better = either(negated(best.valid), is_nan(best), call(name, *numbers))
        best = Column(out, choose(both(x.valid, is_better), x.value, best.value), either(x.valid, best.valid))
    return best


traces("MaxHorizontal", "pl.max_horizontal", is_horizontal=True)(functools.partial(_extreme, "GreaterOrEqual"))
traces("MinHorizontal", "pl.min_horizontal", is_horizontal=True)(functools.partial(_extreme, "LessOrEqual"))
