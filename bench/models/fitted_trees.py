# mypy: disable-error-code="import-not-found, import-untyped"
"""Made-up tables with gaps and categories, the trees that are fitted to them, and those trees in ONNX."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnxmltools
import skl2onnx
from lightgbm import LGBMRegressor
from onnxmltools.convert.common.data_types import FloatTensorType
from sklearn.ensemble import RandomForestRegressor
from xgboost import XGBRegressor

from bench.exports.data import WORDS
from bench.kernels.arrays import Array

TRAINING_ROWS, NEW_ROWS = 10_000, 512
CATEGORIES = list(WORDS.values())
"""The first columns are codes, with as many as Adult's words have."""


@dataclass(frozen=True)
class Table:
    x: Array
    y: Array
    new: Array
    """Rows that no model has seen."""


def table(columns: int) -> Table:
    """Every column matters. The numbers have two decimals, so that a peer which rounds to float32 splits them alike."""
    rng, rows = np.random.default_rng(0), TRAINING_ROWS + NEW_ROWS
    codes = [rng.integers(count, size=rows) for count in CATEGORIES]
    numbers = rng.normal(size=(rows, columns - len(codes))).round(2).astype(np.float32)
    effects = [rng.normal(size=count)[code] for count, code in zip(CATEGORIES, codes, strict=True)]
    terms = np.column_stack([*effects, np.sin(2 * numbers)])
    y = terms @ rng.uniform(0.5, 1, columns) + terms[:, 0] * terms[:, -1] + rng.normal(size=rows)
    x = np.column_stack([*codes, numbers])
    x[rng.random(x.shape) < 0.05] = np.nan
    return Table(x[NEW_ROWS:], y[NEW_ROWS:], x[:NEW_ROWS])


def _input_of(data: Table) -> list[tuple[str, Any]]:
    return [("x", FloatTensorType([None, data.x.shape[1]]))]


def lightgbm(trees: int, leaves: int, data: Table) -> tuple[Any, Any]:
    model = LGBMRegressor(n_estimators=trees, num_leaves=leaves, n_jobs=1, verbose=-1)
    model.fit(data.x, data.y, categorical_feature=list(range(len(CATEGORIES))))
    return model, onnxmltools.convert_lightgbm(model, initial_types=_input_of(data))


def xgboost(data: Table) -> tuple[Any, Any]:
    model = XGBRegressor(n_estimators=100, max_depth=6, n_jobs=1).fit(data.x, data.y)
    return model, onnxmltools.convert_xgboost(model, initial_types=_input_of(data))


def forest(data: Table) -> tuple[Any, Any]:
    model = RandomForestRegressor(50, max_features="sqrt", random_state=0).fit(data.x, data.y)
    converted = skl2onnx.to_onnx(model, data.new.astype(np.float32))
    # skl2onnx leaves out the side that each split has learnt for gaps.
    table = {attribute.name: attribute for attribute in converted.graph.node[0].attribute}
    sides = [estimator.tree_.missing_go_to_left for estimator in model.estimators_]
    nodes = zip(table["nodes_treeids"].ints, table["nodes_nodeids"].ints, strict=True)
    table["nodes_missing_value_tracks_true"].ints[:] = [int(sides[tree][node]) for tree, node in nodes]
    return model, converted
