"""Python's values as JSON that says exactly what they are."""

import datetime
import json
import math
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from json.encoder import encode_basestring
from typing import Any
from uuid import UUID

import numpy as np

from tensord._arrays.exact import is_from, plain_nulls
from tensord._arrays.libraries import Wanted, cells_of
from tensord._values.bfloat16 import is_bfloat16
from tensord._values.loops import native_loops
from tensord._values.times import TIME_TYPES, iso_8601, time_rows
from tensord.ragged import Ragged

# No dtype holds it, and no input lies inside it. So the engine refuses its record if, and only if, it reads the value.
_UNREADABLE = "1e999"


def _float_text(value: float) -> str:
    """The shortest text stands for the float only if it is read as a float64. Others get every digit that matters."""
    if value.is_integer():
        return f"{value:.1f}"
    spread = value * (2**28 + 1)
    if spread - (spread - value) == value:  # Veltkamp's split: 25 bits hold it, so it may lie between two float32s
        return str(Decimal(value))
    return repr(value) if math.isfinite(value) else json.dumps(value)


def _plain(value: object) -> object:
    """The same value in JSON's own types, at its top level. Raises ValueError if it has none."""
    if isinstance(value, (np.datetime64, np.timedelta64)) or type(value) in (datetime.datetime, datetime.date):
        return iso_8601(value)
    if isinstance(value, np.floating) or (isinstance(value, np.generic) and is_bfloat16(value)):
        return float(value.astype(np.float64))
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(value, "__array__"):
        array = cells_of(value).with_none()
        if array.dtype.kind in "mM" and array.ndim:
            return time_rows(array)
        if array.itemsize > 8 or not array.ndim:
            return list(array) if array.ndim else array[()]
        return array.tolist()
    if isinstance(value, (Ragged, list, tuple)):
        return list(value)
    if (known := plain_nulls(value)) is not value:
        return known
    if is_from(value, "pandas", "Period"):
        return str(value)
    if is_from(value, "pandas", "Interval"):
        return {end: getattr(value, end) for end in ("left", "right")}
    for kinds, convert in _CONVERSIONS:
        if isinstance(value, kinds):
            return convert(value)
    raise ValueError(f"a value of type {type(value).__name__} cannot be read; give numbers, strings, times or lists")


_CONVERSIONS: list[tuple[type | tuple[type, ...], Callable[[Any], object]]] = [
    (TIME_TYPES, iso_8601),
    (str, str.__str__),  # subclasses, such as enums
    (int, int.__index__),
    ((float, Decimal), float),
    ((bytearray, memoryview), bytes),
    (UUID, str),
    (Mapping, dict),
]


class JsonWriter:
    """A value whose key is not wanted becomes null. `faults` says, by row, why a value could not be written."""

    def __init__(self, wanted: Wanted = lambda _: True) -> None:
        self.faults: dict[int, str] = {}
        self._wanted = wanted
        self._keys: dict[str, tuple[str, bool]] = {}
        self._row = 0

    def rows(self, rows: Iterable[object]) -> list[str]:
        texts = []
        loops, other = native_loops(), self.text
        for self._row, row in enumerate(rows):
            try:
                texts.append(loops.json_text(row, self._wanted, other) if loops else other(row))
            except RecursionError:
                texts.append(self._fault("a value is nested too deeply"))
        return texts

    def text(self, value: object) -> str:
        try:
            if type(value) is float:
                return _float_text(value)
            if type(value) is str:
                return encode_basestring(value if value.isascii() else value.encode().decode())
            if type(value) is int or (isinstance(value, Decimal) and value.is_finite()):
                return str(value)
            if type(value) is dict:
                return "{" + ",".join(self._members(value)) + "}"
            if type(value) is list:
                return "[" + ",".join(map(str if set(map(type, value)) == {int} else self.text, value)) + "]"
            if value is None or type(value) is bool:
                return "null" if value is None else "true" if value else "false"
            if isinstance(value, bytes):
                return json.dumps(value.decode(errors="surrogateescape"))
            return self.text(_plain(value))
        except UnicodeEncodeError:
            return self._fault("a string has a lone surrogate, and so is not Unicode")
        except ValueError as cause:
            return self._fault(str(cause))

    def key(self, name: str) -> tuple[str, bool]:
        """Its text with the colon, and whether it is wanted."""
        self._keys[name] = known = encode_basestring(name) + ":", self._wanted(name)
        return known

    def _members(self, members: Mapping[object, object]) -> Iterable[str]:
        for name, value in members.items():
            key, is_wanted = self._keys.get(str(name)) or self.key(str(name))
            yield key + self.text(value) if is_wanted else key + "null"

    def _fault(self, reason: str) -> str:
        self.faults.setdefault(self._row, reason)
        return _UNREADABLE
