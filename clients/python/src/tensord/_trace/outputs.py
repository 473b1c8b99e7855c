"""Columns as a pipeline gives them out: categories are codes unless each column is an output, and no text is GAP."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tensord._graph import Table, Value
from tensord._trace.array import RecordList, SparseMatrix, is_of_dicts
from tensord._trace.categories import codes, holds_codes
from tensord._trace.cells import Cells, without_gaps
from tensord._trace.integers import as_floats, exactly
from tensord._trace.memory import replaced
from tensord._trace.open_columns import closed, openness, placeholders
from tensord._trace.stand_in import StandIn, dtypes_of
from tensord.errors import ExportError


def as_table(x: StandIn) -> Table:
    """The columns in the form that the library has them in, for what takes them next."""
    if x.table.parts and openness(x.table.graph).sample_is_batch:  # or else a later step may yet fix the dummies
        x = closed(x)
    example = x.example
    return replace(
        x.table,
        names=list(example.columns) if hasattr(example, "columns") else None,
        is_sparse=isinstance(x, SparseMatrix),
        is_vector=x.ndim == 1 and not isinstance(x, RecordList),
        example=example,
    )


def with_columns(table: Table, columns: Mapping[int, Value]) -> Table:
    if not columns:
        return table
    result = replaced(table, list(columns), Table.join(map(Table.of, columns.values())))
    return replace(table, parts=result.parts, sources=result.sources)


def with_codes(table: Table, categories: Sequence[Sequence[Any]] | None = None) -> Table:
    """`categories` are a LightGBM model's: a list for each categorical column, in order."""
    remaining, columns = list(categories or ()), {}
    for i, dtype in enumerate(dtypes_of(table.example)):
        if hasattr(dtype, "categories"):
            columns[i] = codes(Cells(table.column(i), dtype), np.nan, remaining.pop(0) if remaining else None)
    return with_columns(table, columns)


def _exact_columns(table: Table) -> dict[int, Value]:
    """Those that would round an integer, refusing to. Beside floats, the library rounds its integers too."""
    dtypes = dtypes_of(table.example)
    if len(dtypes) != table.width or table.is_sparse or (table.width > 1 and any(x.kind not in "iub" for x in dtypes)):
        return {}
    held = {i: table.column(i) for i, dtype in enumerate(table.dtypes) if dtype == "float64"}
    if any("int" in dtype for dtype in table.dtypes) and held:  # they join the floats in one tensor
        held |= {i: as_floats(table.column(i)) for i, dtype in enumerate(table.dtypes) if dtype == "int64"}
    checked = {i: exactly(column, dtypes[i]) for i, column in held.items()}
    return {i: column for i, column in checked.items() if column is not held[i]}


def _output(table: Table) -> Table:
    if is_of_dicts(table.example):
        raise ExportError("a list of dicts cannot be an output: give a DataFrame of it, or a dict of columns")
    if placeholders(table):
        raise ExportError(openness(table.graph).refusal)
    table = with_codes(table)
    table = with_columns(table, _exact_columns(table))
    texts = [i for i, dtype in enumerate(table.dtypes) if dtype == "string" and hasattr(table.example, "iloc")]
    return with_columns(table, {i: without_gaps(table.column(i)) for i in texts})


def _mixes_text_and_numbers(table: Table) -> bool:
    """Or text and categories. A frame of nothing but categories of text is one of codes."""
    are_categories = {hasattr(dtype, "categories") for dtype in dtypes_of(table.example)}
    return "string" in table.dtypes and (len(set(table.dtypes)) > 1 or len(are_categories) > 1)


def _as_labels(column: Any) -> Any:
    return column.astype(object) if hasattr(column.dtype, "categories") and not holds_codes(column.dtype) else column


def _by_column(table: Table) -> dict[str, Table]:
    columns = {
        str(label): replace(table.select([i]), is_vector=True, example=_as_labels(column))
        for i, (label, column) in enumerate(table.example.items())
    }
    if len(columns) < table.width:
        raise ExportError("two of the result's columns have one name, and each is to be an output")
    return columns


def as_outputs(result: Table | dict[str, Table]) -> Table | dict[str, Value]:
    """What `trace` gave, where nothing follows it."""
    if isinstance(result, Table):
        if hasattr(result.example, "columns") and _mixes_text_and_numbers(result):
            return as_outputs(_by_column(result))
        return _output(result)
    return {name: _output(x).column(0) if x.is_vector else _output(x).matrix() for name, x in result.items()}
