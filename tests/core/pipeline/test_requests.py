"""Columns, records and defaults, on a pipeline that returns its inputs."""

import json

import numpy as np
import pytest
import safetensors.numpy

from tests.support.pipelines import data, write_pipeline
from tests.support.program import tensord
from tests.support.server import Server

INPUTS = {
    "id": {"dtype": "int32", "shape": [-1]},
    "age": {"dtype": "float32", "shape": [-1], "default": 30},
    "seen": {"dtype": "int64", "ragged": True, "default": []},
    "point": {"dtype": "uint8", "shape": [-1, 2], "default": 9},
    "gain": {"dtype": "float64", "shape": [], "default": 0.5},
}
FILLED = {"id": [1, 2], "age": [4.0, 30.0], "seen": [[], [5, 6]], "point": [[9, 9], [1, 2]], "gain": 0.5}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = write_pipeline(tmp_path_factory.mktemp("pipelines"), inputs=INPUTS, steps=[], outputs=list(INPUTS))
    floats = {"x": {"dtype": "float32"}}
    return write_pipeline(folder, "lenient", inputs=floats, steps=[], outputs=["x"], extra_fields="ignore")


@pytest.fixture(scope="module")
def stored(folder, dispatch_flags):
    with Server(*dispatch_flags, "--pipelines", folder) as server:
        yield server


@pytest.mark.parametrize(
    "body",
    [
        {"records": [{"id": 1, "age": 4}, {"point": [1, 2], "seen": [5, 6], "id": "2"}]},
        {"records": [{"id": 1, "age": 4, "seen": None}, {"id": 2, "age": None, "seen": [5, 6], "point": [1, 2]}]},
        {"inputs": {"id": [1, 2], "age": [4, None], "seen": [None, [5, 6]], "point": [None, [1, 2]], "gain": None}},
        {"records": [{"age": 4}, {"seen": [5, 6], "point": [1, 2]}], "inputs": {"id": [1, 2]}},
        {"inputs": [[1, 2], [4, 30], {"data": [5, 6], "lengths": [0, 2]}, [[9, 9], [1, 2]]]},
    ],
)
def test_every_way_to_write_the_rows(stored, body):
    assert data(stored.post("/v1/pipelines/p", body)) == FILLED


@pytest.mark.parametrize(
    ("body", "rows"),
    [({"records": []}, 0), ({"inputs": {"id": []}}, 0), ({"inputs": {"id": [1, 2], "seen": [[1], [2]]}}, 2)],
)
def test_dtypes_and_raggedness_do_not_depend_on_the_batch(stored, body, rows):
    outputs = stored.post("/v1/pipelines/p", body).ok().json()["outputs"]
    assert [t["dtype"] for t in outputs.values()] == [declared["dtype"] for declared in INPUTS.values()]
    assert [t["shape"] for t in outputs.values()] == [[rows], [rows], [rows, -1], [rows, 2], []]


def test_a_binary_body(stored):
    body = safetensors.numpy.save({"id": np.int32([1, 2]), "seen": np.int64([5, 6]), "seen.lengths": np.int64([0, 2])})
    got = data(stored.post("/v1/pipelines/p", body, "application/x-safetensors", "application/json"))
    assert got == FILLED | {"age": [30, 30], "point": [[9, 9], [9, 9]]}


def test_null_rows_of_a_multipart_column_take_the_default(stored):
    columns = {"id": "[1,2]", "age": "[4,null]", "seen": "[null,[5,6]]", "point": "[null,[1,2]]"}
    parts = [f'--b\r\nContent-Disposition: form-data; name="{k}"\r\n\r\n{v}\r\n' for k, v in columns.items()]
    body = "".join([*parts, "--b--"]).encode()
    assert data(stored.post("/v1/pipelines/p", body, "multipart/form-data; boundary=b")) == FILLED


def test_no_records_do_not_stand_in_for_an_input_that_has_no_rows(tmp_path):
    write_pipeline(tmp_path, inputs={"gain": {"dtype": "float32", "shape": []}}, outputs=["gain"])
    done = tensord("run", "--pipelines", tmp_path, "--pipeline", "p", "-", stdin=b'{"records":[]}')
    assert "gain, which is missing" in json.loads(done.stdout)["error"]


def test_extra_fields_and_null_floats(stored):
    records = [{"x": 1, "note": {"a": [1, "b"]}}, {"x": None}]
    assert data(stored.post("/v1/pipelines/lenient", {"records": records, "inputs": {"y": {}}})) == {"x": [1, "NaN"]}


@pytest.mark.parametrize(
    ("body", "at", "mentions"),
    [
        ({"records": [{"id": 1}, {"age": 1}]}, "/records/1/id", "records[1] has no field id"),
        ({"records": [{"id": 1}, {"id": None}]}, "/records/1/id", "null"),
        ({"records": [{"id": 1}, {"id": 1, "seen": [1, 2.5]}]}, "/records/1/seen/1", "2.5"),
        ({"records": [{"id": 1, "aeg": 1}]}, "/records/0/aeg", '"age"'),
        ({"records": [{"id": 1}], "inputs": {"id": [1]}}, "/inputs/id", "twice"),
        ('{"records":[{"id":1,"id":2}]}', "/records/0/id", "twice"),
        ({"records": [[1]]}, "/records/0", "an object"),
        ({"inputs": {"age": [1]}}, "/inputs/id", "missing"),
        ({"inputs": {"id": [[1], [1, 2]]}}, "/inputs/id", "ragged"),
        ({"inputs": {"id": [1], "point": [[1, 2, 3]]}}, "/inputs/point", "[-1,2]"),
        ({"inputs": {"id": [1], "age": [1, 2]}}, "/inputs/age", "2 rows"),
        ({"inputs": {"id": {"dtype": "int64", "data": [2**31]}}}, "/inputs/id", "int32"),
        ({"inputs": {"id": [1]}, "args": {"k": 1}}, "/args/k", "no args"),
        ({"inputs": {"id": [1]}, "op": "Log"}, "/op", "stored pipeline"),
    ],
)
def test_a_fault_names_its_place(stored, body, at, mentions):
    assert stored.post("/v1/pipelines/p", body).refused(422, mentions=mentions)["at"] == at


def test_an_unknown_pipeline(stored):
    stored.post("/v1/pipelines/lenent", {}).refused(404, mentions='"lenient"')


def test_the_run_command(folder):
    done = tensord("run", "--pipelines", folder, "--pipeline", "lenient", "-", stdin=b'{"records":[{"x":2}]}')
    assert (done.returncode, json.loads(done.stdout)["outputs"]["x"]["data"]) == (0, [2])


def test_a_large_body_gets_the_same_answer_once_its_cost_is_known(start_server, folder):
    server = start_server("--pipelines", folder, "--inline-bytes", "100KiB")
    for rows in [2000, 2000, 1000, 4000]:
        records = [{"x": row} for row in range(rows)]
        assert data(server.post("/v1/pipelines/lenient", {"records": records})) == {"x": list(range(rows))}
