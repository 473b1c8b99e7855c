"""Turns what a caller has into what goes on the wire."""

import json
import math
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from tensord.arrays import Array, exact_array, of_one_kind
from tensord.ragged import Ragged


def _holds_bytes(value: Any) -> bool:
    return isinstance(value, bytes) or (isinstance(value, (list, tuple)) and any(map(_holds_bytes, value)))


def operand(value: Any) -> Any:
    """An array, a Ragged, or plain values, which stay as they are."""
    if hasattr(value, "__array__"):
        value = exact_array(value)
        if value.dtype != object or not any(isinstance(cell, (list, tuple, np.ndarray)) for cell in value.flat):
            return value
        value = value.tolist()
    if isinstance(value, (list, tuple)) and value and all(isinstance(row, np.ndarray) and row.ndim for row in value):
        if len({len(row) for row in value}) > 1:
            return Ragged.from_arrays(value)
        return np.stack(of_one_kind([exact_array(row) for row in value]))
    if not _holds_bytes(value):
        return value
    if isinstance(value, bytes) or not isinstance(value[0], (list, tuple)):
        return np.array(value, object)
    return operand([np.array(row, object) for row in value])


def _cast(name: str, values: Any, dtype: str) -> Array:
    """Floats are rounded; anything else that would change a value is an error."""
    # NumPy would make text of numbers beside strings, and floats of large integers beside floats.
    array = exact_array(values) if hasattr(values, "__array__") else np.array(values, object)
    if dtype == "string":
        if not all(issubclass(kind, (str, bytes)) for kind in _item_types(array)):
            raise ValueError(f"input {name} cannot be read as string: it holds other things than strings")
        return array.astype(object)
    try:
        if not all(map(_is_number, _item_types(array))):
            raise ValueError("it holds other things than numbers")
        with np.errstate(over="raise", invalid="raise"):
            converted = array.astype(dtype, copy=False)
        if converted.dtype.kind != "f" and converted is not array and not np.array_equal(converted, array):
            raise ValueError("it has a fraction, or a value out of range")
    except (ValueError, TypeError, ArithmeticError) as cause:
        raise ValueError(f"input {name} cannot be read as {dtype}: {cause}") from cause
    return converted


def _item_types(array: Array) -> set[type]:
    return set(map(type, array.flat if array.dtype == object else array.flat[:1]))


def _is_number(kind: type) -> bool:
    """None counts, as NaN. NumPy takes a timedelta for an integer."""
    return kind is not np.timedelta64 and issubclass(kind, (Real, Decimal, np.bool_, type(None)))


def _numbers(default: Any) -> Any:
    """A description gives NaN, the infinities, and whatever holds an integer past int64 as JSON text."""
    if isinstance(default, str):
        return int(default) if default.lstrip("+-").isdigit() else _numbers(json.loads(default))
    return [_numbers(item) for item in default] if isinstance(default, list) else default


def _default_row(declared: Mapping[str, Any]) -> Any:
    default = declared["default"] if declared["dtype"] == "string" else _numbers(declared["default"])
    if isinstance(default, list):
        return default
    sizes = declared.get("shape", [-1, -1] if declared["ragged"] else [-1])[1:]
    return np.full([abs(size) for size in sizes], np.array(default, object)).tolist()


def _fill_missing(rows: list[Any], declared: Mapping[str, Any]) -> list[Any]:
    missing = [i for i, row in enumerate(rows) if row is None]
    if missing and not declared["optional"] and (declared["ragged"] or not declared["dtype"].startswith("float")):
        raise ValueError(f"row {missing[0]} of input {declared['name']} is missing, and the pipeline has no default")
    stand_in = _default_row(declared) if missing and declared["optional"] else math.nan
    return [stand_in if row is None else row for row in rows]


def declared_input(value: Any, declared: Mapping[str, Any]) -> Array | Ragged:
    """A column in the dtype that a pipeline declares, with its default for None, masked and pandas's missing values."""
    name, dtype = declared["name"], declared["dtype"]
    if hasattr(value, "__array__"):
        value = exact_array(value, nan_is_missing=True)
    if isinstance(value, np.ndarray) and value.dtype == object and value.ndim:
        value = value.tolist()
    if isinstance(value, (list, tuple)):
        value = _fill_missing(list(value), declared)
        if declared["ragged"]:
            if any(isinstance(row, (str, bytes)) or not hasattr(row, "__len__") for row in value):
                raise ValueError(f"input {name} is ragged, so each of its rows must be a list")
            value = Ragged.from_arrays(_cast(name, row, dtype) for row in value)
    if isinstance(value, Ragged):
        return Ragged(_cast(name, value.values, dtype), value.lengths)
    return _cast(name, value, dtype)
