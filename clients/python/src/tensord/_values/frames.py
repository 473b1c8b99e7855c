"""Turns what a caller has into what goes on the wire."""

import json
import math
import struct
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from tensord._values.arrays import Array, exact_array, is_from, of_one_kind, plain_nulls, table_columns
from tensord._values.bfloat16 import OVERFLOW, is_bfloat16, widened
from tensord._values.times import TIME_TYPES
from tensord.ragged import Ragged

FEW_ROWS = 32  # up to here, making a pandas Series of a column costs more than reading its cells
_STRUCT_CODES = {"float32": "f", "float64": "d", "int32": "i", "int64": "q"}


def named_columns(inputs: Any) -> Iterable[tuple[Any, Any]]:
    """The names and columns of a dict, a DataFrame or an Arrow table."""
    # pandas' public ways to a column's values make a Series or a converted copy of each. They remain the fallback.
    if is_from(inputs, "pandas", "DataFrame") and len(inputs) <= FEW_ROWS and hasattr(inputs, "_iter_column_arrays"):
        return zip(inputs.columns.tolist(), map(pandas_cells, inputs._iter_column_arrays()), strict=True)
    columns = table_columns(inputs)
    return inputs.items() if columns is None else columns


def pandas_cells(array: Any) -> list[Any]:
    return [None if isinstance(cell, (float, np.floating)) and math.isnan(cell) else cell for cell in array.tolist()]


def _holds_bytes(value: Any) -> bool:
    return isinstance(value, bytes) or (isinstance(value, (list, tuple)) and any(map(_holds_bytes, value)))


def operand(value: Any) -> Any:
    """An array, a Ragged, or plain values, which stay as they are."""
    value = plain_nulls(value)
    if isinstance(value, np.generic):
        return np.asarray(value)
    if isinstance(value, np.ndarray):
        if value.dtype != object or not any(isinstance(cell, (list, tuple, np.ndarray)) for cell in value.flat):
            return value
        value = value.tolist()
    if isinstance(value, (list, tuple)) and value and all(isinstance(row, np.ndarray) and row.ndim for row in value):
        if len({len(row) for row in value}) > 1:
            return Ragged.from_arrays(value)
        return np.stack(of_one_kind(value))
    if not _holds_bytes(value):
        return value
    if isinstance(value, bytes) or not isinstance(value[0], (list, tuple)):
        return np.array(value, object)
    return operand([np.array(row, object) for row in value])


def _pack_plain(values: list[Any], dtype: str) -> Array | None:
    """The common case of `cast`, at a fraction of its fixed cost. None leaves the values to the full checks."""
    kinds = set(map(type, values))
    if dtype == "string":
        return np.array(values, object) if kinds == {str} else None
    if dtype not in _STRUCT_CODES or not kinds <= {int, float}:
        return None
    try:
        return np.frombuffer(struct.pack(f"={len(values)}{_STRUCT_CODES[dtype]}", *values), dtype)
    except (struct.error, OverflowError):
        return None


def cast(name: str, values: Any, dtype: str) -> Array:
    """Floats are rounded; anything else that would change a value is an error."""
    if isinstance(values, list) and (packed := _pack_plain(values, dtype)) is not None:
        return packed
    # NumPy would make text of numbers beside strings, and floats of large integers beside floats.
    array = exact_array(values) if hasattr(values, "__array__") else np.array(values, object)
    if dtype == "string":
        if not all(issubclass(kind, (str, bytes)) for kind in _item_types(array)):
            raise ValueError(f"input {name} cannot be read as string: it holds other things than strings")
        return array.astype(object)
    if dtype == "bfloat16" and is_bfloat16(array):
        return array
    array = widened(array)
    try:
        if not all(map(_is_number, _item_types(array))):
            has_times = any(issubclass(kind, TIME_TYPES) for kind in _item_types(array))
            advice = '; times need an int64 input with a "unit"' if has_times else ""
            raise ValueError(f"it holds other things than numbers{advice}")
        with np.errstate(over="raise", invalid="raise"):
            converted = _for_bfloat16(array) if dtype == "bfloat16" else array.astype(dtype, copy=False)
        if converted.dtype.kind != "f" and converted is not array and not np.array_equal(converted, array):
            raise ValueError("it has a fraction, or a value out of range")
    except (ValueError, TypeError, ArithmeticError) as cause:
        raise ValueError(f"input {name} cannot be read as {dtype}: {cause}") from cause
    return converted


def _for_bfloat16(array: Array) -> Array:
    """Wider floats, which the server rounds once. ml_dtypes may be absent, and rounds a float64 twice."""
    wide = array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
    if np.any(np.isfinite(wide) & (np.abs(wide) >= OVERFLOW)):
        raise ValueError("it has a value out of range")
    return wide


def _item_types(array: Array) -> set[type]:
    return set(map(type, array.flat if array.dtype == object else array.flat[:1]))


def _is_number(kind: type) -> bool:
    """None counts, as NaN. NumPy takes a timedelta for an integer."""
    if kind.__name__ == "bfloat16":
        return True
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
    if not declared["ragged"] and len(declared.get("shape", [-1])) == 1:
        return default
    sizes = declared.get("shape", [-1, -1] if declared["ragged"] else [-1])[1:]
    return np.full([abs(size) for size in sizes], np.array(default, object)).tolist()


def check_missing_rows(rows: list[Any], declared: Mapping[str, Any]) -> None:
    if declared["optional"] or (not declared["ragged"] and "float" in declared["dtype"]):
        return
    for i, row in enumerate(rows):
        if row is None:
            raise ValueError(f"row {i} of input {declared['name']} is missing, and the pipeline has no default")


def _fill_missing(rows: list[Any], declared: Mapping[str, Any]) -> list[Any]:
    if all(row is not None for row in rows):
        return rows
    check_missing_rows(rows, declared)
    stand_in = _default_row(declared) if declared["optional"] else math.nan
    return [stand_in if row is None else row for row in rows]


def exact_column(value: Any) -> Any:
    """Arrays and plain values, with None for each null."""
    return exact_array(value, nan_is_missing=True) if hasattr(value, "__array__") else plain_nulls(value)


def declared_input(value: Any, declared: Mapping[str, Any]) -> Array | Ragged:
    """A column in the dtype that a pipeline declares, with its default for each row that is None or a null."""
    name, dtype = declared["name"], declared["dtype"]
    if isinstance(value, list) and not declared["ragged"] and (packed := _pack_plain(value, dtype)) is not None:
        return packed
    value = exact_column(value)
    if isinstance(value, np.ndarray) and value.dtype == object and value.ndim:
        value = value.tolist()
    if isinstance(value, (list, tuple)):
        value = _fill_missing(list(value), declared)
        if declared["ragged"]:
            if any(isinstance(row, (str, bytes)) or not hasattr(row, "__len__") for row in value):
                raise ValueError(f"input {name} is ragged, so each of its rows must be a list")
            value = Ragged.from_arrays(cast(name, row, dtype) for row in value)
    if isinstance(value, Ragged):
        return Ragged(cast(name, value.values, dtype), value.lengths)
    return cast(name, value, dtype)
