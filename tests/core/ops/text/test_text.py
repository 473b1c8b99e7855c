"""Tokenize, StringStrip and ParseNumber against Python's bytes, int and float."""

import numpy as np
import pytest

from tests.support.features import ragged, random_split, random_words, run_plain
from tests.support.formats import run_op
from tests.support.tensors import Ragged, assert_same, random_tensor

LETTERS = "aab|}é \t\n\v\f\r\x1c\xa0"


@pytest.mark.parametrize("delimiter", ["", "|", "\t", " ", "aa", "aab", "é"])
def test_tokenize(server, rng, delimiter):
    lines = ["", delimiter, delimiter * 17, *random_words(rng, 200, LETTERS)]
    want = [[piece.decode() for piece in line.encode().split(delimiter.encode() or None)] for line in lines]
    assert_same(run_plain(server, "Tokenize", [lines], delimiter=delimiter), ragged(want, str))


def test_tokenize_is_linear_when_a_long_delimiter_nearly_matches(server):
    line = "a" * 2_000_000
    got = run_plain(server, "Tokenize", [[line]], delimiter="a" * 500_000 + "b" + "a" * 500_000)
    assert got.rows.tolist() == [line]


def test_strip(server, rng):
    x = random_split(rng, np.array(random_words(rng, 300, LETTERS, 6)))
    want = np.array([word.encode().strip().decode() for word in x.rows])
    assert_same(run_op(server, "StringStrip", {"x": x}), Ragged(want, x.lengths))


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize(
    ("base", "form"), [(10, "{}"), (10, " {:+}\r"), (10, "{:030}"), (16, "{:x}"), (16, "{:+#X} "), (16, "{:#030x}")]
)
def test_parse_integers(server, rng, dtype, base, form):
    values = random_tensor(rng, dtype, (200,)) >> rng.integers(np.iinfo(dtype).bits, size=200, dtype=dtype)
    values[:3] = np.iinfo(dtype).min, np.iinfo(dtype).max, 0
    x = random_split(rng, np.array([form.format(value) for value in values.tolist()]))
    assert_same(run_op(server, "ParseNumber", {"x": x}, {"dtype": dtype, "base": base}), Ragged(values, x.lengths))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_parse_floats(server, rng, dtype):
    values = random_tensor(rng, dtype, (300,))
    assert_same(run_plain(server, "ParseNumber", [[str(value) for value in values]], dtype=dtype), values)
    texts = ["1e999", "-1e999", "1e-999", " +.5 ", "5.", "-0", "nan", "+inf", "-Infinity"]
    assert_same(run_plain(server, "ParseNumber", [texts], dtype=dtype), np.array([float(t) for t in texts], dtype))


def test_float32_is_rounded_once(server):
    just_past_halfway = "16777217.0000000001"
    assert run_plain(server, "ParseNumber", [[just_past_halfway]], dtype="float32").tolist() == [2**24 + 2]


@pytest.mark.parametrize("dtype", ["int32", "int64", "float32", "float64"])
def test_empty_fields_take_the_default(server, dtype):
    got = run_plain(server, "ParseNumber", [["", "4", " \t"]], dtype=dtype, default_value=-3)
    assert_same(got, np.array([-3, 4, -3], dtype))
