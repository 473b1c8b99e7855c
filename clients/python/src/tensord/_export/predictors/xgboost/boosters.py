"""XGBoost's Booster, and the scikit-learn classes around it. "raw" is `output_margin=True`; "apply" is `pred_leaf`."""

from dataclasses import replace
from functools import cache, cached_property

import numpy as np
from xgboost import Booster, DMatrix, XGBClassifier, XGBModel, XGBRanker, XGBRegressor, XGBRFClassifier, XGBRFRegressor

from tensord._arrays.exact import is_from
from tensord._export.inputs import Records, needing_columns
from tensord._export.models.labels import best_label
from tensord._export.models.links import softmax, two_columns
from tensord._export.models.registry import Methods, predicts
from tensord._export.models.trees import tree_ensemble
from tensord._export.predictors.xgboost.document import Document
from tensord._export.predictors.xgboost.features import features
from tensord._export.predictors.xgboost.objectives import linked
from tensord._graph import Sparse, Table, Value, op

Iterations = tuple[int, int]
_ALL = (0, 0)


@predicts(Booster)
def native(fitted: Booster, x: Table | Records, iteration_range: Iterations = _ALL, missing: float = np.nan) -> Methods:
    """`predict` is that of a DMatrix of `x`. Unlike the classes, it goes on past `best_iteration`."""
    scores = _Scores(fitted, needing_columns(x), iteration_range, missing)
    return {
        **scores.methods(in_place=False),
        "inplace_predict": scores.methods(in_place=True)["predict"],
        "inplace_raw": scores.methods(in_place=True)["raw"],
    }


@predicts(XGBModel, XGBRegressor, XGBRFRegressor)
def regressor(fitted: XGBModel, x: Table | Records, iteration_range: Iterations | None = None) -> Methods:
    x = needing_columns(x)
    if iteration_range is None or iteration_range[1] == 0:
        iteration_range = (0, fitted.best_iteration + 1) if hasattr(fitted, "best_iteration") else _ALL
    in_place = fitted.booster != "gblinear" and (not x.is_sparse or is_from(x.example, "scipy.sparse", "csr_matrix"))
    return _Scores(fitted.get_booster(), x, iteration_range, fitted.missing).methods(in_place)


@predicts(XGBRanker)
def ranker(fitted: XGBRanker, x: Table | Records, iteration_range: Iterations | None = None) -> Methods:
    x = needing_columns(x)
    if x.names is not None and "qid" in x.names:
        kept = [i for i, name in enumerate(x.names) if name != "qid"]
        x = replace(x.select(kept), example=x.example.iloc[:, kept])
    return regressor(fitted, x, iteration_range)


@predicts(XGBClassifier, XGBRFClassifier)
def classifier(fitted: XGBClassifier, x: Table | Records, iteration_range: Iterations | None = None) -> Methods:
    methods = regressor(fitted, x, iteration_range)
    if fitted.objective == "multi:softmax":
        return {**methods, "predict_proba": lambda: softmax(methods["raw"]())}

    def labels() -> Value:
        chances = methods["predict"]()
        if chances.shape[0] > 1 and fitted.n_classes_ != 2:
            return best_label(chances, np.arange(chances.shape[0]))
        return (chances > 0.5).seamless()  # one for each label, if there are several

    def probabilities() -> Value:
        chances = methods["predict"]()
        return chances if chances.shape[0] > 1 else two_columns(chances)

    return {**methods, "predict": labels, "predict_proba": probabilities}


class _Scores:
    def __init__(self, booster: Booster, x: Table, iterations: Iterations, missing: float | None) -> None:
        self._booster, self._x, self._iterations = booster, x, iterations
        self._missing = np.nan if missing is None else float(missing)

    @cached_property
    def _document(self) -> Document:
        return Document(self._booster)

    def methods(self, in_place: bool) -> Methods:
        """Without `in_place` the rows pass through a DMatrix, which refuses infinities. For leaves they always do."""
        document = self._document

        @cache
        def margins() -> Value:
            return self._linear() if document.is_linear else self._ensemble(in_place)[0]

        return {
            "predict": lambda: linked(margins(), document.objective),
            "raw": margins,
            "apply": lambda: self._ensemble(in_place=False)[1],
        }

    def _features(self, in_place: bool) -> Value | Sparse:
        return features(self._booster, self._document, self._x, self._missing, in_place)

    def _ensemble(self, in_place: bool) -> tuple[Value, Value]:
        trees = self._document.trees(self._iterations, in_place)
        return tree_ensemble(self._features(in_place), trees, self._document.base, absent_is_gap=self._x.is_sparse)

    def _linear(self) -> Value:
        """It starts from the margins of a row of gaps, and adds the terms that are present from left to right."""
        x, weights = self._features(in_place=False), self._document.weights
        rows = x if isinstance(x, Sparse) else Sparse.of_matrix(x)
        terms = replace(rows, values=op("Where", op("IsNaN", rows.values), 0.0, rows.values))
        counts = op("Unsqueeze", op("SequenceLength", rows.indices), axes=[1])
        rows = Sparse.join([Sparse.of_matrix((counts >= 0).cast("float32")), terms])
        gaps = DMatrix(np.full((1, len(weights)), np.nan, np.float32), nthread=1)
        start = self._booster.predict(gaps, output_margin=True, validate_features=False)
        return op("SparseMatMul", rows.indices, rows.values, np.vstack([start.ravel(), weights]))
