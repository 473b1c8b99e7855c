"""A frame's categorical columns, which hold their labels, as the codes that a model was fitted on."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from tensord._arrays.exact import is_from
from tensord._graph import Table, Value, op
from tensord._trace.categories import codes
from tensord._trace.cells import Cells, for_each, is_gap, looked_up
from tensord._trace.outputs import with_columns
from tensord._trace.stand_in import dtypes_of
from tensord.errors import ExportError


def category_columns(x: Table) -> dict[int, Any]:
    """The dtype of each column that the library has as `category`, by position."""
    return {i: dtype for i, dtype in enumerate(dtypes_of(x.example)) if hasattr(dtype, "categories")}


def cells_of(x: Table, position: int) -> Cells:
    return Cells(
        x.column(position), dtypes_of(x.example)[position] if hasattr(x.example, "shape") else np.dtype(object)
    )


def model_codes(x: Table, position: int, known: Sequence[Any] | None) -> Value:
    """float64 [B]: each cell's place among `known`, or else among its dtype's categories. NaN if it has none.

    The column need not be categorical.
    """
    cells = cells_of(x, position)
    if known is None:
        return codes(cells, np.nan)
    numbers = [category for category in known if isinstance(category, Real)]
    if numbers and cells.value.dtype == "string":  # such an input takes an integer as its digits
        label = position if x.names is None else x.names[position]
        raise ExportError(
            f"column {label!r} holds strings, but the model has the number {numbers[0]} among its categories: "
            "make them all strings or all numbers, and fit again"
        )
    return coded(cells, {category: float(code) for code, category in enumerate(known)})


def coded(cells: Cells, table: Mapping[Any, float]) -> Value:
    """float64 [B]: each cell's entry in the table, or NaN."""
    if not table:
        return for_each(is_gap(cells), np.float64(np.nan))
    if is_from(getattr(cells.dtype, "categories", None), "pandas", "IntervalIndex"):  # it holds its own codes
        table = {code: table.get(interval, np.nan) for code, interval in enumerate(cells.dtype.categories)}
    is_small = all(isinstance(key, Integral) and abs(int(key)) < 2**53 for key in table)
    if cells.is_category and "int" in cells.value.dtype and is_small:  # an input that is read as floats can have gaps
        ids = op("Lookup", cells.value.cast("float64"), np.array(list(table), np.float64), oov_position="last")
        return op("Gather", np.array([*table.values(), np.nan]), ids)
    return looked_up(cells, list(table), list(table.values()), np.nan)


def as_numbers(x: Table, columns: Mapping[int, Value]) -> Table:
    """`x` with these columns in place of its own. No other may hold text."""
    for position, dtype in enumerate(x.dtypes):
        if dtype == "string" and position not in columns:
            label = position if x.names is None else x.names[position]
            raise ExportError(f"it needs numbers or categories, but column {label!r} holds strings")
    return with_columns(x, columns)
