"""How a wrapper feeds the models inside it, and collects their answers; and the wrappers that do no more."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import feature_selection
from sklearn.frozen import FrozenEstimator
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.utils import check_array

from tensord._export.inputs import Records
from tensord._export.models.links import as_vector
from tensord._export.models.registry import Methods, predictions, predicts
from tensord._export.registry import convert, library_answer
from tensord._export.sklearn.blocks import in_order, validated_blocks
from tensord._export.sklearn.numbers import finite_rows
from tensord._graph import Table, Value, op
from tensord._proof.models import METHODS
from tensord.errors import ExportError


def answer(model: Any, x: Table | Records, method: str, step: str = "") -> Value:
    return predictions(model, x, [method], step)[method]


def delegated(model: Any, x: Table | Records, step: str = "") -> Methods:
    return {method: partial(answer, model, x, method, step) for method in METHODS}


def positive_score(model: Any, x: Table | Records, method: str) -> Value:
    """[B]: what a binary model says of its second class."""
    scores = answer(model, x, method)
    return op("Gather", scores, 1, axis=1) if method == "predict_proba" else as_vector(scores)


def with_example(x: Table, make: Callable[[Any], Any], example: Any) -> Table:
    """`x`, as the array, sparse matrix or frame that the library makes of `example`."""
    made = library_answer(make, example)
    dtype = getattr(made, "dtype", np.dtype(object))
    if dtype.kind == "f" or (dtype.kind in "iub" and np.dtype(x.dtype).kind != "f"):
        x = x.cast(dtype)
    names = list(made.columns) if hasattr(made, "columns") else None
    return replace(x, names=names, is_sparse=hasattr(made, "tocsr"), is_vector=False, example=made)


def as_array(x: Table, dtype: str | None = None, *, finite: bool = False) -> Table:
    """What scikit-learn's `check_array` makes of `x`."""
    x = with_example(x, partial(check_array, accept_sparse="csr", dtype=dtype, ensure_all_finite=False), x.example)
    if not finite:
        return x
    if x.is_sparse:
        return replace(Table.of(finite_rows(x, x.dtype, allow_nan=False)), example=x.example)
    checked = in_order(validated_blocks(x, x.example.dtype, allow_nan=False))
    return replace(checked.with_sources_of(x), example=x.example)


def array_columns(x: Table, positions: Any) -> Table:
    """`x[:, positions]`, where the library has an array or a sparse matrix."""
    return replace(x.select(positions), example=x.example[:, np.asarray(positions)])


def alike(values: Sequence[Value]) -> list[Value]:
    """In the dtype of one array of them all."""
    dtype = Table.join(Table.of(value) for value in values).dtype
    return [value.cast(dtype) for value in values]


def side_by_side(columns: Sequence[Value]) -> Value:
    """[B,K], from K of [B]."""
    return op("Stack", *alike([as_vector(column) for column in columns]), axis=1)


def spread(matrix: Value, positions: Any, width: int) -> Value:
    """[B,width], with the matrix's columns at these positions, and 0 in the others."""
    if np.array_equal(positions, np.arange(width)):
        return matrix
    sources = np.full(width, len(positions))
    sources[positions] = np.arange(len(positions))
    return op("Gather", op("Pad", matrix, [0, 0, 0, 1]), sources, axis=1)


def by_target(probabilities: Sequence[Value]) -> Value:
    """[B,T,C], from each target's [B,C]."""
    if len({each.shape for each in probabilities}) > 1:
        raise ExportError(
            "its targets have different numbers of classes, so no one array holds its predict_proba: "
            'export with outputs=["predict"]'
        )
    return op("Stack", *alike(probabilities), axis=1)


@predicts(FrozenEstimator, options="estimator")
def frozen(fitted: Any, x: Table | Records) -> Methods:
    return delegated(fitted.estimator, x)


@predicts(feature_selection.RFE, feature_selection.RFECV)
def feature_elimination(fitted: Any, x: Table) -> Methods:
    return delegated(fitted.estimator_, convert(fitted, x))


@predicts(SelfTrainingClassifier)
def self_training(fitted: Any, x: Table) -> Methods:
    return delegated(fitted.estimator_, as_array(x, "numeric"))
