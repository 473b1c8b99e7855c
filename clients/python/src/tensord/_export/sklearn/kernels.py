"""Distances and kernels between rows and fitted points, and the transformers of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.cluster import BisectingKMeans, KMeans, MiniBatchKMeans
from sklearn.decomposition import KernelPCA
from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.preprocessing import normalize

from tensord._arrays.exact import Array
from tensord._export.models.products import product
from tensord._export.registry import converts, refuse_option
from tensord._export.sklearn.numbers import in_place
from tensord._export.sklearn.operands import WIDE_FLOATS, dense_array, squared_norms, validated
from tensord._export.sklearn.scalers import kernel_centerer
from tensord._graph import Sparse, Table, Value, op, require
from tensord.errors import ExportError

_MOST_CELLS = 2**26  # of sparse points, once they are dense
_WIDEST_ANGLE = 1024  # beyond it, an angle's last bits move its cosine by more than the bound
_TOO_FAR = "the row is hundreds of kernel widths from the origin, where RBFSampler's own digits vary: scale it first"


def dense_points(points: Any) -> Array:
    count, width = points.shape
    if hasattr(points, "toarray") and count * width > _MOST_CELLS:
        raise ExportError(
            f"its {count:,} sparse vectors of {width:,} features would take {count * width * 8 / 2**30:.1f} GiB: "
            "fit it on fewer features, or with a linear kernel"
        )
    return dense_array(points).astype(np.float64)


def squared_distances(features: Value | Sparse, points: Array) -> Value:
    """[B,N] in float64, from each row to each of the points."""
    features = features.cast("float64")
    if isinstance(features, Value):
        return op("Distances", features, points.T)
    return expanded_distances(features, points)


def expanded_distances(features: Value | Sparse, points: Array) -> Value:
    """The same by scikit-learn's own formula. Far from the origin its terms cancel, and the proof must see that."""
    features = features.cast("float64")
    distances = product(features, -2 * points.T) + squared_norms(features) + np.square(points).sum(axis=1)
    return op("Max", distances, np.float64(0))


def manhattan_distances(features: Value | Sparse, points: Array) -> Value:
    wide = features.cast("float64")
    return op("Distances", wide.matrix() if isinstance(wide, Sparse) else wide, points.T, metric="cityblock")


def kernel_values(features: Value | Sparse, points: Any, kernel: Any, settings: Mapping[str, Any]) -> Value:
    """[B,N] in float64. Settings that are absent or None have the defaults of `pairwise_kernels`."""
    if kernel not in ("linear", "poly", "polynomial", "rbf", "laplacian", "sigmoid", "cosine"):
        raise refuse_option("kernel", kernel, "only linear, poly, rbf, laplacian, sigmoid and cosine can")
    features, points = features.cast("float64"), dense_points(points)
    gamma = 1 / points.shape[1] if settings.get("gamma") is None else settings["gamma"]
    if kernel in ("rbf", "laplacian"):
        return op("Exp", (squared_distances if kernel == "rbf" else manhattan_distances)(features, points) * -gamma)
    if kernel == "cosine":
        own = op("Sqrt", squared_norms(features))
        # `normalize` leaves a dense row as it is if its length is tiny.
        is_tiny = own.equals(0) if isinstance(features, Sparse) else own < 10 * np.finfo(np.float64).eps
        return product(features, normalize(points).T) / op("Where", is_tiny.seamless(), np.float64(1), own)
    products = product(features, points.T)
    if kernel == "linear":
        return products
    scaled = products * gamma + settings.get("coef0", 1)
    return op("Tanh", scaled) if kernel == "sigmoid" else _power(scaled, settings.get("degree", 3))


def _power(base: Value, exponent: float) -> Value:
    if exponent < 1 or exponent % 1:
        return op("Pow", base, np.float64(exponent))
    if exponent == 1:
        return base
    even = _power(base * base, exponent // 2)
    return even * base if exponent % 2 else even


def pairwise_dtype(features: Value | Sparse, points: Any) -> str:
    """That of the results of `sklearn.metrics.pairwise`."""
    return "float32" if features.dtype == points.dtype.name == "float32" else "float64"


_CLUSTER_OPTIONS = "init max_iter n_clusters n_init random_state tol verbose"


@converts(KMeans, options=f"{_CLUSTER_OPTIONS} algorithm copy_x")
@converts(BisectingKMeans, options=f"{_CLUSTER_OPTIONS} algorithm bisecting_strategy copy_x")
@converts(
    MiniBatchKMeans,
    options=f"{_CLUSTER_OPTIONS} batch_size compute_labels init_size max_no_improvement reassignment_ratio",
)
def distances_to_centers(fitted: Any, x: Table) -> Value:
    features, centers = validated(x, WIDE_FLOATS), fitted.cluster_centers_
    return op("Sqrt", squared_distances(features, dense_points(centers)).cast(pairwise_dtype(features, centers)))


@converts(Nystroem, options="coef0 degree gamma kernel kernel_params n_components n_jobs random_state")
def nystroem(fitted: Nystroem, x: Table) -> Value:
    features, points = validated(x), fitted.components_
    settings = fitted._get_kernel_params() if isinstance(fitted.kernel, str) else {}
    values = kernel_values(features, points, fitted.kernel, settings)
    return product(values.cast(pairwise_dtype(features, points)), fitted.normalization_.T)


@converts(RBFSampler, options="gamma n_components random_state")
def random_fourier_features(fitted: RBFSampler, x: Table) -> Value:
    angles = in_place("Add", product(validated(x), fitted.random_weights_), fitted.random_offset_)
    if angles.dtype == "float64":
        angles = require(angles, (abs(angles) < _WIDEST_ANGLE).seamless(), _TOO_FAR)
    return op("Cos", angles) * float((2 / fitted.n_components) ** 0.5)


@converts(
    KernelPCA,
    options="alpha coef0 copy_X degree eigen_solver fit_inverse_transform gamma iterated_power kernel kernel_params "
    "max_iter n_components n_jobs random_state remove_zero_eig tol",
)
def kernel_pca(fitted: KernelPCA, x: Table) -> Value:
    features, points = validated(x), fitted.X_fit_
    settings = {"gamma": fitted.gamma_, "degree": fitted.degree, "coef0": fitted.coef0}
    values = kernel_values(features, points, fitted.kernel, settings).cast(pairwise_dtype(features, points))
    roots = np.sqrt(fitted.eigenvalues_)
    axes = np.divide(fitted.eigenvectors_, roots, out=np.zeros_like(fitted.eigenvectors_), where=roots != 0)
    return product(
        kernel_centerer(fitted._centerer, replace(Table.of(values), example=np.zeros((1, 1), values.dtype))), axes
    )
