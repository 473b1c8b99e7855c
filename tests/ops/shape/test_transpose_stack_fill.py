"""The five founding operators against NumPy, for every dtype."""

import numpy as np
import pytest

from tests.support.formats import JSON, SAFETENSORS, run_op
from tests.support.tensors import DTYPES, NUMERIC, Ragged, assert_same, random_shape, random_tensor

ROUNDS = 12

every_dtype = pytest.mark.parametrize(
    ("dtype", "via"),
    [pytest.param(dtype, JSON, id=f"{dtype}-json") for dtype in DTYPES]
    + [pytest.param(dtype, SAFETENSORS, id=f"{dtype}-safetensors") for dtype in NUMERIC],
)


def random_sequences(rng, dtype, longest):
    lengths = rng.integers(0, longest, rng.integers(7), endpoint=True)
    return Ragged(random_tensor(rng, dtype, (lengths.sum(), *random_shape(rng, rng.integers(3)))), lengths)


def padded(x, length, value):
    dtype = object if x.rows.dtype.kind == "U" else x.rows.dtype
    result = np.full((len(x.lengths), length, *x.rows.shape[1:]), value, dtype)
    result[np.arange(length) < x.lengths[:, None]] = x.rows
    return result.reshape(len(x.lengths) * length, *x.rows.shape[1:]).astype(x.rows.dtype.type)


@every_dtype
def test_transpose(server, rng, dtype, via):
    for _ in range(ROUNDS):
        x = random_tensor(rng, dtype, random_shape(rng, rng.integers(6)))
        axes = (rng.permutation(x.ndim) - x.ndim * rng.integers(2, size=x.ndim)).tolist()
        assert_same(run_op(server, "Transpose", {"x": x}, {"axes": axes}, via), x.transpose(axes))
    x = random_tensor(rng, dtype, (2, 1, 2, 3, 1, 2, 2, 3))
    assert_same(run_op(server, "Transpose", {"x": x}, via=via), x.T)


@every_dtype
def test_stack(server, rng, dtype, via):
    for _ in range(ROUNDS):
        shape = random_shape(rng, rng.integers(4))
        parts = [random_tensor(rng, dtype, shape) for _ in range(rng.choice([1, 2, 3, 4, 12]))]
        axis = int(rng.integers(-len(shape) - 1, len(shape) + 1))
        inputs = {f"x{index}": parts[index] for index in rng.permutation(len(parts))}
        assert_same(run_op(server, "Stack", inputs, {"axis": axis}, via), np.stack(parts, axis))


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


@every_dtype
def test_given_tensor_fill(server, rng, dtype, via):
    for _ in range(ROUNDS // 3):
        shape, extra = random_shape(rng, rng.integers(1, 3)), random_shape(rng, rng.integers(2))
        want = random_tensor(rng, dtype, shape + extra)
        for inputs, args in [
            ({}, {"shape": want.shape}),
            ({"x": np.zeros(shape, np.uint8)}, {"extra_shape": extra}),
            ({"x": np.array(shape)}, {"extra_shape": extra, "input_as_shape": True}),
        ]:
            args.update(dtype=dtype, values=want.ravel().tolist())
            assert_same(run_op(server, "GivenTensorFill", inputs, args, via), want)


@pytest.mark.parametrize(
    ("alias", "dtype"),
    [
        ("Int", "int32"),
        ("Int16", "int16"),
        ("Int64", "int64"),
        ("Double", "float64"),
        ("Bool", "bool"),
        ("String", "string"),
        ("", "float32"),
    ],
)
def test_fill_aliases_name_the_dtype(server, rng, alias, dtype):
    want = random_tensor(rng, dtype, (2, 3))
    assert_same(run_op(server, f"GivenTensor{alias}Fill", {}, {"shape": [2, 3], "values": want.ravel().tolist()}), want)


@pytest.mark.parametrize("isa", ["auto", "scalar"])
def test_tensors_larger_than_a_cache_block(start_server, rng, isa):
    server = start_server("--isa", isa)
    for dtype in ["uint8", "float16", "float32", "int64"]:
        for shape, axes in [((515, 259), (1, 0)), ((2, 67, 131, 3), (0, 3, 1, 2)), ((33, 65, 40), (1, 0, 2))]:
            x = random_tensor(rng, dtype, shape)
            assert_same(run_op(server, "Transpose", {"x": x}, {"axes": axes}, SAFETENSORS), x.transpose(axes))
        parts = {f"x{index}": random_tensor(rng, dtype, (40_001,)) for index in range(3)}
        assert_same(run_op(server, "Stack", parts, {"axis": -1}, SAFETENSORS), np.stack(list(parts.values()), -1))


def test_a_small_request_for_a_large_result(server):
    x = Ragged(np.array([7, 8, 9]), np.array([2, 1]))
    got = run_op(server, "LengthsPad", {"x": x}, {"target_length": 500_000}, SAFETENSORS)
    assert_same(got, padded(x, 500_000, -1))
