"""`merge` and `join`: with a learnt table by keys, or with other columns of the same records."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tensord._graph import GAP, Table, Value, op
from tensord._lowering.joins import Key, cells_at, key_of, matching_rows
from tensord._trace import categories
from tensord._trace.cells import NOT_A_TIME, Cells, gathered, is_gap, is_missing, positions
from tensord._trace.refusals import across_rows, by_position, unknown
from tensord._trace.stand_in import Opaque, StandIn, stand_in
from tensord._trace.times import count_of
from tensord.errors import ExportError


def _listed(labels: Any) -> list[Any]:
    return list(labels) if isinstance(labels, (list, tuple, pd.Index)) else [labels]


def _key(column: StandIn, theirs: Any) -> Key:
    """pandas matches a gap with a gap."""
    x, cells = column.cells(), [None if is_missing(cell) else cell for cell in theirs.tolist()]
    if x.is_time:
        counts = [None if cell is None else count_of(cell, x.dtype) for cell in cells]
        return key_of(x.value, counts, is_gap(x), nulls_match=True)
    if x.is_category and isinstance(x.dtype.categories, pd.IntervalIndex):
        codes = {interval: code for code, interval in enumerate(x.dtype.categories)}
        x, cells = Cells(categories.codes(x, np.nan)), [None if c is None else codes.get(c, -1) for c in cells]
    distinct = list(dict.fromkeys(cells))
    column.offer(distinct)
    ids, used = positions(x, distinct)
    numbers = {distinct[i]: number for number, i in enumerate(used)}
    return Key(ids, np.array([numbers.get(cell, -1) for cell in cells], np.int64), len(used))


def rows_in(keys: Sequence[StandIn], theirs: Sequence[Any]) -> Value:
    if not len(theirs[0]):
        raise ExportError("the table to look up is empty")
    return matching_rows([_key(column, cells) for column, cells in zip(keys, theirs, strict=True)])


def levels(index: Any) -> list[Any]:
    return [index.get_level_values(level) for level in range(index.nlevels)]


def column_at(rows: Value, column: Any) -> Value:
    """With a gap for a record that has no row."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype) and isinstance(dtype.categories, pd.IntervalIndex):
        return cells_at(rows, column.cat.codes.where(column.notna()).to_numpy(np.float64), np.nan)
    if dtype.kind in "mM":
        return cells_at(rows, column.array.asi8, NOT_A_TIME)
    if dtype.kind == "f":
        return cells_at(rows, column.to_numpy(dtype.type, na_value=np.nan), np.nan)
    if dtype.kind == "u" and (column > np.iinfo(np.int64).max).any():
        raise unknown("a table with integers beyond int64")
    if isinstance(dtype, pd.StringDtype) and column.isna().all():
        return op("Gather", np.array([GAP], object), rows * 0)
    return gathered([*column.tolist(), None], rows)


def mapped(keys: Sequence[StandIn], mapper: Any) -> Value:
    """What a dict or a Series has for each record's keys."""
    if isinstance(mapper, Opaque) or not isinstance(mapper, (Mapping, pd.Series)) or hasattr(mapper, "__missing__"):
        raise unknown("map of an index or of tuples, with anything but a plain dict or a Series,")
    table = pd.Series(mapper)
    return column_at(rows_in(keys, levels(table.index)), table)


def _check_left_join(how: str, left: Any, right: Any) -> None:
    if not isinstance(left, StandIn):
        raise across_rows("a join with the records on the right")
    if isinstance(right, Opaque):
        raise across_rows("a join by keys with a table that is computed from the batch")
    if how != "left":
        does = {"inner": "drops the records whose key the table lacks", "cross": "gives each record several rows"}
        raise ExportError(
            f"a join with how={how!r} {does.get(how, 'adds or drops rows')}, and a pipeline gives one row for each "
            'record. Use how="left"'
        )


def _looked_up(
    out: Any, left: Any, left_on: list[Any], theirs: list[Any], added: Any, indicator: Any = False
) -> StandIn:
    rows = rows_in([key if isinstance(key, StandIn) else left[key] for key in left_on], theirs)
    tables = [left.table, *(Table.of(column_at(rows, column)) for _, column in added.items())]
    if indicator:
        tables.append(Table.of(op("Where", rows < len(added), "both", "left_only")))
    table = Table.join(tables)
    if table.width != out.shape[1]:
        raise unknown("a join that adds a column for its key")
    return stand_in(out, table)


def merge(
    left: Any,
    right: Any,
    how: str = "inner",
    on: Any = None,
    left_on: Any = None,
    right_on: Any = None,
    left_index: bool = False,
    right_index: bool = False,
    sort: bool = False,
    suffixes: Any = ("_x", "_y"),
    copy: Any = None,
    indicator: Any = False,
    validate: str | None = None,
) -> StandIn:
    if sort or validate not in (None, "m:1", "many_to_one", "m:m", "many_to_many"):
        raise across_rows("a join that sorts, or that checks the records' keys to be unique,")
    if left_index and right_index and isinstance(left, StandIn) and isinstance(right, StandIn) and not indicator:
        out = pd.merge(left.example, right.example, how, left_index=True, right_index=True, suffixes=suffixes)
        return stand_in(out, Table.join([left.table, right.table]))
    _check_left_join(how, left, right)
    if left_index:
        raise by_position("a join on the records' index (name a column with left_on)")
    left, right = (x.to_frame() if x.ndim == 1 else x for x in (left, right))
    if on is None and left_on is None:
        on = [label for label in left.columns if label in right.columns]
    ours, names = _listed(left_on if on is None else on), _listed(right_on if on is None else on)
    if any(isinstance(key, (Opaque, np.ndarray, pd.Series)) for key in (*ours, *names)):
        raise unknown("a join on anything but the names of columns")
    keys = {"right_index": True} if right_index else {"right_on": names}
    out = left.example.merge(right, "left", left_on=ours, suffixes=suffixes, indicator=indicator, **keys)
    if right_index:
        return _looked_up(out, left, ours, levels(right.index), right, indicator)
    theirs = [right[name] if name in right.columns else right.index.get_level_values(name) for name in names]
    shared = [name for name, own in zip(names, ours, strict=True) if name == own and name in right.columns]
    return _looked_up(out, left, ours, theirs, right.drop(columns=shared), indicator)


def join(left: Any, other: Any, on: Any = None, how: str = "left", lsuffix: str = "", rsuffix: str = "") -> StandIn:
    others = other if isinstance(other, list) else [other]
    if on is None and all(isinstance(x, StandIn) for x in others):
        # On an index with a label twice, pandas would pair each such row with the others.
        own = left.example.reset_index(drop=True)
        added = [x.example.reset_index(drop=True) for x in others]
        out = own.join(added if isinstance(other, list) else added[0], None, how, lsuffix, rsuffix)
        return stand_in(out.set_axis(left.example.index), Table.join([left.table, *(x.table for x in others)]))
    _check_left_join(how, left, other)
    keys = left.index.keys if on is None else _listed(on)
    out = left.example.join(other, on, how, lsuffix, rsuffix)
    return _looked_up(out, left, keys, levels(other.index), other.to_frame() if other.ndim == 1 else other)
