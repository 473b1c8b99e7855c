"""Text as `pandas.to_datetime` reads it."""

import re
from typing import Any

import numpy as np
from pandas.tseries.api import guess_datetime_format

from tensord._graph import GAP, Value, op, require
from tensord._graph.patterns import MOST_GROUPS, WHITE_SPACE, to_re2
from tensord._lowering.regex import matches, rewritten
from tensord._lowering.time import PER_SECOND
from tensord._trace import free_times, times
from tensord._trace.cells import NOT_A_TIME
from tensord._trace.refusals import unknown
from tensord._trace.stand_in import StandIn
from tensord.errors import ExportError

_ISO_8601 = re.compile(r"%Y-%m-%d([T ]%H:%M(:%S(\.%f)?)?(%z| %Z)?)?")
# pandas tries its ISO parser first on a format that starts one of these, and that takes a little more than strptime.
_ISO_LAYOUTS = [
    f"%Y{dash}%m{dash}%d{gap}%H:%M:%S{end}" for dash in [*" /\\-.", ""] for gap in " T" for end in ("%z", ".%f%z")
]

# What pandas' strptime takes for each directive, in the order in which it tries.
_FIELDS = {
    "Y": r"\d{4}",
    "y": r"\d\d",
    **dict.fromkeys("mI", "1[0-2]|0[1-9]|[1-9]"),
    "d": r"3[01]|[12]\d|0[1-9]|[1-9]| [1-9]",
    "j": r"36[0-6]|3[0-5]\d|[12]\d\d|0[1-9]\d|00[1-9]|[1-9]\d|0[1-9]|[1-9]",
    "H": r"2[0-3]|[01]\d|\d",
    "M": r"[0-5]\d|\d",
    "S": r"6[01]|[0-5]\d|\d",
    "f": r"\d{1,9}",
    "z": r"[+-]\d\d:?[0-5]\d|(?-i:Z)",
    "Z": "(?-i:UTC|GMT)",
    "p": "am|pm",
    "B": "january|february|march|april|may|june|july|august|september|october|november|december",
    "b": "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec",
    "A": "(?:mon|tues|wednes|thurs|fri|satur|sun)day",
    "a": "mon|tue|wed|thu|fri|sat|sun",
}
_ISO_FIELDS = _FIELDS | {"f": r"\d{0,18}", "z": r"[+-]\d\d(?::?[0-5]\d)?|(?-i:Z)"}
# What it may take as well, and the pipeline does not: digits beyond ASCII, years before 1, odd offsets, other zones.
_RARE_FIELDS = {
    **dict.fromkeys("ymIdHMS", r" ?\p{Nd}\p{Nd}?"),
    "Y": r"-?\p{Nd}{4}",
    "j": r"\p{Nd}\p{Nd}?\p{Nd}?",
    "f": r"\p{Nd}*",
    "z": r"[+-][\p{Nd}:.]+|Z",
    "Z": r"[\w/+-]+",
}
_RARE_SIGNS = {
    "": r"[^\P{Nd}0-9]|[\x{130}\x{131}\x{17f}\x{212a}]",
    "Y": r"^-|^0000\D?(?:$|0?[1-9])",
    "j": "366",
    "f": r"\d{10}|\.(?:\D|$)",
    "z": r"[+-](?:\d|\d\d?:\d|\d:\d\d|\d{3}|\d\d:?\d\d:?\d\d(?:\.\d+)?)$",
    "Z": r"[A-Za-z]",
}
_NO_TIMES = np.array([GAP, "NaT", "nat", "NAT", "NaN", "nan", "NAN"], object)
_BETWEEN = "\ufffe"  # no text has it

_ISO_SEPARATOR = r"[-/. \\]"
_ISO_OFFSET = r"\s*(?:Z|[+-]\d\d?(?::?\d\d?)?)?\s*"
_ISO_CLOCK = r"[T ]\d\d?(?::?\d\d?(?::?\d\d?(?:\.\d*)?)?)?"
_ANY_ISO = rf"\s*-?\d{{4}}(?:{_ISO_SEPARATOR}?\d\d?(?:{_ISO_SEPARATOR}?\d\d?(?:{_ISO_CLOCK}{_ISO_OFFSET})?)?)?"
_FULL_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,18})?)?(?:Z|[+-]\d\d:?\d\d)?)?"
_WITH_OFFSET, _NEEDS_UTC = r".{10}[T ].*[Z+-].*", "with an offset in the text, pandas needs utc=True"
# These bring the other usual forms of ISO 8601 to the full one.
_ISO_REWRITES = [
    (r"^\s*(\d{4})(?:(\d\d)(\d\d)|/(\d\d?)/(\d\d?)|\.(\d\d?)\.(\d\d?))($|[T ])", r"\1-\2\4\6-\3\5\7\8"),
    (r"^(\d{4})$", r"\1-01"),
    (r"^(\d{4}-\d\d?)$", r"\1-01"),
    (r"^(\d{4})-(\d)-", r"\1-0\2-"),
    (r"^(\d{4}-\d\d)-(\d)($|[T ])", r"\1-0\2\3"),
    (r"^(.{10}[T ])(\d):", r"\10\2:"),
    (r"^(.{10}[T ]\d\d)(\d\d)(\d\d)", r"\1:\2:\3"),
    (r"^(.{10}[T ]\d\d)($|[Z+-])", r"\1:00\2"),
    (r"^(.{10}[T ]\d\d:\d\d[\d:.]*) ?([+-]\d\d)$", r"\1\2:00"),
    (r"^(.{10}[T ]\d\d:\d\d[\d:.]*) (Z|[+-][\d:]+)$", r"\1\2"),
]


def _rewritten(text: Value, pattern: str, rewrite: str) -> Value:
    return rewritten(text, pattern, rewrite, once=True)


def _guessed_format(texts: Any, dayfirst: bool) -> str | None:
    """pandas reads a whole batch in the format of its first text, or each text by itself if it sees no format there.

    A format is safe if pandas prefers its order of day and month: a text that fits it then means the same alone.
    """
    first = next((text for text in texts if isinstance(text, str) and re.search("[0-9]", text)), "")
    guess: str | None = guess_datetime_format(first, dayfirst=dayfirst)
    if guess and "%m" in guess and "%d" in guess:
        is_day_first = guess.index("%d") < guess.index("%m")
        if is_day_first != dayfirst or (dayfirst and guess.startswith("%Y")):
            raise _guesses_anew(guess)
    return guess


def _guesses_anew(guess: str | None) -> ExportError:
    example = f", such as format={guess!r}" if guess else ""
    return ExportError(f"pandas.to_datetime would guess the format anew for each batch: pass format={example}")


def _in_guessed_format(text: Value, layout: str, unit: str, coerces: bool) -> Value:
    """A text in another format is refused: alone it may be a time, and in a batch it is an error or NaT."""
    fields = _FIELDS | {"Y": r"[1-9]\d{3}", "S": r"[0-5]\d|\d", "f": r"\d{1,6}"}
    fits = matches(text, _layout_pattern(layout, fields))
    counts = op("ParseTime", op("Where", fits, text, ""), format=layout, unit=unit, invalid_value=int(NOT_A_TIME))
    is_known = ~counts.equals(NOT_A_TIME) | text.equals("")
    if coerces:  # such as 30 February
        is_past_month_end = matches(text, _layout_pattern(layout, fields | {"d": "29|3[01]", "m": "0[1-9]|1[0-2]"}))
        is_known = is_known | free_times.is_no_time(text) | (is_past_month_end & matches(text, "[ -~]*"))
    message = f"a time is invalid, or not in the sample's format, {layout}: pass format= to pandas.to_datetime"
    return require(counts, is_known, message)


def _layout_pattern(layout: str, fields: dict[str, str], captured: str = "") -> str:
    def part(match: re.Match[str]) -> str:
        letter = match[1]
        if letter is None or letter == "%":
            return f"{WHITE_SPACE}+" if match[0].isspace() else to_re2(re.escape(match[0][-1]))
        return f"({fields[letter]})" if letter in captured else f"(?:{fields[letter]})"

    return "(?i:" + re.sub(r"(?s)%(.)|\s+|.", part, layout) + ")"


def _refusing_rare(counts: Value, text: Value, is_rare: Value) -> Value:
    """A time is never NaT here if pandas could have read it."""
    message = "pandas may read this time, but in a form that is not exported, such as 'now' or a year before 1"
    return require(counts, ~(is_rare | matches(text, "now|today")), message)


def _by_fields(text: Value, layout: str, unit: str, known: dict[str, str]) -> tuple[Value, Value | None, Value]:
    """A pattern divides the text into fields as strptime does, and ParseTime reads those.

    Gives the counts or NaT; where the second was 60 or 61, and is read as 0 or 1; and where an unread form is rare.
    """
    op("ParseTime", text, format=layout)  # to refuse a directive that it lacks
    letters = [letter for letter in re.findall("(?s)%(.)", layout) if letter not in "%Aa"]
    if not 0 < len(letters) <= MOST_GROUPS:
        raise unknown(f"reading a time that may be invalid, with the format {layout!r},")
    is_iso = known is _ISO_FIELDS
    pattern = _layout_pattern(layout, known, "".join(letters))
    # strptime takes the first way to match, and fails if text is left. That text ends up after the last field.
    order = sorted(letters, key=lambda letter: letter != "S")
    rewrite = "".join(f"\\{letters.index(letter) + 1}{_BETWEEN}" for letter in order)
    fields = _rewritten(text, f"^(?:{pattern})?", rewrite)
    if is_iso and "f" in letters:
        fields = _rewritten(
            fields, f"^((?:[^{_BETWEEN}]+{_BETWEEN}){{{order.index('f')}}}){_BETWEEN}", rf"\10{_BETWEEN}"
        )
    if is_iso and "z" in letters:
        fields = _rewritten(fields, rf"([+-]\d\d){_BETWEEN}$", rf"\100{_BETWEEN}")
    is_leap = matches(fields, "(?s)6[01].*") if "S" in letters else None
    if is_leap is not None:
        fields = _rewritten(fields, "^6([01])", r"0\1")
    plain = "".join(f"%{letter}{_BETWEEN}" for letter in order)
    counts = op("ParseTime", fields, format=plain, unit=unit, invalid_value=int(NOT_A_TIME))
    signs = "|".join(sign for letter, sign in _RARE_SIGNS.items() if not letter or letter in letters)
    is_rare = matches(text, _layout_pattern(layout, _FIELDS | _RARE_FIELDS)) & matches(text, f"(?s).*(?:{signs}).*")
    return counts, is_leap, counts.equals(NOT_A_TIME) & is_rare


def _coerced(text: Value, layout: str, unit: str) -> Value:
    is_iso = layout != "%Y%m" and any(known.startswith(layout) for known in _ISO_LAYOUTS)
    counts, is_leap, is_rare = _by_fields(text, layout, unit, _ISO_FIELDS if is_iso else _FIELDS)
    if is_leap is not None:  # pandas counts seconds 60 and 61 into the next minute
        counts = counts + (is_leap & ~counts.equals(NOT_A_TIME)).cast("int64") * (60 * PER_SECOND[unit])
    return _refusing_rare(counts, text, is_rare)


def as_python_reads(text: Value, layout: str) -> tuple[Value, Value]:
    """`datetime.strptime`: microseconds, or NaT where it raises; and the rows of which that is not known."""
    counts, is_leap, is_rare = _by_fields(text, layout, "us", _FIELDS | {"f": r"\d{1,6}"})
    return counts if is_leap is None else op("Where", is_leap, np.int64(NOT_A_TIME), counts), is_rare


def _coerced_iso(text: Value, unit: str, *, utc: bool) -> Value:
    full = text
    for pattern, rewrite in _ISO_REWRITES:
        full = _rewritten(full, pattern, rewrite)
    is_full = matches(full, _FULL_ISO)
    if not utc:
        has_offset = matches(full, _WITH_OFFSET)
        full = require(full, ~(is_full & has_offset), _NEEDS_UTC)
    counts = op("ParseTime", op("Where", is_full, full, ""), unit=unit, invalid_value=int(NOT_A_TIME))
    is_rare = (~is_full & matches(text, _ANY_ISO)) | matches(full, "0000-(?:0[1-9]|1[0-2]).*")
    return _refusing_rare(counts, text, is_rare)


def _are_full_iso(texts: Any) -> bool:
    return all(re.fullmatch(_FULL_ISO, text) for text in texts if isinstance(text, str))


def parsed(
    x: StandIn, dtype: Any, layout: str | None, *, utc: bool, dayfirst: bool, yearfirst: bool, coerces: bool
) -> Value:
    text, unit, zone = x.tensor(), times.unit_of(dtype), getattr(dtype, "tz", None)
    text = op("Where", op("Lookup", text, _NO_TIMES) > 0, "", text)
    if coerces and layout == "ISO8601" and (utc or zone is None):
        return _coerced_iso(text, unit, utc=utc)
    if layout == "ISO8601" and not utc and zone is None and _are_full_iso(x.example):
        text = require(text, ~matches(text, _WITH_OFFSET), _NEEDS_UTC)
    elif layout in (None, "mixed") or (layout == "ISO8601" and not utc):
        guess = None if layout == "mixed" else _guessed_format(x.example, dayfirst and layout is None)
        if yearfirst and not (guess or "").startswith("%Y"):
            raise _guesses_anew(guess)
        if guess is None:
            if layout == "ISO8601" or (zone is not None and not utc):
                raise _guesses_anew(None)
            return free_times.column(text, x.example, unit, dayfirst=dayfirst, coerces=coerces)
        layout, has_zone = guess, "%z" in guess.lower()
        if coerces and has_zone:  # the first row would decide which others are NaT
            raise _guesses_anew(layout)
        if coerces or not (layout.startswith("%Y") or has_zone):
            return _in_guessed_format(text, layout, unit, coerces)
        if utc and _ISO_8601.fullmatch(layout):
            layout = "ISO8601"
    assert layout is not None
    if "%z" in layout and not utc:
        if coerces or str(zone) != "UTC" or not all(t.endswith("Z") for t in x.example if isinstance(t, str)):
            raise ExportError("with offsets in the text, the zone depends on the batch: pass utc=True")
        layout = layout.replace("%z", "Z")
    if coerces:
        return _coerced(text, layout, unit)
    args = {} if layout == "ISO8601" else {"format": layout}
    return op("ParseTime", text, unit=unit, default_value=int(NOT_A_TIME), **args)
