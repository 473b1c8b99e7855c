"""CharNGrams against scikit-learn."""

import sys

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from tests.support.features import ragged, send
from tests.support.formats import run_op
from tests.support.tensors import assert_same

WHITE = list(filter(str.isspace, map(chr, range(sys.maxunicode + 1))))


@pytest.mark.parametrize("analyzer", ["char", "char_wb"])
@pytest.mark.parametrize(("min_n", "max_n"), [(1, 1), (1, 3), (3, 3), (4, 6), (2, 50)])
def test_equals_the_analyzer(server, rng, analyzer, min_n, max_n):
    alphabet = list("abcd\u00e9\u20ac\U0001f600\u200b  \t\u3000")
    texts = ["".join(rng.choice(alphabet, rng.integers(14))) for _ in range(100)]
    texts += ["", " ", "\n\n", *(f"a{white}b{white}{white}c" for white in WHITE)]
    analyze = CountVectorizer(analyzer=analyzer, lowercase=False, ngram_range=(min_n, max_n)).build_analyzer()
    args = {"min_n": min_n, "max_n": max_n, "within_words": analyzer == "char_wb"}
    assert_same(run_op(server, "CharNGrams", {"x": np.array(texts)}, args), ragged(list(map(analyze, texts)), str))


def test_refusals(server):
    send(server, "CharNGrams", [["a"]], {"min_n": 3, "max_n": 2}).refused(422, mentions="max_n")
    send(server, "CharNGrams", [["a" * 200_000]], {"max_n": 200_000}).refused(413)
    send(server, "CharNGrams", [["a" * 200_000]], {"min_n": 100_000}).refused(413)
