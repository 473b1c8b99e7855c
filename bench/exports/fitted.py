# mypy: disable-error-code="import-not-found, import-untyped"
"""Fits the Adult pipelines, and saves them for each contender."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import skl2onnx
import tensord
from lightgbm import LGBMClassifier
from onnxmltools.convert.lightgbm.operator_converters.LightGbm import convert_lightgbm
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from skl2onnx.common.shape_calculator import calculate_linear_classifier_output_shapes
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from bench.exports.data import NUMBERS, WORDS

# skl2onnx converts no imputer of strings and no `min_frequency`, and it computes in float32. So all do without.
DTYPES = dict.fromkeys(NUMBERS, np.float32)


def _features(scale: Any) -> Any:
    encode = OneHotEncoder(handle_unknown="ignore", sparse_output=False, dtype=np.float32)
    return make_column_transformer((scale, list(NUMBERS)), (encode, list(WORDS)))


def _as_onnx(fitted: Any, table: pd.DataFrame, **options: Any) -> Any:
    types = [(name, (FloatTensorType if name in NUMBERS else StringTensorType)([None, 1])) for name in table]
    return skl2onnx.convert_sklearn(fitted, initial_types=types, **options)


def save_features(table: pd.DataFrame, folder: Path) -> None:
    table = table.astype(DTYPES)
    fitted = _features(StandardScaler()).fit(table)
    tensord.export(fitted, table.head(1000), folder / "pipelines/adult.json")
    (folder / "adult.onnx").write_bytes(_as_onnx(fitted, table).SerializeToString())


def save_model(table: pd.DataFrame, labels: pd.Series, folder: Path) -> None:
    """LightGBM's default model, of 100 trees with 31 leaves, after an imputer, a scaler and a one-hot encoder."""
    table, model = table.astype(DTYPES), LGBMClassifier(n_jobs=1, random_state=0, verbose=-1)
    fitted = make_pipeline(_features(make_pipeline(SimpleImputer(strategy="median"), StandardScaler())), model)
    fitted.fit(table, labels.astype(np.int64))

    tensord.export(fitted, table.head(1000), folder / "pipelines/adult.json", outputs=["predict_proba"])
    (folder / "adult.pickle").write_bytes(pickle.dumps(fitted))
    converter = calculate_linear_classifier_output_shapes, convert_lightgbm
    choices = {"nocl": [True, False], "zipmap": [True, False]}
    skl2onnx.update_registered_converter(LGBMClassifier, "LightGbmLGBMClassifier", *converter, options=choices)
    # The default, a dict of probabilities for each row, is slower.
    converted = _as_onnx(fitted, table, options={id(model): {"zipmap": False}}, target_opset={"": 17, "ai.onnx.ml": 3})
    (folder / "adult.onnx").write_bytes(converted.SerializeToString())
