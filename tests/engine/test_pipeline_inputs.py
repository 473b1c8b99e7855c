"""What `run` and `transform` take, and what they refuse."""

import datetime
import json
import pickle
from decimal import Decimal

import ml_dtypes
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from tensord import Client, Ragged, TensordError, load
from tensord._engine import load_files, operators, run_operator
from tensord._engine.pipeline import BATCH_ROWS

from tests.support.pipelines import step, write_pipeline
from tests.support.server import Server

NAN = float("nan")
FLOAT = {"dtype": "float32", "shape": [-1], "default": 9}
INT = {"dtype": "int64", "shape": [-1], "default": 9}
TEXT = {"dtype": "string", "shape": [-1], "default": "?"}
TIME = INT | {"unit": "s"}
MATRIX = {"dtype": "float64", "shape": [-1, 2]}
TEXTS = {"dtype": "string", "shape": [-1, 2], "item_default": "?"}
LISTS = {"dtype": "int64", "ragged": True, "shape": [-1, -1], "default": [], "item_default": 9}
SQUARE = [[1, 2], [3, 4]]
MINUTE = datetime.datetime(1970, 1, 1, 0, 1)


def echo(declared, **members):
    members = {"format": 1, "row_wise": True, "inputs": {"x": declared}, "steps": [], "outputs": ["x"]} | members
    return load_files({"p.json": json.dumps(members).encode()})


@pytest.mark.parametrize(
    ("declared", "column", "expected"),
    [
        (FLOAT, [1, None, NAN], [1, 9, NAN]),
        (FLOAT, np.array([1.5, NAN]), [1.5, NAN]),
        (FLOAT, pd.Series([1.5, NAN]), [1.5, 9]),
        (FLOAT, pl.Series([NAN, None]), [NAN, 9]),
        (FLOAT, pa.array([Decimal("1.5"), None]), [1.5, 9]),
        (FLOAT, np.ma.array([1, 2], mask=[0, 1]), [1, 9]),
        (FLOAT, np.array([True, False]), [1, 0]),
        (FLOAT, np.array([1.5], ml_dtypes.bfloat16), [1.5]),
        (FLOAT, np.arange(6)[::-3], [5, 2]),
        (FLOAT, np.frombuffer(b"\0" + np.float32(2).tobytes(), np.float32, offset=1), [2]),
        (FLOAT | {"dtype": "bfloat16"}, [1.5], [1.5]),
        (INT, [2**62 + 1, NAN, np.int8(3), 2.0**60], [2**62 + 1, 9, 3, 2**60]),
        (INT, pd.Series([2**62 + 1, None], dtype="Int64"), [2**62 + 1, 9]),
        (TEXT, np.array(["é", "bc"], ">U2"), ["é", "bc"]),
        (TEXT, np.array(["a", None, NAN, 7], object), ["a", "?", "?", "7"]),
        (TEXT, np.array([NAN]), ["?"]),
        (TEXT, np.array([12]), ["12"]),
        (TEXT, [b"\xff", None], [b"\xff", "?"]),
        (TEXT, pd.Series(["a", None], dtype="category"), ["a", "?"]),
        (TIME, np.array([60_000, "NaT"], "M8[ms]"), [60, 9]),
        (TIME, [MINUTE, pd.NaT, np.datetime64(1, "D")], [60, 9, 86400]),
        (MATRIX, np.asfortranarray(np.array(SQUARE, ">f8")), SQUARE),
        (MATRIX, ((1, 2), (3, 4)), SQUARE),
        (MATRIX, np.array([[1, None]], object), [[1, NAN]]),
        (TEXTS, np.array([["a", "b"], ["c", "d"]], object).T, [["a", "c"], ["b", "d"]]),
        (TEXTS, [["a", None], (NAN, 7)], [["a", "?"], ["?", "7"]]),
        (LISTS, Ragged(np.int32([1, 2]), [0, 2]), [[], [1, 2]]),
        (LISTS, Ragged([1, None], [2]), [[1, 9]]),
        (LISTS, [np.array([1]), np.array([2, 3])], [[1], [2, 3]]),
        (LISTS, pa.array([[1, None], None]), [[1, 9], []]),
    ],
)
def test_a_column(declared, column, expected):
    np.testing.assert_equal(echo(declared).run({"x": column})["x"].tolist(), expected)


@pytest.mark.parametrize("repeats", [1, 20])
@pytest.mark.parametrize(
    ("declared", "column", "expected"),
    [
        (FLOAT, pd.Series([1.5, NAN]), [1.5, 9]),
        (FLOAT, pd.Series([1.5, None], dtype="Float32"), [1.5, 9]),
        (FLOAT, pd.Series([True, False]), [1, 0]),
        (INT, pd.Series([1, NAN]), [1, 9]),
        (INT, pd.Series([2**62 + 1, None], dtype="Int64"), [2**62 + 1, 9]),
        (TEXT, pd.Series([7, NAN, "a"], dtype=object), ["7", "?", "a"]),
        (TEXT, pd.Series(["a", None], dtype="string"), ["a", "?"]),
        (TEXT, pd.Series(["a", None, 1], dtype="category"), ["a", "?", "1"]),
        (TEXT, pd.Series([2**70, 1], dtype="category"), [str(2**70), "1"]),
        (INT, pd.Series([True, False], dtype="category"), [1, 0]),
        (TEXT, pd.Series([NAN]), ["?"]),
        (TIME, pd.Series([MINUTE, None]).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"), [60, 9]),
        (LISTS, pd.Series([[1], NAN, (2, None)]), [[1], [], [2, 9]]),
    ],
)
def test_a_pandas_column_at_any_length(declared, column, expected, repeats):
    frame = pd.DataFrame({0: pd.concat([column] * repeats), "unread": object(), "id": 5})
    pipeline = echo(declared | {"from": "/0"}, extra_fields="ignore")
    assert pipeline.run(frame)["x"].tolist() == expected * repeats
    assert pipeline.transform(frame, keep=["id"]).to_pydict() == {"id": [5] * len(frame), "x": expected * repeats}


@pytest.mark.parametrize("rows", [1, 40])
@pytest.mark.parametrize(
    ("declared", "cell", "dtype"),
    [
        (INT, pd.Period("2020-01"), "period[M]"),
        (INT, pd.Period("2020-01"), "category"),
        (TEXT, "\ud800", "string[python]"),
    ],
    ids=["periods", "categories of periods", "a lone surrogate"],
)
def test_a_pandas_column_is_refused_at_any_length(declared, cell, dtype, rows):
    frame = pd.DataFrame({"x": pd.Series([cell] * rows, dtype=dtype)})
    pipeline = echo(declared)
    for call in pipeline.run, pipeline.transform:
        with pytest.raises(TensordError):
            call(frame)


def test_a_float_is_rounded_as_numpy_rounds_it(rng):
    low = rng.random(200, np.float32)
    ties = (low.astype(np.float64) + np.nextafter(low, 2)) / 2
    pipeline = echo(FLOAT)
    assert pipeline.run([{"x": tie} for tie in ties])["x"].tobytes() == ties.astype(np.float32).tobytes()


def test_records_hold_what_python_has(tmp_path):
    inputs = {"a": FLOAT | {"from": "/u/a"}, "t": TIME, "ids": LISTS | {"from": "/events/*/id"}}
    write_pipeline(tmp_path, inputs=inputs, steps=[], outputs=list(inputs), extra_fields="ignore")
    records = [
        {"u": {"a": Decimal("1.5")}, "t": MINUTE, "events": ({"id": np.int8(1)}, {"id": pd.NA}), 3: object()},
        {"u.a": np.float16(2), "t": np.datetime64(10**9, "ns")},
    ]
    with Server("--pipelines", tmp_path) as server, Client(server.url) as client:
        for got in client.pipeline("p", records), load(tmp_path / "p.json").run(records):
            assert {name: got[name].tolist() for name in got} == {"a": [1.5, 2], "t": [60, 1], "ids": [[1, 9], []]}


def holding_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("declared", "column"),
    [
        (INT, [object()]),
        (INT, [10**400]),
        (INT, [1.5]),
        (INT, [MINUTE]),
        (INT, holding_itself()),
        (INT, np.zeros([1] * 20)),
        (INT, np.zeros(1, "i4,i4")),
        (INT, np.zeros(1, "V2")),
        (INT, np.zeros(1, np.complex128)),
        (INT, np.zeros(1, np.complex64)),
        (INT, np.array(3)),
        (INT, {"a": 1}),
        (TEXT, ["\ud800"]),
        (TEXT, np.array(["\ud800"], object)),
        (TEXT, [1.5]),
        (MATRIX, [[1, 2], [3]]),
        (LISTS, Ragged([1], [2**62])),
        (LISTS, Ragged([1], [2, -1])),
        (LISTS, Ragged([1, None], [1])),
        (LISTS, Ragged([1], [[1]])),
    ],
)
def test_a_bad_column_is_refused(declared, column):
    with pytest.raises(TensordError) as caught:
        echo(declared).run({"x": column})
    assert 400 <= caught.value.status < 500


@pytest.mark.parametrize("inputs", [{"y": [1]}, [{"y": 1}], [1], pd.DataFrame({"y": [1]}), pa.table({"y": [1]})])
def test_what_no_input_reads_is_refused(inputs):
    with pytest.raises(TensordError):
        echo(INT).run(inputs)


def test_polars_objects_are_read_as_values():
    frame = pl.DataFrame({"x": pl.Series(["a"], dtype=pl.Object)})
    assert echo(TEXT).run(frame)["x"].tolist() == echo(TEXT).transform(frame)["x"].to_pylist() == ["a"]


@pytest.mark.parametrize("frame", [pa.table, pl.DataFrame, pd.DataFrame, lambda x: pd.DataFrame(x, dtype=object)])
@pytest.mark.parametrize("bad", [0.5, 7.0], ids=["input", "step"])
def test_an_error_names_the_row_of_the_whole_table(frame, bad):
    pipeline = echo(INT, constants={"t": [1, 2]}, steps=[step("Gather", "t x", "y")], outputs=["y"])
    row = BATCH_ROWS + 5
    with pytest.raises(TensordError, match=rf"\b{row}\b") as caught:
        pipeline.transform(frame({"x": [0.0] * row + [bad, 1.0]}))
    assert caught.value.record == row


def test_an_error_is_the_servers_and_pickles(tmp_path):
    write_pipeline(tmp_path, row_wise=True, inputs={"x": INT}, steps=[], outputs=["x"])
    records = [{"x": 1}, {"x": "one"}]
    with pytest.raises(TensordError) as caught:
        echo(INT).run(records)
    with Server("--pipelines", tmp_path) as server:
        reply = server.post("/v1/pipelines/p", json.dumps(records))
    error, problem = pickle.loads(pickle.dumps(caught.value)), reply.json()
    assert (str(error), error.code, error.at) == (problem["error"], problem["code"], problem["at"])
    assert (error.status, error.record) == (reply.status, 1)


@pytest.mark.parametrize("frame", [pa.table, pl.DataFrame, pd.DataFrame])
def test_kept_columns(frame):
    pipeline, table = echo(INT), frame({"x": [1], "a": [2], "b": [3]})
    assert pipeline.transform(table, keep=["b", "a"]).to_pylist() == [{"b": 3, "a": 2, "x": 1}]
    assert pipeline.transform(table[:0], keep=["b"]).schema == pa.schema({"b": pa.int64(), "x": pa.int64()})
    for keep, message in [(["x"], "name of an output"), (["c"], "no column"), (["a", "a"], "twice")]:
        with pytest.raises(TensordError, match=message):
            pipeline.transform(table, keep=keep)


def test_single_operators():
    assert operators()["Add"]["inputs"][0]["name"] == "x0"
    for rows in (0, 3):
        x = np.arange(rows, dtype=np.float16)
        np.testing.assert_array_equal(run_operator("Add", {"x0": x, "x1": 2}, {})["output"], x + 2, strict=True)
    assert run_operator("Add", {"x0": Ragged([1, 2], [0, 2]), "x1": 1}, {})["output"].tolist() == [[], [2, 3]]
    name = operators()["Cast"]["inputs"][0]["name"]
    with pytest.raises(TensordError, match="not supported"):
        run_operator("Cast", {name: np.array([1], "M8[s]")}, {"to": "int64"})
