"""Models whose scores are a matrix product: linear and generalised linear ones, linear SVMs, LDA and PLS."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import numpy as np
from sklearn import cross_decomposition, discriminant_analysis, linear_model, svm
from sklearn.linear_model._base import LinearClassifierMixin

from tensord._export.models.labels import best_label, label_if
from tensord._export.models.links import as_vector, exp, shares, sigmoid, softmax, two_columns
from tensord._export.models.products import product
from tensord._export.models.registry import Methods, predictions, predicts
from tensord._export.sklearn.numbers import as_floats, in_place
from tensord._export.sklearn.operands import WIDE_FLOATS, dense_array, promoted, validated
from tensord._export.sklearn.release import RELEASE
from tensord._graph import Sparse, Table, Value, op
from tensord.errors import ExportError

_REGRESSORS = """
    ARDRegression BayesianRidge ElasticNet ElasticNetCV HuberRegressor Lars LarsCV Lasso LassoCV LassoLars LassoLarsCV
    LassoLarsIC LinearRegression MultiTaskElasticNet MultiTaskElasticNetCV MultiTaskLasso MultiTaskLassoCV
    OrthogonalMatchingPursuit OrthogonalMatchingPursuitCV PassiveAggressiveRegressor QuantileRegressor Ridge RidgeCV
    SGDRegressor TheilSenRegressor
"""


def _classes(names: str) -> list[type]:
    """Those that this release has: the passive-aggressive models are deprecated."""
    return [getattr(linear_model, name) for name in names.split() if hasattr(linear_model, name)]


def _weighted_sums(fitted: Any, features: Value | Sparse) -> Value:
    return product(features, np.atleast_2d(dense_array(fitted.coef_)).T)


def _scores(fitted: Any, features: Value | Sparse) -> Value:
    """[B,N], where N is 1 for two classes."""
    return promoted("Add", _weighted_sums(fitted, features), fitted.intercept_)


@predicts(*_classes(_REGRESSORS), svm.LinearSVR)
def regressor(fitted: Any, x: Table) -> Methods:
    return {"predict": lambda: _scores(fitted, validated(x))}


@predicts(*_classes("GammaRegressor PoissonRegressor TweedieRegressor"))
def generalised_regressor(fitted: Any, x: Table) -> Methods:
    scores, link = _scores(fitted, validated(x, WIDE_FLOATS)), type(fitted._base_loss.link).__name__
    if link not in ("IdentityLink", "LogLink"):
        raise ExportError(f"tensord does not know its {link}")
    return {"predict": lambda: exp(scores) if link == "LogLink" else scores}


@predicts(linear_model.RANSACRegressor)
def ransac(fitted: Any, x: Table) -> Methods:
    return {"predict": lambda: predictions(fitted.estimator_, x, ["predict"])["predict"]}


@predicts(cross_decomposition.PLSRegression, cross_decomposition.PLSCanonical, cross_decomposition.CCA)
def partial_least_squares(fitted: Any, x: Table) -> Methods:
    return {"predict": lambda: _scores(fitted, in_place("Sub", as_floats(x, allow_nan=False), fitted._x_mean))}


@predicts(linear_model.SGDOneClassSVM)
def one_class(fitted: Any, x: Table) -> Methods:
    decisions = as_vector(promoted("Sub", _weighted_sums(fitted, validated(x)), fitted.offset_))
    return {
        "predict": lambda: label_if(decisions >= 0, [-1, 1]),
        "decision_function": lambda: decisions,
        "score_samples": lambda: promoted("Add", decisions, fitted.offset_),
    }


def _decisions(fitted: Any, scores: Value) -> Methods:
    def predict() -> Value:
        if scores.shape == (1,):
            return label_if(as_vector(scores) > 0, fitted.classes_)
        return best_label(scores, fitted.classes_)

    return {"predict": predict, "decision_function": lambda: scores}


@predicts(*_classes("PassiveAggressiveClassifier Perceptron"), svm.LinearSVC)
def classifier(fitted: Any, x: Table) -> Methods:
    return _decisions(fitted, _scores(fitted, validated(x)))


@predicts(linear_model.RidgeClassifier, linear_model.RidgeClassifierCV)
def ridge_classifier(fitted: Any, x: Table) -> Methods:
    scores = _scores(fitted, validated(x))
    if not fitted._label_binarizer.y_type_.startswith("multilabel"):
        return _decisions(fitted, scores)
    return {"predict": lambda: indicators(scores, fitted._label_binarizer), "decision_function": lambda: scores}


def indicators(scores: Value, binarizer: Any) -> Value:
    """The prediction of a multilabel model: 1 for each positive score."""
    if binarizer.sparse_input_:
        raise ExportError("it was fitted on sparse labels, so it predicts a sparse matrix: fit it on y.toarray()")
    return label_if(scores > 0, [0, 1])


@predicts(linear_model.LogisticRegression, linear_model.LogisticRegressionCV)
def logistic_regression(fitted: Any, x: Table) -> Methods:
    scores = _scores(fitted, validated(x))

    def predict_proba() -> Value:
        if not _is_multinomial(fitted):
            return _one_against_rest(scores)
        return softmax(op("Concat", -scores, scores, axis=1) if scores.shape == (1,) else scores)

    return {**_decisions(fitted, scores), "predict_proba": predict_proba}


def _is_multinomial(fitted: Any) -> bool:
    if RELEASE >= (1, 8):
        return len(fitted.classes_) > 2
    if fitted.multi_class in ("auto", "deprecated"):
        return len(fitted.classes_) > 2 and fitted.solver != "liblinear"
    return bool(fitted.multi_class == "multinomial")


@predicts(discriminant_analysis.LinearDiscriminantAnalysis)
def linear_discriminant(fitted: Any, x: Table) -> Methods:
    scores = _scores(fitted, validated(x))
    link = _one_against_rest if scores.shape == (1,) else softmax
    return {**_decisions(fitted, scores), "predict_proba": lambda: link(scores)}


@predicts(linear_model.SGDClassifier)
def sgd_classifier(fitted: Any, x: Table) -> Methods:
    scores = _scores(fitted, validated(x))
    link = _modified_huber if fitted.loss == "modified_huber" else _one_against_rest
    return {**_decisions(fitted, scores), "predict_proba": lambda: link(scores)}


def _modified_huber(scores: Value) -> Value:
    clipped = op("Clip", scores, scores.operand(-1), scores.operand(1))
    if scores.shape == (1,):
        return two_columns((clipped.cast("float64") + 1) / 2)
    return _shares_or((clipped + 1) / 2, 1 / scores.shape[0])


def _one_against_rest(scores: Value) -> Value:
    if scores.shape == (1,):
        return two_columns(sigmoid(scores))
    # SciPy's sigmoid is 0 where exp(-score) overflows. Ours is subnormal there, which could be a row's whole sum.
    vanishes = (scores < -np.log(np.finfo(scores.dtype).max)).seamless()
    return _shares_or(
        op("Where", vanishes, np.zeros((), scores.dtype), sigmoid(scores)), _hopeless_share(*scores.shape)
    )


def _hopeless_share(classes: int) -> float:
    """What the library gives a row in which every class's sigmoid is 0: an even share or, in older releases, NaN."""
    hopeless = SimpleNamespace(decision_function=lambda rows: rows)
    with np.errstate(invalid="ignore"):
        return float(LinearClassifierMixin._predict_proba_lr(hopeless, np.full((1, classes), -np.inf))[0, 0])


def _shares_or(weights: Value, share_of_nothing: float) -> Value:
    is_empty = op("ReduceMax", weights, axes=[1]).equals(0).seamless()
    return op("Where", is_empty, np.array(share_of_nothing, weights.dtype), shares(weights))
