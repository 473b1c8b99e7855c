"""The stand-in for a pandas DataFrame."""

import functools
import inspect
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from tensord._graph import Table, Value
from tensord._trace import along_columns, columnwise, dummies, merging, row_statistics
from tensord._trace.array import RecordList, Transposed, is_all_rows
from tensord._trace.batch_checks import batch_check, is_batch_check
from tensord._trace.expressions import evaluated
from tensord._trace.lengths import is_all_gaps, repeated
from tensord._trace.memory import replaced
from tensord._trace.open_columns import UNFIXED, closed, openness, placeholders
from tensord._trace.per_value import applying
from tensord._trace.picked_rows import PickedLabels, assigned_under, is_mask, picked, with_other_rows
from tensord._trace.refusals import across_rows, by_position, picks_rows, unknown, unknown_call
from tensord._trace.row_labels import as_column, note_keys
from tensord._trace.series import Labelled
from tensord._trace.stand_in import Opaque, StandIn, elementwise, examples, holds_stand_in, method, stand_in
from tensord.errors import ExportError

_OF_ROWS = (np.sum, np.mean, np.min, np.max, np.std, np.var, np.median, np.prod)


def _kept_columns(frame: "Frame", out: Any, *_: Any, **options: Any) -> Table:
    if "columns" not in options and options.get("axis") not in (1, "columns"):
        raise picks_rows("picking rows")
    return _by_label(frame, out)


def _by_label(frame: "Frame", out: Any, *_: Any, **__: Any) -> Table:
    return frame.table.select([frame.columns.get_loc(label) for label in out.columns])


def _renamed(
    frame: "Frame",
    out: Any,
    mapper: Any = None,
    *,
    index: Any = None,
    columns: Any = None,
    axis: Any = None,
    errors: Any = None,
) -> Table:
    names = mapper if columns is None else columns
    is_open = isinstance(names, Mapping) and not openness(frame.table.graph).sample_is_batch
    if is_open and any(dummies.could_have(frame, label) for label in names):
        raise ExportError(UNFIXED)
    return frame.table


def _records(frame: "Frame", orient: str = "dict") -> RecordList:
    if orient != "records":
        raise across_rows('to_dict, but for orient="records",')
    if any(dtype.kind in "mM" for dtype in frame.dtypes):
        raise unknown("to_dict of times")
    x = closed(frame)
    return RecordList(x.example.to_dict("records"), x.table)


class Frame(Labelled, stands_for=("DataFrame",)):
    drop = method(_kept_columns, "drop")
    sort_index = method(_kept_columns, "sort_index")
    select_dtypes = method(_by_label, "select_dtypes")
    filter = method(lambda x, out, items=None, like=None, regex=None, axis=None: _by_label(x, out), "filter")
    rename = method(_renamed, "rename")
    set_axis = method(lambda x, out, labels, *, axis: x.table, "set_axis")
    merge, join, to_dict = merging.merge, merging.join, _records
    add_prefix = method(lambda x, out, prefix: x.table, "add_prefix")
    add_suffix = method(lambda x, out, suffix: x.table, "add_suffix")
    squeeze = method(lambda x, out, axis=None: x.table, "squeeze")

    @property
    def columns(self) -> Any:
        return self.example.columns

    @property
    def loc(self) -> "_Indexer":
        return _Indexer(self, "loc")

    @property
    def iloc(self) -> "_Indexer":
        return _Indexer(self, "iloc")

    def __getattr__(self, name: str) -> Any:
        if name in columnwise.REDUCTIONS or name in row_statistics.STATISTICS:
            return functools.partial(self._reduce, name)
        if name in along_columns.METHODS:
            return functools.partial(self._along_columns, name)
        if not name.startswith("_") and not hasattr(type(self.example), name) and name in self.columns:
            return self[name]
        return super().__getattr__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "columns":
            self.become(Frame(self.example.set_axis(value, axis=1), self.table))
        elif name == "index" and isinstance(value, StandIn):
            self.set_index(value, inplace=True)
        elif name in self.columns:
            self[name] = value
        else:
            raise unknown(f"setting DataFrame.{name}")

    def _reduce(self, name: str, axis: Any = 0, *, numeric_only: bool = False, **options: Any) -> Any:
        x = self.select_dtypes(["number", "bool"]) if numeric_only else self
        out = getattr(x.example, name)(axis=axis, **options)
        if axis in (1, "columns") and not options and (folded := along_columns.folded(name, x)) is not None:
            return stand_in(out, folded.table)
        if not options and is_batch_check(name, x, axis):
            return batch_check(name, x, out)
        skipna, fewest = options.pop("skipna", True), options.pop("min_count", 0)
        if others := options.keys() - {"ddof", "dropna"}:
            raise unknown(f"{name} with {others.pop()}")
        result: Any = stand_in(out, row_statistics.of_rows(name, x, out, axis, skipna, **options))
        return result.where(x.count(axis=1) >= fewest) if fewest else result

    def _along_columns(self, name: str, *, axis: Any = 0) -> Any:
        if axis not in (1, "columns"):
            raise unknown_call("DataFrame", name)
        out, columns = getattr(self.example, name)(axis=1), along_columns.METHODS[name]([x for _, x in self.items()])
        return Frame(out, Table.join(x.astype(dtype).table for x, dtype in zip(columns, out.dtypes, strict=True)))

    def quantile(self, q: Any = 0.5, axis: Any = 0) -> StandIn:
        out = self.example.quantile(q, axis)
        return stand_in(out, row_statistics.of_rows("quantile", self, out, axis, True, q=q))

    def agg(self, func: Any, axis: Any = 0) -> Any:
        if axis not in (1, "columns"):
            raise across_rows("agg without axis=1")
        if isinstance(func, list):
            names = self.example.agg(func, axis=1).columns
            return pd.concat([self.agg(one, axis=1) for one in func], axis=1, keys=names)
        if isinstance(separator := getattr(func, "__self__", None), str) and func.__name__ == "join":
            return functools.reduce(lambda text, more: text + separator + more, (x for _, x in self.items()))
        return getattr(self, func)(axis=1) if isinstance(func, str) else self.apply(func, axis=1)

    aggregate = agg

    @property
    def T(self) -> Transposed:
        return Transposed(self.copy())

    def transpose(self) -> Transposed:
        return self.T

    def update(self, other: Any) -> None:
        if not isinstance(other, StandIn):
            raise by_position("update with rows of its own")
        for label, column in (other.to_frame() if other.ndim == 1 else other).items():
            if label in self.columns:
                self[label] = column.fillna(self[label])

    def round(self, decimals: Any = 0) -> Any:
        if not isinstance(decimals, Mapping):
            return super().round(decimals)
        return self._each(lambda label, column: column.round(decimals[label]) if label in decimals else column)

    def keys(self) -> Any:
        return self.columns

    def get(self, key: Any, default: Any = None) -> Any:
        if dummies.could_have(self, key):
            return self.reindex(columns=[key], fill_value=default)[key]
        return self[key] if key in self.columns else default

    def reindex(self, labels: Any = None, *, columns: Any = None, axis: Any = None, fill_value: Any = np.nan) -> Any:
        if columns is None and axis not in (1, "columns"):
            raise picks_rows("picking rows")
        out = self.example.reindex(columns=labels if columns is None else columns, fill_value=fill_value)
        tables = [self.table.select([])]
        for i, label in enumerate(out.columns):
            if label in self.columns:
                tables.append(self.table.select([self.columns.get_loc(label)]))
            elif (dummy := dummies.added(self, label, fill_value)) is not None:
                out.isetitem(i, out.iloc[:, i].astype(dummy.dtype))
                tables.append(Table.of(dummy))
            else:
                tables.append(Table.of(repeated(self.table, out.iloc[0, i])))
        return Frame(out, Table.join(tables))

    def align(self, other: Any, join: str = "outer", axis: Any = None, *, fill_value: Any = np.nan) -> tuple[Any, Any]:
        return aligned(self, other, join, axis, fill_value)

    def set_index(self, keys: Any, *, drop: bool = True, inplace: bool = False) -> Any:
        labels = keys if isinstance(keys, list) else [keys]
        columns = [as_column(key) if isinstance(key, Opaque) else self[key] for key in labels]
        out = self.example.set_index(examples(keys), drop=drop)
        result = Frame(out, _by_label(self, out))
        note_keys(out.index, columns)
        return self.become(result) if inplace else result

    def eval(self, expr: str, *, inplace: bool = False, engine: Any = None) -> Any:
        caller = sys._getframe(1)
        result = evaluated(self, expr, {**caller.f_globals, **caller.f_locals})
        return self.become(result) if inplace else result

    def dot(self, other: Any) -> StandIn:
        out = self.example.dot(examples(other))
        weights = other.reindex(self.columns) if hasattr(other, "reindex") else other
        return stand_in(out, np.dot(self.to_numpy(), np.asarray(weights)).table)

    __matmul__ = dot

    def combine_first(self, other: Any) -> Any:
        if not isinstance(other, Frame) or not other.columns.equals(self.columns):
            raise unknown("combine_first with anything but a frame of the same columns")
        return self._each(lambda label, column: column.combine_first(other[label]))

    def replace(self, to_replace: Any = None, value: Any = ..., *, inplace: bool = False, regex: Any = False) -> Any:
        if not isinstance(regex, bool):
            to_replace, regex = regex, True
        is_nested = isinstance(to_replace, Mapping) and any(isinstance(x, Mapping) for x in to_replace.values())
        given = [] if value is ... else [value]
        by_column = is_nested or (isinstance(to_replace, Mapping) and bool(given))
        if not by_column and not placeholders(self.table):
            return super().replace(to_replace, *given, inplace=inplace, regex=regex)

        def change(label: Any, column: Any) -> Any:
            if not by_column:
                return column.replace(to_replace, *given, regex=regex)
            new = [value[label]] if isinstance(value, Mapping) and label in value else given
            return column.replace(to_replace[label], *new, regex=regex) if label in to_replace else column

        result = self._each(change)
        if not inplace:
            return result
        return self.write(result.table, lambda x: x.replace(to_replace, *given, inplace=True, regex=regex))

    def __iter__(self) -> Iterator[Any]:
        yield from self.columns

    def __contains__(self, label: Any) -> bool:
        return label in self.columns

    def iterrows(self, *_: Any, **__: Any) -> Iterator[Any]:
        return Opaque.__iter__(self)

    itertuples = iterrows

    def items(self) -> Iterator[tuple[Any, Any]]:
        return ((label, stand_in(x, self.table.select([i]))) for i, (label, x) in enumerate(self.example.items()))

    def __getitem__(self, key: Any) -> Any:
        if is_mask(key):
            return picked(self, key)
        if isinstance(key, Frame):
            return self.where(key)
        if holds_stand_in(key) or isinstance(key, slice):
            raise picks_rows("picking rows")
        return self.loc[:, key]

    def __setitem__(self, key: Any, value: Any) -> None:
        if type(key) is list and not key:
            return
        if isinstance(key, StandIn):
            self._assign_where(key, value)
            return
        value = with_other_rows(as_column(value))
        if not isinstance(value, Opaque) and isinstance(value, pd.Series) and value.empty and value.dtype == float:
            value = np.nan
        order = self._columns_after(key, value)
        labels = list(key) if pd.api.types.is_list_like(key) else [key]
        if isinstance(value, StandIn):
            columns = value.table
        elif pd.api.types.is_list_like(key) and isinstance(value, (tuple, list)) and len(value) == len(labels):
            columns = Table.join(
                x.table if isinstance(x, StandIn) else Table.of(repeated(self.table, x)) for x in value
            )
        elif np.ndim(value) == 0 and self.table.parts:
            columns = Table.join(Table.of(self._constant(label, value)) for label in labels)
        else:
            raise by_position("a constant with a value for each row")
        if len(labels) == columns.width == order.count(labels[0]) == 1 and len(order) <= self.table.width + 1:
            table = self.table.with_column(order.index(labels[0]), columns)
        else:
            sources = {label: i for i, label in enumerate(self.columns.tolist())}
            sources |= {label: self.table.width + i for i, label in enumerate(labels)}
            table = Table.join([self.table, columns]).select([sources[label] for label in order])
        self.write(table, lambda example: example.__setitem__(key, examples(value)))

    def _columns_after(self, key: Any, value: Any) -> list[Any]:
        """Their labels, once `key` is assigned. One column needs no trial on a copy, which is slow in a wide frame."""
        labels: list[Any] = self.columns.tolist()
        if isinstance(key, (str, int)) and key in labels and isinstance(value, StandIn) and value.ndim == 1:
            return labels
        out = self.example.copy()
        out[key] = examples(value)
        return list(out.columns.tolist())

    def _constant(self, label: Any, value: Any) -> Value:
        """Code gives 0 to a dummy only where the batch lacks it. If it does so everywhere, the proof shows that."""
        may_fill = label not in self.columns and type(value) in (int, float, bool) and value == 0
        if may_fill and (dummy := dummies.added(self, label, value)) is not None:
            return dummy.cast(np.asarray(value).dtype)
        return repeated(self.table, value)

    def __delitem__(self, label: Any) -> None:
        self.drop(columns=label, inplace=True)

    def pop(self, item: Any) -> Any:
        column = self[item]
        del self[item]
        return column

    def insert(self, loc: int, column: Any, value: Any) -> None:
        order = self.columns.insert(loc, column)
        self[column] = value
        self.become(self[order])

    def assign(self, /, **columns: Any) -> Any:
        result = self.copy()
        for label, value in columns.items():
            result[label] = value(result) if callable(value) else value
        return result

    def _each(self, change: Any) -> Any:
        columns = [change(label, column) for label, column in self.items()]
        if not all(isinstance(column, StandIn) and column.ndim == 1 for column in columns):
            raise across_rows("a function that does not give a column for each column")
        out = self.example.copy()
        for i, column in enumerate(columns):
            out.isetitem(i, column.example)
        return Frame(out, Table.join([self.table.select([]), *(column.table for column in columns)]))

    def astype(self, dtype: Any, *, copy: Any = None, errors: str = "raise") -> Any:
        if isinstance(dtype, (Mapping, pd.Series)):
            return self._each(lambda label, column: column.astype(dtype[label]) if label in dtype else column)
        if isinstance(pd.api.types.pandas_dtype(dtype), pd.CategoricalDtype) or placeholders(self.table):
            return self._each(lambda _, column: column.astype(dtype))
        out = self.example.astype(dtype)
        return stand_in(out, columnwise.astype(self, out, dtype))

    def fillna(self, value: Any, *, inplace: bool = False) -> Any:
        if isinstance(value, Opaque) or not isinstance(value, (Mapping, pd.Series)):
            if isinstance(value, Opaque) or not placeholders(self.table):
                return super().fillna(value, inplace=inplace)
            value = dict.fromkeys(self.columns, value)
        result = self._each(lambda label, column: column.fillna(value[label]) if label in value else column)
        if not inplace:
            return result
        return self.write(result.table, lambda example: example.fillna(examples(value), inplace=True))

    def map(self, func: Any, na_action: Any = None) -> Any:
        return self._each(lambda _, column: column.map(func, na_action))

    def apply(self, func: Any, axis: Any = 0, **kwargs: Any) -> Any:
        if axis in (1, "columns") and not kwargs and func in _OF_ROWS:
            return func(self, axis=1)
        if axis in (1, "columns") and not isinstance(func, np.ufunc):
            return applying.by_row(self, func, **kwargs)
        return self._each(lambda _, column: func(column, **kwargs))


def aligned(left: Any, right: Any, join: str, axis: Any, fill_value: Any) -> tuple[Any, Any]:
    """`align` of the records with a learnt frame, which keeps its columns."""
    learnt = {"left": left, "right": right}.get(join)
    if axis not in (1, "columns") or learnt is None or isinstance(learnt, Opaque):
        raise across_rows("align, but for axis=1 with a join that keeps the training frame's columns,")
    first, second = (x.reindex(columns=learnt.columns, fill_value=fill_value) for x in (left, right))
    return first, second


class _Indexer:
    """`loc` and `iloc`, with all rows; and for assigning, with a mask."""

    def __init__(self, frame: Frame, name: str) -> None:
        self._frame, self._name = frame, name

    def _as_mask(self, rows: Any) -> Any:
        if inspect.isfunction(rows):
            rows = rows(self._frame)
        return rows.mask if isinstance(rows, PickedLabels) and self._name == "loc" else rows

    def _positions(self, key: Any) -> list[int]:
        if not isinstance(key, tuple) or not is_all_rows(key[0]) or holds_stand_in(key[1]):
            raise picks_rows("picking rows")
        if self._name == "iloc" and placeholders(self._frame.table):
            raise ExportError(UNFIXED)
        labels = self._frame.columns
        if self._name == "loc" and isinstance(key[1], str) and isinstance(place := labels.get_loc(key[1]), int):
            return [place]
        numbers = pd.DataFrame(np.arange(len(labels))[None], columns=labels)
        return np.ravel(getattr(numbers, self._name)[key]).tolist()  # type: ignore[no-any-return]

    def __getitem__(self, key: Any) -> Any:
        rows, labels = key if isinstance(key, tuple) else (key, slice(None))
        if is_mask(rows := self._as_mask(rows)):
            return picked(self[:, labels], rows)
        columns = self._frame.table.select(self._positions(key))
        return stand_in(getattr(self._frame.example, self._name)[key], columns)

    def __setitem__(self, key: Any, value: Any) -> None:
        frame, (rows, columns) = self._frame, key
        key = (rows := self._as_mask(rows)), columns
        is_masked, was_picked, value = isinstance(rows, StandIn), value, assigned_under(rows, value)
        given = examples(value) if value is was_picked else value.example[np.asarray(rows.example, bool)]
        if not is_masked and not is_all_rows(rows):
            raise by_position("assigning to picked rows")
        out, place = frame.example.copy(), (slice(None), columns)
        getattr(out, self._name)[examples(key)] = given
        is_new = len(out.columns) > len(frame.columns)
        is_blank = is_new or (self[place].ndim == 1 and is_all_gaps(self[place].tensor()))  # so it may take text
        operands = rows if is_masked else True, value, None if is_blank else self[place]
        if is_new and not is_masked:
            frame[columns] = value
            return
        new = elementwise(getattr(out, self._name)[place], columnwise.assigned, *operands, down_rows=True, picks=True)
        del operands  # a view that is still held would make pandas copy
        table = Table.join([frame.table, new]) if is_new else replaced(frame.table, self._positions(place), new)
        frame.write(table, lambda example: getattr(example, self._name).__setitem__(examples(key), given))
