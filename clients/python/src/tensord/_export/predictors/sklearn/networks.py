"""Multi-layer perceptrons."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from tensord._export.models.labels import best_label, label_if
from tensord._export.models.links import as_vector, exp, sigmoid, softmax, two_columns
from tensord._export.models.products import product
from tensord._export.models.registry import Methods, predicts
from tensord._export.predictors.sklearn.linear import indicators
from tensord._export.registry import refuse_option
from tensord._export.sklearn.numbers import in_place
from tensord._export.sklearn.operands import validated
from tensord._graph import Table, Value, op

_ACTIVATIONS: dict[str, Callable[[Value], Value]] = {
    "identity": lambda sums: sums,
    "relu": lambda sums: op("Max", sums, np.zeros((), sums.dtype)),
    "tanh": lambda sums: op("Tanh", sums),
    "logistic": sigmoid,
    "softmax": softmax,
    "exp": exp,
}


def _activated(sums: Value, activation: str) -> Value:
    if activation not in _ACTIVATIONS:
        raise refuse_option("activation", activation, "tensord does not know it")
    return _ACTIVATIONS[activation](sums)


def _last_sums(fitted: Any, x: Table) -> Value:
    """The output layer, before its activation."""
    sums = in_place("Add", product(validated(x), fitted.coefs_[0], widens=False), fitted.intercepts_[0])
    for weights, biases in zip(fitted.coefs_[1:], fitted.intercepts_[1:], strict=True):
        sums = in_place("Add", product(_activated(sums, fitted.activation), weights, widens=False), biases)
    return sums


@predicts(MLPRegressor)
def regressor(fitted: MLPRegressor, x: Table) -> Methods:
    return {"predict": lambda: _activated(_last_sums(fitted, x), fitted.out_activation_)}


@predicts(MLPClassifier)
def classifier(fitted: MLPClassifier, x: Table) -> Methods:
    scores, binarizer = _last_sums(fitted, x), fitted._label_binarizer

    def predict() -> Value:
        if binarizer.y_type_ == "multiclass":
            return best_label(scores, binarizer.classes_)
        if binarizer.y_type_ == "binary":  # which may have seen one class only
            return label_if(as_vector(scores) > 0, binarizer.classes_[[0, -1]])
        return indicators(scores, binarizer)

    def predict_proba() -> Value:
        probabilities = _activated(scores, fitted.out_activation_)
        return two_columns(probabilities) if fitted.n_outputs_ == 1 else probabilities

    return {"predict": predict, "predict_proba": predict_proba}
