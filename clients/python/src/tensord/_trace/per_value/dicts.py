"""One dict of a list of them, as a loop over the list is handed it; and the lists of dicts that such a loop makes."""

import operator
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from tensord._graph import Input, Table, op
from tensord._trace import absent
from tensord._trace.array import RecordList
from tensord._trace.cells import is_float
from tensord._trace.integers import is_mixed
from tensord._trace.per_value import columns, effects, flow
from tensord._trace.per_value.applying import evaluated
from tensord._trace.per_value.branching import branch
from tensord._trace.per_value.calls import function, method
from tensord._trace.per_value.dispatch import cannot
from tensord._trace.per_value.items import for_items
from tensord._trace.per_value.rows import Rows, others
from tensord._trace.per_value.scalars import Scalar, Traced, cases_of, either, first_of, is_traced, narrowed, of
from tensord._trace.stand_in import StandIn, stand_in
from tensord.errors import ExportError


class Record(Traced):
    kind = dict

    def __init__(self, records: RecordList) -> None:
        self._table, self._first, self._flow = records.table, records.example[0], flow.current()
        row = columns.EXAMPLE_ROW.get(None)
        self._example = None if row is None else records.example[row]
        self._positions = {key: i for i, key in enumerate(self._first)}
        self._is_open = any(absent.is_field(self._table.column(i)) for i in self._positions.values())

    def lacks(self, key: Hashable) -> Rows:
        if is_traced(key):
            raise cannot("a key that differs by record")
        if key not in self._positions:
            if self._is_open:
                raise ExportError(f"no record of the sample has the key {key!r}, so its type is unknown: add one")
            return True
        if self._example is not None:
            return False
        column = self._table.column(self._positions[key])
        if absent.is_unclear(column):
            raise ExportError(
                f"the key {key!r} is absent from some records of the sample and null in others, which a pipeline "
                "cannot tell apart in text or lists: use one of the two"
            )
        if (rows := absent.where_absent(column)) is None:
            return False
        if flow.current().anchor.ragged:
            raise cannot("reading a dict inside a comprehension over a list (assign it to a variable before)")
        self._flow.anchor = column  # so that a constant needs no other input
        return rows

    def _present(self, key: Hashable) -> Any:
        if self._example is not None:
            return self._example[key]
        column, kind = self._table.select([self._positions[key]]), type(self._first[key])
        value = column.column(0)
        if is_mixed(value):
            raise cannot(f"reading the key {key!r}, which is an integer in only some of the dicts,")
        if value.ragged or value.dtype == "string" or not issubclass(kind, (int, float, np.number, np.bool_)):
            example = columns.SERIES([self._first[key]], dtype=object if value.dtype == "string" else None)
            with flow.flowing(self._flow):
                cell = columns.value_of(stand_in(example, column), lambda cells: next(iter(cells)))
            return narrowed(for_items(cell))
        if not is_float(value):
            return for_items(Scalar(kind, value.cast(np.dtype(kind).name)))
        if isinstance(value.origin, Input) and value.origin.sources[0].gap_is_fixed:
            gap = value.origin.sources[0].gap
        else:
            gap, columns.GUESS.get().is_used = columns.GUESS.get().gap, True
        gaps = op("IsNaN", value)
        if np.dtype(kind).kind == "f":
            number = Scalar(kind, value.cast(np.dtype(kind).name))
            return narrowed(for_items(either(gaps, None, number) if gap is None else number))
        is_other = gaps if (lacking := absent.where_absent(value)) is None else gaps | lacking
        whole = Scalar(kind, op("Where", is_other, 0.0, value).cast(np.dtype(kind).name))
        return narrowed(for_items(either(gaps, gap, whole)))

    def item(self, key: Hashable) -> Any:
        flow.raises(self.lacks(key), KeyError, f"the record has no {key!r}")
        return self._present(key)

    def get(self, key: Hashable, default: Any = None) -> Any:
        return branch(self.lacks(key), lambda: default, lambda: self._present(key))

    def whole(self) -> dict[Hashable, Any]:
        """The pipeline then takes only records with just the sample's keys."""
        self._table.graph.needs_every_field |= self._is_open
        for key, position in self._positions.items():
            if self._is_open and absent.where_absent(self._table.column(position)) is None:
                raise cannot(f"going through all of a dict whose key {key!r} holds lists or null text")
            flow.refuses(self.lacks(key), f"the record has no {key!r}")
        return effects.owned({key: self._present(key) for key in self._positions})


def _if_record(compute: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, /, *args, **named: compute(x, *args, **named) if isinstance(x, Record) else NotImplemented


function(operator.getitem)(_if_record(Record.item))
function(operator.contains)(_if_record(lambda x, key: of(others(x.lacks(key)))))
function(dict)(_if_record(lambda x, /, **more: effects.owned(x.whole() | more)))
function(list)(_if_record(lambda x: effects.owned(list(x.whole()))))
function(len)(_if_record(lambda x: len(x.whole())))
method(Record, "get")(Record.get)
method(Record, "copy")(Record.whole)
method(Record, "keys")(lambda x: tuple(x.whole()))
method(Record, "values")(lambda x: tuple(x.whole().values()))
method(Record, "items")(lambda x: tuple(x.whole().items()))


def _by_key(item: Any) -> dict[Hashable, Any] | None:
    cases = [(rows, x.whole() if isinstance(x, Record) else x) for rows, x in cases_of(narrowed(item))]
    if not any(type(x) is dict for _, x in cases):
        return None
    if any(type(x) is not dict or not x or list(x) != list(cases[0][1]) for _, x in cases):
        raise ExportError("the function must give a dict with the same keys, in one order, for every record")
    return {key: first_of((rows, x[key]) for rows, x in cases) for key in cases[0][1]}


def lists_of(compute: Callable[[], tuple[Any, ...]], like: StandIn) -> list[Any]:
    """A list for each of the items that `compute` gives for one record."""
    keys: list[list[Hashable] | None] = []

    def flat() -> tuple[Any, ...]:
        items = [(item, _by_key(item)) for item in compute()]
        keys[:] = keys or [None if cells is None else list(cells) for _, cells in items]
        return tuple(cell for item, cells in items for cell in ([item] if cells is None else cells.values()))

    frame = evaluated(flat, like, (tuple,))
    found, lists = (column for _, column in frame.items()), []
    for own in keys:
        if own is None:
            lists.append(next(found).tolist())
            continue
        parts = [next(found) for _ in own]
        rows = zip(*(part.example.tolist() for part in parts), strict=True)
        example = [dict(zip(own, row, strict=True)) for row in rows]
        lists.append(RecordList(example, Table.join(part.table for part in parts)))
    return lists
