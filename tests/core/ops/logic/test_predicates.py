"""Comparisons, predicates and the connectives against NumPy, under each instruction set."""

import numpy as np
import pytest

from tests.support.elementwise import awkward_values, pairs, run
from tests.support.tensors import FLOATS, INTEGERS, assert_same

COMPARISONS = {
    "Equal": np.equal,
    "Less": np.less,
    "LessOrEqual": np.less_equal,
    "Greater": np.greater,
    "GreaterOrEqual": np.greater_equal,
}


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_comparisons(isa_servers, rng, dtype):
    few = awkward_values(rng, dtype)[:9]
    x, y = rng.choice(few, (2, 1501))
    many = awkward_values(rng, dtype)
    for a, b in [(x, y), (x, few[:1]), (few[:1], y), (few[:, None], few), (many, rng.permutation(many))]:
        for server in isa_servers:
            for op, reference in COMPARISONS.items():
                assert_same(run(server, op, x0=a, x1=b), reference(a, b))


@pytest.mark.parametrize("dtype", FLOATS)
def test_is_inf(isa_servers, rng, dtype):
    x = awkward_values(rng, dtype)
    for server in isa_servers:
        assert_same(run(server, "IsInf", x=x), np.isinf(x))
        assert_same(run(server, "IsInf", {"detect_negative": False}, x=x), np.isposinf(x))
        assert_same(run(server, "IsInf", {"detect_positive": False}, x=x), np.isneginf(x))
        assert not run(server, "IsInf", {"detect_positive": False, "detect_negative": False}, x=x).any()


@pytest.mark.parametrize("dtype", FLOATS)
def test_predicates_at_every_place_of_a_block(isa_servers, rng, dtype):
    x = rng.choice(np.array([1, np.nan, -np.nan, np.inf, -np.inf, np.finfo(dtype).max], dtype), 1501)
    for server in isa_servers:
        for op, reference in [("IsNaN", np.isnan), ("IsInf", np.isinf), ("IsFinite", np.isfinite)]:
            assert_same(run(server, op, x=x), reference(x))


def test_connectives(isa_servers, rng):
    for a, b in pairs(rng, "bool"):
        for server in isa_servers:
            assert_same(run(server, "Not", x=a), np.asarray(np.logical_not(a)))
            for op, reference in [("And", np.logical_and), ("Or", np.logical_or), ("Xor", np.logical_xor)]:
                assert_same(run(server, op, x0=a, x1=b), np.asarray(reference(a, b)))
