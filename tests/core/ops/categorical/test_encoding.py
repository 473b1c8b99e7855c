"""Bucketize and MultiHot against NumPy and plain Python."""

import bisect
import itertools

import numpy as np
import pytest

from tests.support.features import random_split, run_plain, typed
from tests.support.formats import run_op
from tests.support.tensors import FLOATS, INTEGERS, Ragged, assert_same, random_tensor


@pytest.mark.parametrize("dtype", [*FLOATS, "int8", "int64", "uint64"])
@pytest.mark.parametrize("side", ["right", "left"])
def test_bucketize(server, rng, dtype, side):
    rows = random_tensor(rng, dtype, (600,)).copy()
    if dtype in FLOATS:
        rows[:5] = [np.nan, np.inf, -np.inf, 0.0, -0.0]
    x = random_split(rng, rows)
    for size in [0, 1, 2, 3, 4, 7, 32, 33, 64, 1000]:
        boundaries = np.sort(rng.choice(rows[~np.isnan(rows)], size))
        got = run_op(server, "Bucketize", {"x": x, "boundaries": boundaries}, {"side": side})
        assert_same(got, Ragged(np.searchsorted(boundaries, rows, side), x.lengths))


def test_bucketize_compares_integers_exactly(server, rng):
    for x_dtype, dtype in itertools.product(INTEGERS, repeat=2):
        x, boundaries = random_tensor(rng, x_dtype, (20,)), np.sort(random_tensor(rng, dtype, (6,)))
        got = run_op(server, "Bucketize", {"x": x, "boundaries": boundaries})
        assert got.tolist() == [bisect.bisect(boundaries.tolist(), value) for value in x.tolist()]


def test_bucketize_rounds_x_to_the_boundaries(server):
    x = typed("float64", [0.1])
    assert run_plain(server, "Bucketize", [x, typed("float32", [0.1])]).tolist() == [1]
    assert run_plain(server, "Bucketize", [x, typed("float64", [float(np.float32(0.1))])]).tolist() == [0]
    assert run_plain(server, "Bucketize", [typed("int32", [1, 2]), [1.5]]).tolist() == [0, 1]


def test_multi_hot(server, rng):
    x = random_split(rng, rng.integers(12, size=100))
    weights = Ragged(rng.random(100, np.float32), x.lengths)
    counts, sums = np.zeros((2, 12, 12), np.float32)
    cells = np.repeat(np.arange(12), x.lengths), x.rows
    np.add.at(counts, cells, 1)
    np.add.at(sums, cells, weights.rows)
    assert_same(run_op(server, "MultiHot", {"x": x}, {"depth": 9}), np.minimum(counts[:, :9], 1))
    assert_same(run_op(server, "MultiHot", {"x": x}, {"depth": 9, "mode": "count"}), counts[:, :9])
    assert_same(run_op(server, "MultiHot", {"x": x, "weights": weights}, {"depth": 9, "mode": "count"}), sums[:, :9])
    assert run_plain(server, "MultiHot", [typed("uint64", [[2**64 - 1, 1]])], depth=2).tolist() == [[0, 1]]
