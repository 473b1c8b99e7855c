"""TopK against NumPy's stable sort."""

import numpy as np
import pytest
import safetensors.numpy

from tests.support.elementwise import awkward_values
from tests.support.features import send
from tests.support.formats import SAFETENSORS, run_op, to_safetensors
from tests.support.tensors import FLOATS, INTEGERS, assert_same


def assert_equals_numpy(server, x, k, axis, largest):
    descending = -x if x.dtype.kind == "f" else ~x
    indices = np.argsort(descending if largest else x, axis, kind="stable").take(np.arange(k), axis)
    body = to_safetensors({"x": x, "k": np.array(k)})
    reply = server.post(f"/v1/ops/TopK?axis={axis}&largest={int(largest)}", body, SAFETENSORS)
    got = safetensors.numpy.load(reply.ok().body)
    assert_same(got["indices"], indices)
    assert_same(got["output"], np.take_along_axis(x, indices, axis))


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS])
def test_equals_a_stable_sort(server, rng, dtype, largest):
    values = awkward_values(rng, dtype)
    for pool in values, values[:6]:  # the second is all ties, limits, zeros and NaN
        for shape, axis in ((5, 300), -1), ((2, 70, 3), 1), ((40, 2), 0), ((9, 4), 1):
            size = shape[axis]
            for k in {0, 1, 2, size // 10, size // 4, size // 2, size}:
                assert_equals_numpy(server, rng.choice(pool, shape), k, axis, largest)


@pytest.mark.parametrize("largest", [True, False])
def test_long_lines_in_any_order(server, rng, largest):
    rising = np.arange(100_000.0)
    x = np.stack([rng.permutation(rising), rising, -rising, np.where(rising < 99_995, np.nan, rising)])
    for k in 10, 9000:
        assert_equals_numpy(server, x, k, 1, largest)


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS])
def test_lines_that_take_a_radix_sort(server, rng, dtype, largest):
    values = awkward_values(rng, dtype)
    for pool in values, values[:6], values[:1], np.arange(100).astype(dtype):
        assert_equals_numpy(server, rng.choice(pool, (2, 4203)), 4203, 1, largest)


@pytest.mark.parametrize("length", [3, 31, 64, 65, 128, 129, 256, 257, 2047, 9000])
def test_keys_that_differ_only_in_later_bits(isa_servers, rng, length):
    high, middle, low = rng.integers(3, size=(3, 4, length))
    x = high << 61 | middle << 30 | low
    x[0] = np.sort(x[0])  # the greatest key is last
    x[1, 1:] = rng.permutation(length - 1)  # all but one share their leading bits
    x[1, 0] = 2**63 - 1
    for server in isa_servers:
        for k in length, length // 3:
            assert_equals_numpy(server, x, k, 1, largest=False)


@pytest.mark.parametrize("largest", [True, False])
def test_lines_of_one_value_among_others(server, rng, largest):
    x = rng.normal(size=(6, 200))
    x[[0, 2, 3, 4]] = [[np.inf], [np.nan], [1], [1]]
    x[3, -1], x[4, 0] = 2, 0
    assert_equals_numpy(server, x, 30, 1, largest)


def test_a_line_whose_sample_has_all_the_best(server, rng):
    x = rng.normal(size=(1, 1024))
    x[:, ::16] += 100
    assert_equals_numpy(server, x, 100, 1, largest=True)


@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS])
def test_extremes_of_many_short_rows(isa_servers, rng, dtype):
    for shape in (1100, 3), (70, 64), (33, 1):
        x = rng.choice(awkward_values(rng, dtype), shape)
        for server in isa_servers:
            assert_same(run_op(server, "ArgMax", {"x": x}, {"axis": 1}, SAFETENSORS), x.argmax(1, keepdims=True))
            last = run_op(server, "ArgMin", {"x": x}, {"axis": 1, "select_last_index": True}, SAFETENSORS)
            assert_same(last, shape[1] - 1 - x[:, ::-1].argmin(1, keepdims=True))


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
def test_the_first_best_at_every_place(server, rng, dtype):
    for length in 65, 66, 131:
        x = rng.integers(-50, 0, (length, length)) * ~np.eye(length, dtype=bool)
        x[np.triu(rng.random(x.shape) < 0.05)] = 0
        for op, signed in ("ArgMax", x.astype(dtype)), ("ArgMin", -x.astype(dtype)):
            assert_equals_numpy(server, signed, 1, 1, op == "ArgMax")
            assert_same(run_op(server, op, {"x": signed}, {"axis": 1, "keepdims": False}), np.arange(length))


@pytest.mark.parametrize(
    ("k", "cause"), [(4, "more than the 3"), (2**62, "more than"), (-1, "negative"), ([1, 2], "one integer")]
)
def test_a_bad_k(server, k, cause):
    send(server, "TopK", [[1, 2, 3], k], {}).refused(400, 422, mentions=[cause])
