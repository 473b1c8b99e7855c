"""The operators on bits against NumPy."""

import numpy as np
import pytest
from tensord import ops

from tests.support.elementwise import awkward_values, pairs, run
from tests.support.features import send
from tests.support.tensors import INTEGERS, assert_same

FUNCTIONS = {"BitwiseAnd": np.bitwise_and, "BitwiseOr": np.bitwise_or, "BitwiseXor": np.bitwise_xor}


@pytest.mark.parametrize("dtype", INTEGERS)
def test_bits(server, rng, dtype):
    for a, b in pairs(rng, dtype):
        assert_same(run(server, "BitwiseNot", x=a), np.asarray(~a))
        for op, function in FUNCTIONS.items():
            assert_same(run(server, op, x0=a, x1=b), np.asarray(function(a, b)))


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize(("direction", "function"), [("left", np.left_shift), ("right", np.right_shift)])
def test_shifts_also_past_the_width(server, rng, dtype, direction, function):
    x, most = awkward_values(rng, dtype)[:100], np.iinfo(dtype).max
    counts = np.array([*range(70), most // 2 + 1, most], dtype)
    for a, b in (x[:, None], counts), (x, np.array(3, dtype)), (x, np.array(64, dtype)):
        assert_same(run(server, "BitShift", {"direction": direction}, x0=a, x1=b), function(a, b))


def test_bare_integers_shift_as_int64_does():
    x, counts = [1, 1, 3], [63, 64, 62]
    assert ops.BitShift(x, counts, direction="left").tolist() == np.left_shift(x, counts).tolist()


def test_a_negative_count_is_refused(server):
    send(server, "BitShift", [[1, 2], [0, -1]], {"direction": "right"}).refused(422, mentions=["row 1: x1: -1"])
