"""A Parquet file, or a folder of them, as a back-fill's input."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from tensord._backfill.source import MOST_ROWS, BackfillError, no_input_found, require_kept
from tensord._engine.fields import fields_read
from tensord._engine.pipeline import Pipeline

BLOCK_BYTES = 4 << 20
READ_BUFFER_BYTES = 64 << 10  # for each column; with no buffer, pyarrow reads a row group's whole column
SAMPLE_ROWS = 64
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def _data_files(folder: Path) -> Iterator[Path]:
    """In the order of their names, without _SUCCESS, checksums and the like."""
    for entry in sorted(folder.iterdir()):
        if not entry.name.startswith(".") and ("=" in entry.name or not entry.name.startswith("_")):
            yield from _data_files(entry) if entry.is_dir() else [entry]


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, buffer_size=READ_BUFFER_BYTES, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise BackfillError(f"cannot read {path} as Parquet: {error}") from error


def _rows_per_block(file: pq.ParquetFile, columns: list[str]) -> int:
    """Dictionaries hide the size of rows from the metadata, and a sample misses later ones, so both are asked."""
    sample = next(file.iter_batches(SAMPLE_ROWS, columns=columns))
    row_bytes = max(1, sample.nbytes // sample.num_rows)
    for group in map(file.metadata.row_group, range(file.num_row_groups)):
        row_bytes = max(row_bytes, group.total_byte_size // max(1, group.num_rows))
    return int(max(1, min(MOST_ROWS, BLOCK_BYTES // row_bytes)))


class ParquetSource:
    """Each file is read by its own schema, and the engine converts. Only kept columns need a common type."""

    def __init__(self, pipeline: Pipeline, path: Path, keep: Sequence[str]) -> None:
        self._pipeline, self._root, self._keep = pipeline, path, keep
        self._files = list(_data_files(path)) if path.is_dir() else [path]
        if not self._files:
            raise BackfillError(f"{path} holds no Parquet file")
        self._read_names = fields_read(pipeline)
        self._rows_read = self._row_count = 0
        self._kept = self._survey()

    def _partition(self, path: Path) -> dict[str, str | None]:
        """The values of folders named KEY=VALUE. They stay text, so that 007 does."""
        pairs = (part.split("=", 1) for part in path.relative_to(self._root).parts[:-1] if "=" in part)
        return {unquote(key): None if value == HIVE_NULL else unquote(value) for key, value in pairs}

    def _survey(self) -> pa.Schema:
        """Counts the rows, and gives the kept columns' types."""
        names: dict[str, None] = {}
        kept = pa.schema([])
        for path in self._files:
            with _opened(path) as file:
                self._row_count += file.metadata.num_rows
                types = dict.fromkeys(self._partition(path), pa.string())
                types.update((field.name, field.type) for field in file.schema_arrow)
            names.update(dict.fromkeys(types))
            own = pa.schema([(name, types[name]) for name in self._keep if name in types])
            try:
                kept = pa.unify_schemas([kept, own], promote_options="permissive")
            except pa.ArrowException as error:
                raise BackfillError(f"--keep: {path} differs from the files before it: {error}") from error
        require_kept(self._keep, names)
        if self._read_names.isdisjoint(names):
            raise no_input_found(self._pipeline, self._root)
        return pa.schema([kept.field(name) for name in self._keep])

    @property
    def share_read(self) -> float:
        return self._rows_read / max(1, self._row_count)

    def blocks(self) -> Iterator[pa.RecordBatch]:
        for path in self._files:
            with _opened(path) as file:
                if not file.metadata.num_rows:
                    continue
                columns = self._needed(file.schema_arrow.names)
                for batch in file.iter_batches(_rows_per_block(file, columns), columns=columns, use_threads=False):
                    self._rows_read += batch.num_rows
                    yield self._with_partition(batch, path)

    def _needed(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if name in self._read_names or name in self._keep]

    def _with_partition(self, batch: pa.RecordBatch, path: Path) -> pa.RecordBatch:
        partition = self._partition(path)
        for name in self._needed(list(partition)):
            if name not in batch.schema.names:
                batch = batch.append_column(name, pa.repeat(pa.scalar(partition[name], pa.string()), batch.num_rows))
        return batch

    def transform(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        outputs = self._pipeline.transform_batch(rows)
        names = rows.schema.names
        kept = [
            rows[field.name].cast(field.type) if field.name in names else pa.nulls(len(rows), field.type)
            for field in self._kept
        ]
        return pa.record_batch([*kept, *outputs.columns], schema=pa.schema([*self._kept, *outputs.schema]))

    def no_rows(self) -> pa.RecordBatch:
        with _opened(self._files[0]) as file:
            empty = pa.RecordBatch.from_pylist([], file.schema_arrow)
        return self._with_partition(empty, self._files[0])

    def text_of(self, row: pa.RecordBatch) -> str:
        return json.dumps({name: _plain(row[name]) for name in row.schema.names}, default=str, ensure_ascii=False)


def _plain(cell: pa.Array) -> object:
    try:
        return cell[0].as_py()
    except (ValueError, OverflowError):  # Python has no such value: text that is not UTF-8, a year past 9999
        return cell.to_string(skip_new_lines=True)
