"""Single expressions, exported on tame rows and compared with polars on hostile ones."""

import datetime

import numpy as np
import polars as pl
import pytest

from tests.support.export import exported
from tests.support.generated_polars import first_wrong_row
from tests.support.polars_grammar import COLUMNS

s, t, x, y = map(pl.col, "stxy")
day, words = t.dt.date(), s.str.split(",")
lengths = words.list.eval(pl.element().str.len_chars())
HOLIDAYS = [datetime.date(2024, 12, 30), datetime.date(2024, 1, 6), datetime.date(2021, 1, 1)]
MORE = {"s": ["b,a,b", "o'neil mc2x a_b", "éa,Z,a", "abab", "中a"], "t": [datetime.datetime(2000, 1, 31, 0, 30)]}


def _bonus(row):
    if row["x"] is None or row["s"] is None:
        return -1
    return len(row["s"]) + (2 if row["x"] > 2 else 0) + (row["j"] or 0) * 100


EXACT = {
    "month_end": lambda: t.dt.month_end().dt.timestamp("us"),
    "month_end of a date": lambda: day.dt.month_end().dt.ordinal_day(),
    "a year's start": lambda: t.dt.truncate("1y").dt.timestamp("us"),
    "a quarter's start": lambda: day.dt.truncate("1q").dt.ordinal_day(),
    "a month later": lambda: t.dt.offset_by("1mo").dt.timestamp("us"),
    "years earlier": lambda: day.dt.offset_by("-3y").dt.timestamp("ms"),
    "to the hour": lambda: t.dt.round("1h").dt.timestamp("us"),
    "to the day": lambda: t.dt.round("1d").dt.timestamp("us"),
    "century": lambda: t.dt.century(),
    "is_business_day": lambda: t.dt.is_business_day(holidays=HOLIDAYS),
    "business_day_count": lambda: pl.business_day_count(day, datetime.date(2021, 1, 3), holidays=HOLIDAYS),
    "another week": lambda: pl.business_day_count(day.dt.month_end(), day, week_mask=[True, False] * 3 + [True]),
    "find": lambda: s.str.find("a|c$"),
    "find a literal": lambda: s.str.find(".", literal=True),
    "titlecase": lambda: s.str.to_titlecase().fill_null("?"),
    "normalize": lambda: s.str.normalize("NFKD").fill_null("?"),
    "replace_many": lambda: s.str.replace_many(["ab", "ba", ","], ["ba", "", "$1"]).fill_null("?"),
    "replace_many with one": lambda: s.str.replace_many(["a", "b"], ["b"]).fill_null("?"),
    "unique": lambda: words.list.unique(maintain_order=True).list.join("+").fill_null("?"),
    "unique in any order": lambda: words.list.unique().list.len(),
    "sort": lambda: words.list.unique().list.sort(descending=True).list.join("+").fill_null("?"),
    "reverse": lambda: lengths.list.drop_nulls().list.reverse().list.first(),
    "count_matches": lambda: words.list.count_matches("b"),
    "any": lambda: words.list.eval(pl.element() == "b").list.any(),
    "all": lambda: words.list.eval(pl.element() != "").list.all(),
    "is_close": lambda: x.is_close(y, abs_tol=0.6, rel_tol=0.3),
    "is_close with NaN": lambda: x.is_close(y, nans_equal=True),
    "a function of a struct": lambda: pl.struct("x", "s", "j").map_elements(_bonus, return_dtype=pl.Int64),
}
APPROXIMATE = {name: getattr(x, name) for name in ("cbrt", "sinh", "cosh", "arcsinh", "arctanh")}


def _rows(cells_of):
    return pl.DataFrame([pl.Series(name, cells_of(name), COLUMNS[name][0]) for name in "stxyj"])


@pytest.mark.parametrize("name", EXACT | APPROXIMATE)
def test_an_expression_gives_what_polars_gives(name):
    try:
        expression = (EXACT | APPROXIMATE)[name]()
    except AttributeError:
        pytest.skip("this polars does not have it")
    if name == "titlecase" and pl.Series(["2x"]).str.to_titlecase()[0] != "2X":
        pytest.skip("this polars starts no word after a digit, so such a text is refused")

    def function(d):
        return d.select(expression)

    def hostile(column):
        cells = [*COLUMNS[column][1], *COLUMNS[column][2], *MORE.get(column, ()), None]
        return [cells[i] for i in np.random.default_rng(ord(column)).integers(len(cells), size=200)]

    pipeline, rows = exported(function, _rows(lambda column: COLUMNS[column][1])), _rows(hostile)
    assert first_wrong_row(function, pipeline, rows, 1e-12 * (name in APPROXIMATE)) is None
    assert len(pipeline.run(rows, errors="skip")["rejected"]) <= (100 if name == "titlecase" else 0)
