"""Columns of dates, times of day and periods. A cell is held as its text behind a mark, so it equals no real text."""

import datetime
import weakref
from typing import Any, NamedTuple

from tensord._arrays.exact import is_from
from tensord._graph import Value
from tensord._lowering import text
from tensord._lowering.regex import MARK
from tensord.errors import ExportError


class Span(NamedTuple):
    written: Value
    """What `str` gives, or a gap."""
    start: Value
    """Its first second, or NaT."""


SPANS: weakref.WeakKeyDictionary[Value, Span] = weakref.WeakKeyDictionary()
TIMES_OF_DAY: weakref.WeakKeyDictionary[Value, Span] = weakref.WeakKeyDictionary()
"""Here `start` is the microseconds since midnight."""


def held(written: Value, frequency: str = "") -> Value:
    return text.concatenated(MARK + frequency, written)


def held_key(key: Any, column: Any) -> Any:
    """A constant as such a column would hold it. `column` is the dtype of the one that it is compared with."""
    if isinstance(key, str) and is_from(column, "pandas", "PeriodDtype"):
        raise ExportError("periods cannot be compared with text: write pandas.Period(text), or astype(str) first")
    if is_from(key, "pandas", "Period"):
        return f"{MARK}{key.freqstr}{key}"
    return f"{MARK}{key}" if type(key) in (datetime.date, datetime.time) else key
