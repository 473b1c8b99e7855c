"""JsonExtract against Python's json."""

import json

import numpy as np
import pytest

from tests.support.formats import run_op
from tests.support.tensors import assert_same

KEYS = ["a", "", "0", "1", "01", "-", "a/b", "~1", "é😀", '"\\\n']
LEAVES = [None, "", "text", 'é😀"\\\n\0', 0, -7, 2**70]


def post(server, x, **args):
    return server.post("/v1/ops/JsonExtract", {"args": args, "inputs": {"x": {"dtype": "string", "data": x}}})


def document(rng, depth):
    """Its scalars are all at that depth, so none is on the way."""
    if depth == 0:
        return LEAVES[rng.integers(len(LEAVES))]
    if rng.random() < 0.1:
        return None
    if rng.random() < 0.3:
        return [document(rng, depth - 1) for _ in range(rng.integers(4))]
    return {KEYS[i]: document(rng, depth - 1) for i in rng.permutation(len(KEYS))[: rng.integers(len(KEYS))]}


def look_up(value, keys):
    for key in keys:
        items = {str(i): item for i, item in enumerate(value)} if isinstance(value, list) else value or {}
        value = items.get(key)
    return "none" if value is None else str(value)


@pytest.mark.parametrize("depth", range(4))
def test_random_documents(server, rng, depth):
    values = [document(rng, depth) for _ in range(60)]
    x = [json.dumps(value, ensure_ascii=i % 2 == 0, indent=[None, 1, "\t"][i % 3]) for i, value in enumerate(values)]
    for _ in range(1 + 6 * depth):
        keys = [KEYS[i] for i in rng.integers(len(KEYS), size=depth)]
        pointer = "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
        got = post(server, x, pointer=pointer, default_value="none").ok().json()["outputs"]["output"]["data"]
        assert got == [look_up(value, keys) for value in values], pointer


@pytest.mark.parametrize(
    ("dtype", "written", "want"),
    [
        ("int64", ["9223372036854775807", '"-12"', "2.0", "1e3", "true", "NaN"], [2**63 - 1, -12, 2, 1000, 1, 0]),
        ("uint8", ["255", "false", "null"], [255, 0, 0]),
        ("float32", ["0.1", '"25.5"', "NaN", "-Infinity", "true", "null"], [0.1, 25.5, np.nan, -np.inf, 1, 0]),
        ("float16", ["0.1", "3"], [0.1, 3]),
        ("bool", ["true", '"FALSE"', "1", "0"], [True, False, True, False]),
    ],
)
def test_values_convert_as_fields_do(server, dtype, written, want):
    x = np.array([f'{{"v":{text}}}' for text in written])
    args = {"pointer": "/v", "dtype": dtype, "default_value": False if dtype == "bool" else 0}
    assert_same(run_op(server, "JsonExtract", {"x": x}, args), np.array(want, dtype))


def test_only_json_is_accepted(server, rng):
    whole = '{"a":"x","b":[1.5e3,{"c":null},true,"\\u00e9\\n"], "d":{}}'
    for place in range(len(whole)):
        text = whole[:place] + str(rng.choice(["", ",", '"', "}", "0", "\\"])) + whole[place + 1 :]
        reply = post(server, [text], pointer="/absent", default_value="")
        try:
            json.loads(text)
        except ValueError:
            reply.refused(422, mentions=["invalid JSON"])
        else:
            reply.ok()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a":{"b":[1]}}', "a list"),
        ('{"a":{"b":{}}}', "an object"),
        ('{"a":{"b":1.5}}', "not a string"),
        ('{"a":{"b":true}}', "not a string"),
        ('{"a":7}', "on the way"),
        ('{"a":{"b":1},"a":{}}', "twice"),
        ('{"a":{"b":"\\ud83d"}}', "surrogates"),
        ('{"a":{"b":1}} x', "column 15"),
        ('{"z":' + "[" * 100_000, "less nesting"),
    ],
    ids=lambda text: text[:24],
)
def test_what_no_default_covers(server, text, cause):
    post(server, ["{}", text], pointer="/a/b", default_value="").refused(422, mentions=["row 1", cause])


@pytest.mark.parametrize("text", ["", "null", "{}", '{"a":null}', "[1]"])
def test_a_gap_needs_a_default(server, text):
    post(server, [text], pointer="/a").refused(422, mentions=["default_value"])


@pytest.mark.parametrize(
    ("pointer", "cause"),
    [("$.a", "slash"), ("/a~", "~0"), ("/~2", "~0"), ("/" * 65, "64 keys"), ("/" + "a" * 20_000, "bytes")],
    ids=lambda text: text[:8],
)
def test_wrong_pointers(server, pointer, cause):
    post(server, ["{}"], pointer=pointer).refused(422, mentions=["pointer", cause])
