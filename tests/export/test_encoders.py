"""OneHotEncoder, OrdinalEncoder and TargetEncoder against scikit-learn."""

import json

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.base import clone
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

from tests.support.export import check
from tests.support.releases import since_sklearn_1_8

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories")

# Each column's values, from common to rare. The last is kept from the fit, as an unknown category.
COLUMNS = {
    "text": (["b", "é", "", "a b", "nan", "new"], "str"),
    "text_with_nan": (["b", np.nan, "a", "d", "c", "new"], "str"),
    "text_with_none": (["b", "a", "d", None, "c", "new"], object),
    "category": (["z", "y", "x", np.nan, "w", "new"], "category"),
    "integer": ([7, -3, 2**62 + 1, 2**62, 0, 8], "int64"),
    "float": ([0.1, -2.0, 0.0, 1e300, np.nan, 0.2], "float64"),
    "float32": ([0.1, np.nan, 3.0, 2.5, 1.0, 0.2], "float32"),
    "flag": ([True, False, True, True, False, True], "bool"),
}


def frame(picks):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            name: pd.Series([values[pick] for pick in rng.permutation(picks)], dtype=dtype)
            for name, (values, dtype) in COLUMNS.items()
        }
    )


SEEN = frame(np.repeat(np.arange(5), [20, 10, 6, 3, 1]))
WITH_UNKNOWN = frame(np.tile(np.arange(6), 3))


@pytest.mark.parametrize(
    "encoder",
    [
        OneHotEncoder(),
        OneHotEncoder(sparse_output=False, dtype=np.int8, drop="first"),
        OneHotEncoder(handle_unknown="ignore", dtype=bool),
        OneHotEncoder(handle_unknown="ignore", min_frequency=5, drop="if_binary"),
        OneHotEncoder(handle_unknown="infrequent_if_exist", min_frequency=0.2, sparse_output=False),
        OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=2, drop="if_binary", dtype=np.float32),
        since_sklearn_1_8(OneHotEncoder(handle_unknown="warn", max_categories=1)),
        since_sklearn_1_8(
            OneHotEncoder(handle_unknown="warn", min_frequency=4, drop=["é", np.nan, "b", "y", 7, 0.1, 3.0, True])
        ),
        OrdinalEncoder(),
        OrdinalEncoder(encoded_missing_value=-2, dtype=np.int32, min_frequency=5),
        OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan, dtype=np.float32),
        OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, max_categories=3),
    ],
    ids=str,
)
def test_options(encoder):
    check(clone(encoder).fit(SEEN), SEEN, SEEN if encoder.handle_unknown == "error" else WITH_UNKNOWN)


@pytest.mark.parametrize(("target_type", "classes"), [("binary", 2), ("multiclass", 3), ("continuous", 9)])
@pytest.mark.parametrize("smooth", ["auto", 2.5])
def test_target_encoder(target_type, classes, smooth):
    encoder = TargetEncoder(target_type=target_type, smooth=smooth).fit(SEEN, np.arange(len(SEEN)) % classes)
    check(encoder, SEEN, WITH_UNKNOWN)


@pytest.mark.parametrize(
    "data",
    [
        np.array([["a", "x"], ["b", "x"], ["c", "y"]]),
        np.array([[3, 1], [2, 1], [5, 0]], np.int32),
        np.array([[0.5, 1], [np.nan, 1], [2, 0]]),
        [["a", 10], ["b", 2], ["a", -1]],
    ],
    ids=["strings", "integers", "floats", "mixed"],
)
@pytest.mark.parametrize("encoder", [OneHotEncoder, OrdinalEncoder])
def test_arrays(encoder, data):
    check(encoder().fit(data), data[:1], data)


def test_given_categories_keep_their_order():
    data = pd.DataFrame({"size": pd.Series(["S", None, "L", "M"], dtype=object)})
    check(OrdinalEncoder(categories=[["S", None, "M", "L", "XL"]]).fit(data), data)


@pytest.mark.parametrize(
    ("values", "dtype"), [([1, 2, np.nan], "int64"), ([1, 2, 2.5], "int64"), (["a", "b", None], object)]
)
def test_the_sample_lacks_what_the_fit_saw(values, dtype):
    data = pd.DataFrame({"kind": pd.Series(values, dtype=object if dtype is object else float)})
    check(OneHotEncoder().fit(data), data[:2].astype(dtype), data)


def test_none_and_nan_are_refused_only_where_their_answers_differ(tmp_path):
    data = pd.DataFrame({"kind": pd.Series(["a", "a", None, np.nan], dtype=object)})
    check(OneHotEncoder(min_frequency=2).fit(data), data[:2], data)
    with pytest.raises(tensord.ExportError, match="'kind' has both None and NaN"):
        tensord.export(OneHotEncoder().fit(data), data[:2], tmp_path / "p.json")


def test_a_sample_of_only_gaps_does_not_show_that_a_column_has_strings(tmp_path):
    encoder = OneHotEncoder().fit(pd.DataFrame({"kind": ["a", np.nan]}))
    with pytest.raises(tensord.ExportError):
        tensord.export(encoder, pd.DataFrame({"kind": [np.nan]}), tmp_path / "p.json")


@pytest.mark.parametrize(("handle_unknown", "value"), [("error", 3.0), ("error", np.nan), ("ignore", np.inf)])
def test_the_pipeline_refuses_what_the_library_does(tmp_path, handle_unknown, value):
    data, bad = np.array([[1.0], [2.0]]), np.array([[value]])
    encoder = OneHotEncoder(handle_unknown=handle_unknown).fit(data)
    tensord.export(encoder, data, tmp_path / "p.json")
    with pytest.raises(ValueError, match=r"unknown|infinity"):
        encoder.transform(bad)
    with pytest.raises(tensord.TensordError):
        tensord.load(tmp_path / "p.json").run({"x": bad})


def test_a_column_takes_one_step(tmp_path):
    data = pd.DataFrame({f"c{i}": ["a", "a", "b", "c"] for i in range(12)})
    tensord.export(OneHotEncoder(min_frequency=2, sparse_output=False).fit(data), data, tmp_path / "p.json")
    assert len(json.loads((tmp_path / "p.json").read_text())["steps"]) <= 12 + 6


def test_many_categories():
    data = np.arange(50_000)[:, None] * 3
    check(OneHotEncoder().fit(data), data[:10], data[::5000])
