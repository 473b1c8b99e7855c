import json

import pytest


def infer(server, members, tail=b"", length=None, **request):
    text = json.dumps({"inputs": [members | {"name": "x"}], **request}).encode()
    headers = {"Inference-Header-Content-Length": str(len(text) if length is None else length)}
    return server.request("POST", "/v2/models/Transpose/infer", text + tail, headers)


def binary(datatype, shape, size):
    return {"datatype": datatype, "shape": shape, "parameters": {"binary_data_size": size}}


def assert_refused(reply, *mentions):
    assert reply.status == 400, reply.body
    assert all(part in reply.json()["error"] for part in mentions), reply.body


@pytest.mark.parametrize(
    ("members", "tail", "cause"),
    [
        ({"datatype": "INT8", "shape": [2], "data": [1, 128]}, b"", "128"),
        ({"datatype": "INT8", "shape": [3], "data": [1, 2]}, b"", "[3]"),
        ({"datatype": "INT8", "shape": [-1], "data": [1]}, b"", "negative"),
        ({"datatype": "FP8", "shape": [1], "data": [1]}, b"", "FP8"),
        ({"datatype": "INT8", "data": [1]}, b"", "shape"),
        ({"datatype": "INT8", "shape": [1], "parameters": {"shared_memory_region": "r"}}, b"", "shared memory"),
        (binary("INT8", [1], 1) | {"data": [1]}, b"a", "not both"),
        (binary("FP32", [2], 4), b"abcd", "8 bytes"),
        (binary("FP32", [2], 8), b"abcd", "only 4"),
        (binary("FP32", [1], 4), b"abcde", "left over"),
        (binary("FP32", [1], -4), b"abcd", "-4"),
        (binary("FP32", [2**62, 4], 0), b"", "over"),
        (binary("BYTES", [1], 5), b"\2\0\0\0a", "string 0"),
        (binary("BYTES", [1], 6), b"\1\0\0\0ab", "left over"),
        (binary("BYTES", [2**40], 4), b"\0\0\0\0", "too few"),
    ],
)
def test_a_bad_tensor_is_named(server, members, tail, cause):
    assert_refused(infer(server, members, tail), '"x"', cause)


@pytest.mark.parametrize("length", [0, 10**6, -1, "1e2", 2**64])
def test_a_lying_header_length(server, length):
    assert_refused(infer(server, binary("INT8", [1], 1), b"a", length), "Inference-Header-Content-Length")


def test_unknown_names_get_the_nearest(server):
    assert_refused(infer(server, binary("INT8", [1], 1), b"a", outputs=[{"name": "outptu"}]), '"output"')
    assert_refused(infer(server, binary("INT8", [1], 1), b"a", outputs=[{"name": "output"}] * 2), "twice")
    assert_refused(infer(server, binary("INT8", [1], 1), b"a", parameters={"axis": "0"}), '"axes"')
    server.get("/v2/models/Transpse").refused(404, mentions='"Transpose"')


def test_tokens_guard_all_but_health(start_server, tmp_path):
    (tmp_path / "tokens").write_text("secret")
    server = start_server("--auth-token-file", tmp_path / "tokens")
    paths = ["/v2/health/live", "/v2/health/ready", "/v2", "/v2/models/Log/ready"]
    assert [server.get(path).status for path in paths] == [200, 200, 401, 401]
    infer(server, {}).refused(401)


@pytest.mark.parametrize(
    "parameters",
    [{"classification": 2}, {"shared_memory_region": "r", "shared_memory_byte_size": 8}, {"shared_memory_offset": 8}],
)
def test_an_extension_that_would_change_the_answer(server, parameters):
    tensor, name = {"datatype": "INT8", "shape": [1], "data": [1]}, next(iter(parameters))
    reply = infer(server, tensor, outputs=[{"name": "output", "parameters": parameters}])
    assert_refused(reply, name)
    assert reply.json()["at"] == f"/outputs/0/parameters/{name}"
    assert_refused(infer(server, tensor | {"parameters": parameters}), name)


def test_no_classes_asks_for_nothing(server):
    outputs = [{"name": "output", "parameters": {"classification": 0, "own": 1}}]
    reply = infer(server, {"datatype": "INT8", "shape": [1], "data": [7]}, outputs=outputs)
    assert reply.ok().json()["outputs"][0]["data"] == [7]
