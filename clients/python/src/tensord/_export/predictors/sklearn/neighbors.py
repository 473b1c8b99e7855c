"""The k nearest neighbours. A record is refused where a tie decides, since the library breaks it by its search."""

from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from tensord._export.models.labels import best_label
from tensord._export.models.registry import Methods, predicts
from tensord._export.registry import refuse_option
from tensord._export.sklearn.kernels import dense_points, manhattan_distances, squared_distances
from tensord._export.sklearn.operands import squared_norms, validated
from tensord._graph import Table, Value, op, ops, require
from tensord.errors import ExportError

_RUNNERS_UP = 32  # looked at, in case those that tie with the last neighbour all have its target
_ROUNDING = {"float64": 1e-13, "float32": 1e-6, "float16": 1e-2}
_TIED = "training rows with different targets tie for the last of the nearest neighbours, and either may be chosen"


def _sum(terms: Value) -> Value:
    return op("ReduceSum", terms, axes=[1], keepdims=False)


def _column(matrix: Value, position: int) -> Value:
    return op("Gather", matrix, [position], axis=1)


def _distances(fitted: Any, x: Table) -> tuple[Value, Value]:
    """[B,N], squared if Euclidean; and how far the library's may be from them, but for their own last bits."""
    if fitted.effective_metric_ not in ("euclidean", "l2", "manhattan", "l1", "cityblock"):
        raise refuse_option("metric", fitted.effective_metric_, "only the Euclidean and Manhattan distances can")
    features, points = validated(x), dense_points(fitted._fit_X)
    cells = features if isinstance(features, Value) else features.values
    rounding = _ROUNDING[cells.precision] if cells.may_differ.any() else 0
    sizes = squared_norms(features) + np.square(points).sum(axis=1).max()
    if fitted.effective_metric_ not in ("euclidean", "l2"):
        return manhattan_distances(features, points), op("Sqrt", sizes * x.width) * rounding
    if fitted._fit_method == "brute":  # which subtracts a product from the squared lengths
        if fitted.weights == "distance":
            raise refuse_option(
                "weights", "distance", 'brute force loses a near distance\'s digits: use algorithm="kd_tree"'
            )
        rounding = max(rounding, _ROUNDING["float64"])
    return squared_distances(features, points), sizes * rounding


def _nearest(fitted: Any, x: Table) -> tuple[Value, Value]:
    """[B,k] each: the neighbours' rows, and their weights."""
    if callable(fitted.weights):
        raise refuse_option("weights", fitted.weights, "only uniform and distance can")
    distances, doubt = _distances(fitted, x)
    count, total = fitted.n_neighbors, fitted.n_samples_fit_
    seen = min(count + _RUNNERS_UP, total)
    distances, rows = ops("TopK", 2, distances, np.int64(seen), axis=1, largest=False)
    distances.seamless()  # an order that rounding could change is refused below
    if count < total:
        last = _column(distances, count - 1)
        is_tied = ~(abs(distances - last) > last * _ROUNDING["float64"] + doubt).seamless()
        targets = op("Gather", np.unique(fitted._y, axis=0, return_inverse=True)[1].reshape(-1), rows)
        may_go_on = (np.arange(seen) == seen - 1) & (seen < total)
        is_other = ~targets.equals(_column(targets, count - 1)).seamless() | may_go_on
        has_rival = op("ReduceMax", is_tied & is_other, axes=[1])
        rows = require(rows, ~(has_rival & _column(is_tied, count)), _TIED)
    distances, rows = (op("Gather", value, np.arange(count), axis=1) for value in (distances, rows))
    if fitted.weights != "distance":
        return rows, (rows >= 0).seamless().cast("float64")
    is_same = distances.equals(0).seamless()
    lengths = op("Sqrt", distances) if fitted.effective_metric_ in ("euclidean", "l2") else distances
    return rows, op("Where", op("ReduceMax", is_same, axes=[1]), is_same.cast("float64"), 1 / lengths)


def _weighted_mean(values: Value, weights: Value) -> Value:
    """[B,C], of [B,k,C]."""
    return _sum(values * op("Unsqueeze", weights, [2])) / op("ReduceSum", weights, axes=[1])


@predicts(KNeighborsRegressor)
def regressor(fitted: Any, x: Table) -> Methods:
    rows, weights = _nearest(fitted, x)
    targets = np.asarray(fitted._y, np.float64).reshape(len(fitted._y), -1)
    return {"predict": lambda: _weighted_mean(op("Gather", targets, rows), weights)}


@predicts(KNeighborsClassifier)
def classifier(fitted: Any, x: Table) -> Methods:
    if fitted.outputs_2d_:
        raise ExportError("tensord cannot export it with several targets: wrap it in a MultiOutputClassifier")
    rows, weights = _nearest(fitted, x)
    votes = op("Gather", np.eye(len(fitted.classes_)), op("Gather", fitted._y, rows))
    shares = _weighted_mean(votes, weights)
    return {"predict": lambda: best_label(shares, fitted.classes_), "predict_proba": lambda: shares}
