"""Linear projections. BLAS adds in an order of its own, so their results are approximate."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import linalg
from sklearn.decomposition import PCA, FactorAnalysis, FastICA, IncrementalPCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection

from tensord._export.models.products import product
from tensord._export.registry import converts
from tensord._export.sklearn.numbers import in_place
from tensord._export.sklearn.operands import WIDE_FLOATS, dense_array, promoted, validated, validated_matrix
from tensord._graph import Table, Value

SOLVER_OPTIONS = "n_components n_oversamples power_iteration_normalizer random_state tol"


@converts(PCA, options=f"{SOLVER_OPTIONS} copy iterated_power svd_solver whiten")
@converts(IncrementalPCA, options="batch_size copy n_components whiten")
def pca(fitted: PCA | IncrementalPCA, x: Table) -> Value:
    axes = fitted.components_.T
    projected = product(validated(x, WIDE_FLOATS), axes)
    centered = in_place("Sub", projected, (fitted.mean_.reshape(1, -1) @ axes)[0])
    if not fitted.whiten:
        return centered
    deviations = np.sqrt(fitted.explained_variance_)
    return in_place("Div", centered, np.maximum(deviations, np.finfo(deviations.dtype).eps))


@converts(TruncatedSVD, options=f"{SOLVER_OPTIONS} algorithm n_iter")
def truncated_svd(fitted: TruncatedSVD, x: Table) -> Value:
    return product(validated(x), fitted.components_.T)


@converts(
    LinearDiscriminantAnalysis,
    options="covariance_estimator n_components priors shrinkage solver store_covariance tol",
)
def discriminant_axes(fitted: LinearDiscriminantAnalysis, x: Table) -> Value:
    axes = fitted.scalings_[:, : fitted._max_components]
    if fitted.solver == "eigen":
        return product(validated(x), axes)
    return product(promoted("Sub", validated_matrix(x), fitted.xbar_), axes)


@converts(FastICA, options="algorithm fun fun_args max_iter n_components random_state tol w_init whiten whiten_solver")
def independent_components(fitted: FastICA, x: Table) -> Value:
    matrix = validated_matrix(x, WIDE_FLOATS)
    return product(in_place("Sub", matrix, fitted.mean_) if fitted.whiten else matrix, fitted.components_.T)


@converts(
    FactorAnalysis,
    options="copy iterated_power max_iter n_components noise_variance_init random_state rotation svd_method tol",
)
def factors(fitted: FactorAnalysis, x: Table) -> Value:
    weights = fitted.components_ / fitted.noise_variance_
    covariance = linalg.inv(np.eye(len(weights)) + weights @ fitted.components_.T)
    return product(product(promoted("Sub", validated_matrix(x), fitted.mean_), weights.T), covariance)


@converts(GaussianRandomProjection, options="compute_inverse_components eps n_components random_state")
@converts(
    SparseRandomProjection, options="compute_inverse_components dense_output density eps n_components random_state"
)
def random_projection(fitted: Any, x: Table) -> Value:
    return product(validated(x, WIDE_FLOATS), dense_array(fitted.components_).T)


@converts(
    NeighborhoodComponentsAnalysis, options="callback init max_iter n_components random_state tol verbose warm_start"
)
def neighborhood_components(fitted: NeighborhoodComponentsAnalysis, x: Table) -> Value:
    return product(validated(x), fitted.components_.T)
