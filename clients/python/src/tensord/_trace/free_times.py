"""Times and durations in text that has no format, as pandas reads each text by itself. Only usual forms are read."""

import functools
import re
import weakref
from collections.abc import Iterable
from typing import Any

import numpy as np

from tensord._graph import Value, op, require
from tensord._lowering.regex import first, matches, rewritten
from tensord._lowering.time import DAY, PER_SECOND
from tensord._trace.cells import NOT_A_TIME, Cells, is_gap

UNREAD = "a time is invalid, or in a form that is not read without a format: pass format= to pandas.to_datetime"
CLOCKS: weakref.WeakKeyDictionary[Value, Value] = weakref.WeakKeyDictionary()
"""For times of day, to which pandas adds today's date: their counts since midnight. Any other use is refused."""

_MONTH = "(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|"
_MONTH += "oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
_NUMBER, _YEAR = "[0-9][0-9]?", "[1-9][0-9]{3}"
_SHORT_YEAR = "(?:[0-5][0-9]|6[0-8]|9[0-9])"  # of the others, the century turns with the year in which they are read
_CLOCK = rf"{_NUMBER}:[0-9][0-9](?::[0-9][0-9](?:\.[0-9]{{1,6}})?)?(?: ?[AaPp][Mm])?"
_CLOCK_LAYOUTS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M%p", "%I:%M:%S%p")
_ISO = rf"{_YEAR}-[0-9][0-9]-[0-9][0-9](?:[T ][0-9][0-9]:[0-9][0-9](?::[0-9][0-9](?:\.[0-9]{{1,6}})?)?)?"
_TIME_OF_DAY = rf"{_CLOCK}(?: {_NUMBER} {_MONTH})?"
_DURATION_UNITS = {"days?|d|D": DAY, "hours?|hr|h": 3600, "minutes?|min|m": 60, "seconds?|sec|s": 1}


def _joined(separators: str, *fields: str) -> str:
    return "|".join(f"[{separator}]".join(fields) for separator in separators)


def _date_forms(dayfirst: bool) -> list[tuple[str, str]]:
    """Each pattern, with the layout of its fields. The first that gives a date counts."""
    usual, swapped = ("%d %m", "%m %d") if dayfirst else ("%m %d", "%d %m")
    forms = [
        (_joined("-/.", _NUMBER, _NUMBER, _YEAR), f"{usual} %Y"),
        (_joined("-/.", _NUMBER, _NUMBER, _YEAR), f"{swapped} %Y"),
        (_joined("-/", _NUMBER, _NUMBER, _SHORT_YEAR), f"{usual} %y"),
        (f"{_MONTH} {_NUMBER},? {_YEAR}", "%b %d %Y"),
        (_joined("- ", _NUMBER, _MONTH, _YEAR), "%d %b %Y"),
        (_joined("- ", _NUMBER, _MONTH, _SHORT_YEAR), "%d %b %y"),
    ]
    return forms if dayfirst else [(_joined("-/", _YEAR, _NUMBER, _NUMBER), "%Y %m %d"), *forms]


def _read(text: Value, layout: str | None, unit: str) -> Value:
    return op("ParseTime", text, format=layout, unit=unit, invalid_value=int(NOT_A_TIME))


def _first_read(readings: Iterable[Value]) -> Value:
    return functools.reduce(lambda found, other: op("Where", found.equals(NOT_A_TIME), other, found), readings)


def _fields(date: Value) -> Value:
    return rewritten(rewritten(date, "([A-Za-z]{3})[A-Za-z]+", r"\1"), "[-/., ]+", " ")


def _since_midnight(clock: Value, unit: str) -> Value:
    tight = rewritten(rewritten(clock, " "), "^", "1970 ", once=True)
    return _first_read(_read(tight, f"%Y {layout}", unit) for layout in _CLOCK_LAYOUTS)


def iso_instants(text: Value, unit: str) -> Value:
    """NaT for any text but ISO 8601's usual form with no offset."""
    return _read(op("Where", matches(text, _ISO), text, ""), None, unit)


def instants(text: Value, unit: str, dayfirst: bool = False) -> Value:
    """NaT where the text is not read, though pandas may read it."""
    date = rewritten(text, f" {_CLOCK}$")
    fields, forms = _fields(date), _date_forms(dayfirst)
    days = _first_read(_read(op("Where", matches(date, form), fields, ""), layout, "s") for form, layout in forms)
    clock = _since_midnight(op("Where", date.equals(text), "0:00", first(text, f" ({_CLOCK})$")), unit)
    reach = np.iinfo(np.int64).max // PER_SECOND[unit] - DAY
    is_read = (days > -reach) & (days < reach) & ~clock.equals(NOT_A_TIME)
    counts = op("Where", is_read, op("Where", is_read, days, 0) * PER_SECOND[unit] + clock, np.int64(NOT_A_TIME))
    months = _read(op("Where", matches(text, f"{_MONTH}[- ]{_YEAR}"), fields, ""), "%b %Y", unit)
    return _first_read([counts, months] if dayfirst else [iso_instants(text, unit), counts, months])


def _times_of_day(text: Value, unit: str) -> Value:
    clock = _since_midnight(first(text, f"^{_CLOCK}"), unit)
    day = _fields(rewritten(text, f"^{_CLOCK}", "2001", once=True))  # 29 February is not in every year
    has_valid_day = day.equals("2001") | ~_read(day, "%Y %d %b", "s").equals(NOT_A_TIME)
    return op("Where", matches(text, _TIME_OF_DAY) & has_valid_day, clock, np.int64(NOT_A_TIME))


def is_no_time(text: Value) -> Value:
    """Texts of which pandas surely makes no time: it needs a digit, or a name."""
    names = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun|^now$|today"
    return matches(text, "[ -/:-~]*|0000-00-00(?: 00:00:00)?") & ~matches(text, f"(?i).*(?:{names}).*")


def column(text: Value, samples: Any, unit: str, *, dayfirst: bool = False, coerces: bool = False) -> Value:
    """`samples` are some of its texts. If they are all of one simple form, the pipeline reads only that."""
    known = [sample for sample in samples if isinstance(sample, str) and re.search("[0-9]", sample)]
    is_clock = bool(known) and all(re.fullmatch(_TIME_OF_DAY, sample) for sample in known)
    if is_clock:
        counts = _times_of_day(text, unit)
    elif known and not dayfirst and all(re.fullmatch(_ISO, sample) for sample in known):
        counts = iso_instants(text, unit)
    else:
        counts = instants(text, unit, dayfirst)
    is_blank = is_gap(Cells(text)) | (is_no_time(text) if coerces else text.equals(""))
    counts = require(counts, ~counts.equals(NOT_A_TIME) | is_blank, UNREAD)
    if not is_clock:
        return counts
    message = "pandas gives a time of day today's date: use only its .dt.hour, minute and second, or pass format="
    dated = require(counts, counts.equals(NOT_A_TIME), message)
    CLOCKS[dated] = counts
    return dated


def durations(text: Value, unit: str) -> Value:
    """Such as `1 days 02:50:00`, `02:50:00` and `2h 50m`."""
    by_clock = "(?:[0-9]{1,4} days? )?[0-9]{1,4}:[0-5][0-9]:[0-5][0-9]"
    by_units = "".join(f"(?:[0-9]{{1,4}} ?(?:{names}) ?)?" for names in _DURATION_UNITS)
    is_blank = is_gap(Cells(text)) | text.equals("")
    message = "a duration is not in a form that is exported, such as '1 days 02:50:00' or '2h 50m'"
    text = require(text, is_blank | matches(text, f"{by_clock}|{by_units}"), message)
    text = rewritten(text, "([0-9]+):([0-9]+):([0-9]+)", r"\1h\2m\3s")
    seconds = [
        op("ParseNumber", first(text, f"([0-9]+) ?(?:{names})"), dtype="int64", default_value=0) * each
        for names, each in _DURATION_UNITS.items()
    ]
    return op("Where", is_blank, np.int64(NOT_A_TIME), functools.reduce(Value.__add__, seconds) * PER_SECOND[unit])
