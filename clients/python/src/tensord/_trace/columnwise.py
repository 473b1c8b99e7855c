"""What arrays, Series and frames do alike. Each function takes the stand-in and the library's result on its example."""

import functools
from typing import Any

import numpy as np

from tensord._graph import Table, Value, op, require
from tensord._lowering.text import sliced
from tensord._trace import categories, free_times
from tensord._trace.arithmetic import apply_ufunc, rounded
from tensord._trace.calendar_cells import SPANS, TIMES_OF_DAY
from tensord._trace.cells import (
    Cells,
    filled_integers,
    fitting,
    floats,
    is_float,
    is_gap,
    is_in,
    is_missing,
    keeping_integers,
    kind_of,
    pick,
    promoted,
    readable,
    settled,
    with_gaps,
)
from tensord._trace.integers import Whole, both, is_mixed, mixed, plain, whole_of
from tensord._trace.refusals import across_rows, unknown
from tensord._trace.stand_in import Opaque, StandIn, dtypes_of, elementwise, stand_in
from tensord._trace.times import apply_to_times, as_dates, in_unit, is_among, pick_times, unit_of

REDUCTIONS = ("sum", "mean", "min", "max", "any", "all")
_PAIRWISE_FROM = 8  # NumPy adds fewer floats than this from left to right


def same_columns(x: StandIn, out: Any) -> Table:
    return x.table


def _as_text(dtype: Any, x: Cells) -> Value:
    if x.dtype.kind in "biu":
        return op("AsString", settled(x))
    is_plain = isinstance(x.dtype, np.dtype) and x.dtype.kind == "f" and not is_mixed(x.value)
    # NumPy cuts text to its dtype's width, and before 2.3 gave a narrow float its exponent only from 1e16.
    is_cut = isinstance(dtype, np.dtype) and dtype not in (np.dtype(object), np.dtype("U32"))
    if (
        not is_plain
        or is_cut
        or hasattr(dtype, "pyarrow_dtype")
        or (x.dtype != np.float64 and "e" not in str(np.float32(1e6)))
    ):
        raise unknown(f"astype from {x.dtype} to {dtype}")
    text = op("AsString", x.value.cast(x.dtype))
    return with_gaps(text, is_gap(x)) if hasattr(dtype, "na_value") else text


def _cast(dtype: Any, x: Cells, wants_text: bool) -> Value:
    value: Value = x.value
    if hasattr(dtype, "categories"):
        return categories.restricted(x, dtype)
    if x.is_category:
        value = categories.labels(x)
    if x.is_time or dtype.kind in "mM":
        if x.dtype.kind == dtype.kind:
            return in_unit(x, unit_of(dtype))
        if x.is_time and dtype == np.int64:
            return value
        if x.dtype.kind == "M" and wants_text and dtype.kind == "O":
            raise unknown("astype(str) of times, whose layout depends on the batch (dt.strftime has one layout),")
        raise unknown(f"astype from {x.dtype} to {dtype}, rather than pandas.to_datetime or a .dt field,")
    if dtype.kind not in "biuf":
        if wants_text and (span := SPANS.get(value) or TIMES_OF_DAY.get(value)):
            written = span.written
            return written if hasattr(dtype, "na_value") else op("Where", is_gap(x), "NaT", written)
        if not wants_text or value.dtype == "string":
            return value
        return _as_text(dtype, x)
    name = np.dtype(dtype.type).name
    if value in SPANS:
        raise unknown(f"astype({name}) of periods or dates, rather than arithmetic on .dt.year and .dt.month,")
    if value.dtype == "string":
        if dtype.kind == "b":
            raise unknown("astype(bool) on text")
        if dtype.kind == "f":
            value = op("Where", is_gap(Cells(value)), "nan", value)
        return op("ParseNumber", value, dtype="float64" if dtype.kind == "f" else "int64").cast(name)
    if is_float(value) and dtype.kind in "iu" and (whole := whole_of(value, x.dtype)) and whole.rows is not None:
        rest = _cast(dtype, Cells(op("Where", whole.rows, 0.0, value), np.dtype(value.dtype)), wants_text)
        exact = whole.integers.cast(name)
        return mixed(Whole(exact, whole.rows), rest) if is_float(rest) else op("Where", whole.rows, exact, rest)
    if is_float(value) and dtype.kind != "f" and not isinstance(dtype, np.dtype):  # nullable, so the gaps stay
        return require(value, op("Round", value).equals(value) | is_gap(x), f"a fraction cannot become {dtype}")
    return plain(value.cast(name))


def _between_text_and_times(x: StandIn, out: Any, asked: Any) -> Value | None:
    """The sample shows the layout."""
    cells = x.cells()
    if cells.is_text and not cells.is_category and isinstance(out.dtype, np.dtype) and out.dtype.kind == "M":
        if cells.value in SPANS:
            return in_unit(Cells(SPANS[cells.value].start, np.dtype("M8[s]")), unit_of(out.dtype))
        return free_times.column(cells.value, x.example, unit_of(out.dtype))
    is_naive = isinstance(cells.dtype, np.dtype) and cells.dtype.kind == "M"
    if not is_naive or asked not in (str, "str", "string") or any(" " in text for text in out.dropna()):
        return None
    dates, gaps = as_dates(cells), is_gap(cells)
    return with_gaps(dates, gaps) if hasattr(out.dtype, "na_value") else op("Where", gaps, "NaT", dates)


def _with_spelt_gaps(x: StandIn, position: int) -> Table:
    """NumPy and pandas 2 write a gap among texts as "nan" or "None". The input or the examples must tell which."""
    cells, source = x.cells([position]), x.table.source(position)
    is_calendar = cells.value in SPANS or cells.value in TIMES_OF_DAY
    if not cells.is_text or is_calendar or cells.value.ragged or cells.is_category:
        return x.table.select([position])
    if hasattr(cells.dtype, "na_value"):
        spellings = {str(cells.dtype.na_value)}
    elif cells.dtype != np.dtype(object):
        return x.table.select([position])
    elif source:
        spellings = {"None" if source.gap is None else "nan"}
    else:
        texts = np.asarray(x.example, object).reshape(len(x.example), -1)[:, position]
        spellings = {str(cell) for cell in texts if is_missing(cell)}
    if len(spellings) != 1:
        return Table.of(require(cells.value, ~is_gap(cells), "astype(str) is given a gap: use fillna first"))
    return Table.of(op("Where", is_gap(cells), spellings.pop(), cells.value))


def astype(x: StandIn, out: Any, dtype: Any = None, *, copy: Any = None) -> Table:
    columns = list(zip(x.table.dtypes, dtypes_of(x.example), dtypes_of(out), strict=True))
    if all(old == new and new.kind in "biuf" and held == new.name for held, old, new in columns):
        return x.table
    if x.ndim == 1 and hasattr(out, "iloc") and (converted := _between_text_and_times(x, out, dtype)) is not None:
        return Table.of(converted)
    gives_numpy_text = any(new.kind == "U" and isinstance(new, np.dtype) for _, _, new in columns)
    asks_for_text = gives_numpy_text or dtype is str or (isinstance(dtype, str) and dtype == "str")
    if asks_for_text and not any(hasattr(new, "na_value") for _, _, new in columns):
        spelt = [_with_spelt_gaps(x, position) for position in range(len(columns))]
        x = stand_in(x.example, Table.join([x.table.select([]), *spelt]))
    width = np.dtype(dtype).itemsize // np.dtype("U1").itemsize if gives_numpy_text and dtype is not None else 0

    def cast(new: Any, cells: Cells) -> Value:
        value = _cast(new, cells, asks_for_text or new != np.dtype(object))
        return sliced(value, 0, width) if width and cells.is_text else value

    return elementwise(out, cast, x)


def picked(dtype: Any, condition: Cells, chosen: Cells, other: Cells) -> Value:
    """`numpy.where`, which gives a row integers only if both sides have them."""
    if dtype.kind in "mM":
        return pick_times(dtype, condition, chosen, other)
    rough, first, second = pick(condition, chosen, other), whole_of(*chosen), whole_of(*other)
    if first and second and (rows := both(first.rows, second.rows)) is not None:
        return mixed(Whole(pick(condition, Cells(first.integers), Cells(second.integers)), rows), rough)
    return rough


def kept(dtype: Any, condition: Cells, own: Cells, other: Cells) -> Value:
    """pandas' `where`."""
    if isinstance(condition.value, Value):
        condition = Cells(_is_true(condition))
    if dtype.kind in "mM":
        return pick_times(dtype, condition, own, other)
    if own.dtype is not None and own.dtype.kind == "f" and whole_of(own.value) is None:
        return pick(condition, own, other)
    return keeping_integers(condition, own, other)


def assigned(dtype: Any, condition: Cells, new: Cells, own: Cells) -> Value:
    """pandas' write to the rows of a mask."""
    if not isinstance(condition.value, Value) or own.dtype is None:
        return picked(dtype, condition, new, own)
    return kept(dtype, Cells(~_is_true(condition)), own, new)


def _is_true(mask: Cells) -> Value:
    """A nullable mask's gap picks no row."""
    return mask.value.equals(1) if is_float(mask.value) else mask.value.cast("bool")  # type: ignore[no-any-return]


def isna(x: StandIn, out: Any) -> Table:
    return elementwise(out, lambda _, cells: is_gap(cells), x)


def notna(x: StandIn, out: Any) -> Table:
    return elementwise(out, lambda _, cells: ~is_gap(cells), x)


def filled(dtype: Any, x: Cells, fill: Cells) -> Value:
    if is_missing(fill.value) or x.value.dtype == "bool":
        return x.value  # type: ignore[no-any-return]
    if not x.is_text and not x.is_time:
        if fill.is_text and x.dtype.kind in "biuf":
            return require(x.value, ~is_gap(x), "a gap among numbers cannot be filled with text")
        if (exact := filled_integers(x, fill)) is not None:
            return exact
        x = Cells(floats(x.value), x.dtype)
    elif x.is_text and not fill.is_text:
        return require(x.value, ~is_gap(x), "a gap in text cannot be filled with a number")
    return picked(dtype, Cells(is_gap(x)), fill, x)


def isin(x: StandIn, out: Any, values: Any) -> Table:
    if isinstance(values, dict):
        raise unknown("isin with a dict")
    keys = list(values)
    x.offer(keys)
    if x.ndim == 1 and x.cells().is_time:
        return Table.of(is_among(x.cells(), keys))
    numbers = [int(key) if isinstance(key, (bool, np.bool_)) else key for key in keys]
    return elementwise(out, lambda _, cells: is_in(cells, numbers if cells.dtype.kind in "iu" else keys), x)


def _clipped_integers(x: Cells, bounds: dict[str, Any]) -> Value:
    result = x
    for name, bound in bounds.items():
        is_beyond = apply_ufunc(np.less if name == "min" else np.greater, x, Cells(bound))
        result = Cells(keeping_integers(Cells(is_beyond), Cells(bound), result), x.dtype)
    return result.value  # type: ignore[no-any-return]


def _clipped(is_pandas: bool, dtype: Any, x: Cells, lower: Cells, upper: Cells) -> Value:
    if x.is_time:
        for bound, is_beyond in ((lower, np.less), (upper, np.greater)):
            if not is_missing(bound.value):
                beyond = Cells(apply_to_times(is_beyond, np.dtype(bool), x, bound))
                x = Cells(pick_times(dtype, beyond, bound, x), dtype)
        return x.value  # type: ignore[no-any-return]
    bounds = {name: bound.value for name, bound in (("min", lower), ("max", upper)) if not is_missing(bound.value)}
    if (whole := whole_of(x.value, x.dtype)) is not None:
        widest = np.iinfo(whole.integers.dtype)
        is_idle = {"min": lambda bound: bound < widest.min, "max": lambda bound: bound > widest.max}
        if whole.rows is None:
            bounds = {
                name: bound for name, bound in bounds.items() if not (type(bound) is int and is_idle[name](bound))
            }
    if is_pandas and whole:
        bounds = {name: fitting(bound, x) for name, bound in bounds.items()}
        if whole.rows is not None or any(np.result_type(kind_of(bound)).kind == "f" for bound in bounds.values()):
            return _clipped_integers(x, bounds)
    value, *limits = readable(*promoted(x.value, *bounds.values()))
    if is_pandas and len(limits) == 2 and isinstance(upper.value, Value):
        # Where the bounds cross, pandas holds a column of upper bounds against the value that it had before.
        return op("Where", op("Greater", value, limits[1]), limits[1], op("Clip", value, min=limits[0]))
    return op("Clip", value, **dict(zip(bounds, limits, strict=True)))


def clip(x: StandIn, out: Any, lower: Any = None, upper: Any = None) -> Table:
    """As pandas does it: a bound that is NaN limits nothing."""
    for bound in (lower, upper):
        if not isinstance(bound, Opaque):
            x.offer(bound)
    is_pandas = hasattr(out, "iloc")
    if is_pandas and all(isinstance(bound, (int, float, np.number)) for bound in (lower, upper)) and lower > upper:
        lower, upper = upper, lower
    return elementwise(out, functools.partial(_clipped, is_pandas), x, lower, upper, picks=True)


def round_to(x: StandIn, out: Any, decimals: int = 0) -> Table:
    return elementwise(out, lambda _, cells: rounded(cells, decimals), x)


def along_rows(operator: str, matrix: Value) -> Value:
    result = op(operator, matrix, [1], keepdims=False)
    is_reordered = operator == "ReduceSum" and is_float(matrix) and matrix.shape[0] >= _PAIRWISE_FROM
    return result.approximate() if is_reordered else result


def reduced(name: str, x: StandIn, out: Any, axis: Any, skips_gaps: bool) -> Value:
    """A row of integers gives an integer. A nullable column's gap, which is skipped, leaves it one."""
    rough, dtypes = _reduced_as_held(name, x, out, axis, skips_gaps), dtypes_of(x.example)
    may_be_whole = any(is_mixed(part.block) for part in x.table.parts) or all(dtype.kind in "iu" for dtype in dtypes)
    if name not in ("sum", "min", "max") or not is_float(rough) or not may_be_whole:
        return rough
    wholes = [whole for i in range(len(dtypes)) if (whole := whole_of(*x.cells([i])))]
    if len(wholes) < len(dtypes) or any(whole.integers.dtype == "uint64" for whole in wholes):
        return rough
    neutral = np.int64({"sum": 0, "min": 2**63 - 1, "max": -(2**63)}[name])
    rows, columns = ~op("IsNaN", rough), []
    for whole, dtype in zip(wholes, dtypes, strict=True):
        integers = whole.integers.cast("int64")
        columns.append(integers if whole.rows is None else op("Where", whole.rows, integers, neutral))
        if whole.rows is not None and isinstance(dtype, np.dtype):
            rows = rows & whole.rows
    return mixed(Whole(along_rows(f"Reduce{name.capitalize()}", op("Stack", *columns, axis=1)), rows), rough)


def _reduced_as_held(name: str, x: StandIn, out: Any, axis: Any, skips_gaps: bool) -> Value:
    if x.ndim != 2 or axis not in (1, -1, "columns"):
        raise across_rows(f"{name} along any axis but 1")
    if "string" in x.table.dtypes or any(dtype.kind in "mM" for dtype in dtypes_of(x.example)):
        raise unknown(f"{name} of text or times")
    held = np.result_type(*x.table.dtypes)
    wanted = dtypes_of(out)[0]
    is_wider = name in ("sum", "mean") and held.kind != "f"
    matrix = x.table.matrix(np.dtype(wanted.type).name if is_wider else held.name)
    gaps = op("IsNaN", matrix) if skips_gaps and held.kind == "f" else None
    if gaps is not None:
        neutral = {"min": np.inf, "max": -np.inf, "all": 1}.get(name, 0)
        matrix = op("Where", gaps, np.asarray(neutral, matrix.dtype), matrix)
    if name in ("any", "all"):
        return along_rows("ReduceMax" if name == "any" else "ReduceMin", matrix.cast("bool"))
    if name in ("min", "max"):
        if held.kind == "f":  # of 0.0 and -0.0, NumPy takes the last and the operator the first
            matrix = op("Gather", matrix, np.arange(x.table.width)[::-1].copy(), axis=1)
        extreme = along_rows(f"Reduce{name.capitalize()}", matrix)
        return extreme if gaps is None else with_gaps(extreme, along_rows("ReduceMin", gaps))
    total = along_rows("ReduceSum", matrix)
    if name == "sum":
        return total
    if gaps is None:
        return total / x.table.width
    present = along_rows("ReduceSum", (~gaps).cast("int64"))
    return total / present.cast(total.dtype)
