"""The rows of a sparse matrix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._graph.value import Value, op


@dataclass(frozen=True, eq=False)
class Sparse:
    """As in CSR: both are ragged, and the int64 indices rise within a row."""

    indices: Value
    values: Value
    width: int

    @property
    def dtype(self) -> str:
        return self.values.dtype

    @staticmethod
    def of_matrix(matrix: Value, pattern: Value | None = None) -> Sparse:
        """It stores the cells that are not 0 in `pattern`, which is the matrix itself by default."""
        (width,) = matrix.shape
        stored = ~(matrix if pattern is None else pattern).equals(0).seamless()
        numbers = op("Where", stored, np.arange(width), 0)
        return Sparse(op("SequenceFilter", numbers, stored), op("SequenceFilter", matrix, stored), width)

    @staticmethod
    def join(parts: Sequence[Sparse]) -> Sparse:
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(part.width for part in parts)]).tolist()
        indices = [part.indices + start if start else part.indices for part, start in zip(parts, starts, strict=False)]
        values = [part.values for part in parts]
        return Sparse(op("SequenceConcat", *indices), op("SequenceConcat", *values), starts[-1])

    def cast(self, dtype: Any) -> Sparse:
        return replace(self, values=self.values.cast(dtype))

    def matrix(self) -> Value:
        return op("SequenceToDense", self.indices, self.values, depth=self.width)

    def select(self, positions: Array) -> Sparse:
        if len(np.unique(positions)) < len(positions):
            return Sparse.of_matrix(op("Gather", self.matrix(), positions, axis=1))
        new_numbers = np.full(self.width, -1)
        new_numbers[positions] = np.arange(len(positions))
        indices = op("Gather", new_numbers, self.indices)
        kept = indices >= 0
        indices, values = op("SequenceFilter", indices, kept), op("SequenceFilter", self.values, kept)
        if np.any(np.diff(positions) < 0):
            order = op("SequenceArgSort", indices)
            indices, values = op("SequenceGather", indices, order), op("SequenceGather", values, order)
        return Sparse(indices, values, len(positions))
