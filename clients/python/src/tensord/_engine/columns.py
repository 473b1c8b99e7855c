"""A pipeline's inputs by name: as arrays where they have a dtype and no gap, and as JSON otherwise."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tensord._engine.native import typed_array
from tensord._values.arrays import Array
from tensord._values.bfloat16 import widened
from tensord._values.frames import declared_input, exact_column
from tensord._values.json_rows import Declared, object_text, takes_numbers, value_text
from tensord._values.times import column_times
from tensord.ragged import Ragged, split_ragged

_NUMBERS = frozenset("iuf")


def _typed(array: Array, declared: Declared) -> Array | None:
    if array.dtype.kind == "b" and takes_numbers(declared):
        array = array.astype(np.uint8)
    typed = typed_array(widened(array))
    if typed is None:
        return None
    # Only as JSON is "2.5" a number, and NaN a missing string.
    if typed.dtype.kind == "O":
        return typed if declared["dtype"] == "string" else None
    return None if typed.dtype.kind == "f" and not takes_numbers(declared) else typed


def _gathered(rows: Any, declared: Declared) -> Any:
    """One array or Ragged for rows that plainly make one, since those are far quicker than JSON. Else the rows."""
    kinds = set(map(type, rows))
    if kinds == {float} and not declared["ragged"] and len(declared.get("shape", [-1])) == 1:
        return np.array(rows)
    if kinds == {np.ndarray} and declared["ragged"] and len({(row.dtype, row.ndim) for row in rows}) == 1:
        return Ragged.from_arrays(rows) if rows[0].ndim == 1 and rows[0].dtype.kind in _NUMBERS else rows
    return rows


def _column_text(column: Any, declared: Declared) -> str:
    options = [declared], takes_numbers(declared)
    try:
        return value_text(column, *options)
    except UnicodeDecodeError:
        raise
    except (ValueError, RecursionError) as cause:
        has_rows = isinstance(column, (list, tuple, Ragged)) or np.ndim(column) > 0
        for i, row in enumerate(column if has_rows else ()):
            try:
                value_text(row, *options)
            except (ValueError, RecursionError):
                raise ValueError(f"row {i} of input {declared['name']}: {cause}") from cause
        raise ValueError(f"input {declared['name']}: {cause}") from cause


def _as_arrays(column: Any, declared: Declared) -> dict[str, Array] | None:
    name = declared["name"]
    if isinstance(column, np.ndarray):
        typed = _typed(column, declared)
        return None if typed is None else {name: typed}
    if not isinstance(column, Ragged):
        return None
    values, lengths = _typed(column.values, declared), typed_array(column.lengths)
    if lengths is None or (values is None and (np.any(lengths < 0) or lengths.sum() != len(column.values))):
        raise ValueError(f"input {name} is a Ragged whose lengths do not add up to the number of its values")
    return None if values is None else {name: values, f"{name}.lengths": lengths}


def _plain_column(column: Any, declared: Declared) -> Any:
    if type(column) is not np.ndarray and hasattr(column, "__array__"):
        column = exact_column(column_times(column))
    if isinstance(column, (list, tuple)):
        return _gathered(column, declared)
    if isinstance(column, np.ndarray) and declared["ragged"] and column.dtype == object and column.ndim == 1:
        return _gathered(column.tolist(), declared)
    return column


def encode_columns(columns: Mapping[Any, Any], inputs: Mapping[str, Declared]) -> tuple[dict[str, Array], str]:
    """The arrays, and a JSON object of the other columns, or "". One that no input reads is empty there."""
    arrays: dict[str, Array] = {}
    texts: dict[str, str] = {}
    for key, given in columns.items():
        if given is None:
            continue
        name = str(key)
        declared = inputs.get(name)
        if declared is None:
            is_splits = name.endswith((".lengths", ".offsets")) and name.rpartition(".")[0] in inputs
            texts[name] = value_text(given, []) if is_splits else "[]"
            continue
        column = _plain_column(given, declared)
        typed = _as_arrays(column, declared)
        if typed is not None:
            arrays |= typed
            continue
        try:
            texts[name] = _column_text(column, declared)
        except UnicodeDecodeError:  # JSON cannot hold these bytes, so the gaps beside them are filled here
            arrays |= split_ragged({name: declared_input(column, declared)})
    return arrays, object_text(texts.items()) if texts else ""
