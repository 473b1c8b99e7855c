"""Tables to a file: the outputs, and the rejected rows."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from tensord._backfill.draft import Draft
from tensord._backfill.source import BackfillError

ROW_GROUP_BYTES = 16 << 20
MOST_WAITING_TABLES = 1024

Encoder = Callable[[BinaryIO, pa.Schema], Any]  # gives something with write_table and close


class JsonLinesEncoder:
    def __init__(self, file: BinaryIO, _: pa.Schema) -> None:
        self._file = file

    def write_table(self, table: pa.Table) -> None:
        for batch in table.to_batches():
            self._file.writelines(json.dumps(row, ensure_ascii=False).encode() + b"\n" for row in batch.to_pylist())

    def close(self) -> None:
        """The format has no footer."""


def encoder_for(path: Path) -> Encoder:
    encoders: dict[str, Encoder] = {".parquet": pq.ParquetWriter, ".csv": pyarrow.csv.CSVWriter}
    return encoders.get(path.suffix.lower(), JsonLinesEncoder)


class TableWriter:
    """Gathers small tables into row groups. The first gives the schema."""

    def __init__(self, path: Path, encoder: Encoder, metadata: dict[str, str]) -> None:
        self._draft = Draft(path)
        self._start_encoder, self._metadata = encoder, metadata
        self._encoder: Any = None
        self._schema: pa.Schema = None
        self._waiting: list[pa.Table] = []
        self._waiting_bytes = 0

    def write(self, table: pa.Table) -> None:
        if self._encoder is None:
            self._schema = table.schema.with_metadata(self._metadata)
            with self._draft.writing():
                self._encoder = self._start_encoder(self._draft.file, self._schema)
        for first, field in zip(self._schema, table.schema, strict=True):
            if field.type != first.type:
                raise BackfillError(
                    f"output {field.name} is {first.type} for some rows and {field.type} for others; "
                    "declare the shapes of the pipeline's inputs"
                )
        self._waiting.append(table)
        self._waiting_bytes += table.nbytes
        if self._waiting_bytes >= ROW_GROUP_BYTES or len(self._waiting) >= MOST_WAITING_TABLES:
            self._flush()

    def _flush(self) -> None:
        if self._waiting:
            with self._draft.writing():
                self._encoder.write_table(pa.concat_tables(self._waiting))
        self._waiting, self._waiting_bytes = [], 0

    def finish(self) -> None:
        """Does all that a full disk can stop, short of giving the file its name."""
        self._flush()
        with self._draft.writing():
            self._encoder.close()
        self._encoder = None
        self._draft.sync()

    def publish(self) -> None:
        self._draft.publish()

    def close(self) -> None:
        if self._encoder is not None:
            with suppress(OSError, pa.ArrowException):  # else it would try when it is collected, and print the error
                self._encoder.close()
        self._draft.close()
