"""Sequences of different lengths."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tensord._arrays.exact import Array, exact_array, of_one_kind


class Ragged:
    """`values` holds the rows of all sequences, concatenated; `lengths` says how many each has."""

    def __init__(self, values: ArrayLike, lengths: ArrayLike) -> None:
        self.values: Array = exact_array(values)
        self.lengths: Array = np.asarray(lengths) if np.size(lengths) else np.zeros(0, np.int64)
        self._ends: Array = np.cumsum(self.lengths)

    @classmethod
    def from_arrays(cls, sequences: Iterable[Array]) -> Ragged:
        sequences = [exact_array(sequence) for sequence in sequences]
        filled = [sequence for sequence in sequences if len(sequence)]  # an empty one would turn integers to floats
        values = np.concatenate(of_one_kind(filled or sequences[:1] or [np.zeros(0)]))
        return cls(values, [len(sequence) for sequence in sequences])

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


def join_ragged(flat: Mapping[str, Array]) -> dict[str, Array | Ragged]:
    return {
        name: Ragged(array, flat[f"{name}.lengths"]) if f"{name}.lengths" in flat else array
        for name, array in flat.items()
        if not name.endswith(".lengths")
    }
