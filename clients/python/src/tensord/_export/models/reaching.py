"""Rows of features that reach a tree's splits, and lie there just on either side of the threshold, or have a gap."""

import importlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensord._arrays.exact import Array, is_from
from tensord._graph.splits import Splits, rounded_down
from tensord._proof.forms import SparseRows, take

_LARGEST = 1e37  # a threshold beyond this only parts gaps from numbers
_UNSEEN_CODE = 30_000


@dataclass
class _Changes:
    """Cells to put into rows of the sample. Of two for one place, the first counts."""

    rows: Array
    columns: Array
    values: Array


class Reach:
    """`leaves` [B,T] are the nodes at which the rows of `features` end. `columns` has the column of each node."""

    def __init__(self, splits: Splits, columns: Array, features: Any, leaves: Array, most_nodes: int) -> None:
        self._splits, self._columns, self._features = splits, columns, features
        self._dtypes = _dtypes_of(features)
        inner = np.flatnonzero(splits.features >= 0)
        self._parents = np.full(len(splits.features), -1)
        self._parents[splits.children[inner]] = inner[:, None]
        self._witnesses = self._rows_that_reach(leaves)
        nodes = inner[columns[inner] >= 0]
        self.nodes = np.random.default_rng(0).choice(nodes, min(most_nodes, len(nodes)), replace=False)

    def at_thresholds(self) -> Any:
        nodes = np.repeat(self.nodes, 2)
        return self._rows(nodes, self._beside(nodes, np.arange(len(nodes)) % 2 == 0))

    def with_gaps(self) -> Iterator[Any]:
        """A batch for each kind of value that may be a gap: NaN, 0 or an absent entry, and an unseen code."""
        is_sparse = isinstance(self._features, SparseRows)
        for value, is_wanted in (
            (np.nan, np.ones(len(self.nodes), bool)),
            (0, self._splits.reads_zero_as_gap[self.nodes] | is_sparse),
            (_UNSEEN_CODE, self._splits.is_categorical[self.nodes]),
        ):
            if is_wanted.any():
                yield self._rows(self.nodes[is_wanted], np.full(is_wanted.sum(), value, np.float64))

    def _rows_that_reach(self, leaves: Array) -> Array:
        """For each node, a row of the sample that passes it, or -1."""
        witnesses = np.full(len(self._parents), -1)
        nodes, rows = leaves.ravel(), np.repeat(np.arange(len(leaves)), leaves.shape[1])
        while len(nodes):
            witnesses[nodes] = rows
            nodes = np.unique(nodes[self._parents[nodes] >= 0])
            nodes, rows = self._parents[nodes], witnesses[nodes]
        return witnesses

    def _rows(self, nodes: Array, values: Array) -> Any:
        """Each starts as a row that reaches the node's nearest ancestor, and is steered down from there."""
        rows = np.arange(len(nodes))
        parts, starts = [(rows, self._columns[nodes], values)], self._witnesses[nodes]
        while (is_lost := starts[rows] < 0).any():
            rows, below = rows[is_lost], nodes[is_lost]
            nodes = self._parents[below]
            parts.append((rows, self._columns[nodes], self._beside(nodes, self._splits.children[nodes, 0] == below)))
            starts[rows] = self._witnesses[nodes]
        rows, columns, values = (np.concatenate(part) for part in zip(*parts, strict=True))
        _, first = np.unique(rows * (len(self._dtypes) + 1) + columns + 1, return_index=True)
        first = first[columns[first] >= 0]
        return _changed(take(self._features, starts.tolist()), _Changes(rows[first], columns[first], values[first]))

    def _beside(self, nodes: Array, is_left: Array) -> Array:
        """The value nearest to each node's threshold, among those that its column holds and that go to that side."""
        thresholds, dtypes = self._splits.thresholds[nodes], self._dtypes[self._columns[nodes]]
        is_narrow = (dtypes == "float32") | (self._splits.x.dtype == "float32")
        narrow = rounded_down(np.clip(thresholds, -_LARGEST, _LARGEST), np.float32)
        low = np.where(is_narrow, narrow, np.clip(thresholds, -_LARGEST, _LARGEST))
        high = np.where(is_narrow, np.nextafter(narrow, np.inf), np.nextafter(low, np.inf))
        is_rounded, middle = is_narrow & (dtypes == "float64"), low / 2 + high / 2
        values = np.where(is_left, low, high)
        values = np.where(is_rounded, np.nextafter(middle, np.where(is_left, -np.inf, np.inf)), values)
        values = np.where(dtypes == "int", np.floor(low) + ~is_left, values)
        values = np.where(np.abs(thresholds) < _LARGEST, values, np.where(is_left == (thresholds > 0), 0, np.nan))
        for i in np.flatnonzero(self._splits.is_categorical[nodes]):
            values[i] = self._code(nodes[i], is_left[i])
        return values

    def _code(self, node: int, is_left: bool) -> float:
        start, end = np.searchsorted(self._splits.categories[:, 0], [node, node + 1])
        codes = set(self._splits.categories[start:end, 1].tolist())
        return float(max(codes, default=0) if is_left else min(set(range(len(codes) + 1)) - codes))


def _dtypes_of(features: Any) -> Array:
    """Of each column: float32, float64, or int for any other."""

    def name(dtype: Any) -> str:
        return str(dtype) if str(dtype) in ("float32", "float64") else "int"

    if is_from(features, "pandas", "DataFrame"):
        return np.array([name(dtype) for dtype in features.dtypes])
    matrix = features.matrix if isinstance(features, SparseRows) else features
    return np.full(matrix.shape[1], name(matrix.dtype))


def _changed(rows: Any, changes: _Changes) -> Any:
    if isinstance(rows, SparseRows):
        return SparseRows(_changed_matrix(rows.matrix, changes))
    if isinstance(rows, np.ndarray):
        _put(rows, (changes.rows, changes.columns), changes.values)
        return rows
    frame = rows.reset_index(drop=True)
    for position in np.unique(changes.columns).tolist():
        column, own = frame.iloc[:, position], changes.columns == position
        places, values = changes.rows[own], changes.values[own]
        if column.dtype.name == "category":
            codes = column.cat.codes.to_numpy(copy=True)
            codes[places] = np.where((values >= 0) & (values < len(column.cat.categories)), values, -1)
            frame.isetitem(
                position, importlib.import_module("pandas").Categorical.from_codes(codes, dtype=column.dtype)
            )
        elif isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
            cells = column.to_numpy(copy=True)
            _put(cells, (places,), values)
            frame.isetitem(position, cells)
    return frame


def _put(cells: Array, places: Sequence[Array], values: Array) -> None:
    """Leaves out what the dtype cannot hold."""
    if cells.dtype.kind in "iu":
        limits = np.iinfo(cells.dtype)
        fits = (values >= limits.min) & (values < limits.max)
        cells[tuple(axis[fits] for axis in places)] = values[fits]
    elif cells.dtype.kind == "f":
        cells[tuple(places)] = values


def _changed_matrix(matrix: Any, changes: _Changes) -> Any:
    """A 0 takes the entry away."""
    old, width = matrix.tocoo(), matrix.shape[1]
    values = np.zeros(len(changes.values), matrix.dtype)
    _put(values, (np.arange(len(values)),), changes.values)
    is_kept = ~np.isin(old.row.astype(np.int64) * width + old.col, changes.rows * width + changes.columns)
    data, rows, columns = (
        np.concatenate([before[is_kept], after[values != 0].astype(before.dtype)])
        for before, after in ((old.data, values), (old.row, changes.rows), (old.col, changes.columns))
    )
    return type(matrix)((data, (rows, columns)), matrix.shape)
