"""Timestamps, dates and durations as a pipeline's input declares them, with the values that the server gives .npy."""

import datetime
from collections.abc import Mapping
from typing import Any

import numpy as np

from tensord._values.arrays import PLAIN_TYPES, Array, is_from, plain_nulls
from tensord.ragged import Ragged

TIME_TYPES = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)
_SECONDS = {"W": 604800, "D": 86400, "h": 3600, "m": 60}
_DECIMALS = {"s": 0, "ms": 3, "us": 6, "ns": 9, "ps": 12, "fs": 15, "as": 18}


def column_times(column: Any) -> Any:
    """A library's column of times as NumPy's, in UTC and in its own unit. Anything else stays as it is."""
    if is_from(getattr(column, "dtype", None), "pandas", "DatetimeTZDtype"):
        return column.to_numpy(column.dtype.base)
    if is_from(getattr(column, "dtype", None), "pandas", "ArrowDtype"):
        arrow = getattr(column, "array", column).__arrow_array__()
        times = column_times(arrow)
        return column if times is arrow else times
    if is_from(column, "polars", "Series"):
        leaf = column.dtype
        while hasattr(leaf, "inner"):
            leaf = leaf.inner
        if is_from(leaf, "polars", "Datetime", "Date", "Duration"):
            return column.to_numpy() if leaf == column.dtype else [column_times(row) for row in column]
    if is_from(column, "pyarrow", "Array", "ChunkedArray"):
        leaf = column.type
        while hasattr(leaf, "value_field"):
            leaf = leaf.value_type
        if str(leaf).startswith(("timestamp", "date", "duration")):
            if leaf != column.type:
                return [column_times(row.values) for row in column]
            return np.asarray(column).astype("M8[D]") if str(leaf).startswith("date") else np.asarray(column)
    return column


def convert_times(value: Any, declared: Mapping[str, Any]) -> Any:
    """Integers or text for the times in arrays and lists, at any depth, and None for NaT."""
    if isinstance(value, Ragged):
        return Ragged(convert_times(value.values, declared), value.lengths)
    if isinstance(value, np.ndarray) and value.dtype == object:
        return value if PLAIN_TYPES.issuperset(map(type, value.flat)) else convert_times(value.tolist(), declared)
    if isinstance(value, (list, tuple)):
        return value if PLAIN_TYPES.issuperset(map(type, value)) else [convert_times(item, declared) for item in value]
    if isinstance(value, (datetime.date, datetime.timedelta)):
        value = numpy_time(value)
    if not isinstance(value, (np.ndarray, np.generic)) or value.dtype.kind not in "mM":
        return value
    times = np.asarray(value)
    known = ~np.isnat(times)
    converted = np.full(times.shape, None)
    if known.any():
        convert = _iso_8601 if declared["dtype"] == "string" else _counts
        converted[known] = convert(times[known], declared)
    return converted.tolist()


def numpy_time(time: Any) -> Any:
    if plain_nulls(time) is None:
        return None
    if is_from(time, "pandas", "Timestamp", "Timedelta"):
        return time.to_numpy()
    if isinstance(time, datetime.timedelta):
        return np.timedelta64(time)
    if isinstance(time, datetime.datetime):
        return np.datetime64(time.replace(tzinfo=None)) - np.timedelta64(time.utcoffset() or datetime.timedelta())
    return np.datetime64(time)


def _ticks(times: Array) -> tuple[str, Array]:
    """Python's integers, since NumPy's own changes of unit wrap round."""
    tick, multiple = np.datetime_data(times.dtype)
    return tick, times.astype(np.int64).astype(object) * multiple


def _counts(times: Array, declared: Mapping[str, Any]) -> Array:
    if times.dtype.kind == "M" and np.datetime_data(times.dtype)[0] in ("Y", "M"):
        days = times.astype("M8[D]")
        if not np.array_equal(days.astype(times.dtype).astype(np.int64), times.astype(np.int64)):
            raise ValueError(f"input {declared['name']} has a time that is out of range")
        times = days
    tick, ticks = _ticks(times)
    if tick not in _SECONDS and tick not in _DECIMALS:
        raise ValueError(f"input {declared['name']} is {times.dtype}, which has no fixed length in its unit")
    counts: Array = ticks * _SECONDS.get(tick, 1) * 10 ** _DECIMALS[declared["unit"]] // 10 ** _DECIMALS.get(tick, 0)
    return counts


def _iso_8601(times: Array, declared: Mapping[str, Any]) -> list[str]:
    tick, ticks = _ticks(times)
    if tick == "generic":
        raise ValueError(f"input {declared['name']} is {times.dtype}, which has no unit")
    if times.dtype.kind == "M":
        return [str(text) for text in np.datetime_as_string(times)]
    return [f"{'-' * (count < 0)}P{_length_text(abs(count), tick)}" for count in ticks]


def _length_text(count: int, tick: str) -> str:
    if tick in ("Y", "M"):
        return f"{count}{tick}"
    decimals = _DECIMALS.get(tick, 0)
    seconds, fraction = divmod(count * _SECONDS.get(tick, 1), 10**decimals)
    return f"T{seconds}.{fraction:0{decimals}}S" if decimals else f"T{seconds}S"
