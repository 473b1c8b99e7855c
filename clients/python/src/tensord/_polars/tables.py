"""Between polars' columns and a Table's, in which a null is a gap: NaN, GAP or NaT."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tensord._graph import GAP, Input, Table, Value, op, require
from tensord._lowering.time import DAY, floor_divided
from tensord._polars.casts import cast
from tensord._polars.columns import ALL, Column, DType, Fault, blank, choose, is_text, storage, unknown
from tensord._proof.polars_rows import gap_dtype, schema_of
from tensord._trace.cells import NOT_A_TIME, Cells, is_gap
from tensord._trace.integers import INTEGER_GAPS, Whole, marked
from tensord.errors import ExportError

# An input's default, which stands for null so that NaN can stay a value. No data would have them.
_NULLS: dict[str, Any] = {**INTEGER_GAPS, "float64": -1.2345678987654321e307, "float32": -13371337 * 2.0**104}
_MILLISECONDS = DAY * 1000  # a Table has dates as pandas does
_COLUMN = "_polars_column"  # on a Table's Value, the Column that it was made of


def _narrowed(x: Column, dtype: DType) -> Column:
    narrow = cast(x, dtype, strict=True)
    value = functools.reduce(lambda value, fault: require(value, ~fault[0], fault[1]), narrow.faults, narrow.value)
    return replace(narrow, value=value, faults=())


def _input_column(value: Value, dtype: DType) -> Column:
    declared = value.origin
    assert isinstance(declared, Input)
    wide = dtype if dtype.is_float() or dtype == pl.UInt64 else pl.Int64()
    value.dtype = declared.dtype = storage(wide)
    declared.gap = _NULLS[value.dtype]
    valid = ~op("Equal", value, np.array(declared.gap, value.dtype)).seamless()
    return _narrowed(Column(wide, value, valid), dtype)


def with_null_inputs(table: Table, sample: Any) -> Table:
    """The sample's columns, with inputs that tell null from NaN and keep an integer's digits beside a null."""
    dtypes, columns = list(schema_of(sample).values()), []
    for i, dtype in enumerate(dtypes):
        one = table.select([i])
        if (dtype.is_integer() and dtype != pl.Int128) or dtype in (pl.Float32, pl.Float64):
            x = _input_column(table.column(i), dtype)
            one = Table.of(_with_gaps(x, gap_dtype(dtypes))).with_sources_of(one)
        columns.append(one)
    return replace(table, parts=Table.join(columns).parts)


def column_of(value: Value, dtype: DType) -> Column:
    """`dtype` is what the library has there."""
    if (known := vars(value).get(_COLUMN)) and known.dtype == dtype:
        return known  # type: ignore[no-any-return]
    if isinstance(value.origin, Input) and value.origin.problem:
        return Column(dtype, value)  # any step on it raises the problem
    if dtype == pl.List:
        return Column(dtype, value if is_text(dtype.inner) else value.cast(storage(dtype)), ~is_gap(Cells(value)))
    if is_text(dtype):
        return _narrowed(Column(pl.String(), value, ~value.equals(GAP)), dtype)
    if dtype.is_temporal():
        valid = ~value.equals(NOT_A_TIME).seamless()
        counts = op("Where", valid, value, 0)
        return Column(dtype, floor_divided(counts, _MILLISECONDS) if dtype == pl.Date else counts, valid)
    if dtype.is_float() or not value.dtype.startswith("float"):
        return Column(dtype, value.cast(storage(dtype)))
    valid = ~op("IsNaN", value)
    return Column(dtype, op("Where", valid, value, 0.0).cast(storage(dtype)), valid)


def _with_gaps(x: Column, floats: str) -> Value:
    """`floats` is the dtype for integers and bools that may be null."""
    if x.dtype == pl.Struct:
        raise ExportError("a struct cannot be a result: unnest it")
    value = x.value * _MILLISECONDS if x.dtype == pl.Date else x.value
    if x.valid is ALL or (not isinstance(x.valid, Value) and x.valid):
        return value  # type: ignore[no-any-return]
    valid = x.valid if isinstance(x.valid, Value) else op("Where", value.equals(value), x.valid, x.valid)
    if x.dtype == pl.List:
        return require(value, valid, "a list is missing")
    if is_text(x.dtype) or x.dtype.is_temporal():
        return op("Where", valid, value, GAP if is_text(x.dtype) else np.int64(NOT_A_TIME))
    dtype = value.dtype if x.dtype.is_float() else floats
    # Identity keeps it apart from the same step in fill_null(nan), whose NaN is no null.
    result = op("Identity", op("Where", valid, value.cast(dtype), np.array(np.nan, dtype)))
    vars(result)[_COLUMN] = x
    return marked(result, Whole(choose(valid, value, blank(x.dtype)), valid)) if x.dtype.is_integer() else result


def _is_long(cells: pl.Series) -> bool:
    return cells.dtype.is_integer() and not cells.null_count() and any(float(cell) != cell for cell in cells)


def _checked(x: Column, passed: Value) -> Column:
    reason = "a record is refused"
    valid = require(x.valid, passed, reason) if isinstance(x.valid, Value) else x.valid
    return replace(x, value=require(x.value, passed, reason), valid=valid) if isinstance(x.value, Value) else x


def table_of(columns: Sequence[Column], example: pl.DataFrame, faults: Iterable[Fault]) -> Table:
    """Every column refuses the rows of all the faults, since a later step may keep any one of them."""
    if not columns:
        raise unknown("frame without columns")
    passed = None
    for rows, reason in dict.fromkeys(faults):
        passed = require(~rows if passed is None else passed, ~rows, reason)
    tables, floats = [], gap_dtype(example.dtypes)
    for x, cells in zip(columns, example.iter_columns(), strict=True):
        checked = x if passed is None else _checked(x, passed)
        if isinstance(checked.valid, Value) and _is_long(cells):
            reason = "integers that are too long for floats cannot have a null: use fill_null"
            checked = Column(x.dtype, require(checked.value, checked.valid, reason))
        tables.append(Table.of(_with_gaps(checked, floats)))
    return replace(Table.join(tables), sources=[_source(x) for x in columns])


def _source(x: Column) -> Any:
    """The sample's column, if it has that one's values."""
    origin = x.value.origin if isinstance(x.value, Value) else None
    return origin.sources[0] if isinstance(origin, Input) and len(origin.sources) == 1 else None
