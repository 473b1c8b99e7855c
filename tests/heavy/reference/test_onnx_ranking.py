"""The softmaxes, TopK, Pad, Tile, GatherElements and the operators on bits against ONNX Runtime."""

import numpy as np
import pytest

from tests.heavy.reference.onnx_node import assert_equals_onnx, run_onnx
from tests.support.elementwise import pairs, run
from tests.support.tensors import assert_same, random_tensor

NUMBERS = ["float32", "float64", "int32", "int64"]


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-5), ("float64", 1e-9)])
@pytest.mark.parametrize("op", ["Softmax", "LogSoftmax"])
def test_softmaxes(server, rng, op, dtype, tolerance):
    x = rng.normal(size=(20, 30, 40)).astype(dtype)
    for axis in 0, 1, -1:
        np.testing.assert_allclose(run(server, op, {"axis": axis}, x=x), run_onnx(op, x, axis=axis), rtol=tolerance)


def test_erf(server, rng):
    x = rng.normal(size=5000).astype("float32")
    np.testing.assert_allclose(run(server, "Erf", x=x), run_onnx("Erf", x), rtol=1e-6)


@pytest.mark.parametrize("dtype", NUMBERS)
@pytest.mark.parametrize("largest", [0, 1])
def test_top_k(server, rng, dtype, largest):
    x = rng.integers(-50, 50, (40, 200)).astype(dtype)
    for axis, k in (0, 3), (1, 1), (1, 10), (-1, 150):
        assert_equals_onnx(server, "TopK", {"axis": axis, "largest": largest}, x=x, k=[k])


@pytest.mark.parametrize("dtype", NUMBERS)
@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
def test_pad(server, rng, dtype, mode):
    x, value = random_tensor(rng, dtype, (5, 6, 7)), random_tensor(rng, dtype, ())
    for _ in range(5):
        assert_equals_onnx(server, "Pad", {"mode": mode}, x=x, pads=rng.integers(5, size=6), constant_value=value)
    assert_equals_onnx(server, "Pad", {"mode": mode}, x=x, pads=[2, 3], constant_value=None, axes=[-2])


@pytest.mark.parametrize("dtype", [*NUMBERS, "bool", "string"])
def test_layout(server, rng, dtype):
    x = random_tensor(rng, dtype, (5, 6, 7))
    assert_same(run(server, "Identity", x=x), run_onnx("Identity", x))
    assert_equals_onnx(server, "Tile", x=x, repeats=[2, 1, 3])
    for axis in 0, 1, -1:
        assert_equals_onnx(server, "GatherElements", {"axis": axis}, x=x, indices=rng.integers(-5, 5, (4, 6, 3)))


@pytest.mark.parametrize("dtype", ["uint8", "uint32", "uint64"])
def test_bits(server, rng, dtype):
    for a, b in pairs(rng, dtype):
        assert_equals_onnx(server, "BitwiseNot", x=a)
        for op in "BitwiseAnd", "BitwiseOr", "BitwiseXor":
            assert_equals_onnx(server, op, x0=a, x1=b)
        counts = np.asarray(b % (8 * b.itemsize))
        for direction in "left", "right":
            want = run_onnx("BitShift", a, counts, direction=direction.upper())
            assert_same(run(server, "BitShift", {"direction": direction}, x0=a, x1=counts), want)
