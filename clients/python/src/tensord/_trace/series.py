"""The stand-in for a pandas Series, and what it shares with that for a DataFrame."""

import collections
import functools
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from tensord._graph import Table, Value, op
from tensord._graph.patterns import can_match_empty, to_re2, to_re2_test, to_rewrite
from tensord._trace import categories, columnwise, dummies, merging
from tensord._trace.array import as_array
from tensord._trace.batch_checks import batch_check, is_batch_check
from tensord._trace.cells import (
    Cells,
    constants,
    fitting,
    gathered,
    is_gap,
    is_missing,
    keeping_integers,
    looked_up,
    pick,
    positions,
)
from tensord._trace.dates import Dates, Periods
from tensord._trace.integers import is_mixed, mixed, whole_of
from tensord._trace.lengths import Measurable
from tensord._trace.open_columns import closed, placeholders
from tensord._trace.per_value import applying
from tensord._trace.picked_rows import assigned_under, is_mask, picked
from tensord._trace.refusals import across_rows, by_position, picks_rows, unknown, unknown_call
from tensord._trace.row_labels import RowLabels
from tensord._trace.spelt_numbers import with_spelt_numbers
from tensord._trace.stand_in import (
    BINARY,
    ORDERINGS,
    Opaque,
    StandIn,
    applied,
    dtypes_of,
    elementwise,
    examples,
    method,
    stand_in,
)
from tensord._trace.strings import Strings
from tensord.errors import ExportError

_NAMED_OPERATORS = BINARY | ORDERINGS | {"div": np.divide, "divide": np.divide}
_NAMED_OPERATORS |= {"subtract": np.subtract, "multiply": np.multiply}


def replacing(x: Cells, pairs: Mapping[Any, Any], example: Any) -> Value:
    pairs = {old: new for old, new in pairs.items() if pd.isna(old) or isinstance(old, str) == x.is_text}
    if not pairs:
        return x.value  # type: ignore[no-any-return]
    ids, used = positions(x, list(pairs))
    news = [list(pairs.values())[i] for i in used]
    is_known, table = ids < len(used), constants([*news, news[0]])
    if x.is_text and all(map(pd.isna, news)):
        return pick(Cells(is_known), Cells(None), x)
    if x.is_text and table.dtype != object:
        left = (cell for cell in np.asarray(example, object).flat if isinstance(cell, str) and cell not in pairs)
        return with_spelt_numbers(x, op("Gather", constants([*news, None]), ids), is_known, left)
    if x.is_text or table.dtype == object:
        return pick(Cells(is_known), Cells(op("Gather", table, ids)), x)
    if x.dtype.kind == "f" and not is_mixed(x.value):
        return pick(Cells(is_known), Cells(op("Gather", table.astype(x.value.dtype), ids)), x)
    if all(map(pd.isna, news)):
        return keeping_integers(Cells(is_known), Cells(None), x)
    news = [fitting(new, x) for new in news]
    return keeping_integers(Cells(is_known), Cells(gathered([*news, news[0]], ids)), x)


def _replacing_patterns(x: Cells, pairs: Mapping[Any, Any]) -> Value:
    """Each pattern is looked for in the text as it was, and replaced in what the earlier ones left."""
    if not all(isinstance(old, str) for old in pairs):
        raise unknown("replace with regex=True and anything but texts to look for")
    result: Value = x.value
    for old, new in pairs.items() if x.is_text else ():
        is_found = op("RegexFullMatch", x.value, pattern=to_re2_test(old, 0, "search")) & ~is_gap(x)
        if isinstance(new, str):
            options = {"rewrite": to_rewrite(old, 0, new), "every_empty": can_match_empty(old, 0) or None}
            new = op("RegexReplace", result, pattern=to_re2(old, 0), **options)
        result = pick(Cells(is_found & ~is_gap(Cells(result))), Cells(new), Cells(result))
    return result


def _to_numpy(x: StandIn, out: Any, dtype: Any = None, copy: bool = False, na_value: Any = None) -> Table | Value:
    whole = whole_of(*x.cells()) if x.ndim == 1 and dtype is None and out.dtype.kind in "iuf" else None
    return mixed(whole, x.tensor()) if whole and whole.rows is not None else as_array(x, out)


def _clip(x: StandIn, out: Any, lower: Any = None, upper: Any = None, *, axis: Any = None) -> Table:
    if x.ndim == 2 and axis in (0, "index") and any(np.ndim(examples(bound)) for bound in (lower, upper)):
        raise unknown("clip of a frame with a bound for each row (clip each column)")
    return columnwise.clip(x, out, lower, upper)


class Labelled(Measurable):
    clip = method(_clip, "clip")
    isin = method(columnwise.isin)
    isna = isnull = method(columnwise.isna)
    notna = notnull = method(columnwise.notna)
    round = __round__ = method(columnwise.round_to, "round")
    copy = method(lambda x, out, deep=True: x.table, "copy")
    infer_objects = method(columnwise.same_columns, "infer_objects")
    _as_array = method(_to_numpy, "to_numpy")
    empty = False  # a record is there

    def to_numpy(self, dtype: Any = None, copy: bool = False, na_value: Any = None) -> Any:
        x: Any = closed(self if is_missing(na_value) else self.fillna(na_value))
        return x._as_array(dtype, copy, **({} if na_value is None else {"na_value": na_value}))

    @property
    def values(self) -> Any:
        return self.to_numpy()

    @property
    def index(self) -> RowLabels:
        return RowLabels(self)

    @property
    def dtypes(self) -> Any:
        return self.example.dtypes

    def __getattr__(self, name: str) -> Any:
        if name in _NAMED_OPERATORS or (name.startswith("r") and name[1:] in _NAMED_OPERATORS):
            return functools.partial(self._operator, name)
        if name in ("progress_apply", "progress_map") and hasattr(self.example, name):  # which tqdm adds
            return getattr(self, name.removeprefix("progress_"))
        if is_batch_check(name, self, 0):
            return lambda: batch_check(name, self, getattr(self.example, name)())
        return super().__getattr__(name)

    def _operator(self, name: str, other: Any, axis: Any = None, fill_value: Any = None) -> Any:
        if fill_value is not None:
            if not isinstance(other, Labelled):
                raise unknown(f"{name} with fill_value and a constant (use fillna)")
            result = self.fillna(fill_value)._operator(name, other.fillna(fill_value), axis)
            of_two_gaps = name == "ne" if name in ORDERINGS else np.nan  # they are not filled
            return result.mask(self.isna() & other.isna(), of_two_gaps)
        options = {} if axis is None else {"axis": axis}
        down_rows = axis in (0, "index", "rows")
        if down_rows and not isinstance(other, StandIn) and np.ndim(other):
            raise by_position("a constant with a value for each row")
        if name not in _NAMED_OPERATORS:
            reflected: Any = _NAMED_OPERATORS[name[1:]]
            return applied(reflected, lambda a, b: getattr(b, name)(a, **options), other, self, down_rows=down_rows)
        ufunc: Any = _NAMED_OPERATORS[name]
        return applied(ufunc, lambda a, b: getattr(a, name)(b, **options), self, other, down_rows=down_rows)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def convert_dtypes(self, *_: Any, **__: Any) -> NoReturn:
        raise ExportError("convert_dtypes chooses each dtype by the values in the batch: name the dtypes with astype")

    def abs(self) -> Any:
        return np.abs(self)

    def pipe(self, function: Any, *args: Any, **kwargs: Any) -> Any:
        return function(self, *args, **kwargs)

    def transform(self, func: Any) -> Any:
        if isinstance(func, np.ufunc):
            return func(self)
        if not callable(func):
            raise unknown("transform with anything but a function")
        return self.apply(func)

    def where(self, cond: Any, other: Any = np.nan, *, inplace: bool = False, axis: Any = 0) -> Any:
        if axis not in (0, "index", None) and isinstance(other, StandIn):
            raise across_rows("where with a column laid along the rows")
        cond, other = (given(self) if callable(given) else given for given in (cond, other))
        if isinstance(other, StandIn):
            _check_not_widened(self.example.dtype, dtypes_of(other.example)[0])
        options = {"axis": axis} if np.ndim(examples(other)) == 1 and self.ndim == 2 else {}
        out = self.example.where(examples(cond), examples(other), **options)
        table = elementwise(out, columnwise.kept, cond, self, other, down_rows=True, picks=True)
        if not inplace:
            return stand_in(out, table)
        self.write(table, lambda x: x.where(examples(cond), examples(other), inplace=True, **options))
        return None

    def mask(self, cond: Any, other: Any = np.nan, **options: Any) -> Any:
        return self.where(~(cond(self) if callable(cond) else cond), other, **options)

    def _assign_where(self, mask: StandIn, value: Any) -> None:
        out = self.example.copy()
        out[mask.example] = examples(value)
        table = elementwise(out, columnwise.assigned, mask, value, self, down_rows=True, picks=True)
        self.write(table, lambda example: example.__setitem__(mask.example, examples(value)))

    @method
    def reset_index(self, out: Any, *, drop: bool = False) -> Table:
        return self.table if drop else Table.join([*(key.table for key in self.index.keys), self.table])

    @method
    def fillna(self, out: Any, value: Any) -> Table:
        if (dummy := dummies.filled(self, value)) is not None:
            return dummy.table
        return elementwise(out, columnwise.filled, self, value, picks=True)

    @method
    def replace(self, out: Any, to_replace: Any = None, value: Any = ..., *, regex: Any = False) -> Table:
        if not isinstance(regex, bool):
            to_replace, regex = regex, True
        if value is ...:
            pairs = dict(to_replace)
        else:
            olds = to_replace if isinstance(to_replace, (list, tuple)) else [to_replace]
            pairs = dict(zip(olds, value if isinstance(value, (list, tuple)) else [value] * len(olds), strict=True))
        if regex:
            return elementwise(out, lambda _, x: _replacing_patterns(x, pairs), self, picks=True)
        if self.ndim == 1 and placeholders(self.table) and not any(is_missing(old) or old in (0, 1) for old in pairs):
            return self.table
        self.offer(list(pairs))
        return elementwise(out, lambda _, x: replacing(x, pairs, self.example), self, picks=True)


class Series(Labelled, stands_for=("Series",)):
    to_frame = method(lambda x, out, name=None: x.table, "to_frame")
    squeeze = method(columnwise.same_columns, "squeeze")
    tolist = to_list = method(columnwise.same_columns, "tolist")

    @property
    def dtype(self) -> Any:
        return self.example.dtype

    @property
    def name(self) -> Any:
        return self.example.name

    @name.setter
    def name(self, name: Any) -> None:
        self.become(self.rename(name))

    @property
    def dt(self) -> Dates | Periods:
        return Dates(self) if self.cells().is_time else Periods(self)

    @property
    def cat(self) -> "Categories":
        return Categories(self)

    @property
    def loc(self) -> "Series":
        return self

    def __getitem__(self, key: Any) -> Any:
        if is_mask(key):
            return picked(self, key)
        raise picks_rows("picking rows")

    def __setitem__(self, key: Any, value: Any) -> None:
        if not isinstance(key, StandIn) or key.example.dtype.kind != "b":
            raise by_position("assigning to picked rows")
        self._assign_where(key, assigned_under(key, value))

    @method
    def rename(self, out: Any, index: Any) -> Table:
        return self.table

    @method
    def astype(self, out: Any, dtype: Any, *, copy: Any = None, errors: str = "raise") -> Table:
        """A value that cannot be converted is refused whatever `errors` says, since it would change its whole batch."""
        if (dummy := dummies.cast(self, dtype)) is not None:
            return dummy.table
        asked = pd.api.types.pandas_dtype(dtype)
        if not isinstance(asked, pd.CategoricalDtype) or asked.categories is not None:
            return columnwise.astype(self, out, dtype)
        if not self.cells().is_category:
            categories.mark_by_batch(self.tensor())
        return self.table

    def dropna(self) -> Any:
        return picked(self, self.notna(), unknown_call("Series", "dropna"))

    def combine(self, other: Any, func: Any) -> Any:
        if not isinstance(other, Series) and (isinstance(other, Opaque) or not np.isscalar(other)):
            raise by_position("combine with rows of its own")
        return applying.combined(self, other, func)

    def combine_first(self, other: Any) -> Any:
        if not isinstance(other, Series):
            raise by_position("combine_first with rows of its own")
        return self.fillna(other)

    def case_when(self, caselist: Any) -> Any:
        result = self
        for condition, new in reversed(caselist):
            result = result.mask(*(given(self) if callable(given) else given for given in (condition, new)))
        return result

    def _compared(self, name: str, other: Any) -> Any:
        """Categories have an order of their own."""
        x = self.cells()
        if not x.is_category or isinstance(other, Opaque):
            return getattr(Labelled, name)(self, other)
        out = getattr(self.example, name)(other)
        answers = getattr(pd.Series(x.dtype.categories, dtype=x.dtype), name)(other).tolist()
        return stand_in(out, op("Gather", np.array([*answers, False]), categories.codes(x, -1).cast("int64")))

    __lt__, __le__ = functools.partialmethod(_compared, "__lt__"), functools.partialmethod(_compared, "__le__")
    __gt__, __ge__ = functools.partialmethod(_compared, "__gt__"), functools.partialmethod(_compared, "__ge__")

    def between(self, left: Any, right: Any, inclusive: Any = "both") -> Any:
        above = self.ge if inclusive in ("both", "left") else self.gt
        below = self.le if inclusive in ("both", "right") else self.lt
        return above(left) & below(right)

    def apply(self, func: Any, args: tuple[Any, ...] = (), **kwargs: Any) -> Any:
        if isinstance(func, np.ufunc):  # pandas gives it the whole column
            return func(self, *args, **kwargs)
        return (
            applying.mapped(self, func, extra=(args, kwargs)) if callable(func) and func is not len else self.map(func)
        )

    def map(self, arg: Any, na_action: Any = None) -> Any:
        if arg is len:
            return self.str.len()
        if callable(arg):
            return applying.mapped(self, arg, skips_gaps=bool(na_action))
        if isinstance(arg, Opaque):
            raise across_rows("map with a column")
        default = None
        if isinstance(arg, collections.defaultdict) and arg.default_factory:
            default = arg.default_factory()
        elif isinstance(arg, collections.Counter):
            default = 0
        elif hasattr(arg, "__missing__"):
            raise unknown("map with a dict that computes what it lacks")
        out = self.example.map(arg.copy() if isinstance(arg, dict) else arg, na_action=na_action)
        if self.cells().is_time and default is None and not na_action and pd.Series(arg).index.dtype.kind == "M":
            return stand_in(out, merging.mapped([self], arg))
        pairs = dict(arg.items())
        if categories.holds_codes(self.dtype):
            places = {interval: i for i, interval in enumerate(self.dtype.categories)}
            if not all(isinstance(key, pd.Interval) for key in pairs):
                raise unknown("map of intervals with keys that are not intervals")
            pairs = {places[key]: new for key, new in pairs.items() if key in places}
        else:
            self.offer(list(pairs))
        result = looked_up(self.cells(), list(pairs), list(pairs.values()), default)
        if na_action:
            result = keeping_integers(Cells(is_gap(self.cells())), Cells(None), Cells(result))
        return stand_in(out, result)

    @property
    def str(self) -> Strings:
        return Strings(self)


class Labels(Labelled, stands_for=("Index",)):
    """What `index.map` and the fields of a DatetimeIndex give."""

    astype = method(columnwise.astype)

    def map(self, mapper: Any, na_action: Any = None) -> StandIn:
        result = Series(self.example.to_series().reset_index(drop=True), self.table).map(mapper, na_action)
        out = self.example.map(mapper, na_action)
        if out.dtype.kind in "iu" and out.dtype != result.dtype:  # an Index keeps its narrow integers
            result = result.astype(out.dtype)
        return stand_in(out, result.table)


class Categories(Opaque):
    def __init__(self, series: Series) -> None:
        super().__init__(series.example.cat)
        self._cells = series.cells()

    @property
    def codes(self) -> StandIn:
        out = self.example.codes
        return stand_in(out, categories.codes(self._cells, -1).cast(out.dtype.name))

    @property
    def categories(self) -> Any:
        categories.check_fixed(self._cells)
        return self.example.categories

    @method
    def set_categories(self, out: Any, new_categories: Any, ordered: Any = None) -> Value:
        return categories.restricted(self._cells, out.dtype)

    @method
    def add_categories(self, out: Any, new_categories: Any) -> Value:
        return self._cells.value  # type: ignore[no-any-return]

    @method
    def reorder_categories(self, out: Any, new_categories: Any, ordered: Any = None) -> Value:
        categories.check_fixed(self._cells)
        return categories.restricted(self._cells, out.dtype)

    @method
    def rename_categories(self, out: Any, new_categories: Any) -> Value:
        categories.check_fixed(self._cells)
        names = list(out.dtype.categories)
        return looked_up(Cells(categories.codes(self._cells, -1)), range(len(names)), names)


def _check_not_widened(own: np.dtype[Any], other: np.dtype[Any]) -> None:
    """pandas widens a column only if some row of the batch is replaced, and later arithmetic wraps if it does not."""
    if own.kind in "iu" and other.kind in "iu" and own.itemsize < other.itemsize:
        raise ExportError(
            f"where or mask of {own} with {other} has either dtype, depending on the other rows of the batch. "
            f'Put astype("{other}") before it'
        )
