"""One record's time or duration: pandas' Timestamp and Timedelta, and `datetime`'s datetime, date and timedelta."""

import datetime
import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tensord._graph import Value, op
from tensord._lowering import regex, text, time
from tensord._lowering.time import DAY, PER_SECOND, Instants, floor_divided
from tensord._trace import free_times, time_texts
from tensord._trace.dates import MONTH_NAMES, WEEKDAY_NAMES
from tensord._trace.per_value import flow
from tensord._trace.per_value.calls import attribute, function, method
from tensord._trace.per_value.operands import cells, constant, is_integer, is_real, is_text
from tensord._trace.per_value.python_numbers import EXACT_FLOATS
from tensord._trace.per_value.scalars import Scalar, kind_of, of
from tensord._trace.times import unit_of, zone_name
from tensord._values.times import numpy_time
from tensord.errors import ExportError

_PANDAS = (pd.Timestamp, pd.Timedelta)
_LEAST = int(np.iinfo(np.int64).min)
_OUT_OF_RANGE = "a time is out of range"
_TEXT_UNIT = pd.to_datetime("2000-01-01 00:00:00.000001").unit


class Time(NamedTuple):
    """A constant or a Scalar."""

    kind: type
    counts: Any
    unit: str
    zone: Any

    @property
    def is_duration(self) -> bool:
        return issubclass(self.kind, datetime.timedelta)

    @property
    def is_date(self) -> bool:
        return self.kind is datetime.date

    @property
    def sort(self) -> tuple[bool, ...]:
        """Equal for those that can be compared."""
        return self.is_duration, self.is_date, self.zone is None

    def in_unit(self, unit: str) -> Any:
        """A unit that is no coarser."""
        factor = PER_SECOND[unit] // PER_SECOND[self.unit]
        if factor > 1 and isinstance(self.counts, Value):
            flow.refuses(abs(self.counts) > -_LEAST // factor - 1, _OUT_OF_RANGE)
        elif factor > 1 and abs(self.counts * factor) >= -_LEAST:
            raise ExportError(f"a constant time is out of range for the unit {unit}")
        return self.counts * factor if factor > 1 else self.counts


def time_of(x: Any) -> Time | None:
    kind = kind_of(x)
    if x is pd.NaT or not issubclass(kind, (datetime.date, datetime.timedelta)):
        return None
    if isinstance(x, Scalar):
        return Time(kind, x.value, unit_of(x.detail), getattr(x.detail, "tz", None))
    if kind is datetime.date:
        return Time(kind, (x - datetime.date(1970, 1, 1)).days * DAY, "s", None)
    unit = getattr(x, "unit", "us")
    counts = numpy_time(x).astype(f"{'m' if isinstance(x, datetime.timedelta) else 'M'}8[{unit}]").astype(np.int64)
    return Time(kind, int(counts), unit, getattr(x, "tzinfo", None))


def _scalar(kind: type, counts: Value, unit: str, zone: Any = None) -> Scalar:
    if issubclass(kind, datetime.timedelta):
        return Scalar(kind, counts, np.dtype(f"m8[{unit}]"))
    return Scalar(kind, counts, np.dtype(f"M8[{unit}]") if zone is None else pd.DatetimeTZDtype(unit, zone))


def instants_of(x: Scalar) -> Instants:
    return Instants(x.value, unit_of(x.detail), zone_name(getattr(x.detail, "tz", None)))


def _beyond_years(counts: Value, unit: str, margin: int = 0) -> Value:
    seconds = floor_divided(counts, PER_SECOND[unit])
    return (seconds < time.FIRST_SECOND + margin) | (seconds > time.LAST_SECOND - margin)


def _printable(x: Scalar) -> Instants:
    at = instants_of(x)
    is_beyond = _beyond_years(at.counts, at.unit, 0 if at.zone == "UTC" else DAY)
    flow.refuses(is_beyond, _OUT_OF_RANGE)
    return Instants(op("Where", is_beyond, 0, at.counts), at.unit, at.zone)


def _formatted(x: Scalar, layout: str) -> Value:
    if "0031" in datetime.datetime(31, 1, 2).strftime(layout):
        flow.refuses(instants_of(x).part("year") < 1000, time.EARLY_YEAR)
    return _printable(x).formatted(layout, is_naive=getattr(x.detail, "tz", None) is None)


def _midnight(x: Scalar) -> Value:
    """In seconds, by the zone's clocks."""
    at = instants_of(x)
    return floor_divided(at.wall_clock(), DAY * PER_SECOND[at.unit]) * DAY


class IsoCalendarDate(NamedTuple):
    year: Any
    week: Any
    weekday: Any


def _iso_calendar(x: Scalar) -> IsoCalendarDate:
    at = instants_of(x)
    return IsoCalendarDate(of(at.iso_year()), of(at.part("iso_week")), of(at.part("weekday") + 1))


def _named(names: Any, position: Value) -> Any:
    return of(op("Gather", np.array(list(names), object), position))


def _normalized(x: Scalar) -> Scalar:
    if zone_name(getattr(x.detail, "tz", None)) != "UTC":
        raise ExportError("normalize() of one record's time with a zone cannot be traced: use .dt.normalize()")
    return Scalar(x.kind, x.value - x.value % (DAY * PER_SECOND[unit_of(x.detail)]), x.detail)


def _total_seconds(x: Scalar) -> Any:
    second = PER_SECOND[unit_of(x.detail)]
    if x.kind is not pd.Timedelta:
        flow.refuses(abs(x.value) > EXACT_FLOATS, "a duration is too long to be divided as Python does")
        return of(x.value.cast("float64") / second)
    fraction = x.value % second
    if second > 10**6 and pd.Timedelta(1, "ns").total_seconds() == 0:  # older versions drop the nanoseconds
        fraction, second = fraction / 1000, 10**6
    return of(floor_divided(x.value, PER_SECOND[unit_of(x.detail)]).cast("float64") + fraction.cast("float64") / second)


def _timestamp(x: Scalar) -> Any:
    if x.kind is not pd.Timestamp:
        raise ExportError("timestamp() of a datetime depends on the machine's zone: subtract datetime(1970, 1, 1)")
    unit = unit_of(x.detail)
    if unit == "ns":
        flow.refuses(~(x.value % 1000).equals(0), "timestamp() of a time with nanoseconds is not exported")
    counts, second = (x.value / 1000, 10**6) if unit == "ns" else (x.value, PER_SECOND[unit])
    flow.refuses(abs(counts) > EXACT_FLOATS, _OUT_OF_RANGE)
    return of(counts.cast("float64") / second)


def _as_text(x: Scalar, between: str = " ") -> Any:
    at = instants_of(x)
    day = _printable(x).iso_date()
    if x.kind is datetime.date:
        return of(day)
    fraction = op("Where", (at.counts % PER_SECOND[at.unit]).equals(0), "", _formatted(x, ".%f"))
    if at.unit == "ns":
        rest = text.zero_filled(op("AsString", at.counts % 1000), 3)
        fraction = text.concatenated(fraction, op("Where", rest.equals("000"), "", rest))
    offset = regex.rewritten(regex.rewritten(_formatted(x, "%z"), r"^(...)(..)", r"\1:\2"), r"^(.{6})(..)", r"\1:\2")
    return of(text.concatenated(day, between, _formatted(x, "%H:%M:%S"), fraction, offset))


# Each takes the Scalar, and then the method's own arguments, which must be constants.
_METHODS: dict[tuple[type, str], Callable[..., Any]] = {
    (datetime.date, "weekday"): lambda x: of(instants_of(x).part("weekday")),
    (datetime.date, "isoweekday"): lambda x: of(instants_of(x).part("weekday") + 1),
    (datetime.date, "isocalendar"): _iso_calendar,
    (datetime.date, "toordinal"): lambda x: of(_midnight(x) / DAY + datetime.date(1970, 1, 1).toordinal()),
    (datetime.date, "strftime"): lambda x, format: of(_formatted(x, format)),
    (datetime.date, "isoformat"): lambda x, sep="T": _as_text(x, sep),
    (datetime.datetime, "date"): lambda x: _scalar(datetime.date, _midnight(x), "s"),
    (datetime.datetime, "timestamp"): _timestamp,
    (pd.Timestamp, "day_name"): lambda x: _named(WEEKDAY_NAMES, instants_of(x).part("weekday")),
    (pd.Timestamp, "month_name"): lambda x: _named(MONTH_NAMES, instants_of(x).part("month") - 1),
    (pd.Timestamp, "normalize"): _normalized,
    (datetime.timedelta, "total_seconds"): _total_seconds,
}
_FIELDS: dict[type, str] = {
    datetime.date: "year month day",
    datetime.datetime: "hour minute second microsecond",
    pd.Timestamp: "quarter week weekofyear dayofweek day_of_week dayofyear day_of_year days_in_month daysinmonth "
    "is_leap_year is_month_start is_month_end is_quarter_start is_quarter_end is_year_start is_year_end",
    datetime.timedelta: "days seconds microseconds",
}


def _define_method(kind: type, name: str, entry: Callable[..., Any]) -> None:
    @method(kind, name)
    def call(x: Any, /, *args: Any, **kwargs: Any) -> Any:
        return entry(x, *args, **kwargs) if isinstance(x, Scalar) and constant((args, kwargs)) else NotImplemented


def _define_field(kind: type, name: str) -> None:
    @attribute(kind, name)
    def field(x: Scalar) -> Any:
        is_duration = kind is datetime.timedelta
        value = time.duration_field(x.value, unit_of(x.detail), name) if is_duration else instants_of(x).field(name)
        assert value is not None
        return of(value)


for (_kind, _name), _entry in _METHODS.items():
    _define_method(_kind, _name, _entry)
for _kind, _names in _FIELDS.items():
    for _name in _names.split():
        _define_field(_kind, _name)


function(pd.Timestamp.toordinal)(
    lambda x: _METHODS[datetime.date, "toordinal"](x) if kind_of(x) is pd.Timestamp else NotImplemented
)


@function(str, format)
def _written(x: Any, layout: Any = "") -> Any:
    if not issubclass(kind_of(x), datetime.date) or not isinstance(layout, str):
        return NotImplemented
    return of(_formatted(x, layout)) if layout else _as_text(x)


@function(bool)
def _truth(x: Any) -> Any:
    one = time_of(x)
    return NotImplemented if one is None else of(~x.value.equals(0)) if one.is_duration else True


def _finer(*operands: Time) -> str:
    return max((x.unit for x in operands), key=PER_SECOND.__getitem__)


def _summed(a: Any, b: Any) -> Value:
    """One of them may be an int."""
    total: Value = a + b
    is_negative = [x < 0 for x in (a, b)]
    has_wrapped = ((total < 0) ^ is_negative[0]) & ((total < 0) ^ is_negative[1])
    flow.refuses(has_wrapped | total.equals(_LEAST), _OUT_OF_RANGE)
    return total


def _moved(start: Time, step: Time, sign: int) -> Any:
    if start.is_date:  # which goes by the step's days alone
        day = DAY * PER_SECOND[step.unit]
        days = floor_divided(step.counts, day) if isinstance(step.counts, Value) else step.counts // day
        kind, unit, counts = start.kind, "s", _summed(start.counts, days * (sign * DAY))
    else:
        is_pandas = start.kind in _PANDAS or step.kind in _PANDAS
        if not is_pandas and zone_name(start.zone) != "UTC":
            raise ExportError("arithmetic on a datetime with a zone cannot be traced: use pandas.Timestamp")
        unit, kind = _finer(start, step), _PANDAS[start.is_duration] if is_pandas else start.kind
        counts = _summed(start.in_unit(unit), step.in_unit(unit) if sign > 0 else -step.in_unit(unit))
    if kind in (datetime.date, datetime.datetime):
        flow.raises(_beyond_years(counts, unit), OverflowError, _OUT_OF_RANGE)
    return _scalar(kind, counts, unit, start.zone)


def _on_times(*functions: Any) -> Callable[[Callable[[Time, Time], Any]], None]:
    def define(entry: Callable[[Time, Time], Any]) -> None:
        @function(*functions)
        def call(a: Any, b: Any) -> Any:
            first, second = (time_of(_as_pandas(x)) for x in (a, b))
            return entry(first, second) if first and second else NotImplemented

    return define


def _as_pandas(x: Any) -> Any:
    return pd.Timedelta(x) if isinstance(x, np.timedelta64) else x


@_on_times(operator.add)
def _added(a: Time, b: Time) -> Any:
    if not b.is_duration:
        a, b = b, a
    return _moved(a, b, 1) if b.is_duration else NotImplemented


@_on_times(operator.sub)
def _subtracted(a: Time, b: Time) -> Any:
    if b.is_duration:
        return _moved(a, b, -1)
    if a.sort != b.sort:
        return NotImplemented
    is_pandas = a.kind in _PANDAS or b.kind in _PANDAS
    unit = _finer(a, b) if is_pandas else "us"
    return _scalar(pd.Timedelta if is_pandas else datetime.timedelta, _summed(a.in_unit(unit), -b.in_unit(unit)), unit)


def _quotient_operands(a: Time, b: Time) -> tuple[Any, Any]:
    top, bottom = (x.in_unit(_finer(a, b)) for x in (a, b))
    if not isinstance(bottom, Value):
        flow.raises(bottom == 0, ZeroDivisionError, "division by zero")
        return top, bottom
    flow.refuses(bottom.equals(0), "division by zero")
    return cells(top) if isinstance(top, int) else top, op("Where", bottom.equals(0), 1, bottom)


@_on_times(operator.truediv)
def _ratio(a: Time, b: Time) -> Any:
    if not a.is_duration or not b.is_duration:
        return NotImplemented
    top, bottom = _quotient_operands(a, b)
    if a.kind not in _PANDAS and b.kind not in _PANDAS:  # pandas rounds each to a float first
        is_long = (abs(top) > EXACT_FLOATS) | (abs(bottom) > EXACT_FLOATS)
        flow.refuses(is_long, "a duration is too long to be divided as Python does")
    return of(top.cast("float64") / (bottom.cast("float64") if isinstance(bottom, Value) else float(bottom)))


@_on_times(operator.floordiv)
def _whole_ratio(a: Time, b: Time) -> Any:
    return of(floor_divided(*_quotient_operands(a, b))) if a.is_duration and b.is_duration else NotImplemented


def _define_comparison(compare: Any) -> None:
    @_on_times(compare)
    def compared(a: Time, b: Time) -> Any:
        if a.sort != b.sort:
            return {operator.eq: False, operator.ne: True}.get(compare, NotImplemented)
        left, right = (x.in_unit(_finer(a, b)) for x in (a, b))
        if compare not in (operator.eq, operator.ne):
            return of(compare(left, right))
        are_equal = left.equals(right) if isinstance(left, Value) else right.equals(left)
        return of(are_equal if compare is operator.eq else ~are_equal)


for _compare in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge):
    _define_comparison(_compare)


def _define_on_duration(known: Any) -> None:
    function(known)(
        lambda x: (
            Scalar(x.kind, known(x.value), x.detail) if issubclass(kind_of(x), datetime.timedelta) else NotImplemented
        )
    )


_define_on_duration(operator.abs)
_define_on_duration(operator.neg)

_MICROSECONDS = {
    "days": DAY * 10**6,
    "seconds": 10**6,
    "microseconds": 1,
    "milliseconds": 1000,
    "minutes": 60 * 10**6,
    "hours": 3600 * 10**6,
    "weeks": 7 * DAY * 10**6,
}


def _in_microseconds(x: Scalar, each: int) -> Value:
    """Python scales a float's whole part exactly, and rounds what its fraction gives to an even count."""
    amount = x.value.cast("float64")
    flow.raises(op("IsNaN", amount), ValueError, "a duration is NaN")
    fits = abs(amount) < 2.0**62 / each
    flow.refuses(~fits, _OUT_OF_RANGE)
    if is_integer(x):
        return x.value.cast("int64") * each
    amount = op("Where", fits, amount, 0.0)
    whole = amount.cast("int64")
    rest = (amount - whole.cast("float64")) * each
    counts = whole * each + rest.cast("int64")
    is_odd = (counts % 2).cast("float64")
    left_over = rest - rest.cast("int64").cast("float64")
    rounded = op("Where", abs(left_over).equals(0.5), op("Sign", left_over) * is_odd, op("Round", left_over))
    return counts + rounded.cast("int64")


@function(datetime.timedelta)
def _duration(*args: Any, **kwargs: Any) -> Any:
    given = dict(zip(_MICROSECONDS, args, strict=False)) | kwargs
    if not set(given) <= set(_MICROSECONDS) or not all(issubclass(kind_of(x), (int, float)) for x in given.values()):
        return NotImplemented
    if len(given) > 1 and not all(map(is_integer, given.values())):
        raise ExportError("timedelta of several amounts, not all of them integers, cannot be traced: add timedeltas")
    total: Any = sum(x * _MICROSECONDS[name] for name, x in given.items() if constant(x))
    for name, x in given.items():
        if not constant(x):
            counts = _in_microseconds(x, _MICROSECONDS[name])
            total = _summed(counts, total) if isinstance(total, Value) or total else counts
    return _scalar(datetime.timedelta, total, "us")


def from_fields(kind: type, fields: list[Any]) -> Any:
    if not all(map(is_integer, fields)):
        return NotImplemented
    digits = [op("AsString", x.value.cast("int64")) if isinstance(x, Scalar) else str(int(x)) for x in fields]
    year = digits[0].zfill(4) if isinstance(digits[0], str) else text.zero_filled(digits[0], 4)
    written = text.concatenated(year, *(part for one in digits[1:] for part in ("|", one)))
    layout, unit = "%Y|%m|%d|%H|%M|%S"[: 3 * len(fields) - 1], "s" if kind is datetime.date else "us"
    counts = op("ParseTime", written, format=layout, unit=unit, invalid_value=_LEAST)
    for x in fields:
        if isinstance(x, Scalar):
            flow.raises(abs(x.value.cast("float64")) >= 2.0**31, OverflowError, "a date's field is too large")
    flow.raises(counts.equals(_LEAST), ValueError, "there is no such date or time")
    return _scalar(kind, counts, unit)


function(datetime.date)(lambda year, month, day: from_fields(datetime.date, [year, month, day]))


@function(datetime.datetime)
def _from_clock(year: Any, month: Any, day: Any, hour: Any = 0, minute: Any = 0, second: Any = 0) -> Any:
    return from_fields(datetime.datetime, [year, month, day, hour, minute, second])


@function(datetime.datetime.utcfromtimestamp)
def _from_seconds(x: Any) -> Any:
    if not is_real(x):
        return NotImplemented
    counts = _in_microseconds(x, 10**6)
    flow.refuses(_beyond_years(counts, "us"), _OUT_OF_RANGE)
    return _scalar(datetime.datetime, counts, "us")


@function(datetime.datetime.fromtimestamp)
def _from_seconds_in(x: Any, tz: Any = None) -> Any:
    if tz is not datetime.timezone.utc:
        raise ExportError("datetime.fromtimestamp depends on the machine's zone: pass tz=timezone.utc")
    naive = _from_seconds(x)
    return naive if naive is NotImplemented else _scalar(datetime.datetime, naive.value, "us", tz)


@function(datetime.datetime.strptime)
def _parsed(x: Any, layout: Any) -> Any:
    if not is_text(x) or not isinstance(layout, str):
        return NotImplemented
    if "%z" in re.findall("(?s)%.", layout):
        raise ExportError("strptime with %z gives each record a zone of its own: use pandas.to_datetime(utc=True)")
    counts, is_rare = time_texts.as_python_reads(x.value, layout)
    flow.refuses(is_rare, "Python may read this time, but in a form that is not exported")
    flow.raises(counts.equals(_LEAST), ValueError, "a text does not fit the format of strptime")
    return _scalar(datetime.datetime, counts, "us")


def was_read(kind: type, counts: Value, unit: str) -> Scalar:
    flow.refuses(counts.equals(_LEAST), free_times.UNREAD)
    return _scalar(kind, counts, unit)


@function(pd.to_datetime)
def _to_datetime(x: Any, *, dayfirst: Any = False, format: Any = None) -> Any:
    if kind_of(x) is pd.Timestamp:
        return x
    if not is_text(x) or not constant((dayfirst, format)) or re.search("%[zZ]|^ISO8601$|^mixed$", format or ""):
        return NotImplemented
    if format is None:
        return was_read(pd.Timestamp, free_times.instants(x.value, _TEXT_UNIT, dayfirst), _TEXT_UNIT)
    counts = op("ParseTime", x.value, format=format, unit=_TEXT_UNIT, invalid_value=_LEAST)
    if "%f" in format:
        flow.refuses(regex.has(x.value, "[0-9]{7}"), "a time has more than microseconds")
    return was_read(pd.Timestamp, counts, _TEXT_UNIT)


function(pd.Timestamp)(lambda x: _to_datetime(x))


@function(datetime.datetime.fromisoformat)
def _from_iso(x: Any) -> Any:
    return was_read(datetime.datetime, free_times.iso_instants(x.value, "us"), "us") if is_text(x) else NotImplemented


@function(datetime.date.fromisoformat)
def _date_from_iso(x: Any) -> Any:
    if not is_text(x):
        return NotImplemented
    day = op("Where", op("StringLength", x.value).equals(len("2000-01-01")), x.value, "")
    return was_read(datetime.date, free_times.iso_instants(day, "s"), "s")


@function(pd.to_datetime, pd.Timestamp)
def _unparsed(x: Any, *_: Any, **__: Any) -> Any:
    raise ExportError("this reading of one record's time cannot be traced: use pandas.to_datetime on the whole column")
