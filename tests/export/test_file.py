"""What an export writes, and what it refuses."""

import json

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.compose import make_column_transformer
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from tests.support.pipelines import arrays
from tests.support.server import Server

PEOPLE = pd.DataFrame(
    {
        "user.age": [25, 40, 31, 58],
        "capital-gain": [0.0, 1200.5, np.nan, 30.0],
        "features": ["a", "b", np.nan, "b"],
        "unused": [{}, {}, {}, {}],
    }
)


def fitted_on(people):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    words = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    columns = make_column_transformer(
        (numbers, ["user.age", "capital-gain"]), (words, ["features"]), sparse_threshold=0
    )
    return make_pipeline(columns, LinearRegression()).fit(people, np.arange(len(people)))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_inputs_are_named_and_typed_as_the_library_uses_them(tmp_path):
    fitted = fitted_on(PEOPLE)
    assert "LinearRegression" in str(tensord.export(fitted, PEOPLE, tmp_path / "p.json"))
    text = (tmp_path / "p.json").read_text()
    file = json.loads(text)
    reading = {"optional": "in_records", "csv": "pandas"}
    assert file["inputs"] == {
        "user_age": {"dtype": "float64", "shape": [-1], "from": "/user.age", "default": "NaN"}
        | reading
        | {"optional": False, "range": [25, 58]},
        "capital_gain": {"dtype": "float64", "shape": [-1], "from": "/capital-gain", "default": "NaN"}
        | reading
        | {"range": [0, 1210]},
        "features_in": {"dtype": "string", "shape": [-1], "from": "/features", "default": "\uffff"} | reading,
    }
    assert file["metadata"]["feature_names"] == fitted[:-1].get_feature_names_out().tolist()
    assert (file["metadata"]["n_features"], file["row_wise"], file["extra_fields"]) == (4, True, "ignore")
    assert sum(line.startswith('    {"op": ') for line in text.splitlines()) == len(file["steps"])


def test_nested_events_and_csv_through_the_server(tmp_path):
    fitted = fitted_on(PEOPLE)
    keys = {"user.age": {"from": "/user/age"}, "features": {"missing": ["?"]}}
    tensord.export(fitted, PEOPLE, tmp_path / "p.json", inputs=keys)
    want = fitted[:-1].transform(PEOPLE)
    events = [{"user": {"age": 25}, "capital-gain": 0, "features": "a"}, {"user": {"age": 31}, "features": "?"}]
    with Server("--pipelines", tmp_path) as server:
        got = arrays(server.post("/v1/pipelines/p", {"records": events}))["features"]
        np.testing.assert_array_equal(got, want[[0, 2]])
        got = arrays(server.post("/v1/pipelines/p", PEOPLE.to_csv().encode(), "text/csv"))["features"]
        np.testing.assert_array_equal(got, want)


def test_large_constants_lie_beside_it_and_go_with_their_export(tmp_path):
    def export(words, folder):
        sample = pd.DataFrame({"word": words})
        tensord.export(OneHotEncoder(handle_unknown="ignore").fit(sample), sample, tmp_path / folder / "p.json")
        return contents(tmp_path / folder)

    first = export([f"w{i}" for i in range(500)], "a")
    assert first == export([f"w{i}" for i in range(500)], "b")
    assert any(name.endswith(".txt") for name in first)
    assert export([f"v{i}" for i in range(500)], "a").keys() & first.keys() == {"p.json"}


def test_words_that_a_text_file_cannot_hold(tmp_path):
    sample = pd.DataFrame({"word": ["", "a\nb", "\ufeffc", *(f"w{i} " for i in range(200))]})
    fitted = OneHotEncoder(sparse_output=False).fit(sample)
    tensord.export(fitted, sample, tmp_path / "p.json")
    np.testing.assert_array_equal(tensord.load(tmp_path / "p.json").run(sample)["features"], fitted.transform(sample))


def centred(x):
    return x - x.mean()


X = np.arange(12.0).reshape(6, 2)


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (KNNImputer(weights="distance"), ["KNNImputer", "weights"]),
        (FunctionTransformer(centred), ["FunctionTransformer", "x - x.mean()", "test_file.py"]),
    ],
)
def test_a_refusal_names_the_step_and_touches_no_file(tmp_path, step, words):
    (tmp_path / "p.json").write_text("old")
    with pytest.raises(tensord.ExportError) as caught:
        tensord.export(make_pipeline(StandardScaler(), step).fit(X), X, tmp_path / "p.json")
    assert [word for word in words if word not in str(caught.value)] == []
    assert contents(tmp_path) == {"p.json": b"old"}


def test_an_option_of_a_later_version_is_refused(tmp_path, monkeypatch):
    fitted = StandardScaler().fit(X)
    known = fitted.get_params()
    monkeypatch.setattr(StandardScaler, "get_params", lambda self, deep=True: known | {"ddof": 1})
    with pytest.raises(tensord.ExportError, match="ddof=1"):
        tensord.export(fitted, X, tmp_path / "p.json")


@pytest.mark.parametrize(
    ("sample", "name", "options", "words"),
    [
        (X, "my model.json", {}, "NAME.json"),
        (X[:0], "p.json", {}, "empty"),
        (X[:, :1], "p.json", {}, "library itself fails"),
        (X, "p.json", {"inputs": {"age": {"missing": ["?"]}}}, "columns are x"),
        (X, "p.json", {"inputs": {"x": {"mising": ["?"]}}}, '"missing"'),
    ],
)
def test_a_slip_in_the_call_is_named(tmp_path, sample, name, options, words):
    with pytest.raises(tensord.ExportError, match=words):
        tensord.export(StandardScaler().fit(X), sample, tmp_path / name, **options)
    assert contents(tmp_path) == {}
