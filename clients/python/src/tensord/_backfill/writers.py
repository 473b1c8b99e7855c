"""Tables to a file: the outputs, and the rejected rows."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Protocol

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from tensord._backfill.json_rows import json_rows
from tensord._backfill.pending_file import PendingFile
from tensord._backfill.source import BackfillError

ROW_GROUP_BYTES = 16 << 20
MOST_WAITING_BATCHES = 1024
SAMPLE_ROWS, SAMPLE_ELEMENTS = 1024, 16384
MOST_NEW_ELEMENTS = 1 / 32  # as a share; with more, a dictionary doubles the time to save a seventh of the bytes
VALUES_AT_ONCE = 16384  # in the writer's loops


class Encoder(Protocol):
    def write_table(self, table: pa.Table) -> None: ...
    def close(self) -> None: ...


StartEncoder = Callable[[BinaryIO, pa.Table], Encoder]  # takes the first table, and does not write it


class JsonLinesEncoder:
    def __init__(self, file: BinaryIO, _: pa.Table) -> None:
        self._file = file

    def write_table(self, table: pa.Table) -> None:
        for batch in table.to_batches():
            self._file.write("\n".join([*json_rows(batch), ""]).encode())

    def close(self) -> None:
        """The format has no footer."""


class CsvEncoder:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def __init__(self, file: BinaryIO, first: pa.Table) -> None:
        self._writer = pyarrow.csv.CSVWriter(file, first.schema)

    def write_table(self, table: pa.Table) -> None:
        columns = [
            pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1") if pa.types.is_string(column.type) else column
            for column in table.columns
        ]
        self._writer.write_table(pa.table(columns, schema=table.schema))

    def close(self) -> None:
        self._writer.close()


def _distinct(floats: pa.Array) -> int:
    """By their bits, as Parquet counts them. NumPy is no help here: to_numpy would import pandas."""
    return len(floats.view(pa.type_for_alias(f"uint{floats.type.bit_width}")).unique())


def _dictionary_paths(path: str, column: pa.Array, is_in_list: bool = False) -> list[str]:
    """Parquet's path of a column's values, unless they are floats on which a dictionary is lost."""
    if isinstance(column, (pa.ListArray, pa.LargeListArray, pa.FixedSizeListArray)):
        return _dictionary_paths(f"{path}.list.element", column.values, is_in_list=True)
    if not pa.types.is_floating(column.type):
        return [path]
    if not is_in_list:
        return [path] if 2 * _distinct(column) <= len(column) else []
    # A few measurements among a vector's one-hots widen every index. Then Snappy alone does about as well.
    sample = column[:SAMPLE_ELEMENTS]
    half = len(sample) // 2
    return [path] if _distinct(sample) - _distinct(sample[:half]) <= MOST_NEW_ELEMENTS * half else []


def parquet_encoder(file: BinaryIO, first: pa.Table) -> Encoder:
    sample = first[:SAMPLE_ROWS]
    columns = zip(sample.column_names, sample.columns, strict=True)
    paths = [path for name, column in columns for path in _dictionary_paths(name, column.combine_chunks())]
    encoder: Encoder = pq.ParquetWriter(file, first.schema, use_dictionary=paths, write_batch_size=VALUES_AT_ONCE)
    return encoder


def encoder_for(path: Path) -> StartEncoder:
    if path.suffix.lower() == ".csv":
        return CsvEncoder
    return parquet_encoder if path.suffix.lower() == ".parquet" else JsonLinesEncoder


class TableWriter:
    """Gathers batches into row groups. The first gives the schema."""

    def __init__(self, path: Path, start_encoder: StartEncoder, metadata: dict[str, str]) -> None:
        self._pending = PendingFile(path)
        self._start_encoder, self._metadata = start_encoder, metadata
        self._encoder: Encoder | None = None
        self._schema: pa.Schema = None
        self._waiting: list[pa.RecordBatch] = []
        self._waiting_bytes = 0

    def _check_types(self, schema: pa.Schema) -> None:
        for first, field in zip(self._schema, schema, strict=True):
            if field.type != first.type:
                raise BackfillError(
                    f"output {field.name} is {first.type} for some rows and {field.type} for others; "
                    "declare the shapes of the pipeline's inputs"
                )

    def write(self, batch: pa.RecordBatch, size: int) -> None:
        self._schema = self._schema or batch.schema.with_metadata(self._metadata)
        if not batch.schema.equals(self._schema):
            self._check_types(batch.schema)
        if self._waiting_bytes >= ROW_GROUP_BYTES or len(self._waiting) >= MOST_WAITING_BATCHES:
            self._flush()
        self._waiting.append(batch)
        self._waiting_bytes += size

    def _flush(self) -> Encoder:
        table = pa.Table.from_batches(self._waiting, self._schema)
        self._waiting, self._waiting_bytes = [], 0
        with self._pending.writing():
            self._encoder = self._encoder or self._start_encoder(self._pending.file, table)
            self._encoder.write_table(table)
        return self._encoder

    def finish(self) -> None:
        """Does all that a full disk can stop, short of giving the file its name."""
        with self._pending.writing():
            self._flush().close()
        self._encoder = None
        self._pending.sync()

    def publish(self) -> None:
        self._pending.publish()

    def close(self) -> None:
        if self._encoder is not None:
            with suppress(OSError, pa.ArrowException):  # else it would try when it is collected, and print the error
                self._encoder.close()
        self._pending.close()
