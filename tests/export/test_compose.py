"""Pipelines, column transformers, unions and function transformers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, StandardScaler

from tests.support.export import check


def people(seed, rows=60):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": random.integers(18, 80, rows),
            "height": random.normal(170, 10, rows).astype(np.float32),
            "income": np.where(random.random(rows) < 0.2, np.nan, random.gamma(2, 2e4, rows)),
            "city": random.choice(["Oslo", "Rome", "Lima"], rows),
            "note": [" ".join(random.choice(["red", "green", "tall", "old"], 3)) for _ in range(rows)],
        }
    )


def one_hot():
    return OneHotEncoder(handle_unknown="ignore")


NUMBERS = ["age", "height", "income"]
ON_FRAMES = {
    "branches promote on their own": make_column_transformer((StandardScaler(), ["height"]), (MinMaxScaler(), ["age"])),
    "passthrough and drop": make_column_transformer(("drop", ["city", "note"]), ("passthrough", ["income", "age"])),
    "remainder": make_column_transformer((one_hot(), ["city"]), ("drop", ["note"]), remainder=StandardScaler()),
    "selector": make_column_transformer((SimpleImputer(), make_column_selector(dtype_include="number"))),
    "empty selection": make_column_transformer((StandardScaler(), []), (StandardScaler(), slice("age", "height"))),
    "sparse": make_column_transformer(
        (TfidfVectorizer(), "note"), ("passthrough", ["age"]), (one_hot(), ["city"]), sparse_threshold=1
    ),
    "sparse made dense": make_column_transformer((TfidfVectorizer(), "note"), (one_hot(), [3]), sparse_threshold=0),
    "weights": ColumnTransformer(
        [("a", "passthrough", ["age"]), ("h", StandardScaler(), ["height"]), ("c", one_hot(), ["city"])],
        transformer_weights={"a": 3, "h": 0.1, "c": 0.7},
    ),
    "frames between steps": make_pipeline(
        make_column_transformer((SimpleImputer(), NUMBERS), remainder="passthrough", verbose_feature_names_out=False),
        make_column_transformer((StandardScaler(), ["income"]), (OneHotEncoder(sparse_output=False), ["city"])),
    ).set_output(transform="pandas"),
    "objects between steps": make_pipeline(
        make_column_transformer((SimpleImputer(), NUMBERS), remainder="passthrough"),
        make_column_transformer((StandardScaler(), [2]), (one_hot(), [3])),
    ),
}


@pytest.mark.parametrize("case", ON_FRAMES)
def test_a_frame(case):
    check(ON_FRAMES[case].fit(people(0)), people(0), people(1))


def test_the_sample_may_have_its_columns_in_another_order():
    fitted = make_column_transformer((StandardScaler(), ["age"]), (one_hot(), ["city"])).fit(people(0))
    check(fitted, people(0).iloc[:, ::-1], people(1))


ON_ARRAYS = {
    "union": FeatureUnion(
        [("a", StandardScaler()), ("b", "passthrough"), ("c", "drop"), ("d", MinMaxScaler())],
        transformer_weights={"d": 0.3},
    ),
    "mask": make_column_transformer((StandardScaler(), [True, False, True]), remainder="passthrough"),
    "nested": Pipeline([("skip", "passthrough"), ("inner", make_pipeline(MinMaxScaler(), StandardScaler()))]),
    "identity": FunctionTransformer(),
    "validated": FunctionTransformer(np.abs, validate=True),
    "keywords": FunctionTransformer(lambda x, by: x * by, kw_args={"by": 0.3}),
}


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64"])
@pytest.mark.parametrize("case", ON_ARRAYS)
def test_an_array(case, dtype):
    x = np.random.default_rng(0).normal(0, 50, (40, 3)).astype(dtype)
    check(ON_ARRAYS[case].fit(x[:20]), x[:20], x)
