"""Categorical columns. They hold their labels; intervals, which no tensor can hold, are held as their codes."""

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from tensord._arrays.exact import is_from
from tensord._graph import Value, op
from tensord._trace.cells import Cells, constants, is_gap, is_in, looked_up, with_gaps
from tensord.errors import ExportError

# The columns that astype("category") made, whose categories pandas takes from each batch.
_BY_BATCH: weakref.WeakSet[Value] = weakref.WeakSet()


def mark_by_batch(value: Value) -> None:
    _BY_BATCH.add(value)


def is_by_batch(x: Cells) -> bool:
    return x.is_category and x.value in _BY_BATCH


def check_fixed(x: Cells) -> None:
    if is_by_batch(x):
        raise ExportError(
            'the codes of astype("category") depend on the batch. Use astype(pandas.CategoricalDtype([...])), or '
            "export a Pipeline that ends in the LightGBM model, which knows the categories"
        )


def holds_codes(dtype: Any) -> bool:
    return is_from(getattr(dtype, "categories", None), "pandas", "IntervalIndex")


def restricted(x: Cells, dtype: Any) -> Value:
    """The column with a gap for each value that is not one of the dtype's categories."""
    if holds_codes(dtype):
        return x.value  # type: ignore[no-any-return]
    return with_gaps(x.value, ~is_in(x, list(dtype.categories)))


def labels(x: Cells) -> Value:
    if not holds_codes(x.dtype):
        return x.value  # type: ignore[no-any-return]
    return looked_up(x, range(len(x.dtype.categories)), [str(interval) for interval in x.dtype.categories])


def codes(x: Cells, missing: float, categories: Sequence[Any] | None = None) -> Value:
    """Each cell's place among the column's own categories, or among those given."""
    if holds_codes(x.dtype):
        return op("Where", is_gap(x), np.float64(missing), x.value)
    if categories is None:
        check_fixed(x)
    known = list(x.dtype.categories if categories is None else categories)
    return looked_up(x, known, np.arange(len(known), dtype=type(missing)).tolist(), missing)


def cut(x: Value, edges: Any, right: bool, include_lowest: bool, names: Any) -> Value:
    """`pandas.cut`: `names` has one for each bin, or is None or False for its code."""
    if x.dtype != edges.dtype.name:
        x, edges = x.cast("float64"), edges.astype(np.float64)
    ids = op("Bucketize", x, edges, side="left" if right else "right")
    if include_lowest and right:
        ids = op("Where", x.equals(edges[0]), np.int64(1), ids)
    inner = range(len(edges) - 1) if names is None or names is False else names
    return op("Gather", constants([None, *inner, None]), ids)
