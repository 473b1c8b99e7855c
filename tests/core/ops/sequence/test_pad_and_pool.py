"""SequencePad, SequenceUnpad and SequencePool against loops over NumPy rows."""

import functools
import itertools

import numpy as np
import pytest

from tests.support.features import hollow, ragged, random_split, run_plain, send
from tests.support.formats import from_json, run_op, to_json
from tests.support.tensors import FLOATS, INTEGERS, Ragged, assert_same, random_tensor


@pytest.mark.parametrize("dtype", ["bool", "float16", "int64", "string"])
@pytest.mark.parametrize("item", [(), (2,), (0,)])
def test_pad(server, rng, dtype, item):
    x = random_split(rng, random_tensor(rng, dtype, (40, *item)))
    for limit, padding, truncating in itertools.product([None, 3], ["pre", "post"], ["pre", "post"]):
        length = limit or x.lengths.max()
        want, mask = np.zeros((12, length, *item), x.rows.dtype), np.zeros((12, length), bool)
        for row, sequence in enumerate(x.sequences()):
            kept = sequence[-length:] if truncating == "pre" else sequence[:length]
            place = slice(length - len(kept), None) if padding == "pre" else slice(len(kept))
            want[row, place], mask[row, place] = kept, True
        args = {"max_length": limit, "padding": padding, "truncating": truncating}
        outputs = send(server, "SequencePad", [to_json(x)], args).ok().json()["outputs"]
        for name, tensor in {"output": want, "mask": mask, "lengths": mask.sum(axis=1)}.items():
            assert_same(from_json(outputs[name]), tensor)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "string"])
def test_unpad_clamps_lengths(server, rng, dtype):
    x, lengths = random_tensor(rng, dtype, (9, 5, 2)), rng.permutation(9) - 2
    kept = np.clip(lengths, 0, 5)
    got = run_op(server, "SequenceUnpad", {"x": x, "lengths": lengths})
    assert_same(got, Ragged(x[np.arange(5) < kept[:, None]], kept))
    assert_same(run_op(server, "SequenceUnpad", {"x": x}), Ragged(x.reshape(45, 2), np.full(9, 5)))


@pytest.mark.parametrize(
    ("x", "padding", "want"),
    [
        ([[0, 1, 0], [0, 0, 0], [1, 0, 2]], 0, ragged([[0, 1], [], [1, 0, 2]], "int64")),
        ([[[1, 0], [0, 0]], [[0, 0], [0, 1]]], 0, ragged([[[1, 0]], [[0, 0], [0, 1]]], "int64")),
        ([["", "a", ""]], "", ragged([["", "a"]], str)),
        ([[1.5, -0.0, 0.0]], 0, ragged([[1.5]], "float64")),
        ([[1.5, np.nan]], "NaN", ragged([[1.5]], "float64")),
    ],
)
def test_unpad_removes_trailing_padding(server, x, padding, want):
    assert_same(run_plain(server, "SequenceUnpad", [x], padding_value=padding), want)


def pooled(sequence, mode):
    if len(sequence) == 0:
        return np.full(sequence.shape[1:], 7, sequence.dtype)
    if sequence.dtype == np.float16:
        return pooled(sequence.astype(np.float32), mode).astype(np.float16)
    total = functools.reduce({"max": np.maximum, "min": np.minimum}.get(mode, np.add), sequence)
    length = sequence.dtype.type(len(sequence))
    return total / length if mode == "mean" else total / np.sqrt(length) if mode == "sqrtn" else total


@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS])
@pytest.mark.parametrize("item", [(), (9,)])
def test_pool(server, rng, dtype, item):
    rows, modes = random_tensor(rng, dtype, (80, *item)), ["sum", "max", "min"]
    if dtype in FLOATS:
        rows, modes = rng.normal(size=rows.shape).astype(dtype), [*modes, "mean", "sqrtn"]
        rows[rng.random(rows.shape) < 0.03] = np.nan
    x = random_split(rng, rows)
    for mode in modes:
        want = np.array([pooled(sequence, mode) for sequence in x.sequences()])
        assert_same(run_op(server, "SequencePool", {"x": x}, {"mode": mode, "empty_value": 7}), want)


def test_a_float16_sum_does_not_saturate(server):
    x = ragged([[1] * 3000, [60000, 60000]], "float16")
    assert_same(run_op(server, "SequencePool", {"x": x}, {"mode": "mean"}), np.float16([1, 60000]))


@pytest.mark.parametrize(
    ("op", "dtype", "args"),
    [
        ("SequencePad", "int8", {"max_length": 5}),
        ("SequencePool", "int32", {}),
        ("MultiHot", "uint8", {"depth": 256}),
        ("FeatureHash", "string", {"num_features": 5}),
        ("HashedCross", "string", {}),
    ],
)
@pytest.mark.parametrize("shape", [(4, 3), (4, 0), (0, 3)])
def test_an_even_batch_is_like_a_ragged_one(server, rng, op, dtype, args, shape):
    x, name = random_tensor(rng, dtype, shape), "x0" if op == "HashedCross" else "x"
    sequences = Ragged(x.ravel(), np.full(shape[0], shape[1]))
    assert_same(run_op(server, op, {name: x}, args), run_op(server, op, {name: sequences}, args))


def test_huge_extents_without_elements_take_no_time(server):
    x = hollow("float32", 2, 2**50, 0)
    assert run_plain(server, "SequencePool", [x]).shape == (2, 0)
    assert run_plain(server, "SequenceUnpad", [x], padding_value=0).lengths.tolist() == [0, 0]
    assert run_plain(server, "SequencePad", [x], max_length=2).shape == (2, 2, 0)
    assert run_plain(server, "Standardize", [hollow("float32", 0, 2**50), 0, 1]).shape == (0, 2**50)
