"""The sample's columns as inputs of a graph."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from tensord._arrays.exact import is_from
from tensord._graph import GAP, Graph, Input, Source, Sparse, Table, Value, op, ops, require
from tensord._graph.nodes import dtype_name
from tensord._proof.forms import SparseRows
from tensord._proof.models import is_from_polars
from tensord._proof.polars_rows import as_example, stands_for_polars, to_polars
from tensord._trace import absent
from tensord._trace.cells import LIST_GAPS, is_missing
from tensord.errors import ExportError

EXAMPLE_ROWS = 8
_PROBED_SPARSE_COLUMNS = 16


class Records:
    """A list of dicts. A converter declares the fields that it reads."""

    def __init__(self, graph: Graph, sample: Sequence[Mapping[Any, Any]], example: Any) -> None:
        self.graph, self.sample, self.example = graph, sample, example
        self._fields: dict[Hashable, Value] = {}

    def field(self, key: Hashable, dtype: str, *, ragged: bool = False, **keys: object) -> Value:
        """`keys` are more of its declaration."""
        if key not in self._fields:
            declared = Input(str(key), dtype, ragged=ragged, keys=keys)
            declared.sources = [Source(declared, key)]
            self._fields[key] = Value.of_input(self.graph, declared)
        value = self._fields[key]
        if (value.dtype, value.ragged) != (dtype, ragged) or getattr(value.origin, "keys", keys) != keys:
            raise ExportError(f"the field {key!r} is read in two different ways")
        return value

    def as_table(self) -> Table:
        """A column for each key of the sample, for a function. Every example has a value for each."""
        keys = dict.fromkeys(key for record in self.sample for key in record)
        if not keys or not all(isinstance(key, str) for key in keys):
            raise ExportError("the keys of the sample's dicts must be strings, as the fields of a record are")
        columns, typical = zip(*map(self._column, keys), strict=True)
        example = [dict(zip(keys, typical, strict=True)) for _ in self.example]
        return replace(Table.join(map(Table.of, columns)), example=example)

    def _column(self, key: str) -> tuple[Value, Any]:
        """With a cell of the type that the key holds."""
        cells = [record[key] for record in self.sample if key in record]
        present = [cell for cell in cells if not is_missing(cell)]
        found, has_gaps = _input_of_cells(key, cells), len(present) < len(cells)
        floats = (cell for cell in present if isinstance(cell, (float, np.floating)))
        typical = next(floats, present[0] if present else "")
        dtype = "float64" if found.dtype == "bool" and not found.ragged else found.dtype
        if found.ragged or (dtype == "string" and has_gaps):  # a default takes the place of a null, so none is left
            gap = {"default": LIST_GAPS.get(dtype) if found.ragged else GAP, "optional": len(cells) < len(self.sample)}
            if (has_gaps or gap["optional"]) and gap["default"] is None:
                found.problem = f"the key {key!r} holds lists of {dtype}, and some records have none"
            value = self.field(key, dtype, ragged=found.ragged, **(gap if has_gaps or gap["optional"] else {}))
            value = absent.unclear(value) if gap["optional"] else value
        else:
            value = absent.marked(self.field(key, dtype, default=absent.MARKS[dtype], default_for_null=False))
        assert isinstance(value.origin, Input)
        [source], value.origin.problem = value.origin.sources, found.problem
        source.gap, source.gap_is_fixed = _gap_among(cells), has_gaps
        return value, str(typical) if isinstance(typical, str) else typical


def _dtype_of_cells(cells: Sequence[Any]) -> str | None:
    """None if no one dtype holds them."""
    present = [cell for cell in cells if not is_missing(cell)]
    kinds = set(map(type, present))
    if all(issubclass(kind, str) for kind in kinds):
        return "string"
    if not all(issubclass(kind, (Real, np.bool_)) for kind in kinds):
        return None
    if len(present) < len(cells):
        return "float64"
    if all(issubclass(kind, (bool, np.bool_)) for kind in kinds):
        return "bool"
    return "int64" if all(issubclass(kind, Integral) for kind in kinds) else "float64"


def _gap_among(cells: Iterable[Any]) -> Any:
    """A record's null stands for None only where the sample has no other gap."""
    gaps = [cell for cell in cells if is_missing(cell)]
    return None if gaps and all(cell is None for cell in gaps) else math.nan


def _is_list(cell: Any) -> bool:
    return isinstance(cell, (list, tuple, np.ndarray))


def _input_of_cells(label: str, cells: Sequence[Any]) -> Input:
    ragged = any(map(_is_list, cells)) and all(_is_list(cell) or is_missing(cell) for cell in cells)
    items = [item for cell in cells if _is_list(cell) for item in cell] if ragged else cells
    dtype = _dtype_of_cells(items)
    if dtype:
        return Input(label, dtype, ragged=ragged)
    kinds = ", ".join(sorted({type(item).__name__ for item in items if not is_missing(item)}))
    return Input(label, "string", problem=f"column {label!r} holds {kinds}, which no one dtype does")


def _input_of_series(label: str, series: Any) -> Input:
    dtype = series.dtype
    if is_from(dtype, "pandas", "SparseDtype"):
        return Input(label, "float64", problem=f"column {label!r} is sparse: give it as .sparse.to_dense()")
    if dtype.name == "category":
        dtype = dtype.categories.dtype
    if dtype.kind in "mM":
        times = series.astype(dtype).dt
        sort = "duration" if dtype.kind == "m" else "naive" if times.tz is None else "zoned"
        return Input(label, "int64", keys={"unit": times.unit, "time": sort, "bare_numbers": False})
    if dtype.kind not in "biuf":
        return _input_of_cells(label, series.astype(object).tolist())
    is_exact = dtype.kind == "f" or not series.hasnans
    return Input(label, dtype_name(getattr(dtype, "numpy_dtype", dtype)) if is_exact else "float64")


def _column(graph: Graph, label: str, key: Hashable, column: Any) -> Table:
    """`column` is a Series, a vector or a list."""
    if is_from(column, "pandas", "Series"):
        declared = _input_of_series(label, column)
    elif isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        declared = Input(label, dtype_name(column.dtype))
    else:
        declared = _input_of_cells(label, list(column))
    holds_objects = getattr(column, "dtype", object) == object  # noqa: E721
    gap: Any = math.nan
    if holds_objects:
        gap = None if is_from_polars(column) else _gap_among(column)
    declared.sources = [Source(declared, key, gap)]
    return Table.of(Value.of_input(graph, declared))


def _matrix(graph: Graph, array: Any) -> Table:
    width = array.shape[1]
    if array.dtype.kind in "biuf":
        declared = Input("x", dtype_name(array.dtype), (width,))
        declared.sources = [Source(declared, number) for number in range(width)]
        return Table.of(Value.of_input(graph, declared))

    columns = array.T.tolist()
    dtypes = [_dtype_of_cells(cells) for cells in columns]
    whole = _dtype_of_cells(array.ravel().tolist())
    if not whole and not set(dtypes) <= {"string", "int64"}:
        raise ExportError("the array mixes text with other things than integers; give a DataFrame")
    declared = Input("x", whole or "string", (width,))
    declared.sources = [Source(declared, number, _gap_among(cells)) for number, cells in enumerate(columns)]
    table = Table.of(Value.of_input(graph, declared))
    if whole:
        return table
    # A string input takes an integer as its digits.
    parsed = [
        table.select([i]) if dtype == "string" else Table.of(op("ParseNumber", table.column(i), dtype="int64"))
        for i, dtype in enumerate(dtypes)
    ]
    return Table.join(parsed).with_sources_of(table)


def _frame(graph: Graph, frame: Any) -> Table:
    labels = list(frame.columns)
    if len(set(map(str, labels))) < len(labels):
        raise ExportError("two of the sample's columns have one name")
    columns = [_column(graph, str(label), label, frame.iloc[:, i]) for i, label in enumerate(labels)]
    return replace(Table.join(columns), names=labels)


def _sparse_matrix(graph: Graph, matrix: Any) -> Table:
    """A record may list its entries in any order. Only the fullest columns are probed."""
    if matrix.dtype.kind not in "biuf":
        raise ExportError(f"the sample holds {matrix.dtype}, which no tensor does")
    width, dtype = matrix.shape[1], dtype_name(matrix.dtype)
    indices, values = Input("indices", "int64", ragged=True), Input("values", dtype, ragged=True)
    columns, counts = np.unique(matrix.indices, return_counts=True)
    fullest = columns[np.argsort(-counts, kind="stable")[:_PROBED_SPARSE_COLUMNS]]
    values.sources = [Source(values, column) for column in fullest.tolist() or [0]]

    listed, cells = Value.of_input(graph, indices), Value.of_input(graph, values)
    inside = require(listed, (listed >= 0) & (listed < width), f"an index is not from 0 to {width - 1}")
    rising, sums = ops("SequenceCount", 2, inside, cells.cast("uint8") if dtype == "bool" else cells)
    are_distinct = op("SequenceLength", rising).equals(op("SequenceLength", listed))
    graph.requirements[are_distinct] = "an index is given twice"
    return Table.of(Sparse(rising, sums.cast(dtype), width))


def first_rows(data: Any) -> Any:
    return getattr(data, "iloc", data)[:EXAMPLE_ROWS]


def inputs_of(graph: Graph, sample: Any, example: Any) -> Table | Records:
    """`example` is a few rows in the sample's form."""
    if isinstance(sample, SparseRows):
        if 0 in sample.matrix.shape:
            raise ExportError("the sample is empty")
        return replace(_sparse_matrix(graph, sample.matrix), example=example.matrix)
    is_pandas = is_from(sample, "pandas", "DataFrame", "Series")
    if not is_pandas and not _is_list(sample):
        raise ExportError(f"the sample must be a DataFrame, a Series, an array or a list, not {type(sample).__name__}")
    if len(sample) == 0 or 0 in getattr(sample, "shape", ()):
        raise ExportError("the sample is empty")
    if stands_for_polars(example):
        from tensord._polars import with_null_inputs

        table = _frame(graph, sample) if sample.ndim == 2 else _column(graph, sample.name or "x", 0, sample)
        table = with_null_inputs(table, sample)
        return replace(table, is_vector=sample.ndim == 1, example=as_example(to_polars(example)))
    if is_from(sample, "pandas", "DataFrame"):
        return replace(_frame(graph, sample), example=example)
    if all(isinstance(row, Mapping) for row in sample):
        return Records(graph, list(sample), example)
    if getattr(sample, "ndim", 1) > 2:
        raise ExportError(f"the sample has {sample.ndim} dimensions, and a table has two")
    if getattr(sample, "ndim", 1) == 2:
        return replace(_matrix(graph, sample), example=example)
    if isinstance(sample, (list, tuple)) and all(map(_is_list, sample)) and len(set(map(len, sample))) == 1:
        array = np.array([list(row) for row in sample], object)
        if array.ndim == 2 and array.size:
            return replace(_matrix(graph, array), example=example)
    name = getattr(sample, "name", None)
    return replace(_column(graph, "x" if name is None else str(name), 0, sample), is_vector=True, example=example)


def needing_columns(x: Table | Records) -> Table:
    if isinstance(x, Records):
        raise ExportError("it is given a list of dicts; give the sample as a DataFrame")
    return x
