"""Case, patterns and concatenation against TensorFlow and ONNX Runtime."""

import numpy as np
import pytest

from tests.heavy.reference.onnx_node import run_onnx
from tests.support.features import random_words
from tests.support.formats import run_op
from tests.support.tensors import assert_same

PATTERNS = ["", "a*", "a*?", "[[:punct:]]", r"\pL{2,}", r"\b", "$", r"(?i)é|(A)+", r"(\w+) (\w+)", r"(a*)*", r"\s+"]


@pytest.fixture
def x(rng):
    return np.array(random_words(rng, 200, "aaAb1 !.\néÉ日", 4) + random_words(rng, 100, "aaAb1 !.\néÉ日"))


def decoded(tensor):
    return np.array([text.decode() for text in tensor.numpy()])


@pytest.mark.parametrize("mode", ["lower", "upper"])
def test_ascii_case(server, tf, x, mode):
    got = run_op(server, "StringCase", {"x": x}, {"mode": mode, "ascii": True})
    assert_same(got, decoded(getattr(tf.strings, mode)(x)))


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("replace_global", [False, True])
def test_replace(server, tf, x, pattern, replace_global):
    for rewrite in "", "-", r"<\1\\\0>" if "(" in pattern else r"\0\0":
        args = {"pattern": pattern, "rewrite": rewrite, "replace_global": replace_global}
        assert_same(run_op(server, "RegexReplace", {"x": x}, args), decoded(tf.strings.regex_replace(x, **args)))


@pytest.mark.parametrize("pattern", PATTERNS[1:])
def test_full_match(server, tf, x, pattern):
    got = run_op(server, "RegexFullMatch", {"x": x}, {"pattern": pattern})
    assert_same(got, tf.strings.regex_full_match(x, pattern).numpy())
    assert_same(got, run_onnx("RegexFullMatch", x.astype(object), pattern=pattern))


def test_concat(server, x):
    x0, x1 = x[:20].reshape(20, 1), x[-15:]
    want = run_onnx("StringConcat", x0.astype(object), x1.astype(object)).astype(str)
    assert_same(run_op(server, "StringConcat", {"x0": x0, "x1": x1}), want)
