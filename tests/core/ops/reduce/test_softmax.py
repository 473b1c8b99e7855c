"""The softmaxes against SciPy."""

import numpy as np
import pytest
from scipy.special import log_softmax, softmax

from tests.support.elementwise import run
from tests.support.features import random_split, send
from tests.support.tensors import FLOATS, Ragged, assert_same

FUNCTIONS = {"Softmax": softmax, "LogSoftmax": log_softmax}
TOLERANCES = {"float16": 1e-3, "float32": 1e-6, "float64": 1e-11}


def assert_close(got, want, dtype):
    assert (got.dtype, got.shape) == (dtype, want.shape)
    floor = max(float(np.finfo(dtype).smallest_subnormal), 1e-15)  # SciPy's own error in a log near 0
    np.testing.assert_allclose(got.astype("float64"), want, rtol=TOLERANCES[dtype], atol=floor)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("op", FUNCTIONS)
def test_along_each_axis(server, rng, op, dtype):
    for shape in (1,), (9000,), (40, 7), (3, 5, 4):
        x = rng.normal(1000, 6, shape).astype(dtype)
        for axis in range(-1, len(shape)):
            assert_close(run(server, op, {"axis": axis}, x=x), FUNCTIONS[op](x.astype("float64"), axis), dtype)
    assert_same(run(server, op, x=np.zeros((3, 0), dtype)), np.zeros((3, 0), dtype))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("item_shape", [(), (3,)])
def test_along_each_sequence(server, rng, dtype, item_shape):
    x = random_split(rng, rng.normal(0, 4, (300, *item_shape)).astype(dtype))
    got = run(server, "SequenceSoftmax", x=x)
    assert_same(got.lengths, x.lengths)
    assert_close(
        got.rows, np.concatenate([softmax(row.astype("float64"), 0) for row in x.sequences() if len(row)]), dtype
    )


def test_dense_rows_are_sequences(server):
    assert_same(run(server, "SequenceSoftmax", x=np.ones((2, 4))), Ragged(np.full(8, 0.25), np.array([4, 4])))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_log_near_zero_keeps_its_digits(server, dtype):
    gaps = np.array([10, 20, 40, 80], dtype)
    got = run(server, "LogSoftmax", x=np.stack([-gaps, 0 * gaps], axis=1))
    np.testing.assert_allclose(got[:, 1], -np.logaddexp(0, -gaps.astype("float64")), rtol=TOLERANCES[dtype])


@pytest.mark.parametrize("dtype", FLOATS)
def test_extremes_stay_in_their_rows(server, dtype):
    most, inf, nan = np.finfo(dtype).max, np.inf, np.nan
    x = np.array([[most, most], [most, -most], [-inf, 3], [nan, 1], [1, nan], [inf, 1], [-inf, -inf]], dtype)
    assert_same(run(server, "Softmax", x=x), np.array([[0.5, 0.5], [1, 0], [0, 1], *[[nan, nan]] * 4], dtype))
    assert_same(run(server, "LogSoftmax", x=x[2:]), np.array([[-inf, 0], *[[nan, nan]] * 4], dtype))


def test_ragged_scores_are_sent_to_sequence_softmax(server):
    send(server, "Softmax", [[[1.5], [2, 3]]], {}).refused(422, mentions=["SequenceSoftmax"])


@pytest.mark.parametrize("dtype", FLOATS)
def test_every_isa_gives_the_same_bits(isa_servers, rng, dtype):
    x = rng.normal(0, 30, (50, 37)).astype(dtype)
    x[:3, :2] = [[np.nan, -np.nan], [np.inf, 0], [-np.inf, 0]]
    for op in FUNCTIONS:
        assert len({run(server, op, x=x).tobytes() for server in isa_servers}) == 1


def test_shares_down_to_the_least_number(server):
    gaps = np.linspace(-800, 0, 20001)
    got = run(server, "Softmax", x=np.stack([gaps, 0 * gaps], axis=1))
    np.testing.assert_allclose(got[:, 0], np.exp(gaps) / (1 + np.exp(gaps)), rtol=2e-15, atol=5e-324)
