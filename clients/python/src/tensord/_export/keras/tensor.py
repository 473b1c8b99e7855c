"""What flows between Keras layers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tensord._graph import Sparse, Table, Value, op


@dataclass(frozen=True)
class Tensor:
    """A Value as Keras sees it.

    Keras holds a column as [B,1]. Most layers work element by element, so `elements` stays [B], and `is_column`
    says that Keras has one more axis. That saves two steps for each column.
    """

    elements: Value
    is_column: bool = False
    source: Table | None = None  # the input columns, while these are still their values
    sparse: Sparse | None = None  # the same numbers, where Keras has a sparse tensor
    mask: Value | None = None  # bools without the last axis, false where an Embedding met padding

    @property
    def value(self) -> Value:
        """In the shape that Keras has."""
        return op("Unsqueeze", self.elements, [1]) if self.is_column else self.elements

    @property
    def dtype(self) -> str:
        return self.elements.dtype

    @property
    def ragged(self) -> bool:
        return self.elements.ragged

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one row, or if ragged of one item."""
        return (1,) if self.is_column else self.elements.shape

    @property
    def is_vector(self) -> bool:
        """Whether Keras has one axis only, that of the records."""
        return not self.shape and not self.ragged

    @property
    def is_float(self) -> bool:
        return self.dtype.startswith("float")

    def holding(self, elements: Value) -> "Tensor":
        """The result of working on each element."""
        return Tensor(elements, self.is_column)

    def cast(self, dtype: str) -> "Tensor":
        return self if dtype == self.dtype else Tensor(self.elements.cast(dtype), self.is_column, self.source)

    def as_column(self) -> "Tensor":
        """[B] as [B,1]; any other shape as it is."""
        return replace(self, is_column=True) if self.is_vector else self

    def squeezed(self) -> "Tensor":
        """Without its last axis, if that has size 1."""
        if self.is_column:
            return replace(self, is_column=False)
        if self.ragged or self.shape[-1:] != (1,):
            return self
        return Tensor(op("Squeeze", self.elements, [len(self.shape)]), source=self.source)

    def offer(self, values: Iterable[Any]) -> None:
        """Gives the proof values to try in the input columns that this comes from."""
        if self.source is not None:
            probes = [value.item() if isinstance(value, np.generic) else value for value in values]
            for position in range(self.source.width):
                self.source.offer(position, probes)
