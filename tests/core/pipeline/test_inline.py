import json

import numpy as np
import pytest
import safetensors.numpy

from tests.support.pipelines import arrays, data, step
from tests.support.timeouts import assert_runs_out_of_time, given_enough_time


def test_a_bare_value_takes_the_dtype_of_each_use(server):
    inputs = {"f": {"dtype": "float32", "data": [1]}, "i": {"dtype": "int8", "data": [1]}, "two": 2}
    steps = [step("Add", "f two", "a"), step("Mul", "i two", "b")]
    got = arrays(server.post("/v1/run", {"inputs": inputs, "steps": steps, "outputs": ["a", "b", "two"]}))
    assert [(a.dtype.name, a.tolist()) for a in got.values()] == [("float32", [3]), ("int8", [2]), ("int64", 2)]


def test_steps_travel_in_safetensors_metadata(server):
    x = np.arange(6).reshape(2, 3)
    metadata = {"steps": json.dumps([step("Transpose", "x", "t"), step("Add", "t t", "y")]), "outputs": '["y"]'}
    reply = server.post("/v1/run", safetensors.numpy.save({"x": x}, metadata), "application/x-safetensors")
    np.testing.assert_array_equal(safetensors.numpy.load(reply.ok().body)["y"], x.T * 2)


def test_intermediates_are_released_but_views_keep_their_source(start_server):
    """200 steps of 800 kB fit in 8 MiB only if each is released after its last use."""
    steps = [step("Expand", "one", "v0", shape=[100_000]), step("Reshape", "v0", "view", shape=[2, -1])]
    steps += [step("Add", f"v{i} one", f"v{i + 1}") for i in range(200)]
    steps += [step("SequencePool", "view", "sums"), step("Slice", "v200", "last", starts=[-1], ends=[100_000])]
    body = {"inputs": {"one": 1}, "steps": steps, "outputs": ["sums", "last"]}
    reply = start_server("--max-request-memory", "8MiB").post("/v1/run", body)
    assert data(reply) == {"sums": [50_000, 50_000], "last": [201]}


def test_large_ragged_results_outlive_their_steps(server):
    words = [f"{i} 1" if i % 3 else "" for i in range(5000)]
    steps = [step("Tokenize", "words", "t"), step("ParseNumber", "t", "n"), step("SequencePad", "n", "p m k")]
    steps += [step("SequenceUnpad", "p k", "u"), step("HashedCross", "t u", "c"), step("SequencePad", "c", "d e count")]
    got = data(server.post("/v1/run", {"inputs": {"words": words}, "steps": steps, "outputs": ["u", "count"]}))
    assert got == {"u": [[int(w) for w in row.split()] for row in words], "count": [4 * bool(w) for w in words]}


@pytest.mark.parametrize(
    ("steps", "outputs", "status", "at", "mentions"),
    [
        ([step("Transpose", "xs", "y")], ["y"], 422, "/steps/0/inputs/0", ["step 0 (Transpose)", '"xs"']),
        ([step("Log", "z", "y"), step("Log", "x", "z")], ["y"], 422, "/steps/0/inputs/0", ["used before"]),
        ([step("Log", "x", "x")], ["x"], 422, "/steps/0/outputs/0", ["twice"]),
        ([step("Log", "x", "y z")], ["y"], 422, "/steps/0/outputs", ["2 names"]),
        ([step("Log", "x", "a-b")], ["x"], 422, "/steps/0/outputs/0", ['"a-b"']),
        ([step("Lgo", "x", "y")], ["y"], 404, "/steps/0/op", ["step 0", '"Log"']),
        ([step("Log", "x", "y")], ["y", "y"], 422, "/outputs/1", ["twice"]),
        ([step("Log", "x", "y")], [], 422, "/outputs", ["outputs"]),
        ([step("Stack", "x", "y", axsi=0)], ["y"], 422, "/steps/0/args/axsi", ['"axis"']),
        ([step("Shape", "x", "s"), step("Gather", "s x", "y")], ["y"], 422, "/steps/1/inputs/1", ["(Gather)", "row 1"]),
        ([step("Log", "x", f"y{i}") for i in range(10_001)], ["y0"], 413, "/steps/10000", ["10000 steps"]),
    ],
    ids=range(11),
)
def test_a_fault_names_its_step_and_place(server, steps, outputs, status, at, mentions):
    reply = server.post("/v1/run", {"inputs": {"x": [0, 7]}, "steps": steps, "outputs": outputs})
    assert reply.refused(status, mentions=mentions)["at"] == at


def test_an_unused_input_is_still_checked(server):
    body = '{"inputs":{"x":1,"unused":[1 2]},"steps":[],"outputs":["x"]}'
    server.post("/v1/run", body).refused(400, mentions="column 30")


def test_a_request_cannot_name_a_file(server):
    body = {"inputs": {"x": {"file": "README.md"}}, "steps": [], "outputs": ["x"]}
    server.post("/v1/run", body).refused(422, mentions='unknown key "file"')


def test_repeated_text_counts_against_the_budget(server):
    steps = [step("Expand", "x", "many", shape=[1_000_000]), step("HashBucket", "many", "y", num_buckets=9)]
    body = {"inputs": {"x": "a" * 100_000}, "steps": steps, "outputs": ["y"]}
    server.post("/v1/run", body).refused(413, mentions=["step 1", "--max-request-memory"])


@given_enough_time(1)
def test_the_timeout_holds_while_steps_are_checked(start_server, timeout):
    """Checking these steps reads 10^10 boundaries, and only then would the unknown output be found."""
    steps = [step("Bucketize", "x b", f"y{i}") for i in range(10_000)]
    body = {"inputs": {"x": [1], "b": list(range(1_000_000))}, "steps": steps, "outputs": ["absent"]}
    assert_runs_out_of_time(start_server("--request-timeout", str(timeout)), body)
