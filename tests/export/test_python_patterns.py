"""Python's patterns, translated and run by the engine, against `re`."""

import random
import re
import sys

import pytest
from tensord._engine.operator import run_operator
from tensord._graph.patterns import WHITE_SPACE, to_re2, to_re2_test, whole_word_test
from tensord.errors import ExportError

ALPHABET = "aaabAkK\u212a\u017f\u0130\u00e9\u00b2\u0663\u0301_1.'  \n\x1c\u00a0\U0001f600"
RANDOM = random.Random(1)
TEXTS = ["".join(RANDOM.choices(ALPHABET, k=RANDOM.randrange(9))) for _ in range(600)]
FINDS = [
    r"(?u)\b\w\w+\b",
    r"\b\w+\b",
    r"\b(\w{2,})\b",
    r"\w+\b",
    r"\d\s\b(\w+)\b",
    r"\S+",
    r"[^\W\d_]+",
    r"[\w']+",
    r"[\D\s]",
    r"[^\S\n]+",
    r"\W\w*?a",
    r"a.?",
    r"(?s)a.",
    r"(?i)[a-k]+",
    r"(?i)s|i\w",
    r"(?i)[^k]",
    r"(?ai)k\w",
    r"(?i:a)b",
    r".a|.[Aa]",
    r"(?a)\b\w\b",
    r"(?m)^.+$",
    r"^\s+|\s+$",
    r"\w\Z",
    r"(?:a|ab)(?:b|\.){1,2}",
    r"(a|b)+",
    r"[\]\-^.]",
    r"a{2}|b{,2}1",
    r"(?:a{1}?)+",
    r"[^\s\S]",
]
TESTS = [*FINDS[:6], r"a$", r"^\w*$", r"\ba\b", r"\ba+\b|\bb\b", r"(a|b$)", r"\b(?:a|1)"]


def run(operator, texts, pattern):
    return run_operator(operator, {"x": texts}, {"pattern": pattern})["output"].tolist()


@pytest.mark.parametrize("pattern", FINDS)
def test_finds_the_same(pattern):
    assert run("RegexFindAll", TEXTS, to_re2(pattern)) == [re.findall(pattern, text) for text in TEXTS]


@pytest.mark.parametrize("pattern", TESTS)
def test_holds_for_the_same(pattern):
    for method in ("search", "match", "fullmatch"):
        expected = [bool(getattr(re, method)(pattern, text, re.IGNORECASE)) for text in TEXTS]
        assert run("RegexFullMatch", TEXTS, to_re2_test(pattern, re.IGNORECASE, method)) == expected


def test_classes_on_every_assigned_character():
    text = "".join(filter(lambda c: c.isprintable() or c.isspace(), map(chr, range(sys.maxunicode + 1))))
    for pattern in (r"\w+", r"\d+", r"[^\W\d]+"):
        assert run("RegexFindAll", [text], to_re2(pattern)) == [re.findall(pattern, text)]
    assert run("RegexFindAll", [text], WHITE_SPACE) == [list(filter(str.isspace, text))]


def test_default_tokens_are_one_class():
    assert to_re2(r"(?u)\b\w\w+\b") == r"[\pL\pN_]{2,}"


def test_whole_words():
    assert whole_word_test(r"\b[a-z]{3,}\b") == "[a-z]{3,}"
    assert [whole_word_test(pattern) for pattern in (r"\b[a-z']+\b", r"\ba*\b", r"\b^a\b", r"\ba+")] == [None] * 4


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("a(?=b)", "look-ahead"),
        (r"(a)\1", "back-references"),
        ("a$", "last line feed"),
        (r"\ba", "knows Unicode"),
        (r"a|\b\w+", "knows Unicode"),
        (r"\Ba", r"\\B"),
        ("(a*)*", "can be empty"),
        ("a{1001}", "above 1000"),
        ("(", "not valid"),
    ],
)
def test_refuses(pattern, reason):
    with pytest.raises(ExportError, match=reason):
        to_re2(pattern)
