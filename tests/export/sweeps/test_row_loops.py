"""Loops that pick their row by its number or label, against Python itself on awkward rows."""

import numpy as np
import pandas as pd
import pytest
import tensord

from tests.support.export import exported
from tests.support.row_by_row import check_rows

pytestmark = pytest.mark.filterwarnings("ignore")

TAME = pd.DataFrame({"a": [0.5, 1.5, 7.25], "n": [1, 2, 5], "span": ["2h 50m", "19h", "5m"]})
ROWS = pd.DataFrame(
    {
        "a": [0.5, np.nan, -3.5, 0.0, 1e9, 2.0, 9.0],
        "n": [0, -1, 3, 0, 1, 2, 7],
        "span": ["1h 5m", "3h ", "45m", None, "", "h m", "1h 2m 3s"],
    }
)


def mends_a_list(d):
    spans = list(d["span"])
    for i in range(len(spans)):
        if len(spans[i].split()) != 2:
            spans[i] = spans[i].strip() + " 0m" if "h" in spans[i] else "0h " + spans[i]
    minutes = []
    for i in range(0, len(spans)):
        minutes.append(int(spans[i].split("h")[0]) * 60 + int(spans[i].split("m")[0].split()[-1]))
    return d.assign(minutes=minutes).minutes


def fills_cells(d):
    d = d.copy()
    for i in range(d.shape[0]):
        if pd.isna(d["a"][i]):
            d.loc[i, "a"] = d.n.iloc[i]
        if d.at[i, "a"] > 5:
            continue
        d.iloc[i, 1] += 10
        d.loc[i, "a"] = d.a.values[i] / d.loc[i, "n"]
    return d.a + d.n


def makes_columns(d):
    d = d.copy()
    d["size"] = "small"
    for label, row in d.iterrows():
        d.at[label, "twice"] = row["n"] * 2
        if row["a"] > 1:
            d.at[label, "size"] = "big"
    return d["size"] + d.twice.astype(str)


def fills_an_array(d):
    out = np.zeros(len(d))
    for i, (a, n) in enumerate(zip(d.a, d.n, strict=True)):
        if a > 1:
            out[i] = n
    return out


def goes_by_the_index(d):
    d = d.copy()
    for label in d.index:
        d.loc[label, "words"] = sum(len(word) * int(d.n[label]) for word in d.span[label].split())
    return d.words


def nests_its_loops(d):
    d = d.astype({"n": float})
    for name in ("a", "n"):
        for i in range(len(d)):
            d.loc[i, name] = min(d.loc[i, name], 5.0)
    for i in range(len(d)):
        for name in ("a", "n"):
            if d.loc[i, name] < 0:
                d.loc[i, name] = 0
    return d.a * 10 + d.n


def picks_whole_rows(d):
    """Their cells are NumPy's, so a division by zero gives infinity."""
    return np.array([d.iloc[i]["a"] / d.iloc[i].n for i in range(len(d))])


@pytest.mark.parametrize(
    "function",
    [mends_a_list, fills_cells, makes_columns, fills_an_array, goes_by_the_index, nests_its_loops, picks_whole_rows],
)
def test_a_loop_over_the_rows(function):
    check_rows(function, TAME, ROWS)


def test_a_loop_over_an_index_of_times():
    tame, rows = (pd.DataFrame({"x": texts}) for texts in (["2019-03-24 05:00:00"], ["2024-12-31 23:59:59", "x"]))
    check_rows(lambda d: np.array([t.year + t.hour for t in pd.DatetimeIndex(d.x)]), tame, rows)


def looks_back(d):
    return np.array([d.a[i] - d.a[max(i - 1, 0)] for i in range(len(d))])


def uses_the_number(d):
    return np.array([d.a[i] + i for i in range(len(d))])


def carries_a_total(d):
    out, total = np.zeros(len(d)), 0
    for i in range(len(d)):
        total += d.a[i]
        out[i] = total
    return out


def reads_a_view(d):
    out = d.a.to_numpy(copy=True)
    view = out[:]
    for i in range(len(d)):
        out[i] = 1.0
        out[i] = view[i] + 1
    return out


def writes_to_a_copy(d):
    for _, row in d.iterrows():
        row["a"] = 0.0
    return d.a


def cuts_a_fraction(d):
    out = d.n.to_numpy(copy=True)
    for i in range(len(d)):
        out[i] = d.a[i]
    return out


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (looks_back, "another row"),
        (uses_the_number, "RowNumber"),
        (carries_a_total, "reads total"),
        (reads_a_view, "a view of it"),
        (writes_to_a_copy, "neither appends"),
        (cuts_a_fraction, "writing a float64"),
    ],
)
def test_what_such_a_loop_may_not_do(function, reason):
    with pytest.raises(tensord.ExportError, match=f"(?s){reason}.*test_row_loops.py, line"):
        exported(function, TAME)
