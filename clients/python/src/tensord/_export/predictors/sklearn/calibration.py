"""Wrappers that read a classifier's scores anew: as calibrated probabilities, or against another threshold."""

from __future__ import annotations

from functools import cache, reduce
from operator import add
from typing import Any

import numpy as np
from sklearn import model_selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.isotonic import IsotonicRegression
from sklearn.utils.validation import _check_response_method

from tensord._export.inputs import Records
from tensord._export.models.labels import best_label, label_if
from tensord._export.models.links import as_vector, sigmoid, softmax, two_columns
from tensord._export.models.registry import Methods, predicts
from tensord._export.predictors.sklearn.members import answer, delegated, positive_score, side_by_side, spread
from tensord._export.registry import convert, refuse_option
from tensord._export.sklearn.isotonic import limited, on_curve
from tensord._export.sklearn.numbers import finite, row_sums
from tensord._export.sklearn.operands import promoted
from tensord._graph import Table, Value, op

LEAST_PROBABILITY = 1e-12  # is added to each before its logarithm


@predicts(CalibratedClassifierCV, options="cv ensemble estimator method n_jobs")
def calibrated(fitted: Any, x: Table | Records) -> Methods:
    @cache
    def probabilities() -> Value:
        folds = [_fold(fold, x) for fold in fitted.calibrated_classifiers_]
        mean = folds[0] if len(folds) == 1 else reduce(add, folds) / len(folds)
        return limited(mean) if fitted.method == "isotonic" else mean

    return {"predict_proba": probabilities, "predict": lambda: best_label(probabilities(), fitted.classes_)}


def _fold(fold: Any, x: Table | Records) -> Value:
    model, count = fold.estimator, len(fold.classes)
    method = "decision_function" if hasattr(model, "decision_function") else "predict_proba"
    scores = positive_score(model, x, method) if len(model.classes_) == 2 else answer(model, x, method)
    if fold.method == "temperature":
        beta = fold.calibrators[0].beta_
        return softmax(promoted("Mul", _logits(scores, method), beta)).cast("float64")
    if fold.method not in ("sigmoid", "isotonic"):
        raise refuse_option("method", fold.method, "tensord does not know it")

    curve = _logistic if fold.method == "sigmoid" else on_curve
    columns = [curve(each, Table.of(scores).column(i)).cast("float64") for i, each in enumerate(fold.calibrators)]
    if count == 2:
        return two_columns(columns[0])
    places = np.searchsorted(fold.classes, model.classes_)[: len(columns)]  # a fold may lack a class
    weights = spread(side_by_side(columns), places, count)
    total = row_sums(weights)
    return op("Where", total.equals(0).seamless(), np.float64(1 / count), weights / total)


def _logistic(curve: Any, scores: Value) -> Value:
    return sigmoid(-(promoted("Mul", scores, curve.a_) + curve.b_))


@predicts(IsotonicRegression)
def isotonic_regression(fitted: Any, x: Table) -> Methods:
    return {"predict": lambda: convert(fitted, x).column(0)}


def _logits(scores: Value, method: str) -> Value:
    """[B,C]. A binary model's scores are [B]."""
    scores = finite(scores, allow_nan=False)
    if method == "predict_proba":
        return op("Log", (scores if scores.shape else two_columns(scores)) + LEAST_PROBABILITY)
    return scores if scores.shape else side_by_side([-scores, scores])


@predicts(model_selection.FixedThresholdClassifier, options="estimator pos_label response_method threshold")
def fixed_threshold(fitted: Any, x: Table | Records) -> Methods:
    return _thresholded(fitted, x, fitted.threshold, fitted.pos_label)


@predicts(model_selection.TunedThresholdClassifierCV)
def tuned_threshold(fitted: Any, x: Table | Records) -> Methods:
    return _thresholded(fitted, x, fitted.best_threshold_, fitted._curve_scorer._get_pos_label())


def _thresholded(fitted: Any, x: Table | Records, threshold: Any, positive: Any) -> Methods:
    model = getattr(fitted, "estimator_", fitted.estimator)  # one that is fitted already needs no other fit
    method = _check_response_method(model, fitted._get_response_method()).__name__
    if isinstance(threshold, str):
        threshold = 0.5 if method == "predict_proba" else 0.0

    def labels() -> Value:
        classes = np.asarray(model.classes_)
        place = 1 if positive is None else classes.tolist().index(positive)
        scores = answer(model, x, method)
        if method == "predict_proba":
            scores = op("Gather", scores, place, axis=1)
        else:
            scores = as_vector(scores if place else -scores)
        return label_if(promoted("GreaterOrEqual", scores, threshold), classes[[1 - place, place]])

    return {**delegated(model, x), "predict": labels}
