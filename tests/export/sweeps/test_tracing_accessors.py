"""`Series.str` and `Series.dt` against pandas, on rows that the export has not seen."""

import datetime
import string

import numpy as np
import pandas as pd
import pytest
import tensord

from tests.support.export import check, exported
from tests.support.row_by_row import TAME_TEXTS, TEXTS, check_rows

PUNCTUATION = str.maketrans("", "", string.punctuation)


def side_by_side(*columns):
    return pd.concat([column.astype(object).fillna("?") for column in columns], axis=1, keys=range(len(columns)))


def assigned_pieces(s):
    frame = s.to_frame()
    frame[["a", "b"]] = s.str.split(",", n=1, expand=True)
    return frame.a, frame.b


ON_TEXTS = {
    "cases": lambda s: (s.str.title(), s.str.capitalize(), s.str.swapcase(), s.str.casefold()),
    "padding": lambda s: (s.str.zfill(4), s.str.pad(5, "right", "é"), s.str.rjust(3), s.str.center(4, "*")),
    "translate": lambda s: (s.str.translate(PUNCTUATION), s.str.translate(str.maketrans("ab", "ba"))),
    "accents": lambda s: (s.str.normalize("NFKD").str.encode("ascii", errors="ignore").str.decode("utf-8"),),
    "findall": lambda s: (s.str.findall(r"\d+").str.join("|"), s.str.findall(r"\b[a-z]{2,3}\b").str[0]),
    "split": lambda s: (s.str.split(n=1).str[-1], s.str.rsplit(",", n=1).str[0], s.str.split(r"[,.]\s*").str[1]),
    "expand": lambda s: (s.str.split(",", expand=True)[1], *assigned_pieces(s), s.str.partition(",")[2]),
    "order": lambda s: [x.fillna(False).astype(bool).astype(str) for x in (s < "a-", s >= "é", s > s.str[::-1])],
    "cat": lambda s: (s.str.cat(s.str[1], sep="-"), s.str.cat([s.str[2], s], na_rep="_")),
}


@pytest.mark.parametrize("dtype", [object, "string[pyarrow]"])
@pytest.mark.parametrize("name", ON_TEXTS)
def test_text_methods(name, dtype):
    tame, rows = (pd.DataFrame({"s": pd.Series(texts, dtype=dtype)}) for texts in ([*TAME_TEXTS, None], [*TEXTS, None]))
    check_rows(lambda d: side_by_side(*ON_TEXTS[name](d.s)), tame, rows)


def test_positions_in_text():
    tame, rows = (pd.DataFrame({"s": pd.Series(texts, dtype=object)}) for texts in (TAME_TEXTS, TEXTS))
    check_rows(lambda d: d.s.str.find("a") * 100 + d.s.str.rfind(" "), tame, rows)


def test_a_row_with_more_pieces_than_columns_is_refused():
    def pieces(d):
        d[["a", "b"]] = d.s.str.split("/", expand=True)
        return d[["a", "b"]].fillna("")

    pipeline = exported(pieces, pd.DataFrame({"s": ["a/b", "c/d"]}))
    assert pipeline.run({"s": ["x"]})["features"].tolist() == [["x", ""]]
    with pytest.raises(tensord.TensordError, match="more pieces"):
        pipeline.run({"s": ["x/y/z"]})


def test_a_gap_is_allowed_beside_a_column_whose_made_up_text_pandas_refuses():
    frame = pd.DataFrame({"c": [None, "C85"], "n": ["A, Mr. x", "B, Mrs. y"]})
    pipeline = exported(lambda d: {"a": d.c.isna(), "b": d.n.str.split(",").str[1].str.len()}, frame)
    assert {name: column.tolist() for name, column in pipeline.run(frame).items()} == {"a": [True, False], "b": [6, 7]}


EDGES = ["2024-02-29 23:30", "2024-03-31 00:30", "2023-12-31 12:00", "1969-12-31 23:59:59.5", "2021-01-03", None]
TIMES = pd.DataFrame({"t": pd.to_datetime(EDGES, format="ISO8601")})
HOLIDAYS = {datetime.date(2024, 2, 29), datetime.date(1969, 12, 31)}


def day_numbers(times):
    return times.dt.dayofyear.fillna(0).astype(int).astype(str) + times.dt.strftime(" %H:%M:%S").fillna("")


ON_TIMES = {
    "periods": lambda t: [t.dt.to_period(frequency).astype(str) for frequency in "DWMQY"],
    "dates": lambda t: (t.dt.date.astype(str), day_numbers(pd.to_datetime(t.dt.date))),
    "holidays": lambda t: (t.dt.date.isin(HOLIDAYS).astype(str), t.dt.date.map(dict.fromkeys(HOLIDAYS, "off"))),
    "no text": lambda t: ((t.dt.date == "2024-02-29").astype(str),),
    "one date": lambda t: ((t.dt.date == datetime.date(2024, 2, 29)).astype(str),),
    "later": lambda t: ((t.fillna(pd.Timestamp(0)).dt.date >= datetime.date(2024, 2, 29)).astype(str),),
    "rounding": lambda t: (day_numbers(t.dt.round("h")), day_numbers(t.dt.ceil("D"))),
}


@pytest.mark.parametrize("name", ON_TIMES)
def test_time_methods(name):
    check_rows(lambda d: side_by_side(*ON_TIMES[name](d.t)), TIMES[4:], TIMES)


def test_days_between_dates():
    frame = TIMES.dropna().assign(u=TIMES.t.dropna().to_numpy()[::-1])
    check(lambda d: (pd.to_datetime(d.t.dt.date) - pd.to_datetime(d.u.dt.date)).dt.days.astype(np.float64), frame)
