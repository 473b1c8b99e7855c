"""StringConcat, StringFind, StringJoin, NGrams and AsString against NumPy, Python and scikit-learn."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from tests.support.features import ragged, random_split, random_words, run_plain, send
from tests.support.formats import run_op
from tests.support.tensors import Ragged, assert_same, random_tensor


@pytest.mark.parametrize("shapes", [((6,), ()), ((), (6,)), ((3, 1), (4,)), ((2, 3), (2, 3)), ((0, 2), (2,))])
def test_concat_broadcasts(server, rng, shapes):
    x0, x1 = (np.array(random_words(rng, int(np.prod(shape))), str).reshape(shape) for shape in shapes)
    assert_same(run_op(server, "StringConcat", {"x0": x0, "x1": x1}), np.char.add(x0, x1))


def test_concat_keeps_lengths(server, rng):
    x = random_split(rng, np.array(random_words(rng, 50)))
    got = run_op(server, "StringConcat", {"x0": np.array("id="), "x1": x})
    assert_same(got, Ragged(np.char.add("id=", x.rows), x.lengths))


@pytest.mark.parametrize("separator", ["", " ", "é, "])
def test_join(server, rng, separator):
    words = np.array(random_words(rng, 60, longest=9))
    x, dense = random_split(rng, words), words.reshape(12, 5)
    for given, rows in (x, x.sequences()), (dense, dense):
        got = run_op(server, "StringJoin", {"x": given}, {"separator": separator})
        assert_same(got, np.array([separator.join(row) for row in rows]))


@pytest.mark.parametrize(("min_n", "max_n"), [(1, 1), (1, 2), (2, 2), (2, 4), (3, 50)])
def test_ngrams(server, rng, min_n, max_n):
    x = random_split(rng, np.array(random_words(rng, 60, longest=4)))
    vectorizer = CountVectorizer(tokenizer=list, lowercase=False, token_pattern=None, ngram_range=(min_n, max_n))
    want = [vectorizer.build_analyzer()(row.tolist()) for row in x.sequences()]
    assert_same(run_op(server, "NGrams", {"x": x}, {"min_n": min_n, "max_n": max_n}), ragged(want, str))


def test_ngrams_of_dense_rows_with_a_separator(server):
    got = run_plain(server, "NGrams", [[["a", "", "c"]]], min_n=2, separator="--")
    assert_same(got, ragged([["a--", "--c"]], str))


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "int64", "uint64"])
def test_as_string(server, rng, dtype):
    x = random_tensor(rng, dtype, (20, 5)).copy()
    x[0, :3] = np.iinfo(dtype).min, np.iinfo(dtype).max, 0
    assert_same(run_op(server, "AsString", {"x": x}), x.astype(str))


def test_refusals(server):
    send(server, "NGrams", [[["a"]]], {"min_n": 3, "max_n": 2}).refused(422, mentions="max_n")
    send(server, "StringJoin", [["a", "b"]], {}).refused(422, mentions="flat list")
    send(server, "StringJoin", [[[["a"]]]], {}).refused(422, mentions="rank 3")


def test_results_that_outgrow_memory_are_refused(server):
    words, long = ["a"] * 100_000, "b" * 200_000
    send(server, "NGrams", [[words]], {"max_n": 100_000}).refused(413)
    send(server, "NGrams", [[words]], {"min_n": 50_000}).refused(413)
    send(server, "StringJoin", [[words]], {"separator": long}).refused(413)
    send(server, "StringConcat", [words, long], {}).refused(413)


def test_find_counts_characters_and_broadcasts(server, rng):
    texts, parts = ["", "a", "café noir", "日本語 noir", "aab"], ["", "a", "noir", "é n", "ab", "aabb"]
    got = run_op(server, "StringFind", {"x0": np.array(texts)[:, None], "x1": np.array(parts)})
    assert_same(got, np.array([[text.find(part) for part in parts] for text in texts]))
    x = random_split(rng, np.array(random_words(rng, 50)))
    got = run_op(server, "StringFind", {"x0": x, "x1": np.array("a")})
    assert_same(got, Ragged(np.char.find(x.rows, "a"), x.lengths))
