"""Dates as notebooks handle them, against pandas on each record alone."""

import datetime

import numpy as np
import pandas as pd
import pytest
import tensord

from tests.support.export import exported

pytestmark = pytest.mark.filterwarnings("ignore")

TEXTS = [
    *("2011-02-01", "2011-13-01", "2011/2/1 8:26", "2011-02-01T08:26:01.25", "2023-02-30", "0012-01-02", "20110201"),
    *("1/2/2011", "13/2/2011", "2/13/2011", "01-02-2011", "31-12-1999", "30-02-2011", "1.2.2011", "01-02-0011"),
    *(
        "1/2/2011 8:26",
        "12/31/2011 23:59",
        "13/1/2011 0:00",
        "1/2/2011 24:00",
        "1/2/2011 12:05:09 AM",
        "1/2/2011 0:05 pm",
    ),
    *(
        "1/2/11",
        "13/2/11",
        "2/13/11",
        "12/31/99 8:26",
        "1/2/75",
        "1/2/00",
        "32/1/11",
        "07-Jan-18",
        "31 Jan 05",
        "Jan-2018",
    ),
    *("January 7, 2018", "May 31, 1999", "Jan 7, 2018", "February 30, 2018", "7 March 2018 1:05PM", "may", "Monday"),
    *(
        "22:20",
        "0:05:09",
        "12:20 am",
        "24:00",
        "01:10 22 Mar",
        "01:10 31 Feb",
        "",
        "unknown",
        "n/a",
        "now",
        "-",
        np.nan,
    ),
]


def seconds(times):
    return (times - pd.Timestamp("2000-01-01")) / pd.Timedelta(seconds=1)


def answered(function, sample, rows):
    """How many of the rows are not refused. Each of those has pandas' result."""
    pipeline, count = exported(lambda d: {"y": function(d) * 1.0}, sample), 0
    for i in range(len(rows)):
        row = rows.iloc[[i]].reset_index(drop=True)
        try:
            got = pipeline.run(row)["y"]
        except tensord.TensordError:
            continue
        np.testing.assert_array_equal(got, np.asarray(function(row), float), str(row))
        count += 1
    return count


READINGS = {
    "day first": (lambda d: seconds(pd.to_datetime(d.x, dayfirst=True)), "04-09-2012", 4),
    "month first": (lambda d: seconds(pd.to_datetime(d.x)), "1/31/2011 8:26", 4),
    "named": (lambda d: seconds(pd.to_datetime(d.x)), "January 7, 2018", 4),
    "short year": (lambda d: seconds(pd.to_datetime(d.x)), "1/31/11", 25),
    "coerced": (lambda d: seconds(pd.to_datetime(d.x, errors="coerce")), "2012-09-04", 7),
    "mixed": (lambda d: seconds(pd.to_datetime(d.x, format="mixed", dayfirst=True, errors="coerce")), "4/9/12", 25),
    "clock": (lambda d: pd.to_datetime(d.x).dt.hour * 60 + pd.to_datetime(d.x).dt.minute, "22:20", 6),
    "index": (lambda d: pd.DatetimeIndex(d.x).dayofyear * 24 + pd.DatetimeIndex(d.x).hour, "1/31/2011", 25),
    "astype": (lambda d: seconds(d.x.astype("datetime64[ns]")), "2012-09-04", 3),
    "one value": (lambda d: d.x.apply(lambda x: pd.to_datetime(x).dayofyear), "1/31/2011", 25),
    "one format": (lambda d: d.x.apply(lambda x: pd.to_datetime(x, format="%d-%m-%Y").month), "04-09-2012", 2),
    "Timestamp": (lambda d: d.x.apply(lambda x: pd.Timestamp(x).dayofyear), "1/31/2011", 25),
    "fromisoformat": (lambda d: d.x.apply(lambda x: datetime.datetime.fromisoformat(x).hour), "2012-09-04", 2),
}


@pytest.mark.parametrize("name", READINGS)
def test_text_means_what_it_does_alone_or_is_refused(name):
    function, text, least = READINGS[name]
    assert answered(function, pd.DataFrame({"x": [text] * 2}), pd.DataFrame({"x": TEXTS})) >= least


def test_the_date_of_a_time_of_day_is_refused():
    with pytest.raises(tensord.ExportError, match="today's date"):
        exported(lambda d: {"y": pd.to_datetime(d.x).dt.day}, pd.DataFrame({"x": ["22:20", "01:10"]}))


DAYS = ["2024-02-29", "2023-01-31", "1969-12-31", "2000-03-01", "1900-01-01", "2021-06-30", "2021-12-25", "2021-05-15"]
STEPS = [
    *(pd.DateOffset(months=1), pd.DateOffset(years=1, days=2), -pd.DateOffset(months=13), pd.offsets.Day(3)),
    *(pd.offsets.MonthEnd(0), pd.offsets.MonthEnd(1), pd.offsets.MonthBegin(-1), pd.offsets.QuarterEnd(-1)),
    *(pd.offsets.QuarterBegin(2), pd.offsets.YearEnd(0), pd.offsets.YearBegin(1)),
]
ON_TIMES = {
    **{
        repr(step): lambda d, step=step: seconds(d.t + pd.Timedelta("5h") - step) + seconds(d.t + step) * 3
        for step in STEPS
    },
    "dates": lambda d: d.t.dt.date.apply(lambda x: x.day),
    "own dates": lambda d: d.t.fillna(pd.Timestamp(DAYS[0])).apply(lambda x: x.date()).apply(lambda x: x.month),
    "between dates": lambda d: (
        pd.to_timedelta(d.t.fillna(pd.Timestamp(DAYS[0])).dt.date - datetime.date(2020, 1, 1)).dt.days
    ),
    "clip": lambda d: seconds(d.t.clip(pd.Timestamp("1970-01-01"), pd.Timestamp("2021-07-01"))),
    "scaled": lambda d: ((d.t - pd.Timestamp("2000-01-01")) * 2 / 11).dt.microseconds,
    "floored": lambda d: ((d.t - pd.Timestamp("2000-01-01")) // 11).dt.microseconds,
    "steps": lambda d: seconds(d.t + d.t.dt.month.fillna(0).astype(int) * pd.Timedelta(days=7)),
    "origin": lambda d: seconds(pd.to_datetime(d.t.dt.day, unit="D", origin="2017-11-30")),
    "isin": lambda d: d.t.isin(pd.to_datetime(DAYS[1:3])) + 2 * d.t.isin(DAYS[2:4]),
    "text": lambda d: d.t.astype(str).str.count("0|2"),
}


@pytest.mark.parametrize("name", ON_TIMES)
def test_calendar_arithmetic(name):
    rows = pd.DataFrame({"t": pd.to_datetime([*DAYS, None])})
    assert answered(ON_TIMES[name], rows[-3:], rows) == len(rows)


def test_times_from_fields():
    rows = pd.DataFrame(
        [(2020, 2, 29), (1969, 12, 31), (2021, 2, 29), (2021, 1, 101)], columns=["Year", "month", "day"]
    )
    assert answered(lambda d: seconds(pd.to_datetime(d)), rows[:2], rows) == 2
    assert answered(lambda d: seconds(pd.to_datetime(d, errors="coerce")), rows[:2], rows) == 3
    assert (
        answered(lambda d: seconds(pd.to_datetime({"year": d.Year, "month": d.month, "day": 1})), rows[:2], rows) == 4
    )
    assert answered(lambda d: seconds(pd.to_datetime(d.Year, format="%Y")), rows[:2], rows) == 4


def test_durations_from_text():
    texts = [
        "2h 50m",
        "19h",
        "5m",
        "1 days 02:03:04",
        "100:00:59",
        "3 days",
        "1d2h3min4s",
        "",
        None,
        "5ms",
        "-1h",
        "1:30",
    ]
    rows = pd.DataFrame({"x": texts})
    assert answered(lambda d: pd.to_timedelta(d.x).dt.total_seconds(), rows[:2], rows) == 9


def whole_days(texts):
    return pd.to_datetime(texts, format="ISO8601").values.astype("datetime64[D]")


def test_business_days():
    days = pd.date_range("1969-12-22 18:00", periods=16).astype(str).tolist()
    rows = pd.DataFrame([*((a, b) for a in days for b in days[4:11]), (None, days[0])], columns=["a", "b"])
    off = ["1969-12-25", "1969-12-27", "1970-01-01"]
    assert answered(lambda d: np.busday_count(whole_days(d.a), whole_days(d.b), holidays=off), rows[:2], rows) == 112
    assert answered(lambda d: np.busday_count("1970-01-02", whole_days(d.b), "Sun Mon"), rows[:2], rows) == 113
    assert answered(lambda d: np.is_busday(whole_days(d.a), holidays=off), rows[:2], rows) == 113
