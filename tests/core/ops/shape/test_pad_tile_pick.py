"""Pad, Tile, GatherElements and Identity against NumPy."""

import numpy as np
import pytest

from tests.support.elementwise import run
from tests.support.features import hollow, random_split, send, typed
from tests.support.tensors import assert_same, random_shape, random_tensor

WIDTHS = ["bool", "float16", "int32", "float64", "string"]
MODES = ["constant", "edge", "reflect", "wrap"]
MOST, LEAST = 2**63 - 1, -(2**63)


def padded(x, pads, mode, value):
    """Pads positions, since NumPy cannot pad strings. `pads` has a row of starts and a row of ends."""
    positions = np.arange(1, x.size + 1).reshape(x.shape)
    cuts = np.maximum(-pads, 0)
    kept = positions[tuple(slice(start, size - end) for start, end, size in zip(*cuts, x.shape, strict=True))]
    return np.append(value, x)[np.pad(kept, np.maximum(pads, 0).T, mode)]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("dtype", WIDTHS)
def test_pad(server, rng, dtype, mode):
    for rank in [1, 2, 3] * 8:
        x, value = random_tensor(rng, dtype, rng.choice([3, 4, 12], rank)), random_tensor(rng, dtype, ())
        pads = rng.choice([-1, 0, 0, 0, 1, 2, 5, 25 if rank < 3 else 3], (2, rank))
        got = run(server, "Pad", {"mode": mode}, x=x, pads=pads.ravel(), constant_value=value)
        assert_same(got, padded(x, pads, mode, value))


@pytest.mark.parametrize("mode", MODES)
def test_wide_pads_of_some_axes(server, rng, mode):
    for shape in (2, 1, 3), (2, 700, 3):
        x = random_tensor(rng, "int32", shape)
        got = run(server, "Pad", {"mode": mode}, x=x, pads=np.array([3001, 1, 4000, 0]), axes=np.array([-2, 0]))
        assert_same(got, np.pad(x, [(1, 0), (3001, 4000), (0, 0)], mode))


@pytest.mark.parametrize("mode", MODES)
def test_narrow_pads_of_many_rows(server, rng, mode):
    x = random_tensor(rng, "int32", (150, 9))
    for before, after in (8, 8), (0, 3), (9, 1):
        got = run(server, "Pad", {"mode": mode}, x=x, pads=np.array([0, before, 0, after]))
        assert_same(got, np.pad(x, [(0, 0), (before, after)], mode))


@pytest.mark.parametrize("dtype", WIDTHS)
def test_tile(server, rng, dtype):
    for shape in [random_shape(rng, rank) for rank in [0, 1, 2, 3] * 5] + [(2, 1, 2, 1, 2, 1, 1, 2)] * 3:
        x, repeats = random_tensor(rng, dtype, shape), rng.choice([0, 1, 2, 3], len(shape), p=[0.03, 0.37, 0.4, 0.2])
        assert_same(run(server, "Tile", x=x, repeats=repeats), np.tile(x, repeats))


@pytest.mark.parametrize("row", [8, 16])
def test_tile_of_rows_of_a_cache_line_and_of_half(server, rng, row):
    x = random_tensor(rng, "int32", (5, row))
    assert_same(run(server, "Tile", x=x, repeats=np.array([2, 3])), np.tile(x, [2, 3]))


@pytest.mark.parametrize("dtype", WIDTHS)
def test_gather_elements(server, rng, dtype):
    for shape in (5000,), (6, 7), (3, 4, 5), (2, 3, 1, 4):
        x = random_tensor(rng, dtype, shape)
        for axis in range(-1, len(shape)):
            sizes = [int(rng.integers(1, size + 1)) for size in shape]
            corner = [slice(size) for size in sizes]
            sizes[axis], corner[axis] = shape[axis] + 2, slice(None)
            indices = rng.integers(-shape[axis], shape[axis], sizes, rng.choice(["int32", "int64"]))
            got = run(server, "GatherElements", {"axis": axis}, x=x, indices=indices)
            assert_same(got, np.take_along_axis(x[tuple(corner)], indices, axis))


@pytest.mark.parametrize("dtype", WIDTHS)
def test_identity(server, rng, dtype):
    x = random_tensor(rng, dtype, (20, 2))
    for given in x, random_split(rng, x):
        assert_same(run(server, "Identity", x=given), given)


@pytest.mark.parametrize(
    ("op", "inputs", "args", "cause"),
    [
        ("Pad", [[[1, 2]], [1, 1]], {}, "two entries for each of 2 axes"),
        ("Pad", [[1, 2], [-2, -1]], {}, "cuts more"),
        ("Pad", [[1, 2], [LEAST, LEAST]], {}, "cuts more"),
        ("Pad", [[1, 2], [-2, 1]], {"mode": "edge"}, "no entry left"),
        ("Pad", [[1, 2], [1, 1], [7, 8]], {}, "one value"),
        ("Pad", [[1, 2], [1, 1, 1, 1], 0, [0, -1]], {}, "twice"),
        ("Tile", [[[1, 2]], [2]], {}, "each of the 2 axes"),
        ("Tile", [[1, 2], [-1]], {}, "negative"),
        ("GatherElements", [[[1, 2], [3, 4]], [[0], [-3]]], {"axis": 1}, "row 1: indices: -3"),
        ("GatherElements", [[1, 2], typed("uint64", [2**64 - 1])], {}, "out of range"),
        ("GatherElements", [hollow("int64", 0), [0]], {}, "out of range"),
        ("GatherElements", [[[1, 2]], [0]], {}, "rank of x"),
        ("GatherElements", [[[1, 2]], [[0], [0]]], {"axis": 1}, "larger only along axis 1"),
    ],
)
def test_refusals(server, op, inputs, args, cause):
    send(server, op, inputs, args).refused(400, 422, mentions=[cause])


@pytest.mark.parametrize(
    ("op", "inputs"),
    [
        ("Pad", [[1], [0, 2**40]]),
        ("Pad", [[1], [MOST, MOST]]),
        ("Pad", [[1], [0, MOST]]),
        ("Pad", [[[1]], [2**32] * 4]),
        ("Tile", [[1], [2**40]]),
        ("Tile", [[1, 2, 3, 4], [2**62]]),
        ("Tile", [[[1]], [2**32, 2**32]]),
    ],
)
def test_a_huge_result_is_refused(server, op, inputs):
    send(server, op, inputs, {}).refused(413)


def test_huge_pads_that_cancel_leave_only_the_constant(server):
    assert_same(run(server, "Pad", x=np.array([1, 2, 3]), pads=np.array([LEAST, MOST])), np.array([0, 0]))
