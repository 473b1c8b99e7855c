"""An export takes each input's range from its sample, and its server counts drift by the column's name."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
import tensord
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction import DictVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tests.support.metrics import counts_by_input

DAYS = pd.to_datetime(["2024-01-01", None, "2024-01-03"]).as_unit("s")
PAY = pd.DataFrame({"pay": [5.0, -999.0, np.nan, 9.5]})
MATRIX = np.array([[0.1, 3], [np.nan, 0.7]], np.float32)


def doubled(frame):
    return frame * 2


CASES = {
    "gaps": (doubled, pd.DataFrame({"a": [np.nan, -1.5, np.inf, 4], "b": np.nan}), {}, {"a": [-1.5, 4]}),
    "large integers": (lambda x: x > 3, pd.DataFrame({"id": [1, 2**60 + 1]}), {}, {"id": [1, 116 * 10**16]}),
    "rounded outwards": (doubled, pd.DataFrame({"a": [-0.012341, 98761.5]}), {}, {"a": [-0.0124, 98800]}),
    "the dtype's ends": (lambda x: x > 3, pd.DataFrame({"id": [0, 2**63 - 1]}), {}, {"id": [0, 2**63 - 1]}),
    "times": (lambda x: x["t"].dt.day, pd.DataFrame({"t": DAYS}), {}, {"t": [1_700_000_000, 4_860_000_000]}),
    "durations": (lambda x: x["t"].dt.days, pd.DataFrame({"t": DAYS - DAYS[0]}), {}, {"t": [0, 173_000]}),
    "matrix": (StandardScaler().fit(MATRIX), MATRIX, {}, {"x": [0.1, 3]}),
    "dicts": (DictVectorizer().fit([{"a": 2, "b": 1}]), [{"a": 2, "b": 1.0}, {"a": 7}], {}, {"a": [2, 7], "b": [1, 1]}),
    "polars": (lambda x: x.select(y=pl.col("n").fill_null(0)), pl.DataFrame({"n": [3, None, 8]}), {}, {"n": [3, 8]}),
    "the user's": (doubled, PAY, {"pay": {"range": [0, 100]}}, {"pay": [0, 100]}),
    "none wanted": (doubled, PAY, {"pay": {"range": None}}, {}),
    "a default is no value": (doubled, PAY[::3], {"pay": {"default": 0, "from": "/a/b"}}, {"pay": [5, 9.5]}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_range_is_that_of_the_samples_values(tmp_path, case):
    fitted, sample, inputs, expected = CASES[case]
    tensord.export(fitted, sample, tmp_path / "p.json", inputs=inputs)
    declarations = json.loads((tmp_path / "p.json").read_text())["inputs"]
    assert {name: keys["range"] for name, keys in declarations.items() if "range" in keys} == expected


def test_drift_shows_by_the_columns_name(start_server, tmp_path):
    people = pd.DataFrame({"age": [25, np.nan, 58], "city": ["Oslo", "Rome", np.nan], "job": ["a", "b", "a"]})
    words = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    fitted = make_column_transformer((SimpleImputer(), ["age"]), (words, ["city", "job"])).fit(people)
    tensord.export(fitted, people, tmp_path / "p.json")
    server = start_server("--pipelines", tmp_path)
    records = [{"age": age, "city": city, "job": "a"} for age, city in [(5e9, "?"), (None, "?"), (58, None)]]
    server.post("/v1/pipelines/p", {"records": records}).ok()
    assert counts_by_input(server, "out_of_range_total", "p") == {"age": 1}
    assert counts_by_input(server, "out_of_vocabulary_total", "p") == {"city": 2, "job": 0}


@pytest.mark.parametrize(("unit", "wrong"), [("s", 1_900_000_000_000), ("ms", 1_900_000_000)])
def test_a_later_time_is_no_drift_but_a_wrong_unit_is(start_server, tmp_path, unit, wrong):
    sample = pd.DataFrame({"t": DAYS.as_unit("ms")})
    tensord.export(lambda x: x["t"].dt.day, sample, tmp_path / "p.json", inputs={"t": {"unit": unit}})
    server = start_server("--pipelines", tmp_path)
    for time, count in ("2040-05-06T00:00:00", 0), (None, 0), (wrong, 1):
        server.post("/v1/pipelines/p", {"records": [{"t": time}]}).ok()
        assert counts_by_input(server, "out_of_range_total", "p") == {"t": count}
