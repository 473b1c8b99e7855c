"""Arithmetic, comparison and layout against ONNX Runtime, in the dtypes that it has kernels for."""

import numpy as np
import pytest
from onnx.helper import np_dtype_to_tensor_dtype

from tests.heavy.reference.onnx_node import assert_equals_onnx, run_onnx
from tests.support.elementwise import pairs, run
from tests.support.tensors import FLOATS, INTEGERS, NUMERIC, assert_same, random_tensor

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

NUMBERS = ["float32", "float64", "int32", "int64"]


@pytest.mark.parametrize("dtype", NUMBERS)
@pytest.mark.parametrize("op", ["Add", "Sub", "Mul"])
def test_arithmetic(server, rng, op, dtype):
    for a, b in pairs(rng, dtype):
        assert_equals_onnx(server, op, x0=a, x1=b)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_division(server, rng, dtype):
    for a, b in pairs(rng, dtype):
        if dtype in INTEGERS:
            b = b >> rng.integers(0, b.itemsize * 8, b.shape).astype(dtype)
            b = np.where(b == 0, 7, b)
            assert_equals_onnx(server, "Mod", x0=a, x1=b)
        assert_equals_onnx(server, "Div", x0=a, x1=b)
        assert_equals_onnx(server, "Mod", {"fmod": 1}, x0=a, x1=b)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_log(server, rng, dtype):
    x = np.concatenate([np.arange(1, 5000), rng.uniform(0.5, 2, 5000), rng.lognormal(0, 15, 5000)]).astype(dtype)
    np.testing.assert_array_max_ulp(run(server, "Log", x=x), run_onnx("Log", x), 3)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_clip(server, rng, dtype):
    x = random_tensor(rng, dtype, (300, 7))
    low, high = np.sort(np.nan_to_num(random_tensor(rng, dtype, (2,))))
    for bounds in [(low, high), (high, low), (low, None), (None, high)]:
        assert_equals_onnx(server, "Clip", x=x, min=bounds[0], max=bounds[1])


@pytest.mark.parametrize("dtype", NUMERIC)
def test_cast(server, rng, dtype):
    for to in NUMERIC:
        x = random_tensor(rng, dtype, (3000,))
        if dtype in FLOATS and to in INTEGERS:
            x = x[[np.isfinite(v) and np.iinfo(to).min <= int(v) <= np.iinfo(to).max for v in x]]
        want = run_onnx("Cast", x, to=np_dtype_to_tensor_dtype(np.dtype(to)))
        assert_same(run(server, "Cast", {"to": to}, x=x), want)


@pytest.mark.parametrize("dtype", FLOATS)
def test_is_nan(server, rng, dtype):
    assert_equals_onnx(server, "IsNaN", x=random_tensor(rng, dtype, (20000,)))


@pytest.mark.parametrize("dtype", [*NUMBERS, "string"])
def test_equal_and_where(server, rng, dtype):
    for a, b in pairs(rng, dtype):
        condition = random_tensor(rng, "bool", a.shape)
        assert_equals_onnx(server, "Equal", x0=np.where(condition, a, b), x1=b)
        assert_equals_onnx(server, "Where", condition=condition, x0=a, x1=b)


def tensors(rng, dtype):
    """Each with one of its axes."""
    for rank in (1, 2, 2, 3, 3, 4):
        yield random_tensor(rng, dtype, rng.integers(1, 7, rank)), int(rng.integers(-rank, rank))


@pytest.mark.parametrize("dtype", ["bool", "float16", "float32", "int64", "string"])
def test_layout(server, rng, dtype):
    for x, axis in tensors(rng, dtype):
        assert_equals_onnx(server, "Transpose", x=x)
        assert_equals_onnx(server, "Transpose", {"perm": rng.permutation(x.ndim).tolist()}, x=x)
        assert_equals_onnx(server, "Concat", {"axis": axis}, x0=x, x1=x.take([0], axis), x2=np.flip(x).copy())
        assert_equals_onnx(server, "Reshape", x=x, shape=[0, 1, -1])
        assert_equals_onnx(server, "Reshape", {"allowzero": 1}, x=x[:0], shape=[3, 0])
        assert_equals_onnx(server, "Shape", {"start": axis, "end": int(rng.integers(-5, 6))}, x=x)
        assert_equals_onnx(server, "Expand", x=x.take([0], axis), shape=[2, *x.shape[:-1], 1])
        if dtype == "string":
            axis = -1  # On another axis, ONNX Runtime copies only the first string of each slice.
        indices = rng.integers(-x.shape[axis], x.shape[axis], (3, 2))
        assert_equals_onnx(server, "Gather", {"axis": axis}, x=x, indices=indices)


def test_slice(server, rng):
    for x, _ in tensors(rng, "int32"):
        for _ in range(10):
            axes = rng.permutation(x.ndim)[: rng.integers(1, x.ndim + 1)]
            starts, ends = rng.integers(-8, 9, (2, len(axes)))
            steps = rng.choice([1, 2, -1, -3], len(axes))
            assert_equals_onnx(server, "Slice", x=x, starts=starts, ends=ends, axes=axes, steps=steps)


@pytest.mark.parametrize("dtype", ["int64", "float32"])
@pytest.mark.parametrize("axis", [-1, 0, 1])
def test_one_hot(server, rng, axis, dtype):
    x = rng.integers(-9, 9, (20, 3))
    assert_equals_onnx(server, "OneHot", {"axis": axis}, x=x, depth=6, values=np.array([-2, 5], dtype))
