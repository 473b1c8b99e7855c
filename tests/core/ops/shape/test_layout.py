"""The ONNX operators that move or pick elements, against NumPy."""

import numpy as np
import pytest
from safetensors.numpy import save

from tests.support.formats import SAFETENSORS, run_op
from tests.support.tensors import DTYPES, INTEGERS, Ragged, assert_same, random_shape, random_tensor


def tensors(rng, dtype):
    """Each with one of its axes."""
    for rank in (1, 2, 2, 3, 3, 4):
        yield random_tensor(rng, dtype, random_shape(rng, rank)), int(rng.integers(-rank, rank))


@pytest.mark.parametrize("dtype", DTYPES)
def test_concat(server, rng, dtype):
    for x, axis in tensors(rng, dtype):
        parts = np.split(x, np.sort(rng.integers(0, x.shape[axis] + 1, 2)), axis)
        assert_same(run_op(server, "Concat", {f"x{i}": part for i, part in enumerate(parts)}, {"axis": axis}), x)


@pytest.mark.parametrize("dtype", DTYPES)
def test_slice(server, rng, dtype):
    for x, _ in tensors(rng, dtype):
        for _ in range(4):
            axes = rng.permutation(x.ndim)[: rng.integers(1, x.ndim + 1)]
            steps = rng.choice([1, 1, 1, 2, -1, -3, 2**63 - 1, -(2**63)], len(axes))
            starts = np.where(steps > 0, rng.choice([0, 1, -2, -99], len(axes)), rng.choice([-1, 2, 99], len(axes)))
            ends = np.where(steps > 0, rng.choice([-1, 3, 2**63 - 1], len(axes)), rng.choice([0, -(2**63)], len(axes)))
            index = [slice(None)] * x.ndim
            for axis, *bounds in zip(axes, starts, ends, steps, strict=True):
                index[axis] = slice(*bounds)
            inputs = {"x": x, "starts": starts, "ends": ends, "axes": axes, "steps": steps}
            assert_same(run_op(server, "Slice", inputs), x[tuple(index)])


@pytest.mark.parametrize("dtype", DTYPES)
def test_gather(server, rng, dtype):
    for x, axis in tensors(rng, dtype):
        extent = x.shape[axis]
        shape = random_shape(rng, rng.integers(3)) if extent else (0,)
        indices = rng.integers(-extent, max(extent, 1), shape).astype(rng.choice(INTEGERS[:4]))
        want = np.asarray(np.take(x, indices, axis))
        assert_same(run_op(server, "Gather", {"x": x, "indices": indices}, {"axis": axis}), want)


@pytest.mark.parametrize("dtype", ["int8", "float32", "float64"])
@pytest.mark.parametrize("count", [1, 3, 16, 17])
def test_gather_of_a_few_columns(server, rng, dtype, count):
    x, indices = rng.integers(100, size=(1500, 9)).astype(dtype), rng.integers(-9, 9, count)
    assert_same(run_op(server, "Gather", {"x": x, "indices": indices}, {"axis": 1}, SAFETENSORS), x[:, indices])
    indices[-1] = 9
    reply = server.post("/v1/ops/Gather?axis=1", save({"x": x, "indices": indices}), SAFETENSORS)
    reply.refused(422, mentions=["out of range"])


@pytest.mark.parametrize("row", [1, 5, 8, 16])
def test_gather_from_a_table_beyond_the_cache(server, rng, row):
    x = rng.standard_normal((300_000 // row, row), np.float32)
    indices = rng.integers(-len(x), len(x), 4200)
    assert_same(run_op(server, "Gather", {"x": x, "indices": indices}), x[indices])
    for at, index in (0, len(x)), (100, -len(x) - 1), (4199, -(2**63)):
        wrong = np.where(np.arange(len(indices)) == at, index, indices)
        reply = server.post("/v1/ops/Gather", save({"x": x, "indices": wrong}), SAFETENSORS)
        reply.refused(422, mentions=[f"row {at}", "out of range"])


@pytest.mark.parametrize("dtype", DTYPES)
def test_expand_reshape_and_shape(server, rng, dtype):
    for x, axis in tensors(rng, dtype):
        thin = x[tuple(slice(rng.choice([1, 9])) for _ in x.shape)]
        shape = np.array([2, *x.shape])
        assert_same(run_op(server, "Expand", {"x": thin, "shape": shape}), np.broadcast_to(thin, shape))
        assert_same(run_op(server, "Reshape", {"x": x, "shape": np.array([1, -1])}), x.reshape(1, -1))
        assert_same(run_op(server, "Shape", {"x": x}, {"start": axis}), np.array(x.shape[axis:]))


def test_ragged_inputs(server, rng):
    ids, table = Ragged(np.array([2, -1, 0]), np.array([1, 0, 2])), rng.random((4, 3))
    assert_same(run_op(server, "Gather", {"x": table, "indices": ids}), Ragged(table[ids.rows], ids.lengths))
    hot = run_op(server, "OneHot", {"x": ids, "depth": np.array(4), "values": np.array([0.0, 1.0])})
    assert_same(hot, Ragged(np.eye(4)[ids.rows], ids.lengths))
    assert_same(run_op(server, "Reshape", {"x": ids, "shape": np.array([0, 1])}), ids.rows[:, None])
    assert_same(run_op(server, "Shape", {"x": hot}), np.array([3, 4]))


HOLLOW = {"dtype": "int8", "shape": [0, 2**50, 2], "data": []}


@pytest.mark.parametrize(
    ("op", "inputs", "args", "shape"),
    [
        ("Add", [HOLLOW, [1, 2]], {}, [0, 2**50, 2]),
        ("Concat", [HOLLOW, HOLLOW], {"axis": 2}, [0, 2**50, 4]),
        ("Slice", [HOLLOW, [0], [1], [2]], {}, [0, 2**50, 1]),
        ("Gather", [HOLLOW, [1]], {"axis": 2}, [0, 2**50, 1]),
        ("Expand", [[1], [0, 2**50]], {}, [0, 2**50]),
        ("OneHot", [HOLLOW, 3, [0, 1]], {}, [0, 2**50, 2, 3]),
    ],
)
def test_huge_extents_with_no_elements(server, op, inputs, args, shape):
    reply = server.post(f"/v1/ops/{op}", {"inputs": inputs, "args": args})
    assert reply.ok().json()["outputs"]["output"]["shape"] == shape


@pytest.mark.parametrize(
    ("op", "inputs", "args", "status", "words"),
    [
        ("Concat", [[[1, 2]], [[1]]], {"axis": 0}, 422, "only axis 0"),
        ("Concat", [[[1, 2]], [1]], {"axis": 0}, 422, "rank"),
        ("Concat", [[[1, 2], [3]]], {"axis": 0}, 422, "ragged"),
        ("Concat", [1, 2], {"axis": 0}, 422, "scalar"),
        ("Reshape", [[1, 2, 3], [2, -1]], {}, 422, "3 elements"),
        ("Reshape", [[1], [-1, -1]], {}, 422, "twice"),
        ("Reshape", [[1], [-2]], {}, 422, "negative"),
        ("Reshape", [[1], [1, 0]], {}, 422, "copies axis 1"),
        ("Reshape", [[], [0, -1]], {}, 422, "inferred"),
        ("Reshape", [[1], [1] * 9], {}, 422, "rank"),
        ("Reshape", [[], [0, 2**62, 2**62]], {}, 413, "memory"),
        ("Expand", [[1, 2], [3]], {}, 422, "broadcast"),
        ("Expand", [[1], [-1]], {}, 422, "negative"),
        ("Expand", [[[1, 2], [3]], [1]], {}, 422, "ragged"),
        ("Expand", [[1], [2**20, 2**20]], {}, 413, "memory"),
        ("Slice", [[1], [0], [1], None, [0]], {}, 422, "step"),
        ("Slice", [[1], [0], [1, 1]], {}, 422, "entries"),
        ("Slice", [[[1]], [0, 0], [1, 1], [1, -1]], {}, 422, "twice"),
        ("Slice", [[1], [0], [1], [1]], {}, 422, "out of range"),
        ("Slice", [[[1, 2], [3]], [0], [1]], {}, 422, "ragged"),
        ("Gather", [[1, 2], [[0, 1], [2]]], {}, 422, "row 1: indices: 2"),
        ("Gather", [[1, 2], [-3]], {}, 422, "out of range"),
        ("Gather", [[1, 2], [2**64 - 1]], {}, 422, "out of range"),
        ("Gather", [[[1, 2]], [[0, 1], [0]]], {"axis": 1}, 422, "ragged"),
        ("OneHot", [[1], 0, [0, 1]], {}, 422, "less than 1"),
        ("OneHot", [[1], [2, 2], [0, 1]], {}, 422, "single value"),
        ("OneHot", [[1], 2, [1]], {}, 422, "pair"),
        ("OneHot", [[[0, 1], [0]], 2, [0, 1]], {"axis": 1}, 422, "ragged"),
        ("OneHot", [[1], 2**62, [0, 1]], {}, 413, "memory"),
    ],
)
def test_refusals(server, op, inputs, args, status, words):
    server.post(f"/v1/ops/{op}", {"inputs": inputs, "args": args}).refused(status, mentions=words)
