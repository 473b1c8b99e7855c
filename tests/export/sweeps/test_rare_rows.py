"""Calls whose rare rows no probe reaches, so that the trace itself must be right, or refuse."""

import unicodedata

import numpy as np
import pandas as pd
import pytest
import tensord

from tests.support.export import exported
from tests.support.row_by_row import check_rows

pytestmark = pytest.mark.filterwarnings("ignore")

TAME = pd.DataFrame({"a": [0.5, 1.5], "b": [2.0, 4.0], "n": [1, 2], "key": ["x", "y z"]})
ROWS = pd.DataFrame({"a": [7.0, np.nan, 1.0], "b": [11.0, np.nan, 1.0], "n": [1, 2, 2], "key": ["x", "", "y"]})
COUNTS = pd.Series([3, 5], [1, 2])


def usual(d):
    return ~(d.a.astype(str).fillna("") + d.b.astype(str).fillna("")).str.contains(r"^[7]\.[0]1{2}\.")


def assigned(change):
    return lambda d: d.assign(new=change(d.a[usual(d)], d)).new


RIGHT = {
    "picked rows, filled": assigned(lambda some, d: some.fillna(d.b)),
    "integers of a table": lambda d: COUNTS.loc[d.n].to_numpy() // usual(d).to_numpy().astype(int),
    "a sum of objects": lambda d: d.apply(lambda row: str(row[["a", "b", "n"]].sum()), axis=1),
    "text of a fixed width": lambda d: d.key.fillna("").where(usual(d), "longer").to_numpy().astype("U4"),
    "keys as a test": lambda d: d.key.apply(lambda s: 1 if dict.fromkeys(s.split()) else 0),
}


@pytest.mark.parametrize("name", RIGHT)
def test_right(name):
    check_rows(RIGHT[name], TAME, ROWS)


TWO_LEVELS = pd.Series([1.0, 2.0, 2.0, 4.0], pd.MultiIndex.from_product([[1, 2], [1, 2]]))
REFUSED = {
    "fill_value": (assigned(lambda some, d: some.add(d.b, fill_value=0)), "picking rows"),
    "combine_first": (assigned(lambda some, d: some.combine_first(d.b)), "picking rows"),
    "aligned, then filled": (assigned(lambda some, d: (some + d.b).fillna(0)), "picking rows"),
    "pipe": (assigned(lambda some, d: some.pipe(lambda _: d.b)), "picking rows"),
    "a second level": (lambda d: TWO_LEVELS.loc[d.n, 2].to_numpy(), "anything but a Series"),
    "a label twice": (lambda d: pd.Series([1, 2, 3, 4], [1, 2, 9, 9]).loc[d.n].to_numpy(), "a label twice"),
    "keys as a dict": (lambda d: d.key.apply(lambda s: dict.fromkeys(s.split()) == {}), "dict.fromkeys"),
    "a category's type": (lambda d: d.key.apply(lambda s: isinstance(unicodedata.category(s[0]), str)), "the type"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name):
    function, reason = REFUSED[name]
    with pytest.raises(tensord.ExportError, match=f"(?s){reason}.*test_rare_rows.py, line"):
        exported(function, TAME)


@pytest.mark.parametrize("write", [lambda t: t.dt.strftime("%Y-%m"), lambda t: t.apply(lambda x: x.strftime("%Y"))])
def test_a_year_before_1000_is_padded_as_by_the_library_or_refused(write):
    tame, rows = (pd.DataFrame({"x": texts}) for texts in (["2019-03-04"], ["0001-01-01", "1000-01-01"]))
    check_rows(lambda d: write(pd.to_datetime(d.x, format="%Y-%m-%d")), tame, rows, may_refuse=[0])


def test_a_gap_among_bools_is_not_true_in_an_array():
    check_rows(lambda d: (d.n > 1).where(usual(d)).to_numpy().astype(float), TAME, ROWS, may_refuse=[0])


@pytest.mark.parametrize("dtype", [str, "U", np.str_])
@pytest.mark.parametrize(("tame", "may_refuse"), [(TAME, [0]), (pd.concat([ROWS, TAME], ignore_index=True), [])])
def test_a_computed_gap_is_spelt_out_if_the_sample_shows_how(tame, may_refuse, dtype):
    check_rows(lambda d: d.key.where(usual(d)).to_numpy().astype(dtype) == "nan", tame, ROWS, may_refuse=may_refuse)
