"""One record's list, tuple or set of texts or numbers, such as the words that `split` gives."""

import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from tensord._graph import Value, op
from tensord._lowering import sieves, text
from tensord._trace.per_value import flow
from tensord._trace.per_value.branching import by_case
from tensord._trace.per_value.calls import function, method
from tensord._trace.per_value.items import Keys
from tensord._trace.per_value.operands import bounds_of, constant, is_integer, is_real, is_text, out_of_range
from tensord._trace.per_value.scalars import KINDS, Scalar, either, held, kind_of, of
from tensord.errors import ExportError

_NO_DEFAULT = object()
_TOO_SHORT = "a list is too short for its index"


def _is_sequence(x: Any) -> bool:
    return isinstance(x, Scalar) and x.kind in (list, tuple)


def _is_set(x: Any) -> bool:
    return isinstance(x, Scalar) and x.kind is set


def _items(x: Any, *, in_order: bool = False) -> Value | None:
    """What a loop over it would take."""
    if isinstance(x, Scalar) and is_text(x):
        return text.characters(x.value)
    if _is_set(x) and in_order:
        raise ExportError("a set has another order in each run of Python: sort it first")
    return x.value if _is_sequence(x) or _is_set(x) else None


def _result(value: Value, kind: type | None = None) -> Scalar:
    return Scalar(kind or KINDS.get(value.dtype) or np.dtype(value.dtype).type, value)


def _length(items: Value) -> Value:
    sifted = sieves.of_filter(items)
    return sifted[1].size() if sifted else op("SequenceLength", items)


def _pooled(items: Value, mode: str, **args: Any) -> Value:
    return op("SequencePool", items, mode=mode, **args)


def _count(marks: Value) -> Value:
    sieve = sieves.of_marks(marks)
    return sieve.size() if sieve else _pooled(marks.cast("int64"), "sum")


def _at(items: Value, position: Value | int) -> Value:
    return _pooled(op("SequenceSlice", items, start=position), "first")


def _equal(items: Value, wanted: Any) -> Value:
    """Marks the items that equal a constant or a Scalar."""
    is_same_sort = is_text(wanted) if items.dtype == "string" else is_real(wanted)
    if not is_same_sort:
        return items.equals(items) & np.False_
    if items.dtype != "string" and (items.dtype, kind_of(wanted)) not in (("int64", int), ("bool", bool)):
        raise ExportError("a record's list can be searched only for a text among texts, or an integer among integers")
    return items.equals(op("SequenceExpandAs", wanted.value, items) if isinstance(wanted, Scalar) else wanted)


def _distinct(items: Value) -> Value:
    if items.dtype not in ("string", "int64"):
        raise ExportError("a set of anything but texts or integers cannot be traced")
    return op("SequenceFilter", items, op("SequenceDistinct", items))


def _on_items(*functions: Any, in_order: bool = False) -> Callable[[Callable[..., Any]], None]:
    """An entry whose first argument is anything that can be looped over, and which is given its items."""

    def define(entry: Callable[..., Any]) -> None:
        @function(*functions)
        def call(x: Any, /, *args: Any, **kwargs: Any) -> Any:
            takes = len(args) < entry.__code__.co_argcount and set(kwargs) <= set(entry.__code__.co_varnames)
            items = _items(x, in_order=in_order) if takes else None
            return NotImplemented if items is None else entry(items, *args, **kwargs)

    return define


@function(len)
def _len(x: Any) -> Any:
    return _result(_length(x.value)) if _is_sequence(x) or _is_set(x) else NotImplemented


@function(bool)
def _truth(x: Any) -> Any:
    return _result(_length(x.value) > 0) if _is_sequence(x) or _is_set(x) else NotImplemented


@function(operator.getitem)
def _indexed(x: Any, key: Any) -> Any:
    if not _is_sequence(x):
        return NotImplemented
    if isinstance(key, slice):
        start, end, step = bounds_of(key)
        return Scalar(x.kind, op("SequenceSlice", x.value, start=start, end=end, step=step))
    if not is_integer(key):
        return NotImplemented
    if isinstance(key, Scalar):
        return _result(_at(x.value, out_of_range(key, _length(x.value), _TOO_SHORT)))
    flow.raises(_length(x.value) < int(key + 1 if key >= 0 else -key), IndexError, _TOO_SHORT)
    if key in (0, -1):
        return _result(_pooled(x.value, "last" if key else "first"))
    return _result(_at(x.value, int(key)))


@function(operator.contains)
def _contains(x: Any, wanted: Any) -> Any:
    return _result(_count(_equal(x.value, wanted)) > 0) if _is_sequence(x) or _is_set(x) else NotImplemented


@method(list, "count")
def _occurrences(x: Any, wanted: Any) -> Any:
    return _result(_count(_equal(x.value, wanted))) if _is_sequence(x) else NotImplemented


@method(list, "index")
def _position(x: Any, wanted: Any) -> Any:
    if not _is_sequence(x):
        return NotImplemented
    marks = _equal(x.value, wanted)
    flow.raises(_count(marks).equals(0), ValueError, "a list lacks what index() looks for")
    return _result(_pooled(marks.cast("int64"), "argmax"))


@function(operator.add)
def _concatenated(a: Any, b: Any) -> Any:
    if not _is_sequence(a) or not _is_sequence(b) or (a.kind, a.value.dtype) != (b.kind, b.value.dtype):
        return NotImplemented
    return Scalar(a.kind, op("SequenceConcat", a.value, b.value))


def _only_text(x: Any) -> Any:
    flow.raises(not is_text(x), TypeError, "join is given a gap or a number")
    return x if isinstance(x, Scalar) else str(x)


@method(str, "join")
def _joined(separator: Any, x: Any) -> Any:
    if isinstance(x, (list, tuple)):
        parts = [held(part) for item in x for part in (separator, by_case(_only_text, item))][1:]
        return "".join(parts) if not any(isinstance(part, Value) for part in parts) else of(text.concatenated(*parts))
    items = _items(x, in_order=True)
    if items is None or not constant(separator):
        return NotImplemented
    if items.dtype != "string":
        flow.raises(_length(items) > 0, TypeError, "join is given numbers")
        return ""
    return _result(text.joined(items, separator))


def _define_collection(kind: type) -> None:
    is_set = kind is set
    _on_items(kind, in_order=not is_set)(lambda items: Scalar(kind, _distinct(items) if is_set else items))


for _kind in (list, tuple, set):
    _define_collection(_kind)
_on_items(reversed, in_order=True)(lambda items: Scalar(list, op("SequenceSlice", items, step=-1)))
_on_items(dict.fromkeys, in_order=True)(lambda items: Keys(Scalar(list, _distinct(items)), lambda x, body: body(x)))


def _keys(items: Value, key: Any) -> Value:
    if key is None:
        return items.cast("int64") if items.dtype == "bool" else items
    if items.dtype != "string" or key not in (len, str.lower):
        raise ExportError("a key other than len or str.lower cannot be traced")
    return text.length(items) if key is len else text.lower(items)


@_on_items(sorted)
def _sorted(items: Value, *, key: Any = None, reverse: bool = False) -> Any:
    if items.dtype.startswith("float"):
        flow.refuses(_count(op("IsNaN", items)) > 0, "a list with NaN has no order")
    order = op("SequenceArgSort", _keys(items, key), descending=bool(reverse))
    return Scalar(list, op("SequenceGather", items, order))


def _extreme(items: Value, mode: str, key: Any) -> Value:
    """The first of equals. Python keeps a NaN that comes first, and passes over any other."""
    keys = _keys(items, key)
    if keys.dtype == "string":
        return _at(items, _pooled(op("SequenceArgSort", keys, descending=mode == "max"), "first"))
    if not keys.dtype.startswith("float"):
        return _pooled(items, mode) if keys is items else _at(items, _pooled(keys, f"arg{mode}"))
    first = _pooled(items, "first")
    return op("Where", op("IsNaN", first), first, _at(items, _pooled(keys, f"arg{mode}", skip_nan=True)))


def _define_extreme(known: Any) -> None:
    @_on_items(known)
    def extreme(items: Value, *, key: Any = None, default: Any = _NO_DEFAULT) -> Any:
        result, is_empty = _result(_extreme(items, known.__name__, key)), _length(items).equals(0)
        if default is not _NO_DEFAULT:
            return either(is_empty, default, result)
        flow.raises(is_empty, ValueError, f"{known.__name__}() is given an empty list")
        return result


_define_extreme(min)
_define_extreme(max)


def _numbers(items: Value) -> Value:
    if items.dtype not in ("bool", "int64", "float64"):
        raise ExportError(f"arithmetic on a list of {items.dtype} cannot be traced")
    return items.cast("int64") if items.dtype == "bool" else items


@_on_items(sum)
def _sum(items: Value) -> Any:
    if items.dtype == "bool":
        return _result(_count(items))
    total = _pooled(_numbers(items), "sum")
    if items.dtype == "int64":
        has_wrapped = abs(_pooled(items.cast("float64"), "sum") - total.cast("float64")) > 2.0**62
        flow.refuses(has_wrapped, "an integer is too large for 64 bits")
        return _result(total)
    # Python starts from 0, which takes the sign off a zero. From 3.12 it makes up for its roundings.
    total = total + 0.0 if sys.version_info < (3, 12) else (total + 0.0).approximate()
    return either(_length(items) > 0, _result(total), 0)


def _truths(items: Value) -> Value:
    return ~items.equals("") if items.dtype == "string" else items.cast("bool")


_on_items(any)(lambda items: _result(_count(_truths(items)) > 0))
_on_items(all)(lambda items: _result(_count(~_truths(items)).equals(0)))


def _define_statistic(known: Any, mode: str, **args: Any) -> None:
    @function(known)
    def statistic(x: Any) -> Any:
        if not _is_sequence(x):
            return NotImplemented
        result = _pooled(_numbers(x.value).cast("float64"), mode, empty_value="NaN", **args)
        if mode == "mean" and x.value.dtype != "float64":  # whose sum is exact in any order
            size = _pooled(abs(x.value.cast("float64")), "sum")
            flow.refuses(size >= 2.0**53, "the sum of a list is too long for a float")
            return _result(result, np.float64)
        return _result(result.approximate(), np.float64)


_define_statistic(np.mean, "mean")
_define_statistic(np.median, "median")
_define_statistic(np.std, "std", ddof=0)
_define_statistic(np.var, "var", ddof=0)


def _define_numpy_extreme(known: Any, mode: str) -> None:
    @function(known)
    def extreme(x: Any) -> Any:
        if not _is_sequence(x) or x.value.dtype not in ("int64", "float64"):
            return NotImplemented
        flow.raises(_length(x.value).equals(0), ValueError, f"numpy.{mode} is given an empty list")
        return _result(_pooled(x.value, mode), np.dtype(x.value.dtype).type)


_define_numpy_extreme(np.min, "min")
_define_numpy_extreme(np.max, "max")


@function(np.sum)
def _numpy_sum(x: Any) -> Any:
    if not _is_sequence(x):
        return NotImplemented
    total = _pooled(_numbers(x.value), "sum")
    if total.dtype == "float64":
        return _result(total.approximate(), np.float64)
    return either(_length(x.value) > 0, _result(total, np.int64), np.float64(0))


def _among(items: Value, others: Any) -> Value | None:
    """Marks the items that a collection holds too."""
    if isinstance(others, Scalar):
        theirs = _items(others)
        if theirs is None or theirs.dtype != items.dtype:
            return None
        is_new = op("SequenceDistinct", op("SequenceConcat", theirs, items))
        return ~op("SequenceSlice", is_new, start=_length(theirs))
    wanted = KINDS[items.dtype]
    if not constant(others) or not hasattr(others, "__len__") or any(type(x) is not wanted for x in others):
        return None
    if len(others) == 0:
        return items.equals(items) & np.False_
    keys = np.array(sorted(set(others)), object if wanted is str else np.int64)
    return op("Lookup", items, keys, oov_position="last") < len(keys)


def _part(x: Any, others: Any, *, is_shared: bool) -> Any:
    marks = _among(x.value, others) if _is_set(x) else None
    if marks is None:
        return NotImplemented
    return Scalar(x.kind, op("SequenceFilter", x.value, marks if is_shared else ~marks))


def _intersection(a: Any, b: Any) -> Any:
    if constant(a) and (items := _items(b)) is not None:
        a, b = Scalar(set, _distinct(items)), a
    return _part(a, b, is_shared=True)


def _is_disjoint(a: Any, b: Any) -> Any:
    shared = _intersection(a, b)
    return shared if shared is NotImplemented else _result(_length(shared.value).equals(0))


def _union(a: Any, b: Any) -> Any:
    items = _items(b)
    if not _is_set(a) or items is None or items.dtype != a.value.dtype:
        return NotImplemented
    return Scalar(a.kind, _distinct(op("SequenceConcat", a.value, items)))


def _define_on_sets(name: str, symbol: Any, entry: Callable[[Any, Any], Any]) -> None:
    for kind in (set, frozenset):
        method(kind, name)(entry)
    if symbol:
        function(symbol)(lambda a, b: entry(a, b) if {kind_of(a), kind_of(b)} <= {set, frozenset} else NotImplemented)


_define_on_sets("intersection", operator.and_, _intersection)
_define_on_sets("difference", operator.sub, lambda a, b: _part(a, b, is_shared=False))
_define_on_sets("union", operator.or_, _union)
_define_on_sets("isdisjoint", None, _is_disjoint)
