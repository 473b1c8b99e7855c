"""SequenceToDense, against NumPy's assignment to each row."""

import numpy as np
import pytest

from tests.support.features import send
from tests.support.formats import run_op
from tests.support.tensors import FLOATS, Ragged, assert_same, random_tensor


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", *FLOATS])
@pytest.mark.parametrize(("depth", "lengths"), [(50, [0, 3, 1, 0, 80, 4500]), (0, [0, 0])])
def test_values_land_at_their_positions(server, rng, dtype, depth, lengths):
    x = Ragged(rng.integers(max(depth, 1), size=sum(lengths), dtype="int16"), np.array(lengths))
    values = Ragged(random_tensor(rng, dtype, x.rows.shape), x.lengths)
    want = np.zeros((len(lengths), depth), dtype)
    for row, positions, items in zip(want, x.sequences(), values.sequences(), strict=True):
        row[positions] = items
    assert_same(run_op(server, "SequenceToDense", {"x": x, "values": values}, {"depth": depth}), want)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([[[0], [1, 3]], [[1], [2, 3]]], "row 1: x: 3 is out of range for a depth of 3"),
        ([[[], [-1]], [[], [2]]], "row 1: x: -1 is out of range"),
        ([[[0], [1, 2]], [[1], [2]]], "row 1: values has length 1"),
        ([[[0]], [[[1, 2]]]], "values must be sequences of single values"),
    ],
)
def test_refusals(server, inputs, message):
    send(server, "SequenceToDense", inputs, {"depth": 3}).refused(422, mentions=message)
