"""Numbers as Python reads them from text, and writes them."""

from typing import NamedTuple

import numpy as np

from tensord._graph import Value, op
from tensord._lowering.regex import has, matches, rewritten
from tensord._lowering.text import concatenated, length, padded, sliced

_SPACE = r"[\t-\r \x85\xa0" + "\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
_DIGITS = r"\p{Nd}+(?:_\p{Nd}+)*"
_DECIMAL = rf"(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][+-]?{_DIGITS})?"
_LEAST = np.iinfo(np.int64).min
_MOST_DIGITS = 640  # the least limit that Python can be set to


class Reading(NamedTuple):
    number: Value
    is_valid: Value
    """To Python."""
    is_beyond: Value
    """Valid, and yet not read: it has digits beyond ASCII, or needs more than 64 bits."""


def _bare(text: Value) -> Value:
    return rewritten(text, f"[_{_SPACE[1:]}+")


def read_integer(text: Value) -> Reading:
    is_valid = matches(text, f"{_SPACE}*[+-]?{_DIGITS}{_SPACE}*")
    number = op("ParseNumber", _bare(text), invalid_value=int(_LEAST))
    return Reading(number, is_valid, is_valid & (number.equals(_LEAST) | (length(text) > _MOST_DIGITS)))


def read_float(text: Value) -> Reading:
    is_valid = matches(text, f"{_SPACE}*[+-]?(?:{_DECIMAL}|(?i:inf|infinity|nan)){_SPACE}*")
    bare = _bare(text)
    number = op("ParseNumber", bare, dtype="float64", invalid_value=0)
    return Reading(number, is_valid, is_valid & has(bare, r"[^\x00-\x7f]"))


def grouped(digits: Value, separator: str) -> Value:
    """Up to 21 digits, in threes."""
    threes = [sliced(digits, -end - 3, -end or None) for end in range(18, -1, -3)]
    whole = concatenated(*(part for three in threes for part in (separator, three)))
    return rewritten(whole, f"^[{separator}]+", once=True)


def with_point(scaled: Value, decimals: int, separator: str = "") -> Value:
    """`scaled` counts the last decimal place, and is not negative."""
    digits = op("AsString", scaled)
    if decimals:
        digits = padded(digits, decimals + 1, "left", "0")
    whole = sliced(digits, None, -decimals) if decimals else digits
    whole = grouped(whole, separator) if separator else whole
    return concatenated(whole, ".", sliced(digits, -decimals)) if decimals else whole
