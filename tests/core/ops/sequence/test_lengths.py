"""LengthsPad and SequenceExpandAs against NumPy, for every dtype."""

import numpy as np

from tests.support.formats import SAFETENSORS, run_op
from tests.support.rounds import ROUNDS, every_dtype
from tests.support.tensors import Ragged, assert_same, random_shape, random_tensor


def random_sequences(rng, dtype, longest):
    lengths = rng.integers(0, longest, rng.integers(7), endpoint=True)
    return Ragged(random_tensor(rng, dtype, (lengths.sum(), *random_shape(rng, rng.integers(3)))), lengths)


def padded(x, length, value):
    dtype = object if x.rows.dtype.kind == "U" else x.rows.dtype
    result = np.full((len(x.lengths), length, *x.rows.shape[1:]), value, dtype)
    result[np.arange(length) < x.lengths[:, None]] = x.rows
    return result.reshape(len(x.lengths) * length, *x.rows.shape[1:]).astype(x.rows.dtype.type)


@every_dtype
def test_lengths_pad(server, rng, dtype, via):
    default = {"string": "", "bool": False}.get(dtype, 0 if dtype.startswith("u") else -1)
    for _ in range(ROUNDS):
        length = int(rng.integers(1, 9))
        x = random_sequences(rng, dtype, length)
        assert_same(run_op(server, "LengthsPad", {"x": x}, {"target_length": length}, via), padded(x, length, default))

        value = random_tensor(rng, dtype, ()).item()
        inputs = {"x": x.rows, "lengths": x.lengths.astype(np.int32)}
        args = {"target_length": length, "padding_value": value}
        assert_same(run_op(server, "LengthsPad", inputs, args, via), padded(x, length, value))


@every_dtype
def test_sequence_expand_as(server, rng, dtype, via):
    for _ in range(ROUNDS):
        y = random_sequences(rng, "int8", 5)
        x = random_tensor(rng, dtype, (len(y.lengths), *random_shape(rng, rng.integers(3))))
        want = Ragged(np.repeat(x, y.lengths, axis=0), y.lengths)
        assert_same(run_op(server, "SequenceExpandAs", {"x": x, "y": y}, via=via), want)
        assert_same(run_op(server, "SequenceExpandAs", {"x": x, "lengths": y.lengths}, via=via), want)


def test_a_small_request_for_a_large_result(server):
    x = Ragged(np.array([7, 8, 9]), np.array([2, 1]))
    got = run_op(server, "LengthsPad", {"x": x}, {"target_length": 500_000}, SAFETENSORS)
    assert_same(got, padded(x, 500_000, -1))
