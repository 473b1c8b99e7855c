"""The softmaxes against SciPy."""

import numpy as np
import pytest
from scipy.special import log_softmax, softmax

from tests.support.elementwise import run
from tests.support.features import random_split, send
from tests.support.tensors import FLOATS, Ragged, assert_same

FUNCTIONS = {"Softmax": softmax, "LogSoftmax": log_softmax}
TOLERANCES = {"float16": 1e-3, "float32": 1e-5, "float64": 1e-11}


def assert_close(got, want, dtype):
    assert (got.dtype, got.shape) == (dtype, want.shape)
    floor = max(float(np.finfo(dtype).smallest_subnormal), 1e-15)  # SciPy's own error in a log near 0
    np.testing.assert_allclose(got.astype("float64"), want, rtol=TOLERANCES[dtype], atol=floor)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("op", FUNCTIONS)
def test_along_each_axis(server, rng, op, dtype):
    for shape in (1,), (9000,), (40, 7), (3, 5, 4), (300, 32), (33, 515):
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
@pytest.mark.parametrize("masked", [(0, 0), (0, 35), (35, 0)])
def test_extremes_stay_in_their_rows(server, dtype, masked):
    most, inf, nan = np.finfo(dtype).max, np.inf, np.nan
    x = np.array([[most, most], [most, -most], [-inf, 3], [nan, 1], [1, nan], [inf, 1], [-inf, -inf]], dtype)
    x = np.pad(x, [(0, 0), masked], constant_values=-inf)
    shares = np.pad(np.array([[0.5, 0.5], [1, 0], [0, 1]], dtype), [(0, 0), masked])
    logs = np.where(shares[2:] == 1, 0, -inf).astype(dtype)
    spoilt = np.full_like(x[3:], nan)
    assert_same(run(server, "Softmax", x=x), np.concatenate([shares, spoilt]))
    assert_same(run(server, "LogSoftmax", x=x[2:]), np.concatenate([logs, spoilt]))


def test_ragged_scores_are_sent_to_sequence_softmax(server):
    send(server, "Softmax", [[[1.5], [2, 3]]], {}).refused(422, mentions=["SequenceSoftmax"])


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("length", [5, 37, 600])
def test_every_isa_gives_the_same_bits(isa_servers, rng, dtype, length):
    x = rng.normal(0, 30, (50, length)).astype(dtype)
    x[:3, :2] = [[np.nan, -np.nan], [np.inf, 0], [-np.inf, 0]]
    for op in FUNCTIONS:
        assert len({run(server, op, x=x).tobytes() for server in isa_servers}) == 1


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("length", [1, 5, 32, 33, 600])
def test_a_line_has_the_same_bits_wherever_it_lies(server, rng, dtype, length):
    x = rng.normal(0, 3, (37, length)).astype(dtype)
    for op in FUNCTIONS:
        together = run(server, op, x=x)
        assert_same(run(server, op, x=x[1]), together[1])
        assert_same(run(server, op, {"axis": 0}, x=x.T.copy()), together.T)
    beside_others = Ragged(np.concatenate([x[0], x[1], x[2, :1]]), np.array([length - 1, 1, length, 0, 1]))
    assert_same(run(server, "SequenceSoftmax", x=beside_others).rows[length:-1], run(server, "Softmax", x=x[1]))


@pytest.mark.parametrize("length", [2, 40])
def test_small_float32_shares_keep_their_digits(server, rng, length):
    x = rng.uniform(-110, 0, (40000 // length, length)).astype("float32")
    x[:, 0] = rng.uniform(0, 1, len(x))
    np.testing.assert_allclose(run(server, "Softmax", x=x), softmax(x.astype("float64"), 1), rtol=1e-5, atol=2e-45)


def test_a_long_float32_sum_keeps_its_digits(server):
    x = np.full(500000, -2.3, "float32")
    x[0] = 0
    np.testing.assert_allclose(run(server, "Softmax", x=x), softmax(x.astype("float64")), rtol=1e-6)


def test_shares_down_to_the_least_number(server):
    gaps = np.linspace(-800, 0, 20001)
    got = run(server, "Softmax", x=np.stack([gaps, 0 * gaps], axis=1))
    np.testing.assert_allclose(got[:, 0], np.exp(gaps) / (1 + np.exp(gaps)), rtol=2e-15, atol=5e-324)
