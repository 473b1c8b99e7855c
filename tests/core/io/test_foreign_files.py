"""What other programs add to a file or a form."""

import json
import struct

import numpy as np
import pytest
import safetensors.numpy

from tests.support.pipelines import data, step, write_pipeline

SAFETENSORS, JSON = "application/x-safetensors", "application/json"
X = np.int8([[1, 2]])


def post_file(server, path, metadata):
    return server.post(path, safetensors.numpy.save({"x": X}, metadata), SAFETENSORS, JSON)


def post_form(server, path, parts):
    body = "".join(f"--b\r\nContent-Disposition: form-data; {names}\r\n\r\n{text}\r\n" for names, text in parts.items())
    return server.post(path, body + "--b--\r\n", "multipart/form-data; boundary=b")


def test_unknown_keys_in_a_tensors_entry(server):
    entry = {"note": {"by": ["me"]}, "dtype": "I8", "shape": [1, 2], "data_offsets": [0, 2]}
    header = json.dumps({"x": entry}).encode()
    file = struct.pack("<Q", len(header)) + header + X.tobytes()
    expected = safetensors.numpy.load(file)["x"].T.tolist()
    assert data(server.post("/v1/ops/Transpose", file, SAFETENSORS, JSON)) == {"output": expected}


@pytest.mark.parametrize(
    "own", [{"steps": "1000"}, {"steps": '[{"lr": 0.1}]'}, {"Steps": "[1, 2]", "ID": "7"}, {"outputs": "logits"}]
)
def test_metadata_of_the_files_own(server, own):
    assert data(post_file(server, "/v1/ops/Transpose", own)) == {"output": X.T.tolist()}
    assert data(post_file(server, "/v1/run", own | {"op": "Transpose"})) == {"output": X.T.tolist()}


def test_a_stored_pipeline_takes_such_a_file(start_server, tmp_path):
    write_pipeline(tmp_path, inputs={"x": {"dtype": "int8"}}, steps=[step("Add", "x x", "y")], outputs=["y"])
    server = start_server("--pipelines", tmp_path)
    assert data(post_file(server, "/v1/pipelines/p", {"steps": "1000"})) == {"y": (X + X).tolist()}


def test_a_pipeline_in_metadata_is_never_passed_over(server):
    pipeline = {"steps": json.dumps([step("Add", "x x", "y")]), "outputs": '["y"]'}
    assert data(post_file(server, "/v1/run", pipeline)) == {"y": (X + X).tolist()}
    post_file(server, "/v1/ops/Transpose", pipeline).refused(422, mentions="steps")
    post_file(server, "/v1/run", {"steps": "1000"}).refused(400, 422, mentions="steps")


@pytest.mark.parametrize(
    "parts",
    [{'name="_charset_"': "UTF-8", 'name="x"': "[[1,2]]"}, {r'filename="5\" disk; a.json"; name="x"': "[[1,2]]"}],
)
def test_forms_as_libraries_write_them(server, parts):
    assert data(post_form(server, "/v1/ops/Transpose", parts)) == {"output": X.T.tolist()}


def test_a_parts_name_is_unescaped(server):
    reply = post_form(server, "/v1/ops/Transpose", {r'name="a\"b"; filename="c"': "1"})
    assert reply.refused(422)["at"] == '/inputs/a"b'
