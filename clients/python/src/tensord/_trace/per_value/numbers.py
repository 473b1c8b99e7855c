"""The entries for numbers: Python's own, and NumPy's scalars, which wrap and give inf where Python's raise."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from tensord._graph import Value, op
from tensord._trace import arithmetic
from tensord._trace.cells import Cells, typed
from tensord._trace.per_value import columns, flow, python_numbers
from tensord._trace.per_value.branching import branch, by_case
from tensord._trace.per_value.calls import function, method
from tensord._trace.per_value.dispatch import READERS, call, cannot, in_python
from tensord._trace.per_value.records import Row
from tensord._trace.per_value.scalars import Scalar, held, is_traced, kind_of, of
from tensord._trace.stand_in import BINARY, ORDERINGS, UNARY

_OWN = (bool, int, float)


def is_number(x: Any) -> bool:
    kind = kind_of(x)
    return kind in _OWN or (issubclass(kind, (np.number, np.bool_)) and np.dtype(kind).kind in "biuf")


def _of_numpy(value: Value) -> Scalar:
    return Scalar(np.dtype(value.dtype).type, value)


def _in_dtype(x: Any, dtype: np.dtype[Any]) -> Any:
    """Python's int must fit the dtype of the NumPy integer that it meets."""
    if kind_of(x) is int and dtype.kind in "iu" and (dtype != np.int64 or not isinstance(x, Scalar)):
        limits, value = np.iinfo(dtype), held(x)
        is_outside = (value < limits.min) | (
            value > (min(limits.max, 2**63 - 1) if isinstance(x, Scalar) else limits.max)
        )
        flow.raises(is_outside, OverflowError, f"an integer does not fit {dtype}")
    return typed(held(x), dtype)


def _by_numpy(ufunc: np.ufunc, *operands: Any, is_operator: bool = False) -> Any:
    name, kinds = ufunc.__name__, [kind_of(x) for x in operands]
    is_weak = any(kind not in _OWN for kind in kinds)
    try:
        given = (kind if is_weak and kind in (int, float) else np.dtype(kind) for kind in kinds)
        *dtypes, _ = ufunc.resolve_dtypes((*given, None))
    except TypeError:
        flow.raises(True, TypeError, f"numpy.{name} is not defined for these types")
    if name in arithmetic.COMPARISONS and int in kinds and all(dtype.kind == "i" for dtype in dtypes):
        dtypes = [np.dtype(np.int64)] * 2
    values = list(map(_in_dtype, operands, dtypes))
    if name == "power" and dtypes[0].kind == "f" and is_operator:
        return _of_numpy(op("Pow", *values))
    if name == "power" and dtypes[0].kind == "i":
        exponent = values[1]
        is_negative = exponent < 0 if isinstance(exponent, Value) else bool(exponent < 0)
        flow.raises(is_negative, ValueError, "an integer has a negative power")
        values[1] = op("Max", exponent, 0) if isinstance(exponent, Value) else exponent
    if name in arithmetic.DIVISIONS and dtypes[0].kind in "iu":
        if isinstance(values[1], Value):
            return _of_numpy(arithmetic.divided(ufunc, Cells(values[0]), Cells(values[1]), lambda: False))
        if values[1] == 0:
            return dtypes[0].type(0)
    return _of_numpy(arithmetic.apply_ufunc(ufunc, *map(Cells, values)))


def _operate(ufunc: np.ufunc, *operands: Any) -> Any:
    if any(x is pd.NA for x in operands) and all(x is pd.NA or is_number(x) for x in operands):
        if ufunc in (np.power, np.bitwise_and, np.bitwise_or):  # 1 ** NA is 1, and False & NA is False
            flow.refuses(True, "a value is missing")
        return pd.NA
    if not all(map(is_number, operands)):
        return NotImplemented
    if ufunc.__name__ in arithmetic.COMPARISONS:
        columns.offer(list(operands), numbers_too=True)
    if any(kind_of(x) not in _OWN for x in operands):
        return _by_numpy(ufunc, *operands, is_operator=True)
    values = list(map(held, operands))
    if ufunc.__name__.startswith(("bitwise", "invert", "left", "right")) and float in map(kind_of, operands):
        return NotImplemented
    if ufunc is np.power and isinstance(operands[1], Scalar) and float not in map(kind_of, operands):
        return branch(
            values[1].cast("int64") < 0,
            lambda: of(python_numbers.computed(ufunc, [typed(values[0], float), values[1]])),
            lambda: of(python_numbers.computed(ufunc, values)),
        )
    return of(python_numbers.computed(ufunc, values))


for _name, _ufunc in (BINARY | ORDERINGS | UNARY).items():
    function(getattr(operator, f"__{_name}__"))(functools.partial(_operate, _ufunc))
function(abs)(lambda x: call(operator.abs, x))
function(pow)(lambda base, exp: call(operator.pow, base, exp))
function(divmod)(lambda a, b: (call(operator.floordiv, a, b), call(operator.mod, a, b)))


def _ufunc_call(ufunc: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    if not isinstance(ufunc, np.ufunc) or not is_traced(args):
        return NotImplemented

    def one_case(*operands: Any) -> Any:
        if not is_traced(operands):
            return in_python(ufunc, list(operands), kwargs)
        if kwargs or len(operands) != ufunc.nin or ufunc.nout != 1:
            raise cannot(f"numpy.{ufunc.__name__} with these arguments")
        if all(map(is_number, operands)):
            return _by_numpy(ufunc, *operands)
        if any(x is pd.NA or x is None for x in operands):
            flow.refuses(True, "a value is missing")
        if ufunc.nin == 1 and kind_of(operands[0]) is str:
            flow.raises(True, TypeError, f"numpy.{ufunc.__name__} is given a text")
        if rows := [x for x in operands if isinstance(x, Row)]:
            return rows[0].elementwise(ufunc, operands)
        raise cannot(f"numpy.{ufunc.__name__} of these types")

    return by_case(one_case, *args)


READERS.append(_ufunc_call)


def _on_number(compute: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(compute)
    def entry(x: Any, /, *args: Any, **kwargs: Any) -> Any:
        is_own = isinstance(x, Scalar) and is_number(x) and not is_traced((args, kwargs))
        return compute(x, *args, **kwargs) if is_own else NotImplemented

    return entry


@function(bool)
@_on_number
def _bool(x: Scalar) -> Any:
    return of(x.value.cast("bool"))


@function(float)
@_on_number
def _float(x: Scalar) -> Any:
    return of(x.value.cast("float64"))


@function(int)
@_on_number
def _int(x: Scalar) -> Any:
    if x.value.dtype == "uint64":
        flow.refuses(x.value >= 2**63, "an integer is too large for int64")
    return of(python_numbers.truncated(x.value) if "float" in x.value.dtype else x.value.cast("int64"))


@function(round)
@_on_number
def _round(x: Scalar, ndigits: Any = None) -> Any:
    if x.kind is np.bool_ or not (ndigits is None or isinstance(ndigits, (int, np.integer))):
        return NotImplemented
    if x.kind not in _OWN and ndigits is not None:
        return _numpy_round(x, ndigits)
    value = x.value.cast("float64") if "float" in x.value.dtype else _int(x).value
    return of(python_numbers.rounded(value, None if ndigits is None else int(ndigits)))


@function(np.round, np.around)
@method(np.number, "round")
@_on_number
def _numpy_round(x: Scalar, decimals: int = 0) -> Any:
    return NotImplemented if x.value.dtype == "bool" else _of_numpy(arithmetic.rounded(Cells(x.value), decimals))


@method(np.generic, "item")
@_on_number
def _item(x: Scalar) -> Any:
    return {"b": _bool, "f": _float}.get(np.dtype(x.value.dtype).kind, _int)(x)


@method(np.generic, "astype")
@_on_number
def _astype(x: Scalar, dtype: Any) -> Any:
    target = np.dtype(dtype)
    if target.kind not in "biuf":
        return NotImplemented
    if target.kind in "iu" and "float" in x.value.dtype:
        limits, wide = np.iinfo(target), x.value.cast("float64")
        fits = (wide >= float(limits.min)) & (wide < float(limits.max + 1))
        flow.refuses(~fits, f"a value is missing or does not fit {target}")
        return _of_numpy(op("Where", fits, wide, 0.0).cast(target.name))
    return _of_numpy(x.value.cast(target.name))


def _as_kind(kind: type, x: Any) -> Any:
    is_integer = issubclass(kind, np.integer)
    if kind_of(x) is str and kind is not np.bool_:
        x = call(int if is_integer else float, x)
    if kind_of(x) is int and is_integer and kind is not np.int64:  # NumPy 2 raises, where NumPy 1 wraps
        limits = np.iinfo(kind)
        flow.refuses((x.value < limits.min) | (x.value > limits.max), f"an integer does not fit {kind.__name__}")
    return _astype(x, kind)


for _kind in (np.float64, np.float32, np.int64, np.int32, np.int16, np.int8, np.uint8, np.bool_):
    function(_kind)(functools.partial(_as_kind, _kind))


@method(np.number, "clip")
def _clip(x: Any, min: Any = None, max: Any = None) -> Any:
    return call(np.clip, x, min, max)


@method(float, "is_integer")
@_on_number
def _is_integer(x: Scalar) -> Any:
    return of(op("Floor", x.value).equals(x.value) & ~op("IsInf", x.value))
