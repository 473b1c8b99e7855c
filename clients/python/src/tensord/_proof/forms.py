"""The forms that a sample takes. Each reads its columns, and makes new rows in the same form."""

import importlib
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tensord._arrays.exact import Array, is_from, plain_nulls
from tensord._arrays.libraries import objects
from tensord.errors import ExportError
from tensord.ragged import dtype_of_arrays

Label = Hashable
Row = Mapping[Label, Any]  # some columns' cells

ABSENT: Any = object()  # the cell of a record that lacks the key


def is_gap(cell: Any) -> bool:
    if isinstance(cell, (float, np.floating)):
        return math.isnan(cell)
    if isinstance(cell, (np.datetime64, np.timedelta64)):
        return bool(np.isnat(cell))
    return not isinstance(cell, (str, list, tuple, np.ndarray)) and (cell is ABSENT or plain_nulls(cell) is None)


def has_gaps(cells: Array) -> bool:
    if cells.dtype != object:
        return bool((cells != cells).any())
    return any(is_gap(cell) for cell in cells.tolist() if type(cell) is not str)


def spread(items: Sequence[Any], count: int) -> list[Any]:
    """At most `count` items, evenly apart, with the first and the last."""
    if len(items) <= count:
        return list(items)
    return [items[i] for i in np.linspace(0, len(items) - 1, count).round().astype(int).tolist()]


class SparseRows:
    """A CSR matrix, as rows that can be counted and taken."""

    def __init__(self, matrix: Any) -> None:
        self.matrix = matrix

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def __getitem__(self, rows: Array) -> "SparseRows":
        return SparseRows(self.matrix[rows])


def take(data: Any, positions: Sequence[int]) -> Any:
    """A batch of these rows. It is numbered from 0 if the data is, since code that aligns by index counts on that."""
    if isinstance(data, list):
        return [data[i] for i in positions]
    rows = getattr(data, "iloc", data)[np.asarray(positions, np.intp)]
    is_numbered = hasattr(data, "iloc") and data.index.equals(sys.modules["pandas"].RangeIndex(len(data)))
    return rows.reset_index(drop=True) if is_numbered else rows


class Form(ABC):
    has_names = False  # whether each column is an input of its own

    def __init__(self, sample: Any) -> None:
        self.sample = sample
        self._array_dtypes: dict[Label, Any] = {}

    @abstractmethod
    def cells(self, label: Label) -> Array:
        """A column of the sample."""

    @abstractmethod
    def build(self, base: Row, changes: Sequence[Row]) -> Any:
        """A row for each change to `base`. A column that `base` lacks is as in the sample's first row."""

    def dtype(self, label: Label) -> Any:
        """The NumPy or pandas dtype that holds the column."""
        return np.dtype(object)

    def like_own(self, label: Label, cells: list[Any]) -> list[Any]:
        """Lists become arrays in a column of arrays, since arithmetic treats the two differently."""
        if self.dtype(label).kind in "biuf" or not any(isinstance(cell, list) for cell in cells):
            return cells
        if label not in self._array_dtypes:
            self._array_dtypes[label] = dtype_of_arrays(self.cells(label))
        dtype = self._array_dtypes[label]
        return cells if dtype is None else [_as_array(cell, dtype) for cell in cells]

    def gap(self, label: Label, preferred: Any) -> Any:
        """The cell that is a gap here. Only a column of objects has the choice of NaN and None."""
        dtype = self.dtype(label)
        if dtype.kind in "mM":
            return np.array("NaT", f"{dtype.kind}8[s]")[()]
        return preferred if dtype == np.dtype(object) else math.nan

    def holds_gap(self, label: Label) -> bool:
        """Whether the column keeps its dtype when it has a gap."""
        dtype = self.dtype(label)
        return not isinstance(dtype, np.dtype) or dtype.kind in "fOmM"


class Frame(Form):
    has_names = True

    def cells(self, label: Label) -> Array:
        return _series_cells(self.sample[label])

    @cached_property
    def _dtypes(self) -> dict[Label, Any]:
        return dict(self.sample.dtypes.items())

    def dtype(self, label: Label) -> Any:
        return self._dtypes[label]

    def build(self, base: Row, changes: Sequence[Row]) -> Any:
        cells = {label: [cell] * len(changes) for label, cell in base.items()}
        for row, change in enumerate(changes):
            for label in change.keys() & cells.keys():
                cells[label][row] = change[label]
        columns = {label: self.column_of(label, own) for label, own in cells.items()}
        return with_columns(self.sample, [0] * len(changes), columns)

    def column_of(self, label: Label, cells: list[Any]) -> Any:
        """A Series, or an array where pandas would keep that as it is."""
        dtype = self.dtype(label)
        if isinstance(dtype, np.dtype) and dtype.kind == "f":
            return objects(cells).astype(dtype)
        return series_of(self.like_own(label, cells), dtype)


def with_columns(frame: Any, rows: Sequence[int], columns: Mapping[Label, Any]) -> Any:
    """Those rows of a frame, numbered anew, with these columns for its own. Assigning each is far slower."""
    pandas, labels = importlib.import_module("pandas"), frame.columns.tolist()
    kept = None if all(label in columns for label in labels) else take(frame, rows).reset_index(drop=True)
    by_place = {
        i: columns[label] if kept is None or label in columns else kept.iloc[:, i] for i, label in enumerate(labels)
    }
    result = pandas.DataFrame(by_place)
    result.columns = frame.columns.copy()
    return (result if type(frame) is pandas.DataFrame else frame._constructor(result)).__finalize__(frame)


class Vector(Form):
    """One column, whose label is 0: a Series, an array of one axis, or a list of texts, numbers or lists."""

    def cells(self, label: Label) -> Array:
        if isinstance(self.sample, list):
            return objects(self.sample)
        return self.sample if isinstance(self.sample, np.ndarray) else _series_cells(self.sample)

    def dtype(self, label: Label) -> Any:
        return getattr(self.sample, "dtype", np.dtype(object))

    def holds_gap(self, label: Label) -> bool:
        return not _are_whole(self.sample) if isinstance(self.sample, list) else super().holds_gap(label)

    def build(self, base: Row, changes: Sequence[Row]) -> Any:
        if not base:
            return take(self.sample, [0] * len(changes))
        cells = [change.get(0, base[0]) for change in changes]
        if isinstance(self.sample, list):
            return cells
        if isinstance(self.sample, np.ndarray):
            return _narrowed(objects(cells), self.sample.dtype)
        return series_of(self.like_own(0, cells), self.sample.dtype).rename(self.sample.name)


class Matrix(Form):
    """An array, or a list of lists of one length. Labels are the places in a row."""

    def __init__(self, sample: Any) -> None:
        super().__init__(sample)
        self._array: Array = np.array(sample, object) if isinstance(sample, list) else np.asarray(sample)
        self._rows = self._array.reshape(len(sample), -1)

    def cells(self, label: Any) -> Array:
        return self._rows[:, label]

    def dtype(self, label: Label) -> Any:
        return self._array.dtype

    def holds_gap(self, label: Label) -> bool:
        return not _are_whole(self.cells(label)) if isinstance(self.sample, list) else super().holds_gap(label)

    def build(self, base: Row, changes: Sequence[Row]) -> Any:
        rows = self._rows[:1].astype(self._array.dtype if self._array.dtype.kind in "fmM" else object)
        _put(rows[0], base)
        rows = np.repeat(rows, len(changes), axis=0)
        for row, change in zip(rows, changes, strict=True):
            _put(row, change)
        rows = rows.reshape(len(changes), *self._array.shape[1:])
        return rows.tolist() if isinstance(self.sample, list) else _narrowed(rows, self._array.dtype)


class SparseMatrix(Form):
    """Labels are the numbers of columns. A row that it builds stores only those of `base` that are not 0."""

    def cells(self, label: Label) -> Array:
        return np.asarray(self.sample.matrix[:, [label]].toarray().ravel())

    def dtype(self, label: Label) -> Any:
        return self.sample.matrix.dtype

    def build(self, base: Row, changes: Sequence[Row]) -> Any:
        matrix, columns = self.sample.matrix, np.sort(np.array(list(base), np.int32))
        cells = [{**base, **change}[label] for change in changes for label in columns.tolist()]
        kind = type(matrix)
        narrow = kind(_narrowed(objects(cells), matrix.dtype).reshape(len(changes), len(columns)))
        return SparseRows(kind((narrow.data, columns[narrow.indices], narrow.indptr), (len(changes), matrix.shape[1])))


class Records(Form):
    has_names = True

    def cells(self, label: Label) -> Array:
        return objects([record.get(label, ABSENT) for record in self.sample])

    def gap(self, label: Label, preferred: Any) -> Any:
        return ABSENT

    def build(self, base: Row, changes: Sequence[Row]) -> Any:
        rows = ({**self.sample[0], **base, **change} for change in changes)
        return [{key: cell for key, cell in row.items() if cell is not ABSENT} for row in rows]


def form_of(sample: Any, is_ragged: bool = False) -> Form:
    """`is_ragged` tells lists of tokens that happen to have one length from the rows of a matrix."""
    if is_from(sample, "pandas", "DataFrame"):
        return Frame(sample)
    if is_from(sample, "pandas", "Series"):
        return Vector(sample)
    if isinstance(sample, SparseRows):
        return SparseMatrix(sample)
    if isinstance(sample, np.ndarray):
        return Matrix(sample) if sample.ndim > 1 else Vector(sample)
    if not isinstance(sample, list):
        raise ExportError(f"the data must be a DataFrame, a Series, an array or a list, not {type(sample).__name__}")
    if sample and isinstance(sample[0], Mapping):
        return Records(sample)
    lengths = {len(row) if isinstance(row, (list, tuple, np.ndarray)) else 0 for row in sample}
    return Matrix(sample) if len(lengths) == 1 and 0 not in lengths and not is_ragged else Vector(sample)


def _as_array(cell: Any, dtype: Any) -> Any:
    if not isinstance(cell, list):
        return cell
    items = [math.nan if item is None else item for item in cell]  # JSON has null for NaN
    return np.array(items, dtype) if all(np.can_cast(np.asarray(item).dtype, dtype) for item in items) else cell


def _put(row: Array, cells: Mapping[Any, Any]) -> None:
    for place, cell in cells.items():
        row[place] = cell


def _are_whole(cells: Any) -> bool:
    return all(isinstance(cell, (int, np.integer, np.bool_)) for cell in cells)


def _narrowed(cells: Array, dtype: Any) -> Array:
    """The cells in `dtype`, or in the nearest one that holds them."""
    if dtype.kind in "biuSU" and np.any(np.not_equal(cells, cells)):
        return cells if dtype.kind in "SU" else cells.astype(np.float64)
    return cells.astype(dtype.kind if dtype.kind in "SU" else dtype)


def _series_cells(series: Any) -> Array:
    """Times with a zone are in UTC."""
    if getattr(series.dtype, "tz", None) is not None:
        series = series.dt.tz_convert(None)
    cells: Array = series.to_numpy() if isinstance(series.dtype, np.dtype) else series.to_numpy(object)
    return cells


def series_of(cells: list[Any], dtype: Any) -> Any:
    pandas = importlib.import_module("pandas")
    if getattr(dtype, "tz", None) is not None:
        return pandas.Series(np.array(cells, f"M8[{dtype.unit}]")).dt.tz_localize("UTC").dt.tz_convert(dtype.tz)
    if not isinstance(dtype, np.dtype):
        if dtype.kind in "iu":  # a probe may be a fraction, which is truncated as for NumPy's integers
            limits = np.iinfo(dtype.numpy_dtype)
            cells = [cell if is_gap(cell) else min(max(int(cell), limits.min), limits.max) for cell in cells]
        if dtype.kind == "b":
            cells = [cell if is_gap(cell) else bool(cell) for cell in cells]
        if hasattr(dtype, "categories"):  # it can hold nothing else
            cells = [cell if is_gap(cell) or cell in dtype.categories else None for cell in cells]
        return pandas.Series([None if is_gap(cell) else cell for cell in cells], dtype=dtype)
    array = np.array(cells, dtype) if dtype.kind in "mM" else _narrowed(objects(cells), dtype)
    return pandas.Series(array, dtype=array.dtype)
