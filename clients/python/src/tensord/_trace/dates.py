"""`Series.dt` and `pandas.to_datetime`."""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset

from tensord._graph import Table, Value, op, require
from tensord._trace import time_texts, times
from tensord._trace.cells import is_gap, looked_up, settled, with_gaps
from tensord._trace.refusals import unknown
from tensord._trace.stand_in import Opaque, StandIn, method, stand_in
from tensord._trace.times import DAY, PER_SECOND

_PARTS = {
    **{name: name for name in ("year", "quarter", "month", "day", "hour", "minute", "second")},
    **dict.fromkeys(("weekday", "dayofweek", "day_of_week"), "weekday"),
    **dict.fromkeys(("dayofyear", "day_of_year"), "day_of_year"),
}
_MONTH_LENGTHS = np.array([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])


class Dates(Opaque):
    def __init__(self, series: StandIn) -> None:
        super().__init__(series.example.dt)
        self._cells = series.cells()
        self._unit = times.unit_of(self._cells.dtype)

    def _part(self, name: str) -> Value:
        return times.part(self._cells.value, name, self._unit, times.zone_name(self.example.tz))

    def _is_leap_year(self) -> Value:
        year = self._part("year")
        return (year % 4).equals(0) & (~(year % 100).equals(0) | (year % 400).equals(0))

    def _days_in_month(self) -> Value:
        month = self._part("month")
        return op("Gather", _MONTH_LENGTHS, month) + (month.equals(2) & self._is_leap_year()).cast("int64")

    def _field(self, name: str) -> Value | None:
        """What NaT gives is left open."""
        counts, second = self._cells.value, PER_SECOND[self._unit]
        if name in _PARTS:
            return self._part(_PARTS[name])
        if name == "days":
            return times.floor_divided(counts, DAY * second)
        if name == "seconds":
            return times.floor_divided(counts % (DAY * second), second)
        if name == "is_leap_year":
            return self._is_leap_year()
        if name in ("days_in_month", "daysinmonth"):
            return self._days_in_month()
        if edge := re.fullmatch("is_(month|quarter|year)_(start|end)", name):
            months, is_start = {"month": 1, "quarter": 3, "year": 12}[edge[1]], edge[2] == "start"
            is_day = self._part("day").equals(1 if is_start else self._days_in_month())
            return is_day if months == 1 else is_day & (self._part("month") % months).equals(int(is_start))
        return None

    def __getattr__(self, name: str) -> Any:
        if name in ("tz", "unit"):
            return getattr(self.example, name)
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
        return with_gaps(times.floor_divided(counts, second).cast("float64") + fraction, is_gap(self._cells))

    @method
    def isocalendar(self, out: Any) -> Table:
        week, month = self._part("iso_week"), self._part("month")
        is_next, is_last = week.equals(1) & month.equals(12), (week > 51) & month.equals(1)
        year = self._part("year") + is_next.cast("int64") - is_last.cast("int64")
        fields = year, week, self._part("weekday") + 1
        return Table.join([Table.of(with_gaps(field, is_gap(self._cells))) for field in fields])

    @method
    def day_name(self, out: Any) -> Value:
        names = pd.date_range("2024-01-01", periods=7).day_name()  # from a Monday
        return looked_up(self.weekday.cells(), range(7), list(names))

    @method
    def month_name(self, out: Any) -> Value:
        names = pd.date_range("2024-01-01", periods=12, freq="MS").month_name()
        return looked_up(self.month.cells(), range(1, 13), list(names))

    @method
    def strftime(self, out: Any, date_format: str) -> Value:
        if "%s" in re.findall("(?s)%.", date_format):
            raise unknown("dt.strftime with %s, which depends on the machine's zone,")
        if self.example.tz is None:  # which prints no offset and no name
            date_format = re.sub("(%%)|%[zZ]", lambda match: match[1] or "", date_format)
        gaps, zone = is_gap(self._cells), times.zone_name(self.example.tz)
        counts = op("Where", gaps, 0, self._cells.value)
        return with_gaps(op("FormatTime", counts, format=date_format, timezone=zone, unit=self._unit), gaps)

    @method
    def tz_convert(self, out: Any, tz: Any) -> Value:
        return self._cells.value  # type: ignore[no-any-return]

    @method
    def tz_localize(self, out: Any, tz: Any) -> Value:
        if tz is None:
            return times.keeping_gaps(times.wall_clock(self._cells), self._cells)
        return times.localized(self._cells.value, out.dtype)

    @method
    def as_unit(self, out: Any, unit: str) -> Value:
        return times.in_unit(self._cells, unit)

    @method
    def floor(self, out: Any, freq: str) -> Value:
        wall = times.wall_clock(self._cells)
        step = max(to_offset(freq).nanos * PER_SECOND[self._unit] // PER_SECOND["ns"], 1)
        return times.localized(times.keeping_gaps(wall - wall % step, self._cells), out.dtype)

    @method
    def normalize(self, out: Any) -> Value:
        return self.floor("D").tensor()  # type: ignore[no-any-return]


def to_datetime(
    out: Any,
    arg: StandIn,
    errors: str = "raise",
    *,
    dayfirst: bool = False,
    yearfirst: bool = False,
    utc: bool = False,
    format: str | None = None,
    unit: str | None = None,
) -> Value:
    if not isinstance(out, pd.Series) or arg.ndim != 1:
        raise unknown("pandas.to_datetime of anything but a Series")
    if errors not in ("raise", "coerce"):
        raise unknown(f"pandas.to_datetime with errors={errors!r}")
    x = arg.cells()
    if x.is_time:
        return x.value  # type: ignore[no-any-return]
    if x.is_text:
        return time_texts.parsed(arg, out.dtype, format, utc=utc, dayfirst=dayfirst, coerces=errors == "coerce")
    if format is not None:
        raise unknown("pandas.to_datetime of numbers with a format")
    return to_timedelta(out, arg, unit)


def to_timedelta(out: Any, arg: StandIn, unit: str | None = None) -> Value:
    x = arg.cells()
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
