"""The entries for what a value is: `is`, `type`, `isinstance`, `pandas.isna`, and equality across types."""

import operator
from typing import Any

import numpy as np
import pandas as pd

from tensord._graph import Input, op
from tensord._trace.cells import is_missing
from tensord._trace.per_value import flow
from tensord._trace.per_value.branching import branch, by_case
from tensord._trace.per_value.calls import function
from tensord._trace.per_value.dispatch import call, cannot, in_python, sample_of, truth
from tensord._trace.per_value.items import has_matches
from tensord._trace.per_value.numbers import is_number
from tensord._trace.per_value.rows import others
from tensord._trace.per_value.scalars import Scalar, Traced, held, is_list, kind_of, of
from tensord.errors import ExportError


def _type(x: Any) -> type:
    if isinstance(x, Traced) and (not hasattr(x, "kind") or x.kind.__module__.startswith("tensord.")):
        raise cannot("the type of this value")
    return list if has_matches(x) else x.kind if isinstance(x, Traced) else type(x)


function(type)(_type)
function(isinstance)(lambda x, kinds: in_python(issubclass, [_type(x), kinds], {}))
function(hasattr)(lambda x, name: hasattr(_type(x), name) if isinstance(x, Scalar) else NotImplemented)


@function(operator.is_)
def _is(a: Any, b: Any) -> Any:
    if _type(a) is not _type(b):
        return False
    if _type(a) is bool:
        return call(operator.eq, a, b)
    raise ExportError("`is` cannot tell two equal numbers or texts of a record apart. Use pandas.isna or ==")


function(operator.is_not)(lambda a, b: of(others(truth(_is(a, b)))))


@function(pd.isna)
def _is_na(obj: Any) -> Any:
    if not isinstance(obj, Scalar) or is_list(obj):
        return NotImplemented
    return of(op("IsNaN", obj.value)) if issubclass(obj.kind, (float, np.floating)) else False


@function(pd.notna)
def _is_not_na(obj: Any) -> Any:
    return NotImplemented if (is_na := _is_na(obj)) is NotImplemented else of(others(held(is_na)))


def _by_type(test: Any) -> None:
    function(test)(lambda obj: test(sample_of(obj)) if is_number(obj) or kind_of(obj) is str else NotImplemented)


for _name in ("is_bool", "is_float", "is_integer", "is_number", "is_scalar", "is_list_like"):
    _by_type(getattr(pd.api.types, _name))
_by_type(np.isscalar)


@function(bool)
def _has_text(x: Any) -> Any:
    return of(~x.value.equals("")) if kind_of(x) is str else NotImplemented


def _family(x: Any) -> str | None:
    """Values of different families are never equal."""
    if is_number(x):
        return "number"
    if kind_of(x) in (str, np.str_):
        return "text"
    return kind_of(x).__name__ if kind_of(x) in (type(None), tuple, list, dict, set, type) else None


def _are_items_equal(a: Any, b: Any) -> Any:
    if not a:
        return True
    return branch(truth(is_same_item(a[0], b[0])), lambda: _are_items_equal(a[1:], b[1:]), lambda: False)


def is_same_item(a: Any, b: Any) -> Any:
    """As a container compares, for which a NaN equals itself if it is the same object."""

    def one_case(x: Any, y: Any) -> Any:
        if x is y:
            return True
        if _may_be_one_nan(x, y) or _may_be_one_nan(y, x):
            flow.refuses(op("IsNaN", (x if isinstance(x, Scalar) else y).value), "NaN is looked for among NaNs")
        return call(operator.eq, x, y)

    return by_case(one_case, a, b)


def _may_be_one_nan(x: Any, constant: Any) -> bool:
    """pandas makes a new float of each cell of a column."""
    is_made_here = isinstance(x, Scalar) and x.kind is float and not isinstance(x.value.origin, Input)
    return is_made_here and type(constant) is float and is_missing(constant)


@function(operator.eq)
def _equal(a: Any, b: Any) -> Any:
    first, second = _family(a), _family(b)
    if first == second == "text":
        return of(op("Equal", *(x.value if isinstance(x, Scalar) else str(x) for x in (a, b))))
    if (a is pd.NA and second == "text") or (b is pd.NA and first == "text"):
        return pd.NA
    if type(a) is type(b) and type(a) in (tuple, list):
        return len(a) == len(b) and _are_items_equal(a, b)
    if first and second and first != second:
        if any(issubclass(kind_of(x), np.generic) for x in (a, b)):
            return np.False_ if {first, second} <= {"number", "text", "NoneType"} else NotImplemented
        return False
    return False if (a is None or b is None) and (isinstance(a, Scalar) or isinstance(b, Scalar)) else NotImplemented


@function(operator.ne)
def _not_equal(a: Any, b: Any) -> Any:
    equal = _equal(a, b)
    if equal is NotImplemented or equal is pd.NA:
        return equal
    return np.True_ if equal is np.False_ else of(others(truth(equal)))
