"""NumPy's functions. Each takes NumPy's result on the examples, and then NumPy's arguments."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from tensord._graph import Table, Value, op
from tensord._trace import columnwise, layers, row_statistics
from tensord._trace.array import Transposed, as_array, reshaped
from tensord._trace.batch_checks import CHECKS, batch_check, is_batch_check
from tensord._trace.cells import Cells, constants, for_each, is_float, promoted, typed
from tensord._trace.fitted_calls import is_predicted
from tensord._trace.open_columns import closed
from tensord._trace.refusals import across_rows, by_position, picks_rows, unknown, unknown_call
from tensord._trace.stand_in import (
    NUMPY_CALLS,
    Method,
    Opaque,
    StandIn,
    elementwise,
    examples,
    stand_in,
    traced,
    ufunc_cells,
)

Implementation = TypeVar("Implementation", bound=Method)


def _traces(*functions: Any) -> Callable[[Implementation], Implementation]:
    def register(implementation: Implementation) -> Implementation:
        for function in functions:
            NUMPY_CALLS[function] = traced(function, implementation, f"numpy.{function.__name__}")
        return implementation

    return register


@_traces(np.where)
def _where(out: Any, condition: Any, x: Any, y: Any) -> Table:
    return elementwise(out, columnwise.picked, condition, x, y)


@_traces(np.select)
def _select(out: Any, condlist: Any, choicelist: Any, default: Any = 0) -> Table:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = stand_in(out, _where(out, condition, choice, default))
    return default.table  # type: ignore[no-any-return]


@_traces(np.clip)
def _clip(out: Any, a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Table:
    lower = min if a_min is None else a_min
    upper = max if a_max is None else a_max
    if hasattr(examples(a), "iloc") or not (isinstance(lower, Opaque) or isinstance(upper, Opaque)):
        return columnwise.clip(a, out, lower, upper)
    for limit, bound in ((np.maximum, lower), (np.minimum, upper)):  # unlike pandas, NumPy passes a bound's NaN on
        a = a if bound is None else limit(a, bound)
    return a.table  # type: ignore[no-any-return]


@_traces(np.round, np.around)
def _round(out: Any, a: StandIn, decimals: int = 0) -> Table:
    return columnwise.round_to(a, out, decimals)


@_traces(np.isin)
def _isin(out: Any, element: StandIn, test_elements: Any, *, invert: bool = False) -> Table:
    keys = [key for key in np.asarray(test_elements, object).flat if key == key]  # NaN matches nothing here
    found = columnwise.isin(element, out, keys)
    return Table.of(~found.matrix()) if invert else found


@_traces(np.nan_to_num)
def _nan_to_num(out: Any, x: StandIn, *, nan: float = 0.0, posinf: Any = None, neginf: Any = None) -> Table:
    def finite(_: Any, cells: Cells) -> Value:
        result: Value = cells.value
        if is_float(result):
            largest = np.finfo(result.dtype).max
            for found, fill in (
                (op("IsNaN", result), nan),
                (result.equals(np.inf), largest if posinf is None else posinf),
                (result.equals(-np.inf), -largest if neginf is None else neginf),
            ):
                result = op("Where", found, typed(fill, result.dtype), result)
        return result

    return elementwise(out, finite, x)


@_traces(np.digitize)
def _digitize(out: Any, x: StandIn, bins: Any, right: bool = False) -> Table:
    x.offer(bins)
    side = "left" if right else "right"
    return elementwise(out, lambda _, cells: op("Bucketize", *promoted(cells.value, np.asarray(bins)), side=side), x)


@_traces(np.searchsorted)
def _searchsorted(out: Any, a: Any, v: StandIn, side: str = "left") -> Table:
    return _digitize(out, v, a, right=side == "left")


@_traces(np.interp)
def _interp(out: Any, x: StandIn, xp: Any, fp: Any) -> Table:
    x.offer(xp)
    return elementwise(out, lambda _, cells: op("Interp", cells.value, np.asarray(xp, float), np.asarray(fp, float)), x)


@_traces(np.zeros_like, np.ones_like)
def _constant_like(out: Any, a: StandIn, dtype: Any = None) -> Table:
    return elementwise(out, lambda _, cells: for_each(cells.value, out.flat[0]), a)


@_traces(np.full_like)
def _full_like(out: Any, a: StandIn, fill_value: float, dtype: Any = None) -> Table:
    return _constant_like(out, a)


def _joined(out: Any, parts: Any, is_side_by_side: bool) -> Table:
    if not is_side_by_side or out.ndim != 2:
        raise across_rows("joining along any axis but that of the columns")
    if not all(isinstance(part, StandIn) for part in parts):
        raise by_position("a constant with a value for each row (use numpy.ones_like on a column)")
    if out.dtype.kind in "SU" and any(dtype != "string" for part in parts for dtype in part.table.dtypes):
        raise unknown("joining numbers with text")
    if out.dtype.kind not in "biuf":
        return Table.join([part.table for part in parts])
    return Table.join([as_array(part, np.asarray(part.example, out.dtype)) for part in parts])


@_traces(np.column_stack, np.hstack)
def _column_stack(out: Any, tup: Any) -> Table:
    return _joined(out, tup, True)


@_traces(np.concatenate, np.stack)
def _concatenate(out: Any, arrays: Any, axis: int = 0) -> Table:
    return _joined(out, arrays, axis in (1, -1))


@_traces(np.append)
def _append(out: Any, arr: Any, values: Any, axis: Any = None) -> Table:
    return _concatenate(out, [arr, values], axis)


@_traces(np.delete)
def _delete(out: Any, arr: StandIn, obj: Any, axis: Any = None) -> Table:
    if arr.ndim != 2 or axis not in (1, -1):
        raise picks_rows("deleting rows")
    return as_array(arr, np.asarray(arr.example)).select(np.delete(np.arange(arr.table.width), obj).tolist())


@_traces(np.reshape)
def _reshape(out: Any, a: StandIn, shape: Any) -> Table:
    return reshaped(a, out, shape)


@_traces(np.ravel, np.squeeze, np.expand_dims, np.copy)
def _same_rows(out: Any, a: StandIn, axis: Any = None) -> Table:
    reshaped(a, out)
    return as_array(a, out)


@_traces(np.dot)
def _dot(out: Any, a: Any, b: Any) -> Value:
    if isinstance(b, Opaque) or a.ndim != 2 or out.dtype.kind != "f":
        raise unknown("a product other than that of a table and constant floats")
    return op("MatMul", a.table.matrix(out.dtype.name), np.asarray(b, out.dtype))


@_traces(np.linalg.norm)
def _norm(out: Any, x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Value:
    if ord in (1, np.inf):
        return columnwise.reduced("sum" if ord == 1 else "max", abs(array(x, out.dtype)), out, axis, skips_gaps=False)
    if ord not in (None, 2):
        raise unknown(f"numpy.linalg.norm with ord={ord}")
    squares = np.square(array(x, out.dtype))
    return ufunc_cells(np.sqrt, out.dtype, Cells(columnwise.reduced("sum", squares, out, axis, skips_gaps=False)))


for _name in (*columnwise.REDUCTIONS, "nansum", "nanmean", "nanmin", "nanmax"):

    def _reduction(out: Any, a: StandIn, axis: Any = None, *, keepdims: bool = False, name: str = _name) -> Value:
        skips_gaps = name.startswith("nan") or hasattr(a.example, "iloc")
        return columnwise.reduced(name.removeprefix("nan"), a, out, axis, skips_gaps)

    _traces(getattr(np, _name))(_reduction)


for _name in ("std", "var", "median", "prod", "nanstd", "nanvar", "nanmedian", "nanprod"):

    def _statistic(
        out: Any, a: StandIn, axis: Any = None, *, ddof: int = 0, keepdims: bool = False, name: str = _name
    ) -> Value:
        skips_gaps = name.startswith("nan") or (hasattr(a.example, "iloc") and name != "median")
        options = {"ddof": ddof} if name.endswith(("std", "var")) else {}
        return row_statistics.of_rows(name.removeprefix("nan"), a, out, axis, skips_gaps, **options)

    _traces(getattr(np, _name))(_statistic)


for _name, _whole in ("quantile", 1), ("nanquantile", 1), ("percentile", 100), ("nanpercentile", 100):

    def _quantile(out: Any, a: StandIn, q: Any, axis: Any = None, *, name: str = _name, whole: int = _whole) -> Value:
        return row_statistics.of_rows("quantile", a, out, axis, name.startswith("nan"), q=np.divide(q, whole))

    _traces(getattr(np, _name))(_quantile)


def _matrix_of_rows(name: str, a: StandIn, out: Any, axis: Any) -> Value:
    if a.ndim != 2 or axis not in (1, -1):
        raise unknown_call("numpy", name)
    if np.asarray(out).dtype.kind not in "iuf" or hasattr(out, "iloc"):
        raise unknown(f"numpy.{name} of anything but an array of numbers")
    return as_array(a, out).matrix()


@_traces(np.sort)
def _sort(out: Any, a: StandIn, axis: Any = -1) -> Value:
    return row_statistics.in_order(_matrix_of_rows("sort", a, out, axis))


@_traces(np.cumsum)
def _cumsum(out: Any, a: StandIn, axis: Any = None) -> Value:
    return op("CumSum", _matrix_of_rows("cumsum", a, out, axis), np.int64(1))


@_traces(np.diff)
def _diff(out: Any, a: StandIn, *, axis: Any = -1, **ends: Any) -> Table:
    _matrix_of_rows("diff", a, np.asarray(a.example), axis)
    if ends:
        raise unknown(f"numpy.diff with {next(iter(ends))}")
    return (array(a)[:, 1:] - array(a)[:, :-1]).table  # type: ignore[no-any-return]


@_traces(np.insert)
def _insert(out: Any, arr: StandIn, obj: int, values: Any, axis: Any = None) -> Table:
    if arr.ndim != 2 or axis not in (1, -1) or np.ndim(obj) or out.shape[1] != arr.table.width + 1:
        raise unknown("numpy.insert of anything but one column")
    own = array(arr, out.dtype).table
    new = array(values) if isinstance(values, StandIn) else np.full_like(array(arr)[:, 0], values)
    order = np.insert(np.arange(own.width), obj, own.width)
    return Table.join([own, new.astype(out.dtype).table]).select(order)


@_traces(np.polyval)
def _polyval(out: Any, p: Any, x: StandIn) -> Table:
    result: Any = np.zeros_like(array(x))
    for coefficient in np.asarray(p):
        result = result * array(x) + coefficient
    return result.table  # type: ignore[no-any-return]


@_traces(np.count_nonzero)
def _count_nonzero(out: Any, a: Any, axis: Any = None, *, keepdims: bool = False) -> Value:
    return columnwise.reduced("sum", array(a) != 0, out, axis, skips_gaps=False)


@_traces(np.ptp)
def _range(out: Any, a: Any, axis: Any = None, *, keepdims: bool = False) -> Table:
    return (array(a).max(axis=axis) - array(a).min(axis=axis)).table  # type: ignore[no-any-return]


@_traces(np.average)
def _average(out: Any, a: Any, axis: Any = None, weights: Any = None) -> Table:
    return layers.weighted_mean(array(a), axis, weights).table  # type: ignore[no-any-return]


@_traces(np.isclose)
def _isclose(out: Any, a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Table:
    a, b = (array(x) if isinstance(x, StandIn) else x for x in (a, b))
    return ((abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b) | (a == b)).table  # type: ignore[no-any-return]


for _name, _operator in ("argmax", "ArgMax"), ("argmin", "ArgMin"):

    def _position(out: Any, a: StandIn, axis: Any = None, operator: str = _operator) -> Value:
        if a.ndim != 2 or axis not in (1, -1):
            raise across_rows(f"{operator.lower()} without axis=1")
        if hasattr(a.example, "iloc") or np.asarray(a.example).dtype.kind not in "iuf":
            raise unknown(f"{operator.lower()} of anything but an array of numbers")
        scores = a.table.matrix(a.example.dtype.name)
        best = op(operator, scores, axis=1, keepdims=False)
        # Like a label, a prediction's may differ within the bound of a tie.
        return best.seamless() if is_predicted(scores) else best

    _traces(getattr(np, _name))(_position)


def softmax(out: Any, x: Any, axis: Any = None) -> Table:
    """SciPy's."""
    scores = array(x)
    powers = np.exp(scores - np.max(scores, axis=axis, keepdims=True))
    return (powers / np.sum(powers, axis=axis, keepdims=True)).table  # type: ignore[no-any-return]


def _take(out: Any, a: Any, indices: StandIn, axis: Any = None) -> Table:
    is_of_rows = axis == 0 and np.ndim(examples(a)) == out.ndim == 2 and np.asarray(examples(a)).dtype.kind in "biuf"
    if (
        isinstance(a, Opaque)
        or (np.ndim(a) != 1 and not is_of_rows)
        or any("int" not in dtype for dtype in indices.table.dtypes)
    ):
        raise unknown("numpy.take of anything but a constant list, at integers")
    items = np.asarray(a)
    items = constants(items.tolist()) if items.dtype.kind in "OU" else items
    return Table.of(op("Gather", items, indices.tensor()))


def array(given: Any, dtype: Any = None, *, copy: Any = None) -> Any:
    """`numpy.array` and `numpy.asarray`. Of a list of columns, it has a row for each."""
    if isinstance(given, layers.Layers) and dtype is None:
        return given
    if not isinstance(given, StandIn):
        if all(isinstance(member, StandIn) and member.ndim == 2 for member in given):
            return layers.layers([array(member, dtype, copy=True) for member in given])
        return Transposed(array(np.column_stack(given), dtype))
    given = closed(given)
    out = np.array(given.example, dtype) if copy else np.asarray(given.example, dtype)
    return stand_in(out, as_array(given, out))


def _stack(side_by_side: Method, arrays: Any, axis: int = 0) -> Any:
    return array(list(arrays)) if axis == 0 else side_by_side(arrays, axis)


def _rows_of(tup: Any) -> Any:
    if any(np.ndim(member) != 1 for member in tup):
        raise across_rows("numpy.vstack of tables")
    return array(list(tup))


def _checking(name: str, along_rows: Method, a: Any, axis: Any = None, **options: Any) -> Any:
    if not options and is_batch_check(name, a, axis):
        return batch_check(name, a, getattr(np, name)(a.example, axis))
    return along_rows(a, axis, **options)


for _name in CHECKS:
    NUMPY_CALLS[getattr(np, _name)] = functools.partial(_checking, _name, NUMPY_CALLS[getattr(np, _name)])
NUMPY_CALLS[np.stack] = functools.partial(_stack, NUMPY_CALLS[np.stack])
NUMPY_CALLS[np.vstack] = _rows_of
NUMPY_CALLS[np.fix] = np.trunc
NUMPY_CALLS[np.isposinf] = lambda x: x == np.inf
NUMPY_CALLS[np.isneginf] = lambda x: x == -np.inf
NUMPY_CALLS[np.transpose] = lambda a: a.T
NUMPY_CALLS[np.shape] = lambda a: a.shape
NUMPY_CALLS[np.ndim] = lambda a: a.ndim


class _SideBySide:
    """`numpy.c_`."""

    def __getitem__(self, parts: Any) -> Any:
        return np.column_stack(parts if isinstance(parts, tuple) else [parts])


_OF_COLUMNS = ("average", *columnwise.REDUCTIONS, "std", "median", "nansum", "nanmean", "nanmin", "nanmax")

# What NumPy gives a stand-in no chance to override.
SWAPS: dict[str, Any] = {
    "array": functools.partial(array, copy=True),
    "asarray": array,
    "asanyarray": array,
    "take": traced(np.take, _take, "numpy.take"),
    **{name: layers.taking_lists(name) for name in _OF_COLUMNS},
    "c_": _SideBySide(),
}
