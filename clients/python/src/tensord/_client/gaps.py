"""Leaves a column's gaps to the server, which has the one rule for them and counts the defaults that it uses."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tensord._values.bfloat16 import widened
from tensord._values.frames import cast, check_missing_rows, declared_input, exact_column
from tensord._values.times import column_times, convert_times
from tensord.ragged import Ragged

_NESTED = (list, tuple, np.ndarray, Ragged)


def _holds_none(value: Any) -> bool:
    if isinstance(value, Ragged):
        value = value.values
    if isinstance(value, np.ndarray):
        value = value.tolist() if value.dtype == object else []
    if not isinstance(value, (list, tuple)):
        return value is None
    kinds = set(map(type, value))
    return type(None) in kinds or (any(issubclass(kind, _NESTED) for kind in kinds) and any(map(_holds_none, value)))


def _with_gaps(value: Any, declared: Mapping[str, Any], present: list[Any]) -> Any:
    """Nested lists with None for each gap. The other values are also added to `present`."""
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value[()]
    if isinstance(value, _NESTED):
        return [_with_gaps(item, declared, present) for item in value]
    value = widened(value)
    is_nan = isinstance(value, (float, np.floating)) and math.isnan(value)
    if value is None or (is_nan and "float" not in declared["dtype"]):
        return None
    if value in declared.get("missing", ()):
        return None
    present.append(value)
    return value


def _with_values(rows: Any, values: Iterator[Any]) -> Any:
    if isinstance(rows, list):
        return [_with_values(row, values) for row in rows]
    return None if rows is None else next(values)


def column_to_send(column: Any, declared: Mapping[str, Any]) -> Any:
    """An array or a Ragged of the declared dtype; or, if there are gaps, lists of its values and None."""
    name, dtype = declared["name"], declared["dtype"]
    if dtype == "string" or "unit" in declared:
        column = convert_times(exact_column(column_times(column)), declared)
    else:
        column = exact_column(column)
    if not _holds_none(column):
        try:
            return declared_input(column, declared)
        except ValueError:  # what the dtype cannot hold may count as missing, as "?" among numbers
            if not _holds_none(_with_gaps(column, declared, [])):
                raise

    present: list[Any] = []
    rows = _with_gaps(column, declared, present)
    if isinstance(rows, list) and "item_default" not in declared:
        check_missing_rows(rows, declared)
        if "float" not in dtype and any(isinstance(row, list) and _holds_none(row) for row in rows):
            raise ValueError(f"input {name} cannot be read as {dtype}: an item is missing, and it has no item_default")
    return _with_values(rows, iter(cast(name, present, dtype).tolist()))
