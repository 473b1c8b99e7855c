"""`Series.dt` and `pandas.to_datetime`."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset

from tensord._graph import Table, Value, op, require
from tensord._lowering import text
from tensord._lowering.time import (
    DAY,
    EARLY_YEAR,
    PER_SECOND,
    Instants,
    duration_field,
    first_day,
    floor_divided,
    time_of_day,
)
from tensord._trace import calendar_cells, free_times, time_texts, times
from tensord._trace.calendar_cells import SPANS, TIMES_OF_DAY, Span
from tensord._trace.cells import NOT_A_TIME, Cells, is_gap, looked_up, settled, with_gaps
from tensord._trace.impure import means_now
from tensord._trace.lengths import repeated
from tensord._trace.refusals import unknown
from tensord._trace.row_labels import as_column
from tensord._trace.stand_in import Opaque, StandIn, method, stand_in

_FIELD_RANGES = {
    "year": (1000, 9999),
    "month": (1, 12),
    "day": (1, 31),
    "hour": (0, 24),
    "minute": (0, 60),
    "second": (0, 60),
}
WEEKDAY_NAMES = list(pd.date_range("2024-01-01", periods=7).day_name())  # from a Monday
MONTH_NAMES = list(pd.date_range("2024-01-01", periods=12, freq="MS").month_name())
_DAYS_INTO_QUARTER = np.array([0, 0, 31, 59, 0, 30, 61, 0, 31, 62, 0, 31, 61])  # before each month


def _days_into_quarter(day: Instants) -> Value:
    month = day.part("month")
    leap_day = (month.equals(3) & day.is_leap_year()).cast("int64")
    return op("Gather", _DAYS_INTO_QUARTER, month) + leap_day + day.part("day") - 1


def _week(start: Instants) -> Value:
    return text.concatenated(start.formatted("%Y-%m-%d/"), Instants(start.counts + 6 * DAY, "s").formatted("%Y-%m-%d"))


# For each frequency: how many of its period's days lie before a day, and the text of the period with that start.
_PERIODS: dict[str, tuple[Callable[[Instants], Value], Callable[[Instants], Value]]] = {
    "D": (lambda day: day.counts * 0, lambda start: start.formatted("%Y-%m-%d")),
    "W-SUN": (lambda day: day.part("weekday"), _week),
    "M": (lambda day: day.part("day") - 1, lambda start: start.formatted("%Y-%m")),
    "Q-DEC": (
        _days_into_quarter,
        lambda start: text.concatenated(start.formatted("%YQ"), op("AsString", start.part("quarter"))),
    ),
    "Y-DEC": (lambda day: day.part("day_of_year") - 1, lambda start: start.formatted("%Y")),
}


class Dates(Opaque):
    def __init__(self, series: StandIn) -> None:
        super().__init__(series.example.dt)
        self._cells = series.cells()
        self._unit = times.unit_of(self._cells.dtype)

    @property
    def _instants(self) -> Instants:
        return times.instants(self._cells)

    def _field(self, name: str) -> Value | None:
        """What NaT gives is left open."""
        if self._cells.dtype.kind == "m":
            return duration_field(self._cells.value, self._unit, name)
        return self._instants.field(name)

    def __getattr__(self, name: str) -> Any:
        if name in ("tz", "unit"):
            return getattr(self.example, name)
        if name in ("hour", "minute", "second") and self._cells.value in free_times.CLOCKS:
            clock = Cells(free_times.CLOCKS[self._cells.value], self._cells.dtype)
            return stand_in(getattr(self.example, name), with_gaps(times.instants(clock).part(name), is_gap(clock)))
        field = self._field(name) if not name.startswith("_") and hasattr(type(self.example), name) else None
        if field is None:
            return super().__getattr__(name)
        gaps = is_gap(self._cells)
        return stand_in(getattr(self.example, name), field & ~gaps if field.dtype == "bool" else with_gaps(field, gaps))

    @method
    def total_seconds(self, out: Any) -> Value:
        counts, second = self._cells.value, PER_SECOND[self._unit]
        if _divides_whole_counts():
            return with_gaps(counts.cast("float64") / second, is_gap(self._cells))
        fraction = (counts % second).cast("float64") / second
        return with_gaps(floor_divided(counts, second).cast("float64") + fraction, is_gap(self._cells))

    @method
    def isocalendar(self, out: Any) -> Table:
        at = self._instants
        fields = at.iso_year(), at.part("iso_week"), at.part("weekday") + 1
        return Table.join([Table.of(with_gaps(field, is_gap(self._cells))) for field in fields])

    @method
    def day_name(self, out: Any) -> Value:
        return looked_up(self.weekday.cells(), range(7), WEEKDAY_NAMES)

    @method
    def month_name(self, out: Any) -> Value:
        return looked_up(self.month.cells(), range(1, 13), MONTH_NAMES)

    @method
    def strftime(self, out: Any, date_format: str) -> Value:
        gaps = is_gap(self._cells)
        at = times.instants(Cells(op("Where", gaps, 0, self._cells.value), self._cells.dtype))
        written = at.formatted(date_format, is_naive=self.example.tz is None)
        early = pd.DatetimeIndex(np.array(["0031-01-02"], "M8[s]"), tz=None if self.example.tz is None else "UTC")
        if self._unit != "ns" and "0031" in early.strftime(date_format)[0]:
            written = require(written, at.part("year") >= 1000, EARLY_YEAR)
        return with_gaps(written, gaps)

    def _spans(self, start: Value, written: Value, frequency: str = "") -> Value:
        gaps = is_gap(self._cells)
        held = with_gaps(calendar_cells.held(written, frequency), gaps)
        SPANS[held] = Span(with_gaps(written, gaps), times.keeping_gaps(start, self._cells))
        return held

    def _midnights(self) -> Instants:
        days = floor_divided(self._instants.wall_clock(), DAY * PER_SECOND[self._unit])
        return Instants(op("Where", is_gap(self._cells), 0, days * DAY), "s")

    @property
    def date(self) -> StandIn:
        day = self._midnights()
        return stand_in(self.example.date, self._spans(day.counts, day.iso_date()))

    @property
    def time(self) -> StandIn:
        counts, gaps = self._instants.since_midnight(), is_gap(self._cells)
        written = time_of_day(counts)
        held = with_gaps(calendar_cells.held(written), gaps)
        TIMES_OF_DAY[held] = Span(with_gaps(written, gaps), counts)
        return stand_in(self.example.time, held)

    @method
    def to_period(self, out: Any, freq: str) -> Value:
        day, frequency = self._midnights(), out.array.freqstr
        if frequency not in _PERIODS:
            raise unknown(f"dt.to_period({freq!r}), rather than D, W, M, Q or Y,")
        days_before, written = _PERIODS[frequency]
        start = Instants(day.counts - days_before(day) * DAY, "s")
        return self._spans(start.counts, written(start), frequency)

    @method
    def tz_convert(self, out: Any, tz: Any) -> Value:
        return self._cells.value  # type: ignore[no-any-return]

    @method
    def tz_localize(self, out: Any, tz: Any) -> Value:
        if tz is None:
            return times.keeping_gaps(self._instants.wall_clock(), self._cells)
        return times.localized(self._cells.value, out.dtype)

    @method
    def as_unit(self, out: Any, unit: str) -> Value:
        return times.in_unit(self._cells, unit)

    def _to_step(self, out: Any, freq: str, goes_up: Callable[[Value, Value, int], Value] | None = None) -> Value:
        """`goes_up` takes the count of whole steps, what is left over, and the step."""
        wall = self._instants.wall_clock()
        step = max(to_offset(freq).nanos * PER_SECOND[self._unit] // PER_SECOND["ns"], 1)
        counts = wall - wall % step
        if goes_up:
            counts = counts + goes_up(counts / step, wall % step, step).cast("int64") * step
        return times.localized(times.keeping_gaps(counts, self._cells), out.dtype)

    @method
    def floor(self, out: Any, freq: str) -> Value:
        return self._to_step(out, freq)

    @method
    def ceil(self, out: Any, freq: str) -> Value:
        return self._to_step(out, freq, lambda _, rest, __: rest > 0)

    @method
    def round(self, out: Any, freq: str) -> Value:
        return self._to_step(out, freq, lambda whole, rest, step: rest * 2 + whole % 2 > step)

    @method
    def normalize(self, out: Any) -> Value:
        return self.floor("D").tensor()  # type: ignore[no-any-return]


class Periods(Opaque):
    """`Series.dt` of what `to_period` gives."""

    def __init__(self, series: StandIn) -> None:
        super().__init__(series.example.dt)
        if series.tensor() not in SPANS:
            raise unknown(".dt of periods that to_period has not just made")
        self._start = Cells(SPANS[series.tensor()].start, np.dtype("M8[s]"))

    @method
    def to_timestamp(self, out: Any) -> Value:
        return times.in_unit(self._start, times.unit_of(out.dtype))

    @property
    def start_time(self) -> StandIn:
        out = self.example.start_time
        return stand_in(out, times.in_unit(self._start, times.unit_of(out.dtype)))


def _assembled(parts: Any, unit: str, coerces: bool) -> Value:
    """From a frame or a dict of years, months, days and so on."""
    given = {str(name).lower().removesuffix("s"): part for name, part in parts.items()}
    if not given.keys() <= _FIELD_RANGES.keys():
        raise unknown("pandas.to_datetime of fields other than year, month, day, hour, minute and second")
    like = next(part for part in given.values() if isinstance(part, StandIn))
    fields, gaps = {}, []
    for name, part in given.items():
        value = part.tensor() if isinstance(part, StandIn) else repeated(like.table, part)
        if value.dtype == "string":
            value = op("ParseNumber", value, dtype="int64")
        value, (least, most) = value.cast("float64"), _FIELD_RANGES[name]
        gaps.append(op("IsNaN", value))
        value = op("Where", gaps[-1], float(least), value)
        fits = (value >= least) & (value <= most) & op("Floor", value).equals(value)
        message = f"a date's {name} is not a whole number from {least} to {most}"
        fields[name] = require(value, fits, message).cast("int64")
    months = fields["year"] * 12 + fields["month"] - 1
    days = first_day(months) + fields["day"] - 1
    is_none = days >= first_day(months + 1)
    if not coerces:
        days = require(days, ~is_none, "there is no such date")
    clock = (fields[name] * each for name, each in (("hour", 3600), ("minute", 60), ("second", 1)) if name in fields)
    seconds = op("Where", functools.reduce(Value.__or__, gaps, is_none), np.int64(NOT_A_TIME), sum(clock, days * DAY))
    is_gap_now = seconds.equals(NOT_A_TIME)
    counts = times.counts_in(Cells(op("Where", is_gap_now, 0, seconds), np.dtype("M8[s]")), unit)
    return op("Where", is_gap_now, np.int64(NOT_A_TIME), counts)


def to_datetime(
    out: Any,
    arg: Any,
    errors: str = "raise",
    *,
    dayfirst: bool = False,
    yearfirst: bool = False,
    utc: bool = False,
    format: str | None = None,
    unit: str | None = None,
    origin: Any = "unix",
) -> Value:
    if errors not in ("raise", "coerce"):
        raise unknown(f"pandas.to_datetime with errors={errors!r}")
    arg = as_column(arg)
    if isinstance(arg, (dict, pd.DataFrame)):
        return _assembled(arg, times.unit_of(out.dtype), errors == "coerce")
    if not isinstance(arg, StandIn) or arg.ndim != 1 or out.dtype.kind != "M":
        raise unknown("pandas.to_datetime of anything but a column, or a table of fields,")
    x = arg.cells()
    if x.is_time:
        return x.value  # type: ignore[no-any-return]
    if x.dtype.kind in "iu" and format is not None:
        arg = stand_in(arg.example.astype(str), op("AsString", settled(x)))
        x = arg.cells()
    if x.value in SPANS:
        return times.in_unit(Cells(SPANS[x.value].start, np.dtype("M8[s]")), times.unit_of(out.dtype))
    if x.is_text:
        coerces = errors == "coerce"
        return time_texts.parsed(
            arg, out.dtype, format, utc=utc, dayfirst=dayfirst, yearfirst=yearfirst, coerces=coerces
        )
    if format is not None:
        raise unknown("pandas.to_datetime of floats with a format")
    since = Cells(to_timedelta(out, arg, unit), np.dtype(f"m8[{times.unit_of(out.dtype)}]"))
    if origin == "unix":
        return since.value  # type: ignore[no-any-return]
    if origin == "julian" or isinstance(origin, (int, float)) or means_now(origin):
        raise unknown(f"pandas.to_datetime with origin={origin!r}")
    return times.apply_to_times(np.add, out.dtype, since, Cells(pd.to_datetime(0, unit=unit, origin=origin)))


def to_timedelta(out: Any, arg: StandIn, unit: str | None = None) -> Value:
    x = arg.cells()
    if x.is_time:
        return x.value  # type: ignore[no-any-return]
    if x.is_text and out.dtype.kind == "m":
        return free_times.durations(x.value, times.unit_of(out.dtype))
    if x.dtype.kind == "f":  # as integers are beside a gap
        present = op("Where", is_gap(x), np.asarray(0, x.value.dtype), x.value).cast("float64")
        is_whole = op("Floor", present).equals(present) & (abs(present) <= 2.0**53)
        counts = require(present, is_whole, "a time's number is not whole, or is too long for a float").cast("int64")
        return times.keeping_gaps(_in_unit_of(out, counts, unit), x)
    if x.dtype.kind not in "iu":
        raise unknown(f"reading times from {x.dtype}, rather than from numbers,")
    return _in_unit_of(out, settled(x).cast("int64"), unit)


def _in_unit_of(out: Any, counts: Value, unit: str | None) -> Value:
    each = int(pd.Timedelta(1, unit or "ns") / pd.Timedelta(1, times.unit_of(out.dtype)))
    if each == 1:
        return counts
    reach = np.iinfo(np.int64).max // each
    return require(counts, (counts >= -reach) & (counts <= reach), "a time is out of range") * each


def _divides_whole_counts() -> bool:
    """How this pandas computes total_seconds. For this count, adding the fraction apart gives another last bit."""
    count = 642602096000001000
    return bool(pd.Series([count], dtype="m8[ns]").dt.total_seconds()[0] == float(count) / 1e9)
