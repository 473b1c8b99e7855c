"""`pandas.DatetimeIndex` of a column, which has the fields of `Series.dt` as its own."""

from typing import Any

import pandas as pd

from tensord._graph import Value
from tensord._trace import free_times, times
from tensord._trace.dates import Dates
from tensord._trace.refusals import by_position, unknown
from tensord._trace.series import Labels
from tensord._trace.stand_in import StandIn, stand_in

_SERIES = pd.Series  # the class itself, also while its name is swapped


class TimeIndex(Labels, stands_for=("DatetimeIndex", "TimedeltaIndex")):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "example" or not hasattr(type(_SERIES(self.example).dt), name):
            return super().__getattr__(name)
        if name == "isocalendar":
            raise by_position("DatetimeIndex.isocalendar, whose rows are labelled by their times (use Series.dt),")
        own = getattr(self.example, name)
        member = getattr(Dates(stand_in(_SERIES(self.example), self.table)), name)
        if isinstance(member, StandIn):
            return stand_in(own, member.table)
        if not callable(own):
            return member
        return lambda *args, **kwargs: stand_in(own(*args, **kwargs), member(*args, **kwargs).table)


def of_column(out: Any, data: StandIn, *, dayfirst: bool = False) -> Value:
    x = data.cells()
    if x.is_time:
        return times.in_unit(x, times.unit_of(out.dtype))
    if not x.is_text or out.tz is not None:
        raise unknown("pandas.DatetimeIndex of numbers, or of text with offsets (use pandas.to_datetime),")
    return free_times.column(x.value, data.example, times.unit_of(out.dtype), dayfirst=dayfirst)
