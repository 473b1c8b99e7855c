# mypy: disable-error-code="import-not-found, import-untyped"
"""Fits the Adult preprocessing, and saves it for each contender."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import skl2onnx
import tensord
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from bench.exports.data import NUMBERS, WORDS


def save_adult(table: pd.DataFrame, folder: Path, *, imputes: bool) -> None:
    """skl2onnx converts no imputer of strings and no `min_frequency`, and it computes in float32. So all do without."""
    table = table.astype(dict.fromkeys(NUMBERS, np.float32))
    scale = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()) if imputes else StandardScaler()
    encode = OneHotEncoder(handle_unknown="ignore", sparse_output=False, dtype=np.float32)
    fitted = make_column_transformer((scale, list(NUMBERS)), (encode, list(WORDS))).fit(table)

    tensord.export(fitted, table.head(1000), folder / "pipelines/adult.json")
    (folder / "adult.pickle").write_bytes(pickle.dumps(fitted))
    types = [(name, (FloatTensorType if name in NUMBERS else StringTensorType)([None, 1])) for name in table]
    (folder / "adult.onnx").write_bytes(skl2onnx.convert_sklearn(fitted, initial_types=types).SerializeToString())
