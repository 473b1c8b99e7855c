"""What flows between transformers: columns, which stay in the blocks that made them until they are needed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._graph.nodes import Input, Source, dtype_name
from tensord._graph.sparse import Sparse
from tensord._graph.value import Graph, Step, Value, op
from tensord.errors import ExportError


def _width_of(block: Value | Sparse) -> int:
    if isinstance(block, Sparse):
        return block.width
    if len(block.shape) > 1 and not block.ragged:
        raise ExportError(f"a table has two dimensions, but this has {len(block.shape) + 1}")
    return 1 if block.ragged or not block.shape else block.shape[0]


@dataclass(frozen=True, eq=False)
class _Part:
    """Some columns of one block."""

    block: Value | Sparse
    positions: Array

    @property
    def is_whole(self) -> bool:
        return np.array_equal(self.positions, np.arange(_width_of(self.block)))

    @property
    def is_one_vector(self) -> bool:
        return isinstance(self.block, Value) and not self.block.shape and len(self.positions) == 1

    def column(self, number: int) -> Value:
        block, position = self.block, int(self.positions[number])
        if isinstance(block, Sparse):
            return op("Gather", block.select(np.array([position])).matrix(), 0, axis=1)
        if block.ragged or not block.shape:
            return block
        if isinstance(block.origin, Step) and block.origin.op == "Stack":
            stacked = block.origin.inputs[f"x{position}"]
            if isinstance(stacked, Value):
                return stacked
        return op("Gather", block, position, axis=1)

    def matrix(self) -> Value:
        if isinstance(self.block, Sparse):
            return self.rows().matrix()
        block = self.block if self.block.shape else op("Stack", self.block, axis=1)
        return block if self.is_whole else op("Gather", block, self.positions, axis=1)

    def rows(self) -> Sparse:
        if isinstance(self.block, Value):
            return Sparse.of_matrix(self.matrix())
        return self.block if self.is_whole else self.block.select(self.positions)


@dataclass(frozen=True, eq=False)
class Table:
    parts: tuple[_Part, ...]
    sources: Sequence[Source | None] | None = None
    """For each column, the sample's column whose values it still has."""
    names: Sequence[Any] | None = None
    """The labels, if the library has a DataFrame here."""
    is_sparse: bool = False
    is_vector: bool = False
    """The library has one dimension here: a Series, a list of texts or a list of lists."""
    example: Any = None
    """A few rows of what the library itself has here."""

    @staticmethod
    def of(block: Value | Sparse) -> Table:
        is_input = isinstance(block, Value) and isinstance(block.origin, Input)
        sources = block.origin.sources if is_input else None  # type: ignore[union-attr]
        return Table((_Part(block, np.arange(_width_of(block))),), sources or None, is_sparse=isinstance(block, Sparse))

    @staticmethod
    def join(tables: Iterable[Table]) -> Table:
        tables = list(tables)
        parts = [part for table in tables for part in table.parts]
        sources = None
        if any(table.sources for table in tables):
            sources = [source for table in tables for source in table.sources or [None] * table.width]
        filled = tuple(part for part in parts if len(part.positions))
        return Table(filled or (parts[0],), sources, is_sparse=any(table.is_sparse for table in tables))

    @property
    def graph(self) -> Graph:
        block = self.parts[0].block
        return (block.values if isinstance(block, Sparse) else block).graph

    @cached_property
    def _starts(self) -> Array:
        """Of each part among the columns, and then the width."""
        return np.cumsum([0, *[len(part.positions) for part in self.parts]])

    @property
    def width(self) -> int:
        return int(self._starts[-1])

    @property
    def dtypes(self) -> list[str]:
        return [dtype for part in self.parts for dtype in [part.block.dtype] * len(part.positions)]

    @property
    def dtype(self) -> str:
        """What NumPy would give the columns together."""
        dtypes = {part.block.dtype for part in self.parts}
        if "string" in dtypes and len(dtypes) > 1:
            raise ExportError("strings and numbers are in one table here, and a tensor has one dtype")
        return "string" if "string" in dtypes else dtype_name(np.result_type(*dtypes))

    def _locate(self, positions: Array) -> tuple[Array, Array]:
        """The part that each column is in, and its number there."""
        owners = np.searchsorted(self._starts, positions, side="right") - 1
        return owners, positions - self._starts[owners]

    def select(self, positions: Any) -> Table:
        """The result has no example."""
        positions = np.arange(self.width)[np.asarray(positions, np.int64)]
        owners, numbers = self._locate(positions)
        edges = [0, *(np.flatnonzero(np.diff(owners)) + 1).tolist(), len(positions)]
        parts, owner_of, chosen = [], owners.tolist() or [0], positions.tolist()
        for start, end in pairwise(edges):
            part = self.parts[owner_of[start]]
            is_same = end - start == 1 == len(part.positions)
            parts.append(part if is_same else _Part(part.block, part.positions[numbers[start:end]]))
        sources = None if self.sources is None else [self.sources[i] for i in chosen]
        names = None if self.names is None else [self.names[i] for i in chosen]
        return Table(tuple(parts), sources, names, self.is_sparse)

    def with_column(self, position: int, column: Table) -> Table:
        """With `column` in place of its own there, or after the last. The result has no names and no example."""
        i = int(np.searchsorted(self._starts, position))
        if (
            not position
            or self._starts[i] != position
            or (position < self.width and self._starts[i + 1] > position + 1)
        ):
            order = [*range(position), self.width, *range(position + 1, self.width)]
            return Table.join([self, column]).select(order)
        sources = None
        if self.sources or column.sources:
            sources = list(self.sources or [None] * self.width)
            sources[position : position + 1] = [column.source(0)]
        parts = (*self.parts[:i], *column.parts, *self.parts[i + 1 :])
        return Table(parts, sources, is_sparse=self.is_sparse or column.is_sparse)

    def cast(self, dtype: Any) -> Table:
        parts = [
            replace(part, block=part.block.cast(dtype)) if part.is_whole else _cast_chosen(part, dtype)
            for part in self.parts
        ]
        return replace(self, parts=tuple(parts))

    def column(self, position: int) -> Value:
        """[B], or ragged for a column of lists."""
        owners, numbers = self._locate(np.array([position]))
        return self.parts[int(owners[0])].column(int(numbers[0]))

    def matrix(self, dtype: Any = None) -> Value:
        """[B,K]"""
        if any(isinstance(part.block, Value) and part.block.ragged for part in self.parts):
            raise ExportError("a column of lists cannot be a column of a matrix")
        blocks: list[Value] = []
        for are_vectors, run in groupby(self.cast(dtype or self.dtype).parts, lambda part: part.is_one_vector):
            if are_vectors:
                blocks.append(op("Stack", *(part.column(0) for part in run), axis=1))
            else:
                blocks.extend(part.matrix() for part in run)
        return blocks[0] if len(blocks) == 1 else op("Concat", *blocks, axis=1)

    def rows(self, dtype: Any = None) -> Sparse:
        """A cell that only the cast makes 0 is stored."""
        if dtype and "string" not in self.dtypes and "float" in self.dtype and not np.can_cast(self.dtype, dtype):
            return self.rows().cast(dtype)
        blocks: list[Sparse] = []
        parts = self.cast(dtype or self.dtype).parts
        for are_sparse, run in groupby(parts, lambda part: isinstance(part.block, Sparse)):
            if are_sparse:
                blocks.extend(part.rows() for part in run)
            else:
                blocks.append(Sparse.of_matrix(Table(tuple(run)).matrix()))
        return Sparse.join(blocks)

    def with_sources_of(self, other: Table) -> Table:
        return replace(self, sources=other.sources)

    def source(self, position: int) -> Source | None:
        return None if self.sources is None else self.sources[position]

    def offer(self, position: int, values: Iterable[Any]) -> None:
        """Values of a column that are worth a probe, such as bin edges."""
        if source := self.source(position):
            source.offered.extend(values)

    def gap(self, position: int) -> Any:
        source = self.source(position)
        return source.gap if source else np.nan

    def read_gaps_as(self, position: int, gap: Any) -> None:
        """Says that a record's null stands for None, or for NaN, in this column."""
        source = self.source(position)
        if not source:
            return
        if source.gap_is_fixed and (source.gap is None) != (gap is None):
            raise ExportError(f"column {source.label!r} has both None and NaN as gaps, but a record has only null")
        source.gap, source.gap_is_fixed = gap, True


def _cast_chosen(part: _Part, dtype: Any) -> _Part:
    """An integer input is cast whole, so that it can be declared a float. Of other blocks, only what is needed is."""
    block = part.block
    if block.dtype == dtype_name(dtype) or isinstance(block, Sparse):
        return replace(part, block=block.cast(dtype))
    if isinstance(block.origin, Input) and np.dtype(dtype).kind == "f":
        return replace(part, block=block.cast(dtype))
    return _Part(part.matrix().cast(dtype), np.arange(len(part.positions)))
