"""What a row-wise pipeline adds to a run: replies as records, and errors that name the record."""

import json

import numpy as np
import pytest

from tests.support.formats import to_npy
from tests.support.pipelines import step, write_pipeline
from tests.support.server import Server

COLUMNS = {
    "flag": {"dtype": "bool", "shape": [-1]},
    "number": {"dtype": "float32", "shape": [-1]},
    "text": {"dtype": "string", "shape": [-1]},
    "wrapped": {"dtype": "int64", "shape": [-1, 1, 1]},
    "grid": {"dtype": "uint8", "shape": [-1, 2, 2]},
    "words": {"dtype": "string", "ragged": True, "shape": [-1, -1]},
    "points": {"dtype": "int32", "ragged": True, "shape": [-1, -1, 2]},
}
NUMBERS = {"x": {"dtype": "int64", "shape": [-1, -1]}}


@pytest.fixture(scope="module")
def rows(tmp_path_factory, dispatch_flags):
    folder = tmp_path_factory.mktemp("pipelines")

    def write(name, inputs, steps, outputs, row_wise=True):
        write_pipeline(folder, name, row_wise=row_wise, inputs=inputs, steps=steps, outputs=outputs)

    write("echo", COLUMNS, [], list(COLUMNS))
    write("batch", NUMBERS, [], ["x"], row_wise=False)
    write("flatten", NUMBERS, [step("Reshape", "x", "flat", shape=[-1])], ["flat"])
    parse = [step("Tokenize", "line", "pieces"), step("ParseNumber", "pieces", "a"), step("ParseNumber", "words", "b")]
    write("parse", {"line": COLUMNS["text"], "words": COLUMNS["words"]}, parse, ["a", "b"])
    with Server("--pipelines", folder, *dispatch_flags) as server:
        yield server


@pytest.mark.parametrize("count", [0, 1, 3000])
def test_records_come_back_as_they_were_sent(rows, rng, count):
    records = [
        {
            "flag": bool(rng.integers(2)),
            "number": int(rng.integers(-99, 99)) / 4,
            "text": '"é\n' * int(rng.integers(3)),
            "wrapped": [[int(rng.integers(2**63))]],
            "grid": rng.integers(2, size=(2, 2)).tolist(),
            "words": ["a", "b"][: rng.integers(3)],
            "points": rng.integers(2, size=(rng.integers(3), 2)).tolist(),
        }
        for _ in range(count)
    ]
    body = {"id": "mine", "records": records}
    assert rows.post("/v1/pipelines/echo?layout=records", body).ok().json() == body


def test_records_need_a_row_wise_pipeline_and_a_json_reply(rows):
    for path in "/v1/pipelines/batch", "/v1/ops/Log", "/v1/run":
        rows.post(f"{path}?layout=records", "not read").refused(422, mentions="row_wise")
    reply = rows.post("/v2/models/flatten/infer?layout=records", "not read")
    assert (reply.status, "/v1/pipelines" in reply.json()["error"]) == (400, True)
    path, body = "/v1/pipelines/flatten?layout=records", to_npy(np.int64([[7]]))
    rows.post(path, body).refused(406, mentions="Accept: application/json")
    assert rows.post(path, body, accept="application/json").ok().json() == {"records": [{"flat": 7}]}


def test_an_output_with_another_row_count_is_named(rows):
    rows.post("/v1/pipelines/flatten", {"inputs": {"x": [[1, 2]]}}).refused(422, mentions='output "flat"')


@pytest.mark.parametrize("count", [1, 2, 7, 5000])
def test_the_first_record_at_fault_is_named_though_a_later_one_fails_in_an_earlier_step(rows, count):
    for first in {0, count // 3, count - 1}:
        records = [{"line": "1 2 3", "words": ["4"] * (i % 3)} for i in range(count)]
        records[first]["words"] = ["5", "first"]
        for later in records[first + 1 :: 2]:
            later["line"] = "6 later"
        message = rows.post("/v1/pipelines/parse", json.dumps(records)).refused(422)["error"]
        assert message.startswith(f'record {first}: step 2 (ParseNumber): x: "first"')
