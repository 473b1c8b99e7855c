"""The reductions and ArgMax against NumPy."""

import itertools

import numpy as np
import pytest

from tests.support.features import hollow, send
from tests.support.formats import SAFETENSORS, run_op
from tests.support.tensors import FLOATS, INTEGERS, assert_same, random_tensor

# Past a tile, a group of rows, a block of columns and a set of lanes, each with a remainder.
LAYOUTS = [((9, 17000), 1), ((19, 70), 1), ((19, 33), 1), ((11, 5), 1), ((37, 530), 0), ((2, 900, 3), 1)]


def run(server, op, x, axes, **args):
    return run_op(server, op, {"x": x, "axes": np.array(axes, np.int64)}, args, SAFETENSORS)


def in_order(op, x, axes):
    if op in ("ReduceMin", "ReduceMax"):
        return (np.min if op == "ReduceMin" else np.max)(x, axes, keepdims=True)
    shape = [1 if axis in axes else size for axis, size in enumerate(x.shape)]
    terms = np.moveaxis(x, axes, range(len(axes))).reshape(-1, *shape)
    total = np.cumsum(terms, 0, np.float32 if x.dtype == np.float16 else x.dtype)[-1]
    return (total / total.dtype.type(len(terms)) if op == "ReduceMean" else total).astype(x.dtype)


def numbers(rng, dtype, shape):
    if dtype not in FLOATS:
        return random_tensor(rng, dtype, shape)
    x = rng.normal(size=shape).astype(dtype)
    x.flat[rng.integers(x.size, size=3)] = np.nan
    return x


@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS, "bool"])
def test_long_axes(server, rng, dtype):
    ops = ["ReduceMin", "ReduceMax"] + ["ReduceSum"] * (dtype != "bool") + ["ReduceMean"] * (dtype in FLOATS)
    for shape, axis in LAYOUTS:
        x = numbers(rng, dtype, shape)
        for op in ops:
            assert_same(run(server, op, x, [axis]), in_order(op, x, (axis,)))


@pytest.mark.parametrize("op", ["ReduceSum", "ReduceMean", "ReduceMin", "ReduceMax"])
def test_every_set_of_axes(server, rng, op):
    x = rng.normal(size=(3, 4, 2, 5)).astype("float32")
    for count in range(1, 5):
        for axes in itertools.combinations(range(4), count):
            given = rng.permutation(axes) - 4 * rng.integers(2, size=count)
            assert_same(run(server, op, x, given, keepdims=False), in_order(op, x, axes).squeeze(axes))
    assert_same(run_op(server, op, {"x": x}), in_order(op, x, (0, 1, 2, 3)))
    assert_same(run(server, op, x, [], noop_with_empty_axes=True), x)
    assert_same(run_op(server, op, {"x": np.array(2.5)}), np.array(2.5))


@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS])
def test_no_elements(server, dtype):
    least, most = (-np.inf, np.inf) if dtype in FLOATS else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    wanted = {"ReduceSum": 0, "ReduceMin": most, "ReduceMax": least}
    if dtype in FLOATS:
        wanted["ReduceMean"] = np.nan
    for op, want in wanted.items():
        assert_same(run(server, op, np.zeros((2, 0), dtype), [1]), np.full((2, 1), want, dtype))


def test_huge_extents_without_elements_take_no_time(server):
    x = np.zeros((2**25, 2**25, 0), np.float32)
    assert run(server, "ReduceSum", x, [1]).shape == (2**25, 1, 0)
    assert run_op(server, "ArgMax", {"x": x}, {"axis": 1}, SAFETENSORS).shape == (2**25, 1, 0)


@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS])
def test_arg_max(server, rng, dtype):
    for shape, axis in LAYOUTS:
        for x in numbers(rng, dtype, shape), rng.integers(50, size=shape).astype(dtype):
            first = run_op(server, "ArgMax", {"x": x}, {"axis": axis}, SAFETENSORS)
            assert_same(first, x.argmax(axis, keepdims=True))
            args = {"axis": axis - x.ndim, "keepdims": False, "select_last_index": True}
            last = run_op(server, "ArgMax", {"x": x}, args, SAFETENSORS)
            assert_same(last, shape[axis] - 1 - np.flip(x, axis).argmax(axis))


@pytest.mark.parametrize(
    ("op", "inputs", "words"),
    [
        ("ReduceSum", [[[1, 2]], [1, -1]], "names axis 1 twice"),
        ("ReduceMax", [[1, 2], [1]], "axis 1 is out of range"),
        ("ArgMax", [hollow("int8", 0, 2)], "axis 0 has no greatest element"),
        ("MatMul", [[[1.0, 2.0]], [[1.0, 2.0]]], "axis 0 of x1 must have size 2"),
        ("MatMul", [[[[1.0]]] * 2, [[[1.0]]] * 3], "do not broadcast"),
        ("Normalize", [[1.0, 2.0]], "a flat list"),
    ],
)
def test_refusals(server, op, inputs, words):
    reply = send(server, op, inputs, {})
    assert reply.status == 422
    assert words in reply.json()["error"]


@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS])
def test_product_and_arg_min(server, rng, dtype):
    for shape, axis in LAYOUTS:
        x = numbers(rng, dtype, shape)
        factors = 1 + x / 64 if dtype in FLOATS else x | 1  # so that long products are not all 0
        want = np.cumprod(factors, axis, np.float32 if dtype == "float16" else dtype).take([-1], axis)
        assert_same(run(server, "ReduceProd", factors, [axis]), want.astype(dtype))

        x = x.round() if dtype in FLOATS else x // 4 * 4
        for last, want in enumerate([x.argmin(axis), shape[axis] - 1 - np.flip(x, axis).argmin(axis)]):
            args = {"axis": axis, "keepdims": False, "select_last_index": bool(last)}
            assert_same(run_op(server, "ArgMin", {"x": x}, args, SAFETENSORS), want)
    assert_same(run(server, "ReduceProd", np.zeros((2, 0), dtype), [1]), np.ones((2, 1), dtype))
