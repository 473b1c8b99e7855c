"""Python's values as the JSON of a pipeline's inputs. Gaps, dtypes and shapes are left to the engine's one rule."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np

from tensord._values.arrays import is_from, plain_nulls
from tensord._values.bfloat16 import widened
from tensord._values.places import pointer_keys
from tensord._values.times import TIME_TYPES, column_times, convert_times
from tensord.ragged import Ragged

Declared = Mapping[str, Any]

_encode = json.JSONEncoder().encode
_ENCODED_EXACTLY = frozenset({str, int, type(None)})


def takes_numbers(declared: Declared) -> bool:
    return declared["dtype"] not in ("bool", "string")


def _float_text(value: float) -> str:
    """The shortest text stands for the float only if it is read as a float64. Others get every digit that matters."""
    if not math.isfinite(value):
        return _encode(value)
    may_be_a_tie = (math.frexp(value)[0] * 2**25).is_integer()  # halfway between two float32s
    if value.is_integer():
        return f"{value:.1f}"
    return str(Decimal(value)) if may_be_a_tie else repr(value)


def _time_text(time: Any, readers: Sequence[Declared]) -> str:
    if not all(reader["dtype"] == "string" or "unit" in reader for reader in readers):
        raise ValueError('a time needs an int64 input with a "unit", or a string input')
    texts = {_encode(convert_times(time, reader)) for reader in readers}
    if len(texts) > 1:
        raise ValueError("a time is read by inputs that want it in different forms; give columns instead")
    return texts.pop()


def _items(value: Any) -> Any:
    """A list for a library's array, and a plain value for its scalar or its null."""
    if isinstance(value, Ragged):
        return list(value)
    if is_from(value, "polars", "Series") and "Struct" in str(value.dtype):
        return value.to_list()
    value = widened(plain_nulls(column_times(value)))
    if not isinstance(value, (np.ndarray, np.generic)):
        return value
    if value.dtype.kind in "mM":  # tolist would make a bare count of nanoseconds
        times = np.asarray(value)
        return list(times) if times.ndim else times[()]
    return (value.astype(np.float64) if value.dtype.kind == "f" else value).tolist()


def value_text(value: Any, readers: Sequence[Declared], bools_are_numbers: bool = False) -> str:
    """Raises ValueError for what JSON cannot hold, and UnicodeDecodeError for bytes that are not UTF-8."""
    if type(value) in _ENCODED_EXACTLY:
        return _encode(value)
    if not isinstance(value, (float, list, tuple, dict)):
        value = _items(value)
    if isinstance(value, float):
        return _float_text(float(value))
    if isinstance(value, (list, tuple)):
        if _ENCODED_EXACTLY.issuperset(map(type, value)):
            return _encode(value)
        return f"[{','.join([value_text(item, readers, bools_are_numbers) for item in value])}]"
    if isinstance(value, bool) and bools_are_numbers:
        return _encode(int(value))
    if value is None or isinstance(value, (str, int)):
        return _encode(value)
    if isinstance(value, bytes):
        return _encode(value.decode())
    if isinstance(value, Decimal):
        return str(value) if value.is_finite() else _encode(float(value))
    if isinstance(value, TIME_TYPES):
        return _time_text(value, readers)
    if isinstance(value, Mapping):
        return object_text((key, value_text(item, readers)) for key, item in value.items())
    raise ValueError(f"a value of type {type(value).__name__} cannot be read; give numbers, strings, times or lists")


def object_text(members: Iterable[tuple[Any, str]]) -> str:
    return "{" + ",".join([f"{_encode(str(key))}:{text}" for key, text in members]) + "}"


@dataclass
class Place:
    """A place in a record, and the inputs that read it or below it."""

    inputs: list[Declared] = field(default_factory=list)
    members: dict[str, Place] = field(default_factory=dict)
    is_read: bool = False


def record_places(about: Mapping[str, Any]) -> Place:
    """The root's members are also a table's columns, so each nested place is there too, under its dotted name."""
    root = Place()
    for declared in about["inputs"]:
        keys = pointer_keys(declared)
        place = root
        for depth, key in enumerate(keys, 1):
            place = place.members.setdefault(key, Place())
            place.inputs.append(declared)
            if "*" not in keys[:depth]:
                root.members.setdefault(".".join(keys[:depth]), place)
        place.is_read = True
    return root


def _place_text(value: Any, place: Place | None, drop_unread: bool) -> str:
    """What no input reads may be anything, so null takes its place, for the engine to ignore or to name."""
    if place is None:
        return "null"
    if place.is_read:
        return value_text(value, place.inputs)
    members = place.members
    if not isinstance(value, (dict, list, tuple)):
        value = _items(value)
    if isinstance(value, Mapping):
        return object_text(
            (key, _place_text(item, members.get(str(key)), drop_unread))
            for key, item in value.items()
            if not drop_unread or str(key) in members
        )
    if not isinstance(value, (list, tuple)) or ("*" in members and len(members) > 1):
        return value_text(value, place.inputs)
    texts = [_place_text(item, members.get("*") or members.get(str(i)), drop_unread) for i, item in enumerate(value)]
    return f"[{','.join(texts)}]"


def records_text(records: Iterable[Any], root: Place, drop_unread: bool = False) -> str:
    texts: list[str] = []
    try:
        for record in records:
            texts.append(_place_text(record, root, drop_unread))
    except (ValueError, RecursionError) as cause:
        raise ValueError(f"record {len(texts)}: {cause}") from cause
    return f"[{','.join(texts)}]"
