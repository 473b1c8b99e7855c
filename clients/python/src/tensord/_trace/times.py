"""Instants and durations, which are int64 counts of their unit. NaT is the least count, as it is in NumPy."""

import datetime
from typing import Any

import numpy as np

from tensord._graph import Value, op, require
from tensord._lowering import time
from tensord._lowering.time import PER_SECOND, Instants, floor_divided
from tensord._trace.arithmetic import COMPARISONS, apply_ufunc
from tensord._trace.cells import NOT_A_TIME, Cells, any_gap, is_gap, is_missing, settled, with_gaps
from tensord._trace.impure import clock, means_now
from tensord._trace.refusals import unknown
from tensord._values.times import numpy_time
from tensord.errors import ExportError


def unit_of(dtype: Any) -> str:
    unit: str = getattr(dtype, "unit", None) or np.datetime_data(dtype)[0]
    if unit not in PER_SECOND:
        raise ExportError(f"times of dtype {dtype} cannot be traced: use a unit of s, ms, us or ns")
    return unit


def zone_name(zone: Any) -> str:
    if zone is None:
        return "UTC"
    name = getattr(zone, "key", None) or getattr(zone, "zone", None) or str(zone)
    if name != "UTC" and not hasattr(zone, "key") and not hasattr(zone, "zone"):
        raise ExportError(f"the zone {name} has no IANA name: use one such as 'Europe/Paris', or utc=True")
    if _loses_summer_time(zone):
        raise ExportError(f"pytz, pandas 2's default, has no summer time after 2037: use zoneinfo.ZoneInfo({name!r})")
    return name


def _loses_summer_time(zone: Any) -> bool:
    """pytz reads a zone's table of changes, which ends in 2037, and not its rule for the years after."""
    is_pytz = hasattr(zone, "localize")
    return is_pytz and len({zone.localize(datetime.datetime(2037, month, 15)).utcoffset() for month in (1, 7)}) > 1


def keeping_gaps(counts: Value, *sources: Cells) -> Value:
    return op("Where", any_gap(*sources), np.int64(NOT_A_TIME), counts)


def _constant(value: Any, column: Any) -> Any:
    """A constant beside a column of dtype `column`, as NumPy's time in UTC."""
    if isinstance(value, str):
        import pandas as pd

        if means_now(value):
            raise clock()
        value = pd.Timedelta(value) if column.kind == "m" else pd.Timestamp(value)
        if column.kind == "M" and value.tz is None:
            value = value.tz_localize(getattr(column, "tz", None))
    if isinstance(value, (datetime.datetime, datetime.timedelta)):
        value = numpy_time(value)
    if not isinstance(value, (np.datetime64, np.timedelta64)) or np.isnat(value):
        raise unknown(f"arithmetic between times and {type(value).__name__}")
    return value.astype(np.promote_types(value.dtype, f"{value.dtype.kind}8[s]"))


def count_of(constant: Any, column: Any) -> int:
    """A constant time, in the unit of a column of that dtype."""
    moment = _constant(constant, column)
    return int(counts_in(Cells(moment, moment.dtype), unit_of(column)))


def counts_in(x: Cells, unit: str) -> Any:
    """What NaT becomes is left open."""
    have, want = PER_SECOND[unit_of(x.dtype)], PER_SECOND[unit]
    if not isinstance(x.value, Value):
        return np.int64(int(x.value.astype(np.int64)) * want // have)
    if want <= have:
        return x.value if want == have else floor_divided(x.value, have // want)
    fits = abs(x.value) <= np.iinfo(np.int64).max // (want // have)
    return require(x.value, fits, f"a time is out of range for the unit {unit}") * (want // have)


def in_unit(x: Cells, unit: str) -> Value:
    return x.value if unit == unit_of(x.dtype) else keeping_gaps(counts_in(x, unit), x)


def _as_times(*operands: Cells) -> list[Cells]:
    column = next(x.dtype for x in operands if x.is_time)
    times = [x.value if x.is_time else _constant(x.value, column) for x in operands]
    return [x if x.is_time else Cells(one, one.dtype) for x, one in zip(operands, times, strict=True)]


def _moved(result: Any, x: Cells, offset: Any) -> Value:
    from tensord._trace import offsets

    if x.dtype.kind != "M" or zone_name(getattr(x.dtype, "tz", None)) != "UTC":
        raise unknown("adding an offset to durations, or to times with a zone (use pandas.Timedelta),")
    unit = unit_of(result)
    return keeping_gaps(offsets.moved(op("Where", is_gap(x), 0, in_unit(x, unit)), unit, offset), x)


def _scaled(name: str, unit: str, a: Cells, b: Cells) -> Value:
    """A duration times whole numbers, or divided by a constant one."""
    if name == "multiply" and not a.is_time and not isinstance(a.value, (datetime.timedelta, np.timedelta64)):
        a, b = b, a
    if not a.is_time:
        moment = _constant(a.value, np.dtype(f"m8[{unit}]"))
        a = Cells(moment, moment.dtype)
    if np.dtype(getattr(b.dtype, "type", type(b.value))).kind != "i" or (name != "multiply" and b.dtype is not None):
        raise unknown(f"{name} of a duration and anything but integers (use .dt.total_seconds())")
    counts: Any = counts_in(a, unit)
    number: Any = settled(b).cast("int64") if b.dtype is not None else int(b.value)
    counts = op("Where", is_gap(a), 0, counts) if isinstance(counts, Value) else int(counts)
    if name == "multiply":
        rough: list[Any] = [x.cast("float64") if isinstance(x, Value) else float(x) for x in (counts, number)]
        scaled = require(counts * number, abs(rough[0] * rough[1]) < 9.2e18, "a duration is out of range")
    elif number > 0:
        scaled = counts / number  # NumPy rounds towards zero, for // too
    else:
        raise unknown("dividing a duration by a number that is not positive")
    return keeping_gaps(scaled, a) if isinstance(a.value, Value) else scaled


def is_among(x: Cells, keys: list[Any]) -> Value:
    """pandas is asked whether each key matches its own time: for text and dates, that differs by its version."""
    import pandas as pd

    if any(isinstance(key, str) and means_now(key) for key in keys):
        raise clock()
    convert = pd.Timedelta if x.dtype.kind == "m" else pd.Timestamp
    own = [_constant(convert(key), x.dtype) for key in keys if not is_missing(key)]
    counts = np.array([NOT_A_TIME, *(counts_in(Cells(one, one.dtype), unit_of(x.dtype)) for one in own)])
    column = pd.Series(counts.view(f"{x.dtype.kind}8[{unit_of(x.dtype)}]"))
    if zone := getattr(x.dtype, "tz", None):
        column = column.dt.tz_localize("UTC").dt.tz_convert(zone)
    found = np.unique(counts[column.isin(keys).to_numpy()])
    if not len(found):
        return ~x.value.equals(x.value)  # type: ignore[no-any-return]
    return op("Lookup", x.value, found, oov_position="last") < len(found)


def as_dates(x: Cells) -> Value:
    """What `astype(str)` gives if all of the batch are at midnight. What NaT gives is left open."""
    unit = unit_of(x.dtype)
    counts = op("Where", is_gap(x), 0, x.value)
    message = "astype(str) of times has another layout once one is not at midnight: use dt.strftime"
    at = Instants(require(counts, (counts % (time.DAY * PER_SECOND[unit])).equals(0), message), unit)
    return require(at.iso_date(), at.part("year") >= 1000, "a time is out of range")


def apply_to_times(ufunc: np.ufunc, result: Any, *operands: Cells) -> Value:
    """`result` is the library's dtype for it."""
    name = ufunc.__name__
    if name == "isnat":
        return is_gap(operands[0])
    if name in ("add", "subtract") and any(hasattr(x.value, "rollforward") for x in operands):
        column, offset = sorted(operands, key=lambda x: not x.is_time)
        return _moved(result, column, -offset.value if name == "subtract" else offset.value)
    if name in ("multiply", "divide", "floor_divide") and result.kind == "m":
        return _scaled(name, unit_of(result), *operands)
    times = _as_times(*operands)
    unit = max((unit_of(x.dtype) for x in times), key=PER_SECOND.__getitem__)
    counts = [Cells(counts_in(x, unit_of(result) if result.kind in "mM" else unit)) for x in times]
    value, gaps = apply_ufunc(ufunc, *counts), any_gap(*times)
    if name in COMPARISONS:
        return value | gaps if name == "not_equal" else value & ~gaps
    if name in ("divide", "floor_divide"):
        return with_gaps(value, gaps)
    if name in ("add", "subtract"):
        first, second = (x.value for x in counts)
        has_fallen = value < first if name == "add" else value > first
        value = require(value, has_fallen.equals(second < 0) | gaps, f"a time is out of range for the unit {unit}")
    if name in ("add", "subtract", "negative", "absolute", "minimum", "maximum", "remainder"):
        return keeping_gaps(value, *times)
    raise unknown(f"{name} on times")


def pick_times(result: Any, condition: Cells, chosen: Cells, other: Cells) -> Value:
    def counts(x: Cells) -> Any:
        if x.is_time:
            return in_unit(x, unit_of(result))
        if is_missing(x.value):
            return np.int64(NOT_A_TIME)
        moment = _constant(x.value, result)
        return counts_in(Cells(moment, moment.dtype), unit_of(result))

    return op("Where", condition.value, counts(chosen), counts(other))


def instants(x: Cells) -> Instants:
    """What NaT gives is left open."""
    return Instants(x.value, unit_of(x.dtype), zone_name(getattr(x.dtype, "tz", None)))


def localized(wall: Value, dtype: Any) -> Value:
    """The instants at which the clocks of the dtype's zone show `wall`. Like pandas, it wants exactly one."""
    source, zone = Cells(wall, dtype), zone_name(getattr(dtype, "tz", None))
    return wall if zone == "UTC" else keeping_gaps(time.localized(wall, unit_of(dtype), zone, is_gap(source)), source)
