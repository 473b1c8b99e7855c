"""From a column to the value that Python is handed, and from the function's result to a column."""

import datetime
import functools
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tensord._graph import GAP, Input, Value, op, require
from tensord._lowering.time import FIRST_SECOND, LAST_SECOND, Instants
from tensord._trace import calendar_cells, integers
from tensord._trace.calendar_cells import SPANS, TIMES_OF_DAY, Span
from tensord._trace.cells import LIST_GAPS, NOT_A_TIME, Cells, is_float, is_gap, is_missing, with_gaps
from tensord._trace.per_value import flow
from tensord._trace.per_value.items import as_value, ragged
from tensord._trace.per_value.rows import Rows, others, union
from tensord._trace.per_value.scalars import (
    KINDS,
    Scalar,
    Traced,
    cases_of,
    either,
    is_list,
    is_plain,
    kind_of,
    spread,
)
from tensord._trace.refusals import unknown
from tensord._trace.stand_in import NUMPY_CALLS, StandIn, stand_in
from tensord.errors import ExportError

SERIES = pd.Series  # the class itself, also while its name is swapped
Hand = Callable[[Any], Any]
"""Gives what a function is handed for the only cell of a real Series."""
_PYTHONS = {"b": bool, "i": int, "u": int, "f": float}
_ON_COLUMNS = ("to_datetime", "to_timedelta", "to_numeric")
_MOST_OFFERED = 256


@dataclass
class Guess:
    """A computed column of objects may have None or NaN for a gap, so a function that reads one is tried on each."""

    gap: Any
    is_used: bool = False


GUESS: ContextVar[Guess] = ContextVar("guess")
EXAMPLE_ROW: ContextVar[int | None] = ContextVar("example_row", default=None)
"""While it is set, a function is handed that row of the examples, not a value that stands for every record's."""


def _handed(hand: Hand, cell: Any, dtype: Any) -> Any:
    return hand(SERIES([cell], dtype=dtype))


def _gap_of_objects(column: StandIn) -> Any:
    if source := column.table.source(0):
        return source.gap if source.gap is None else np.nan
    GUESS.get().is_used = True
    return GUESS.get().gap


def _number(value: Value, kind: type) -> Scalar:
    if value.dtype == "uint64" and kind is int:
        flow.refuses(value >= 2**63, "an integer is too large for int64")
    return Scalar(kind, value.cast(np.dtype(kind).name))


def _whole_number(x: Cells, kind: type, gap: Any, may_be_fraction: bool) -> Any:
    whole = integers.whole_of(*x)
    if whole is None:
        gaps = op("IsNaN", x.value)
        return either(gaps, gap, _number(op("Where", gaps, 0.0, x.value).cast(np.dtype(x.dtype.type).name), kind))
    if whole.rows is None:
        if isinstance(whole.integers.origin, Input):
            whole.integers.origin.stays_integer = True
        return _number(whole.integers, kind)
    rest = gap
    if may_be_fraction and not isinstance(x.value.origin, Input):
        rest = Scalar(type(gap), integers.plain(x.value).cast("float64"))
    return either(whole.rows, _number(whole.integers, kind), rest)


def gaps_of(column: StandIn) -> Rows:
    row = EXAMPLE_ROW.get()
    return is_gap(column.cells()) if row is None else is_missing(column.example.iloc[row])


def value_of(column: StandIn, hand: Hand) -> Any:
    if (row := EXAMPLE_ROW.get()) is not None:
        cell = column.example.iloc[row : row + 1]
        return hand(cell.astype(object) if hasattr(cell.dtype, "categories") else cell)
    x = column.cells()
    dtype = x.dtype.categories.dtype if x.is_category else x.dtype
    if x.value.shape:
        raise unknown("a function of one value on a column of arrays")
    if x.value.ragged:
        if any(isinstance(cell, np.ndarray) for cell in column.example):
            raise unknown("a function of one value on a column of arrays")
        gap = _gap_of_objects(column) if column.table.source(0) else np.nan
        return either(is_gap(x), gap, Scalar(list, x.value))
    if x.value in SPANS:
        if dtype != np.dtype(object):
            raise unknown("a function of one value on periods (use astype(str), or the times themselves)")
        return either(is_gap(x), pd.NaT, Scalar(datetime.date, SPANS[x.value].start, np.dtype("M8[s]")))
    if x.value in TIMES_OF_DAY:
        return either(is_gap(x), pd.NaT, Scalar(datetime.time, TIMES_OF_DAY[x.value].start))
    if x.is_text and dtype == np.dtype(object) and any(isinstance(cell, datetime.time) for cell in column.example):
        raise unknown("a function of one value on times of day that have been changed since .dt.time")
    if x.is_text:
        return either(
            is_gap(x), _gap_of_objects(column) if dtype == np.dtype(object) else dtype.na_value, Scalar(str, x.value)
        )
    if x.is_time:
        return either(is_gap(x), pd.NaT, Scalar(pd.Timestamp if dtype.kind == "M" else pd.Timedelta, x.value, dtype))
    if dtype.kind not in _PYTHONS:
        gap, kind = _gap_of_objects(column), type(next(iter(column.example.dropna()), 1.0))
        if kind not in (bool, int, float):
            raise unknown(f"a function of one value on a column of {kind.__name__} objects")
        dtype = np.dtype(kind)
    else:
        kind = type(_handed(hand, 1, dtype))
        gap = _handed(hand, None, "float64" if isinstance(dtype, np.dtype) else dtype)
    x = Cells(x.value, dtype)
    if dtype.kind == "b":
        if not is_float(x.value):
            return Scalar(kind, x.value)
        if x.dtype is column.example.dtype and isinstance(dtype, np.dtype):
            gap = _gap_of_objects(column)
        return either(is_gap(x), gap, Scalar(kind, x.value.cast("bool")))
    is_nan = isinstance(gap, (float, np.floating))
    if dtype.kind in "iu" and np.dtype(kind).kind != "f":
        return _whole_number(x, kind, gap, may_be_fraction=is_nan and isinstance(dtype, np.dtype))
    if integers.is_mixed(x.value) and is_nan and isinstance(dtype, np.dtype):
        return _whole_number(x, int if kind is float else np.int64, gap, may_be_fraction=True)
    number = _number(integers.plain(x.value), kind)
    return number if is_nan else either(is_gap(x), gap, number)


def _ones(dtype: Any, like: Any) -> Any:
    """An example of the right dtype, for cells that are not known yet."""
    index = like.index if hasattr(like, "iloc") else pd.RangeIndex(len(like))
    if dtype is str or dtype is list:
        return SERIES([["1"] if dtype is list else "1"] * len(index), index)
    if pd.api.types.pandas_dtype(dtype).kind in "mM":
        return SERIES(np.zeros(len(index), np.int64), index).astype(dtype)
    return SERIES(np.ones(len(index), np.int64), index).astype(dtype)


def _picked(cases: list[tuple[Rows, Any]], dtype: str, gap: Any) -> Value:
    def cell(x: Any) -> Any:
        if isinstance(x, Scalar):
            return x.value.cast(dtype)
        return np.array(gap if is_missing(x) else x, object if dtype == "string" else dtype)

    *earlier, (_, last) = cases
    result = cell(last)
    for rows, x in reversed(earlier):
        result = op("Where", as_value(rows), cell(x), result)
    return result if isinstance(result, Value) else spread(result[()])


def _numbers(cases: list[tuple[Rows, Any]], present: list[Any]) -> tuple[Value, Any]:
    """The column and its dtype, which pandas infers from the results."""
    dtypes: set[np.dtype[Any]] = {np.dtype(kind_of(x)) for x in present} or {np.dtype(float)}
    kinds, has_gaps = {dtype.kind for dtype in dtypes}, len(present) < len(cases)
    if len(dtypes) == 1 and not has_gaps:
        dtype = dtypes.pop()
        return _picked(cases, dtype.name, None), dtype
    if np.dtype(np.uint64) in dtypes:
        raise unknown("a result that is uint64 in some rows only")
    if (kinds == {"b"} or kinds <= {"i", "u"}) and not has_gaps:
        dtype = np.dtype(bool if kinds == {"b"} else np.int64)
        return _picked(cases, dtype.name, None), dtype
    floats = _picked(cases, "float64", np.nan)
    is_nullable = any(x is pd.NA for _, x in cases)
    if kinds == {"b"}:
        return floats, "boolean" if is_nullable else bool
    whole = [(rows, x) for rows, x in cases if not is_missing(x) and np.dtype(kind_of(x)).kind != "f"]
    if whole and kinds != {"b", "f"}:
        exact = integers.Whole(_picked(whole, "int64", None), as_value(functools.reduce(union, (r for r, _ in whole))))
        floats = integers.mixed(exact, floats)
    return floats, ("Float64" if "f" in kinds else "Int64") if is_nullable else float


def _dates(start: Value) -> Value:
    gaps = start.equals(NOT_A_TIME)
    # A row that is refused may hold any count, which must not fail first.
    written = Instants(op("Clip", start, min=FIRST_SECOND, max=LAST_SECOND), "s").iso_date()
    held = with_gaps(calendar_cells.held(written), gaps)
    SPANS[held] = Span(with_gaps(written, gaps), start)
    return held


def _times(cases: list[tuple[Rows, Any]], present: list[Any]) -> tuple[Value, Any]:
    dtypes = {x.detail if isinstance(x, Scalar) else SERIES([x]).dtype for x in present}
    if all(x is pd.NaT or (isinstance(x, Scalar) and x.kind is datetime.date) for _, x in cases):
        return _dates(_picked(cases, "int64", NOT_A_TIME)), object
    if len(dtypes) > 1 or any(kind_of(x) is datetime.date for x in present):
        raise unknown("a result that mixes dates with others, or times of different units or zones (give a Timestamp)")
    dtype = dtypes.pop()
    counts = [(rows, x if isinstance(x, Scalar) or is_missing(x) else SERIES([x]).array.asi8[0]) for rows, x in cases]
    return _picked(counts, "int64", NOT_A_TIME), dtype


def _lists(cases: list[tuple[Rows, Any]], present: list[Any]) -> tuple[Value, Any]:
    dtype = next(x.value.dtype for x in present if is_list(x))
    parts = []
    for rows, x in cases:
        if is_list(x) and x.kind is list and x.value.dtype == dtype:
            kept = rows is True or op("SequenceExpandAs", as_value(rows), x.value)
            parts.append(x.value if kept is True else op("SequenceFilter", x.value, kept))
        elif is_missing(x) and dtype in LIST_GAPS:
            parts.append(ragged([(rows, KINDS[dtype](LIST_GAPS[dtype][0]))]))  # type: ignore[index]
        elif type(x) is not list or (x and KINDS[dtype] is not kind_of(x[0])):
            raise unknown("a result that is a list in some rows and something else in others")
        elif x:
            parts.append(ragged([(rows, item) for item in x]))
    return parts[0] if len(parts) == 1 else op("SequenceConcat", *parts), list


def _cells_of(result: Any) -> tuple[Value, Any]:
    cases = [(rows, x[()] if type(x) is np.ndarray and not x.ndim else x) for rows, x in cases_of(result)]
    present = [x for _, x in cases if not is_missing(x)]
    kinds = {kind_of(x) for x in present}
    if any(map(is_list, present)):
        return _lists(cases, present)
    if kinds and all(issubclass(kind, (datetime.date, datetime.timedelta)) for kind in kinds):
        return _times(cases, present)
    for x in present:
        if not (is_plain(x) or (isinstance(x, Scalar) and issubclass(x.kind, (str, int, float, np.number, np.bool_)))):
            raise unknown(f"a function of one value that gives a {kind_of(x).__name__} here")
    texts = {issubclass(kind, str) for kind in kinds}
    if len(texts) > 1:
        raise ExportError(
            "the function gives text in some rows and numbers in others: use one kind, such as '0' in place of 0"
        )
    return (_picked(cases, "string", GAP), str) if True in texts else _numbers(cases, present)


def column_of(result: Any, like: Any) -> StandIn:
    """`like` is an example, whose index it takes."""
    value, dtype = _cells_of(result)
    example = _ones(dtype, like)
    if dtype is list and value.dtype != "string":
        example = example.map(lambda _: [KINDS[value.dtype](1)])
    return stand_in(example, value)


def refusing(value: Value, refused: list[tuple[Rows, str]]) -> Value:
    """The value, in a pipeline that refuses these rows. The first reason that holds is given."""
    by_message: dict[str, Rows] = {}
    for rows, message in dict.fromkeys(refused):
        by_message[message] = union(by_message.get(message, False), rows)

    def checked(x: Value) -> Value:
        for message, rows in by_message.items():
            x = require(x, as_value(others(rows)), message)
        return x

    if value in SPANS:
        return _dates(checked(SPANS[value].start))
    whole = integers.whole_of(value) if integers.is_mixed(value) and by_message else None
    return (
        integers.marked(checked(value), whole._replace(integers=checked(whole.integers))) if whole else checked(value)
    )


def _constants(x: Any) -> list[Any]:
    if isinstance(x, (tuple, list, set, frozenset, dict, range)) and len(x) <= _MOST_OFFERED:
        return [constant for item in x for constant in _constants(item)]
    return [x] if type(x) in (str, int, float) or isinstance(x, np.number) else []


def offer(args: list[Any], numbers_too: bool = False) -> None:
    """Has the proof try the constants of a call in the inputs that its other arguments are computed from."""
    constants = [x for x in _constants(args) if numbers_too or type(x) is str]
    values = [x.value for x in args if isinstance(x, Scalar)] if constants else []
    for value in integers.upstream(values):
        if isinstance(value.origin, Input) and "unit" not in value.origin.keys and not value.ragged:
            for source in value.origin.sources:
                known = {x for x in source.offered if isinstance(x, (str, int, float))}
                fitting = (x for x in constants if (type(x) is str) == (value.dtype == "string"))
                source.offered.extend(x for x in dict.fromkeys(fitting) if x not in known)


def through(function: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    """What a function of NumPy or pandas that is traced on whole columns gives for one value, or NotImplemented."""
    is_numpy = any(function is known for known in NUMPY_CALLS)
    function = next((getattr(pd, name) for name in _ON_COLUMNS if function == getattr(pd, name)), function)
    if not is_numpy and getattr(function, "__name__", "") not in _ON_COLUMNS:
        return NotImplemented
    if args and type(args[0]) in (list, tuple) and function is not np.select:
        raise unknown(f"{function.__name__} of a list of one record's values")
    if (flow.current().catchers and not is_numpy) or flow.current().anchor.ragged:
        raise unknown(f"{function.__name__} of one value inside `try` or a comprehension")

    def column(x: Any) -> Any:
        if type(x) in (list, tuple):
            return type(x)(map(column, x))
        if not isinstance(x, Traced):
            return x
        # Off this branch it has a gap, which no step refuses.
        series = column_of(x if is_numpy else either(flow.current().alive, x, None), [1])
        return series.to_numpy() if is_numpy else series

    result = function(*map(column, args), **{name: column(x) for name, x in kwargs.items()})
    if result.ndim != 1:
        raise unknown("an array of one record's values")
    return value_of(stand_in(SERIES(result.example), result.table), lambda x: x.array[0])
