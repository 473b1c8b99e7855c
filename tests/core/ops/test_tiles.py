"""Operators work in tiles of 4,096 elements or 256 KiB of text: the seams do not show, and a deadline stops them."""

import numpy as np
import pytest

from tests.support.features import ragged, run_plain
from tests.support.formats import run_op
from tests.support.pipelines import step
from tests.support.tensors import Ragged, assert_same
from tests.support.timeouts import assert_runs_out_of_time, given_enough_time

MANY = 10_000


@pytest.mark.parametrize("delimiter", ["", " ", "  "])
def test_tokenize_long_lines(server, rng, delimiter):
    lines = ["".join(rng.choice(list("abcdefg "), 600_000)), "a" * 300_000 + " ", " " * 300_000, "b c"]
    want = [line.split(delimiter or None) for line in lines]
    reply = server.post("/v1/ops/Tokenize", {"inputs": {"x": lines}, "args": {"delimiter": delimiter}})
    assert reply.ok().json()["outputs"]["output"]["data"] == want


@pytest.mark.parametrize(("shape", "count"), [((3, 50, 2), MANY), ((MANY, 5, 1), 3)])
def test_gather(server, rng, shape, count):
    x, indices = rng.integers(0, 1000, shape), rng.integers(-shape[1], shape[1], count)
    assert_same(run_op(server, "Gather", {"x": x, "indices": indices}, {"axis": 1}), np.take(x, indices, axis=1))


def test_concat(server, rng):
    x0, x1 = rng.integers(0, 1000, (MANY, 1)), rng.integers(0, 1000, (MANY, 3))
    assert_same(run_op(server, "Concat", {"x0": x0, "x1": x1}, {"axis": 1}), np.hstack([x0, x1]))


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_one_hot(server, rng, axis):
    x = rng.integers(0, 3, (MANY // 7, 7))
    got = run_op(server, "OneHot", {"x": x, "depth": np.array(3), "values": np.array([0, 1])}, {"axis": axis})
    assert_same(got, np.moveaxis(np.eye(3, dtype="int64")[x], -1, axis))


def test_multi_hot(server, rng):
    lengths = np.array([0, 4096, 0, 0, 5, MANY, 0])
    ids = rng.integers(0, 9, lengths.sum())
    want = np.array([np.bincount(row, minlength=9) for row in np.split(ids, lengths.cumsum()[:-1])], "float32")
    assert_same(run_op(server, "MultiHot", {"x": Ragged(ids, lengths)}, {"depth": 9, "mode": "count"}), want)


def test_parse_and_look_up(server, rng):
    numbers = rng.integers(0, 100, MANY)
    words = [str(number) for number in numbers]
    assert_same(run_plain(server, "Lookup", [words, [str(i) for i in range(100)]]), numbers + 1)
    padded = [word.rjust(100) for word in words]
    assert_same(run_plain(server, "ParseNumber", [padded]), numbers)
    assert_same(run_plain(server, "ParseNumber", [padded], dtype="float32"), numbers.astype("float32"))


def test_unpad(server, rng):
    rows = [[7] * length for length in rng.integers(0, 4, MANY)]
    x = np.array([row + [0] * (3 - len(row)) for row in rows])
    assert_same(run_op(server, "SequenceUnpad", {"x": x}, {"padding_value": 0}), ragged(rows, "int64"))


@pytest.mark.parametrize("kind", ["many keys", "one huge key"])
@given_enough_time(1)
def test_a_deadline_stops_a_cross_that_names_one_input_often(start_server, kind, timeout):
    """The first makes 2 * 10^9 hashes, and the second reads 2 * 10^11 bytes."""
    keys = list(range(100_000)) if kind == "many keys" else ["a" * 10_000_000]
    body = {"inputs": {"x": keys}, "steps": [step("HashedCross", "x " * 20_000, "y")], "outputs": ["y"]}
    assert_runs_out_of_time(start_server("--request-timeout", str(timeout)), body)
