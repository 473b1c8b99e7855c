"""Models that pool the answers of several: voting, stacking, bagging and AdaBoost.

Members that are all decision trees become one step, which adds them in the same order.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial, reduce
from operator import add
from typing import Any

import numpy as np
from sklearn import ensemble

from tensord._arrays.exact import Array
from tensord._export.inputs import Records
from tensord._export.models.labels import best_label, label_at, label_if
from tensord._export.models.links import as_vector, softmax
from tensord._export.models.registry import Methods, predicts
from tensord._export.models.trees import tree_ensemble
from tensord._export.predictors.sklearn.members import (
    alike,
    answer,
    array_columns,
    as_array,
    delegated,
    side_by_side,
    spread,
    with_example,
)
from tensord._export.predictors.sklearn.trees import TREES, takes_gaps, tree_input, tree_of
from tensord._export.registry import refuse_option
from tensord._export.sklearn.numbers import FEWEST_PAIRED
from tensord._export.sklearn.operands import promoted
from tensord._graph import Table, Value, op, ops
from tensord.errors import ExportError

VOTING_OPTIONS = "estimators n_jobs verbose weights"
STACKING_OPTIONS = "cv estimators final_estimator n_jobs passthrough verbose"


def _members(fitted: Any) -> list[tuple[str, Any]]:
    names = [name for name, given in fitted.estimators if given != "drop"]
    return list(zip(names, fitted.estimators_, strict=True))


def _ballot(positions: Value, count: int, weight: float = 1, others: float = 0) -> Value:
    """[B,count]"""
    return op("OneHot", as_vector(positions).cast("int64"), count, np.array([others, weight], np.float64))


def _average(fitted: Any, x: Table | Records, method: str) -> Value:
    terms = alike([answer(member, x, method, name) for name, member in _members(fitted)])
    if fitted.weights is None:
        return reduce(add, terms) / len(terms)
    weights = np.asarray(fitted._weights_not_none)
    terms = [promoted("Mul", term, weight) for term, weight in zip(terms, weights, strict=True)]
    return reduce(add, terms) / float(weights.sum(dtype=terms[0].dtype))


@predicts(ensemble.VotingRegressor, options=VOTING_OPTIONS)
def voting_regressor(fitted: Any, x: Table | Records) -> Methods:
    mean = _average(fitted, x, "predict")
    # NumPy adds a lone row's many terms in pairs, and those of several rows from left to right.
    return {"predict": lambda: mean if len(fitted.estimators_) < FEWEST_PAIRED else mean.approximate()}


@predicts(ensemble.VotingClassifier, options=f"{VOTING_OPTIONS} flatten_transform voting")
def voting_classifier(fitted: Any, x: Table | Records) -> Methods:
    if fitted.voting == "soft":
        mean = _average(fitted, x, "predict_proba")
        return {"predict_proba": lambda: mean, "predict": lambda: best_label(mean, fitted.classes_)}
    weights = fitted._weights_not_none or [1] * len(fitted.estimators_)
    if min(weights) < 0:
        raise refuse_option("weights", fitted.weights, "a hard vote cannot count against its class")
    ballots = [
        _ballot(answer(member, x, "predict", name), len(fitted.classes_), weight)
        for (name, member), weight in zip(_members(fitted), weights, strict=True)
    ]
    return {"predict": lambda: best_label(reduce(add, ballots), fitted.classes_)}


@predicts(ensemble.StackingRegressor, options=STACKING_OPTIONS)
def stacking_regressor(fitted: Any, x: Table | Records) -> Methods:
    return delegated(fitted.final_estimator_, _stacked(fitted, x), "final_estimator")


@predicts(ensemble.StackingClassifier, options=f"{STACKING_OPTIONS} stack_method")
def stacking_classifier(fitted: Any, x: Table | Records) -> Methods:
    if isinstance(fitted._label_encoder, list):
        raise ExportError("it has several labels for a row; put it inside a MultiOutputClassifier")
    final = delegated(fitted.final_estimator_, _stacked(fitted, x), "final_estimator")
    return {**final, "predict": lambda: label_at(as_vector(final["predict"]()).cast("int64"), fitted.classes_)}


def _stacked(fitted: Any, x: Table | Records) -> Table:
    parts = []
    for (name, member), method in zip(_members(fitted), fitted.stack_method_, strict=True):
        part = Table.of(answer(member, x, method, name))
        is_redundant = method == "predict_proba" and len(fitted.classes_) == 2  # the first column is 1 - the second
        parts.append(part.select(range(1, part.width)) if is_redundant else part)
    if fitted.passthrough:
        if isinstance(x, Records):
            raise refuse_option("passthrough", True, "a list of dicts has no columns to pass")
        parts.append(x)
    return with_example(Table.join(parts), fitted.transform, x.example)


def _are_trees(fitted: Any) -> bool:
    return all(type(member) in TREES for member in fitted.estimators_)


def _bag_of_trees(fitted: Any, x: Table, values: Sequence[Array]) -> Value:
    used = np.unique(np.concatenate(fitted.estimators_features_))  # the library checks no other column
    trees = [
        tree_of(member, own, np.searchsorted(used, columns))
        for member, own, columns in zip(fitted.estimators_, values, fitted.estimators_features_, strict=True)
    ]
    rows = tree_input(array_columns(x, used), allow_nan=takes_gaps(fitted.estimators_[0], x))
    return tree_ensemble(rows, trees, np.zeros(trees[0].values.shape[1]))[0]


def _bags(fitted: Any, x: Table) -> list[tuple[Any, Table]]:
    pairs = zip(fitted.estimators_, fitted.estimators_features_, strict=True)
    return [(member, array_columns(x, columns)) for member, columns in pairs]


def _bag_mean(fitted: Any, x: Table, method: str) -> Value:
    total = reduce(add, [answer(member, given, method) for member, given in _bags(fitted, x)])
    return promoted("Div", total, float(len(fitted.estimators_)))


@predicts(ensemble.BaggingRegressor)
def bagging_regressor(fitted: Any, x: Table) -> Methods:
    x = as_array(x)
    if not _are_trees(fitted):
        return {"predict": partial(_bag_mean, fitted, x, "predict")}
    total = _bag_of_trees(fitted, x, [member.tree_.value for member in fitted.estimators_])
    return {"predict": lambda: total / len(fitted.estimators_)}


@predicts(ensemble.BaggingClassifier)
def bagging_classifier(fitted: Any, x: Table) -> Methods:
    """Its members know the classes by position, and only those that were in their bags."""
    x, count = as_array(x), fitted.n_classes_

    def leaf_shares(member: Any) -> Array:
        shares = np.zeros((member.tree_.node_count, count))
        shares[:, member.classes_] = member.tree_.value[:, 0]
        return shares

    def shares(member: Any, given: Table) -> Value:
        if hasattr(member, "predict_proba"):
            return spread(answer(member, given, "predict_proba").cast("float64"), member.classes_, count)
        return _ballot(answer(member, given, "predict"), count)

    @cache
    def probabilities() -> Value:
        if _are_trees(fitted):
            return _bag_of_trees(fitted, x, list(map(leaf_shares, fitted.estimators_))) / len(fitted.estimators_)
        return reduce(add, [shares(*bag) for bag in _bags(fitted, x)]) / len(fitted.estimators_)

    return {
        "predict": lambda: best_label(probabilities(), fitted.classes_),
        "predict_proba": probabilities,
        "decision_function": partial(_bag_mean, fitted, x, "decision_function"),
    }


@predicts(ensemble.AdaBoostClassifier)
def ada_boost_classifier(fitted: Any, x: Table) -> Methods:
    if fitted.n_classes_ == 1:
        raise ExportError("it was fitted on one class, so it has nothing to predict")
    votes = _weighted_votes(fitted, x) / fitted.estimator_weights_.sum()
    if fitted.n_classes_ > 2:
        return {
            "decision_function": lambda: votes,
            "predict": lambda: best_label(votes, fitted.classes_),
            "predict_proba": lambda: softmax(votes / (fitted.n_classes_ - 1)),
        }
    lead = op("Gather", votes, 1, axis=1) - op("Gather", votes, 0, axis=1)
    return {
        "decision_function": lambda: lead,
        "predict": lambda: label_if(lead > 0, fitted.classes_),
        "predict_proba": lambda: softmax(side_by_side([-lead, lead]) / 2),
    }


def _weighted_votes(fitted: Any, x: Table) -> Value:
    """[B,C]: each member gives its weight to one class, and takes as much from the others together."""
    classes, count = fitted.classes_, fitted.n_classes_
    members = [
        (member, weight, -1 / (count - 1) * weight)
        for member, weight in zip(fitted.estimators_, fitted.estimator_weights_, strict=False)  # it may stop early
    ]
    if _are_trees(fitted):
        trees = [
            tree_of(member, np.where(member.classes_[member.tree_.value.argmax(axis=2)] == classes, *weights))
            for member, *weights in members
        ]
        return tree_ensemble(tree_input(x, allow_nan=False), trees, np.zeros(count))[0]
    x, ballots = as_array(x, finite=True), []
    for member, *weights in members:
        positions = op("Lookup", answer(member, x, "predict"), np.array(classes.tolist()), num_oov=0)
        ballots.append(_ballot(positions.seamless(), count, *weights))
    return reduce(add, ballots)


@predicts(ensemble.AdaBoostRegressor)
def ada_boost_regressor(fitted: Any, x: Table) -> Methods:
    """The weighted median of its members' predictions."""
    count = len(fitted.estimators_)
    if _are_trees(fitted):
        trees = [tree_of(member, target=number) for number, member in enumerate(fitted.estimators_)]
        guesses, _ = tree_ensemble(tree_input(x, allow_nan=False), trees, np.full(count, -0.0))
    else:
        x = as_array(x, finite=True)
        guesses = side_by_side([answer(member, x, "predict") for member in fitted.estimators_])
    # Where two guesses change places they are equal, so the median has no jump.
    rising, order = ops("TopK", 2, guesses, count, axis=1, largest=False)
    below = op("CumSum", op("Gather", fitted.estimator_weights_, order.seamless()), 1)
    is_past_half = (below >= op("Gather", below, [count - 1], axis=1) * 0.5).seamless()
    middle = op("ArgMax", is_past_half.cast("uint8"), axis=1).seamless()
    return {"predict": lambda: op("GatherElements", rising, middle, axis=1)}
