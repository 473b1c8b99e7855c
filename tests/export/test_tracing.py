"""Plain NumPy and pandas functions, exported on some rows and compared with themselves on others."""

import collections
import math
from concurrent.futures import ThreadPoolExecutor, wait
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import scipy.special
import tensord
from pandas import to_datetime
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from tests.support.export import check, exported, features

ROWS = 60
TEXTS = [" Free  café\u00a0", "ΟΔΟΣ İ", "straße 12", "", "a,b,,c", "call 0800-12\n", "no", None]
SIZES = pd.CategoricalDtype(["S", "M", "L"])


def make_frame():
    random = np.random.default_rng(0)
    start = pd.Series(pd.to_datetime(random.integers(-(10**14), 2 * 10**15, ROWS), unit="us")).dt.as_unit("us")
    return pd.DataFrame(
        {
            "a": np.where(np.arange(ROWS) % 7 == 3, np.nan, random.normal(0, 50, ROWS)),
            "b": random.uniform(0.1, 9, ROWS),
            "f": random.normal(0, 5, ROWS).astype(np.float32),
            "n": random.integers(-20, 20, ROWS),
            "small": random.integers(1, 100, ROWS).astype(np.int8),
            "flag": random.random(ROWS) < 0.5,
            "size_": random.choice(["S", "M", "L", "XL"], ROWS),
            "text": pd.Series(TEXTS * ROWS, dtype="str")[:ROWS],
            "start": start,
            "end": (start + pd.to_timedelta(random.integers(-(10**12), 10**13, ROWS), "us")).where(start.dt.day > 4),
            "stamp": start.dt.strftime("%Y-%m-%d %H:%M:%S").where(start.dt.day < 26),
            "ids": [random.integers(0, 9, i % 4).tolist() for i in range(ROWS)],
        }
    )


FRAME = make_frame()
MATRIX = np.random.default_rng(1).normal(0, 3, (ROWS, 4))


def outputs(*columns):
    return {f"out{i}": column for i, column in enumerate(columns)}


def compare(function, data, exact=True):
    """Column by column. Integers may come as floats, which can carry a gap, but floats keep their width."""
    pipeline = exported(function, data[: ROWS // 2])
    with np.errstate(all="ignore"):
        want, got = function(data.copy()), features(pipeline, data)
    for name, column in want.items() if isinstance(want, dict) else [("features", want)]:
        ours, theirs = got[name] if isinstance(got, dict) else got, np.asarray(column)
        if theirs.dtype.kind == "f" or (ours.dtype.kind in "biu" and theirs.dtype.kind in "biu"):
            assert ours.dtype == theirs.dtype, name
        if ours.dtype != object:
            theirs = np.where(pd.isna(theirs), np.nan, theirs).astype(float) if theirs.dtype == object else theirs
        if exact:
            np.testing.assert_array_equal(ours, theirs, name, strict=False)
        else:
            np.testing.assert_allclose(ours, theirs, 1e-6 if ours.dtype == np.float32 else 1e-12, 1e-12, err_msg=name)


def arithmetic(d):
    return outputs(
        *(d.a + d.n, d.f * 0.1, d.f * np.float64(0.1), d.f + d.small, d.f + d.n, d.small * 3, 1 - d.flag, d.n / 7),
        *(d.n // 7, d.n // -d.small, d.n % 7, d.a // 0.1, d.a // d.b, d.a % -d.b, 5 / d.f, -d.a, abs(d.n)),
        *(d.a**2, d.b**0.5, d.f**-1, d.n**2, np.square(d.f), np.sqrt(d.b), np.trunc(d.a), np.floor(d.n)),
        *(np.radians(d.a), np.degrees(d.f), np.radians(d.f), d.a.round(1), d.f.round(2), d.n.round(-1), round(d.a)),
        *(np.maximum(d.a, 0), np.fmin(d.a, d.b), np.sign(d.a), np.isfinite(d.a), d.flag + d.flag, d.a.div(d.b)),
    )


def choices(d):
    return outputs(
        *((d.a > 0) & ~d.flag, (d.n != 3) | d.flag, d.n >= 2.5, d.a.between(-5, 20), d.n.between(0, 9, "left")),
        *(np.where(d.a > 0, d.f, 0), np.where(d.flag, "y", "n"), np.select([d.n < 0, d.n < 9], [d.b, 1], np.nan)),
        *(d.a.clip(0, 60), d.n.clip(upper=3), np.clip(d.f, -1, 1), d.a.clip(lower=d.b), np.nan_to_num(d.a)),
        *(d.a.fillna(0), d.a.fillna(d.b), d.a.isna(), pd.notna(d.text), d.a.where(d.flag), d.n.mask(d.flag, 0)),
        *(d.size_.isin(["S", "M"]), d.n.isin({1, 2.0}), d.size_ == "S", d.text != d.size_, d.text.fillna("none")),
        *(d.size_.map({"S": 1, "M": 2.5}), d.n.map({1: "one"}).fillna("more"), d.flag.map({True: 5, False: 7})),
        d.size_.replace({"S": 0, "M": 1, "L": 2, "XL": 3}).astype(int),
        d.size_.map(collections.defaultdict(lambda: -1, S=3)),
        *(d.size_.replace({"XL": "L"}), d.n.replace(0, 99), d.a.replace([np.inf, -np.inf], np.nan)),
        *(d.b.astype(int), d.flag.astype("float32"), d.n.astype(str), np.digitize(d.b, [1, 5])),
        *(np.interp(d.b, [1, 5], [0, 1]), d.b.apply(lambda value: value * 2), np.ones_like(d.b)),
    )


def along_rows(d):
    some = d[["a", "b", "f"]]
    return outputs(
        *(some.sum(axis=1), some.mean(axis=1), some.min(axis=1), some.max(axis=1, skipna=False)),
        *(some.isna().sum(axis=1), (some > 0).any(axis=1), some.div(d.b, axis=0), np.nanmax(some.values, axis=1)),
        *(some - pd.Series({"a": 1.0, "b": 2.0, "f": 3.0}), some.fillna({"a": 0}), d.loc[:, "a":"f"], d.iloc[:, 3]),
        *(pd.concat([d.a, some.f * 2], axis=1), pd.DataFrame({"x": d.a, "y": d.n}, index=d.index)),
        *(np.c_[d.a, d.n], np.array([d.a, d.b]).T, d.apply(lambda row: row["b"] * row.n, axis=1)),
    )


def assignments(d):
    d = d.drop(columns=["text", "start", "end", "stamp", "ids"]).rename(columns={"a": "first"}).copy()
    d["ratio"] = d["first"] / d.b
    d["one"] = 1
    d.loc[d.n < 0, "b"] = 0.0
    d.loc[d.flag, "new"] = 2.5
    d[["n", "f"]] = d[["n", "f"]] * 2
    d["b"] += 1
    d.fillna({"first": 0}, inplace=True)
    d.insert(0, "is_small", d.pop("size_") == "S")
    del d["flag"]
    return d.assign(twice=lambda e: e.ratio * 2).astype(float)


def from_nothing(d):
    result = pd.DataFrame()
    result["a"] = d.a if isinstance(d, pd.DataFrame) else None
    result["b"] = d.b * 2
    return result


def texts(d):
    t = d.text.str
    return outputs(
        *(t.len(), t.contains("é|\\d+$"), t.contains("FREE", case=False), t.contains(",,", regex=False, na=True)),
        *(t.startswith(("a", "n")), t.endswith("12"), t.match(r"\w+ "), t.fullmatch("[a-z]*"), t.count("[ae]")),
        *(t.split().str.len(), t.split(",").str.len(), d.text.fillna("").apply(len)),
        *(
            column.fillna("gap")
            for column in (
                *(t.lower(), t.upper(), t.strip(), t.lstrip(" aF"), t.rstrip(), t.removeprefix("a,"), t[:3], t[-1]),
                *(t.replace(",", "\\"), t.replace(r"(\d)\d+", r"<\1>", regex=True), t.split(",").str[1]),
                *(t.split().str.join("_"), t.extract(r" (\d+)", expand=False), d.text + "-" + d.size_),
            )
        ),
    )


def times(d):
    local = to_datetime(d.stamp, utc=True).dt.tz_convert(ZoneInfo("America/New_York"))
    fields = "year quarter month day hour minute second dayofweek dayofyear days_in_month is_month_end is_year_start"
    span = d.end - d.start
    return outputs(
        *(getattr(local.dt, name) for name in fields.split()),
        *(d.end.dt.hour, d.end.isna(), d.start.dt.isocalendar().week, d.start.dt.isocalendar().year),
        *(span.dt.days, span.dt.seconds, span.dt.total_seconds(), span / pd.Timedelta(hours=1), d.end > d.start),
        *(d.start >= "2001-02-03", (pd.Timestamp("2024-01-01") - pd.to_datetime(d.stamp)).dt.days),
        *((d.start + pd.Timedelta(days=3)).dt.day, (d.start - d.start.dt.normalize()).dt.total_seconds()),
        *(local.dt.tz_localize(None).dt.hour, local.dt.tz_convert("Asia/Kolkata").dt.minute),
        d.start.dt.tz_localize(ZoneInfo("Europe/Paris")).dt.tz_convert("UTC").dt.hour,
        *(d.start.dt.day_name(), d.end.fillna(d.start).dt.month, pd.to_datetime(d.n, unit="D").dt.weekday),
    )


def bins(d):
    return outputs(
        pd.cut(d.a, [-50, 0, 10, np.inf], labels=False),
        pd.cut(d.n, [-20, 0, 10], include_lowest=True).cat.codes,
        pd.cut(d.n, [-20, 0, 10], right=False, labels=["low", "high"]) == "low",
        d.size_.astype(SIZES).cat.codes,
        pd.Categorical(d.size_, ["L", "S"]).codes,
        pd.get_dummies(d.size_.astype(SIZES)),
    )


@pytest.mark.filterwarnings("ignore:Constructing a Categorical")
@pytest.mark.parametrize("function", [arithmetic, choices, along_rows, assignments, from_nothing, texts, times, bins])
def test_a_function_of_a_frame_gives_the_same_values(function):
    compare(function, FRAME)


def test_texts_that_are_objects_follow_python():
    compare(texts, FRAME.astype({"text": object}))


def test_lower_case_where_arrow_and_python_agree_on_every_character(monkeypatch):
    """As pyarrow 21 and Python 3.11 do."""
    monkeypatch.setattr("tensord._trace.strings._cased_otherwise_by_arrow", lambda mode: "")
    compare(lambda d: d.text.str.lower().fillna("gap"), FRAME)


def test_transcendental_functions_are_close():
    def curves(d):
        turn = 2 * np.pi * d.start.dt.hour / 24
        return outputs(
            np.sin(turn), np.cos(turn), np.log1p(d.b), d.b**1.7, np.hypot(d.a, d.b), scipy.special.expit(d.f)
        )

    compare(curves, FRAME, exact=False)


def arrays(x):
    changed = x.copy()
    changed[changed < 0] = 0
    changed[:, 1] = x[:, 0] * x[:, 2]
    first, second = x[:, :2].T
    return outputs(
        *(changed, x[:, [0]] / x[:, [1]], x[:, ::-1], x[:, -1].reshape(-1, 1), x[:, 0][:, None] * x, first - second),
        *(x - np.arange(4), np.hstack([x, x[:, :1] ** 2]), np.stack([first, second], axis=1), np.delete(x, 1, axis=1)),
        *(x.sum(axis=1), x / np.abs(x).max(axis=1, keepdims=True), np.mean(x, axis=1), np.asarray(x, np.float32)),
        x.T[:2].sum(axis=0),
        *(x.reshape(x.shape[0], -1), pd.DataFrame(x, columns=list("pqrs")).q, np.linalg.norm(x, axis=1), x.clip(0, 1)),
    )


@pytest.mark.parametrize("dtype", ["float64", "float32", "int32"])
def test_a_function_of_an_array_gives_the_same_values(dtype):
    compare(arrays, MATRIX.astype(dtype))


@pytest.mark.parametrize("rows", [[[1.5, 2.0], [3.0, -4.25]], [[1, 2], [3, -4]]])
@pytest.mark.parametrize("function", [lambda x: np.asarray(x) * 2, lambda x: np.array(x, np.float32)[:, ::-1] / 3])
def test_a_function_makes_an_array_of_plain_rows(function, rows):
    check(FunctionTransformer(function).fit(rows), rows)


def test_functions_work_between_transformers():
    words = ["a b b", "b c", "c c c a"]
    dense = FunctionTransformer(lambda counts: np.sqrt(counts).toarray(), accept_sparse=True)
    check(make_pipeline(CountVectorizer(token_pattern=r"\w"), dense).fit(words), words)
    banded = FunctionTransformer(lambda d: pd.cut(d.b, [0, 3, 9], labels=["low", "high"]).to_frame())
    check(make_pipeline(banded, OneHotEncoder()).fit(FRAME), FRAME)


@pytest.mark.filterwarnings("ignore:Constructing a Categorical")
def test_fixed_categories_become_their_codes():
    pipeline = exported(FunctionTransformer(lambda d: d[["size_", "b"]].astype({"size_": SIZES})).fit(FRAME), FRAME)
    codes = FRAME.size_.map({"S": 0, "M": 1, "L": 2})
    np.testing.assert_array_equal(features(pipeline, FRAME), np.c_[codes, FRAME.b])


def test_categories_are_their_labels_where_each_column_is_an_output():
    def banded(d):
        edges = [-np.inf, 3, np.inf]
        return d[["b"]].assign(
            band=pd.cut(d.b, edges, labels=["low", "high"]), points=pd.cut(d.b, edges, labels=[5, 2])
        )

    got, want = features(exported(banded, FRAME), FRAME), banded(FRAME)
    assert {name: cells.tolist() for name, cells in got.items()} == want.to_dict("list")


def test_operators_run_on_real_values_and_on_stand_ins():
    def by_hand(d):
        padded, mask, _ = tensord.ops.SequencePad(d.ids, max_length=2)
        pieces = tensord.ops.Tokenize(d.text.fillna(""), delimiter=",")
        return outputs(padded * mask, tensord.ops.SequenceLength(pieces), tensord.ops.Max(d.b, 2.0))

    pipeline = exported(by_hand, FRAME)
    for got in (by_hand(FRAME), pipeline.run(FRAME)):
        assert got["out0"].tolist() == [[0, 0, *ids][-2:] for ids in FRAME.ids]
        assert got["out1"].tolist() == [len(text.split(",")) for text in FRAME.text.fillna("")]
        assert got["out2"].tolist() == np.maximum(FRAME.b, 2).tolist()
    assert tensord.ops.SequencePool(tensord.Ragged([1, 2, 3], [2, 1])).tolist() == [3, 3]
    assert tensord.ops.SequenceSlice([[1, 2], [3]], start=-1).tolist() == [[2], [3]]
    assert not hasattr(tensord.ops, "Absent")


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda d: d.a - d.a.mean(), "Series.mean looks across rows"),
        (lambda d: d.a - np.mean(d.a), "looks across rows"),
        (lambda d: d.a.shift(), "looks across rows"),
        (lambda d: d.groupby("n").a, "looks across rows"),
        (lambda d: d.a / len(d), "looks across rows"),
        (lambda d: d.a / d.shape[0], "looks across rows"),
        (lambda d: d[d.a > 0], "one result for each record"),
        (lambda d: d.a.values[::-1], "one result for each record"),
        (lambda d: pd.cut(d.a, 3), "looks across rows"),
        (lambda d: pd.get_dummies(d.size_), "looks across rows"),
        (lambda d: d.size_.astype("category").cat.codes, "depend on the batch"),
        (lambda d: d.a if d.b > 0 else d.b, "numpy.where"),
        (lambda d: sorted(d.text), "a loop over the rows"),
        (lambda d: math.log(d.b), "actual values"),
        (lambda d: np.sinc(d.a), "numpy.sinc cannot be traced"),
        (lambda d: d.a.fillna(0, limit=1), "limit"),
        (lambda d: d.text.str.wrap(3), "wrap cannot be traced"),
    ],
)
def test_what_cannot_be_traced_is_refused_with_its_line(function, reason, tmp_path):
    originals = np.asarray, pd.DataFrame, pd.DataFrame.__setitem__, pd.cut, to_datetime
    with pytest.raises(tensord.ExportError, match=reason) as refusal:
        tensord.export(function, FRAME, tmp_path / "p.json")
    assert f"{__file__}, line {function.__code__.co_firstlineno}: (lambda d:" in str(refusal.value)
    restored = np.asarray, pd.DataFrame, pd.DataFrame.__setitem__, pd.cut, to_datetime
    assert list(map(id, restored)) == list(map(id, originals))


def test_swapped_names_are_inert_on_real_values():
    def with_a_table(d):
        table = pd.DataFrame({"key": np.asarray(["S", "M"])})
        table["weight"] = pd.Series(np.array([0.5, 2.0]))
        assert isinstance(table, pd.DataFrame)
        return d.size_.map(table.set_index("key").weight)

    compare(with_a_table, FRAME)


def test_a_trace_that_waits_for_another_thread_keeps_its_own_swaps():
    original = pd.DataFrame.__setitem__
    waiting = []
    with ThreadPoolExecutor(1) as pool:

        def starts_another(d):
            if not waiting:  # the first call is the trace
                waiting.append(pool.submit(check, from_nothing, FRAME))
                wait(waiting, timeout=0.5)
            return d.b * 2

        check(starts_another, FRAME)
        waiting[0].result()
    assert pd.DataFrame.__setitem__ is original
