"""What a graph starts from: inputs and constants."""

from __future__ import annotations

import json
import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tensord._arrays.exact import Array

GAP = "\uffff"
"""Stands for a gap in a string input. Unicode reserves this character for such inner uses, so no real text has it."""


def dtype_name(dtype: Any) -> str:
    """tensord's name for a NumPy dtype, or for anything that NumPy takes as one."""
    if isinstance(dtype, str) and dtype in ("string", "bfloat16"):
        return dtype
    return "string" if np.dtype(dtype).kind in "OSUT" else str(np.dtype(dtype).name)


def numpy_dtype(name: str) -> np.dtype[Any]:
    return np.dtype(object if name == "string" else name)


@dataclass(eq=False)
class Input:
    label: str
    """The field's name in a record."""
    dtype: str
    shape: tuple[int, ...] = ()
    """Of one row or, if ragged, of one item."""
    ragged: bool = False
    keys: dict[str, Any] = field(default_factory=dict)
    """More of its declaration, such as `unit`."""
    problem: str | None = None
    """Why it cannot be an input. That matters only if it is used."""
    sources: list[Source] = field(default_factory=list)
    gap: float | None = None
    """The number other than NaN that its steps take for a gap, if they take one."""
    stays_integer: bool = False
    """Branches were left out because it has no gap or fraction, so it must not be declared a float."""


@dataclass(eq=False)
class Source:
    """One column of the sample, and what converters have said of it."""

    input: Input
    label: Hashable
    gap: Any = math.nan
    """What the library has where a record has null: NaN or None."""
    gap_is_fixed: bool = False
    offered: list[Any] = field(default_factory=list)
    offered_rows: list[dict[Hashable, Any]] = field(default_factory=list)
    """Cells of this and other columns, by label, that meet an edge only together."""


class Constant:
    """A typed array, or plain Python values that take their dtype from the step."""

    def __init__(self, given: Any) -> None:
        self.is_bare = not isinstance(given, (np.ndarray, np.generic))
        self.data: Any = given if self.is_bare else np.array(given, numpy_dtype(dtype_name(given.dtype)))
        self.key: Hashable = json.dumps(given) if self.is_bare else _content(self.data)


def _content(array: Array) -> Hashable:
    return array.dtype.str, array.shape, tuple(array.ravel().tolist()) if array.dtype == object else array.tobytes()
