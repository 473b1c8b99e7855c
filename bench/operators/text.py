# mypy: disable-error-code="import-not-found, import-untyped"
"""Text and time operators against pandas, with polars beside them. Series are made beforehand."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd
import polars as pl

from bench.engine.library import Arg, Ragged
from bench.kernels.arrays import Array
from bench.operators.case import Case, Group

VERSIONS = {"pandas": pd.__version__, "polars": pl.__version__}
ROWS = 50_000
TARGET = 3
ZONE = "America/New_York"
WORDS = ["Free", "entry", "in", "a", "WEEKLY", "draw,", "call", "08712", "now!", "See", "you", "at", "7", "tomorrow."]
ACCENTED_WORDS = [*WORDS, "Café", "naïve", "ÜBER", "señor"]

Method = Callable[[Any], Any]


def _word_lists(words: list[str]) -> list[list[str]]:
    random = np.random.default_rng(0)
    return [[words[i] for i in random.integers(len(words), size=size)] for size in random.integers(1, 24, ROWS)]


def _messages(words: list[str]) -> Array:
    return np.array([" ".join(row) for row in _word_lists(words)], object)


def _case(op: str, variant: str, x: Array | Ragged, pandas: Method, polars: Method, **args: Arg) -> Case:
    items = x.tolist()
    peers = {"pandas": partial(pandas, pd.Series(items)), "polars": partial(polars, pl.Series(items))}
    return Case(op, variant, [x], peers, args)


def characters(kind: str, x: Array) -> Iterator[Case]:
    yield _case(
        "StringCase", f"lower, {kind}", x, lambda s: s.str.lower(), lambda s: s.str.to_lowercase(), mode="lower"
    )
    yield _case(
        "StringCase", f"upper, {kind}", x, lambda s: s.str.upper(), lambda s: s.str.to_uppercase(), mode="upper"
    )
    yield _case("StringLength", kind, x, lambda s: s.str.len(), lambda s: s.str.len_chars(), unit="chars")
    for form in ("NFC", "NFKD"):
        normalize = partial(lambda form, s: s.str.normalize(form), form)
        yield _case("UnicodeNormalize", f"{form}, {kind}", x, normalize, normalize, form=form)


def patterns(x: Array) -> Iterator[Case]:
    digits, token, call = "[0-9]+", "[A-Za-z0-9_]{2,}", ".*call [0-9]+.*"
    yield _case(
        "RegexReplace",
        "",
        x,
        lambda s: s.str.replace(digits, "#", regex=True),
        lambda s: s.str.replace_all(digits, "#"),
        pattern=digits,
        rewrite="#",
    )
    yield _case(
        "RegexFullMatch", "", x, lambda s: s.str.fullmatch(call), lambda s: s.str.contains(f"^{call}$"), pattern=call
    )
    yield _case(
        "RegexFindAll", "", x, lambda s: s.str.findall(token), lambda s: s.str.extract_all(token), pattern=token
    )


def extraction(x: Array) -> Iterator[Case]:
    for variant, pattern in (("a class", "([0-9]+)"), ("after a word", "call ([0-9]+)")):

        def pandas(s: Any, pattern: str = pattern) -> Any:
            return s.str.extract(pattern, expand=False).fillna("")

        def polars(s: Any, pattern: str = pattern) -> Any:
            return s.str.extract(pattern).fill_null("")

        yield _case("RegexExtract", variant, x, pandas, polars, pattern=pattern)
    yield _case("Substring", "", x, lambda s: s.str.slice(3, 20), lambda s: s.str.slice(3, 17), start=3, end=20)
    documents = np.array(
        [json.dumps({"id": i, "text": text, "user": {"tier": f"t{i % 5}"}}) for i, text in enumerate(x)], object
    )
    yield _case(
        "JsonExtract",
        "",
        documents,
        lambda s: s.map(lambda text: json.loads(text)["user"]["tier"]),
        lambda s: s.str.json_path_match("$.user.tier"),
        pointer="/user/tier",
    )
    queries = np.array([quote(text) for text in x], object)
    yield Case("UrlDecode", "", [queries], {"pandas": partial(pd.Series(queries.tolist()).map, unquote)})


def formatting(seconds: Array) -> Iterator[Case]:
    layout = "%Y-%m-%d %H:%M:%S"
    times = pd.Series(pd.to_datetime(seconds, unit="s", utc=True)).dt.as_unit("us").dt.tz_convert(ZONE)
    in_polars = pl.Series(pl.from_pandas(times))
    peers = {"pandas": partial(times.dt.strftime, layout), "polars": partial(in_polars.dt.strftime, layout)}
    yield Case("FormatTime", "", [seconds], peers, {"format": layout, "timezone": ZONE})


def joins(x: Array) -> Iterator[Case]:
    in_pandas, in_polars = pd.Series(x.tolist()), pl.Series(x.tolist())
    peers = {"pandas": lambda: in_pandas + in_pandas, "polars": lambda: in_polars + in_polars}
    yield Case("StringConcat", "", [x, x], peers)
    words = Ragged.of_strings(_word_lists(WORDS))
    yield _case("StringJoin", "", words, lambda s: s.str.join(" "), lambda s: s.list.join(" "), separator=" ")
    ids = np.random.default_rng(0).integers(10**10, size=ROWS)
    yield _case("AsString", "", ids, lambda s: s.astype(str), lambda s: s.cast(pl.String))
    prices = np.random.default_rng(0).uniform(1, 1000, ROWS)
    yield _case("AsString", "floats", prices, lambda s: s.astype(str), lambda s: s.cast(pl.String))


def parsing(seconds: Array) -> Iterator[Case]:
    for variant, layout in (("ISO 8601", "%Y-%m-%dT%H:%M:%S"), ("with a format", "%d/%m/%Y %H:%M:%S")):
        texts = np.array(pd.to_datetime(seconds, unit="s").strftime(layout).tolist(), object)

        def pandas(s: Any, layout: str = layout) -> Any:
            return pd.to_datetime(s, format=layout, cache=False).dt.as_unit("us").astype("int64")

        def polars(s: Any, layout: str = layout) -> Any:
            return s.str.to_datetime(layout, time_unit="us", cache=False).to_physical()

        args = {} if variant == "ISO 8601" else {"format": layout}
        yield _case("ParseTime", variant, texts, pandas, polars, unit="us", **args)


def parts(seconds: Array) -> Iterator[Case]:
    fields: dict[str, tuple[Method, Method]] = {
        "hour": (lambda s: s.dt.hour, lambda s: s.dt.hour()),
        "month": (lambda s: s.dt.month, lambda s: s.dt.month()),
        "weekday": (lambda s: s.dt.weekday, lambda s: s.dt.weekday() - 1),
    }
    naive = pd.Series(pd.to_datetime(seconds, unit="s")).dt.as_unit("us")
    for zone, times in (("UTC", naive), (ZONE, naive.dt.tz_localize("UTC").dt.tz_convert(ZONE))):
        for part, (pandas, polars) in fields.items():
            peers = {"pandas": partial(pandas, times), "polars": partial(polars, pl.from_pandas(times))}
            yield Case("TimePart", f"{part} in {zone}", [seconds], peers, {"part": part, "timezone": zone})


def groups() -> list[Group]:
    plain, accented = _messages(WORDS), _messages(ACCENTED_WORDS)
    seconds = np.random.default_rng(0).integers(1_500_000_000, 1_700_000_000, ROWS)
    cases = {
        "Case, length and normal forms": [*characters("ASCII", plain), *characters("accented", accented)],
        "Patterns": list(patterns(plain)),
        "Joining and writing": list(joins(plain)),
        "Extracting and decoding": list(extraction(accented)),
        "FormatTime": list(formatting(seconds)),
        "ParseTime": list(parsing(seconds)),
        "TimePart": list(parts(seconds)),
    }
    return [Group(name, members, TARGET) for name, members in cases.items()]
