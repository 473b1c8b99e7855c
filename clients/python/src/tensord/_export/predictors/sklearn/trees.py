"""Decision trees and forests. They round their input to float32, and compare that with float64 thresholds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn import ensemble, tree
from sklearn.ensemble._iforest import _average_path_length

from tensord._arrays.exact import Array
from tensord._export.models.labels import best_label, label_if
from tensord._export.models.registry import Methods, predicts
from tensord._export.models.trees import Tree, tree_ensemble
from tensord._export.predictors.sklearn.members import by_target, side_by_side
from tensord._export.sklearn.numbers import as_floats, finite_rows, float_dtype
from tensord._graph import Sparse, Table, Value, op
from tensord._graph.crossings import least_where
from tensord._graph.splits import GAP_GOES_LEFT

TREES = (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor, tree.ExtraTreeClassifier, tree.ExtraTreeRegressor)


def tree_of(fitted: Any, values: Array | None = None, columns: Array | None = None, target: int = 0) -> Tree:
    """`values` replace the tree's own; `columns` are those of the input that it was fitted on, if not all."""
    nodes = fitted.tree_
    is_leaf = nodes.children_left < 0
    features = np.where(is_leaf, 0, nodes.feature)
    return Tree(
        features=np.where(is_leaf, -1, features if columns is None else columns[features]),
        thresholds=nodes.threshold,
        left=nodes.children_left,
        right=nodes.children_right,
        flags=np.where(nodes.missing_go_to_left, GAP_GOES_LEFT, 0),
        values=(nodes.value if values is None else values).reshape(nodes.node_count, -1),
        target=target,
    )


def tree_input(x: Table, *, allow_nan: bool) -> Value | Sparse:
    """A number that is too large for float32 becomes infinite, and is refused with those that were."""
    if x.is_sparse:
        return finite_rows(x, "float32", allow_nan=False)
    return as_floats(x, allow_nan=allow_nan, dtypes=["float32"])


def takes_gaps(fitted: Any, x: Table) -> bool:
    return bool(fitted._support_missing_values(x.example))


@predicts(*TREES)
def decision_tree(fitted: Any, x: Table) -> Methods:
    values, leaves = _sums([fitted], x, start=-0.0)  # which changes nothing that it is added to, not even -0.0
    return {**_methods(fitted, values), "apply": lambda: leaves}


@predicts(
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
    ensemble.RandomTreesEmbedding,
)
def forest(fitted: Any, x: Table) -> Methods:
    sums, leaves = _sums(fitted.estimators_, x, start=0.0)
    return {**_methods(fitted, sums / len(fitted.estimators_)), "apply": lambda: leaves}


def _sums(estimators: Sequence[Any], x: Table, start: float) -> tuple[Value, Value]:
    trees = [tree_of(estimator) for estimator in estimators]
    rows = tree_input(x, allow_nan=takes_gaps(estimators[0], x))
    return tree_ensemble(rows, trees, np.full(trees[0].values.shape[1], start))


def _methods(fitted: Any, values: Value) -> dict[str, Callable[[], Value]]:
    if not hasattr(fitted, "classes_"):
        return {"predict": lambda: values}
    if fitted.n_outputs_ == 1:
        return {"predict": lambda: best_label(values, fitted.classes_), "predict_proba": lambda: values}
    stride = max(fitted.n_classes_)  # each target has room for the most classes that any has
    shares = [op("Gather", values, i * stride + np.arange(count), axis=1) for i, count in enumerate(fitted.n_classes_)]
    return {
        "predict": lambda: side_by_side(list(map(best_label, shares, fitted.classes_))),
        "predict_proba": lambda: by_target(shares),
    }


@predicts(ensemble.IsolationForest)
def isolation_forest(fitted: Any, x: Table) -> Methods:
    depths = op("Squeeze", _path_lengths(fitted, x), axes=[1])
    usual = len(fitted.estimators_) * _average_path_length([fitted._max_samples])[0]
    if usual == 0:  # it was fitted on one row at a time, and every row is as usual as any other
        depths, usual = depths * 0 + 1, 1.0
    scores = -op("Pow", np.array(2.0), -(depths / usual))
    # The offset may be a training row's own score, so the label is taken from the depth, whose bits are exact.
    least_inlier = least_where(lambda depth: -(2 ** -(depth / usual)) - fitted.offset_ >= 0)
    return {
        "score_samples": lambda: scores,
        "decision_function": lambda: scores - fitted.offset_,
        "predict": lambda: label_if(depths >= least_inlier, [-1, 1]),
    }


def _path_lengths(fitted: Any, x: Table) -> Value:
    """[B,1]: their sum over the trees. It refuses no number."""
    has_subsets = fitted._max_features != x.width
    trees = []
    for number, estimator in enumerate(fitted.estimators_):
        lengths = fitted._decision_path_lengths[number] + fitted._average_path_length_per_tree[number] - 1.0
        trees.append(tree_of(estimator, lengths, fitted.estimators_features_[number] if has_subsets else None))
        if x.is_sparse:  # there, NaN fails the comparison like any other number
            trees[-1].flags[:] = 0
    dtype = float_dtype(x, ["float32"])
    return tree_ensemble(x.rows(dtype) if x.is_sparse else x.matrix(dtype), trees, np.zeros(1))[0]
