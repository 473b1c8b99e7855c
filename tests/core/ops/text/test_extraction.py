"""RegexExtract, Substring and UrlDecode against Python's re, slices and urllib."""

import re
from urllib.parse import unquote, unquote_plus

import numpy as np
import pytest

from tests.support.formats import from_json, run_op
from tests.support.tensors import Ragged, assert_same

PIECES = [*"ab1 7-_=&\n\0é東😀\u0301\ufffd", "ab", "q=", "2024"]


def texts(rng, pieces, count=400, longest=30):
    return [
        "".join(pieces[i] for i in rng.integers(len(pieces), size=size)) for size in rng.integers(longest, size=count)
    ]


def outputs(server, op, x, **args):
    body = {"args": args, "inputs": {"x": {"dtype": "string", "data": x}}}
    return {name: tensor["data"] for name, tensor in server.post(f"/v1/ops/{op}", body).ok().json()["outputs"].items()}


@pytest.mark.parametrize(
    "pattern",
    [
        r"\d+",
        r"(\d+)",
        r"([^ab]{2,})",
        r"(a)|(b)",
        r"(?:a)",
        r"(a)(b)?",
        r"q=([^&]*)",
        r"a(\d|_)",
        r"^(.)(.)",
        r"(\d+?)(-|(_))?",
        r"(?i)(?P<word>A+)\b",
        r"x*",
        r"(?s)a\B(.*)",
        r"(?s)\B(.+)",
        r"()",
        "(.)?" * 14,
    ],
)
def test_each_group_equals_re_search(server, rng, pattern):
    x = texts(rng, PIECES)
    compiled = re.compile(pattern, re.ASCII)
    matches = [compiled.search(text) for text in x]
    for args in {}, *({"group": group} for group in range(compiled.groups + 1)):
        want = [match and match[args.get("group", min(compiled.groups, 1))] for match in matches]
        assert outputs(server, "RegexExtract", x, pattern=pattern, default_value="∅", **args) == {
            "output": ["∅" if text is None else text for text in want],
            "found": [text is not None for text in want],
        }


def test_text_that_a_pattern_needs(server, rng):
    """A string that lacks it is not searched, so no optional part may be taken for it."""
    parts = [*"aaabb1é.|", "ab", r"\x61", r"\141", r"\.", r"\d", "[ab]", "(ab)", "(a|1)", "(?:b)", "(?i:A)"]
    repeats = ["", "", "", "", "?", "*", "+", "{2}", "{0}", "{0,1}", "+?"]
    x = texts(rng, "aab1é.", 40, 7) + texts(rng, [*"aab1é.", "-" * 9], 40, 12)
    for size in rng.integers(1, 5, 150):
        chosen = [parts[i] for i in rng.integers(len(parts), size=size)]
        pattern = "".join(part + ("" if part == "|" else repeats[rng.integers(len(repeats))]) for part in chosen)
        pattern = pattern if rng.random() < 0.9 else "(?i)" + pattern.replace("b", "B")
        found = outputs(server, "RegexExtract", x, pattern=pattern, group=0)["found"]
        assert found == [bool(re.search(pattern, text)) for text in x], pattern
        whole = outputs(server, "RegexFullMatch", x, pattern=pattern)["output"]
        assert whole == [bool(re.fullmatch(pattern, text)) for text in x], pattern


def test_both_outputs_keep_the_lengths(server):
    body = {"args": {"pattern": "b"}, "inputs": {"x": [["ab", "c"], [], ["b"]]}}
    got = server.post("/v1/ops/RegexExtract", body).ok().json()["outputs"]
    lengths = np.array([2, 0, 1])
    assert_same(from_json(got["output"]), Ragged(np.array(["b", "", "b"]), lengths))
    assert_same(from_json(got["found"]), Ragged(np.array([True, False, True]), lengths))


@pytest.mark.parametrize(("pattern", "group"), [("(a)", 2), ("[a-z]+", 1), ("([a-z]+)", 2), ("a", -1)])
def test_a_group_that_the_pattern_lacks(server, pattern, group):
    reply = server.post("/v1/ops/RegexExtract", {"args": {"pattern": pattern, "group": group}, "inputs": {"x": ["a"]}})
    reply.refused(422, mentions=["group"])


def test_a_late_group_of_many_limits_the_text(server):
    args = {"pattern": "(.)" * 500, "group": 500}
    assert outputs(server, "RegexExtract", ["a" * 9], **args)["found"] == [False]
    reply = server.post("/v1/ops/RegexExtract", {"args": args, "inputs": {"x": ["a" * 4000]}})
    reply.refused(422, mentions=["simplify the pattern"])


def test_substring_equals_a_slice(server, rng):
    x = texts(rng, PIECES, 60) + texts(rng, "abc", 20)
    positions = [None, -(2**63), -30, -17, -9, -8, -1, 0, 1, 8, 9, 17, 30, 2**63 - 1]
    for start in positions:
        for end in positions:
            args = {name: value for name, value in (("start", start), ("end", end)) if value is not None}
            assert outputs(server, "Substring", x, **args)["output"] == [text[start:end] for text in x], args


@pytest.mark.parametrize(("plus", "reference"), [(False, unquote), (True, unquote_plus)])
def test_url_decode_equals_urllib(server, rng, plus, reference):
    edges = bytes.fromhex("00 25 2b 7f 80 8f 90 9f a0 bf c0 c1 c2 df e0 e1 ec ed ee ef f0 f1 f3 f4 f5 ff")
    escapes = [f"%{byte:02x}" for byte in edges] + [f"%{byte:02X}" for byte in edges]
    x = texts(rng, escapes, 4000, 9) + texts(rng, [*escapes, *"%%%++4aFgé😀", "%F0%9F%98%80", "%e2%82"], 2000, 12)
    x.append("a%F0%9F%98%80+" * 20_000)
    assert outputs(server, "UrlDecode", x, plus=plus)["output"] == [reference(text) for text in x]


@pytest.mark.parametrize(("op", "args", "want"), [("Substring", {"start": -2}, "41"), ("UrlDecode", {}, "A")])
def test_ragged_input_keeps_its_lengths(server, op, args, want):
    lengths = np.array([2, 0, 1])
    got = run_op(server, op, {"x": Ragged(np.array(["%41"] * 3), lengths)}, args)
    assert_same(got, Ragged(np.array([want] * 3), lengths))
