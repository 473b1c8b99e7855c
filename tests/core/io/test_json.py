"""Tensors as JSON text: the forms that go in, the layouts that come out, and floats to the last bit."""

import json
from decimal import Decimal

import numpy as np
import pytest

from tests.support.formats import JSON, NPY, output_of, to_npy
from tests.support.tensors import FLOATS, INTEGERS, assert_same, random_tensor

IDENTITY = "/v1/ops/Transpose"  # on one axis


def body_with_x(text):
    return b'{"inputs": {"x": ' + text + b"}}"


def awkward_floats(rng, dtype):
    if dtype == "float16":
        return np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    limits = np.finfo(dtype)
    edges = [0.0, -0.0, np.inf, -np.inf, np.nan, limits.max, limits.min, limits.tiny, limits.smallest_subnormal]
    powers_of_ten = [float(f"1e{exponent}") for exponent in range(-37, 38)]
    powers_of_two = [2.0**exponent for exponent in range(limits.minexp, limits.maxexp)]
    return np.concatenate(
        [np.array(edges + powers_of_ten + powers_of_two, dtype), random_tensor(rng, dtype, (20_000,))]
    )


@pytest.mark.parametrize("dtype", FLOATS)
def test_float_text_round_trips_bit_for_bit(server, rng, dtype):
    x = awkward_floats(rng, dtype)
    as_text = server.post(IDENTITY, to_npy(x), NPY, accept=JSON)
    assert_same(output_of(as_text), x)
    back = {"inputs": {"x": as_text.json()["outputs"]["output"]}}
    assert_same(output_of(server.post(IDENTITY, back, accept=NPY)), x)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_floats_have_the_fewest_digits(server, rng, dtype):
    def digits(number):
        return len(Decimal(number).normalize().as_tuple().digits)

    x = awkward_floats(rng, dtype)[:5000]
    x = x[np.isfinite(x)]
    written = server.post(IDENTITY, to_npy(x), NPY, accept=JSON).json(parse_float=str)["outputs"]["output"]["data"]
    assert [text for text, value in zip(written, x, strict=True) if digits(text) > digits(str(value))] == []


@pytest.mark.parametrize(
    ("text", "bits"),
    [
        (b"1.000000059604644775390625", 0x3F800000),  # half way from 1 to the next float32: to even
        (b"1.000000059604644775390625001", 0x3F800001),  # by way of float64, this would round down too
        (b"16777217", 0x4B800000),
        (b"-0", 0x80000000),
        (b"1e-46", 0),
    ],
)
def test_float32_is_rounded_once(server, text, bits):
    reply = server.post(IDENTITY, body_with_x(b'{"dtype": "float32", "data": [' + text + b"]}"), accept=NPY)
    assert output_of(reply).view(np.uint32).tolist() == [bits]


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_are_exact_to_their_limits_and_no_further(server, dtype):
    limits = np.iinfo(dtype)
    reply = server.post(IDENTITY, {"inputs": {"x": {"dtype": dtype, "data": [limits.min, limits.max]}}})
    assert_same(output_of(reply), np.array([limits.min, limits.max], dtype))
    for value in (limits.min - 1, limits.max + 1):
        server.post(IDENTITY, {"inputs": {"x": {"dtype": dtype, "data": [0, value]}}}).refused(422, mentions=str(value))


@pytest.mark.parametrize(
    ("text", "want"),
    [
        (b"7", np.array(7)),
        (b'"a"', np.array("a")),
        (b"[]", np.array([])),
        (b"[true, false]", np.array([True, False])),
        (b"[1, 2.5]", np.array([1, 2.5])),
        (b"[18446744073709551615, 1]", np.array([2**64 - 1, 1], np.uint64)),
        (b"[0.5, NaN, null, -Infinity]", np.array([0.5, np.nan, np.nan, -np.inf])),
        (b'["NaN", "1"]', np.array(["NaN", "1"])),
        (b'{"data": [1, 2, 3, 4], "shape": [2, 2], "dtype": "FP32"}', np.array([[1, 2], [3, 4]], np.float32)),
        (b'{"dtype": "int16", "data": ["123", 2.0]}', np.array([123, 2], np.int16)),
    ],
)
def test_tensor_forms(server, text, want):
    assert_same(output_of(server.post(IDENTITY, body_with_x(text))), want.T)


@pytest.mark.parametrize("layout", ["", "?layout=flat"])
def test_a_ragged_output_is_valid_as_an_input(server, layout):
    request = {"inputs": {"x": [[1, 2], [3, 4], [5, 6]], "lengths": [2, 0, 1]}}
    ragged = server.post("/v1/ops/SequenceExpandAs" + layout, request).ok().json()["outputs"]["output"]
    if layout:
        assert ragged == {"dtype": "int64", "shape": [3, 2], "data": [1, 2, 1, 2, 5, 6], "lengths": [2, 0, 1]}
    else:
        assert ragged == {"dtype": "int64", "shape": [3, -1, 2], "data": [[[1, 2], [1, 2]], [], [[5, 6]]]}
    reply = server.post("/v1/ops/LengthsPad?target_length=2&padding_value=0", {"inputs": [ragged]})
    assert_same(output_of(reply), np.array([[1, 2], [1, 2], [0, 0], [0, 0], [5, 6], [0, 0]]))


def test_a_body_saved_on_windows(server):
    text = json.dumps({"id": "é-1", "inputs": {"x": [["é", "b"]]}}, indent="\t", ensure_ascii=False)
    reply = server.post(IDENTITY, text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert_same(output_of(reply), np.array([["é"], ["b"]]))
    assert reply.json()["id"] == "é-1"
    server.post(IDENTITY, text.encode("utf-16")).refused(400, 415, mentions="UTF-8")
    server.post(IDENTITY, text.encode("cp1252")).refused(400, 415, mentions="UTF-8")
