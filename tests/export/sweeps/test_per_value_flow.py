"""The interpreter of functions of one value or row. The reference is pandas, a row at a time."""

import collections
import contextlib
import functools
import itertools
import linecache
import random

import numpy as np
import pandas as pd
import pytest
import tensord

from tests.support.export import exported
from tests.support.generated_values import defined

LONG = 1234567890123456789
SAMPLE = pd.DataFrame({"x": [1.5, 7.75, np.nan], "n": [1, 5, 12], "t": ["S", None, "Oslo"]})
LATER = pd.DataFrame(
    {
        "x": [0.0, 2.5, -4.0, np.nan, 7.0, 100.5],
        "n": [0, 7, -3, LONG, 2, 5],
        "t": pd.Series(["M", "", None, "S", "12", "a b"], dtype=SAMPLE.t.dtype),
    }
)
PAIRS = {("S", 1): 10, ("M", 0): 20.5, ("a b", 5): 30}
NESTED = {"S": {1: 2, LONG: 3}, "M": {0: 4}}
LEARNT = pd.Series([0.25, 4.0], ["S", "12"])
GROUPS = pd.Series([1.5, 2.5], pd.MultiIndex.from_tuples([("S", 1), ("M", 0)]))
COUNTS = collections.defaultdict(lambda: -1, S=3)
SEEN, TICKETS = [], itertools.count()


def band(v, edges=(0, 2.5, 7)):  # noqa: RET503
    for number, edge in enumerate(edges):
        if v <= edge:
            return number


def score(row, *, weight):
    total, low, high = 0, *sorted([7, 2])
    for name in ("x", "n"):
        if pd.isna(row[name]):
            continue
        if row[name] > 1000:
            break
        total += weight if low <= row[name] < high else 1
    else:
        total -= 100
    return total


def careful(v):
    stage = 0
    try:
        size = 10 // v
        stage = 1
        size += {1: 5, 2: 6}[size]
    except ZeroDivisionError:
        return -1
    except LookupError:
        return stage
    return size


def suppressing(v):
    with contextlib.suppress(KeyError):
        return NESTED["S"][v]
    return 0


def with_more(row):
    if row.x > 2:
        row["level"] = 1
    else:
        row["level"] = row.n % 5
    return row[["x", "level"]]


def appending(d):
    levels = []
    for x, t in zip(d.x, d.t, strict=True):
        if t == "S":
            levels.append(0)
            continue
        half = x / 2
        levels.append(half if half > 1 else -1)
    return d.assign(level=levels).level


class Capper:
    limit = 5

    def cap(self, v):
        return min(v, self.limit)

    __call__ = cap


def cells(result):
    return [None if pd.isna(cell) else cell for cell in np.asarray(result, object).ravel().tolist()]


@pytest.mark.parametrize(
    "function",
    [
        lambda d: d.x.apply(band),
        lambda d: d.n.apply(band, args=([1, 5],)) + d.n.apply(band, edges=[LONG]),
        lambda d: d.apply(score, axis=1, weight=0.5),
        lambda d: d.n.map(careful) + d.n.map(suppressing),
        lambda d: d.x.map(lambda v: 1 / v if v else 0) + d.x.map(lambda v: int(v) if v == v else -1),
        lambda d: d.n.map(lambda v: (v > 2 and v % 5) or None),
        lambda d: d.n.map(lambda v: "odd" if v % 2 else "even"),
        lambda d: d.t.map(lambda v: isinstance(v, str) + 2 * (type(v) is float) + 4 * (v in {"M", "12"})),
        lambda d: d.t.map(lambda v: 0 if v is None or v != v else 1 if v else 2),
        lambda d: d.t.map({"S": 2, "": 3}.get),
        lambda d: d.t.map(lambda v: COUNTS[v] + LEARNT.get(v, 0) + (v in LEARNT)),
        lambda d: d.x.map(lambda v: (v in range(-4, 5)) + 2 * (v in range(10**6)) + 4 * (v not in [7, 2.5])),
        lambda d: d.apply(lambda r: PAIRS.get((r.t, r["n"]), -1) + GROUPS.get((r.t or "", r.n), 0), axis=1),
        lambda d: d.apply(lambda r: NESTED.get(r.t, {}).get(r.n, 0), axis=1),
        lambda d: d.apply(lambda r: max(r.x, 3, r.n % 9) + sum(e for e in (1, 2) if r.x > e), axis=1),
        lambda d: d.x.map(lambda v: any(1 / (v - e) > 0 for e in (-5, 0)) + next((e for e in (2, 8) if v < e), 0)),
        lambda d: d.x.map(Capper().cap) + d.x.map(Capper()) + d.x.map(functools.partial(band, edges=[np.inf])),
        lambda d: d[["x"]].apply(lambda r: 1 / r.x, axis=1),
        lambda d: d.x.apply(lambda v: pd.Series({"half": v / 2, "sign": 1 if v > 0 else -1})),
        lambda d: d.apply(lambda r: (r.x, 0) if r.x > 1 else (0, r.n % 9), axis=1, result_type="expand"),
        lambda d: d.apply(with_more, axis=1),
        lambda d: np.vectorize(lambda a, b: a if a > b else 0.5, otypes=[float])(d.x, d.n),
        lambda d: (
            d.assign(y=[band(v) for v in d.x], z=[a > b for a, b in zip(d.x, d.n, strict=True)])[["y", "z"]] * 1.0
        ),
        lambda d: pd.Series([r.n % 3 if r.t == "S" else 0 for r in d.itertuples()]),
        lambda d: pd.Series([band(r["x"]) for _, r in d.iterrows()]) + np.array(list(map(band, d.x))),
        lambda d: np.vectorize(lambda n, t: n % 7 if t == "S" else 0)(d.n, d.t),
        appending,
    ],
)
def test_a_record_gets_what_python_gives(function):
    got = exported(function, SAMPLE).run(LATER)["features"]
    for i in range(len(LATER)):
        assert cells(got[i]) == cells(function(LATER.iloc[[i]].copy())), f"row {i}"


@pytest.mark.parametrize(
    ("one", "dtype"),
    [(lambda v: v > 1, bool), (lambda v: 1 if v > 1 else 0, np.int64), (lambda v: 1 if v > 1 else 0.5, np.float64)],
)
def test_the_dtype_is_what_pandas_infers(one, dtype):
    assert exported(lambda d: d.x.apply(one), SAMPLE).run(LATER)["features"].dtype == dtype


def checked(v):
    if v < 0:
        raise ValueError("a count is negative")
    return {0: 1, 1: 2, 5: 3, 12: 4}[v]


@pytest.mark.parametrize(("n", "words"), [(-1, "ValueError: a count is negative"), (3, "not in the function's table")])
def test_a_record_for_which_python_raises_is_refused(n, words):
    pipeline = exported(lambda d: d.n.apply(checked), SAMPLE)
    assert cells(pipeline.run([{"n": 0}])["features"]) == [1]
    with pytest.raises(tensord.TensordError, match=words):
        pipeline.run([{"n": n}])


def test_a_computed_gap_may_be_none_or_nan():
    sample, gap = SAMPLE[["t"]].dropna().astype(object), pd.DataFrame({"t": [None, "S"]}, dtype=object)
    both = exported(lambda d: d.t.replace("M", "S").astype(object).map(lambda v: v is None or v != v), sample)
    assert cells(both.run(gap)["features"]) == [True, False]


def carrying(d):
    steps, last = [], 0
    for n in d.n:
        steps.append(n - last)
        last = n
    return pd.Series(steps)


def test_a_loop_that_carries_a_value_from_row_to_row_is_refused(tmp_path):
    with pytest.raises(tensord.ExportError, match=r"a loop over the rows|reads last"):
        tensord.export(carrying, SAMPLE, tmp_path / "p.json")


def remembering(v):
    if v > 1e6:
        SEEN.append(v)
    return v


def collecting(v):
    parts = [1]
    if v > 1e6:
        parts.append(2)
    return len(parts)


def counting(v):
    global LONG
    LONG += 0
    return v


def halving(v):
    while v > 1e6:
        v /= 2
    return v


def factorial(v):
    return 1 if v < 2 else v * factorial(v - 1)


@pytest.mark.parametrize(
    ("one", "reason", "line"),
    [
        (remembering, "outlives the call", "SEEN.append(v)"),
        (collecting, "under a condition", "parts.append(2)"),
        (counting, "outside the function", "global LONG"),
        (halving, "`while`", "while v > 1e6"),
        (factorial, "recursion", "factorial(v - 1)"),
        (lambda v: v + next(TICKETS), "outlives the call", "next(TICKETS)"),
        (lambda v: random.random() if v > 1e6 else v, "random numbers", "random.random()"),
        (lambda v: hash(v), "hash", "hash(v)"),
        (lambda v: "big" if v > 1e6 else 0, "text in some rows and numbers in others", "d.n.apply(one)"),
    ],
)
def test_what_cannot_be_followed_is_refused_with_its_line(one, reason, line, tmp_path):
    with pytest.raises(tensord.ExportError, match=reason) as refusal:
        tensord.export(lambda d: d.n.apply(one), SAMPLE, tmp_path / "p.json")
    assert line in str(refusal.value).rpartition(f"{__file__}, line")[2]


def test_a_constant_of_a_branch_is_probed():
    seen = []

    def function(d):
        seen.append(d)
        return d.apply(lambda r: 1 if r.t == "Vaduz" or r.n in (4321, 8765) else 0, axis=1)

    exported(function, SAMPLE[["n", "t"]])
    tried = pd.concat([d for d in seen if type(d) is pd.DataFrame])
    assert {"Vaduz", 4321, 8765} <= {*tried.t, *tried.n}


def test_without_source_arithmetic_exports_and_a_branch_says_why_not(tmp_path):
    plain, branching = eval("lambda v: round(v * 2, 1) + np.floor(v)"), eval("lambda v: 1 if v > 2 else 0")
    assert cells(exported(lambda d: d.x.apply(plain), SAMPLE).run([{"x": 1.26}])["features"]) == [3.5]
    for one in (branching, eval("lambda v: v is None"), eval("lambda v: isinstance(v, str)")):
        with pytest.raises(tensord.ExportError, match="no source for <lambda>"):
            tensord.export(lambda d, one=one: d.x.apply(one), SAMPLE, tmp_path / "p.json")


def test_source_that_has_changed_is_not_believed(tmp_path):
    source = "def one(v):\n    return 1 if v > 1e9 else 0\n"
    one = defined(source, "<edited>", {"__name__": "cell"})["one"]
    linecache.cache["<edited>"] = 0, None, source.replace("1e9", "2e9").splitlines(keepends=True), "<edited>"
    with pytest.raises(tensord.ExportError, match="not what Python compiled"):
        tensord.export(lambda d: d.x.apply(one), SAMPLE, tmp_path / "p.json")


def test_an_integer_that_a_branch_took_for_present_takes_no_gap():
    def function(d):
        return d.apply(lambda r: 0.5 if r.t[::-1] == "ba" and pd.isna(r.n) else r.n + 3.0, axis=1)

    pipeline = exported(function, pd.DataFrame({"t": ["a", "b"], "n": [1, 2]}))
    assert pipeline.run([{"t": "ab", "n": 4}])["features"].tolist() == [7.0]
    with pytest.raises(tensord.TensordError, match="missing"):
        pipeline.run([{"t": "ab", "n": None}])
