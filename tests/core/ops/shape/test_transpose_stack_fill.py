"""Transpose, Stack and GivenTensorFill against NumPy, for every dtype."""

import numpy as np
import pytest

from tests.support.formats import SAFETENSORS, run_op
from tests.support.rounds import ROUNDS, every_dtype
from tests.support.tensors import assert_same, random_shape, random_tensor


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
