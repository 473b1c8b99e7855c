"""`sklearn.metrics.pairwise` in traced code, between the records and constant points."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import pairwise
from sklearn.utils import check_array

from tensord._export.functions import follows
from tensord._export.registry import refuse_option
from tensord._export.sklearn.kernels import dense_points, expanded_distances, kernel_values, manhattan_distances
from tensord._export.sklearn.operands import WIDE_FLOATS, validated
from tensord._graph import Sparse, Value, op
from tensord._trace.outputs import as_table
from tensord._trace.refusals import across_rows
from tensord._trace.stand_in import StandIn, holds_stand_in, stand_in

_DISTANCES = ("euclidean", "l2", "manhattan", "l1", "cityblock", "cosine")


def _operands(X: Any, Y: Any) -> tuple[Value | Sparse, Any]:
    if Y is None or holds_stand_in(Y) or not isinstance(X, StandIn):
        raise across_rows("a pairwise function of anything but the records, first, and constant points")
    return validated(as_table(X), WIDE_FLOATS), check_array(Y, accept_sparse=True, dtype=WIDE_FLOATS)


def _result(out: Any, values: Value) -> StandIn:
    return stand_in(out, values.cast(out.dtype.name))


@follows(pairwise.pairwise_kernels)
def _kernel(out: Any, X: Any, Y: Any = None, metric: Any = "linear", **settings: Any) -> StandIn:
    features, points = _operands(X, Y)
    if metric != "rbf":
        return _result(out, kernel_values(features, points, metric, settings))
    gamma = 1 / points.shape[1] if settings.get("gamma") is None else settings["gamma"]
    return _result(out, op("Exp", expanded_distances(features, dense_points(points)) * -gamma))


def _named_kernel(metric: str, names: list[str], out: Any, X: Any, Y: Any = None, *args: Any, **kwargs: Any) -> StandIn:
    return _kernel(out, X, Y, metric, **dict(zip(names, args, strict=False)), **kwargs)


for _function, _metric, _names in (
    (pairwise.linear_kernel, "linear", ""),
    (pairwise.cosine_similarity, "cosine", ""),
    (pairwise.rbf_kernel, "rbf", "gamma"),
    (pairwise.laplacian_kernel, "laplacian", "gamma"),
    (pairwise.sigmoid_kernel, "sigmoid", "gamma coef0"),
    (pairwise.polynomial_kernel, "poly", "degree gamma coef0"),
):
    follows(_function)(partial(_named_kernel, _metric, _names.split()))


@follows(pairwise.pairwise_distances)
def _distances(
    out: Any, X: Any, Y: Any = None, metric: Any = "euclidean", *, squared: bool = False, n_jobs: Any = None
) -> StandIn:
    if metric not in _DISTANCES:
        raise refuse_option("metric", metric, f"only {', '.join(_DISTANCES)} can")
    features, points = _operands(X, Y)
    if metric == "cosine":
        return _result(out, op("Clip", 1 - kernel_values(features, points, "cosine", {}), 0.0, 2.0))
    if metric not in ("euclidean", "l2"):
        return _result(out, manhattan_distances(features, dense_points(points)))
    squares = expanded_distances(features, dense_points(points))
    return _result(out, squares if squared else op("Sqrt", squares))


follows(pairwise.euclidean_distances)(partial(_distances, metric="euclidean"))
follows(pairwise.manhattan_distances)(partial(_distances, metric="manhattan"))
follows(pairwise.cosine_distances)(partial(_distances, metric="cosine"))


@follows(pairwise.haversine_distances)
def _haversine(out: Any, X: Any, Y: Any = None) -> StandIn:
    features, points = _operands(X, Y)
    matrix = (features.matrix() if isinstance(features, Sparse) else features).cast("float64")
    latitude, longitude = (op("Gather", matrix, [i], axis=1) for i in (0, 1))
    latitudes, longitudes = dense_points(points).T
    north, east = op("Sin", (latitude - latitudes) * 0.5), op("Sin", (longitude - longitudes) * 0.5)
    chord = north * north + op("Cos", latitude) * np.cos(latitudes) * east * east
    return _result(out, op("Asin", op("Sqrt", chord)) * 2)
