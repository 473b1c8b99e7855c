"""A frame's categorical columns, which hold their labels, as the codes that a model was fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tensord._arrays.exact import is_from
from tensord._graph import Table, Value
from tensord._trace.categories import codes
from tensord._trace.cells import Cells, for_each, is_gap, looked_up
from tensord._trace.memory import replaced
from tensord._trace.stand_in import dtypes_of
from tensord.errors import ExportError


def category_columns(x: Table) -> dict[int, Any]:
    """The dtype of each column that the library has as `category`, by position."""
    return {i: dtype for i, dtype in enumerate(dtypes_of(x.example)) if hasattr(dtype, "categories")}


def model_codes(x: Table, position: int, known: Sequence[Any] | None) -> Value:
    """float64 [B]: each cell's place among `known`, or else among its dtype's categories. NaN if it has none.

    The column need not be categorical.
    """
    cells = Cells(
        x.column(position), dtypes_of(x.example)[position] if hasattr(x.example, "shape") else np.dtype(object)
    )
    if known is None:
        return codes(cells, np.nan)
    if not len(known):
        return for_each(is_gap(cells), np.float64(np.nan))
    if is_from(getattr(cells.dtype, "categories", None), "pandas", "IntervalIndex"):  # it holds its own codes
        places = {interval: float(i) for i, interval in enumerate(known)}
        results = [places.get(interval, np.nan) for interval in cells.dtype.categories]
        return looked_up(cells, range(len(results)), results, np.nan)
    return looked_up(cells, list(known), [float(i) for i in range(len(known))], np.nan)


def as_numbers(x: Table, columns: Mapping[int, Value]) -> Table:
    """`x` with these columns in place of its own. No other may hold text."""
    for position, dtype in enumerate(x.dtypes):
        if dtype == "string" and position not in columns:
            label = position if x.names is None else x.names[position]
            raise ExportError(f"it needs numbers or categories, but column {label!r} holds strings")
    if not columns:
        return x
    joined = replaced(x, list(columns), Table.join(map(Table.of, columns.values())))
    return replace(x, parts=joined.parts, sources=joined.sources)
