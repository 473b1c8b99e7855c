"""Idioms of notebooks, exported on tame rows and held against the libraries on awkward ones."""

import ast
import bisect
import calendar
import datetime
import itertools
import json
import logging
import math
import posixpath
import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
import tensord
from dateutil import parser
from dateutil.relativedelta import relativedelta
from scipy import special
from sklearn.preprocessing import LabelEncoder, OneHotEncoder, normalize

from tests.support.export import exported
from tests.support.row_by_row import TAME_TEXTS, TEXTS, check_rows

pytestmark = pytest.mark.filterwarnings("ignore")

TAME = pd.DataFrame({"a": [0.5, 1.5, 7.25], "b": [2.0, 4.0, 3.0], "n": [1, 2, 5], "key": ["x", "y", "z"]})
ROWS = pd.DataFrame(
    {
        "a": [0.5, np.nan, -3.5, 0.0, 1e9, np.nan, 2.0, 1.0],
        "b": [0.0, 1.0, np.nan, 0.0, -2.0, np.nan, 2.0, 700.0],
        "n": [0, -1, 3, 200, 1, 2, 5, -7],
        "key": ["x", "y", np.nan, "", "new", "z", "x y", "X"],
    }
)


def check_texts(function, tame=TAME_TEXTS, texts=TEXTS, **options):
    check_rows(lambda d: function(d.x), pd.DataFrame({"x": tame}), pd.DataFrame({"x": texts}), **options)


def test_a_lone_blank_is_a_key_like_any_other():
    check_texts(lambda x: x.replace(" ", np.nan).astype(float), ["1.5", " "], [" ", "2", "  ", "x", None])


@pytest.mark.parametrize("options", [{}, {"format": "%Y-%m-%d"}, {"errors": "coerce"}, {"format": "mixed"}])
def test_the_words_for_no_time_give_a_gap(options):
    texts = ["nan", "NaN", "NAN", "NaT", "nat", "NAT", "", None, "2020-02-29"]
    check_texts(lambda x: pd.to_datetime(x, **options).dt.day, ["2019-03-24", "2019-04-01"], texts)


RUNS = ["sooo goood!!!", "aa", "aaa", "a\n\n\nb", "111 1111", "ééé😀😀😀😀", "aAaa", "aabbbccccddddd", None]


@pytest.mark.parametrize("pattern", [r"(.)\1+", r"(.)\1{2,}", r"(\w)\1\1+", r"([a-z])\1{3,}", r"(?s)(.)\1*"])
@pytest.mark.parametrize("template", ["", r"\1", r"\1\1"])
def test_runs_of_a_character_are_cut(pattern, template):
    def cut(x):
        return x.apply(lambda s: re.sub(pattern, template, s))

    if pattern.endswith("*") and len(template) > 2:  # which lengthens a lone character
        with pytest.raises(tensord.ExportError, match="back-references"):
            check_texts(cut)
    else:
        check_texts(cut, texts=TEXTS + RUNS)


AROUND = ["5kg 12kg 7 kg", "#a #b##c", "camelCaseABc", "12345 1999 2000", "1999", "x, Mr. y, Z", "kg", "aB", "1kg2kg"]


@pytest.mark.parametrize(
    "pattern",
    [r"\d+(?=kg)", r"(?<=#)\w+", r"(?<=, )(\w+)(?=\.)", r"(?<!\d)\d{4}(?!\d)", r"(?<=[a-z])(?=[A-Z])", "(?<=a)a*"],
)
def test_a_search_that_looks_around(pattern):
    def first(s):
        return match[re.compile(pattern).groups] if (match := re.search(pattern, s)) else "none"

    check_texts(lambda x: x.apply(first), texts=TEXTS + AROUND)


@pytest.mark.parametrize("pattern", [r"\d+(?=kg)", r"(?<=#)\w+", r"(?<=[a-z])(?=[A-Z])"])
def test_every_match_that_looks_around(pattern):
    check_texts(
        lambda x: x.apply(lambda s: re.sub(pattern, "_", s) + "|".join(re.findall(pattern, s))), texts=TEXTS + AROUND
    )


@pytest.mark.parametrize("pattern", [r"(?<=\d),(?=\d)", r"(?<!a)b", r"(?=(a))", r"a(?=b)b"])
def test_matches_that_may_share_what_they_look_at_are_refused(pattern):
    with pytest.raises(tensord.ExportError, match="look-ahead"):
        check_texts(lambda x: x.apply(lambda s: re.sub(pattern, "", s)))


PATHS = ["a/b.tar.gz", ".rc", "a/..b", "a.b/c", "a.", "/", "a/.b.c", "..", "é\n.x\n", "e\u0301\u20dd\u0903"]
ON_TEXTS = {
    "marks": lambda s: "".join(c for c in unicodedata.normalize("NFD", s) if unicodedata.category(c) != "Mn"),
    "combining": lambda s: "".join(c for c in unicodedata.normalize("NFKD", s) if not unicodedata.combining(c)),
    "categories": lambda s: sum(
        unicodedata.category(c).startswith("P") or unicodedata.category(c) in ("Lu",) for c in s
    ),
    "paths": lambda s: "|".join([posixpath.basename(s), *posixpath.splitext(s)]),
    "words with a digit": lambda s: " ".join(w for w in s.split() if not any(c.isdigit() for c in w)),
    "letters of words": lambda s: "|".join("".join(c.upper() for c in w if c.isalpha()) for w in s.split(" ")),
    "filtered words": lambda s: "|".join("".join(filter(str.isalnum, w)) for w in s.split()),
    "counts in words": lambda s: " ".join(
        f"{sum(c in 'aeiou' for c in w)}{sum(1 for c in w if c != 'a')}{all(c.islower() for c in w)}"
        f"{len([c for c in w if c > 'a'])}"
        for w in s.split(",")
    ),
    "distinct words": lambda s: " ".join(dict.fromkeys(s.split())),
}


@pytest.mark.parametrize("name", ON_TEXTS)
def test_on_one_text(name):
    check_texts(lambda x: x.apply(ON_TEXTS[name]), texts=[*TEXTS, *PATHS, None])


def test_a_text_as_a_narrow_number():
    def years(s):
        return s if pd.isna(s) else np.int8(s.split()[0])

    check_texts(lambda x: x.apply(years), ["10 years", None], ["-128 a", "127", "x", "1.5", "", None])
    with pytest.raises(tensord.TensordError, match="does not fit int8"):
        exported(lambda d: d.x.apply(years), pd.DataFrame({"x": ["1"]})).run([{"x": "128"}])


TABLE = pd.Series({"x": 1.5, "y": 2.5, "z": np.nan})
PAIRS = {("x", 0): 1.0, ("y", 2): 2.0, ("z", 2): 3.0}


def unzipped(d):
    d = d.copy()
    d["sum"], d["word"] = zip(*d.apply(lambda r: (r.a + r.n, "up" if r.a > 1 else "down"), axis=1), strict=True)
    return d.word + d["sum"].fillna(-1).astype(str)


ON_FRAMES = {
    "join a row": lambda d: d[["key", "n"]].astype(str).apply("_".join, axis=1),
    "join its texts": lambda d: d[["key", "a"]].apply(lambda r: "_".join(r.astype(str)), axis=1),
    "join its values": lambda d: d[["n", "a"]].apply(lambda r: "_".join(r.values.astype(str)), axis=1),
    "join what is there": lambda d: d.apply(lambda r: " ".join(r.dropna().astype(str)) + str(len(r.dropna())), axis=1),
    "join a list": lambda d: d.apply(lambda r: "-".join([r.key, str(r.n)]), axis=1),
    "median": lambda d: d[["a", "b", "n"]].apply(lambda r: r.median() + r.prod(), axis=1),
    "counts": lambda d: d[["a", "b"]].apply(lambda r: r.count() * 100 + r.nunique() * 10 + (r > 1).sum(), axis=1),
    "filled": lambda d: d[["a", "b"]].apply(lambda r: r.fillna(-9).abs().max(), axis=1),
    "idxmax": lambda d: d[["a", "n"]].apply(lambda r: r.idxmax(), axis=1),
    "unzipped": unzipped,
    "tuples as keys": lambda d: d[["key", "n"]].apply(tuple, axis=1).map(PAIRS),
    "tuples as a frame": lambda d: pd.DataFrame(d.a.apply(lambda x: [x, x * 2]).tolist(), columns=["p", "q"]).q,
    "tuples spread": lambda d: d.n.apply(lambda n: (n, n / 2)).apply(pd.Series)[0],
    "a place in tuples": lambda d: d.n.map(lambda n: divmod(n, 3)).str[1],
    "reindex": lambda d: TABLE.reindex(d.key).values,
    "loc": lambda d: TABLE.loc[d.key].to_numpy(),
    "bisect": lambda d: d.a.apply(lambda x: bisect.bisect([0, 1, 2], x) * 10 + bisect.bisect_left((0, 1, 2), x)),
    "nearest": lambda d: d.a.apply(lambda x: min([0, 1, 5], key=lambda edge: abs(edge - x))),
    "reduce": lambda d: np.maximum.reduce([d.a, d.b, d.n]) + np.logical_or.reduce([d.a > 1, d.b > 1]),
    "float32": lambda d: np.float32(d.a / 3),
    "rows of a constant": lambda d: np.eye(6)[d.n][:, 5],
    "fix": lambda d: np.fix(d.a) + np.divmod(d.n, 3)[1],
}
ROUNDED_OTHERWISE = {
    "std": lambda d: d[["a", "b", "n"]].apply(lambda r: r.std() + r.var(), axis=1),
    "dist": lambda d: d.apply(lambda r: math.dist((r.a, r.n), [1, r.b]), axis=1),
    "normalize": lambda d: normalize(d[["a", "n"]], "l1")[:, 0] + normalize(d[["a", "b"]])[:, 1],
    "softmax": lambda d: special.softmax(d[["a", "b"]].to_numpy(), axis=1)[:, 0],
}


@pytest.mark.parametrize("name", ON_FRAMES | ROUNDED_OTHERWISE)
def test_on_a_frame(name):
    check_rows((ON_FRAMES | ROUNDED_OTHERWISE)[name], TAME, ROWS, exact=name in ON_FRAMES)


PIECES = {
    "apply": lambda x: x.str.split("/").apply(pd.Series)[1].fillna("none"),
    "numbers": lambda x: x.apply(lambda s: pd.Series([int(part) for part in s.split("/")]))[1],
    "labelled": lambda x: x.apply(lambda s: pd.Series(s.split("/"), index=["high", "low"])).low,
    "frame": lambda x: pd.DataFrame(x.str.split("/").tolist(), columns=["high", "low"]).low.fillna("none"),
}


@pytest.mark.parametrize("name", PIECES)
def test_lists_become_columns(name):
    check_texts(PIECES[name], ["120/80", "140/95"], ["90/60", "7", "a/b", "", "1/2/3", None])


TIMES = [
    "2020-02-29 23:59:59",
    "2019-01-31 00:00:00",
    "1900-03-01 12:00:00",
    "2031-02-28 06:00:00",
    "2024-12-30 05:00:00",
]
HOLIDAYS = {datetime.date(2020, 2, 29): 1, datetime.datetime(2019, 1, 31): 2, pd.Timestamp("1900-03-01"): 3, 0: 4}
ON_TIMES = {
    "calendar": lambda t: (
        f"{calendar.isleap(t.year)} {calendar.monthrange(t.year, t.month)[1]} {calendar.month_abbr[t.month]}"
    ),
    "first weekday": lambda t: calendar.day_name[calendar.monthrange(t.year, t.day)[0]],
    "timetuple": lambda t: t.timetuple().tm_yday * 100 + t.timetuple().tm_hour,
    "value": lambda t: t.value,
    "to_pydatetime": lambda t: t.to_pydatetime().isoformat(),
    "holidays": lambda t: f"{t.date() in HOLIDAYS} {t in HOLIDAYS} {HOLIDAYS.get(t.normalize(), 0)}",
    "replace": lambda t: str(t.replace(day=1)) + str(t.replace(year=2021)),
}


@pytest.mark.parametrize("name", ON_TIMES)
def test_on_one_time(name):
    check_texts(lambda x: pd.to_datetime(x).apply(ON_TIMES[name]), ["2019-03-04 05:06:07"], TIMES)


def test_months_between_two_times():
    def age(row):
        between = relativedelta(row.end, row.start)
        return between.years * 100 + between.months

    days = pd.to_datetime([*TIMES, "2021-02-28 23:59:59", "2020-03-31 00:00:00", "2019-02-28 00:00:00"])
    rows = pd.DataFrame(itertools.product(days, days), columns=["start", "end"])
    check_rows(lambda d: d.apply(age, axis=1), rows[:3], rows)


def test_dateutil_reads_the_usual_forms():
    texts = ["3/4/2019", "13/4/2019 8:05 pm", "March 4, 2019", "2019-02-30", "04-Mar-19", "2019-03-04T05:06:07.5", "x"]
    check_texts(lambda x: x.apply(lambda s: str(parser.parse(s))), ["2019-03-04"], texts)


def latest(x):
    first = pd.to_datetime(x)
    times = pd.DataFrame(
        {"a": first, "b": first.dt.normalize().where(first.dt.year > 2000), "c": first.mask(first.dt.day > 29)}
    )
    return (times.max(axis=1) - times[["c", "b"]].min(axis=1)).dt.total_seconds()


def by_its_index(x):
    d = x.to_frame().assign(one=1).set_index("x")
    d.index = pd.to_datetime(d.index)
    d = d.copy()
    d["at"], d["hour"], d["week"] = d.index, d.index.hour, d.index.isocalendar().week
    return (d["at"].dt.year + d.hour * 100 + d.week * d.index.dayofweek).astype(float).to_numpy()


@pytest.mark.parametrize(
    "function",
    [
        by_its_index,
        lambda x: (
            pd.to_datetime(x).dt.normalize().map(pd.Series([1.5, 2.5], pd.to_datetime(["2020-02-29", "2019-03-04"])))
        ),
        latest,
        lambda x: pd.to_datetime(x).dt.to_period("W").dt.start_time.dt.day,
        lambda x: pd.to_datetime(x).dt.to_period("Q").dt.to_timestamp().dt.dayofyear,
    ],
)
def test_on_a_column_of_times(function):
    check_texts(function, ["2019-03-04 05:06:07", "2019-05-06 07:00:00"], [*TIMES, None])


@pytest.mark.parametrize(
    "statistic",
    [
        lambda row: row.sum(),
        lambda row: row.mean(),
        lambda row: row.std(),
        lambda row: row.prod(),
    ],
)
def test_a_statistic_of_a_long_row(statistic):
    """A Series adds in another order than a frame does along its rows."""
    rows = pd.DataFrame(np.random.default_rng(0).lognormal(size=(40, 20))).add_prefix("c")
    check_rows(lambda d: d.apply(statistic, axis=1), rows[:20], rows[20:], exact=False)


def chatty(d):
    def inverse(x):
        try:
            return 1 / x
        except ZeroDivisionError:
            print("no inverse of", x)
            return -1.0

    print(f"{len(d)} rows", d.head())
    d.info()
    logging.info("gaps: %s", d.isna().sum())
    return d.n.apply(inverse)


def filled_in_later(d):
    d = d.rename(index=str, columns={"a": "c"})
    d["new"] = pd.Series(dtype=float)
    d.loc[lambda x: x.c > 1, "new"] = 1
    return d.new


def counted_first(d):
    count = len(d)
    out = []
    for i in range(count):
        out.append(d.a[i] * 2)
    return np.array(out) + np.ones(count)


def picked_by_label(d):
    d = d.copy()
    gappy = d[d.a.isna()].index
    d.loc[gappy, "a"] = d.loc[gappy, "n"] * 2
    d.loc[d.index[d.n > 2], "a"] = -1
    return d.a


def applied_to_some(d):
    d = d.copy()
    d.loc[d.n != 0, "b"] = d.loc[d.n != 0, "n"].apply(lambda n: 1 / n)
    d["long"] = d.key.dropna().apply(lambda key: len(key.strip()))
    d["some"] = d[d.a > 1].n
    return d.b.fillna(9) + d.long.fillna(-1) * 10 + d.some.fillna(-1) * 100


GRID = pd.DataFrame([[1.0, 2, 3], [4, np.nan, 6], [7, 8, 9]], ["x", "y", "z"], [1, 2, 5], float)
CODES = LabelEncoder().fit(["z", "x", "y"])
MORE = {
    "print": chatty,
    "a blank column": filled_in_later,
    "a count in a variable": counted_first,
    "labels of picked rows": picked_by_label,
    "apply on picked rows": applied_to_some,
    "a grid's cell": lambda d: d.apply(lambda r: GRID.loc[r.key, r.n], axis=1),
    "a grid's row": lambda d: d.key.map(lambda key: GRID.loc[key].max()),
    "a grid's column": lambda d: GRID.loc[d.key, 5].values + GRID[1][d.key].values,
    "one label": lambda d: d.key.map(lambda key: CODES.transform([key])[0] if key in CODES.classes_ else -1),
    "pairs": lambda d: pd.Series(list(zip(d.key, d.n)), index=d.index).map(PAIRS),  # noqa: B905
    "a generator": lambda d: pd.Series(n * 2 for n in d.n),
    "rows of an array": lambda d: np.array([a / b for a, b in d[["a", "b"]].values]),
    "raw": lambda d: d[["a", "n"]].apply(lambda r: r[0] - r[-1], axis=1, raw=True),
    "numbers of a row": lambda d: d.apply(lambda r: r[["a", "b", "n"]].sum() + r[["a", "b"]].max(), axis=1),
    "their mean": lambda d: d.apply(lambda r: np.mean(r[["a", "b"]]), axis=1),
    "a compared row": lambda d: d.apply(lambda r: (r == "x").sum() * 10 + (r[["a", "n"]] > 1).sum(), axis=1),
    "reset_index": lambda d: d.set_index("n").assign(a=1).reset_index().n,
    "patterns by keyword": lambda d: d.replace(regex={"^x": "w"}).key.fillna(""),
    "replace by a function": lambda d: d.key.str.replace("[xy]", lambda m: m[0].upper(), regex=True).fillna("-"),
}


@pytest.mark.parametrize("name", MORE)
def test_more_on_a_frame(name):
    check_rows(MORE[name], TAME, ROWS)


@pytest.mark.parametrize("read", [ast.literal_eval, json.loads])
def test_a_list_that_is_written_as_text(read):
    texts = [
        '["\\u00e9"]',
        "[1]",
        "['a' 'b']",
        "['a',]",
        "[]",
        '[ "a, b" ,"", "it\'s"]',
        "['é', \"]\"]",
        "",
        "[a]",
        None,
    ]

    def joined(x):
        return x.apply(read).apply(lambda items: f"{len(items)}:" + "|".join(map(str, items)))

    check_texts(joined, ['["a", "b"]', "[]"], texts, may_refuse=range(4))


@pytest.mark.parametrize(
    "function",
    [
        lambda t: t.dt.time.astype(str).fillna("NaT"),
        lambda t: (t.dt.time >= datetime.time(6)) & (t.dt.time < datetime.time(23, 59, 59)),
        lambda t: t.dt.time.apply(lambda x: x.hour * 60 + x.minute),
        lambda t: t.apply(lambda x: datetime.time(5) < x.time() <= datetime.time(12) or x.time() == datetime.time()),
    ],
)
def test_the_time_of_day(function):
    texts = [*TIMES, "1969-12-31 06:00:00.000001", "2000-01-01 05:59:59.5"]
    check_texts(lambda x: function(pd.to_datetime(x, format="ISO8601")), ["2019-03-04 05:06:07"], texts)


@pytest.mark.parametrize("gap", [np.nan, None])
def test_a_gap_among_objects_is_spelt_out(gap):
    """By NumPy, and by pandas 2."""
    tame, rows = (pd.DataFrame({"x": texts}, dtype=object) for texts in (["a", gap], [gap, "nan", "b"]))
    check_rows(lambda d: d.x.to_numpy().astype(str), tame, rows)
    check_rows(lambda d: d.astype(str).x.str.len(), tame, rows)


ONE_HOT = OneHotEncoder(sparse_output=False, handle_unknown="ignore").fit(TAME[["key"]])


def beside_its_dummies(d):
    dummies = pd.DataFrame(ONE_HOT.transform(d[["key"]]), columns=ONE_HOT.get_feature_names_out())
    d = pd.concat([d, dummies], axis=1)
    d["learnt"] = d.merge(TABLE.rename("t").rename_axis("key").reset_index(), how="left").t
    d["length"] = pd.Series([len(str(d.key[i])) for i in range(len(d))])
    return (d.a + d.key_x * 10 + d.learnt.fillna(-1) + d.length).to_numpy()


def test_frames_that_are_each_numbered_from_zero_line_up():
    check_rows(beside_its_dummies, pd.concat([TAME, ROWS] * 30, ignore_index=True), ROWS)


def test_frames_that_do_not_line_up_in_the_sample_are_refused():
    def misaligned(d):
        return d.assign(twice=pd.Series(d.a.to_numpy() * 2)).twice

    with pytest.raises(tensord.ExportError, match="differs"):
        exported(misaligned, TAME.set_axis([2, 0, 1]))


def test_a_loop_over_the_characters_of_a_word_may_not_use_the_word():
    with pytest.raises(tensord.ExportError, match="uses the word itself"):
        check_texts(lambda x: x.apply(lambda s: sum(any(c == w[:1] for c in w) for w in s.split())))


@pytest.mark.parametrize(
    "function",
    [
        lambda d: d.a.combine(d.n, max),
        lambda d: d.n.combine(d.a, lambda n, a: n if pd.isna(a) else a / n),
        lambda d: d.n.combine(2, lambda n, least: "few" if n < least else "many"),
    ],
)
def test_combine(function):
    rows = pd.DataFrame({"a": [1.5, 4.0, np.nan, -2.0, 0.0], "n": [2, 1, 3, 0, 0]})
    check_rows(function, rows[:2], rows)


def test_a_refusal_from_within_a_library_names_its_function():
    with pytest.raises(tensord.ExportError, match=r"from_frame of pandas cannot be traced"):
        exported(lambda d: pd.MultiIndex.from_frame(d).codes[0], pd.DataFrame({"a": [1, 2]}))
