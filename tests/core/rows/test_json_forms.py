"""The JSON bodies that hold records: as libraries write them, their near misses, and their limits."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.support.formats import JSON
from tests.support.pipelines import data, write_pipeline
from tests.support.records import JSON_LINES, call, echo_server

PIPELINES = {
    "people": {
        "age": {"dtype": "int64", "shape": [-1], "default": 30},
        "city": {"dtype": "string", "shape": [-1], "default": "?"},
    },
    "nested": {"age": {"dtype": "int64", "from": "/user/age", "default": 30}},
    "needy": {"id": {"dtype": "int64", "shape": [-1]}, "tags": {"dtype": "string", "ragged": True, "default": []}},
}
COLUMNS = {"age": [25, None, 40], "city": ["Łódź/2", "Oslo", None]}
FILLED = {"age": [25, 30, 40], "city": ["Łódź/2", "Oslo", "?"]}


@pytest.fixture(scope="module")
def server(tmp_path_factory, dispatch_flags):
    with echo_server(tmp_path_factory.mktemp("forms"), dispatch_flags, PIPELINES) as running:
        yield running


def test_what_pandas_and_polars_write(server):
    frame = pd.DataFrame(COLUMNS)
    for body, content_type in [
        (frame.to_json(orient="records"), JSON),
        (frame.to_json(orient="records", indent=2), JSON),
        (frame.to_json(orient="records", lines=True), JSON_LINES),
        ({"instances": frame.to_dict("records"), "signature_name": "serving_default"}, JSON),
        ({"dataframe_records": frame.to_dict("records")}, JSON),
        ({"dataframe_split": frame.to_dict("split")}, JSON),
        ({"inputs": frame.to_dict("list")}, JSON),
        (pl.DataFrame(COLUMNS).write_json(), JSON),
        (pl.DataFrame(COLUMNS).write_ndjson(), "application/jsonl"),
    ]:
        assert data(call(server, "people", body, content_type)) == FILLED, body


def test_the_id_of_an_event_is_a_field(server):
    reply = call(server, "needy", {"id": 5})
    assert data(reply) == {"id": [5], "tags": [[]]}
    assert "id" not in reply.json()


@pytest.mark.parametrize(
    ("body", "ages"),
    [
        ('\ufeff{"age":1}\r\n\r\n{"age":2}\r\n', [1, 2]),
        ("", []),
        ('{"inputs":{"age":[1,2]}}\n', [1, 2]),
        ('{"records":[{"age":1}]}', [1]),
        ('{"records":9,"age":1}\n{"records":9,"age":2}', [1, 2]),
        ('{"age":1,"note":"\\ud800"}', [1]),
    ],
)
def test_json_lines(server, body, ages):
    assert data(call(server, "people_lax", body, JSON_LINES))["age"] == ages


@pytest.mark.parametrize(
    ("body", "status", "mentions"),
    [
        ('{"id":1}\n\n{"id":"x"}\n{"id":3}', 422, ["line 3:", "records[1].id"]),
        ('{"id":1}\n\n{}\n{"id":3}', 422, ["line 3:", "records[1] has no field id"]),
        ('{"id":1}\n\n{}\n{}', 422, ["line 3:", "records[1] has no field id"]),
        ('{"id":1}\n\n{"id":2,}\n', 400, "line 3,"),
        ('{"id":1}\n{"id":12', 400, "line 2,"),
    ],
)
def test_a_fault_in_json_lines_names_its_own_line(server, body, status, mentions):
    call(server, "needy", body, JSON_LINES).refused(status, mentions=mentions)


def zipped(name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, "x")
    return file.getvalue()


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


NEAR_MISSES = {
    "lines": ('{"age":1}\n{"age":2}\n', ["JSON Lines", JSON_LINES]),
    "csv": ("age,city\n1,Oslo\n", ["CSV", "text/csv"]),
    "one column": ("age\n1\n", ["CSV", "text/csv"]),
    "parquet": (written(pl.DataFrame(COLUMNS).write_parquet), "Parquet"),
    "npz": (written(lambda file: np.savez(file, age=[1])), ".npz"),
    "excel": (zipped("xl/workbook.xml"), "Excel"),
    "records as inputs": ({"inputs": [{"age": 1}]}, '{"records":'),
    "records in inputs": ({"inputs": {"records": [{"age": 1}]}}, ['"records" inside', '{"records":']),
    "columns a level down": ({"inputs": {"features": {"age": [1]}}}, '"features" inside'),
    "event a level down": ({"features": {"age": 1}}, ["age, city", "level"]),
    "records a level down": ([{"features": {"age": 1}}], "features"),
    "bare columns": ({"age": [1, 2], "city": ["a", "b"]}, '{"inputs":'),
    "pandas' default": (pd.DataFrame(COLUMNS).to_json(), '{"inputs":'),
    "bare split": (pd.DataFrame(COLUMNS).to_json(orient="split"), "dataframe_split"),
    "rows as lists": ([[1, "a"]], "dataframe_split"),
    "a field beside inputs": ({"age": 1, "inputs": {}}, "no single record"),
    "records twice": ({"records": [{"age": 1}], "instances": [{"age": 1}]}, "twice"),
    "a short row": ({"dataframe_split": {"columns": ["age", "city"], "data": [[1]]}}, "2 columns"),
    "no columns": ({"dataframe_split": {"data": [[1]]}}, '"columns"'),
    "a bad cell": ({"dataframe_split": {"columns": ["age"], "data": [[1], ["x"]]}}, ['"age"', "data[1]"]),
}


@pytest.mark.parametrize(("body", "mentions"), NEAR_MISSES.values(), ids=NEAR_MISSES)
def test_a_near_miss_is_named(server, body, mentions):
    for pipeline in "people", "people_lax":
        call(server, pipeline, body).refused(400, 422, mentions=mentions)


@pytest.mark.parametrize(
    ("body", "wrong_hint"),
    [
        ("hello", "CSV"),
        ("id=1&tags=a", "CSV"),
        ("<a>\n</a>", "CSV"),
        (json.dumps('{"id":1,"tags":[]}'), "CSV"),
        ({"id": 1, "tags": "a"}, "columns"),
        ({"colour": 1, "records": []}, "no field there"),
        ({"index": 1, "records": []}, "split form"),
        ({"inputs": [{"dtype": "int64", "shape": [1]}]}, "records"),
    ],
)
def test_a_hint_is_not_given_where_it_does_not_fit(server, body, wrong_hint):
    assert wrong_hint not in call(server, "needy", body).refused(400, 422)["error"]


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ([{"x": 1}], JSON),
        ([{"usr": {"age": 1}}], JSON),
        ({"user": {"agee": 1}}, JSON),
        ({"instances": [{}]}, JSON),
        ({"dataframe_records": [{"x": 1}]}, JSON),
        ({"dataframe_split": {"columns": ["x"], "data": [[1]]}}, JSON),
        ('{"x":1}\n', JSON_LINES),
    ],
)
def test_records_with_no_input_are_refused(server, body, content_type):
    call(server, "nested_lax", body, content_type).refused(422, mentions=["no record has any input", "user.age"])


def test_columns_with_no_input_are_refused(server):
    call(server, "people_lax", {"inputs": {"x": [1, 2]}}).refused(422, mentions=["no column is an input", "age, city"])


@pytest.mark.parametrize(
    "body", [{}, {"records": [{"x": 1}]}, {"inputs": {}}, {"inputs": {"x": {"age": 1}}, "records": [{}]}]
)
def test_inputs_and_records_may_be_all_defaults(server, body):
    assert data(call(server, "people_lax", body)) == {"age": [30], "city": ["?"]}


def test_the_depth_of_an_ignored_field(server):
    def nested(depth):
        return '[{"age":1,"x":' + "[" * depth + "]" * depth + "}]"

    assert data(call(server, "people_lax", nested(62)))["age"] == [1]
    for depth in 65, 100_000:
        call(server, "people_lax", nested(depth)).refused(400, mentions="64 levels")


def test_records_wider_than_what_is_remembered_of_their_layout(server):
    extras = {f"k{i}": 0 for i in range(17_000)}
    assert data(call(server, "people_lax", [extras | {"age": age} for age in range(3)]))["age"] == [0, 1, 2]


def test_a_column_under_its_name_in_a_record_is_not_passed_over(start_server, tmp_path):
    gain = {"dtype": "float64", "shape": [-1], "default": 0, "from": "/capital-gain"}
    write_pipeline(tmp_path, inputs={"gain": gain}, outputs=["gain"], extra_fields="ignore")
    reply = start_server("--pipelines", tmp_path).post("/v1/pipelines/p", {"inputs": {"capital-gain": [5]}})
    reply.refused(422, mentions="call it gain")
