"""The stand-in for a pandas DataFrame."""

import functools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from tensord._graph import Table
from tensord._trace import columnwise, scalar
from tensord._trace.array import is_all_rows
from tensord._trace.cells import constants, for_each
from tensord._trace.memory import replaced
from tensord._trace.refusals import by_position, picks_rows, unknown
from tensord._trace.series import Labelled
from tensord._trace.stand_in import Opaque, StandIn, elementwise, examples, holds_stand_in, method, stand_in


def _kept_columns(frame: "Frame", out: Any, *_: Any, **options: Any) -> Table:
    if "columns" not in options and options.get("axis") not in (1, "columns"):
        raise picks_rows("picking rows")
    return _by_label(frame, out)


def _by_label(frame: "Frame", out: Any, *_: Any, **__: Any) -> Table:
    return frame.table.select([frame.columns.get_loc(label) for label in out.columns])


class Frame(Labelled, stands_for=("DataFrame",)):
    drop = method(_kept_columns, "drop")
    reindex = method(_kept_columns, "reindex")
    select_dtypes = method(_by_label, "select_dtypes")
    filter = method(lambda x, out, items=None, like=None, regex=None: _by_label(x, out), "filter")
    rename = method(lambda x, out, mapper=None, *, columns=None, axis=None: x.table, "rename")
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
        if name in columnwise.REDUCTIONS:
            return functools.partial(self._reduce, name)
        if not name.startswith("_") and not hasattr(type(self.example), name) and name in self.columns:
            return self[name]
        return super().__getattr__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "columns":
            self.become(Frame(self.example.set_axis(value, axis=1), self.table))
        elif name in self.columns:
            self[name] = value
        else:
            raise unknown(f"setting DataFrame.{name}")

    def _reduce(self, name: str, axis: Any = 0, skipna: bool = True) -> StandIn:
        out = getattr(self.example, name)(axis=axis, skipna=skipna)
        return stand_in(out, columnwise.reduced(name, self, out, axis, skipna))

    def __iter__(self) -> Iterator[Any]:
        yield from self.columns

    def __contains__(self, label: Any) -> bool:
        return label in self.columns

    def items(self) -> Iterator[tuple[Any, Any]]:
        return ((label, self.iloc[:, i]) for i, label in enumerate(self.columns))

    def __getitem__(self, key: Any) -> Any:
        if holds_stand_in(key) or isinstance(key, slice):
            raise picks_rows("picking rows")
        return self.loc[:, key]

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, StandIn):
            self._assign_where(key, value)
            return
        order = self._columns_after(key, value)
        labels = list(key) if pd.api.types.is_list_like(key) else [key]
        if isinstance(value, StandIn):
            columns = value.table
        elif np.ndim(value) == 0 and self.table.width:
            columns = Table.of(for_each(self.table.column(0), constants([value])[0]))
            columns = columns.select([0] * len(labels))
        else:
            raise by_position("a constant with a value for each row")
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
        result = self.copy()
        for label, column in self.items():
            result[label] = change(label, column)
        return result

    def astype(self, dtype: Any) -> Any:
        if isinstance(dtype, Mapping):
            return self._each(lambda label, column: column.astype(dtype[label]) if label in dtype else column)
        if isinstance(pd.api.types.pandas_dtype(dtype), pd.CategoricalDtype):
            return self._each(lambda _, column: column.astype(dtype))
        out = self.example.astype(dtype)
        return stand_in(out, columnwise.astype(self, out, dtype))

    def fillna(self, value: Any, *, inplace: bool = False) -> Any:
        if isinstance(value, Opaque) or not isinstance(value, (Mapping, pd.Series)):
            return super().fillna(value, inplace=inplace)
        result = self._each(lambda label, column: column.fillna(value[label]) if label in value else column)
        return self.write(result.table, lambda example: example.fillna(value, inplace=True)) if inplace else result

    def map(self, func: Any, na_action: Any = None) -> Any:
        return self._each(lambda _, column: column.map(func, na_action))

    def apply(self, func: Any, axis: Any = 0, **kwargs: Any) -> Any:
        if axis in (1, "columns") and not isinstance(func, np.ufunc):
            return scalar.by_row(self, lambda row: func(row, **kwargs))
        return self._each(lambda _, column: func(column, **kwargs))


class _Indexer:
    """`loc` and `iloc`, with all rows; and for assigning, with a mask."""

    def __init__(self, frame: Frame, name: str) -> None:
        self._frame, self._name = frame, name

    def _positions(self, key: Any) -> list[int]:
        if not isinstance(key, tuple) or not is_all_rows(key[0]) or holds_stand_in(key[1]):
            raise picks_rows("picking rows")
        labels = self._frame.columns
        numbers = pd.DataFrame(np.arange(len(labels))[None], columns=labels)
        return np.ravel(getattr(numbers, self._name)[key]).tolist()  # type: ignore[no-any-return]

    def __getitem__(self, key: Any) -> StandIn:
        columns = self._frame.table.select(self._positions(key))
        return stand_in(getattr(self._frame.example, self._name)[key], columns)

    def __setitem__(self, key: Any, value: Any) -> None:
        frame, (rows, columns) = self._frame, key
        is_masked = isinstance(rows, StandIn)
        if not is_masked and not is_all_rows(rows):
            raise by_position("assigning to picked rows")
        out, place = frame.example.copy(), (slice(None), columns)
        getattr(out, self._name)[examples(key)] = examples(value)
        is_new = len(out.columns) > len(frame.columns)
        operands = rows if is_masked else True, value, None if is_new else self[place]
        if is_new and not is_masked:
            frame[columns] = value
            return
        new = elementwise(getattr(out, self._name)[place], columnwise.assigned, *operands, down_rows=True, picks=True)
        del operands  # a view that is still held would make pandas copy
        table = Table.join([frame.table, new]) if is_new else replaced(frame.table, self._positions(place), new)
        frame.write(table, lambda example: getattr(example, self._name).__setitem__(examples(key), examples(value)))
