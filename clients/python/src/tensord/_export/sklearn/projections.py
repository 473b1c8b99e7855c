"""Linear projections. BLAS adds in an order of its own, so their results are approximate."""

from __future__ import annotations

import numpy as np
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from tensord._export.models.products import product
from tensord._export.registry import converts
from tensord._export.sklearn.numbers import in_place
from tensord._export.sklearn.operands import WIDE_FLOATS, promoted, validated, validated_matrix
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
