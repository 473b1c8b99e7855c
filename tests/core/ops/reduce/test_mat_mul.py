"""MatMul against NumPy: to the bit when NumPy adds in the same order, and within rounding of its own matmul."""

import numpy as np
import pytest

from tests.support.formats import SAFETENSORS, run_op
from tests.support.tensors import assert_same


def in_order(left, right):
    rows, columns = left[None] if left.ndim == 1 else left, right[:, None] if right.ndim == 1 else right
    total = np.zeros_like(rows @ columns)
    for k in range(left.shape[-1]):
        total += rows[..., k, None] * columns[..., k, None, :]
    return total.reshape(np.shape(left @ right))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "shapes",
    [
        [(9, 300), (300, 143)],
        [(5,), (5,)],
        [(5,), (2, 5, 7)],
        [(2, 3, 5), (5,)],
        [(2, 3, 5), (1, 1, 5, 9)],
        [(3, 1, 6, 4), (2, 4, 15)],
        [(2, 0), (0, 3)],
        [(0, 2, 3), (3, 3)],
    ],
)
def test_each_sum_runs_left_to_right(server, rng, dtype, shapes):
    left, right = (rng.normal(size=shape).astype(dtype) for shape in shapes)
    got = run_op(server, "MatMul", {"x0": left, "x1": right}, via=SAFETENSORS)
    assert_same(got, in_order(left, right))
    np.testing.assert_allclose(got, left @ right, atol=1000 * np.finfo(dtype).eps)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("rows", "depth", "columns"), [(17, 300, 143), (515, 16, 3), (18, 129, 10), (16, 40, 68)])
@pytest.mark.filterwarnings("ignore:invalid value encountered in matmul")
def test_packed_panels_give_the_same_sums(isa_servers, rng, dtype, rows, depth, columns):
    left, right = (rng.normal(size=shape).astype(dtype) for shape in [(rows, depth), (depth, columns)])
    left[1, 0] = np.inf  # times a panel's padding, it is a NaN that must not show
    for server in isa_servers:
        assert_same(run_op(server, "MatMul", {"x0": left, "x1": right}, via=SAFETENSORS), in_order(left, right))


def test_every_nan_is_the_same_one(server):
    left = np.float32([[np.nan, -np.nan], [-np.nan, 1], [np.inf, -np.inf]] * 2)
    got = run_op(server, "MatMul", {"x0": left, "x1": np.ones((2, 13), "float32")}, via=SAFETENSORS)
    assert got.tobytes() == np.full((6, 13), np.nan, "float32").tobytes()
