"""Validation for the transformers that also take arrays of objects, whose columns keep dtypes of their own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensord._export.sklearn.numbers import FLOATS, finite
from tensord._graph import GAP, Table, Value, op, require


@dataclass
class Block:
    """Columns that share a dtype and a meaning of gaps."""

    positions: list[int]
    value: Value
    gap_is_none: bool = False


def validated_blocks(x: Table, dtype: np.dtype[Any], *, allow_nan: bool) -> list[Block]:
    """The columns as `check_array` leaves them. Among objects it passes None and infinity, and looks only for NaN."""
    if dtype.kind in "fiub":
        return [Block(list(range(x.width)), finite(x.matrix(dtype.name), allow_nan=allow_nan))]
    groups: dict[tuple[str, bool], list[int]] = {}
    for position, own in enumerate(x.dtypes):
        groups.setdefault((own, x.gap(position) is None), []).append(position)
    blocks = []
    for (own, gap_is_none), positions in groups.items():
        value = x.select(positions).matrix(own)
        gaps = gaps_in(value)
        if gaps is not None and not gap_is_none and not allow_nan:
            value = require(value, ~gaps, "a value is missing")
        blocks.append(Block(positions, value, gap_is_none))
    return blocks


def gaps_in(value: Value) -> Value | None:
    """Where the gaps are; None for a dtype that can have none."""
    if value.dtype == "string":
        return value.equals(GAP)
    return op("IsNaN", value) if value.dtype in FLOATS else None


def in_order(blocks: Sequence[Block]) -> Table:
    """The blocks' columns, each back at its position."""
    joined = Table.join([Table.of(block.value) for block in blocks])
    return joined.select(np.argsort([position for block in blocks for position in block.positions]).tolist())
