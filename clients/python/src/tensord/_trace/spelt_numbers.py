"""A column in which `replace` put numbers for some texts, while the other texts spell numbers, as "2" beside "3+".

The pipeline reads those at once, and pandas only when a later step converts them. A step before that tells "2" from 2,
so the proof is given the text of each number that the column is compared with.
"""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from tensord._graph import Value, op, require
from tensord._trace.cells import Cells, is_gap

# Short enough for `int`, `float` and `to_numeric` to read them alike.
_WHOLE = r"[+-]?[0-9]{1,15}"
_DECIMAL = r"[+-]?[0-9]{1,9}\.[0-9]{1,6}"
_MARK = "_has_spelt_numbers"


def with_spelt_numbers(x: Cells, numbers: Value, is_replaced: Value, left: Iterable[str]) -> Value:
    """`left` are the example's cells that are not replaced. A form of number that none of them has is refused."""
    texts = list(left)
    has_decimals = any(re.fullmatch(_DECIMAL, text) for text in texts)
    is_valid = is_replaced | is_gap(x)
    if has_decimals or any(re.fullmatch(_WHOLE, text) for text in texts):
        pattern = f"{_WHOLE}|{_DECIMAL}" if has_decimals else _WHOLE
        is_spelt = op("RegexFullMatch", x.value, pattern=pattern) & ~is_replaced
        read = op("ParseNumber", op("Where", is_spelt, x.value, "0"), dtype="float64")
        numbers, is_valid = op("Where", is_spelt, read, numbers.cast("float64")), is_valid | is_spelt
        vars(numbers)[_MARK] = True
    return require(numbers, is_valid, "replace gives no number for this text")


def spellings(values: Iterable[Value], constants: Iterable[Any]) -> list[str]:
    """The texts of the numbers among `constants`, if any of the values holds spelt numbers."""
    if not any(_MARK in vars(value) for value in values):
        return []
    numbers = [float(x) for x in constants if isinstance(x, (int, float, np.number)) and math.isfinite(x)]
    return [str(int(number) if number.is_integer() else number) for number in numbers]
