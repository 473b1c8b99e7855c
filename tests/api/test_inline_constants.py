"""An inline pipeline's constants, in each format that can carry steps."""

import json

import numpy as np
import pytest
import safetensors.numpy

from tests.support.pipelines import data, step

PIPELINE = {
    "constants": {"two": 2, "data": {"dtype": "float32", "data": [10, 20]}},
    "steps": [step("Div", "x two", "half"), step("Add", "half data", "y")],
    "outputs": ["y"],
}
X = {"dtype": "float32", "data": [1, 3]}
WANTED = {"y": [10.5, 21.5]}


def post_form(server, parts):
    texts = [
        f'--b\r\nContent-Disposition: form-data; name="{key}"\r\n\r\n{json.dumps(x)}\r\n' for key, x in parts.items()
    ]
    return server.post("/v1/run", "".join([*texts, "--b--"]).encode(), "multipart/form-data; boundary=b")


def post_safetensors(server, path, metadata):
    body = safetensors.numpy.save({"x": np.float32([1, 3])}, metadata)
    return server.post(path, body, "application/x-safetensors", "application/json")


def test_every_format(server):
    assert data(server.post("/v1/run", PIPELINE | {"inputs": {"x": X}})) == WANTED
    assert data(post_form(server, PIPELINE | {"x": X})) == WANTED
    assert data(post_safetensors(server, "/v1/run", {key: json.dumps(x) for key, x in PIPELINE.items()})) == WANTED


@pytest.mark.parametrize("tensor", [[1, 3], X])
def test_a_part_named_constants_may_be_an_input(server, tensor):
    parts = {"constants": tensor, "steps": [step("Neg", "constants", "y")], "outputs": ["y"]}
    assert data(post_form(server, parts)) == {"y": [-1, -3]}


def test_a_files_own_key_is_passed_over(server):
    assert data(post_safetensors(server, "/v1/ops/Neg", {"constants": "none"})) == {"output": [-1, -3]}


@pytest.mark.parametrize(
    ("path", "body", "at", "words"),
    [
        ("/v1/run", PIPELINE | {"constants": {"two": {"file": "two.npy"}}}, "/constants/two", "only a stored pipeline"),
        ("/v1/run", PIPELINE | {"constants": {"x": 2}}, "/constants/x", '"x"'),
        ("/v1/run", PIPELINE | {"constants": [2]}, "/constants", "object"),
        ("/v1/ops/Neg", {"constants": {"two": 2}}, "/constants", 'no "steps"'),
    ],
)
def test_refusals(server, path, body, at, words):
    reply = server.post(path, {"inputs": {"x": X}} | body)
    assert 400 <= reply.status < 500
    assert reply.json()["at"] == at
    assert words in reply.json()["error"]
