"""pandas' functions and constructors. Each takes pandas' result on the examples, and then pandas' arguments."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from tensord._graph import Table, Value, op, require
from tensord._trace import absent, categories, columnwise, dates, dummies, merging, pieces, time_index
from tensord._trace.array import Array, RecordList
from tensord._trace.cells import is_gap
from tensord._trace.frame import Frame, aligned
from tensord._trace.integers import Whole, marked
from tensord._trace.lengths import constant_columns, repeated
from tensord._trace.per_value import applying
from tensord._trace.refusals import across_rows, by_position, unknown
from tensord._trace.row_labels import RowLabels
from tensord._trace.stand_in import Opaque, StandIn, examples, holds_stand_in, stand_in, traced
from tensord._trace.tuples import TupleList, Tuples
from tensord.errors import ExportError

_DATA_FRAME = pd.DataFrame  # the class itself, also while its name is swapped


def _check_index(index: Any) -> None:
    if index is not None and not isinstance(index, RowLabels):
        raise by_position("an index other than that of the input")


def _series(out: Any, data: Any = None, index: Any = None, dtype: Any = None, name: Any = None) -> Table:
    _check_index(index)
    if not isinstance(data, StandIn):
        if np.ndim(examples(data)):
            raise by_position("a constant with a value for each row")
        return constant_columns(index.owner.table, out)
    return data.table if dtype is None else stand_in(pd.Series(data.example), data.table).astype(dtype).table


def _frame(
    out: Any, data: Any = None, index: Any = None, columns: Any = None, dtype: Any = None, copy: Any = None
) -> Table:
    _check_index(index)
    if isinstance(data, TupleList):
        data = data.tuples.frame.set_axis(out.columns, axis=1)
    elif type(data) is Array and type(data.example) is list and data.table.column(0).ragged:
        lists = require(data.tensor(), ~is_gap(data.cells()), "a list is missing, and pandas makes no row of that")
        data = Frame(out, pieces.expanded(out, lists).table)
    if isinstance(data, RecordList):
        fields = (absent.as_gaps(data.table.column(i)) for i in range(data.table.width))
        data = Frame(_DATA_FRAME(data.example), Table.join(map(Table.of, fields)))
    if isinstance(data, StandIn):
        is_relabelled = columns is not None and isinstance(data, Frame)
        table = data.reindex(columns=columns).table if is_relabelled else data.table
    elif isinstance(data, dict) and all(isinstance(x, StandIn) or np.ndim(x) == 0 for x in data.values()):
        like = next((x for x in data.values() if isinstance(x, StandIn)), None)
        rows, given = index.owner.table if like is None else like.table, [data.get(label) for label in out.columns]
        table = Table.join(
            [rows.select([]), *(x.table if isinstance(x, StandIn) else Table.of(repeated(rows, x)) for x in given)]
        )
    elif index is not None and not holds_stand_in(data) and np.ndim(data) == 0:
        return constant_columns(index.owner.table, out)
    else:
        raise unknown("a DataFrame of anything but a table, a constant or a dict of columns and constants")
    return table if dtype is None else columnwise.astype(Frame(out, table), out, dtype)


def _concat(
    out: Any,
    objs: Any,
    *,
    axis: Any = 0,
    keys: Any = None,
    ignore_index: bool = False,
    join: str = "outer",
    sort: bool = False,
    copy: Any = None,
) -> Table:
    parts = list(objs.values() if isinstance(objs, dict) else objs)
    if axis not in (1, "columns") or not all(isinstance(part, StandIn) for part in parts):
        raise across_rows("pandas.concat of anything but columns with axis=1")
    return Table.join([part.table for part in parts])


def _cut(
    out: Any,
    x: StandIn,
    bins: Any,
    right: bool = True,
    labels: Any = None,
    *,
    precision: int = 3,
    include_lowest: bool = False,
    duplicates: str = "raise",
    ordered: bool = True,
) -> Value:
    if isinstance(bins, pd.IntervalIndex):
        if bins.closed not in ("left", "right") or (bins.left[1:] != bins.right[:-1]).any():
            raise unknown("pandas.cut at intervals that do not follow on from each other")
        bins, right, labels, include_lowest = [bins.left[0], *bins.right], bins.closed == "right", None, False
    if np.ndim(bins) == 0:
        raise across_rows("pandas.cut with a number of bins, rather than their edges,")
    if np.asarray(bins).dtype.kind not in "iuf":
        raise unknown("pandas.cut at edges that are not numbers")
    if duplicates == "drop":
        bins = np.unique(bins)
    x.offer(bins)
    return categories.cut(x.tensor(), np.asarray(bins), right, include_lowest, labels)


class _Categorical(StandIn, stands_for=("Categorical",)):
    """It can be put in a frame, or give its codes."""

    @property
    def codes(self) -> Any:
        return pd.Series(self).cat.codes.to_numpy()


def _categorical(values: StandIn, categories: Any = None, ordered: bool = False) -> Any:
    series: Any = pd.Series(values)
    column = series.astype(pd.CategoricalDtype(categories, ordered))
    return stand_in(column.example.array, column.table)


def _to_numeric(out: Any, arg: StandIn, errors: str = "raise", downcast: Any = None) -> Value:
    """pandas' own parser rounds long numbers differently, by an ulp or so."""
    if downcast:
        raise ExportError("downcast chooses the dtype by the values in the batch: name the dtype with astype")
    x = arg.cells()
    if not x.is_text:
        return x.value  # type: ignore[no-any-return]
    if errors not in ("raise", "coerce"):
        raise unknown(f"pandas.to_numeric with errors={errors!r}")
    text = op("Where", is_gap(x), "", x.value)
    # pandas takes white space around digits, but not alone or around "inf"; nor does it read "nan".
    is_unread = op("RegexFullMatch", text, pattern=r"(?is)[\t-\r ]+|[\t-\r ].*inf.*|.*inf.*[\t-\r ]|.*nan.*")
    if errors == "coerce":
        text = op("Where", is_unread, "", text)
    else:
        text = require(text, ~is_unread, "to_numeric cannot read this text")
    unread = {"invalid_value" if errors == "coerce" else "default_value": "NaN"}
    is_integer = op("RegexFullMatch", text, pattern=r"\s*[-+]?0*1?[0-9]{1,19}\s*")
    whole = Whole(op("ParseNumber", op("Where", is_integer, text, "0"), dtype="int64"), is_integer)
    return marked(op("ParseNumber", text, dtype="float64", **unread).approximate(), whole)


@contextlib.contextmanager
def filling_empty_frames() -> Iterator[None]:
    """`features = pandas.DataFrame()` is real, and turns into a stand-in when it is given its first column.

    A real frame also aligns a stand-in with itself.
    """
    original = _DATA_FRAME.__setitem__

    def set_item(frame: Any, key: Any, value: Any) -> None:
        if not isinstance(value, Opaque):
            return original(frame, key, value)  # type: ignore[no-any-return]
        if frame.shape != (0, 0):
            raise by_position("a DataFrame with rows of its own")
        vars(frame).clear()
        object.__setattr__(frame, "__class__", Frame)
        frame.__init__(_DATA_FRAME(), Table(()))
        frame[key] = value
        return None

    def align(frame: Any, other: Any, join: str = "outer", axis: Any = None, **options: Any) -> Any:
        if not isinstance(other, Opaque):
            return super(_DATA_FRAME, frame).align(other, join, axis, **options)
        return aligned(frame, other, join, axis, options.get("fill_value", np.nan))

    _DATA_FRAME.__setitem__, _DATA_FRAME.align = set_item, align
    try:
        yield
    finally:
        _DATA_FRAME.__setitem__ = original
        if "align" in vars(_DATA_FRAME):  # it is inherited, and a trace inside this one may have taken it away
            del _DATA_FRAME.align


@contextlib.contextmanager
def vectorizing() -> Iterator[None]:
    """The method is swapped, since a function is mostly vectorized long before it is traced."""
    original = np.vectorize.__call__

    def call(vectorize: np.vectorize, /, *args: Any, **kwargs: Any) -> Any:
        return (applying.vectorized if holds_stand_in((args, kwargs)) else original)(vectorize, *args, **kwargs)

    np.vectorize.__call__ = call  # type: ignore[method-assign]
    try:
        yield
    finally:
        np.vectorize.__call__ = original  # type: ignore[method-assign]


_CALLS: dict[str, Any] = {
    "Series": _series,
    "DataFrame": _frame,
    "concat": _concat,
    "cut": _cut,
    "to_datetime": dates.to_datetime,
    "DatetimeIndex": time_index.of_column,
    "to_timedelta": dates.to_timedelta,
    "to_numeric": _to_numeric,
    **dict.fromkeys(("isna", "isnull"), lambda out, obj: columnwise.isna(obj, out)),
    **dict.fromkeys(("notna", "notnull"), lambda out, obj: columnwise.notna(obj, out)),
}


def _json_normalize(data: Any) -> Any:
    """No input holds a dict, so there is nothing to flatten."""
    if not isinstance(data, RecordList) or any(isinstance(cell, dict) for cell in data.example[0].values()):
        raise unknown("pandas.json_normalize of anything but a list of dicts that hold no dicts")
    return pd.DataFrame(data)


def _series_or_tuples(series: Any, data: Any = None, index: Any = None, *args: Any, **kwargs: Any) -> Any:
    if not isinstance(data, TupleList) or args or kwargs:
        return series(data, index, *args, **kwargs)
    _check_index(index)
    return Tuples(data.tuples.frame, tuple)


def _factorize(*_: Any, **__: Any) -> NoReturn:
    raise across_rows("pandas.factorize")


def _qcut(*_: Any, **__: Any) -> NoReturn:
    raise across_rows("pandas.qcut")


SWAPS: dict[str, Any] = {name: traced(getattr(pd, name), call, f"pandas.{name}") for name, call in _CALLS.items()}
SWAPS["Series"] = functools.partial(_series_or_tuples, SWAPS["Series"])
SWAPS["json_normalize"] = _json_normalize
SWAPS["factorize"] = _factorize
SWAPS |= {"Categorical": _categorical, "qcut": _qcut, "get_dummies": dummies.get_dummies, "merge": merging.merge}
