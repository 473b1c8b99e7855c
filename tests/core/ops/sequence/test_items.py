"""The operators that pick, sort and count the items of sequences, against NumPy and pandas on each row."""

import itertools

import numpy as np
import pandas as pd
import pytest

from tests.support.features import random_split, send
from tests.support.formats import from_json, run_op, to_json
from tests.support.tensors import FLOATS, INTEGERS, Ragged, assert_same, random_tensor

# On both sides of the sorter's first runs, and of a tile.
LENGTHS = np.array([0, 1, 2, 7, 8, 9, 0, 16, 17, 61, 127, 200, 256, 4500])
WORDS = [
    "",
    "a",
    "a\0",
    "a\0\0b",
    "é",
    "z",
    "abcdefg",
    "abcdefgh",
    "abcdefgh\0",
    "abcdefghi",
    "abcdefghj",
    "abcdefghij",
]
ITEMS = [("bool", ()), ("float16", ()), ("string", ()), ("int64", (3,)), ("float32", (70,)), ("int8", (0,))]


def joined(rows):
    return Ragged(np.concatenate(rows), np.array([len(row) for row in rows]))


def with_ties(rng, dtype):
    values = random_tensor(rng, dtype, (40,)).copy()
    if dtype in FLOATS:
        values[:6] = [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf]
    elif dtype in INTEGERS:
        values[:3] = [0, np.iinfo(dtype).min, np.iinfo(dtype).max]
    return Ragged(rng.choice(values, LENGTHS.sum()), LENGTHS)


def series(row):
    """pandas sorts no float16, and float32 holds each one exactly."""
    return pd.Series(row.astype("float32") if row.dtype == "float16" else row)


def plain(server, op, inputs, **args):
    outputs = server.post(f"/v1/ops/{op}", {"inputs": inputs, "args": args}).ok().json()["outputs"]
    return outputs["output"]["data"]


@pytest.mark.parametrize(("dtype", "item"), ITEMS)
def test_length_filter_gather_and_concat(server, rng, dtype, item):
    x, other = (random_split(rng, random_tensor(rng, dtype, (60, *item))) for _ in range(2))
    rows = x.sequences()
    assert_same(run_op(server, "SequenceLength", {"x": x}), x.lengths)

    masks = [rng.random(len(row)) < 0.5 for row in rows]
    got = run_op(server, "SequenceFilter", {"x": x, "condition": joined(masks)})
    assert_same(got, joined([row[mask] for row, mask in zip(rows, masks, strict=True)]))

    picks = [rng.integers(-len(row), len(row), rng.integers(9) if len(row) else 0, "int16") for row in rows]
    got = run_op(server, "SequenceGather", {"x": x, "indices": joined(picks)})
    assert_same(got, joined([row[pick] for row, pick in zip(rows, picks, strict=True)]))

    dense = random_tensor(rng, dtype, (len(rows), 2, *item))
    got = run_op(server, "SequenceConcat", {"x0": x, "x1": dense, "x2": other})
    assert_same(got, joined([np.concatenate(parts) for parts in zip(rows, dense, other.sequences(), strict=True)]))


def test_filter_gather_and_slice_across_tiles(server, rng):
    x = rng.integers(1000, size=(2, 9000))
    mask, picks = x % 3 > 0, rng.integers(-9000, 9000, x.shape)
    assert_same(run_op(server, "SequenceFilter", {"x": x, "condition": mask}), Ragged(x[mask], mask.sum(axis=1)))
    assert_same(run_op(server, "SequenceGather", {"x": x, "indices": picks}), joined(np.take_along_axis(x, picks, 1)))
    assert_same(run_op(server, "SequenceSlice", {"x": x}, {"step": -2}), joined(x[:, ::-2]))


def test_slice(server):
    rows = [list(range(10 * length, 11 * length)) for length in range(7)]
    bounds = [None, -(2**63), -3, -1, 0, 2, 2**63 - 1]
    for start, end, step in itertools.product(bounds, bounds, [1, 3, -1, -2, 2**63 - 1, -(2**63)]):
        got = plain(server, "SequenceSlice", {"x": rows}, start=start, end=end, step=step)
        assert got == [row[start:end:step] for row in rows], (start, end, step)


@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS])
@pytest.mark.parametrize("descending", [False, True])
def test_arg_sort(isa_servers, rng, dtype, descending):
    x = with_ties(rng, dtype)
    want = [series(row).sort_values(ascending=not descending, kind="stable").index.to_numpy() for row in x.sequences()]
    for server in isa_servers:
        assert_same(run_op(server, "SequenceArgSort", {"x": x}, {"descending": descending}), joined(want))


@pytest.mark.parametrize("dtype", ["int8", "uint64", "int64"])
@pytest.mark.parametrize("keep", ["first", "last"])
def test_distinct(server, rng, dtype, keep):
    x = with_ties(rng, dtype)
    want = [~series(row).duplicated(keep).to_numpy() for row in x.sequences()]
    assert_same(run_op(server, "SequenceDistinct", {"x": x}, {"keep": keep}), joined(want))


def test_strings_that_share_their_first_bytes(server, rng):
    rows = [[WORDS[i] for i in rng.integers(len(WORDS), size=length)] for length in LENGTHS]
    encoded = [pd.Series([word.encode() for word in row], dtype=object) for row in rows]
    for descending in False, True:
        want = [row.sort_values(ascending=not descending, kind="stable").index.tolist() for row in encoded]
        assert plain(server, "SequenceArgSort", {"x": rows}, descending=descending) == want
    for keep in "first", "last":
        want = [(~row.duplicated(keep)).tolist() for row in encoded]
        assert plain(server, "SequenceDistinct", {"x": rows}, keep=keep) == want


@pytest.mark.parametrize(
    ("dtype", "weighed_in"), [("int64", None), ("uint64", "int8"), ("int8", "int64"), *(("int32", f) for f in FLOATS)]
)
def test_count(server, rng, dtype, weighed_in):
    x = with_ties(rng, dtype)
    size = len(x.rows)
    if weighed_in in FLOATS:
        weights = Ragged(rng.standard_normal(size).astype(weighed_in), LENGTHS)
    else:
        weights = Ragged(random_tensor(rng, weighed_in, (size,)) if weighed_in else np.ones(size, "int64"), LENGTHS)
    values, sums = [], []
    for row, row_weights in zip(x.sequences(), weights.sequences(), strict=True):
        distinct, groups = np.unique(row, return_inverse=True)
        values.append(distinct)
        sums.append(np.zeros(len(distinct), row_weights.dtype))
        np.add.at(sums[-1], groups, row_weights)
    inputs = [to_json(x), to_json(weights)] if weighed_in else [to_json(x)]
    outputs = send(server, "SequenceCount", inputs, {}).ok().json()["outputs"]
    assert_same(from_json(outputs["output"]), joined(values))
    assert_same(from_json(outputs["counts"]), joined(sums))


@pytest.mark.parametrize(
    ("op", "inputs", "message"),
    [
        ("SequenceLength", [[1, 2]], "x must be sequences"),
        ("SequenceFilter", [[[1], [2, 3]], [[True], [True]]], "row 1: condition has length 1, but x has"),
        ("SequenceFilter", [[[1], [2]], [[True]]], "condition has 1 rows but x has 2"),
        ("SequenceGather", [[[1], []], [[0], [0]]], "row 1: indices: 0 is out of range for a length of 0"),
        ("SequenceGather", [[[1], [2]], [[0], [-2]]], "row 1: indices: -2 is out of range"),
        ("SequenceGather", [[[1]], {"dtype": "uint64", "data": [[2**64 - 1]]}], "is out of range"),
        ("SequenceGather", [[[1]], [[0], [0]]], "indices has 2 rows but x has 1"),
        ("SequenceArgSort", [[[[1, 2]]]], "x must be sequences of single values"),
        ("SequenceConcat", [[[1]], [[1], [2]]], "x1 has 2 rows but x0 has 1"),
        ("SequenceConcat", [[[1]], [[[1]]]], "the items of x1 have rank 1"),
        ("SequenceConcat", [[[[1]]], [[[1, 2]]]], "only the lengths may differ"),
        ("SequenceCount", [[[1, 2]], [[0.5]]], "row 0: weights has length 1"),
    ],
)
def test_refusals(server, op, inputs, message):
    reply = send(server, op, inputs, {})
    assert reply.status == 422
    assert message in reply.json()["error"]
