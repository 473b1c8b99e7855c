"""The dummy models, which give every row the same answer."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor

from tensord._export.inputs import Records, needing_columns
from tensord._export.models.registry import Methods, predicts
from tensord._export.registry import library_answer, refuse_option
from tensord._graph import Sparse, Table, Value, op
from tensord.errors import ExportError

_RANDOM_STRATEGIES = {"predict": ("stratified", "uniform"), "predict_proba": ("stratified",)}


def _zeros(x: Table | Records) -> Value:
    """[B], whatever the columns hold."""
    x = needing_columns(x)
    block = x.parts[0].block
    cells = block.indices if isinstance(block, Sparse) else x.column(0)
    return (op("SequenceLength", cells) if cells.ragged else cells.equals(cells).seamless().cast("int64")) * 0


def _repeated_answer(fitted: Any, x: Table | Records, method: str) -> Value:
    if fitted.strategy in _RANDOM_STRATEGIES[method]:
        raise refuse_option("strategy", fitted.strategy, f"its {method} is random")
    answer = library_answer(getattr(fitted, method), x.example)
    if not isinstance(answer, np.ndarray):
        raise ExportError(f"its {method} gives a {type(answer).__name__}, and an output is one dense array")
    return op("Gather", np.array(answer[:1].tolist()) if answer.dtype == object else answer[:1], _zeros(x))


@predicts(DummyClassifier, DummyRegressor)
def dummy(fitted: Any, x: Table | Records) -> Methods:
    return {method: partial(_repeated_answer, fitted, x, method) for method in _RANDOM_STRATEGIES}
