"""LightGBM's Booster, and the scikit-learn classes around it. "raw" is `raw_score=True`; "apply" is `pred_leaf`."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from lightgbm import Booster, LGBMClassifier, LGBMModel, LGBMRanker, LGBMRegressor

from tensord._arrays.exact import is_from
from tensord._export.inputs import Records, needing_columns
from tensord._export.models.categories import as_numbers, category_columns, model_codes
from tensord._export.models.labels import best_label, label_if
from tensord._export.models.links import as_vector, two_columns
from tensord._export.models.registry import Methods, predicts
from tensord._export.models.trees import tree_ensemble
from tensord._export.predictors.lightgbm.linear_leaves import has_linear_leaves, linear_outputs
from tensord._export.predictors.lightgbm.objectives import linked
from tensord._export.predictors.lightgbm.text import Model, tree_of
from tensord._export.registry import refuse_option
from tensord._graph import Table, Value, op
from tensord.errors import ExportError


@predicts(Booster)
def native(fitted: Booster, x: Table | Records, start_iteration: int = 0, num_iteration: int | None = None) -> Methods:
    return _Scores(fitted, _features(fitted, x, is_validated=False), start_iteration, num_iteration).methods


@predicts(LGBMModel, LGBMRegressor, LGBMRanker)
def regressor(
    fitted: LGBMModel, x: Table | Records, start_iteration: int = 0, num_iteration: int | None = None
) -> Methods:
    _check_full_sums(fitted.get_params())
    booster = fitted.booster_
    return _Scores(booster, _features(booster, x, is_validated=True), start_iteration, num_iteration).methods


@predicts(LGBMClassifier)
def classifier(
    fitted: LGBMClassifier, x: Table | Records, start_iteration: int = 0, num_iteration: int | None = None
) -> Methods:
    methods = regressor(fitted, x, start_iteration, num_iteration)
    chances = methods["predict"]
    methods = {**methods, "decision_function": methods["raw"], "predict_proba": chances}
    if callable(fitted.objective_):  # it then gives the scores in place of labels too
        return methods
    if fitted.booster_.num_model_per_iteration() > 1:
        return {**methods, "predict": lambda: best_label(chances(), fitted.classes_)}
    return {
        **methods,
        "predict": lambda: label_if(as_vector(chances()) > 0.5, fitted.classes_),
        "predict_proba": lambda: two_columns(chances()),
    }


def _check_full_sums(params: Mapping[str, Any]) -> None:
    if str(stops := params.get("pred_early_stop")).lower() in ("true", "+"):
        raise refuse_option("pred_early_stop", stops, "tensord adds every tree. Set it to False; that needs no new fit")


def _features(booster: Booster, x: Table | Records, is_validated: bool) -> Table:
    """The numbers that LightGBM compares. scikit-learn's validation makes float64 of objects."""
    x = needing_columns(x)
    positions = category_columns(x)
    known = [None] * len(positions) if booster.pandas_categorical is None else booster.pandas_categorical
    numbers = as_numbers(x, {i: model_codes(x, i, categories) for i, categories in zip(positions, known, strict=False)})
    if is_from(x.example, "pandas", "DataFrame"):
        return numbers.cast(np.result_type(numbers.dtype, np.float32))
    dtype = x.example.dtype if hasattr(x.example, "dtype") else np.dtype(x.dtype)
    # An array of any other dtype is rounded to float32, even one of int64.
    return numbers.cast("float64" if dtype == "float64" or (is_validated and dtype.kind == "O") else "float32")


class _Scores:
    def __init__(self, booster: Booster, x: Table, start_iteration: int, num_iteration: int | None) -> None:
        if num_iteration is None:
            num_iteration = booster.best_iteration if start_iteration <= 0 else -1
        self._booster, self._x = booster, x
        self._model = Model.parse(booster.model_to_string(num_iteration, start_iteration))
        if not self._model.trees:
            raise ExportError("it has no trees")

    @property
    def methods(self) -> Methods:
        return {"predict": self._prediction, "raw": lambda: self._sums, "apply": lambda: self._ensemble[1]}

    @cached_property
    def _ensemble(self) -> tuple[Value, Value]:
        x, width = self._x, self._model.width
        trees = [tree_of(tree, i % width, not x.is_sparse) for i, tree in enumerate(self._model.trees)]
        return tree_ensemble(x.rows() if x.is_sparse else x.matrix(), trees, np.zeros(width))

    @property
    def _rounds(self) -> int:
        return len(self._model.trees) // self._model.width

    @cached_property
    def _sums(self) -> Value:
        sums, leaves = self._ensemble
        if not has_linear_leaves(self._model):
            return sums
        outputs = linear_outputs(self._model, self._x, leaves)
        by_round = op("Reshape", outputs, shape=[-1, self._rounds, self._model.width])
        return op("ReduceSum", by_round, axes=[1], keepdims=False)

    def _prediction(self) -> Value:
        header = self._model.header
        scores = self._sums / self._rounds if "average_output" in header else self._sums
        # The text has six digits of the sigmoid's slope. Only a booster that still trains has more itself.
        slope = self._booster.params.get("sigmoid") if hasattr(self._booster, "train_set") else None
        return linked(scores, header.get("objective", ""), None if slope is None else float(slope))
