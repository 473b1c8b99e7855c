"""Filling and marking missing values."""

from __future__ import annotations

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.utils._missing import is_pandas_na, is_scalar_nan

from tensord._export.registry import converts, refuse_option
from tensord._export.sklearn.blocks import Block, gaps_in, in_order, validated_blocks
from tensord._export.sklearn.numbers import FLOATS, finite_rows, float_dtype, ones_where, validated_dtype
from tensord._export.sklearn.release import RELEASE
from tensord._graph import GAP, Sparse, Table, Value, op, require

NEWLY_MISSING = "a value is missing in a column that had none missing when it was fitted"


@converts(SimpleImputer, options="add_indicator copy fill_value keep_empty_features missing_values strategy")
def simple_imputer(fitted: SimpleImputer, x: Table) -> Table:
    missing, dtype = fitted.missing_values, _imputed_dtype(fitted, x)
    allow_nan = is_scalar_nan(missing) or is_pandas_na(missing)
    kept = [i for i, fill in enumerate(fitted.statistics_) if fitted.keep_empty_features or not is_scalar_nan(fill)]
    fills = np.zeros(x.width, fitted._fill_dtype if RELEASE >= (1, 8) else fitted.statistics_.dtype)
    fills[kept] = fitted.statistics_[kept]

    if x.is_sparse:
        rows = finite_rows(x, dtype.name, allow_nan=allow_nan)
        mask = _mask(rows.values, missing)
        values = op("Where", mask, op("Gather", fills.astype(dtype), rows.indices), rows.values)
        filled = Table.of(Sparse(rows.indices, values, rows.width))
        marks = Table.of(ones_where(rows.indices, mask, rows.width, dtype.name))
    else:
        blocks = _blocks(x, dtype, missing, allow_nan=allow_nan)
        filled = in_order([_filled(fitted, block, fills, kept) for block in blocks]).with_sources_of(x)
        marks = _marks(blocks, missing, "bool" if dtype.kind == "O" else dtype.name)
    if not fitted.add_indicator:
        return filled.select(kept)
    return Table.join([filled.select(kept), marks.select(fitted.indicator_.features_.tolist())])


@converts(MissingIndicator, options="error_on_new features missing_values sparse")
def missing_indicator(fitted: MissingIndicator, x: Table) -> Table:
    missing, dtype = fitted.missing_values, validated_dtype(x)
    may_be_missing = np.isin(np.arange(x.width), fitted.features_) | (not fitted.error_on_new)
    if x.is_sparse:
        rows = finite_rows(x, dtype.name, allow_nan=is_scalar_nan(missing))
        marked = ones_where(rows.indices, _mask(rows.values, missing), rows.width, "bool")
        if not may_be_missing.all():
            indices = require(marked.indices, op("Gather", may_be_missing, marked.indices), NEWLY_MISSING)
            marked = Sparse(indices, marked.values, marked.width)
        marks = Table.of(marked)
    else:
        marks = _marks(_blocks(x, dtype, missing, allow_nan=is_scalar_nan(missing)), missing, "bool")
        if not may_be_missing.all():
            mask = marks.matrix()
            marks = Table.of(require(mask, ~mask | may_be_missing, NEWLY_MISSING))
    return marks.select(fitted.features_.tolist())


def _imputed_dtype(fitted: SimpleImputer, x: Table) -> np.dtype[Any]:
    if fitted._fit_dtype.kind == "O":
        return np.dtype(object)
    return validated_dtype(x) if fitted.strategy in ("most_frequent", "constant") else np.dtype(float_dtype(x))


def _blocks(x: Table, dtype: np.dtype[Any], missing: Any, *, allow_nan: bool) -> list[Block]:
    """Among objects None is not NaN, so this settles which of them a gap stands for, and offers the placeholder."""
    for position, own in enumerate(x.dtypes):
        if dtype.kind == "O" and not is_pandas_na(missing):
            can_hold_none = x.names is None or x.example.dtypes.iloc[position] == np.dtype(object)
            x.read_gaps_as(position, None if missing is None and can_hold_none else x.gap(position))
        if _is_placeholder(missing, own):
            x.offer(position, [missing])
    return validated_blocks(x, dtype, allow_nan=allow_nan)


def _is_placeholder(missing: Any, dtype: str) -> bool:
    """Whether `missing` is an ordinary value, such as -1 or "?", that a column of this dtype can hold."""
    if dtype == "string":
        return isinstance(missing, str)
    if not isinstance(missing, Real) or is_scalar_nan(missing):
        return False
    with np.errstate(invalid="ignore"):
        return dtype in FLOATS or bool(np.asarray(missing).astype(dtype).item() == missing)


def _found(value: Value, missing: Any, gap_is_none: bool) -> Value | None:
    """Where `value` is missing; None if it never can be."""
    if is_pandas_na(missing) or (missing is None if gap_is_none else is_scalar_nan(missing)):
        return gaps_in(value)
    if not _is_placeholder(missing, value.dtype):
        return None
    if value.dtype in FLOATS:  # a NumPy number may widen the comparison; a Python one is rounded
        value = value.cast(np.result_type(value.dtype, missing).name)
    return value.equals(missing if value.dtype == "string" else np.asarray(missing).astype(value.dtype))


def _mask(value: Value, missing: Any, gap_is_none: bool = False) -> Value:
    found = _found(value, missing, gap_is_none)
    if found is not None:
        return found
    same = value.equals(value)
    return same ^ same


def _marks(blocks: list[Block], missing: Any, dtype: str) -> Table:
    masks = [replace(block, value=_mask(block.value, missing, block.gap_is_none).cast(dtype)) for block in blocks]
    return in_order(masks)


def _filled(fitted: SimpleImputer, block: Block, fills: NDArray[Any], kept: list[int]) -> Block:
    value = block.value
    found = _found(value, fitted.missing_values, block.gap_is_none)
    if found is None:
        return block
    own = fills[block.positions]
    if own.dtype.kind == "O":
        unused = "" if value.dtype == "string" else 0
        is_kept = np.isin(block.positions, kept)
        own = np.array([_as_fill(fitted, fill, block) if k else unused for fill, k in zip(own, is_kept, strict=True)])
    own = own.astype(object if value.dtype == "string" else value.dtype)
    return replace(block, value=op("Where", found, own, value))


def _as_fill(fitted: SimpleImputer, fill: Any, block: Block) -> Any:
    """An object in the block's own dtype. The library can put any object in any column; a tensor has one dtype."""
    dtype = block.value.dtype
    is_gap = fill is None if block.gap_is_none else is_scalar_nan(fill)
    if is_gap and dtype in (*FLOATS, "string"):
        return GAP if dtype == "string" else np.nan
    if _is_placeholder(fill, dtype):
        return fill
    option = "fill_value" if fitted.strategy == "constant" else "strategy"
    raise refuse_option(option, getattr(fitted, option), f"it would put {fill!r} in a column of {dtype} values")
