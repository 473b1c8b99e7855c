"""Both kinds of gradient boosting."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import ge, gt
from typing import Any

import numpy as np
from sklearn import dummy, ensemble
from sklearn._loss import link as links
from sklearn.base import is_classifier
from sklearn.utils import _safe_indexing

from tensord._export.models.labels import best_label, label_if
from tensord._export.models.links import as_vector, exp, sigmoid, softmax, two_columns
from tensord._export.models.registry import Methods, predicts
from tensord._export.models.trees import Tree, tree_ensemble
from tensord._export.predictors.sklearn.members import answer, positive_score
from tensord._export.predictors.sklearn.trees import tree_input, tree_of
from tensord._export.registry import convert, library_answer, refuse_option
from tensord._export.sklearn.numbers import float_dtype
from tensord._export.sklearn.release import RELEASE
from tensord._graph import Sparse, Table, Value, op
from tensord._graph.splits import GAP_GOES_LEFT, IS_CATEGORICAL

INVERSE_LINKS: dict[type, Callable[[Value], Value]] = {
    links.IdentityLink: lambda scores: scores,
    links.LogLink: exp,
    links.LogitLink: lambda scores: two_columns(sigmoid(scores)),
    links.HalfLogitLink: lambda scores: two_columns(sigmoid(scores * 2)),
    links.MultinomialLogit: softmax,
}


def _methods(fitted: Any, scores: Value, is_second: Callable[[Value, int], Value]) -> dict[str, Callable[[], Value]]:
    """`is_second` compares a binary score with 0."""
    if type(fitted._loss.link) not in INVERSE_LINKS:
        raise refuse_option("loss", fitted.loss, "tensord does not know its link")
    means = partial(INVERSE_LINKS[type(fitted._loss.link)], scores)
    if not is_classifier(fitted):
        return {"predict": means}

    def labels() -> Value:
        if scores.shape == (1,):
            return label_if(is_second(as_vector(scores), 0), fitted.classes_)
        return best_label(scores, fitted.classes_)

    return {"predict": labels, "predict_proba": means, "decision_function": lambda: scores}


@predicts(ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
def gradient_boosting(fitted: Any, x: Table) -> Methods:
    rows = tree_input(x, allow_nan=False)
    trees = [
        tree_of(estimator, fitted.learning_rate * estimator.tree_.value, target=target)
        for stage in fitted.estimators_
        for target, estimator in enumerate(stage)
    ]
    if _starts_alike(fitted.init_):
        start = library_answer(fitted._raw_predict_init, x.example)[0]
        scores, leaves = tree_ensemble(rows, trees, start)
    else:
        apart = [replace(tree, target=number) for number, tree in enumerate(trees)]
        steps, leaves = tree_ensemble(rows, apart, np.zeros(len(trees)))
        terms = op("Concat", _first_scores(fitted, x, rows), steps, axis=1)
        stages, width = fitted.estimators_.shape
        scores = op("ReduceSum", op("Reshape", terms, [0, stages + 1, width]), axes=[1], keepdims=False)
    return {**_methods(fitted, scores, ge), "apply": lambda: leaves}


def _starts_alike(init: Any) -> bool:
    """Whether every row has the same score before the first tree."""
    if type(init) is dummy.DummyClassifier:
        return bool(init.strategy != "stratified")
    return isinstance(init, str) or type(init) is dummy.DummyRegressor


def _first_scores(fitted: Any, x: Table, rows: Value | Sparse) -> Value:
    """[B,C], from the model `init`, which is given the trees' float32 input."""
    example = library_answer(partial(fitted.estimators_[0, 0]._validate_X_predict, check_input=True), x.example)
    given = replace(Table.of(rows), example=example)
    if not is_classifier(fitted):
        return op("Reshape", answer(fitted.init_, given, "predict", "init").cast("float64"), [0, 1])

    def clipped(shares: Value) -> Value:
        least = np.finfo("float64" if RELEASE >= (1, 8) else "float32").eps
        return op("Clip", shares.cast("float64"), np.float64(least), np.float64(1 - least))

    if fitted._loss.is_multiclass:
        logs = op("Log", clipped(answer(fitted.init_, given, "predict_proba", "init")))
        return logs - op("ReduceMean", logs, axes=[1])
    second = clipped(positive_score(fitted.init_, given, "predict_proba"))
    logits = op("Reshape", op("Log", second / (1 - second)), [0, 1])
    return logits * 0.5 if isinstance(fitted._loss.link, links.HalfLogitLink) else logits


@predicts(ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)
def histogram_boosting(fitted: Any, x: Table) -> Methods:
    trees = [_histogram_tree(each, target) for stage in fitted._predictors for target, each in enumerate(stage)]
    scores, _ = tree_ensemble(_codes_then_numbers(fitted, x), trees, fitted._baseline_prediction.ravel())
    return _methods(fitted, scores, gt)


def _codes_then_numbers(fitted: Any, x: Table) -> Value:
    """The categorical columns move to the front, as their ranks at the fit. An unknown category becomes a gap."""
    if fitted._preprocessor is None:
        return x.matrix(float_dtype(x, ["float64"]))
    places = np.arange(x.width)
    if x.names is not None and hasattr(fitted, "feature_names_in_"):  # the sample's order may differ from the fit's
        places = np.array([list(x.names).index(name) for name in fitted.feature_names_in_])
    example = np.asarray(x.example) if isinstance(x.example, (list, tuple)) else x.example

    def chosen(mask: Any) -> Table:
        return replace(x.select(places[mask]), example=_safe_indexing(example, places[mask].tolist(), axis=1))

    parts = [convert(fitted._preprocessor.named_transformers_["encoder"], chosen(fitted.is_categorical_))]
    if not fitted.is_categorical_.all():
        numbers = chosen(~fitted.is_categorical_)
        parts.append(numbers.cast(float_dtype(numbers, ["float64"])))
    return Table.join(parts).matrix()


def _histogram_tree(predictor: Any, target: int) -> Tree:
    nodes = predictor.nodes
    is_categorical = (nodes["is_categorical"] != 0) & (nodes["is_leaf"] == 0)
    sets = predictor.raw_left_cat_bitsets.astype("<u4").view(np.uint8)
    goes_left = np.unpackbits(sets, axis=1, bitorder="little")
    return Tree(
        features=np.where(nodes["is_leaf"], -1, nodes["feature_idx"]),
        thresholds=np.where(is_categorical, 0, nodes["num_threshold"]),
        left=nodes["left"],
        right=nodes["right"],
        flags=np.where(nodes["missing_go_to_left"], GAP_GOES_LEFT, 0) | np.where(is_categorical, IS_CATEGORICAL, 0),
        values=nodes["value"][:, None],
        target=target,
        categories={
            node: np.flatnonzero(goes_left[nodes["bitset_idx"][node]]).tolist()
            for node in np.flatnonzero(is_categorical).tolist()
        },
    )
