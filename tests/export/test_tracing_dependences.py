"""The tracer records what a function depends on, or refuses it. The reference is the library, a row at a time."""

import datetime
import random
import sys
import time
import types
import typing
from time import time as seconds_now

import numpy as np
import pandas as pd
import pytest
import tensord

from tests.support.export import exported

LONG = 1234567890123456789
SAMPLE = pd.DataFrame(
    {
        "x": [1.5, 7.77, 3.0],
        "n": [1, 5, 12],
        "k": pd.array([4, None, 10], "Int64"),
        "text": ["Oslo", "Rome", "a b"],
        "now": pd.to_datetime(["2025-03-04", "2025-07-01", "2024-01-01"]),
    }
)
LATER = pd.DataFrame(
    {
        "x": [2.675, 0.025, -0.5, 250.0],
        "n": [LONG, 2**53 + 1, -1, -(2**63)],
        "k": pd.array([LONG, None, 2**53 + 1, -1], "Int64"),
        "text": ["a.b", ".", "Saint Paul", "ß"],
        "now": pd.to_datetime(["2026-01-01"] * 4),
    }
)
GENERATOR, TODAY, CLOCK = np.random.default_rng(0), "today", pd.Timestamp.now


def cells(result):
    return [None if pd.isna(cell) else cell for cell in np.asarray(result, object).ravel().tolist()]


def assert_same_for_each_row(function):
    got = exported(function, SAMPLE).run(LATER)["features"]
    for i in range(len(LATER)):
        assert cells(got[i]) == cells(function(LATER.iloc[[i]].copy())), f"row {i}"


def swallowing(d):
    try:
        return d.x - d.x.mean()
    except BaseException:
        return d.x


def importing_the_clock(d):
    from datetime import date as day

    return d.now.dt.year - day.today().year


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda d: d.x.apply(lambda v: 0 if v is np.nan else v), "`is`"),
        (lambda d: d.x * (d.shape[0] == 1), "number of rows"),
        (lambda d: d.x * (d.index == 0), "comparing this"),
        (swallowing, "looks across rows"),
        (lambda d: (pd.Timestamp.now() - d.now).dt.days, "Send the time"),
        (lambda d: d.now.dt.year - CLOCK().year, "Send the time"),
        (lambda d: d.now < datetime.datetime.now(), "Send the time"),
        (lambda d: d.now < pd.to_datetime(TODAY), "Send the time"),
        (lambda d: d.now < np.datetime64("now"), "Send the time"),
        (lambda d: d.now < "now", "Send the time"),
        (lambda d: d.x < seconds_now(), "Send the time"),
        (lambda d: d.x - time.localtime().tm_year, "Send the time"),
        (lambda d: d.now < np.array("now", "datetime64[s]"), "Send the time"),
        (lambda d: d.x * pd.Series([1, 1]).sample(1).iloc[0], "random numbers"),
        (importing_the_clock, "Send the time"),
        (lambda d: d.x * (random.random() < 0.999), "random numbers"),
        (lambda d: d.x * (np.random.rand() < 0.999), "random numbers"),
        (lambda d: d.x * (GENERATOR.random() < 0.999), "random numbers"),
        (lambda d: d.x * (np.random.default_rng().random() < 0.999), "random numbers"),
    ],
)
def test_what_a_stand_in_cannot_follow_is_refused_with_its_line(function, reason, tmp_path):
    tracer = sys.gettrace()
    with pytest.raises(tensord.ExportError, match=reason) as refusal:
        tensord.export(function, SAMPLE, tmp_path / "p.json")
    assert f"{__file__}, line" in str(refusal.value)
    assert sys.gettrace() is tracer


def scaled(v, factor=None):
    return v if factor is None else v * factor


def with_a_column_or_not(d):
    try:
        return d["absent"]
    except KeyError:
        return d.x + np.random.default_rng(0).random()


@pytest.mark.parametrize(
    "function",
    [
        lambda d: d.x.apply(lambda v: round(v, 2)),
        lambda d: d.x.apply(lambda v: round(v, -2) + round(v)),
        lambda d: d[["x"]].apply(lambda row: round(row.x, 2), axis=1),
        lambda d: d.apply(lambda row: round(row.x, 2) + row["n"] % 10, axis=1),
        lambda d: np.vectorize(lambda v: round(v, 2))(d.x),
        lambda d: d.text.apply(lambda v: v.replace(".", "").upper()),
        lambda d: d.n.astype("int8").apply(lambda v: v * 1000),
        lambda d: d.n.apply(lambda v: v > 2.0**53),
        lambda d: d.x.apply(lambda v: (v > 0) + (v > 1) + pd.isna(v)),
        lambda d: d.x.apply(scaled, factor=2),
        lambda d: d.k.apply(lambda v: (v > 0) + (v > 1) + v % 1000),
        lambda d: (pd.to_datetime(d["now"]).dt.year > 2025) | (d.text == "now"),
        with_a_column_or_not,
    ],
)
def test_a_function_of_one_value_means_what_it_does_in_python(function):
    assert_same_for_each_row(function)


@pytest.mark.parametrize(
    ("function", "row"),
    [
        (lambda d: d.x.apply(lambda v: 1 / v), {"x": 0.0}),
        (lambda d: d.n.apply(lambda v: v * 10), {"n": LONG}),
        (lambda d: d.k.apply(lambda v: v * 10 % 7), {"k": LONG}),
        (lambda d: d.text.apply(lambda v: v + "!"), {"text": None}),
    ],
)
def test_a_record_that_python_or_int64_has_no_value_for_is_refused(function, row):
    with pytest.raises(tensord.TensordError):
        exported(function, SAMPLE).run([row])


@pytest.mark.parametrize(
    "function",
    [
        lambda d: d.n.fillna(0) % 1000,
        lambda d: d.n.where(d.n > 0) % 1000,
        lambda d: d.n.mask(d.n < 0, 0.5) % 1000,
        lambda d: d.n.replace(-1, np.nan) % 1000,
        lambda d: d.n.clip(lower=0.5) % 1000,
        lambda d: d.text.map({"Oslo": 1, ".": LONG}) % 1000,
        lambda d: d.k % 1000,
        lambda d: (d.n + d.now.dt.month + d.text.str.len()) % 1000,
        lambda d: d[["n", "k"]].max(axis=1) % 1000,
        lambda d: d.k.to_numpy() % 1000,
        lambda d: d[["k", "n"]].apply(lambda row: row.k % 1000, axis=1),
        lambda d: pd.to_numeric(d.n.astype(str)) % 1000,
        lambda d: np.where(d.x > 0, d.n.mask(d.x > 1000), 0) % 1000,
        lambda d: d.k.fillna(0),
        lambda d: d.k.isin([LONG + 1, 2**53 + 1]),
        lambda d: d[["n", "k"]].fillna(0) % 1000,
    ],
)
def test_integers_keep_their_digits(function):
    assert_same_for_each_row(function)


def test_filled_integers_take_a_gap():
    pipeline = exported(lambda d: d.n.fillna(7) % 1000, SAMPLE)
    assert pipeline.run([{"n": None}, {"n": LONG}])["features"].tolist() == [7, 789]
    assert pipeline.run(pd.DataFrame({"n": [np.nan, 1001]}))["features"].tolist() == [7, 1]


def test_an_output_with_gaps_refuses_an_integer_that_it_would_round():
    pipeline = exported(lambda d: d.k + 1, SAMPLE)
    assert cells(pipeline.run([{"k": None}, {"k": 2}])["features"]) == [None, 3]
    with pytest.raises(tensord.TensordError, match="cannot hold this integer"):
        pipeline.run([{"k": LONG}])


def through_a_slice(d):
    table = np.column_stack([d.x, d.x * 2])
    first, copied = table[:, 0], table[:, [1]]
    first[first + table[:, 1] == 750] = 0
    copied += 1
    return table


def into_the_base(d):
    table = np.column_stack([d.x, d.x * 2])
    backwards, copied = table[:, ::-1], np.array(table)
    np.minimum(table, 100, out=table)
    return np.hstack([backwards, copied])


def keeping_the_dtype(d):
    narrow = np.array(d.x, np.float32)
    column = narrow.reshape(-1, 1)
    narrow *= d.x.to_numpy()
    return column


def beside_a_column(d):
    before = d["x"]
    d.loc[d.x == 250, "x"] = 0.0
    return before


def under_its_values(d):
    table = pd.DataFrame({"x": d.x * 1})
    values = table["x"].values
    table.loc[table.x == 250, "x"] = 0.0
    return values


@pytest.mark.parametrize(
    "function", [through_a_slice, into_the_base, keeping_the_dtype, beside_a_column, under_its_values]
)
def test_a_write_reaches_what_it_reaches_in_the_library(function):
    assert_same_for_each_row(function)


@pytest.mark.parametrize(
    "function",
    [
        lambda d: d.x.abs() == 4321.5,
        lambda d: d.x.apply(lambda v: v > 4321.5),
        lambda d: d.x.fillna(0).replace(4321.5, 0),
    ],
)
def test_a_constant_behind_other_steps_is_probed(function, tmp_path):
    seen = set()

    def recording(d):
        if sys.gettrace() is tracer:  # the proof, and not the trace
            seen.update(d.x)
        return function(d)

    tracer = sys.gettrace()
    tensord.export(recording, SAMPLE, tmp_path / "p.json")
    assert 4321.5 in seen


def test_the_greatest_of_two_zeros_has_the_sign_that_pandas_gives_it(tmp_path):
    def signs(d):
        return {"high": 1 / d.max(axis=1), "low": 1 / d.min(axis=1)}

    tensord.export(signs, pd.DataFrame({"a": [1.0, 4.0], "b": [2.0, 3.0]}), tmp_path / "p.json")
    zeros = pd.DataFrame({"a": [0.0, -0.0], "b": [-0.0, 0.0]})
    got = tensord.load(tmp_path / "p.json").run(zeros)
    assert {name: got[name].tolist() for name in got} == {name: v.tolist() for name, v in signs(zeros).items()}


def test_an_edge_behind_a_nullable_integer_is_probed(tmp_path):
    sample = pd.DataFrame({"b": [1.0, 2.0], "k": pd.array([1, None], "Int64")})
    assert tensord.export(lambda d: (d.b + d.k) // -1.5, sample, tmp_path / "p.json").exact


def test_a_dtype_that_depends_on_the_batch_is_refused():
    sample = pd.DataFrame({"small": np.int8([1, 2]), "n": [300, 5]})
    with pytest.raises(tensord.ExportError, match=r'astype\("int64"\)'):
        exported(lambda d: d.small.mask(d.n > 9, d.n) * 7, sample)
    widened = exported(lambda d: {"y": d.small.astype("int64").mask(d.n > 9, d.n) * 7}, sample)
    assert widened.run({"small": [100], "n": [1]})["y"].tolist() == [700]


def test_a_type_hint_is_not_taken_for_the_users_test_of_a_type(tmp_path):
    """typing_extensions puts its own code into `typing`, which libraries reach while they are traced."""
    pytest.importorskip("typing_extensions")

    def function(d):
        return typing.cast(typing.Iterable[types.new_class("Uncached")], d * 2)

    assert tensord.export(function, np.array([[1.0], [2.0]]), tmp_path / "p.json").ok
