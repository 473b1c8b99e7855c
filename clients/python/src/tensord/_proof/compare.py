"""Compares a pipeline's outputs with the library's result, cell by cell."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tensord._arrays.exact import Array, is_from
from tensord._proof.forms import is_gap, take
from tensord._proof.subject import Predictions
from tensord._proof.target import Outputs
from tensord._proof.ties import SMALLEST_SCALE
from tensord.ragged import Ragged

# An approximate value may be off by this share of its own size, plus this share of the output's scale.
RELATIVE_BOUNDS = {"float32": 1e-6, "float64": 1e-12}
SCORES = "scores_of_labels"  # they have a precision, a leeway and a drift as an output does


class MismatchError(Exception):
    """The two sides differ in more than their values: in names, shape or dtype."""


@dataclass
class Pair:
    """One output from both sides, as flat arrays of the same cells. Sparse rows have the cells that either stores."""

    name: str
    got: Array
    expected: Array
    width: int  # features in a row
    row_count: int
    approximate: bool | list[int]  # all features, none, or these
    places: Array | None = None  # row * width + feature of each cell; None if all are there, in order
    is_sparse: bool = False
    precision: str | None = None  # the float that approximate features passed through, if it is narrower than theirs
    leeway: float = 0  # what an approximate value may be off by, beyond the bound
    tied_rows: Callable[[Any], Array] | None = None  # for labels: where the two tie, given the scores' leeway

    def rows_and_features(self, cells: Array) -> tuple[Array, Array]:
        return np.divmod(cells if self.places is None else self.places[cells], max(self.width, 1))

    @property
    def relative_bound(self) -> float:
        return RELATIVE_BOUNDS.get(self.precision or self.got.dtype.name, 0.0) if self.approximate else 0.0

    def differing(self) -> Array:
        """The cells that are not the same. NaN equals NaN."""
        got, expected = self.got, self.expected
        if got.dtype == expected.dtype and got.dtype.kind != "O":
            return np.flatnonzero((got != expected) & ((got == got) | (expected == expected)))
        pairs = zip(got.tolist(), expected.tolist(), strict=True)  # Python's == rounds no large integer
        return np.flatnonzero([is_gap(a) != is_gap(b) or not (is_gap(a) or a == b) for a, b in pairs])

    def row_scales(self) -> Array:
        """The largest finite size among each row's approximate features."""
        scales = np.full(self.row_count, SMALLEST_SCALE)
        if not self.relative_bound:
            return scales
        sizes = np.nan_to_num(np.abs(_floats(self.expected)), nan=0, posinf=0)
        if self.places is None:
            columns = slice(None) if self.approximate is True else self.approximate_features()
            scales[:] = sizes.reshape(self.row_count, self.width)[:, columns].max(axis=1, initial=SMALLEST_SCALE)
            return scales
        rows, features = self.rows_and_features(np.arange(len(sizes)))
        np.maximum.at(scales, rows, sizes * self._may_differ(features))
        return scales

    def distances(self, cells: Array) -> Array:
        """How far apart the sides are in cells that differ; infinite where that is not a number."""
        with np.errstate(all="ignore"):
            apart = np.abs(_floats(self.got[cells]) - _floats(self.expected[cells]))
        return np.where(np.isnan(apart), math.inf, apart)

    def within_bound(self, cells: Array, scale: float | None = None) -> Array:
        """`scale` is the sample's, and a probe's own row may raise it. Without it, these rows are the sample."""
        if self.tied_rows and len(cells):
            return np.asarray(self.tied_rows(self.leeway)[self.rows_and_features(cells)[0]])
        if not self.relative_bound or not len(cells):
            return np.zeros(len(cells), bool)
        rows, features = self.rows_and_features(cells)
        own = self.row_scales()
        scales = own.max() if scale is None else np.maximum(own[rows], scale)
        allowed = self.relative_bound * np.abs(_floats(self.expected[cells])) + self.relative_bound * scales
        distances = self.distances(cells)
        within: Array = self._may_differ(features) & np.isfinite(distances) & (distances <= allowed + self.leeway)
        return within

    def agrees(self, scale: float | None = None) -> bool:
        return bool(self.within_bound(self.differing(), scale).all())

    def approximate_features(self) -> Array:
        return np.flatnonzero(self._may_differ(np.arange(self.width)))

    def _may_differ(self, features: Array) -> Array:
        if isinstance(self.approximate, bool):
            return np.full(len(features), self.approximate)
        return np.isin(features, self.approximate)


def pairs_of(outputs: Outputs, result: Any, metadata: Mapping[str, Any]) -> list[Pair]:
    """Raises MismatchError if the two cannot be laid side by side. Their dtypes may still differ."""
    pairs = _pairs(outputs, result, metadata)
    for pair in pairs:
        pair.precision = metadata.get("precision", {}).get(pair.name)
        pair.leeway = metadata.get("leeway", {}).get(pair.name, 0)
        if pair.name == "predict" and "ties" in metadata and isinstance(result, Predictions):
            pair.tied_rows = partial(result.tied_rows, metadata["ties"], labels=pair.got)
            pair.leeway = metadata.get("leeway", {}).get(SCORES, 0)
    return pairs


def _pairs(outputs: Outputs, result: Any, metadata: Mapping[str, Any]) -> list[Pair]:
    approximate = metadata.get("approximate", {})
    if is_from(result, "pandas", "DataFrame") and len(outputs) > 1:  # text and numbers: an output for each column
        result = dict(result.items())
    labelled = result if isinstance(result, Mapping) else {"features": result}
    named = {str(label): value for label, value in labelled.items()}
    pairs, others = [], dict(outputs)
    if _is_sparse(named.get("features")) and {"indices", "values"} <= set(outputs):
        pairs.append(_sparse_pair(outputs, named.pop("features"), metadata, approximate.get("values", False)))
        del others["indices"], others["values"]
    if set(named) != set(others):
        raise MismatchError(f"the pipeline gives {', '.join(outputs)}, but the library {', '.join(named)}")
    return pairs + [_pair(name, got, named[name], approximate.get(name, False)) for name, got in others.items()]


def row_of(result: Any, row: int) -> Any:
    """One row of the library's result, as a batch."""
    if _is_sparse(result):
        return result.tocsr()[[row]]
    if isinstance(result, Mapping):
        return {name: row_of(part, row) for name, part in result.items()}
    return take(result, [row])


def check_dtype(pair: Pair, may_be_float: bool) -> None:
    """With `may_be_float`, the pipeline may have floats where the library has integers for this batch."""
    got, expected = pair.got.dtype, pair.expected.dtype
    is_excused = may_be_float and got.kind == "f" and expected.kind != "f"
    if got != expected and expected.kind in "biuf" and not is_excused:
        raise MismatchError(
            f"output {pair.name} is {'string' if got.kind == 'O' else got}, but the library's is {expected}"
        )


def _is_sparse(result: Any) -> bool:
    return is_from(result, "scipy.sparse", "sparray", "spmatrix")


def _floats(cells: Array) -> Array:
    if cells.dtype.kind in "biuf":
        return cells.astype(np.float64)
    return np.array([cell if isinstance(cell, (int, float, np.number)) else math.nan for cell in cells], np.float64)


def _dense(result: Any) -> Array:
    array = np.asarray(result.toarray() if _is_sparse(result) else result)
    if array.dtype == object and is_from(result, "pandas", "DataFrame"):
        dtypes = list(result.dtypes)
        if dtypes and all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes):
            return array.astype(np.result_type(*dtypes))  # only its bools made objects of it
    if array.dtype.kind in "mM":  # a pipeline has times as counts of their unit
        return array.astype(np.int64)
    return array.astype(object) if array.dtype.kind in "UT" else array


def _pair(name: str, got: Array | Ragged, result: Any, approximate: bool | list[int]) -> Pair:
    if isinstance(got, Ragged):
        return _ragged_pair(name, got, result, approximate)
    shape = tuple(result.shape if hasattr(result, "shape") else np.shape(result))
    is_vector_as_column = len(shape) == 1 and got.shape == (*shape, 1)
    if got.shape != shape and not is_vector_as_column:
        raise MismatchError(f"output {name} has shape {list(got.shape)}, but the library's has {list(shape)}")
    return Pair(name, got.ravel(), _dense(result).ravel(), math.prod(got.shape[1:]), len(got), approximate)


def _ragged_pair(name: str, got: Ragged, result: Any, approximate: bool | list[int]) -> Pair:
    rows = list(result)
    lengths = [len(row) if isinstance(row, (list, tuple, np.ndarray)) else None for row in rows]
    if lengths != got.lengths.tolist():
        raise MismatchError(f"the rows of output {name} have other lengths than the library's")
    expected = np.array([item for row in rows for item in row], object)
    if expected.size != got.values.size:
        raise MismatchError(f"the items of output {name} have another shape than the library's")
    places = np.repeat(np.arange(len(rows)), got.lengths * math.prod(got.values.shape[1:]))
    return Pair(name, got.values.ravel(), expected.ravel(), 1, len(rows), bool(approximate), places)


def _sparse_pair(outputs: Outputs, result: Any, metadata: Mapping[str, Any], approximate: bool | list[int]) -> Pair:
    indices, values = outputs["indices"], outputs["values"]
    if not isinstance(indices, Ragged) or not isinstance(values, Ragged) or np.any(indices.lengths != values.lengths):
        raise MismatchError("outputs indices and values are not ragged rows of the same lengths")
    row_count, width = result.shape
    shape = [len(indices), metadata.get("n_features", width)]
    if shape != [row_count, width]:
        raise MismatchError(f"the sparse output has shape {shape}, but the library's has {[row_count, width]}")
    got_places = np.repeat(np.arange(row_count), indices.lengths) * width + indices.values
    if np.any((indices.values < 0) | (indices.values >= width)) or np.any(np.diff(got_places) <= 0):
        raise MismatchError(f"output indices does not rise within each row, from 0 to below {width}")

    matrix = result.tocsr(copy=True)
    matrix.sum_duplicates()
    expected_places = np.repeat(np.arange(row_count), np.diff(matrix.indptr)) * width + matrix.indices
    places = got_places if np.array_equal(got_places, expected_places) else np.union1d(got_places, expected_places)
    if metadata.get("stores_zeros") and len(lone := np.setxor1d(got_places, expected_places, assume_unique=True)):
        raise MismatchError(f"only one side stores feature {lone[0] % width} of a row, and to XGBoost a gap is not 0")

    def at_every_place(stored: Array, stored_places: Array) -> Array:
        cells = np.zeros(len(places), stored.dtype)
        cells[np.searchsorted(places, stored_places)] = stored
        return cells

    got, expected = at_every_place(values.values, got_places), at_every_place(matrix.data, expected_places)
    return Pair("values", got, expected, width, row_count, approximate, places, is_sparse=True)
