"""A loop that comes to its row by number or label, as in `for i in range(len(df)): df.loc[i, "b"] = df.a[i]`."""

import ast
import functools
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tensord._trace.array import RecordList
from tensord._trace.cells import is_missing
from tensord._trace.per_value import columns
from tensord._trace.per_value.branching import UNBOUND, by_case
from tensord._trace.per_value.dicts import Record
from tensord._trace.per_value.dispatch import call
from tensord._trace.per_value.expressions import OPERATORS, Names
from tensord._trace.per_value.items import for_items
from tensord._trace.per_value.records import array_row, row_of
from tensord._trace.per_value.scalars import Traced, kind_of, narrowed
from tensord._trace.per_value.statements import Statements
from tensord._trace.refusals import across_rows, unknown
from tensord._trace.stand_in import StandIn, stand_in

_INDEXERS = ("loc", "at", "iloc", "iat")
_WHOLE = object()
_FITTING: dict[str, tuple[type, ...]] = {
    "float64": (int, float, np.int64, np.float64),
    "int64": (int, np.int64),
    "bool": (bool, np.bool_),
}


class RowNumber(Traced):
    """Or the row's label. It can only pick that row's cells."""

    def __init__(self) -> None:
        super().__init__(None)


def first(cells: Any) -> Any:
    return next(iter(cells))


def item_of(x: StandIn) -> Any:
    """What a loop over a column, an array or a list is handed."""
    if isinstance(x, RecordList):
        return Record(x)
    if x.ndim != 1:
        return array_row(np.asarray(x))
    series = x if hasattr(x.example, "iloc") else stand_in(columns.SERIES(x.example), x.table)
    if type(x.example) is not np.ndarray:
        return columns.value_of(series, first)
    if series.cells().is_time:
        raise unknown("a loop over an array of times (loop over the Series)")
    return columns.value_of(series, lambda cells: cells.array[0])


def _is_frame(x: Any) -> bool:
    return hasattr(x.example, "columns")


class Place(NamedTuple):
    """A frame's column; or all of a frame, a Series, an array or a list."""

    owner: Any
    label: Hashable = _WHOLE
    indexer: str = ""

    @property
    def name(self) -> str:
        """Of the variable that holds what this turn has written there."""
        return f"<{id(self.owner)} {self.label!r}>"

    @property
    def column(self) -> Any:
        """None if the loop makes it."""
        return self.owner if self.label is _WHOLE else self.owner.get(self.label)

    def as_it_was(self) -> Any:
        if (column := self.column) is None:
            return np.float64(np.nan)
        if _is_frame(column):
            return row_of(column, is_picked=True)
        return columns.value_of(column, lambda x: x.array[0]) if hasattr(column.example, "iloc") else item_of(column)

    def stored(self, x: Any) -> Any:
        """The value as it would be read back. pandas gives a new column floats, since its other rows are gaps."""
        dtype = np.dtype(float) if self.column is None else getattr(self.column.example, "dtype", np.dtype(object))
        if dtype == np.dtype(object) or (kind_of(x) is str and (self.column is None or dtype == "str")):
            return x
        if is_missing(x) and dtype in ("float64", "str"):
            return np.float64(np.nan)
        if not isinstance(dtype, np.dtype) or kind_of(x) not in _FITTING.get(dtype.name, ()):
            raise unknown(f"writing a {kind_of(x).__name__} to one cell of a column of {dtype}")
        return call(dtype.type, x)

    def take(self, items: Any) -> None:
        """Writes what the loop has left in each row."""
        if type(self.owner.example) is list:
            self.owner.become(items)
            return
        new: Any = stand_in(columns.SERIES(items.example, getattr(self.owner.example, "index", None)), items.table)
        if self.label is _WHOLE:
            self.owner[:] = new.to_numpy()
        else:
            self.owner[self.label] = new if self.column is None else new.astype(self.column.dtype)


@dataclass
class Uses:
    """The places that a loop reads and writes, by name."""

    read: dict[str, Place] = field(default_factory=dict)
    written: dict[str, Place] = field(default_factory=dict)

    def check_apart(self) -> None:
        """A write would show through a view of the same memory within the turn."""
        arrays = {
            name: np.asarray(place.column.example)
            for name, place in (self.read | self.written).items()
            if place.column is not None and type(place.owner.example) is not list and not _is_frame(place.column)
        }
        for name in self.written.keys() & arrays.keys():
            if any(other != name and np.shares_memory(arrays[name], array) for other, array in arrays.items()):
                raise unknown("a loop that writes to a column and uses a view of it (copy the view)")


class Cellwise(Statements):
    """Reads and writes the cells that a RowNumber picks."""

    def __init__(self, names: Names, uses: Uses | None = None) -> None:
        super().__init__(names)
        self.uses = uses or Uses()

    def within(self, names: Names) -> "Cellwise":
        return Cellwise(names, self.uses)

    def _holder(self, node: ast.expr) -> Place | None:
        if isinstance(node, ast.Name):
            found = self.names.find(node.id)
            return Place(found) if isinstance(found, StandIn) else None
        if not isinstance(node, (ast.Attribute, ast.Subscript)):
            return None
        inner = self._holder(node.value)
        if inner is None or inner.indexer:
            return None
        if isinstance(node, ast.Attribute) and node.attr in _INDEXERS:
            return inner._replace(indexer=node.attr)
        if inner.label is not _WHOLE or not _is_frame(inner.owner):
            is_array = isinstance(node, ast.Attribute) and node.attr == "values"
            return inner._replace(indexer="values") if is_array and not inner.column.cells().is_time else None
        label = node.attr if isinstance(node, ast.Attribute) else self.visit(node.slice)
        return Place(inner.owner, label) if type(label) in (str, int) and label in inner.owner else None

    def _place(self, node: ast.expr) -> Place | None:
        if not isinstance(node, ast.Subscript):
            return None
        row, *rest = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        numbers = [x for x in ast.walk(row) if isinstance(x, ast.Name) and type(self.names.find(x.id)) is RowNumber]
        place = self._holder(node.value) if numbers else None
        if place is None:
            return None
        if row is not numbers[0]:
            raise across_rows("a cell of another row than the loop's own", "shift")
        is_table = place.label is _WHOLE and _is_frame(place.owner)
        if not rest:
            return place if place.indexer or not is_table else None
        label = self.visit(rest[0])
        if not is_table or not place.indexer or len(rest) > 1 or type(label) not in (str, int):
            raise unknown("picking anything but one cell of a frame in a loop")
        return Place(place.owner, place.owner.columns[label] if place.indexer in ("iloc", "iat") else label, "frame")

    def cell(self, place: Place) -> Any:
        written = self.names.find(place.name)
        return narrowed(for_items(by_case(lambda x: place.as_it_was() if x is UNBOUND else x, written)))

    def _on_subscript(self, node: ast.Subscript) -> Any:
        if (place := self._place(node)) is None:
            return super()._on_subscript(node)
        is_row = place.label is _WHOLE and _is_frame(place.owner)
        if is_row and any(
            x.owner is place.owner and x.name in self.names.variables for x in self.uses.written.values()
        ):
            raise unknown("reading a whole row after writing to it (read its cells)")
        self.uses.read[place.name] = place
        return self.cell(place)

    def assign(self, target: ast.expr, value: Any) -> None:
        if (place := self._place(target)) is None:
            super().assign(target, value)
            return
        if place.indexer != "frame" and type(place.owner.example) not in (list, np.ndarray):
            raise unknown("writing through a Series, which may be a view or a copy (use df.loc[i, name]),")
        if place.label is _WHOLE and place.owner.ndim != 1:
            raise unknown("writing a whole row of an array in a loop")
        self.uses.written[place.name] = place
        self.names.own.add(place.name)
        self.names.variables[place.name] = by_case(place.stored, value)

    def _on_augassign(self, node: ast.AugAssign) -> None:
        if self._place(node.target) is None:
            super()._on_augassign(node)
            return
        operate = functools.partial(call, OPERATORS[type(node.op)])
        self.assign(node.target, operate(self.visit(node.target), self.visit(node.value)))
