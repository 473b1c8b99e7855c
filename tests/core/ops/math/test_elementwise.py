"""The element-by-element ONNX operators against NumPy."""

import numpy as np
import pytest

from tests.support.elementwise import pairs, run
from tests.support.formats import SAFETENSORS, to_safetensors
from tests.support.tensors import FLOATS, INTEGERS, NUMERIC, Ragged, assert_same, random_tensor

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_arithmetic(server, rng, dtype):
    for a, b in pairs(rng, dtype):
        for op, reference in [("Add", np.add), ("Sub", np.subtract), ("Mul", np.multiply)]:
            assert_same(run(server, op, x0=a, x1=b), np.asarray(reference(a, b)))


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_division(server, rng, dtype):
    for a, b in pairs(rng, dtype):
        if dtype in INTEGERS:
            a, b = (np.asarray(x >> rng.integers(0, x.itemsize * 8, x.shape).astype(dtype)) for x in (a, b))
            a, b = np.asarray(np.maximum(a, np.iinfo(dtype).min + 1)), np.where(b == 0, 7, b)
        quotient = a / b if dtype in FLOATS else (a - np.fmod(a, b)) // b
        assert_same(run(server, "Div", x0=a, x1=b), np.asarray(quotient))
        assert_same(run(server, "Mod", x0=a, x1=b), np.asarray(np.mod(a, b)))
        assert_same(run(server, "Mod", {"fmod": 1}, x0=a, x1=b), np.asarray(np.fmod(a, b)))


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "int64"])
def test_least_integer_over_minus_one(server, dtype):
    inputs = {"x0": {"dtype": dtype, "data": [1, np.iinfo(dtype).min]}, "x1": -1}
    server.post("/v1/ops/Div", {"inputs": inputs}).refused(422, mentions=["row 1: x0", dtype])
    for fmod in (0, 1):
        reply = server.post("/v1/ops/Mod", {"inputs": inputs, "args": {"fmod": fmod}})
        assert reply.ok().json()["outputs"]["output"]["data"] == [0, 0]


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_clip(server, rng, dtype):
    x = random_tensor(rng, dtype, (100, 7))
    low, high = (np.nan_to_num(random_tensor(rng, dtype, shape), nan=1) for shape in [(7,), (1,)])
    for bounds in ({"min": low}, {"max": high}, {"min": low, "max": high}, {}):
        assert_same(run(server, "Clip", x=x, **bounds), np.clip(x, **bounds))


@pytest.mark.parametrize("dtype", FLOATS)
def test_clip_keeps_infinities_that_no_bound_limits(server, dtype):
    x = np.array([-np.inf, 1, np.inf], dtype)
    for bounds in ({}, {"min": x[:1]}, {"max": x[2:]}, {"min": x[1:2]}, {"min": x[:1], "max": x[2:]}):
        assert_same(run(server, "Clip", x=x, **bounds), np.clip(x, **bounds))


@pytest.mark.parametrize("dtype", FLOATS)
def test_log_and_is_nan(server, rng, dtype):
    usual = np.concatenate([np.arange(2000), rng.uniform(0.5, 2, 5000), [np.inf, -np.inf, -0.0, np.nan]])
    x = np.concatenate([usual.astype(dtype), random_tensor(rng, dtype, (20000,))])
    got, want = run(server, "Log", x=x), np.log(x.astype(np.longdouble)).astype(dtype)
    finite = np.isfinite(want)
    assert_same(got[~finite], want[~finite])
    np.testing.assert_array_max_ulp(got[finite], want[finite], 1)
    assert_same(run(server, "IsNaN", x=x), np.isnan(x))


@pytest.mark.parametrize("dtype", NUMERIC)
def test_cast(server, rng, dtype):
    for to in NUMERIC:
        x = random_tensor(rng, dtype, (1500,))
        if dtype in FLOATS and to in INTEGERS:
            limits = np.iinfo(to)
            edges = np.array([limits.min, limits.min - 0.9, limits.max, limits.max + 0.9, limits.max * 0.9], dtype)
            x = np.array([v for v in [*x, *edges] if np.isfinite(v) and limits.min <= int(v) <= limits.max], dtype)
        assert_same(run(server, "Cast", {"to": to}, x=x), x.astype(to))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("to", INTEGERS)
def test_cast_to_integers_in_whole_tiles(server, rng, dtype, to):
    limits = np.iinfo(to)
    x = (rng.uniform(limits.min, limits.max, 4096) * 0.999 / 2.0 ** rng.integers(0, limits.bits + 2, 4096)).astype(
        dtype
    )
    x[:3] = [-0.9, -0.0, 1e-40]
    x[2048:] = np.fmod(x[2048:], 2.0**31)
    x[3] = limits.min
    assert_same(run(server, "Cast", {"to": to}, x=x), x.astype(to))
    below = min(np.nextafter(x[3], -np.inf, dtype=dtype), x[3] - 1)
    for misfit in [below, float(limits.max + 1), 1e30, np.nan, -np.inf]:
        x[2500] = misfit
        reply = server.post(f"/v1/ops/Cast?to={to}", to_safetensors({"x": x}), SAFETENSORS)
        reply.refused(422, mentions=["row 2500", "does not fit"])


def test_ragged_operands_keep_their_lengths(server, rng):
    lengths = np.array([2, 0, 3])
    x, y, narrow = (Ragged(rng.random((5, width)), lengths) for width in (3, 3, 1))
    for other in (y, narrow, np.array(2.0), rng.random(3), rng.random((1, 3)), rng.random((1, 1, 3))):
        want = (getattr(other, "rows", other) - x.rows).reshape(5, 3)
        assert_same(run(server, "Sub", x0=other, x1=x), Ragged(want, lengths))
    assert_same(run(server, "Cast", {"to": "float16"}, x=x), Ragged(x.rows.astype("float16"), lengths))
    assert_same(run(server, "IsNaN", x=x), Ragged(np.isnan(x.rows), lengths))


def test_an_even_batch_meets_ragged_with_its_lengths(server, rng):
    a, b, lengths = rng.random((3, 2, 4)), rng.random((3, 2, 1)), np.full(3, 2)
    assert_same(run(server, "Mul", x0=b, x1=Ragged(a.reshape(6, 4), lengths)), Ragged((a * b).reshape(6, 4), lengths))


@pytest.mark.parametrize(
    ("op", "inputs", "args", "code", "words"),
    [
        ("Add", [[1, 2], [1, 2, 3]], {}, "shape_mismatch", "[3]"),
        ("Add", [{"dtype": "int8", "data": 1}, {"dtype": "int16", "data": 1}], {}, "dtype_mismatch", "one dtype"),
        ("Add", [[[1, 2], [3]], [1, 2, 3]], {}, "shape_mismatch", "same lengths"),
        ("Add", [[[1, 2], [3]], [[1], [2]]], {}, "shape_mismatch", "same lengths"),
        ("Add", [[[1, 2], [3]], [[1], [2, 3]]], {}, "shape_mismatch", "same lengths"),
        ("Add", [[[1, 2], [3]], [[[1], [2]], [[3]]]], {}, "shape_mismatch", "rank"),
        ("Add", [[[1, 2], [3]], [[[1]]]], {}, "shape_mismatch", "rank"),
        ("Div", [[1, 2], 2], {}, "dtype_mismatch", "bare integers"),
        ("Div", [{"dtype": "uint8", "data": [[1], [2]]}, [1, 1, 0]], {}, "invalid_value", "row 2: x1"),
        ("Mod", [5, [[1, 2], [], [0]]], {}, "invalid_value", "row 2: x1"),
        ("Cast", [[1.0] * 600 + [None]], {"to": "int64"}, "invalid_value", "row 600: x: NaN"),
        ("Cast", [[2.0**63]], {"to": "int64"}, "invalid_value", "int64"),
        ("Cast", [[-1.0]], {"to": "uint64"}, "invalid_value", "uint64"),
        ("Cast", [[127.5, 128.0]], {"to": "int8"}, "invalid_value", "row 1"),
        ("Cast", [{"dtype": "string", "data": ["68fd1e64"]}], {"to": "int64"}, "dtype_mismatch", "string"),
        ("Cast", [[1]], {"to": "string"}, "invalid_argument", "string"),
        ("Log", [{"dtype": "int32", "data": [1]}], {}, "dtype_mismatch", "int32"),
    ],
)
def test_refusals(server, op, inputs, args, code, words):
    assert server.post(f"/v1/ops/{op}", {"inputs": inputs, "args": args}).refused(422, mentions=words)["code"] == code


def test_an_empty_list_is_an_empty_batch(server):
    empty = Ragged(np.zeros(0), np.zeros(0, np.int64))
    assert_same(run(server, "Add", x0=empty, x1=np.zeros(0)), empty)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_mod_beside_the_multiples_of_short_and_long_divisors(server, rng, dtype):
    count = 20_000
    divisors = np.ldexp(rng.integers(1, 2 ** rng.integers(1, 28, count)), rng.integers(-160, 60, count))
    divisors = (divisors * rng.choice([-1, 1], count)).astype(dtype)
    multiples = (divisors * (rng.integers(0, 2 ** rng.integers(1, 33, count)) * rng.choice([-1, 1], count))).astype(
        dtype
    )
    for x in multiples, np.nextafter(multiples, 0), np.nextafter(multiples, np.inf), multiples / 3:
        with np.errstate(all="ignore"):
            assert_same(run(server, "Mod", x0=x, x1=divisors), np.mod(x, divisors))
            assert_same(run(server, "Mod", {"fmod": 1}, x0=x, x1=divisors), np.fmod(x, divisors))
