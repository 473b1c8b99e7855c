"""Instants and durations, which are int64 counts of their unit. Instants count from 1970, in UTC."""

import re
from dataclasses import dataclass

import numpy as np

from tensord._graph import Value, op, require
from tensord._lowering import text
from tensord.errors import ExportError

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
DAY = 86400
FIRST_SECOND, LAST_SECOND = -62135596800, 253402300799  # of the years 1 to 9999
EARLY_YEAR = "a year is before 1000, which strftime pads here"
_WEEK = 7 * DAY
_MONTH_LENGTHS = np.array([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_PARTS = {
    **{name: name for name in ("year", "quarter", "month", "day", "hour", "minute", "second")},
    **dict.fromkeys(("weekday", "dayofweek", "day_of_week"), "weekday"),
    **dict.fromkeys(("dayofyear", "day_of_year"), "day_of_year"),
    **dict.fromkeys(("week", "weekofyear"), "iso_week"),
}


def floor_divided(counts: Value, divisor: int) -> Value:
    return (counts - counts % divisor) / divisor


def first_day(months: Value) -> Value:
    """The day since 1970 on which a month begins. Months count from January of the year 0."""
    from_march = months - 2  # so that a leap day ends its year
    years = floor_divided(from_march, 12)
    leap_days = floor_divided(years, 4) - floor_divided(years, 100) + floor_divided(years, 400)
    return years * 365 + leap_days + (from_march % 12 * 153 + 2) / 5 - 719468


def day_in(months: Value, day: Value) -> Value:
    """The day since 1970 that has this number in the month, or the month's last if it is too short."""
    return op("Min", first_day(months) + day, first_day(months + 1)) - 1


@dataclass(frozen=True)
class Instants:
    counts: Value
    unit: str
    zone: str = "UTC"

    def part(self, name: str) -> Value:
        """One of TimePart's."""
        return op(
            "TimePart", self.counts, part=name, unit=self.unit, timezone=None if self.zone == "UTC" else self.zone
        )

    def is_leap_year(self) -> Value:
        year = self.part("year")
        return (year % 4).equals(0) & (~(year % 100).equals(0) | (year % 400).equals(0))

    def days_in_month(self) -> Value:
        month = self.part("month")
        return op("Gather", _MONTH_LENGTHS, month) + (month.equals(2) & self.is_leap_year()).cast("int64")

    def iso_year(self) -> Value:
        week, month = self.part("iso_week"), self.part("month")
        is_next, is_last = week.equals(1) & month.equals(12), (week > 51) & month.equals(1)
        return self.part("year") + is_next.cast("int64") - is_last.cast("int64")

    def field(self, name: str) -> Value | None:
        """By pandas' name for it."""
        if name in _PARTS:
            return self.part(_PARTS[name])
        if name == "microsecond":
            return _microseconds(self.counts, self.unit)
        if name == "is_leap_year":
            return self.is_leap_year()
        if name in ("days_in_month", "daysinmonth"):
            return self.days_in_month()
        if edge := re.fullmatch("is_(month|quarter|year)_(start|end)", name):
            months, is_start = {"month": 1, "quarter": 3, "year": 12}[edge[1]], edge[2] == "start"
            is_day = self.part("day").equals(1 if is_start else self.days_in_month())
            return is_day if months == 1 else is_day & (self.part("month") % months).equals(int(is_start))
        return None

    def formatted(self, layout: str, *, is_naive: bool = False) -> Value:
        """`strftime`. A naive time prints no offset and no name."""
        if "%s" in re.findall("(?s)%.", layout):
            raise ExportError("strftime with %s cannot be traced: it depends on the machine's zone")
        if is_naive:
            layout = re.sub("(%%)|%[zZ]", lambda match: match[1] or "", layout)
        return op("FormatTime", self.counts, format=layout, timezone=self.zone, unit=self.unit)

    def iso_date(self) -> Value:
        return text.zero_filled(self.formatted("%Y-%m-%d"), len("2000-01-01"))

    def month_number(self) -> Value:
        """Months since the start of the year 0, as `first_day` takes them."""
        return self.part("year") * 12 + self.part("month") - 1

    def since_midnight(self) -> Value:
        """In microseconds, by the zone's clocks."""
        counts, second = self.wall_clock() % (DAY * PER_SECOND[self.unit]), PER_SECOND[self.unit]
        return counts / (second // 10**6) if second > 10**6 else counts * (10**6 // second)

    def offset(self) -> Value:
        """How far the zone's clocks are ahead of UTC, from the second of the week that each shows."""
        local = self.part("weekday")
        for name, per_larger in (("hour", 24), ("minute", 60), ("second", 60)):
            local = local * per_larger + self.part(name)
        utc = floor_divided(self.counts, PER_SECOND[self.unit]) + 3 * DAY  # 1970 began on a Thursday
        return ((local - utc + DAY) % _WEEK - DAY) * PER_SECOND[self.unit]

    def wall_clock(self) -> Value:
        """The counts of what the zone's clocks show."""
        return self.counts if self.zone == "UTC" else self.counts + self.offset()


def localized(wall: Value, unit: str, zone: str, unread: Value) -> Value:
    """The instants at which the zone's clocks show `wall`. A row that is not `unread` must have exactly one."""
    day = DAY * PER_SECOND[unit]
    before, after = (wall - Instants(wall + shift, unit, zone).offset() for shift in (-day, day))
    fits_before, fits_after = (Instants(guess, unit, zone).wall_clock().equals(wall) for guess in (before, after))
    is_single = (fits_before ^ fits_after) | before.equals(after) | unread
    return require(op("Where", fits_before, before, after), is_single, f"{zone} skips or repeats this local time")


def time_of_day(microseconds: Value) -> Value:
    """As `str` writes it, which keeps their order."""
    return text.without_suffix(Instants(microseconds, "us").formatted("%H:%M:%S.%f"), ".000000")


def _microseconds(counts: Value, unit: str) -> Value:
    fraction, second = counts % PER_SECOND[unit], PER_SECOND[unit]
    return fraction / (second // 10**6) if second > 10**6 else fraction * (10**6 // second)


def duration_field(counts: Value, unit: str, name: str) -> Value | None:
    """As in `timedelta`, only `days` may be negative."""
    second = PER_SECOND[unit]
    if name == "days":
        return floor_divided(counts, DAY * second)
    if name == "seconds":
        return floor_divided(counts % (DAY * second), second)
    return _microseconds(counts, unit) if name == "microseconds" else None
