"""SparseMatMul against SciPy, and to the bit against NumPy adding in the same order."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from tests.support.features import send
from tests.support.formats import run_op
from tests.support.tensors import Ragged, assert_same


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("columns", "lengths"), [(7, [0, 3, 1, 0, 80]), (4500, [2, 1]), (0, [2, 0]), (3, [0, 0])])
def test_each_sum_runs_left_to_right(server, rng, dtype, columns, lengths):
    x = Ragged(rng.integers(9, size=sum(lengths), dtype="int16"), np.array(lengths))
    values = Ragged(rng.normal(size=sum(lengths)).astype(dtype), x.lengths)
    matrix = rng.normal(size=(9, columns)).astype(dtype)
    want = np.zeros((len(lengths), columns), dtype)
    for row, positions, weights in zip(want, x.sequences(), values.sequences(), strict=True):
        for position, weight in zip(positions, weights, strict=True):
            row += weight * matrix[position]
    got = run_op(server, "SparseMatMul", {"x": x, "values": values, "matrix": matrix})
    assert_same(got, want)
    sparse = csr_array((values.rows, x.rows, np.cumsum([0, *lengths])), (len(lengths), 9))
    np.testing.assert_allclose(got, sparse @ matrix, atol=100 * np.finfo(dtype).eps)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([[[0], [1, 2]], [[1.0], [2.0, 3.0]], [[1.0], [2.0]]], "row 1: x: 2 is out of range: matrix has 2 rows"),
        ([[[], [-1]], [[], [2.0]], [[1.0], [2.0]]], "row 1: x: -1 is out of range"),
        ([[[0], [1, 0]], [[1.0], [2.0]], [[1.0], [2.0]]], "row 1: values has length 1"),
        ([[[0]], [[1.0]], [1.0, 2.0]], "matrix"),
    ],
)
def test_refusals(server, inputs, message):
    send(server, "SparseMatMul", inputs, {}).refused(422, mentions=message)
