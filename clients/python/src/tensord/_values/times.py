"""Single timestamps, dates and durations."""

import datetime

import numpy as np

from tensord._arrays.libraries import Array, Foreign
from tensord._arrays.zoned import is_zoned

TIME_TYPES = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)
_MICROSECOND = datetime.timedelta(microseconds=1)
_SECONDS = {"W": 604800, "D": 86400, "h": 3600, "m": 60}
_DECIMALS = {"ms": 3, "us": 6, "ns": 9, "ps": 12, "fs": 15, "as": 18}


def numpy_time(time: Foreign) -> Foreign:
    """In UTC, and with all its digits."""
    if hasattr(time, "to_numpy"):  # pandas' own
        return time.to_numpy()
    if isinstance(time, datetime.datetime):
        return np.datetime64(time.replace(tzinfo=None)) - np.timedelta64(time.utcoffset() or datetime.timedelta())
    if isinstance(time, datetime.timedelta) and abs(time // _MICROSECOND) >= 2**63:  # NumPy would wrap it
        raise ValueError("a duration is too long for 64 bits of microseconds")
    return np.timedelta64(time) if isinstance(time, (datetime.timedelta, np.timedelta64)) else np.datetime64(time)


def time_rows(times: Array) -> list[object]:
    """An array's rows. One of NumPy's scalars cannot say that it had a zone, so such times are text."""
    if not is_zoned(times):
        return list(times)
    texts = np.datetime_as_string(times, timezone="UTC").astype(object)
    return list(np.where(np.isnat(times), np.array(None), texts).tolist())


def iso_8601(given: object) -> str | None:
    """How a time travels in JSON. None for NaT."""
    if type(given) is datetime.datetime and given.tzinfo is None:
        return given.isoformat(timespec="microseconds")
    if type(given) is datetime.date:
        return given.isoformat()
    time = numpy_time(given)
    if np.isnat(time):
        return None
    tick, multiple = np.datetime_data(time.dtype)
    if time.dtype.kind == "M":
        text = str(np.datetime_as_string(time, "D" if tick in ("Y", "M") else None))  # a bare year is a number
        return text + "Z" * (isinstance(given, datetime.datetime) and given.utcoffset() is not None)
    if tick == "generic":
        raise ValueError("a duration has no unit")
    count = int(time.astype(np.int64)) * multiple
    sign, decimals = "-" * (count < 0), _DECIMALS.get(tick, 0)
    if tick in ("Y", "M"):
        return f"{sign}P{abs(count)}{tick}"
    seconds, fraction = divmod(abs(count) * _SECONDS.get(tick, 1), 10**decimals)
    return f"{sign}PT{seconds}.{fraction:0{decimals}}S" if decimals else f"{sign}PT{seconds}S"
