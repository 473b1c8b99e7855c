"""StringCase, UnicodeNormalize and StringLength against Python and scikit-learn."""

import itertools
import unicodedata

import numpy as np
import pytest
from sklearn.feature_extraction.text import strip_accents_ascii, strip_accents_unicode

from tests.support.features import random_split, random_words, run_plain
from tests.support.formats import NPY, run_op, to_npy
from tests.support.tensors import Ragged, assert_same

KNOWN = [c for c in map(chr, range(0x110000)) if unicodedata.category(c) not in ("Cn", "Cs", "Co")]
FORMS = ["NFC", "NFD", "NFKC", "NFKD"]
MARKED = "ae<\u0338\u0301\u0323\u0345\u0344é\u1100\u1161\u11a7\u11a8가\u0b47\u0b3e\u0f73\u212b\ufdfa\uff76\uff9eﬁ"


def strings(server, op, texts, **args):
    return server.post("/v1/run", {"op": op, "inputs": [texts], "args": args}).ok().json()["outputs"]["output"]["data"]


def differences(texts, got, reference):
    return [text for text, result in zip(texts, got, strict=True) if result != reference(text)]


@pytest.mark.parametrize("mode", ["lower", "upper"])
def test_case_of_every_code_point(server, mode):
    """A later Unicode may give a letter a partner that this Python does not know."""
    got = strings(server, "StringCase", KNOWN, mode=mode)
    known = set(KNOWN)
    pairs = [(text, result) for text, result in zip(KNOWN, got, strict=True) if known.issuperset(result)]
    assert len(pairs) > len(KNOWN) - 20
    assert [text for text, result in pairs if result != getattr(text, mode)()] == []


@pytest.mark.parametrize("mode", ["lower", "upper"])
def test_case_in_context(server, rng, mode):
    texts = ["".join(letters) for letters in itertools.product("Σa'.\u0345\u02b0\u0301 1Ω", repeat=4)]
    texts += random_words(rng, 200, "AZaz@[`{ΣßİıǅΐﬃÉ日 ") + random_words(rng, 10, "ΣΐΩ日𐐀", 3000)
    texts += ["AΣ" + "\u0301" * 3000 + end for end in ("", "b")] + ["aZ" * 70_000, "ΐ" * 70_000]
    assert differences(texts, strings(server, "StringCase", texts, mode=mode), getattr(str, mode)) == []
    got = strings(server, "StringCase", texts, mode=mode, ascii=True)
    assert differences(texts, got, lambda text: getattr(text.encode(), mode)().decode()) == []


@pytest.mark.parametrize("form", FORMS)
def test_normal_forms(server, rng, form):
    texts = KNOWN + [unicodedata.normalize("NFD", c) for c in KNOWN if not unicodedata.is_normalized("NFD", c)]
    texts += random_words(rng, 500, MARKED, 8) + random_words(rng, 20, MARKED[3:], 3000)
    texts += ["a" * size + "\u0301" for size in range(1020, 1028)] + ["a" + "\u0301\u0323" * 1000, "\ufdfa" * 2000]
    got = strings(server, "UnicodeNormalize", texts, form=form)
    assert differences(texts, got, lambda text: unicodedata.normalize(form, text)) == []


@pytest.mark.parametrize(("drop", "strip"), [("combining", strip_accents_unicode), ("non_ascii", strip_accents_ascii)])
def test_strip_accents(server, rng, drop, strip):
    texts = ["".join(KNOWN[i : i + 100]) for i in range(0, len(KNOWN), 100)] + random_words(rng, 200, MARKED)
    assert differences(texts, strings(server, "UnicodeNormalize", texts, form="NFKD", drop=drop), strip) == []


def test_an_endless_run_of_marks_is_refused(server):
    body = {"op": "UnicodeNormalize", "inputs": [["a", "a" + "\u0301\u0323" * 100_000]]}
    server.post("/v1/run", body).refused(422, mentions=["row 1", "combining marks"])


@pytest.mark.parametrize("mode", ["lower", "upper"])
def test_case_of_a_letter_at_every_place(server, mode):
    texts = ["a" * at + letter + "Z" * after for at in range(135) for letter in "éЖ日ẞ" for after in (0, 1, 17, 70)]
    assert differences(texts, strings(server, "StringCase", texts, mode=mode), getattr(str, mode)) == []


def test_length(server, rng):
    x = random_split(rng, np.array(random_words(rng, 200, "aaaaaaé日𐐀", 20)))
    for unit, want in ("chars", np.char.str_len(x.rows)), ("bytes", np.char.str_len(np.char.encode(x.rows))):
        assert_same(run_op(server, "StringLength", {"x": x}, {"unit": unit}), Ragged(want.astype(np.int64), x.lengths))
    assert run_plain(server, "StringLength", [["a" + "𐐀" * 50_000]]).tolist() == [50_001]


@pytest.mark.parametrize("bad", [b"\xff", b"12345678\xc3", b"\xed\xa0\x80", b"\xc0\x80"])
@pytest.mark.parametrize(
    "op",
    [
        "StringCase",
        "UnicodeNormalize",
        "StringLength",
        "RegexFullMatch?pattern=a",
        "RegexFindAll?pattern=[a]",
        "RegexExtract?pattern=zebra",
        "RegexReplace?pattern=a&rewrite=b",
    ],
)
def test_text_that_is_not_utf8_is_refused(server, op, bad):
    reply = server.post(f"/v1/ops/{op}", to_npy(np.array([b"ok", bad])), NPY)
    reply.refused(422, mentions=["row 1", "not UTF-8"])


@pytest.mark.parametrize(
    "piece", [b"\xc2\x80", b"\xdf\xbf", b"\xc3", b"\xa9", b"\xc1\xbf", b"\xc3\xc3\xa9", b"\xe2\x82\xac"]
)
def test_characters_are_checked_at_every_place_of_a_block(server, piece):
    for before in [*range(5), *range(12, 34), 62, 63, 95, 109, 126, 127]:
        for after in b"", b"b", "é".encode() * 9:
            text = b"a" * before + piece + after
            reply = server.post("/v1/ops/StringLength?unit=chars", to_npy(np.array([text])), NPY, "application/json")
            try:
                want = len(text.decode())
            except UnicodeDecodeError:
                reply.refused(422, mentions=["not UTF-8"])
            else:
                assert reply.ok().json()["outputs"]["output"]["data"] == [want]
