"""Several values under labels: the row that `apply(axis=1)` hands over, and a Series that a function makes."""

import functools
import operator
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from tensord._trace.cells import is_missing
from tensord._trace.per_value import columns, flow
from tensord._trace.per_value.branching import UNBOUND, branch, by_case
from tensord._trace.per_value.calls import attribute, function, method
from tensord._trace.per_value.dispatch import Bound, call, cannot, in_python, truth
from tensord._trace.per_value.items import Body, Generator, for_items
from tensord._trace.per_value.rows import Rows
from tensord._trace.per_value.scalars import Traced, cases_of, either, is_list, is_traced, kind_of, narrowed, of
from tensord._trace.refusals import across_rows
from tensord._trace.stand_in import BINARY, ORDERINGS, UNARY, stand_in
from tensord.errors import ExportError

_NUMBERS = (int, float, np.int64, np.float64)


class Unread:
    """A cell that is still its column's. Most of a row is never read, and a column that is not read is no input."""

    def __init__(self, column: Callable[[], Any], hand: columns.Hand) -> None:
        self.column, self._hand, self._flow = column, hand, flow.current()

    def read(self) -> Any:
        column = self.column()
        with flow.flowing(self._flow):
            value = columns.value_of(column, self._hand)
            if not column.tensor().ragged:
                self._flow.anchor = column.tensor()  # so that a constant needs no other input
        return value


class Row(Traced):
    def __init__(self, cells: dict[Hashable, Any], dtype: Any = None, kind: type = columns.SERIES) -> None:
        """With a `dtype`, its cells are NumPy's scalars. Without, they are any objects."""
        self.cells, self.dtype, self.kind = cells, dtype, kind

    def read(self, label: Hashable) -> Any:
        def one_case(cell: Any) -> Any:
            flow.raises(cell is UNBOUND, KeyError, f"the row has no {label!r}")
            return cell.read() if isinstance(cell, Unread) else cell

        return narrowed(for_items(by_case(one_case, self.cells.get(label, UNBOUND))))

    def write(self, key: Any, value: Any) -> None:
        if is_traced(key) or not isinstance(key, str) or self.kind is tuple or flow.current().anchor.ragged:
            raise cannot("assigning to anything but one name of a row")
        if self.dtype is not None:
            if self.dtype != np.float64 or not all(is_missing(x) or kind_of(x) in _NUMBERS for _, x in cases_of(value)):
                raise cannot(f"assigning this to a row of {self.dtype} (give a new Series)")
            value = by_case(lambda x: np.float64(np.nan) if is_missing(x) else call(np.float64, x), value)
        self.cells[key] = either(flow.current().alive, value, self.cells.get(key, UNBOUND))

    def pairs(self) -> Iterator[tuple[Hashable, Any]]:
        return zip(self.cells, self.values(), strict=True)

    def values(self) -> tuple[Any, ...]:
        return tuple(map(self.read, self.cells))

    def elementwise(self, compute: Any, operands: tuple[Any, ...]) -> "Row":
        rows = [x for x in operands if isinstance(x, Row)]
        if any(x.dtype is None or list(x.cells) != list(self.cells) for x in rows) or any(
            not isinstance(x, Traced) and np.ndim(x) for x in operands
        ):
            raise cannot("arithmetic on a whole row that has more than numbers, or with other labels,")
        cells = {
            label: call(compute, *(x.read(label) if isinstance(x, Row) else x for x in operands))
            for label in self.cells
        }
        return made(cells)


def row_of(frame: Any, is_picked: bool = False) -> Row:
    """NumPy's scalars if the columns share a dtype, or if `iloc` or `loc` has picked it; and else Python's values."""
    if not frame.columns.is_unique:
        raise cannot("a row with two columns of one name")
    seen: list[Any] = []
    frame.example.iloc[:1].apply(lambda row: seen.append(row.dtype), axis=1)
    dtype = seen[0]
    is_numeric = dtype.kind in "biuf" and not hasattr(dtype, "categories")

    def column(label: Hashable) -> Any:
        return frame[label].astype(dtype) if is_numeric and frame.dtypes[label] != dtype else frame[label]

    hand = (lambda x: x.array[0]) if is_numeric or is_picked else (lambda x: x.astype(object).iloc[0])
    cells = {label: Unread(functools.partial(column, label), hand) for label in frame.columns}
    return Row(cells, dtype if is_numeric and isinstance(dtype, np.dtype) else None)


def made(cells: dict[Hashable, Any]) -> Row:
    """`pandas.Series(cells)`, in which numbers take one dtype."""
    labels = list(cells)

    def kinds_of(x: Any) -> set[str]:
        kinds = (kind_of(case) for _, case in cases_of(x) if case is not None)
        return {np.dtype(kind).kind if issubclass(kind, (int, float, np.number, np.bool_)) else "O" for kind in kinds}

    kinds = set().union(*map(kinds_of, cells.values()))
    if kinds == {"b"} and not any(x is None for cell in cells.values() for _, x in cases_of(cell)):
        return Row({label: call(np.bool_, x) for label, x in cells.items()}, np.dtype(bool))
    if not kinds <= {"i", "f"}:
        return Row(cells)

    def as_floats(x: Any) -> Any:
        return by_case(lambda case: np.float64(np.nan) if case is None else call(np.float64, case), x)

    if any(kinds_of(x) <= {"f"} for x in cells.values()):
        return Row({label: as_floats(cells[label]) for label in labels}, np.dtype(np.float64))
    return Row(cells)


class Spread(Traced):
    """A Series of a list whose length differs by record. It can only be the function's result."""

    def __init__(self, items: Any) -> None:
        self.items = items


@function(columns.SERIES)
def _series(data: Any, index: Any = None) -> Any:
    if type(data) is dict and index is None:
        return made(dict(data))
    if is_list(data) and data.kind is list and index is None:
        return Spread(data)
    if is_list(data) and data.kind is not set and type(index) in (list, tuple) and not is_traced(index):
        flow.raises(truth(call(operator.ne, call(len, data), len(index))), ValueError, "a list does not fit its index")
        data = [call(operator.getitem, data, i) for i in range(len(index))]
    if type(data) not in (list, tuple) or is_traced(index):
        return NotImplemented
    labels = range(len(data)) if index is None else index
    return made(dict(zip(labels, data, strict=True))) if len(set(labels)) == len(data) else NotImplemented


def _is_position(row: Row, key: Any) -> bool:
    return type(key) in (int, slice) and (row.kind is tuple or type(key) is slice or key not in row.cells)


@function(operator.getitem)
def _item(row: Any, key: Any) -> Any:
    if not isinstance(row, Row):
        return NotImplemented
    if is_traced(key):
        raise cannot("a row's label that differs by record")
    if row.kind is tuple:
        return call(operator.getitem, row.values(), key) if type(key) is slice else row.read(list(row.cells)[key])
    if _is_position(row, key):
        raise cannot("a position in a row (use its label, or .iloc)")
    if isinstance(key, (list, pd.Index)):
        return Row({label: row.read(label) for label in key}, row.dtype)
    return row.read(key)


@function(getattr)
def _column(row: Any, name: Any) -> Any:
    if not isinstance(row, Row):
        return NotImplemented
    if (row.kind is not tuple and name == "name") or (name == "Index" and row.kind is tuple):
        hint = " (for the column, write row['name'])" if name in row.cells else ""
        raise across_rows(f"a row's label in the index{hint}")
    if row.kind is not tuple and hasattr(columns.SERIES, name):
        raise ExportError(f".{name} of a row cannot be traced. For a column of that name, write row[{name!r}]")
    flow.raises(name not in row.cells, AttributeError, f"the row has no {name!r}")
    return row.read(name)


def if_series(compute: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(compute)
    def entry(row: Any, /, *args: Any, **kwargs: Any) -> Any:
        is_own = isinstance(row, Row) and row.kind is not tuple
        is_own = is_own and not any(x is UNBOUND for cell in row.cells.values() for _, x in cases_of(cell))
        return compute(row, *args, **kwargs) if is_own else NotImplemented

    return entry


attribute(Row, "loc", "at")(if_series(lambda row: row))
attribute(Row, "iloc", "iat")(if_series(lambda row: Row(row.cells, row.dtype, tuple)))
attribute(Row, "index")(if_series(lambda row: pd.Index(list(row.cells))))
method(Row, "keys")(if_series(lambda row: pd.Index(list(row.cells))))
method(Row, "copy")(if_series(lambda row: Row(dict(row.cells), row.dtype)))
method(Row, "get")(if_series(lambda row, key, default=None: _item(row, key) if key in row.cells else default))
function(operator.contains)(if_series(lambda row, label: label in row.cells))
function(len)(if_series(lambda row: len(row.cells)))


def items_of(row: Row) -> tuple[Any, ...]:
    """A loop over a Series gives Python's numbers."""
    if row.dtype is None:
        return row.values()
    return tuple(call({"b": bool, "f": float}.get(row.dtype.kind, int), x) for x in row.values())


function(list)(lambda row: list(items_of(row)) if isinstance(row, Row) else NotImplemented)
function(tuple)(lambda row: items_of(row) if isinstance(row, Row) else NotImplemented)
method(Row, "tolist", "to_list")(if_series(lambda row: list(items_of(row))))
method(Row, "items")(if_series(lambda row: tuple(zip(row.cells, items_of(row), strict=True))))


def _is_na(test: Any, row: Row) -> Row:
    return Row({label: call(np.bool_, call(test, row.read(label))) for label in row.cells}, np.dtype(bool))


method(Row, "isna", "isnull")(if_series(functools.partial(_is_na, pd.isna)))
method(Row, "notna", "notnull")(if_series(functools.partial(_is_na, pd.notna)))
method(Row, "abs")(if_series(lambda row: row.elementwise(operator.abs, (row,))))


@method(Row, "fillna")
@if_series
def _filled(row: Row, value: Any) -> Any:
    if row.dtype != np.float64 or kind_of(value) not in _NUMBERS:
        raise cannot("fillna of a row that has more than floats (call it on the frame)")
    filler = call(np.float64, value)
    return Row({label: either(truth(call(pd.isna, x)), filler, x) for label, x in row.pairs()}, row.dtype)


def _as_text(x: Any) -> Any:
    """Since pandas 3, `astype(str)` leaves a gap as one."""
    keeps_gaps = is_missing(columns.SERIES([np.nan], dtype=object).astype(str).iloc[0])
    return branch(keeps_gaps and truth(call(pd.isna, x)), lambda: np.nan, lambda: call(str, x))


@method(Row, "astype")
@if_series
def _cast(row: Row, dtype: Any) -> Any:
    return Row({label: _as_text(x) for label, x in row.pairs()}) if dtype in (str, "str") else NotImplemented


class RowValues(Traced):
    """An array's row, a row's `values` or what its `dropna` leaves: to be counted, looped over or made texts."""

    def __init__(self, items: list[tuple[Rows, Any]], has_places: bool = False) -> None:
        self.items, self.has_places = items, has_places

    def generated(self) -> Generator:
        def turn(position: int, body: Body) -> None:
            rows, x = self.items[position]
            branch(rows, lambda: body(narrowed(x)), lambda: None)

        return Generator(range(len(self.items)), turn)


def array_row(array: Any) -> RowValues:
    if array.dtype.kind not in "biuf":
        raise cannot("a row of an array that has more than numbers (use zip of its columns)")
    series = (stand_in(columns.SERIES(x.example), x.table) for x in array.T)
    return RowValues([(True, columns.value_of(x, lambda cells: cells.array[0])) for x in series], has_places=True)


@function(operator.getitem)
def _at_place(values: Any, place: Any) -> Any:
    if not isinstance(values, RowValues) or not values.has_places or type(place) is not int:
        return NotImplemented
    return in_python(operator.getitem, [[x for _, x in values.items], place], {})


def _without_gaps(row: Row) -> RowValues:
    return RowValues([(truth(call(pd.notna, x)), x) for x in items_of(row)])


@method(RowValues, "astype")
def _texts(values: RowValues, dtype: Any) -> Any:
    if dtype not in (str, "str"):
        return NotImplemented
    return RowValues([(rows, call(str, x)) for rows, x in values.items])


attribute(Row, "values")(if_series(lambda row: RowValues([(True, x) for x in row.values()], has_places=True)))
method(Row, "dropna")(if_series(_without_gaps))
function(len)(lambda x: call(sum, [of(rows) for rows, _ in x.items]) if isinstance(x, RowValues) else NotImplemented)


def iterable(x: Any) -> Any:
    return items_of(x) if isinstance(x, Row) else x.generated() if isinstance(x, RowValues) else x


@method(str, "join")
def _joined(separator: Any, row: Any) -> Any:
    return call(Bound(separator, "join"), iterable(row)) if isinstance(row, (Row, RowValues)) else NotImplemented


def _compared_objects(compare: Any, row: Row, other: Any) -> Row:
    """pandas takes a gap for unequal to all, and in no order."""

    def cell(x: Any) -> Any:
        return branch(truth(call(pd.isna, x)), lambda: compare is operator.ne, lambda: call(compare, x, other))

    return Row({label: call(np.bool_, cell(x)) for label, x in row.pairs()}, np.dtype(bool))


def _operate(compute: Any, *operands: Any) -> Any:
    row = next((x for x in operands if isinstance(x, Row) and x.kind is not tuple), None)
    if row is operands[0] and row is not None and row.dtype is None and compute.__name__ in ORDERINGS:
        return (
            _compared_objects(compute, row, operands[1]) if type(operands[1]) in (str, int, float) else NotImplemented
        )
    if row is not None and compute in (operator.floordiv, operator.mod) and row.dtype != np.float64:
        return NotImplemented  # pandas gives floats for a division by zero
    return NotImplemented if row is None else row.elementwise(compute, operands)


for _name in BINARY | ORDERINGS | UNARY:
    _operator = getattr(operator, f"__{_name}__")
    function(_operator)(functools.partial(_operate, _operator))
