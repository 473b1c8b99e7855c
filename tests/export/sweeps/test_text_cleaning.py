"""Loops over words, addresses, and the functions that a vectorizer is given, against Python on hostile rows."""

import html
import re
import string
from urllib.parse import urlparse, urlsplit

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tests.support.export import check, exported
from tests.support.row_by_row import TAME_TEXTS, TEXTS, check_rows

STOP = frozenset({"the", "a", "c"})


def check_texts(function, texts=TEXTS, **options):
    check_rows(lambda d: d.x.apply(function), pd.DataFrame({"x": TAME_TEXTS}), pd.DataFrame({"x": texts}), **options)


def appends(s):
    kept = []
    for word in s.split():
        word = word.lower()
        if word in STOP:
            continue
        if word.isdigit():
            kept.append("#")
        else:
            kept.append(word[:3])
    return " ".join(kept)


def counts(s):
    digits, rest = len(s), ">"
    for ch in s:
        if ch.isnumeric():
            digits = digits + 2
            digits -= ch == "2"
        elif ch not in string.punctuation:
            rest += ch
            rest = rest + "." + s[0]
    return f"{digits}{rest}"


def breaks(s):
    seen, found = 0, None
    for word in s.split():
        seen += 1
        if word.islower():
            found = word
            break
    else:
        seen = -seen
    return f"{seen} {found}"


def returns(s):
    for word in s.split():
        for start in ("a", "M"):
            if word.startswith(start):
                return word + start
        if len(word) == 2:
            return "pair"
    return "none"


def reads_the_last(s):
    for word in s.split(" "):
        initial = word[0]
    return initial + word


@pytest.mark.parametrize("function", [appends, counts, breaks, returns, reads_the_last])
def test_loops_over_words_and_characters(function):
    check_texts(function)


CLEANERS = {
    "cases": lambda s: "|".join(w.title() + w.swapcase() + w.casefold() for w in s.split()) + string.capwords(s),
    "blanked": lambda s: "|".join(re.sub(r"\d+", "\t", re.sub("[^a-z0-9é]", " ", s)).split()),
    "contractions": lambda s: re.sub(r"\bo'neil\b|\ba\s", "<\\g<0>>", s) + re.sub(r"\b(a)-b\b", r"\1", s),
    "sub by a function": lambda s: re.sub(r"(\w)(a|aa)?", lambda m: m[1].upper() + (m.group(2) or s[:1]), s),
    "sub by a table": lambda s: re.sub(r"\b(the|a)\b", lambda m: {"the": "1", "a": "2"}[m.group(1)], s),
    "sub at an anchor": lambda s: re.sub(r"^\w+|,", lambda m: m.group().lower() * 2, s),
}


@pytest.mark.parametrize("name", CLEANERS)
def test_cleaners(name):
    check_texts(CLEANERS[name], [*TEXTS, "éo'neil o'neilé _o'neil ²a é_é a a-b a-b٣ _é_ a-b"])


def test_character_references():
    named = ["", "&amp;lt; &ampere; &notit; &notin; &notin &AMP &nope;", "& &; &é; &#; &#x; &#xg &lt&gt &nvlt; &#0;"]
    codes = [1, 13, 39, 43, 128, 129, 160, 2047, 2048, 0xD800, 0xFDD0, 0xFFFF, 0x10000, 0x1F602, 0x110000, 2**32]
    check_texts(html.unescape, named + [f"a&#{n};b&#00{n} &#x{n:x}; &#X{n:X}z" for n in codes])


def compares_neighbours(s):
    previous, repeats = "", 0
    for ch in s:
        repeats += ch == previous
        previous = ch
    return repeats


def reads_its_count(s):
    total = 0
    for _ in s:
        if total < 3:
            total += 1
    return total


def has_two_names(s):
    kept = []
    other = kept
    for word in s.split():
        kept.append(word)
    return len(other)


@pytest.mark.parametrize(
    ("function", "reason"),
    [(compares_neighbours, "previous is carried"), (reads_its_count, "total is carried"), (has_two_names, "a list")],
)
def test_turns_that_depend_on_each_other_are_refused(function, reason):
    with pytest.raises(tensord.ExportError, match=reason):
        exported(lambda d: d.x.apply(function), pd.DataFrame({"x": TAME_TEXTS}))


@pytest.mark.parametrize("parse", [urlparse, urlsplit])
def test_addresses(parse):
    def parts(s):
        try:
            url = parse(s)
        except ValueError:
            return "bad"
        return f"{url.scheme}|{url.netloc}|{url.path}|{url[3]}|{url.query}|{url.fragment}|{url.hostname}"

    pieces = [
        "http:",
        "HTTP://",
        "//",
        "/",
        "a.B",
        ":",
        ";",
        "?",
        "#",
        "@",
        "%Z",
        " ",
        "\n",
        "é",
        "\u2100",
        "[",
        "1",
        "x:",
    ]
    random = np.random.default_rng(0)
    check_texts(
        parts, ["".join(random.choice(pieces, 7)) for _ in range(100)] + ["", "http://u:p@A%Z:1/a;b/c;d;e?f#g?"]
    )


def tokens(message):
    kept = "".join([ch for ch in message if ch not in string.punctuation])
    return [w.lower() for w in kept.split() if w.lower() not in STOP]


def same(x):
    return x


def check_documents(vectorizer, documents):
    check(vectorizer.fit(documents), documents[:3], documents)


@pytest.mark.parametrize(
    "vectorizer",
    [
        CountVectorizer(analyzer=tokens, stop_words=["d"], ngram_range=(1, 2)),
        CountVectorizer(analyzer=lambda s: set(s.split())),
        CountVectorizer(analyzer=lambda s: [s[:1], s[-1:]] if len(s) > 1 else []),
        CountVectorizer(analyzer=lambda s: (w[:2] for w in s.split())),
        TfidfVectorizer(tokenizer=lambda s: s.split(","), token_pattern=None, ngram_range=(1, 3), stop_words=["b"]),
        HashingVectorizer(tokenizer=str.split, token_pattern=None, n_features=16, strip_accents=str.upper),
        CountVectorizer(preprocessor=lambda s: re.sub(r"\d+", "NUM", s), strip_accents="ascii"),
        CountVectorizer(preprocessor=str.upper, analyzer="char_wb", ngram_range=(2, 2)),
    ],
)
@pytest.mark.filterwarnings("ignore:The parameter")
def test_vectorizers_with_functions(vectorizer):
    check_documents(vectorizer, TEXTS)


@pytest.mark.parametrize(
    "options", [{"analyzer": same}, {"tokenizer": same, "preprocessor": same, "ngram_range": (1, 2)}]
)
def test_vectorizers_on_lists(options):
    check_documents(
        TfidfVectorizer(token_pattern=None, **options), pd.Series([text.split() for text in TEXTS], name="x")
    )


def test_a_vectorizers_function_is_given_no_gap():
    second = FunctionTransformer(lambda d: d.x.str.split().str[1])
    tame = pd.DataFrame({"x": TAME_TEXTS})
    pipeline = exported(make_pipeline(second, CountVectorizer(analyzer=tokens)).fit(tame), tame)
    with pytest.raises(tensord.TensordError):
        pipeline.run({"x": ["one"]})


def storage(s):
    total = 0
    for size, unit in re.findall(r"([0-9.]+) ?(GB|TB)?", s):
        if unit:
            total += float(size) * (1024 if unit == "TB" else 1)
    return total


def sevenths(s):
    total = 0.0
    for word in s.split():
        total = total - len(word) / 7
    return total


def first_pair(s):
    found = re.findall(r"(a|ab)(c|bcd)?", s)
    return "-".join(found[-1]) + found[0][0] if found else "none"


SIZES = ["0.1GB 0.2GB 0.3GB 1e9", "1TB + 256 GB", "1.2.3GB", "64", "abcd ac a", "7.7TB " * 40, *TEXTS]


@pytest.mark.parametrize(
    "function",
    [
        storage,
        sevenths,
        first_pair,
        lambda s: str(storage(s)),
        lambda s: len(re.findall("(a)|(b)", s)),
        lambda s: " ".join(unit + size for size, unit in re.findall("([0-9]+)([A-Z]*)", s)),
        lambda s: "|".join([match.group() for match in re.finditer("[0-9]+", s)]),
        lambda s: sum(match[2] is None for match in re.finditer("([0-9]+)(GB)?", s)),
    ],
)
def test_matches_with_groups_and_sums_of_floats(function):
    check_texts(function, SIZES)


def from_a_half(s):
    total = 0.5
    for word in s.split():
        total += len(word) / 7
    return total


def two_terms(s):
    total = 0.0
    for word in s.split():
        total = total + len(word) / 7 + 0.1
    return total


@pytest.mark.parametrize(
    "function",
    [
        from_a_half,
        two_terms,
        lambda s: re.findall("(a)(b)", s),
        lambda s: re.findall("(a)(b)", s) == [],
        lambda s: len(re.findall("^(a)(b)", s)),
        lambda s: len(re.findall("(a)(b)", s)[1:]),
    ],
)
def test_other_uses_of_matches_and_other_sums_are_refused(function):
    with pytest.raises(tensord.ExportError, match="cannot be traced"):
        check_texts(function)
