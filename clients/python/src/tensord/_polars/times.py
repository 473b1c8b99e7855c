"""The `dt` namespace, and times that are read from text."""

import functools
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tensord._graph import Value, op
from tensord._lowering import regex
from tensord._lowering.business_days import BusinessDays
from tensord._lowering.time import DAY, PER_SECOND, Instants, day_in, first_day, floor_divided, localized
from tensord._polars.casts import cast, formatted, instants, per_day
from tensord._polars.columns import (
    Column,
    DType,
    all_valid,
    both,
    call,
    converted,
    for_each,
    like,
    negated,
    storage,
    unknown,
)
from tensord._polars.entries import traces
from tensord.errors import ExportError

_MOST_DAYS = 90_000_000  # polars' calendar ends near the year 262,000
_SECONDS = {"w": 7 * DAY, "d": DAY, "h": 3600, "m": 60, "s": 1}
_MONTHS = {"mo": 1, "q": 3, "y": 12}
_UNITS = {"Milliseconds": "ms", "Microseconds": "us", "Nanoseconds": "ns"}
_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M"}
_READ = {
    **dict.fromkeys(("%m", "%d", "%H", "%I"), "[0-9]{2}"),
    **dict.fromkeys(("%M", "%S"), "[0-5][0-9]"),
    **{
        "%Y": "[1-9][0-9]{3}",
        "%b": "[A-Z][a-z]{2}",
        "%B": "[A-Z][a-z]+",
        "%p": "[AP]M",
        "%z": "[+-][01][0-9]:?[0-5][0-9]",
    },
}


def _fraction(per_second: int, times: Instants) -> Value:
    return times.counts % PER_SECOND[times.unit] * (10**9 // PER_SECOND[times.unit]) / (10**9 // per_second)


_FIELDS: dict[str, tuple[str, Callable[[Instants], Value]]] = {
    **{
        key: (key.lower(), functools.partial(Instants.part, name=key.lower()))
        for key in ("Year", "Quarter", "Month", "Day", "Hour", "Minute", "Second")
    },
    "WeekDay": ("weekday", lambda times: times.part("weekday") + 1),
    "Week": ("week", lambda times: times.part("iso_week")),
    "OrdinalDay": ("ordinal_day", lambda times: times.part("day_of_year")),
    "Century": ("century", lambda times: floor_divided(times.part("year") - 1, 100) + 1),
    "IsoYear": ("iso_year", Instants.iso_year),
    "IsLeapYear": ("is_leap_year", Instants.is_leap_year),
    "DaysInMonth": ("days_in_month", Instants.days_in_month),
    "Millisecond": ("millisecond", functools.partial(_fraction, 10**3)),
    "Microsecond": ("microsecond", functools.partial(_fraction, 10**6)),
    "Nanosecond": ("nanosecond", functools.partial(_fraction, 10**9)),
    "Date": ("date", lambda times: floor_divided(times.wall_clock(), DAY * PER_SECOND[times.unit])),
}


def _field(read: Callable[[Instants], Value], out: DType, x: Column) -> Column:
    times = instants(replace(x, value=x.filled()))
    result, reach = Column(out, read(times).cast(storage(out)), x.valid), _MOST_DAYS * DAY * PER_SECOND[times.unit]
    if times.unit == "ns":
        return result
    is_beyond = (times.counts > reach).seamless() | (times.counts < -reach).seamless()
    return result.refusing(is_beyond, "a time is beyond polars' calendar")


for _key, (_name, _read) in _FIELDS.items():
    traces(f"TemporalExpr.{_key}", f"dt.{_name}")(functools.partial(_field, _read))


def _total(nanoseconds: int, out: DType, x: Column, *, fractional: bool = False) -> Column:
    each = 10**9 // PER_SECOND[x.dtype.time_unit]
    if fractional:
        return Column(out, x.value.cast("float64") * (1 / (nanoseconds / each)), x.valid)
    return Column(
        out, x.value / (nanoseconds // each) if nanoseconds >= each else x.value * (each // nanoseconds), x.valid
    )


for _key, _length in {
    "Days": DAY * 10**9,
    "Hours": 3600 * 10**9,
    "Minutes": 60 * 10**9,
    "Seconds": 10**9,
    "Milliseconds": 10**6,
}.items():
    traces(f"TemporalExpr.Total{_key}", f"dt.total_{_key.lower()}")(functools.partial(_total, _length))


@traces("TemporalExpr.TimeStamp", "dt.epoch dt.timestamp")
def _timestamp(out: DType, x: Column, *, option: str) -> Column:
    return replace(cast(x, pl.Datetime(_UNITS[option], getattr(x.dtype, "time_zone", None))), dtype=out)  # type: ignore[arg-type]


@traces("TemporalExpr.CastTimeUnit", "dt.cast_time_unit")
@traces("TemporalExpr.ConvertTimeZone", "dt.convert_time_zone")
def _same_instants(out: DType, x: Column, *, option: Any = None, inner: Any = None) -> Column:
    return cast(x, out)


def _in_zone(out: DType, wall: Value, x: Column) -> Column:
    if (zone := getattr(out, "time_zone", None)) not in (None, "UTC"):
        wall = localized(wall, out.time_unit, zone, for_each(wall, negated(x.valid)))
    return Column(out, wall, x.valid, x.faults)


@traces("TemporalExpr.ReplaceTimeZone", "dt.replace_time_zone")
def _replace_time_zone(out: DType, x: Column, ambiguous: Column, *, option: Any) -> Column:
    return _in_zone(out, instants(x).wall_clock(), x)


def _length_of(x: Column, given: Column) -> tuple[int, str]:
    """A fixed length such as 15m, as a count of the column's unit; and its own unit."""
    match = re.fullmatch(r"(-?\d+)([wdhms])", str(given.constant))
    if (
        not match
        or getattr(x.dtype, "time_zone", None) not in (None, "UTC")
        or (x.dtype == pl.Date and match[2] not in "wd")
    ):
        raise unknown(f"interval {given.constant!r} on {x.dtype}")
    seconds = int(match[1]) * _SECONDS[match[2]]
    return seconds // DAY if x.dtype == pl.Date else seconds * PER_SECOND[x.dtype.time_unit], match[2]


@traces("TemporalExpr.MonthStart", "dt.month_start")
def _month_start(out: DType, x: Column) -> Column:
    times = instants(x)
    wall = x.value if x.dtype == pl.Date else times.wall_clock()
    return _in_zone(out, wall - (times.part("day") - 1) * per_day(x.dtype), x)


@traces("TemporalExpr.MonthEnd", "dt.month_end")
def _month_end(out: DType, x: Column) -> Column:
    times = instants(x)
    wall = x.value if x.dtype == pl.Date else times.wall_clock()
    return _in_zone(out, wall + (times.days_in_month() - times.part("day")) * per_day(x.dtype), x)


def _months_of(x: Column, given: Column) -> int | None:
    """A length such as 3mo or 1y, for times without a zone."""
    match = re.fullmatch(r"(-?\d{1,4})(mo|q|y)", str(given.constant))
    is_plain = getattr(x.dtype, "time_zone", None) in (None, "UTC")
    return int(match[1]) * _MONTHS[match[2]] if match and is_plain else None


@traces("TemporalExpr.Truncate", "dt.truncate")
def _truncate(out: DType, x: Column, every: Column) -> Column:
    if (span := _months_of(x, every)) in _MONTHS.values():
        months = instants(x).month_number()
        return replace(x, value=first_day(months - months % span) * per_day(x.dtype))
    length, unit = _length_of(x, every)
    since = x.value - 4 * per_day(x.dtype) if unit == "w" else x.value  # the first Monday of 1970
    return replace(x, value=x.value - since % length)


@traces("TemporalExpr.Round", "dt.round")
def _round(out: DType, x: Column, every: Column) -> Column:
    length, unit = _length_of(x, every)
    if unit == "w" or x.dtype == pl.Date:
        raise unknown("dt.round of dates, or to weeks,")
    return _truncate(out, replace(x, value=x.value + length // 2), every)


@traces("TemporalExpr.OffsetBy", "dt.offset_by")
def _offset_by(out: DType, x: Column, by: Column) -> Column:
    if (months := _months_of(x, by)) is None:
        return replace(x, value=x.value + _length_of(x, by)[0])
    times, day = instants(x), per_day(x.dtype)
    return replace(x, value=day_in(times.month_number() + months, times.part("day")) * day + x.value % day)


def _business_days(holidays: list[Column], week_mask: list[bool], options: dict[str, Any]) -> BusinessDays:
    """The holidays are an operand, or in older versions an option."""
    days = holidays[0].constants.to_physical().to_list() if holidays else options.pop("holidays", [])
    if options or None in days:
        raise unknown("business days with these options")
    return BusinessDays(week_mask, days)


@traces("Business.IsBusinessDay", "dt.is_business_day")
def _is_business_day(out: DType, x: Column, *holidays: Column, week_mask: list[bool], **options: Any) -> Column:
    return Column(out, _business_days(list(holidays), week_mask, options).has(cast(x, pl.Date()).value), x.valid)


@traces("Business.BusinessDayCount", "pl.business_day_count")
def _business_day_count(out: DType, *operands: Column, week_mask: list[bool], **options: Any) -> Column:
    start, end, *holidays = operands
    if not start.dtype == end.dtype == pl.Date:
        raise unknown("business_day_count of anything but dates")
    anchor = start.value if isinstance(start.value, Value) else end.value
    days = _business_days(holidays, week_mask, options)
    count = days.between(for_each(anchor, start.value), for_each(anchor, end.value))
    return Column(out, count.cast(storage(out)), all_valid([start, end]))


@traces("TemporalExpr.Duration", "pl.duration")
def _duration(out: DType, *parts: Column, option: str) -> Column:
    lengths = [*(seconds * 10**9 for seconds in _SECONDS.values()), 10**6, 10**3, 1]
    each, total = 10**9 // PER_SECOND[out.time_unit], np.array(0)
    for part, length in zip(parts, lengths, strict=True):
        if part.literal is None or part.constant != 0:
            if not part.dtype.is_integer() or length < each:
                raise unknown("duration of fractions")
            total = call("Add", total, call("Mul", converted(part.value, "int64"), like(total, length // each)))
    return Column(out, total, all_valid(parts))


@traces("TemporalExpr.DatetimeFunction", "pl.date pl.datetime")
def _from_fields(out: DType, *parts: Column, time_unit: str, time_zone: Any) -> Column:
    if time_zone or time_unit != "Microseconds" or not all(x.dtype.is_integer() for x in parts[:7]):
        raise unknown("datetime with a zone, a unit, or fields that are not integers")
    valid = all_valid(parts[:7])
    anchor = next(x.value for x in parts if isinstance(x.value, Value))
    year, month, day, *clock = fields = [for_each(anchor, converted(x.value, "int64")) for x in parts[:7]]
    days = first_day(year * 12 + month - 1) + day - 1
    counts = (((days * 24 + clock[0]) * 60 + clock[1]) * 60 + clock[2]) * 10**6 + clock[3]
    read = [Instants(counts, "us").part(name) for name in ("year", "month", "day", "hour", "minute", "second")]
    is_real = both(year > 0, *(got.equals(given) for got, given in zip(read, fields, strict=False)))
    return Column(out, counts, valid).refusing(both(valid, ~is_real), "the fields are not those of a date or a time")


def _spelt_out(layout: str) -> str:
    return re.sub("%.", lambda match: _SHORTHANDS.get(match[0], match[0]), layout)


@traces("TemporalExpr.ToString", "dt.strftime dt.to_string")
def _strftime(out: DType, x: Column, *, option: str) -> Column:
    layout = "%F" if option in ("iso", "iso:strict") and x.dtype == pl.Date else option
    if "%" not in layout or "%" in re.sub(r"%-?[YymBbdejAawuUWGVHIpMSFTR%]", "", layout):
        raise unknown(f"format {option!r}")
    return formatted(x, layout)


@traces("StringExpr.Strptime", "str.strptime str.to_date str.to_datetime")
def _strptime(out: DType, x: Column, ambiguous: Column, *, option: list[Any]) -> Column:
    """polars reads more spellings than are traced, such as numbers without their zeros. Those rows are refused."""
    options = option[1]
    if not options["exact"] or set(options) - {"format", "strict", "exact", "cache"} or out == pl.Time:
        raise unknown("str.strptime with these options")
    layout = _spelt_out(options["format"] or "%F")
    if options["format"] is None and out != pl.Date:
        return _iso_time(out, x)
    parts = re.findall("(?s)%.|.", layout)
    if unread := [part for part in parts if part.startswith("%") and part not in _READ]:
        raise ExportError(f"polars' reading of {unread[0]} cannot be traced; these are: {' '.join(_READ)}")
    loose = {part: "[0-9]{1,2}" for part in ("%m", "%d", "%H", "%I") if not re.search("%.%", layout)}
    is_usual = regex.matches(x.value, "".join((_READ | loose).get(part) or regex.literal(part) for part in parts))
    unit = getattr(out, "time_unit", "s")
    counts, again = (op("ParseTime", x.value, format=layout, unit=unit, invalid_value=filler) for filler in (0, 1))
    is_read = is_usual & counts.equals(again).seamless()
    is_refused = ~is_read
    if not options["strict"]:  # a text without a digit is no time in any spelling
        has_digit = regex.matches(x.value, "(?s:.*[0-9].*)")
        is_refused &= has_digit if unit == "ns" else ~is_usual & has_digit
    read = Column(
        out,
        floor_divided(counts, DAY) if out == pl.Date else counts,
        x.valid if options["strict"] else both(x.valid, is_read),
    )
    read = read.refusing(both(x.valid, is_refused), f"a text is not a time in the format {options['format'] or layout}")
    return read if "%z" in parts else _in_zone(out, read.value, read)


def _iso_time(out: DType, x: Column) -> Column:
    """Without a format, polars guesses a family from the batch's first text. This is ISO 8601's, without zones."""
    clock = r"(?:[T ][0-2][0-9]:[0-5][0-9](?::[0-5][0-9](?:\.[0-9]{1,6})?)?)?"
    counts, again = (op("ParseTime", x.value, unit=out.time_unit, invalid_value=filler) for filler in (0, 1))
    is_read = regex.matches(x.value, r"[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}" + clock) & counts.equals(again).seamless()
    reason = "a text is not a time such as 2024-03-10 07:15:00; for other forms, give to_datetime a format"
    return _in_zone(out, counts, Column(out, counts, x.valid).refusing(both(x.valid, ~is_read), reason))
