"""A polars column: its values, and where they are not null. What a null row holds is left open."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from tensord._engine import operators, run_operator
from tensord._graph import Value, op
from tensord._graph.nodes import numpy_dtype
from tensord._graph.value import is_elementwise
from tensord._ports import port_names
from tensord.errors import ExportError

Cells = Any  # a Value, or a NumPy array without axes that stands for every row
DType = Any  # one of polars'
Fault = tuple[Value, str]  # the rows that are refused, and why

ALL, NONE = np.True_, np.False_
_NUMBERS = "Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 Float32 Float64"
_STORAGE = {
    **{name: name.lower() for name in _NUMBERS.split()},
    **dict.fromkeys(("Boolean", "Null"), "bool"),
    **dict.fromkeys(("String", "Categorical", "Enum"), "string"),
    **dict.fromkeys(("Date", "Datetime", "Duration"), "int64"),
}


def unknown(what: str) -> ExportError:
    return ExportError(f"polars' {what} cannot be traced. Write it with other expressions, or after to_pandas()")


def across_rows(what: str) -> ExportError:
    return ExportError(
        f"{what} looks across rows, so a record's result would depend on its batch. Compute what it needs from the "
        'training data beforehand, and use that as a constant or in join(table, how="left")'
    )


def storage(dtype: DType) -> str:
    """The engine's dtype for it. A category is held as its text, and a time as the count of its unit."""
    if dtype == pl.List:
        return storage(dtype.inner)
    if (name := dtype.base_type().__name__) not in _STORAGE:
        raise unknown(f"dtype {dtype}")
    return _STORAGE[name]


def is_text(dtype: DType) -> bool:
    return dtype in (pl.String, pl.Categorical, pl.Enum)


def blank(dtype: DType) -> Cells:
    return np.array("", object) if storage(dtype) == "string" else np.zeros((), storage(dtype))


@dataclass(frozen=True, eq=False)
class Column:
    dtype: DType
    value: Cells
    """For a struct, its fields' Columns by name."""
    valid: Cells = ALL
    faults: tuple[Fault, ...] = ()
    """They are applied only where the function ends, so that `when` can excuse the rows that take another branch."""
    literal: Any = None
    """The expression, if it reads no column."""

    def refusing(self, rows: Cells, reason: str) -> Column:
        if isinstance(rows, Value):
            return replace(self, faults=(*self.faults, (rows, reason)))
        if rows:
            raise ExportError(reason)
        return self

    def filled(self, filler: Any = None) -> Cells:
        """For a step that could refuse what a null row holds."""
        return choose(self.valid, self.value, blank(self.dtype) if filler is None else like(self.value, filler))

    def _literal_cells(self) -> pl.Series:
        if self.literal is None:
            raise ExportError("this argument must be a constant here, and not a column")
        return pl.select(self.literal).to_series()

    @property
    def constant(self) -> Any:
        cells = self._literal_cells()
        return cells.to_list()[0] if len(cells) == 1 else cells.to_list()

    @property
    def constants(self) -> pl.Series:
        """The items of a constant list."""
        cells = self._literal_cells()
        return cells[0] if cells.dtype == pl.List else cells


def held(cells: pl.Series) -> Any:
    """An array of the values as the engine holds them, with blanks for nulls."""
    dtype = storage(cells.dtype)
    plain = cells.cast(pl.String) if dtype == "string" else cells.to_physical()
    filler = blank(cells.dtype).item()
    return np.array([filler if cell is None else cell for cell in plain.to_list()], numpy_dtype(dtype))


def of_literal(expression: pl.Expr) -> Column:
    cells = pl.select(expression).to_series()
    if len(cells) != 1 or cells.dtype.is_nested():
        return Column(cells.dtype, None, literal=expression)
    return Column(cells.dtype, held(cells).reshape(()), np.array(not cells.null_count()), literal=expression)


def like(cells: Cells, constant: Any) -> Cells:
    return np.array(constant, numpy_dtype(cells.dtype) if isinstance(cells, Value) else cells.dtype)


def call(name: str, *operands: Cells, **args: Any) -> Cells:
    """A step, or its result if no operand differs by record."""
    if any(x is None for x in operands):
        raise ExportError("a Series or a list of constants has no value for each record: use a join or replace_strict")
    value = next((x for x in reversed(operands) if isinstance(x, Value)), None)
    if value is None:
        ports = port_names(operators()[name], len(operands))
        return np.asarray(run_operator(name, dict(zip(ports, operands, strict=False)), args)["output"])
    if is_elementwise(name) and name != "Where":  # a plain number reads better in the file
        operands = tuple(x if isinstance(x, Value) or x.dtype != value.dtype else value.operand(x) for x in operands)
    return op(name, *operands, **args)


def negated(rows: Cells) -> Cells:
    return ~rows if isinstance(rows, Value) else np.array(not rows)


def _joined(name: str, deciding: bool, conditions: Iterable[Cells]) -> Cells:
    values: list[Value] = []
    for rows in conditions:
        if not isinstance(rows, Value):
            if bool(rows) == deciding:
                return np.array(deciding)
        elif rows not in values:
            values.append(rows)
    return functools.reduce(functools.partial(op, name), values) if values else np.array(not deciding)


def both(*conditions: Cells) -> Cells:
    return _joined("And", False, conditions)


def either(*conditions: Cells) -> Cells:
    return _joined("Or", True, conditions)


def choose(condition: Cells, chosen: Cells, other: Cells) -> Cells:
    if not isinstance(condition, Value) or chosen is other:
        return chosen if chosen is other or condition else other
    if not isinstance(chosen, Value) and chosen is not None and chosen.dtype == bool:
        return either(condition, other) if chosen else both(~condition, other)
    if not isinstance(other, Value) and other is not None and other.dtype == bool:
        return either(~condition, chosen) if other else both(condition, chosen)
    return call("Where", condition, chosen, other)


def converted(cells: Cells, dtype: str) -> Cells:
    return cells.cast(dtype) if isinstance(cells, Value) else cells.astype(dtype)


def is_nan(x: Column) -> Cells:
    return call("IsNaN", x.value) if x.dtype.is_float() else NONE


def all_valid(columns: Iterable[Column]) -> Cells:
    return both(*(x.valid for x in columns))


def for_each(anchor: Value, cells: Cells) -> Value:
    """With a row for each record, as `anchor` has."""
    if isinstance(cells, Value):
        return cells
    rows = op("SequenceLength", anchor) if anchor.ragged else anchor
    result: Value = call("Where", rows.equals(rows).seamless(), cells, cells)
    return result


def gathered(cells: pl.Series, positions: Value) -> Column:
    """A constant table's cells. The position after its last gives null."""
    valid = np.append(cells.is_not_null().to_numpy(), False)
    table = np.append(held(cells), blank(cells.dtype))
    if cells.dtype.is_nested():
        raise unknown(f"look-up of values of dtype {cells.dtype}")
    is_valid = op("Gather", valid, positions) if cells.null_count() else (positions < len(cells)).seamless()
    return Column(cells.dtype, op("Gather", table, positions), is_valid)


def supertype(columns: Sequence[Column]) -> DType:
    """polars' own answer, in which a Python number takes the dtype of the column beside it."""
    if len({x.dtype for x in columns}) == 1:
        return columns[0].dtype
    blanks = [pl.lit(None, x.dtype) if x.literal is None else x.literal for x in columns]
    return pl.select(pl.coalesce(blanks)).dtypes[0]
