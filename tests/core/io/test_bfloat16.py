"""bfloat16 in each format, operator and client, against ml_dtypes."""

import sys
from fractions import Fraction

import numpy as np
import pytest
import safetensors
import tensord
from ml_dtypes import bfloat16

from tests.support.formats import JSON, NPY, SAFETENSORS, to_safetensors
from tests.support.records import call, echo_server
from tests.support.tensors import INTEGERS, NUMERIC, random_tensor

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy's, of NaN and overflow in a cast

EVERY = np.arange(1 << 16, dtype=np.uint16).view(bfloat16)
RISING = EVERY[:0x7F80].astype(np.float64)  # from 0 to the largest
TIES = (RISING + np.append(RISING[1:], 2.0**128)) / 2
COLUMN = {"dtype": "bfloat16", "shape": [-1]}
PIPELINES = {
    "plain": {"x": COLUMN},
    "filled": {"x": COLUMN | {"default": 0.1, "missing": [-999, "?"]}},
    "lists": {"x": {"dtype": "bfloat16", "ragged": True}},
    "whole": {"x": {"dtype": "int32", "shape": [-1], "default": 7}},
}


@pytest.fixture(scope="module")
def server(tmp_path_factory, dispatch_flags):
    with echo_server(tmp_path_factory.mktemp("bfloat16"), dispatch_flags, PIPELINES) as running:
        yield running


@pytest.fixture
def client(server):
    with tensord.Client(server.url) as opened:
        yield opened


def same(got, want):
    """Bit for bit, with every NaN alike."""
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    bits = f"u{got.itemsize}"
    np.testing.assert_array_equal(got != got, want != want)
    np.testing.assert_array_equal(got[want == want].view(bits), want[want == want].view(bits))


def from_text(tensor):
    assert tensor["dtype"] == "bfloat16"
    return np.array(tensor["data"], np.float32)


def test_safetensors_keeps_every_bit(server):
    x = EVERY.reshape(256, 256)
    reply = server.post("/v1/ops/Transpose", to_safetensors({"x": x}), SAFETENSORS).ok()
    [(_, tensor)] = safetensors.deserialize(reply.body)
    assert (tensor["dtype"], bytes(tensor["data"])) == ("BF16", x.T.tobytes())


def test_json_has_the_float32_and_reads_it_back(server):
    written = server.post("/v1/ops/Transpose", to_safetensors({"x": EVERY}), SAFETENSORS, JSON).ok().json()
    same(from_text(written["outputs"]["output"]), EVERY.astype(np.float32))
    reply = server.post("/v1/ops/Transpose", {"inputs": {"x": written["outputs"]["output"]}}, JSON, SAFETENSORS).ok()
    same(np.frombuffer(safetensors.deserialize(reply.body)[0][1]["data"], bfloat16), EVERY)


def test_npy_cannot_hold_it(server):
    server.post("/v1/ops/Cast?to=bfloat16", {"inputs": {"x": [1]}}, JSON, NPY).refused(406, mentions="bfloat16")


@pytest.mark.parametrize("dtype", NUMERIC)
def test_cast_from_every_value(client, dtype):
    x, wide = EVERY, EVERY.astype(np.float64)
    if dtype in INTEGERS:
        fits = (np.trunc(wide) >= np.iinfo(dtype).min) & (wide < float(np.iinfo(dtype).max + 1))
        with pytest.raises(tensord.TensordError, match="does not fit"):
            client.op("Cast", x[~fits][:1], to=dtype)
        x, wide = x[fits], wide[fits]
    same(client.op("Cast", x, to=dtype), wide.astype(dtype))


def test_cast_of_float32_around_every_value_and_tie(client):
    low_halves = np.uint32([0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF])
    x = (np.arange(1 << 16, dtype=np.uint32)[:, None] << 16 | low_halves).view(np.float32)
    assert client.op("Cast", x, to=bfloat16).tobytes() == x.astype(bfloat16).tobytes()


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int16", "uint16", "float16"])
def test_cast_of_dtypes_that_float32_holds(client, rng, dtype):
    x = random_tensor(rng, dtype, (5000,))
    same(client.op("Cast", x, to="bfloat16"), x.astype(np.float32).astype(bfloat16))


@pytest.mark.parametrize("sign", [1, -1])
def test_float64_is_rounded_once(client, sign):
    below, above = EVERY[:0x7F80], EVERY[1:0x7F81]
    x = np.concatenate([np.nextafter(TIES, 0), TIES, np.nextafter(TIES, np.inf), [1e300, np.inf, np.nan, 1e-300]])
    ends = np.float32([np.inf, np.inf, np.nan, 0]).astype(bfloat16)
    want = np.concatenate([below, TIES.astype(bfloat16), above, ends])
    same(client.op("Cast", sign * x, to="bfloat16"), want if sign > 0 else -want)


@pytest.mark.parametrize("dtype", ["int32", "uint32", "int64", "uint64"])
def test_integers_are_rounded_once(client, dtype):
    def nearest(number):
        step = 1 << max(abs(number).bit_length() - 8, 0)
        return float(round(Fraction(number, step)) * step)

    limits = np.iinfo(dtype)
    ties = [int(tie) for tie in TIES[(TIES > 256) & (TIES < 2.0**64)][::7]]
    numbers = [sign * (tie + offset) for tie in ties for offset in (-1, 0, 1) for sign in (1, -1)]
    numbers = [limits.min, limits.max, *(number for number in numbers if limits.min <= number <= limits.max)]
    want = np.array([nearest(number) for number in numbers]).astype(bfloat16)
    same(client.op("Cast", np.array(numbers, dtype), to="bfloat16"), want)


def test_operators_that_move_data(client, rng):
    x = rng.choice(EVERY, (3, 4))
    mask = rng.random((3, 4)) < 0.5
    same(client.op("Gather", x, [2, 0]), x[[2, 0]])
    same(client.op("Concat", x, x, axis=1), np.concatenate([x, x], 1))
    same(client.op("Where", mask, x, 0.1), np.where(mask, x, bfloat16(0.1)))
    same(client.op("GivenTensorFill", values=[0.1], shape=[1], dtype="bfloat16"), np.array([0.1], bfloat16))
    rows = np.array([[2, np.nan], [-0.0, 3]], bfloat16)
    same(client.op("LengthsPad", rows[:1], target_length=3), np.array([2, np.nan, -1], bfloat16))
    assert client.op("SequenceUnpad", rows, padding_value="NaN").lengths.tolist() == [1, 2]


@pytest.mark.parametrize(("op", "count"), [("Add", 2), ("Equal", 2), ("Log", 1), ("Lookup", 2)])
def test_operators_that_compute_advise_a_cast(client, op, count):
    with pytest.raises(tensord.TensordError, match="Cast it to float32"):
        client.op(op, *[EVERY[:2]] * count)


@pytest.mark.parametrize(
    ("pipeline", "last", "want"), [("plain", 3, [1.7, np.nan, 3]), ("filled", -999, [1.7, 0.1, 0.1])]
)
def test_a_pipeline_fills_gaps(server, client, pipeline, last, want):
    column, want = [1.7, None, last], np.array(want, bfloat16)
    bodies = [
        ({"inputs": {"x": column}}, JSON),
        ([{"x": x} for x in column], JSON),
        (f'x\n1.7\n""\n{last}\n', "text/csv"),
    ]
    for body, content_type in bodies:
        same(from_text(call(server, pipeline, body, content_type).ok().json()["outputs"]["x"]), want.astype(np.float32))
    same(client.pipeline(pipeline, {"x": column})["x"], want)


def test_a_pipeline_converts(server, client):
    same(client.pipeline("plain", {"x": EVERY})["x"], EVERY)
    same(client.pipeline("plain", {"x": np.nextafter(TIES, 0)})["x"], EVERY[:0x7F80])
    same(client.pipeline("lists", {"x": [[1, None], EVERY[1:3]]})["x"].values, EVERY[[0x3F80, 0x7FC0, 1, 2]])
    gappy = np.array([3, np.nan], bfloat16)
    same(client.pipeline("whole", {"x": gappy})["x"], np.int32([3, 7]))
    assert call(server, "whole", to_safetensors({"x": gappy}), SAFETENSORS).json()["outputs"]["x"]["data"] == [3, 7]


def test_a_number_past_its_range_is_refused(server, client):
    call(server, "plain", {"inputs": {"x": [3.4e38]}}).refused(422, mentions="out of range")
    call(server, "plain", to_safetensors({"x": np.float32([3.4e38])}), SAFETENSORS).refused(
        422, mentions="out of range"
    )
    with pytest.raises(tensord.TensordError, match="out of range"):
        client.pipeline("plain", {"x": [3.4e38]})


def test_the_client_gives_float32_without_ml_dtypes(client, monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    same(client.op("Transpose", EVERY), EVERY.astype(np.float32))
    same(client.pipeline("plain", {"x": [0.1, None]})["x"], np.array([0.1, np.nan], bfloat16).astype(np.float32))
