"""Weighted sums of a kernel's values: libsvm's models, and kernel ridge regression."""

from __future__ import annotations

from itertools import combinations
from typing import Any

import numpy as np
from sklearn import svm
from sklearn.kernel_ridge import KernelRidge

from tensord._arrays.exact import Array
from tensord._export.models.labels import best_label, label_if
from tensord._export.models.links import as_vector, sigmoid
from tensord._export.models.products import product
from tensord._export.models.registry import Methods, predicts
from tensord._export.sklearn.kernels import kernel_values, pairwise_dtype
from tensord._export.sklearn.operands import dense_array, validated, validated_matrix
from tensord._graph import Sparse, Table, Value, op

_LEAST_PROBABILITY = 1e-7  # that libsvm lets a class have against another
_MOST_MERGED = 1e4  # a sum of terms' sizes whose rounding stays near the bound


def _can_be_merged(vectors: Any, weights: Array) -> bool:
    """Whether a linear kernel's vectors may become one weight for each feature.

    Where libsvm's own terms cancel, they must stay, or the proof would not know how many digits it loses.
    """
    if hasattr(vectors, "toarray"):
        return True
    sizes = np.abs(vectors)
    return bool((sizes @ (sizes.T @ np.abs(weights))).max() < _MOST_MERGED)


def _merged(features: Value | Sparse, vectors: Any, weights: Array) -> tuple[Value | Sparse, Array]:
    """A feature's gains and losses stay apart: far from the data, what cancels between them costs libsvm digits."""
    net = np.asarray(vectors.T @ weights).reshape(vectors.shape[1], -1)
    if isinstance(features, Sparse) or hasattr(vectors, "toarray"):
        return features, net
    gains = (np.abs(vectors).T @ np.abs(weights) + net) / 2
    return op("Concat", features, features, axis=1), np.vstack([gains, net - gains])


def _decisions(fitted: Any, x: Table, weights: Array) -> Value:
    """[B,N], with libsvm's signs. `weights` has a row for each support vector."""
    vectors = fitted.support_vectors_
    terms: Value | Sparse
    if fitted.kernel == "precomputed":
        terms = op("Gather", validated_matrix(x, np.float64), fitted.support_, axis=1)
    elif not len(weights) or (fitted.kernel == "linear" and _can_be_merged(vectors, weights)):
        terms, weights = _merged(validated(x, np.float64), vectors, weights)
    else:
        settings = {"gamma": fitted._gamma, "coef0": fitted.coef0, "degree": fitted.degree}
        terms = kernel_values(validated(x, np.float64), vectors, fitted.kernel, settings)
    return op("Add", product(terms, weights), fitted._intercept_)


@predicts(svm.SVR, svm.NuSVR)
def regressor(fitted: Any, x: Table) -> Methods:
    return {"predict": lambda: _decisions(fitted, x, dense_array(fitted._dual_coef_).T)}


@predicts(svm.OneClassSVM)
def one_class(fitted: Any, x: Table) -> Methods:
    decisions = as_vector(_decisions(fitted, x, dense_array(fitted._dual_coef_).T))
    return {
        "predict": lambda: label_if(decisions > 0, [-1, 1]),
        "decision_function": lambda: decisions,
        "score_samples": lambda: decisions + fitted.offset_,
    }


def _duels(fitted: Any) -> tuple[Array, Array]:
    """For each pair of classes: its column of weights; and its row of sides, 1 for the first and -1 for the second."""
    coefficients, starts = dense_array(fitted._dual_coef_), np.cumsum([0, *fitted._n_support])
    pairs = list(combinations(range(len(fitted.classes_)), 2))
    weights, sides = np.zeros((starts[-1], len(pairs))), np.zeros((len(pairs), len(fitted.classes_)))
    for duel, (first, second) in enumerate(pairs):
        for own, row in (first, second - 1), (second, first):
            vectors = slice(starts[own], starts[own + 1])
            weights[vectors, duel] = coefficients[row, vectors]
        sides[duel, [first, second]] = 1, -1
    return weights, sides


def _votes(first_wins: Value, sides: Array) -> Value:
    """[B,C]. Each class starts with the duels in which it is second."""
    seconds: Array = (sides < 0).sum(axis=0)
    return op("MatMul", first_wins.seamless().cast("float64"), sides) + seconds


@predicts(svm.SVC, svm.NuSVC)
def classifier(fitted: Any, x: Table) -> Methods:
    weights, sides = _duels(fitted)
    decisions, is_binary = _decisions(fitted, x, weights), len(sides) == 1

    def decision_function() -> Value:
        if is_binary:
            return -decisions
        if fitted.decision_function_shape != "ovr":
            return decisions
        confidences = product(decisions, sides)
        return _votes(decisions >= 0, sides) + confidences / (3 * (abs(confidences) + 1))

    def predict() -> Value:
        if is_binary:
            return label_if(as_vector(decisions) <= 0, fitted.classes_)
        return best_label(decision_function() if fitted.break_ties else _votes(decisions > 0, sides), fitted.classes_)

    def predict_proba() -> Value:
        chances = sigmoid(-(decisions * fitted._probA + fitted._probB))
        return op("PairwiseCoupling", op("Clip", chances, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))

    return {"predict": predict, "decision_function": decision_function, "predict_proba": predict_proba}


@predicts(KernelRidge)
def kernel_ridge(fitted: KernelRidge, x: Table) -> Methods:
    features, points = validated(x), fitted.X_fit_
    weights = fitted.dual_coef_.reshape(len(fitted.dual_coef_), -1)
    if fitted.kernel == "precomputed":
        return {"predict": lambda: product(features, weights)}
    values = kernel_values(features, points, fitted.kernel, fitted.get_params())
    return {"predict": lambda: product(values.cast(pairwise_dtype(features, points)), weights)}
