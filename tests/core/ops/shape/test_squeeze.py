"""Squeeze and Unsqueeze against NumPy."""

import numpy as np
import pytest

from tests.support.features import send
from tests.support.formats import run_op
from tests.support.tensors import assert_same, random_shape, random_tensor


@pytest.mark.parametrize("dtype", ["bool", "int64", "string"])
def test_axes_come_and_go(server, rng, dtype):
    for _ in range(12):
        x, count = random_tensor(rng, dtype, random_shape(rng, rng.integers(4))), rng.integers(4)
        rank = x.ndim + count
        axes = rng.permutation(rank)[:count] - rank * rng.integers(2, size=count)
        expanded = np.expand_dims(x, tuple(axes))
        assert_same(run_op(server, "Unsqueeze", {"x": x, "axes": axes}), expanded)
        assert_same(run_op(server, "Squeeze", {"x": expanded, "axes": axes}), x)
        assert_same(run_op(server, "Squeeze", {"x": expanded}), expanded.squeeze())


@pytest.mark.parametrize(
    ("op", "axes", "words"),
    [
        ("Squeeze", [1], "axis 1 has size 2 and not 1"),
        ("Unsqueeze", [0, -4], "names axis 0 twice"),
        ("Unsqueeze", [3], "axis 3 is out of range"),
        ("Unsqueeze", list(range(7)), "would have rank 9"),
    ],
)
def test_refusals(server, op, axes, words):
    reply = send(server, op, [[[1, 2]], axes], {})
    assert reply.status == 422
    assert words in reply.json()["error"]
