"""Sequences of different lengths."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


class Ragged:
    """`values` holds the rows of all sequences, concatenated; `lengths` says how many each has."""

    def __init__(self, values: ArrayLike, lengths: ArrayLike) -> None:
        self.values: Array = np.asarray(values)
        self.lengths: Array = np.asarray(lengths) if np.size(lengths) else np.zeros(0, np.int64)
        self._ends: Array = np.cumsum(self.lengths)

    @classmethod
    def from_arrays(cls, sequences: Iterable[Array]) -> Ragged:
        sequences = list(sequences)
        filled = [sequence for sequence in sequences if len(sequence)]  # an empty one would turn integers to floats
        return cls(np.concatenate(filled or sequences or [[]]), [len(sequence) for sequence in sequences])

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> Array:
        return self.values[self._ends[index] - self.lengths[index] : self._ends[index]]

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    def tolist(self) -> list[Any]:
        return [sequence.tolist() for sequence in self]

    def __repr__(self) -> str:
        return f"Ragged(values={self.values!r}, lengths={self.lengths!r})"
