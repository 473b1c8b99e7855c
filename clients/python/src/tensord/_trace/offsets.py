"""Times that are moved by one of pandas' offsets, such as `DateOffset(months=1)` or `MonthEnd(0)`."""

from typing import Any

import pandas as pd

from tensord._graph import Value, require
from tensord._lowering.time import DAY, PER_SECOND, Instants, day_in, first_day, floor_divided
from tensord._trace.refusals import unknown

_SECONDS = {"weeks": 7 * DAY, "days": DAY, "hours": 3600, "minutes": 60, "seconds": 1}
_TICKS = {"Week": "weeks", "Day": "days", "Hour": "hours", "Minute": "minutes", "Second": "seconds"}
_MONTHS = {"Month": 1, "Quarter": 3, "Year": 12}


def _to_edge(offset: Any, months: Value, today: Value) -> Value | None:
    """The day, for an offset to the first or the last day of a month, a quarter or a year."""
    name = type(offset).__name__
    span = _MONTHS.get(name.removesuffix("End").removesuffix("Begin"))
    if span is None:
        return None
    is_end = int(name.endswith("End"))
    # The day after an end is a beginning too.
    anchor = getattr(offset, "startingMonth", getattr(offset, "month", 1)) - 1 + is_end
    months = months + (today + is_end).equals(first_day(months + 1)).cast("int64")
    latest = months - (months - anchor) % span
    is_between = ~(today + is_end).equals(first_day(latest))
    steps = is_between.cast("int64") + offset.n if offset.n <= 0 else offset.n
    return first_day(latest + steps * span) - is_end


def moved(counts: Value, unit: str, offset: Any) -> Value:
    """For naive times that are not NaT."""
    if offset.normalize:
        raise unknown("an offset with normalize=True (use .dt.normalize())")
    day, at = DAY * PER_SECOND[unit], Instants(counts, unit)
    months, today = at.month_number(), floor_divided(counts, day)
    amounts = {name: amount * offset.n for name, amount in offset.kwds.items() if isinstance(amount, int)}
    days, seconds = _to_edge(offset, months, today), 0
    if days is None:
        if type(offset).__name__ in _TICKS and not amounts:
            amounts = {_TICKS[type(offset).__name__]: offset.n}
        elif type(offset) is not pd.DateOffset or len(amounts) < len(offset.kwds):
            amounts = {}
        if not amounts or not amounts.keys() <= {"years", "months", *_SECONDS}:
            raise unknown(f"adding {offset!r}")
        months = months + (12 * amounts.get("years", 0) + amounts.get("months", 0))
        days = day_in(months, at.part("day"))
        seconds = sum(amounts.get(name, 0) * each for name, each in _SECONDS.items())
    days = require(days, abs(days) < (2**63 - 1) // day - abs(seconds) // DAY - 2, "a time is out of range")
    return days * day + counts % day + seconds * PER_SECOND[unit]
