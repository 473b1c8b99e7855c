"""The operators that take a pattern, against Python's re and scikit-learn."""

import re
import unicodedata

import numpy as np
import pyarrow.compute as pc
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from tests.support.features import ragged, random_words, run_plain, send
from tests.support.program import python, sanitizer_variables
from tests.support.tensors import assert_same
from tests.support.timeouts import assert_runs_out_of_time, given_enough_time

LETTERS = "aaabb1 ]-_.\né日"
CLASS_RUNS = [r"\w+", r"\W", r"\d", r"\S{2,}", r"[ab]{3,}", r"[^a]+", r"[a\]é]+", r"[^é\n]", r"[b-é]{2,}"]
OTHERS = [r"[]a]+", r"[ab]+?", r"[a][b]", r"[ab]{2}", r"a|ab|é.", r"\b\w\w+\b", r"(?i)A(B)?", r"(a+)b", r"(?m)^."]
MAY_BE_EMPTY = ["", r"a*", r"[aé]*", r"(a)?b?", r"\b", r"(?m)^", r"a|\b"]


@pytest.fixture
def texts(rng):
    return ["", *random_words(rng, 150, LETTERS, 4), *random_words(rng, 50, LETTERS)]


@pytest.mark.parametrize("pattern", CLASS_RUNS + OTHERS + MAY_BE_EMPTY)
def test_find_all_and_full_match(server, texts, pattern):
    compiled = re.compile(pattern, re.ASCII)
    want = ragged([compiled.findall(text) for text in texts], str)
    assert_same(run_plain(server, "RegexFindAll", [texts], pattern=pattern), want)
    want = np.array([bool(compiled.fullmatch(text)) for text in texts])
    assert_same(run_plain(server, "RegexFullMatch", [texts], pattern=pattern), want)


@pytest.mark.parametrize("pattern", CLASS_RUNS + OTHERS)
def test_replace(server, texts, pattern):
    compiled = re.compile(pattern, re.ASCII)
    for rewrite, everywhere in ("", True), ("é", False), (rf"<\{compiled.groups}\\\0>", True):
        template = rewrite.replace(r"\0", r"\g<0>")
        want = np.array([compiled.sub(template, text, count=0 if everywhere else 1) for text in texts])
        got = run_plain(server, "RegexReplace", [texts], pattern=pattern, rewrite=rewrite, replace_global=everywhere)
        assert_same(got, want)


@pytest.mark.parametrize("pattern", [r"[[:punct:]]", r"[^[:alpha:]1]+", r"[+-[:alpha:]]", r"\pL{2,}", r"\P{Han}+"])
def test_the_table_for_a_class_finds_what_re2_does(server, texts, pattern):
    texts = [*texts, "a" * 70_000 + "é b.", " " * 70_000 + "éb."]
    got, want = (run_plain(server, "RegexFindAll", [texts], pattern=p) for p in (pattern, f"(?:{pattern})"))
    assert got.lengths.tolist() == want.lengths.tolist()
    assert got.rows.tolist() == want.rows.tolist()


LITERALS = ["a", "ab", "aab", "aaba", "é", "日a", r"\.", r"\-_", r"a\ ", r"\]", "(?:b1)", "a\n"]
NEARLY_LITERALS = ["ab*", "(?:ab)?", "(?:a)b", "a.", r"a\b", r"a\\C*", r"\x61", "a{2}", "(?:a|b)", "é+"]
AT_EDGES = [r"^[aé ]+|[aé ]+$", r"^\s+", r"[ab]+$", r"^[a]+|[b]+$", r"^[a]+$", r"[^a]*", r"[ab1]*", r"[ab]*?1"]


@pytest.mark.parametrize("pattern", LITERALS + NEARLY_LITERALS + AT_EDGES)
def test_forms_that_need_no_re2(server, rng, texts, pattern):
    texts = [*texts, "a\\", "aaba", *("".join(rng.choice(list(LETTERS), size)) for size in range(14, 80))]
    compiled = re.compile(pattern.replace("$", r"\Z"), re.ASCII)
    got = run_plain(server, "RegexReplace", [texts], pattern=pattern, rewrite=r"<\0>", every_empty=True)
    assert got.tolist() == [compiled.sub(r"<\g<0>>", text) for text in texts]
    for before, after in ("", ""), ("(?s:.*)", ""), ("", "(?s:.*)"), ("(?s:.*)", "(?s:.*)"):
        whole = re.compile(before + compiled.pattern + after, re.ASCII)
        for anything in "(?s:.*)", r"\C*":
            written = (before and anything) + pattern + (after and anything)
            got = run_plain(server, "RegexFullMatch", [texts], pattern=written)
            assert got.tolist() == [bool(whole.fullmatch(text)) for text in texts], written
    got = run_plain(server, "RegexReplace", [texts], pattern=f"(?s:.*)(?:{pattern})", rewrite="", replace_global=False)
    assert got.tolist() == [re.sub(f"(?s:.*)(?:{compiled.pattern})", "", t, count=1, flags=re.ASCII) for t in texts]


@pytest.mark.parametrize("pattern", ["ab", "(?:ab)(?s:.*)", "é", "[ab]+", "a.?b"])
def test_strings_that_lie_end_to_end_are_still_apart(rng, pattern):
    import tensord._engine

    texts = [str(text) for text in rng.choice(["a", "b", "", "1", "ba", "b1a"], 1000)]
    texts[200], texts[500], texts[700] = "ab", "é", "1" * 200 + "ab"
    compiled, column = re.compile(pattern), np.array(texts, object)

    def run(op, x=column, **args):
        return tensord._engine.run_operator(op, {"x": x}, {"pattern": pattern, **args})["output"].tolist()

    assert run("RegexFullMatch") == [bool(compiled.fullmatch(text)) for text in texts]
    assert run("RegexReplace", rewrite="-") == [compiled.sub("-", text) for text in texts]
    for rest in b"b", "é".encode() * 20:
        for halves in [b"\xc3", b"\xa9"], [b"\xc3", b"", b"\xa9"]:
            with pytest.raises(tensord.TensordError, match=r"row 1: .* not UTF-8"):
                run("RegexFullMatch", np.array([b"a", *halves, rest], object))


def test_code_points_in_braces_are_no_repeats(server):
    pattern = r"[\x{2000}-\x{2009}\x{2028}\x{3000}]+"
    got = run_plain(server, "RegexReplace", [["a\u2003\u3000b"]], pattern=pattern, rewrite="_")
    assert got.tolist() == ["a_b"]


def test_default_tokens_of_scikit_learn(server):
    known = [c for c in map(chr, range(1, 0x20000)) if unicodedata.ucd_3_2_0.category(c) not in ("Cn", "Cs", "Co")]
    texts = [" ".join(f"a{c}" for c in known[i : i + 100]) for i in range(0, len(known), 100)]
    want = ragged(list(map(CountVectorizer().build_tokenizer(), texts)), str)
    assert_same(run_plain(server, "RegexFindAll", [texts], pattern=r"[\pL\pN_]{2,}"), want)


@pytest.mark.parametrize(
    ("op", "args", "mentions"),
    [
        ("RegexFullMatch", {"pattern": "(?=a)"}, "RE2"),
        ("RegexFullMatch", {"pattern": "[b-a]+"}, "range"),
        ("RegexFullMatch", {"pattern": "a" * 20_000}, "20000 bytes"),
        ("RegexFullMatch", {"pattern": r"\pL" * 65}, "65 Unicode classes"),
        ("RegexFullMatch", {"pattern": "a{0,1000}" * 3}, "3000 repeats"),
        ("RegexFullMatch", {"pattern": "a?" * 3000 + "b"}, "3000 repeats"),
        ("RegexFullMatch", {"pattern": r"\pL{1000}"}, "too large"),
        ("RegexFindAll", {"pattern": "(a)(b)"}, "2 groups"),
        ("RegexFindAll", {"pattern": "a*?"}, "row 1"),
        ("RegexReplace", {"pattern": "(a)", "rewrite": r"\2"}, "group 2"),
        ("RegexReplace", {"pattern": "a", "rewrite": "\\"}, "backslash"),
        ("RegexReplace", {"pattern": "a", "rewrite": r"\n"}, "backslash"),
    ],
)
def test_refusals(server, op, args, mentions):
    send(server, op, [["b", "a"]], args).refused(422, mentions=mentions)


def test_a_long_string_is_refused_for_a_large_pattern_only(server):
    texts = ["", "ab" * 50_000]
    send(server, "RegexFullMatch", [texts], {"pattern": ".*a.{999}"}).refused(422, mentions=["row 1", "100000 bytes"])
    assert run_plain(server, "RegexFullMatch", [texts], pattern=r"\pL+b").tolist() == [False, True]


def test_a_rewrite_cannot_outgrow_memory(start_server):
    server = start_server("--max-request-memory", "32MiB")
    send(server, "RegexReplace", [["a" * 100_000]], {"pattern": "", "rewrite": "b" * 100_000}).refused(413)


@pytest.mark.parametrize("pattern", [r"<[^>]*>|\s+", r"(?i)(?:<[^>]*>|A|a <|\bb|[|(])", r"(<[^>]*>|^a|b a|\s)"])
def test_a_branch_that_reads_to_the_end_does_so_once(server, pattern):
    """Read again for each match, this much text is refused. A lone < matches nothing, so `re` may skip its branch."""
    head, tail = "<i> x|(", "a < b " * 50_000
    quick = re.compile(pattern.replace("<[^>]*>", "<i>"))
    got = run_plain(server, "RegexReplace", [[head + tail, "a <b>"]], pattern=pattern, rewrite=rf"[\{quick.groups}]")
    template = rf"[\g<{quick.groups}>]"
    assert got.tolist() == [quick.sub(template, head + tail), re.sub(pattern, template, "a <b>")]
    want = ragged([quick.findall(head + tail)], str)
    assert_same(run_plain(server, "RegexFindAll", [[head + tail]], pattern=pattern), want)


def test_searches_that_each_read_to_the_end_are_refused(server):
    send(server, "RegexFindAll", [["", "a" * 300_000]], {"pattern": "a(?:a*b)?"}).refused(422, mentions="far ahead")


@given_enough_time(1)
def test_many_slow_strings_stop_at_the_deadline(start_server, timeout):
    body = {"op": "RegexFindAll", "inputs": [["a" * 3000] * 2000], "args": {"pattern": "a(?:a*b)?"}}
    assert_runs_out_of_time(start_server("--request-timeout", str(timeout)), body)


def test_small_patterns_are_charged_little(server):
    steps = [
        {"op": "RegexReplace", "inputs": ["x"], "args": {"pattern": rf"\s+{i}", "rewrite": "_"}, "outputs": [f"y{i}"]}
        for i in range(300)
    ]
    reply = server.post("/v1/run", {"inputs": {"x": ["a  7"]}, "steps": steps, "outputs": ["y7"]})
    assert reply.ok().json()["outputs"]["y7"]["data"] == ["a_"]


@pytest.mark.parametrize("pattern", MAY_BE_EMPTY)
def test_every_empty_match_is_replaced_as_in_python(server, texts, pattern):
    want = np.array([re.sub(pattern, "#", text, flags=re.ASCII) for text in texts])
    assert_same(run_plain(server, "RegexReplace", [texts], pattern=pattern, rewrite="#", every_empty=True), want)


@pytest.mark.parametrize("pattern", ["^a", "$", "(a)(b)?", r"\ba", "a*", "|a"])
def test_consume_finds_what_arrow_counts(server, texts, pattern):
    got = run_plain(server, "RegexFindAll", [texts], pattern=pattern, consume=True)
    assert got.lengths.tolist() == pc.count_substring_regex(texts, pattern).to_pylist()


FORK_BESIDE_A_PATTERN = """
import json, os, random, signal, threading, time, tensord
args = {"pattern": "(?s:.*)(?:free|win|cash).{0,30}(?:now|today)(?s:.*)"}
step = {"op": "RegexFullMatch", "inputs": ["x"], "args": args, "outputs": ["y"]}
with open("p.json", "w") as file:
    json.dump({"format": 1, "inputs": {"x": {"dtype": "string"}}, "steps": [step], "outputs": ["y"]}, file)
pipeline, chance = tensord.load("p.json"), random.Random(0)
texts = [" ".join(chance.choices("free win cash the a of to your call".split(), k=30)) for _ in range(2000)]
done = threading.Event()
def work():
    while not done.is_set():
        pipeline.run({"x": texts})
threading.Thread(target=work).start()
ends = set()
while len(ends) < 8 and not any(status for _, status in ends):
    time.sleep(0.005)
    if (pid := os.fork()) == 0:
        signal.alarm(50)
        os._exit(pipeline.run({"x": ["win now", *texts[:50]]})["y"].tolist() != [True] + [False] * 50)
    ends.add(os.waitpid(pid, 0))
done.set()
print({status for _, status in ends})
"""


@pytest.mark.skipif(bool(sanitizer_variables()), reason="a child may inherit a lock of the sanitizer's allocator")
def test_a_fork_beside_a_running_pattern(tmp_path):
    assert python(FORK_BESIDE_A_PATTERN, tmp_path) == "{0}\n"
