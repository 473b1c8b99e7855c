"""What a back-fill needs of each input format."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, Protocol

import pyarrow as pa

from tensord._engine.fields import fields_read
from tensord._engine.pipeline import Pipeline

Rows = Any  # has a length, and can be sliced: a RecordBatch, or a list of records' texts
MOST_ROWS = 8192  # in one call of the engine


class BackfillError(ValueError):
    """A fault that is no single row's, or the row that stops the back-fill."""


class Source(Protocol):
    @property
    def share_read(self) -> float:
        """From 0 to 1."""

    def blocks(self) -> Iterator[Rows]:
        """All rows, in order, a few megabytes at a time."""

    def transform(self, rows: Rows) -> pa.RecordBatch:
        """The kept columns, then the outputs. Any thread may call it. A bad row is a TensordError."""

    def no_rows(self) -> Rows: ...

    def text_of(self, row: Rows) -> str:
        """One row, for the list of rejects."""


def require_kept(keep: Iterable[str], names: Collection[str]) -> None:
    for name in keep:
        if name not in names:
            raise BackfillError(f"--keep: the input has no column {name!r}; it has {_listed(names)}")


def no_input_found(pipeline: Pipeline, where: object) -> BackfillError:
    """To go on would give every row its defaults, in silence."""
    return BackfillError(
        f"{where} has no input of pipeline {pipeline.name}, which reads {_listed(sorted(fields_read(pipeline)))}"
    )


def _listed(names: Collection[str], most: int = 20) -> str:
    return ", ".join(list(names)[:most]) + (", ..." if len(names) > most else "")
