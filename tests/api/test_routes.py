"""Health, the operator listing, and errors as a client sees them."""

from urllib.parse import quote

import numpy as np
import pytest

from tests.support.clients import curl
from tests.support.formats import output_of
from tests.support.tensors import assert_same

FOUNDING = {"LengthsPad", "GivenTensorFill", "SequenceExpandAs", "Stack", "Transpose"}


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_health(server, path):
    server.get(path).ok()
    assert server.request("HEAD", path).status == 200


def test_plain_curl(server):
    request = '{"op":"LengthsPad","args":{"target_length":3},"inputs":{"x":[[1,2],[3],[]]}}'
    want = {"dtype": "int64", "shape": [9], "data": [1, 2, -1, 3, -1, -1, -1, -1, -1]}
    assert curl(server.url + "/v1/run", "-d", request).ok().json()["outputs"] == {"output": want}


def test_every_operator_has_an_example_that_runs(server):
    names = [op["name"] for op in server.get("/v1/ops").ok().json()["ops"]]
    assert set(names) >= FOUNDING
    for name in names:
        described = server.get(f"/v1/ops/{name}").ok().json()
        assert described["name"] == name
        assert server.post(f"/v1/ops/{name}", described["example"]).ok().json()["outputs"]


@pytest.mark.parametrize("path", ["Transpose?axes=0,2,1", "transpose?axes=0%2C-1%2C1", "TRANS_POSE?axes=[0,2,1]"])
def test_names_and_args_in_the_url(server, path):
    x = np.arange(12).reshape(2, 2, 3)
    assert_same(output_of(server.post(f"/v1/ops/{path}", {"inputs": [x.tolist()]})), x.transpose(0, 2, 1))


def test_a_plus_that_arrived_as_a_space(server):
    path = "/v1/ops/LengthsPad?target_length=1&padding_value=1e+3"
    server.post(path, {"inputs": [[[0.5], []]]}).refused(400, 422, mentions="%2B")


@pytest.mark.parametrize("path", ["/nowhere", "/v1", "/v1/ops/Transpose/more", "/v1/ops/%ff", "/v1/ops/Stack%00x"])
def test_an_unknown_route(server, path):
    server.get(path).refused(404)


@pytest.mark.parametrize(
    ("method", "path", "allowed"),
    [("GET", "/v1/run", {"POST"}), ("POST", "/v1/ops", {"GET"}), ("DELETE", "/v1/ops/Stack", {"GET", "POST"})],
)
def test_a_wrong_method(server, method, path, allowed):
    reply = server.request(method, path)
    reply.refused(405)
    assert {name.strip() for name in reply.headers["Allow"].split(",")} - {"HEAD"} == allowed


@pytest.mark.parametrize(
    ("path", "body", "status", "nearest"),
    [
        ("/v1/run", {"op": "Transpsoe", "inputs": [1]}, 404, "Transpose"),
        ("/v1/ops/Stak", {"inputs": [1]}, 404, "Stack"),
        ("/v1/ops/Stack", {"imputs": [1]}, 422, "inputs"),
        ("/v1/ops/Stack", {"inputs": [1], "args": {"axes": 0}}, 422, "axis"),
        ("/v1/ops/Stack?axsi=0", {"inputs": [1]}, 422, "axis"),
        ("/v1/ops/SequenceExpandAs", {"inputs": {"x": [1], "lenghts": [1]}}, 422, "lengths"),
        ("/v1/ops/Stack", {"inputs": [{"dtype": "flaot32", "data": 1}]}, 422, "float32"),
        ("/v1/ops/Stack", {"inputs": [{"data": [1], "shap": [1]}]}, 422, "shape"),
    ],
)
def test_a_misspelt_name_gets_the_nearest(server, path, body, status, nearest):
    server.post(path, body).refused(status, mentions=f'did you mean "{nearest}"')


@pytest.mark.parametrize(
    ("op", "args", "inputs", "code", "at", "mentions"),
    [
        (
            "LengthsPad",
            {"target_length": 9},
            {"x": [1, 2, 3, 4], "lengths": [2, 3]},
            "shape_mismatch",
            "/inputs/lengths",
            ["5", "4"],
        ),
        (
            "LengthsPad",
            {"target_length": 0},
            {"x": [[1]]},
            "invalid_argument",
            "/args/target_length",
            ["target_length"],
        ),
        ("Transpose", {"axes": [0, 7]}, {"x": [[1]]}, "invalid_argument", "/args/axes", ["7"]),
        ("Transpose", {}, {"x": {"dtype": "int8", "data": [1, 300]}}, "invalid_value", "/inputs/x/data/1", ["300"]),
        ("Stack", {}, {"x0": [1], "x1": [1, 2]}, "shape_mismatch", "/inputs/x1", ["x1"]),
        (
            "Stack",
            {},
            {"x0": {"dtype": "int8", "data": 1}, "x1": {"dtype": "int16", "data": 1}},
            "dtype_mismatch",
            "/inputs/x1",
            ["int8", "int16"],
        ),
    ],
)
def test_a_refusal_has_its_cause_and_place(server, op, args, inputs, code, at, mentions):
    problem = server.post("/v1/run", {"op": op, "args": args, "inputs": inputs}).refused(422, mentions=mentions)
    assert problem["code"] == code
    assert (problem["at"] + "/").startswith(at + "/")


def test_bad_syntax_has_a_line_and_column(server):
    server.post("/v1/run", b'{"op": "Stack",\n "inputs": [1 2]}').refused(400, mentions=["line 2", "column 15"])


def test_json_cut_off_at_any_byte(server):
    body = '{"op": "Stack", "args": {"axis": -1}, "inputs": [{"data": ["\\u00e9é"]}, [1.5e3, true, null]]}'.encode()
    for size in range(len(body)):
        server.post("/v1/run", body[:size]).refused(400)


@pytest.mark.parametrize("text", ["['a', 'b']", "[a,b]", '"a","b"', "('a', 'b')"])
def test_a_list_of_strings_in_another_notation_is_refused(server, text):
    reply = server.post(f"/v1/ops/Lookup?vocabulary={quote(text)}", {"inputs": {"x": ["a"]}})
    assert reply.refused(422, mentions='["a","b"]')["at"] == "/args/vocabulary"


@pytest.mark.parametrize("text", ["[CLS],[SEP]", '["[CLS]","[SEP]"]'])
def test_strings_in_a_query_may_have_brackets(server, text):
    reply = server.post(f"/v1/ops/Lookup?vocabulary={quote(text)}", {"inputs": {"x": ["[SEP]", "[CLS]", "a"]}})
    assert reply.ok().json()["outputs"]["output"]["data"] == [2, 1, 0]


def test_a_name_that_is_near_no_other_gets_no_guess(server):
    reply = server.post("/v1/run", {"op": "Convolution", "inputs": {"x": 1}})
    reply.refused(404, mentions="GET /v1/ops")
    assert reply.json()["error"].count('"') == 2
