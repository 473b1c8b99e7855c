"""`calendar` and `dateutil` on one record's time, and the methods of a time that go by its fields."""

import calendar
import datetime
import functools
import operator
import time
from typing import Any

import numpy as np
import pandas as pd
from dateutil import parser
from dateutil.relativedelta import relativedelta

from tensord._graph import Value, op
from tensord._lowering.regex import matches
from tensord._lowering.time import (
    DAY,
    FIRST_SECOND,
    LAST_SECOND,
    PER_SECOND,
    Instants,
    first_day,
    floor_divided,
    time_of_day,
)
from tensord._trace import free_times
from tensord._trace.per_value import flow
from tensord._trace.per_value.calls import attribute, function, method
from tensord._trace.per_value.dispatch import call
from tensord._trace.per_value.moments import from_fields, instants_of, time_of, was_read
from tensord._trace.per_value.operands import cells, is_integer, is_text
from tensord._trace.per_value.scalars import Scalar, kind_of, of
from tensord._trace.stand_in import ORDERINGS

_TUPLE_FIELDS = {
    **{"tm_year": "year", "tm_mon": "month", "tm_mday": "day", "tm_wday": "weekday", "tm_yday": "day_of_year"},
    **{"tm_hour": "hour", "tm_min": "minute", "tm_sec": "second"},
}


@function(calendar.isleap)
def _is_leap(year: Any) -> Any:
    if not is_integer(year):
        return NotImplemented
    value = year.value.cast("int64")
    return of((value % 4).equals(0) & (~(value % 100).equals(0) | (value % 400).equals(0)))


@function(calendar.monthrange)
def _month_range(year: Any, month: Any) -> Any:
    if not is_integer(year) or not is_integer(month):
        return NotImplemented
    year, month = (cells(x).cast("int64") for x in (year, month))
    flow.raises((month < 1) | (month > 12), ValueError, "there is no such month")
    flow.refuses((year < 1) | (year > 9999), "a year is out of range")
    start, end = (first_day(year * 12 + month - earlier) for earlier in (1, 0))
    return of((start + 3) % 7), of(end - start)  # 1970 began on a Thursday


method(datetime.date, "timetuple")(lambda x: Scalar(time.struct_time, x.value, x.detail))
for _name, _part in _TUPLE_FIELDS.items():
    attribute(time.struct_time, _name)(lambda x, part=_part: of(instants_of(x).part(part)))


@attribute(pd.Timestamp, "value")
def _nanoseconds(x: Scalar) -> Any:
    moment = time_of(x)
    assert moment
    return of(moment.in_unit("ns"))


@method(pd.Timestamp, "to_pydatetime")
def _as_datetime(x: Scalar) -> Any:
    moment = time_of(x)
    if not moment or moment.zone is not None:
        return NotImplemented
    counts = floor_divided(x.value, 1000) if moment.unit == "ns" else moment.in_unit("us")
    seconds = floor_divided(counts, 10**6)
    flow.refuses((seconds < FIRST_SECOND) | (seconds > LAST_SECOND), "a time is out of range")
    return Scalar(datetime.datetime, counts, np.dtype("M8[us]"))


@method(datetime.date, "replace")
def _replaced(x: Any, **fields: Any) -> Any:
    moment = time_of(x)
    if not isinstance(x, Scalar) or not moment or moment.zone is not None or fields.keys() - {"year", "month", "day"}:
        return NotImplemented
    at = instants_of(x)
    day = from_fields(datetime.date, [fields.get(name, of(at.part(name))) for name in ("year", "month", "day")])
    if day is NotImplemented:
        return NotImplemented
    midnight = time_of(day)
    assert midnight
    flow.refuses(abs(day.value) > (2**63 - 1) // PER_SECOND[at.unit] - DAY, "a time is out of range")
    return Scalar(x.kind, midnight.in_unit(at.unit) + x.value % (DAY * PER_SECOND[at.unit]), x.detail)


@function(parser.parse)
def _parsed(timestr: Any) -> Any:
    if not is_text(timestr):
        return NotImplemented
    flow.refuses(matches(timestr.value, "[A-Za-z]+[- ][0-9]+"), "dateutil takes a day that is left out from the clock")
    return was_read(datetime.datetime, free_times.instants(timestr.value, "us"), "us")


@function(relativedelta)
def _months_between(dt1: Any, dt2: Any) -> Any:
    """Holds the whole months by which the second can be moved without passing the first."""
    flow.refuses(dt1 is pd.NaT or dt2 is pd.NaT, "a time is missing")
    given = [x for x in map(time_of, (dt1, dt2)) if x and not x.is_duration and x.zone is None]
    if len(given) < 2:
        return NotImplemented
    unit = max((x.unit for x in given), key=PER_SECOND.__getitem__)
    counts = (x.in_unit(unit) for x in given)
    end, start = (Instants(x if isinstance(x, Value) else cells(x), unit) for x in counts)
    day, last = DAY * PER_SECOND[unit], end.month_number()
    moved = (op("Min", start.part("day"), end.days_in_month()) - end.part("day")) * day + start.counts % day
    overshoot, is_backwards = moved - end.counts % day, end.counts < start.counts
    back = op("Where", is_backwards, -(overshoot < 0).cast("int64"), (overshoot > 0).cast("int64"))
    return Scalar(relativedelta, last - start.month_number() - back)


attribute(relativedelta, "years")(lambda x: of(x.value / 12))
attribute(relativedelta, "months")(lambda x: of(x.value - x.value / 12 * 12))


method(datetime.datetime, "time")(lambda x: Scalar(datetime.time, instants_of(x).since_midnight()))
function(str)(lambda x: of(time_of_day(x.value)) if kind_of(x) is datetime.time else NotImplemented)
for _name in ("hour", "minute", "second"):
    attribute(datetime.time, _name)(lambda x, part=_name: of(Instants(x.value, "us").part(part)))


def _compared_clocks(compare: Any, a: Any, b: Any) -> Any:
    def counts(x: Any) -> Any:
        if isinstance(x, Scalar):
            return of(x.value)
        return ((x.hour * 60 + x.minute) * 60 + x.second) * 10**6 + x.microsecond

    if any(kind_of(x) is not datetime.time or (not isinstance(x, Scalar) and x.tzinfo) for x in (a, b)):
        return NotImplemented
    return call(compare, counts(a), counts(b))


for _name in ORDERINGS:
    function(getattr(operator, _name), first=True)(functools.partial(_compared_clocks, getattr(operator, _name)))
