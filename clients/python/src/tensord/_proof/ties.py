"""The rows in which a model's best scores lie so near each other that their last bits choose the label."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tensord._arrays.exact import Array, is_from
from tensord._proof.models import call_model, classes_of

SMALLEST_SCALE = 0.01


def tied_rows(model: Any, features: Any, bound: float, leeway: Array | float, labels: Array | None = None) -> Array:
    """By the library's own scores. Given a label for each row, it must be one of those that tie."""
    classes = classes_of(model) or []
    tied = np.zeros(features.shape[0] if hasattr(features, "shape") else len(features), bool)
    for scores, is_by_class in _scores(model, features):
        sizes = np.nan_to_num(np.abs(scores), nan=0, posinf=0).max(axis=1)
        margins = 2 * bound * (sizes + max(float(np.median(sizes)), SMALLEST_SCALE)) + 2 * leeway
        is_best = scores >= (scores.max(axis=1) - margins)[:, None]
        is_tied = is_best.sum(axis=1) > 1
        if is_by_class and labels is not None and labels.shape == tied.shape and len(classes) == scores.shape[1]:
            is_tied &= (is_best & (labels[:, None] == np.array(classes, object))).any(axis=1)
        tied |= is_tied
    return tied


def _scores(model: Any, features: Any) -> Iterator[tuple[Array, bool]]:
    """Tables whose greatest column decides something; and whether their columns are the model's classes."""
    if is_from(model, "sklearn.cluster", "KMeans", "MiniBatchKMeans"):
        yield -(np.asarray(model.transform(features)) ** 2), False
    elif is_from(model, "sklearn.ensemble", "VotingClassifier") and model.voting == "hard":
        yield from ((scores, False) for voter in model.estimators_ for scores, _ in _scores(voter, features))
    for method in ("decision_function", "predict_proba"):
        answer = call_model(model, method, features) if hasattr(model, method) else []
        if isinstance(answer, np.ndarray) and answer.ndim == 3:
            answer = list(answer.swapaxes(0, 1))
        for scores in map(np.asarray, answer if isinstance(answer, list) else [answer]):
            if scores.ndim == 1:
                yield np.stack([-scores, scores], axis=1) / 2, True
            elif scores.ndim == 2:
                yield scores, True
