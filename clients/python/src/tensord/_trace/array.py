"""Stand-ins for NumPy's arrays, for lists, and for sparse matrices."""

import functools
import operator
from dataclasses import replace
from typing import Any

import numpy as np

from tensord._graph import Sparse, Table, Value
from tensord._trace import columnwise
from tensord._trace.arithmetic import apply_ufunc
from tensord._trace.cells import Cells, settled
from tensord._trace.layers import Layers
from tensord._trace.lengths import ANY_LENGTH, Measurable
from tensord._trace.memory import replaced
from tensord._trace.open_columns import closed
from tensord._trace.picked_rows import assigned_under, is_mask, picked
from tensord._trace.refusals import by_position, picks_rows, unknown
from tensord._trace.stand_in import (
    Opaque,
    RowCount,
    StandIn,
    elementwise,
    examples,
    method,
    stand_in,
)
from tensord._trace.whole_days import WholeDays, is_whole_days


def is_all_rows(key: Any) -> bool:
    return key is Ellipsis or (isinstance(key, slice) and key == slice(None))


def as_array(x: StandIn, out: Any) -> Table:
    """The columns in the one dtype of an array. One of objects keeps each column's own."""
    x = closed(x)
    if isinstance(x.example, list) and x.table.width > 1:  # plain rows have no shape to tell their columns by
        x = stand_in(np.asarray(x.example), x.table)
    if out.dtype == bool and any("float" in dtype for dtype in x.table.dtypes):  # with a gap, bools become objects
        x = stand_in(x.example, elementwise(x.example, lambda _, cells: settled(cells), x))
    return x.table if out.dtype == object else columnwise.astype(x, out)


def reshaped(x: StandIn, out: Any, *shape: Any) -> Table:
    sizes = shape[0] if len(shape) == 1 and isinstance(shape[0], (tuple, list)) else shape
    has_free_rows = not sizes or isinstance(sizes[0], RowCount) or sizes[0] == -1
    if not has_free_rows or out.ndim not in (1, 2) or len(out) != len(x.example):
        raise picks_rows("a shape that does not keep one row for each record")
    return x.table


class Array(Measurable, stands_for=("ndarray", "list", "tuple", "Ragged")):
    _astype = method(columnwise.astype, "astype")
    copy = method(columnwise.same_columns, "copy")
    tolist = method(columnwise.same_columns, "tolist")
    round = method(columnwise.round_to, "round")
    _reshape = method(reshaped, "reshape")
    ravel = method(reshaped, "ravel")
    flatten = method(reshaped, "flatten")
    squeeze = method(lambda x, out, axis=None: reshaped(x, out), "squeeze")

    @property
    def dtype(self) -> Any:
        return self.example.dtype

    @property
    def T(self) -> Any:
        return self if self.ndim == 1 else Transposed(self)

    def astype(self, dtype: Any, **options: Any) -> Any:
        if is_whole_days(dtype) and self.ndim == 1 and self.dtype.kind == "M":
            return WholeDays(self)
        return self._astype(dtype, **options)

    def reshape(self, *shape: Any) -> Any:
        first, *rest = shape[0] if isinstance(shape[0], (tuple, list)) else shape
        return self._reshape(RowCount(self) if type(first) is int and first == ANY_LENGTH else first, *rest)

    def transpose(self) -> Any:
        return self.T

    def __getattr__(self, name: str) -> Any:
        if name in (*columnwise.REDUCTIONS, "std", "var", "prod", "argmax", "argmin", "clip", "dot"):
            return functools.partial(getattr(np, name), self)
        return super().__getattr__(name)

    def __matmul__(self, other: Any) -> Any:
        return self.dot(other)

    def _positions(self, key: Any) -> list[int]:
        rows, *rest = key if isinstance(key, tuple) else (key,)
        if not is_all_rows(rows):
            raise picks_rows("picking rows")
        columns = np.arange(self.table.width).reshape(1, *self.example.shape[1:])[(rows, *rest)]
        if columns.ndim > 2:
            raise unknown("an index that gives three dimensions")
        return columns.reshape(-1).tolist()  # type: ignore[no-any-return]

    def __getitem__(self, key: Any) -> Any:
        rows, *rest = key if isinstance(key, tuple) else (key,)
        if is_mask(rows):
            return picked(self[(slice(None), *rest)], rows)
        columns = self.table.select(self._positions(key))
        return stand_in(self.example[key], columns)

    def __setitem__(self, key: Any, value: Any) -> None:
        rows, *rest = key if isinstance(key, tuple) else (key,)
        is_masked = isinstance(rows, StandIn)
        if is_masked and (rows.example.dtype != bool or isinstance(value, StandIn)):
            raise by_position("assigning to picked rows")
        value = assigned_under(rows, value)
        given = value.example[rows.example] if is_masked and isinstance(value, StandIn) else examples(value)
        place = (slice(None), *rest) if is_masked else key
        old = self[place]
        new = elementwise(old.example, columnwise.picked, rows if is_masked else True, value, old, down_rows=is_masked)
        if self.dtype != object:
            new = columnwise.astype(stand_in(old.example, new), old.example)
        table = replaced(self.table, self._positions(place), new)
        self.write(table, lambda example: example.__setitem__(examples(key), given))


class Transposed(Layers):
    """A table with a row for each column, which can be unpacked or turned back."""

    def __init__(self, table: Any) -> None:
        super().__init__(table.example.T, ())
        self.T = table

    def __getitem__(self, columns: Any) -> Any:
        if hasattr(self.example, "iloc"):
            raise picks_rows("picking rows")
        return self.T[:, columns].T

    def transpose(self) -> Any:
        return self.T

    def __iter__(self) -> Any:
        return (self[i] for i in range(len(self.example)))

    def __getattr__(self, name: str) -> Any:
        if name not in (*columnwise.REDUCTIONS, "std", "var", "prod", "median"):
            return super().__getattr__(name)

        default = 0 if hasattr(self.example, "iloc") else None

        def reduce(axis: Any = default, **options: Any) -> Any:
            return getattr(self.T, name)(axis=1 if axis == 0 else 0, **options)

        return reduce

    def combined(self, name: str, other: Any) -> "Transposed":
        """A column goes along the records here, and so along each row of the transposed table."""
        if isinstance(other, Transposed):
            other = other.T
        elif isinstance(other, StandIn) and other.ndim == 1:
            if hasattr(self.example, "iloc"):
                return Transposed(getattr(self.T, name)(other, axis=0))
            other = np.asarray(other)[:, None]
        elif isinstance(other, Opaque) or np.ndim(other):
            raise unknown("arithmetic of a transposed table with anything but a column or a number")
        return Transposed(getattr(operator, name)(self.T, other))


for _name in ("add", "sub", "mul", "truediv"):
    setattr(Transposed, f"__{_name}__", functools.partialmethod(Transposed.combined, _name))


class RecordList(StandIn):
    """A list of dicts, with a column for each key. Each dict of its example has every key."""

    def __init__(self, example: Any, table: Table) -> None:
        super().__init__(example, replace(table, is_vector=False))

    def __getitem__(self, key: Any) -> Any:
        raise picks_rows("picking rows")


def is_of_dicts(example: Any) -> bool:
    return type(example) is list and bool(example) and type(example[0]) is dict


class SparseMatrix(StandIn, stands_for=("spmatrix", "sparray")):
    toarray = method(columnwise.same_columns, "toarray")
    tocsr = method(columnwise.same_columns, "tocsr")
    tocsc = method(columnwise.same_columns, "tocsc")
    copy = method(columnwise.same_columns, "copy")

    def todense(self) -> Any:
        return self.toarray()

    @method
    def astype(self, out: Any, dtype: Any) -> Table:
        return Table.of(self.table.rows(out.dtype.name))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> StandIn:
        if method != "__call__" or kwargs or ufunc.nin != 1 or ufunc(0.0) != 0:
            raise unknown(f"{ufunc.__name__} on a sparse matrix")
        rows = self.table.rows()
        values: Value = apply_ufunc(ufunc, Cells(rows.values))
        return stand_in(ufunc(self.example), Table.of(Sparse(rows.indices, values, rows.width)))
