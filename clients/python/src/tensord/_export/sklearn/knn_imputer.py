"""Filling gaps from the nearest training rows. A record is refused where a tie decides, as rounding may break it."""

from typing import Any

import numpy as np
from sklearn.impute import KNNImputer
from sklearn.utils._missing import is_scalar_nan

from tensord._export.registry import converts, refuse_option
from tensord._export.sklearn.numbers import float_dtype
from tensord._graph import Table, Value, op, ops, require
from tensord.errors import ExportError

_RUNNERS_UP = 32  # looked at, in case those that tie with the last neighbour all have its value
_ROUNDING = 1e-13
_FAR = 1e300  # the distance between rows that share no column
_LARGEST = 1e100
_TIED = "training rows with different values tie for the last of a gap's nearest neighbours, and either may be chosen"


def _sum(terms: Value) -> Value:
    return op("ReduceSum", terms, axes=[1])


def _column(matrix: Value, position: int) -> Value:
    return op("Gather", matrix, [position], axis=1)


def _distances(cells: Value, gaps: Value, points: Any) -> tuple[Value, Value]:
    """[B,N], the mean square over the columns that both rows have; and how far the library's may be from that."""
    has, points = (~np.isnan(points)).astype(np.float64), np.nan_to_num(points)
    present, cells = (~gaps).cast("float64"), op("Where", gaps, 0.0, cells)
    terms = op("Concat", cells * cells, cells, present, axis=1)
    squares = op("MatMul", terms, np.hstack([has, -2 * points, points * points]).T)
    shared = op("MatMul", present, has.T)
    doubt = (_sum(cells * cells) + np.square(points).sum(axis=1).max()) * _ROUNDING
    return op("Where", (shared > 0.5).seamless(), squares / shared, _FAR), doubt


def _fill(distances: Value, doubt: Value, values: Any, wanted: int, is_gap: Value) -> Value:
    """[B,1], of the training rows that have a value in this column."""
    is_donor, values = ~np.isnan(values), np.nan_to_num(values)
    donors = int(is_donor.sum())
    count, seen = min(wanted, donors), min(wanted + _RUNNERS_UP, donors)
    # TopK is quickest on equal distances, so a record with no gap here gets those.
    distances = op("Where", is_gap & is_donor, distances, np.float64(np.inf))
    distances, rows = ops("TopK", 2, distances, np.int64(seen), axis=1, largest=False)
    distances.seamless()  # an order that rounding could change is refused below
    given, is_near = op("Gather", values, rows), (distances < _FAR / 2).seamless()
    if count < seen:
        is_tied = (abs(distances - _column(distances, count - 1)) <= doubt).seamless() & is_near
        may_go_on = (np.arange(seen) == seen - 1) & (seen < donors)
        is_other = ~given.equals(_column(given, count - 1)).seamless() | may_go_on
        has_rival = op("ReduceMax", is_tied & is_other, axes=[1]) & _column(is_tied, count)
        given = require(given, ~(has_rival & is_gap), _TIED)
    weights = (is_near & (np.arange(seen) < count)).cast("float64")
    mean = (_sum(given * weights) / _sum(weights)).approximate()  # the library adds them in the order of its search
    return op("Where", _column(is_near, 0), mean, values.sum() / donors)


@converts(KNNImputer, options="add_indicator copy keep_empty_features metric missing_values n_neighbors weights")
def knn_imputer(fitted: KNNImputer, x: Table) -> Table:
    for option, only in (("weights", "uniform"), ("metric", "nan_euclidean")):
        if getattr(fitted, option) != only:
            raise refuse_option(option, getattr(fitted, option), f"only {only!r} can")
    if not is_scalar_nan(fitted.missing_values):
        raise refuse_option("missing_values", fitted.missing_values, "only NaN can")
    if float_dtype(x) != "float64" or fitted._fit_X.dtype != np.float64:
        raise ExportError("rounding chooses the neighbours of narrow floats: fit it on float64")
    cells = x.matrix("float64")
    gaps = op("IsNaN", cells)
    cells = require(cells, gaps | (abs(cells) < _LARGEST).seamless(), "a value is too large to find its neighbours")
    distances, doubt = _distances(cells, gaps, fitted._fit_X)
    columns = []
    for position, values in enumerate(fitted._fit_X.T):
        own, is_gap = _column(cells, position), _column(gaps, position)
        if fitted._valid_mask[position]:
            columns.append(op("Where", is_gap, _fill(distances, doubt, values, fitted.n_neighbors, is_gap), own))
        elif fitted.keep_empty_features:
            columns.append(op("Where", is_gap, np.float64(0), np.float64(0)))
    marks = (
        [Table.of(gaps.cast("float64")).select(fitted.indicator_.features_.tolist())] if fitted.add_indicator else []
    )
    return Table.join([*map(Table.of, columns), *marks])
