"""Wrappers that divide the task, with a model for each class, each pair of classes or each target."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import multiclass, multioutput
from sklearn.base import is_regressor
from sklearn.utils._response import _get_response_values

from tensord._export.inputs import Records
from tensord._export.models.labels import best_label, label_if
from tensord._export.models.links import as_vector, two_columns
from tensord._export.models.registry import Methods, predicts
from tensord._export.predictors.sklearn.members import (
    answer,
    array_columns,
    as_array,
    by_target,
    positive_score,
    side_by_side,
    with_example,
)
from tensord._export.sklearn.numbers import row_sums
from tensord._export.sklearn.release import RELEASE
from tensord._graph import Table, Value, op
from tensord.errors import ExportError


def _confidence(member: Any, x: Table | Records) -> Value:
    if is_regressor(member):
        return positive_score(member, x, "predict")
    return positive_score(member, x, "decision_function" if hasattr(member, "decision_function") else "predict_proba")


def _by_class(fitted: Any, score: Callable[[Any], Value]) -> Value:
    """[B,C]. A label that every training row had, or none, has a constant for its model."""
    members = fitted.estimators_
    scores = {i: score(each) for i, each in enumerate(members) if type(each) is not multiclass._ConstantPredictor}
    if not scores:
        raise ExportError("all its training rows had the same labels, so it has nothing to predict")
    any_rows = op("IsNaN", next(iter(scores.values())).cast("float64"))
    for i in set(range(len(members))) - set(scores):
        constant = np.float64(members[i].y_.item())
        scores[i] = op("Where", any_rows, constant, constant)
    return side_by_side([scores[i] for i in range(len(members))])


@predicts(multiclass.OneVsRestClassifier, options="estimator n_jobs verbose")
def one_vs_rest(fitted: Any, x: Table | Records) -> Methods:
    def labels() -> Value:
        scores = _by_class(fitted, partial(_confidence, x=x))
        if fitted.label_binarizer_.y_type_ == "multiclass":
            if RELEASE >= (1, 8):
                return best_label(scores, fitted.classes_)
            backwards = np.arange(len(fitted.classes_))[::-1]  # a tie goes to the last class
            return best_label(op("Gather", scores, backwards, axis=1), fitted.classes_[backwards])
        threshold: float = multiclass._threshold_for_binary_predict(fitted.estimators_[0])
        is_present = (scores > threshold).seamless()
        if not fitted.multilabel_:
            return label_if(as_vector(is_present), fitted.classes_)
        if fitted.label_binarizer_.sparse_input_:
            raise ExportError("its predict gives a sparse matrix, as its labels were one: fit it on y.toarray()")
        return is_present

    def probabilities() -> Value:
        shares = _by_class(fitted, partial(positive_score, x=x, method="predict_proba"))
        if len(fitted.estimators_) == 1:
            shares = two_columns(shares)
        if fitted.multilabel_:
            return shares
        total = row_sums(shares)
        return shares / total if RELEASE < (1, 7) else op("Where", total.equals(0).seamless(), shares, shares / total)

    return {
        "predict": labels,
        "predict_proba": probabilities,
        "decision_function": lambda: _by_class(fitted, partial(positive_score, x=x, method="decision_function")),
    }


@predicts(multiclass.OneVsOneClassifier, options="estimator n_jobs")
def one_vs_one(fitted: Any, x: Table) -> Methods:
    """A class's score is its wins, plus less than a third for its confidences, which break ties."""
    x, count = as_array(x, "numeric"), len(fitted.classes_)
    subsets = fitted.pairwise_indices_ or [range(x.width)] * len(fitted.estimators_)
    duels = [(member, array_columns(x, columns)) for member, columns in zip(fitted.estimators_, subsets, strict=True)]
    pairs = np.array(list(combinations(range(count), 2)))
    # [C,C-1]: each class's duels, and whether it is the first or the second of the pair there.
    numbers, sides = np.stack([np.nonzero(pairs == position) for position in range(count)], axis=1)

    def by_class(columns: list[Value]) -> Value:
        return op("Gather", side_by_side(columns).cast("float64"), numbers, axis=1)

    winners = by_class([answer(member, given, "predict") for member, given in duels])
    wins = op("ReduceSum", winners.equals(sides).seamless().cast("float64"), axes=[2], keepdims=False)
    confidences = by_class([_confidence(*duel) for duel in duels]) * (2 * sides - 1)
    lead = op("ReduceSum", confidences, axes=[2], keepdims=False)
    scores = wins + lead / ((abs(lead) + 1) * 3)
    if count > 2:
        return {"decision_function": lambda: scores, "predict": lambda: best_label(scores, fitted.classes_)}
    second = op("Gather", scores, 1, axis=1)
    threshold = multiclass._threshold_for_binary_predict(fitted.estimators_[0])
    return {"decision_function": lambda: second, "predict": lambda: label_if(second > threshold, fitted.classes_)}


@predicts(multioutput.MultiOutputClassifier, multioutput.MultiOutputRegressor, options="estimator n_jobs")
def multi_output(fitted: Any, x: Table | Records) -> Methods:
    return {
        "predict": lambda: side_by_side([answer(member, x, "predict") for member in fitted.estimators_]),
        "predict_proba": lambda: by_target([answer(member, x, "predict_proba") for member in fitted.estimators_]),
    }


@predicts(multioutput.ClassifierChain, multioutput.RegressorChain)
def chain(fitted: Any, x: Table) -> Methods:
    """Each member sees the features, and what those before it said."""
    passed_on = getattr(fitted, "chain_method_", "predict")

    @cache
    def links() -> list[tuple[Any, Table]]:
        given = as_array(x, "numeric", finite=True)
        tables = [with_example(given, lambda example: example.astype("float64"), given.example)]
        for member in fitted.estimators_[:-1]:
            said = Table.of(positive_score(member, tables[-1], passed_on))
            longer = partial(_with_response, member, passed_on)
            tables.append(with_example(Table.join([tables[-1], said]), longer, tables[-1].example))
        return list(zip(fitted.estimators_, tables, strict=True))

    def in_order(method: str) -> Value:
        columns = [positive_score(member, given, method).cast("float64") for member, given in links()]
        return side_by_side([columns[place] for place in np.argsort(fitted.order_)])

    return {method: partial(in_order, method) for method in ("predict", "predict_proba", "decision_function")}


def _with_response(member: Any, method: str, example: Any) -> Any:
    column = _get_response_values(member, example, method)[0].reshape(-1, 1).astype("float64")
    return sparse.hstack([example, column], "csr") if sparse.issparse(example) else np.hstack([example, column])
