"""Forms that the clients of MLServer and TensorFlow Serving send."""

import base64
import json

from tests.support.pipelines import data
from tests.support.records import call, echo_server

BASE64 = {"parameters": {"content_type": "base64"}}


def infer(server, op, texts, **more):
    tensor = {"name": "x", "datatype": "BYTES", "shape": [len(texts)], "data": texts} | BASE64
    return server.post(f"/v2/models/{op}/infer", json.dumps({"inputs": [tensor], **more}).encode())


def test_base64_is_decoded_and_encoded(server):
    texts = [base64.b64encode(raw).decode() for raw in (b"", b"a", b"ab\xff\0", "Łódź".encode())]
    lengths = infer(server, "StringLength", texts, parameters={"unit": "bytes"})
    assert lengths.ok().json()["outputs"][0]["data"] == [0, 1, 4, 7]
    same = infer(server, "Transpose", texts, outputs=[{"name": "output"} | BASE64])
    assert same.ok().json()["outputs"][0]["data"] == texts


def test_what_is_not_base64_is_refused(server):
    for reply, cause in [
        (infer(server, "Transpose", ["a!"]), "is not base64"),
        (infer(server, "StringLength", ["YQ=="], outputs=[{"name": "output"} | BASE64]), "only for BYTES"),
        (infer(server, "Transpose", ["YQ=="], **BASE64), "a tensor's content_type"),
    ]:
        assert reply.status == 400
        assert cause in reply.json()["error"]


def test_the_instances_of_a_lone_input_need_no_name(tmp_path):
    pair = {"dtype": "int64", "shape": [-1, 2]}
    with echo_server(tmp_path, [], {"one": {"x": pair}, "two": {"x": pair, "y": pair}}) as server:
        assert data(call(server, "one", {"instances": [[1, 2], [3, 4]]})) == {"x": [[1, 2], [3, 4]]}
        assert call(server, "one", {"instances": [[1, 2], [3]]}).refused(422)["at"] == "/instances/1"
        call(server, "two", {"instances": [[1, 2], [3, 4]]}).refused(422)
