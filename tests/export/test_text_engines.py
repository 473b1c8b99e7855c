"""`.str` of each dtype against pandas, a row at a time, on seeded patterns and odd text."""

import os
import random
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import tensord

from tests.support.export import exported

pytestmark = pytest.mark.filterwarnings("ignore")

DTYPES = ["str", "object", "string[python]", "string[pyarrow]", "category", pd.ArrowDtype(pa.string())]
ATOMS = [*"aab0ikß .", r"\d", r"\w", r"\s", r"\W", "[[:digit:]]", "[^a]", "[Aa]", "[a-k]", r"\pL", "(a|0)", "İ"]
ANCHORS = ["^", "$", r"\b", r"\Z", "|"]
TEXTS = [
    "",
    "007",
    "12345",
    "İzmir",
    "a\n",
    "0 0",
    " a  b ",
    "\u212a\u017f",
    "ßẞ",
    "٣²",
    "A",
    "aA",
    "\x0b\x1c",
    "ǅ",
    "d]",
]
ROUNDS = int(os.environ.get("TEST_PATTERN_ROUNDS", "5"))


def column(texts, dtype):
    return pd.DataFrame({"x": pd.Series(texts, dtype=dtype)})


def plain(value):
    if isinstance(value, list):
        return value
    return None if pd.isna(value) or value == "\uffff" else value


def refused_rows(use, dtype, texts=TEXTS):
    """Every row that is not refused must have pandas' value."""
    pipeline = exported(lambda frame: {"y": use(frame.x.str)}, column(["Oslo", "Rome"], dtype))
    refused = []
    for text in texts:
        try:
            [got] = pipeline.run({"x": np.array([text], object)})["y"].tolist()
        except tensord.TensordError:
            refused.append(text)
            continue
        assert plain(got) == plain(use(column([text], dtype).x.str).iloc[0]), text
    return refused


USES = {
    "posix class": lambda s: s.contains("^[[:digit:]]{5}"),
    "dotted capital": lambda s: s.contains("izmir", case=False),
    "plain text without case": lambda s: s.contains("SS", case=False, regex=False),
    "anchored count": lambda s: s.count("^0"),
    "empty count": lambda s: s.count("0*"),
    "count of groups": lambda s: s.count("(0)(0|7)"),
    "empty replace": lambda s: s.replace("0*", "-", regex=True),
    "line end": lambda s: s.replace(r"([a7])$", r"<\1>", regex=True),
    "template": lambda s: s.replace(r"(?P<n>0)", r"\g<n>\t\g<0>\\", regex=True),
    "escape in a plain replacement": lambda s: s.replace("A", r"\n", case=False),
    "cases in branches": lambda s: s.count("a0|[Aa]"),
    "words": lambda s: s.split(),
}


@pytest.mark.parametrize("dtype", [DTYPES[0], DTYPES[1], DTYPES[-1]], ids=str)
@pytest.mark.parametrize("name", USES)
def test_gives_the_value_of_the_engine_that_pandas_uses(name, dtype):
    try:
        USES[name](column(["a"], dtype).x.str)
    except (NotImplementedError, pa.ArrowInvalid):
        pytest.skip("this pandas cannot do it")
    if name == "words" and column(["a  "], dtype).x.str.split()[0] == ["a", "", ""]:
        pytest.skip("this pyarrow splits spaces at the end twice, so the proof refuses the export")
    assert refused_rows(USES[name], dtype) == []


@pytest.mark.parametrize("name", ["isdigit", "islower"])
def test_tests_of_characters(name):
    assert refused_rows(lambda s: getattr(s, name)(), "str", [*TEXTS, "½", "ª"]) == []


def test_a_row_whose_value_depends_on_its_batch_is_refused():
    def count(s):
        return s.count(r"^\d")

    if count(column(["007"], "str").x.str)[0] == count(column(["007", "é"], "str").x.str)[0]:
        pytest.skip("this pandas has one engine for it")
    with pytest.raises(tensord.ExportError, match=r"astype\(object\)"):
        exported(lambda frame: {"y": count(frame.x.str)}, column(["007", "a"], "str"))


def random_use(chance):
    parts = [
        chance.choice(ATOMS) + chance.choice(["", "", "", "+", "*", "?", "{,2}"]) for _ in range(chance.randint(1, 3))
    ]
    for _ in range(chance.randrange(3)):
        parts.insert(chance.choice([0, 1, len(parts)]), chance.choice(ANCHORS))
    pattern, case, flags = "".join(parts), chance.random() < 0.7, chance.choice([0, 0, 0, re.MULTILINE])
    name = chance.choice(["contains", "match", "fullmatch", "count", "replace", "replace"])
    if name == "count":
        return name, (pattern,), {"flags": flags}
    if name == "replace":
        return name, (pattern, "-"), {"n": chance.choice([-1, -1, 1]), "case": case, "flags": flags, "regex": True}
    return name, (pattern,), {"case": case, "flags": flags}


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_random_patterns(dtype):
    chance, compared = random.Random(str(dtype)), 0
    for _ in range(ROUNDS):
        name, args, options = random_use(chance)
        texts = TEXTS + ["".join(chance.choices("aab0 \nAkİ\u0131é", k=chance.randrange(6))) for _ in range(15)]

        def use(s, name=name, args=args, options=options):
            return getattr(s, name)(*args, **options)

        try:
            for text in "a", "é\n":
                use(column([text], dtype).x.str)
        except (re.error, ValueError, NotImplementedError):
            continue
        print(name, args, options)
        try:
            compared += len(texts) - len(refused_rows(use, dtype, texts))
        except tensord.ExportError as error:
            assert re.search("RE2 has no|n=1|astype|prefers an empty|not valid", str(error))  # noqa: PT017
    assert compared >= 5 * ROUNDS
