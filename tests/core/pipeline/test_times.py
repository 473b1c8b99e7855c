"""NumPy's times in a stored pipeline, as .npy and through the client."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import urllib3
from tensord import Client, TensordError

from tests.support.formats import to_npy
from tests.support.pipelines import write_pipeline
from tests.support.server import Server

UNITS = ["s", "ms", "us", "ns"]
INPUTS = {unit: {"dtype": "int64", "shape": [-1], "unit": unit, "default": -7} for unit in UNITS} | {
    "text": {"dtype": "string", "shape": [-1], "default": "never"},
    "lists": {"dtype": "int64", "ragged": True, "unit": "ns", "item_default": -8},
    "plain": {"dtype": "int64", "shape": [-1]},
    "float": {"dtype": "float64", "shape": [-1]},
}


@pytest.fixture(scope="module")
def times(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipelines")
    for name, declaration in INPUTS.items():
        write_pipeline(folder, name, inputs={"x": declaration}, steps=[], outputs=["x"])
    with Server("--pipelines", folder) as server:
        yield server


@pytest.fixture(scope="module")
def client(times):
    with Client(times.url) as opened:
        yield opened


def post(server, name, array):
    return server.post(f"/v1/pipelines/{name}", to_npy(array), accept="application/json")


def assert_both_give(server, client, name, array, expected):
    assert post(server, name, array).ok().json()["outputs"]["x"]["data"] == expected
    assert client.pipeline(name, {"x": array})["x"].tolist() == expected


@pytest.mark.parametrize("tick", ["Y", "M", "3M", "W", "D", "h", "15m", "s", "ms", "us", "ns", "ps"])
def test_times_are_floored_to_the_unit_or_written_as_numpy_does(times, client, rng, tick):
    reach = {"Y": 250, "M": 3000, "3M": 1000, "W": 10**4, "D": 10**5, "h": 10**6, "15m": 10**6, "s": 10**9}
    counts = rng.integers(-reach.get(tick, 10**12), reach.get(tick, 10**12), 300)
    for kind in "M" if tick[-1] in "YM" else "Mm":
        array = np.append(counts, -(2**63)).astype(f">{kind}8[{tick}]")
        for unit in UNITS:
            expected = array[:-1].astype(f"{kind}8[{unit}]").astype(np.int64).tolist()
            assert_both_give(times, client, unit, array, [*expected, -7])
    instants = counts.astype(f"M8[{tick}]")
    assert_both_give(times, client, "text", instants, np.datetime_as_string(instants).tolist())


def test_each_day_round_a_century_has_numpys_text(times, client):
    days = np.concatenate([np.datetime64(f"{year}-01-01") + np.arange(800) for year in ("0000", 1899, 1999, 9997)])
    assert_both_give(times, client, "text", days, days.astype(str).tolist())


def test_durations_as_text(times, client):
    assert_both_give(times, client, "text", np.array([1500, -1, "NaT"], "m8[ms]"), ["PT1.500S", "-PT0.001S", "never"])
    assert_both_give(times, client, "text", np.array([2], "m8[D]"), ["PT172800S"])
    assert_both_give(times, client, "text", np.array([-2], "m8[M]"), ["-P2M"])


@pytest.mark.parametrize(
    ("name", "array", "cause"),
    [
        ("plain", np.array([1], "M8[s]"), "unit"),
        ("float", np.array([1], "m8[s]"), "unit"),
        ("s", np.array([1], "m8[M]"), "fixed length"),
        ("s", np.array([1], "m8"), "unit"),
        ("ns", np.array(["2263"], "M8[D]"), "input x"),
        ("s", np.array([2**62], "M8[Y]"), "out of range"),
    ],
)
def test_what_cannot_be_converted_is_refused(times, client, name, array, cause):
    post(times, name, array).refused(422, mentions=cause)
    with pytest.raises(TensordError, match=cause):
        client.pipeline(name, {"x": array})


def test_a_year_of_five_digits_has_no_text(times):
    post(times, "text", np.array(["10000"], "M8[D]")).refused(422, mentions="ISO 8601")


def test_a_part_may_hold_times_but_its_lengths_may_not(times):
    def send(lengths):
        parts = {"x": to_npy(np.array([1, "NaT", 2], "M8[us]")), "x.lengths": to_npy(lengths)}
        return times.post("/v1/pipelines/lists", *urllib3.encode_multipart_formdata(parts))

    assert send(np.array([2, 1])).ok().json()["outputs"]["x"]["data"] == [[1000, -8], [2000]]
    send(np.array([2, 1], "m8[s]")).refused(422, mentions="not supported")


@pytest.mark.parametrize("repeats", [1, 20])
def test_each_librarys_times_follow_the_unit(client, repeats):
    day = 86400 * 10**9
    columns = [
        (pa.timestamp("ns"), day + 1, day + 1, "1970-01-02T00:00:00.000000001"),
        (pa.timestamp("ms", "Asia/Tokyo"), 1, 10**6, "1970-01-01T00:00:00.001Z"),
        (pa.date32(), 1, day, "1970-01-02"),
        (pa.duration("ns"), -1, -1, "-PT0.000000001S"),
    ]
    for kind, count, nanoseconds, text in columns:
        table = pa.table({"x": pa.array([count, None] * repeats, kind)})
        for frame in table, pl.DataFrame(table), table.to_pandas(), table.to_pandas(types_mapper=pd.ArrowDtype):
            assert client.pipeline("ns", frame)["x"].tolist() == [nanoseconds, -7] * repeats
            assert client.pipeline("text", frame)["x"].tolist() == [text, "never"] * repeats
        lists = pa.array([[count, None], []], pa.list_(kind))
        for column in lists, pl.Series(lists):
            assert client.pipeline("lists", {"x": column})["x"].tolist() == [[nanoseconds, -8], []]
    aware = datetime.datetime.fromisoformat("1970-01-01T02:00:05+02:00")
    assert client.pipeline("s", {"x": [aware]})["x"].tolist() == [5]
