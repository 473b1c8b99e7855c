"""A refusal names the slip that was made, and what it advises works."""

import json

import numpy as np
import pytest

from tests.support.formats import to_npy, to_safetensors
from tests.support.pipelines import SHIPPED, data
from tests.support.server import Server

PROFILE, TRANSPOSE = "/v1/pipelines/profile", "/v1/ops/Transpose"
MATRIX = [[1, 2], [3, 4]]


@pytest.fixture(scope="module")
def shipped():
    with Server("--pipelines", SHIPPED) as running:
        yield running


def post_form(server, path, name, content, file_name=None):
    disposition = f'form-data; name="{name}"' + (f'; filename="{file_name}"' if file_name else "")
    body = f"--b\r\nContent-Disposition: {disposition}\r\n\r\n".encode() + content + b"\r\n--b--\r\n"
    return server.post(path, body, "multipart/form-data; boundary=b")


@pytest.mark.parametrize(
    ("op", "tensor"),
    [
        ("Transpose", MATRIX),
        ("Abs", [1, -2, 3]),
        ("ReduceSum", MATRIX),
        ("SequencePad", [[1, 2], [3]]),
        ("SequenceCount", MATRIX),
        ("StringLength", ["a", "bc"]),
    ],
)
def test_a_tensor_in_place_of_the_list_of_inputs(shipped, op, tensor):
    reply = shipped.post(f"/v1/ops/{op}", {"inputs": tensor})
    reply.refused(422, mentions=[f"a list of {len(tensor)} inputs", '{"x":...}'])
    assert shipped.post(f"/v1/ops/{op}", {"inputs": {"x": tensor}}).status == 200


@pytest.mark.parametrize(
    ("op", "inputs"), [("Add", [[1, 2], [3, 4, 5]]), ("ReduceSum", [MATRIX, [7]]), ("Abs", {"x": [1], "y": [2]})]
)
def test_inputs_that_were_meant_as_several(shipped, op, inputs):
    assert "list of" not in shipped.post(f"/v1/ops/{op}", {"inputs": inputs}).refused(422)["error"]


@pytest.mark.parametrize(
    ("path", "name", "content_type"),
    [
        (TRANSPOSE, "req.json", "application/x-www-form-urlencoded"),
        (TRANSPOSE, "x.npy", "application/x-npy"),
        (TRANSPOSE, "../data/x.safetensors", "application/x-safetensors"),
        ("/v1/run", "/tmp/request", None),
        (PROFILE, "my users.CSV", "text/csv"),
        (PROFILE, "2026-01.jsonl", "application/x-ndjson"),
        (PROFILE, "données.json.gz", None),
        (PROFILE, "null.json", None),
        ("/v2/models/profile/infer", "C:\\data\\req.json", None),
    ],
)
def test_a_files_name_in_place_of_the_file(shipped, path, name, content_type):
    error = shipped.post(path, name.encode(), content_type).refused(400, 422, mentions="looks like a file's name")[
        "error"
    ]
    assert "--data-binary @" in error
    assert error.endswith(name.split("\\")[-1])


def test_an_at_sign_that_the_client_did_not_act_on(shipped):
    shipped.post(TRANSPOSE, b"@req.json").refused(400, mentions=["a file's name", "--data-raw"])


def test_a_files_name_in_a_form(shipped):
    post_form(shipped, TRANSPOSE, "x", b"matrix.npy").refused(400, mentions="-F x=@matrix.npy")


@pytest.mark.parametrize("body", [b"1.5", b"1.e5", b"hello", b'"req.json"', b"[a.json", b"a,user.age", b"// a.json"])
def test_other_text_is_no_files_name(shipped, body):
    assert "file's name" not in shipped.post(TRANSPOSE, body).refused(400)["error"]


@pytest.mark.parametrize(
    ("path", "file_name", "content", "content_type"),
    [
        (PROFILE, "u.csv", b"age\n25\n", "text/csv"),
        (PROFILE, "u.tsv", b"age\tgenres\n25\t[]\n", "text/tab-separated-values"),
        (PROFILE, "u.jsonl", b'{"age":25}\n{"age":26}\n', "application/x-ndjson"),
        (PROFILE, "u.json", b'[{"age":25}]', "application/json"),
        (TRANSPOSE, "req.json", json.dumps({"inputs": {"x": MATRIX}}).encode(), "application/json"),
        (TRANSPOSE, "x.bin", to_safetensors({"x": np.eye(2)}), "application/x-safetensors"),
    ],
    ids=["csv", "tsv", "jsonl", "records", "request", "safetensors"],
)
def test_a_whole_body_in_a_form(shipped, path, file_name, content, content_type):
    advice = f"--data-binary @{file_name} -H 'Content-Type: {content_type}'"
    post_form(shipped, path, "file", content, file_name).refused(400, 422, mentions=advice)
    assert shipped.post(path, content, content_type).status == 200


@pytest.mark.parametrize("file_name", [None, "export.txt"])
def test_csv_in_a_form_under_another_name(shipped, file_name):
    reply = post_form(shipped, PROFILE, "file", b"age,genres\n25,[]\n", file_name)
    reply.refused(400, mentions=["looks like CSV", "--data-binary"])


@pytest.mark.parametrize(("file_name", "content"), [("x.npy", to_npy(np.eye(2))[:-1]), ("x.json", b"[[1,2],")])
def test_a_damaged_input_in_a_form_keeps_its_own_message(shipped, file_name, content):
    assert "--data-binary" not in post_form(shipped, TRANSPOSE, "x", content, file_name).refused(400)["error"]


@pytest.mark.parametrize("x", [[["a", "b", "a"]], {"dtype": "string", "data": [["a", "b", "a"]]}])
def test_counting_strings(shipped, x):
    shipped.post("/v1/ops/SequenceCount", {"inputs": {"x": x}}).refused(422, mentions=["integer", "SequenceGroupPool"])
    advised = shipped.post("/v1/ops/SequenceGroupPool", {"inputs": {"x": x, "keys": x}, "args": {"mode": "count"}})
    assert data(advised)["output"] == [[2, 1]]


@pytest.mark.parametrize(
    ("op", "inputs"),
    [("BitwiseNot", [["a"]]), ("Gather", [[1, 2], ["a"]]), ("Abs", [{"dtype": "string", "data": ["a"]}])],
)
def test_words_where_numbers_are_due(shipped, op, inputs):
    shipped.post(f"/v1/ops/{op}", {"inputs": inputs}).refused(422, mentions=[f"{op} needs", "Lookup"])


def test_quoted_digits_need_only_a_dtype(shipped):
    shipped.post("/v1/ops/SequenceCount", {"inputs": {"x": [["7"]]}}).refused(422, mentions="declared as int64")
