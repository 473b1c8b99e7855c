"""The functions that equal NumPy bit for bit, under each instruction set."""

from functools import reduce

import numpy as np
import pytest

from tests.support.elementwise import awkward_values, pairs, run
from tests.support.tensors import FLOATS, INTEGERS, Ragged, assert_same, random_tensor

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_functions_of_one_operand(isa_servers, rng, dtype):
    references = {"Abs": np.abs, "Neg": np.negative, "Sign": np.sign}
    if dtype in FLOATS:
        references |= {"Floor": np.floor, "Ceil": np.ceil, "Round": np.rint, "Sqrt": np.sqrt}
    x = awkward_values(rng, dtype)
    for server in isa_servers:
        for op, reference in references.items():
            assert_same(run(server, op, x=x), reference(x))


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
@pytest.mark.parametrize(("op", "reference"), [("Min", np.minimum), ("Max", np.maximum)])
def test_min_and_max(isa_servers, rng, dtype, op, reference):
    x = awkward_values(rng, dtype)
    cases = [(x,), (x, x[::-1], rng.permutation(x)), *pairs(rng, dtype)]
    for server in isa_servers:
        for operands in cases:
            got = run(server, op, **{f"x{i}": operand for i, operand in enumerate(operands)})
            assert_same(np.asarray(got + 0), np.asarray(reduce(reference, operands) + 0))  # either zero will do


@pytest.mark.parametrize("op", ["Min", "Max"])
def test_the_later_of_two_zeros_is_taken(isa_servers, op):
    zeros = np.array([0.0, -0.0] * 20)
    for server in isa_servers:
        assert_same(run(server, op, x0=-zeros, x1=zeros), zeros)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_division_by_one_integer(isa_servers, rng, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    chosen = [1, 2, 3, 7, 49, 64, 3600, -2, -3, -64, low, low + 1, high // 2 + 1, high // 2 + 2, high - 1, high]
    chosen += [b >> int(rng.integers(high.bit_length())) for b in random_tensor(rng, dtype, (8,)).tolist()]
    for b in sorted({b for b in chosen if low <= b <= high} - {0, -1}):
        values = [low, high, 0, *random_tensor(rng, dtype, (100,)).tolist()]
        values += [a // b * b + step for a in values for step in (-1, 0, 1)]
        x, divisor = np.array([a for a in values if low <= a <= high], dtype), np.array(b, dtype)
        for server in isa_servers:
            assert_same(run(server, "Div", x0=x, x1=divisor), (x - np.fmod(x, divisor)) // divisor)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integer_powers_wrap(server, rng, dtype):
    x = awkward_values(rng, dtype)[:300]
    for exponent_dtype in ("int8", "int64", "uint64"):
        exponents = rng.integers(0, np.iinfo(exponent_dtype).max, 300, exponent_dtype)
        exponents[:200] %= 9
        want = [pow(a, b, 2**64) for a, b in zip(x.tolist(), exponents.tolist(), strict=True)]
        assert_same(run(server, "Pow", x0=x, x1=exponents), np.array(want, "uint64").astype(dtype))


def test_powers_keep_the_dtype_of_their_bases(server):
    bases, exponents = np.array([[2], [10], [49]], "int32"), np.array([0.5, -1, 3], "float32")
    assert_same(run(server, "Pow", x0=bases, x1=exponents), np.power(bases, exponents).astype("int32"))
    assert_same(run(server, "Pow", x0=exponents, x1=np.array(-3)), np.array([8, -1, 1 / 27], "float32"))


@pytest.mark.parametrize("points", [1, 2, 3, 5, 8, 100])
def test_interp(server, rng, points):
    for extremes in ([], [np.inf, -np.inf, 1e308, -1e308]) * 4:
        xp = np.sort(rng.choice([*rng.normal(size=points), *extremes], points))
        fp = rng.choice([*rng.normal(size=points), *extremes, *([np.nan] if extremes else [])], points)
        x = np.concatenate([xp, np.nextafter(xp, 9), np.nextafter(xp, -9), rng.normal(0, 2, 200)])
        x = np.append(x, [np.nan, np.inf, -np.inf])
        assert_same(run(server, "Interp", x=x, xp=xp, fp=fp), np.interp(x, xp, fp))


def test_interp_takes_ragged_integers(server):
    x, xp, fp = Ragged(np.arange(5), np.array([2, 0, 3])), np.array([1, 4]), np.array([0.1, 7], "float32")
    assert_same(run(server, "Interp", x=x, xp=xp, fp=fp), Ragged(np.interp(x.rows, xp, fp), x.lengths))


@pytest.mark.parametrize(
    ("op", "inputs", "code", "words"),
    [
        ("Pow", [[2, 3], [1, -1]], "invalid_value", "row 1: x1: -1 is negative"),
        ("Pow", [{"dtype": "int8", "data": [2, 100]}, 1.5], "invalid_value", "row 1: the result 1000"),
        ("Pow", [{"dtype": "int8", "data": -4}, 0.5], "invalid_value", "NaN"),
        ("Interp", [[1], [], []], "shape_mismatch", "xp is empty"),
        ("Interp", [[1], [1, 2], [1]], "shape_mismatch", "fp has 1"),
        ("Interp", [[1], [1, 3, 2], [1, 2, 3]], "invalid_value", "row 2: xp"),
        ("Interp", [[1], [1.5, None], [1, 2]], "invalid_value", "row 1: xp: NaN"),
        ("Div", [{"dtype": "int32", "data": [1, 2]}, 0], "invalid_value", "zero"),
    ],
)
def test_refusals(server, op, inputs, code, words):
    assert server.post(f"/v1/ops/{op}", {"inputs": inputs}).refused(422, mentions=words)["code"] == code
