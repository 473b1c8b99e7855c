"""What a back-fill needs of each input format."""

import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol
from urllib.parse import unquote

import pyarrow as pa

from tensord._engine.pipeline import Pipeline

USUAL_ROWS = 8192  # in one read, or one call of the engine
MOST_ROWS = 32768  # of rows so cheap that the Python around each batch would show
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


class BackfillError(ValueError):
    """A fault that is no single row's, or the row that stops the back-fill."""


Reject = tuple[int, str, str, str]  # the row, the error's code and message, and the record


class Outcome(NamedTuple):
    good_rows: pa.RecordBatch  # the kept columns, then the outputs
    size: int  # their bytes; `nbytes` takes microseconds for each column
    rejects: list[Reject]
    defaults: list[int]  # how often each input took its own
    has_input: bool
    work: int  # in the engine's units, which also count the memory that it took
    found: list[int] | None = None  # for JSON Lines, which have no header: the inputs whose field some line had


class Source(Protocol):
    share_read: float  # from 0 to 1

    def tasks(self, most_rows: Callable[[], int]) -> Iterator[Callable[[], Outcome]]:
        """One for each batch of rows, in order, and at least one. Any thread may run them."""


def partition_of(file: Path) -> dict[str, str | None]:
    """The values of the folders named KEY=VALUE that a file, or a link to it, lies in. As text, 007 stays 007."""
    folders = (*file.resolve().parent.parts, *Path(os.path.abspath(file)).parent.parts)
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {unquote(key): None if value == HIVE_NULL else unquote(value) for key, value in pairs}


def no_input_found(pipeline: Pipeline, where: object) -> BackfillError:
    """To go on would give every row its defaults."""
    inputs = [declared["name"] for declared in pipeline.description["inputs"]]
    return BackfillError(f"{where} has no input of pipeline {pipeline.name}, which reads {listed(inputs)}")


def listed(names: Collection[str], most: int = 20) -> str:
    return ", ".join(list(names)[:most]) + (", ..." if len(names) > most else "")
