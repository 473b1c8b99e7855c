"""Working days. Each day is an int64 count from 1970."""

from collections.abc import Sequence

import numpy as np

from tensord._graph import Value, op
from tensord._lowering.time import floor_divided

_THURSDAY = 3  # on which 1970 began


class BusinessDays:
    def __init__(self, week: Sequence[bool], holidays: Sequence[int]) -> None:
        """`week` says which days are worked, from Monday."""
        self._earlier_in_week = np.cumsum([0, *week], dtype=np.int64)
        self._holidays = np.array(sorted({day for day in holidays if week[(day + _THURSDAY) % 7]}), np.int64)

    def _before(self, days: Value) -> Value:
        """How many come before the day, from some fixed one."""
        from_monday = days + _THURSDAY
        in_whole_weeks = floor_divided(from_monday, 7) * int(self._earlier_in_week[-1])
        count = in_whole_weeks + op("Gather", self._earlier_in_week, from_monday % 7)
        return count - op("Bucketize", days, self._holidays + 1).cast("int64") if len(self._holidays) else count

    def has(self, days: Value) -> Value:
        return self._before(days + 1) > self._before(days)

    def between(self, start: Value, end: Value) -> Value:
        """With `start` and without `end`. It is negative if they are in the other order."""
        is_backwards = (end < start).cast("int64")
        return self._before(end + is_backwards) - self._before(start + is_backwards)
