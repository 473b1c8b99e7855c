"""CatBoost's models. It adds the trees in their order, in float64, and then scales the sum and adds the bias."""

from __future__ import annotations

import json
import math
from typing import Any

import numpy as np
from catboost import CatBoost, CatBoostClassifier, CatBoostRanker, CatBoostRegressor

from tensord._export.inputs import Records, needing_columns
from tensord._export.models.labels import best_label, label_if
from tensord._export.models.links import as_vector, exp, sigmoid, softmax, two_columns
from tensord._export.models.registry import Methods, predicts
from tensord._export.models.trees import tree_ensemble
from tensord._export.predictors.catboost.features import tree_features
from tensord._export.predictors.catboost.saved import Entry, read_model
from tensord._export.predictors.catboost.trees import trees_of
from tensord._graph import Table, Value, op

_MULTILABEL_LOSSES = ("MultiLogloss", "MultiCrossEntropy")


@predicts(CatBoost, CatBoostRanker)
def plain(fitted: CatBoost, x: Table | Records) -> Methods:
    raw, shared = _scores(read_model(fitted), x)
    return {**shared, "predict": lambda: raw}


@predicts(CatBoostRegressor)
def regressor(fitted: CatBoostRegressor, x: Table | Records) -> Methods:
    raw, shared = _scores(read_model(fitted), x)

    def predict() -> Value:
        kind = fitted._get_default_prediction_type()
        if kind == "RMSEWithUncertainty":
            mean, log_deviation = (op("Gather", raw, column, axis=1) for column in (0, 1))
            return op("Stack", mean, exp(log_deviation * 2), axis=1)
        return exp(raw) if kind == "Exponent" else raw

    return {**shared, "predict": predict}


@predicts(CatBoostClassifier)
def classifier(fitted: CatBoostClassifier, x: Table | Records) -> Methods:
    model = read_model(fitted)
    raw, shared = _scores(model, x)
    loss = _loss_name(model["model_info"])
    if not raw.shape:
        return {
            **shared,
            "predict": lambda: label_if(raw > _least_score(fitted), _binary_classes(fitted)),
            "predict_proba": lambda: two_columns(sigmoid(raw)),
            "predict_log_proba": lambda: _log_sigmoid(op("Stack", -raw, raw, axis=1)),
        }
    is_multilabel = loss in _MULTILABEL_LOSSES
    are_apart = is_multilabel or loss == "MultiClassOneVsAll"
    return {
        **shared,
        "predict": lambda: (
            label_if(raw > _least_score(fitted), [0, 1]) if is_multilabel else best_label(raw, fitted.classes_)
        ),
        "predict_proba": lambda: sigmoid(raw) if are_apart else softmax(raw),
        "predict_log_proba": lambda: _log_sigmoid(raw) if are_apart else op("LogSoftmax", raw, axis=1),
    }


def _scores(model: Entry, x: Table | Records) -> tuple[Value, Methods]:
    """RawFormulaVal, which is [B] or [B,C]; and the methods that every class of model has."""
    features, splits = tree_features(model, needing_columns(x))
    trees = trees_of(model, splits)
    width = trees[0].values.shape[1]
    raw, leaves = tree_ensemble(features, trees, np.zeros(width))
    scale, bias = model["scale_and_bias"]
    if scale != 1:
        raw = raw * scale
    if np.any(bias or 0):
        raw = raw + np.array(bias)
    raw = as_vector(raw) if width == 1 else _with_absent_classes(raw, model["model_info"])
    return raw, {"raw": lambda: raw, "apply": lambda: leaves}


def _with_absent_classes(raw: Value, info: Entry) -> Value:
    """A class that was declared, and had no row in the fit, has no trees. Its score is -inf."""
    classes = info.get("class_params") or info.get("multiclass_params")
    count = max(classes["classes_count"], len(classes["class_names"])) if classes else 0
    if not classes or count <= raw.shape[0]:
        return raw
    columns = np.full(count, -1)
    columns[np.array(classes["class_to_label"], np.int64)] = np.arange(raw.shape[0])
    return op("Where", columns >= 0, op("Gather", raw, np.maximum(columns, 0), axis=1), np.array(-np.inf))


def _loss_name(info: Entry) -> str:
    """A sum of models has a loss of its own, and no parameters."""
    is_own = "loss_function" in info
    loss = json.loads(info["loss_function"]) if is_own else info.get("params", {}).get("loss_function", {})
    return str(loss.get("type", ""))


def _binary_classes(fitted: CatBoostClassifier) -> Any:
    return fitted.classes_ if len(fitted.classes_) else [0, 1]


def _least_score(fitted: CatBoostClassifier) -> float:
    """The probability threshold, as a raw score."""
    probability = fitted.get_probability_threshold()
    if probability in (0, 1):
        return math.inf if probability else -math.inf
    return -math.log(1 / probability - 1)


def _log_sigmoid(scores: Value) -> Value:
    return -op("Log", 1 + exp(-scores))
