"""A Parquet file, or a folder of them, as a back-fill's input."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tensord._backfill.source import MOST_ROWS, BackfillError, Outcome, Reject, listed, no_input_found, partition_of
from tensord._engine.arrow import Capsules
from tensord._engine.native import native
from tensord._engine.pipeline import Pipeline

BLOCK_BYTES = 4 << 20
READ_BUFFER_BYTES = 64 << 10  # for each column; with no buffer, pyarrow reads a row group's whole column
SAMPLE_ROWS = 64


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


def _range_index(file: pq.ParquetFile) -> dict[str, range]:
    """pandas stores a RangeIndex only as metadata, which a tool that drops rows leaves out of date."""
    levels = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    named = (level for level in levels if isinstance(level, dict) and level["name"] is not None)
    ranges = {str(level["name"]): range(level["start"], level["stop"], level["step"]) for level in named}
    return {name: values for name, values in ranges.items() if len(values) == file.metadata.num_rows}


def _column_types(path: Path, file: pq.ParquetFile) -> dict[str, pa.DataType]:
    unstored = dict.fromkeys(partition_of(path), pa.string()) | dict.fromkeys(_range_index(file), pa.int64())
    return unstored | {field.name: field.type for field in file.schema_arrow}


class ParquetSource:
    """Each file is read by its own schema, and the engine converts. Only kept columns need a common type."""

    def __init__(self, pipeline: Pipeline, path: Path, keep: Sequence[str]) -> None:
        self._pipeline, self._keep = pipeline, keep
        self._files = list(_data_files(path)) if path.is_dir() else [path]
        if not self._files:
            raise BackfillError(f"{path} holds no Parquet file")
        self._row_count, self.share_read = 0, 0.0
        self._kept = self._survey()

    def _survey(self) -> pa.Schema:
        """Counts the rows, and gives the kept columns' types."""
        names: dict[str, pa.DataType] = {}
        kept = pa.schema([])
        for path in self._files:
            with _opened(path) as file:
                self._row_count += file.metadata.num_rows
                types = _column_types(path, file)
            names |= types
            own = pa.schema([(name, types[name]) for name in self._keep if name in types])
            try:
                kept = pa.unify_schemas([kept, own], promote_options="permissive")
            except pa.ArrowException as error:
                raise BackfillError(f"--keep: {path} differs from the files before it: {error}") from error
        for name in self._keep:
            if name not in names:
                raise BackfillError(f"--keep: the input has no column {name!r}; it has {listed(names)}")
        return pa.schema([kept.field(name) for name in self._keep])

    def _blocks(self, path: Path) -> Iterator[pa.RecordBatch]:
        with _opened(path) as file:
            types = _column_types(path, file)
            read = {name for name in types if native().may_read(self._pipeline._loaded, name)}
            if not read and (file.metadata.num_rows or not self._row_count):
                raise no_input_found(self._pipeline, path)
            needed = [name for name in types if name in read or name in self._keep]
            if not file.metadata.num_rows:
                yield pa.RecordBatch.from_pylist([], pa.schema([(name, types[name]) for name in needed]))
                return
            stored = [name for name in file.schema_arrow.names if name in needed]
            unstored = [name for name in needed if name not in stored]
            partition, index, first = partition_of(path), _range_index(file), 0
            for block in file.iter_batches(_rows_per_block(file, stored), columns=stored, use_threads=False):
                rows = len(block)
                for name in unstored:
                    values = index[name][first : first + rows] if name in index else [partition[name]] * rows
                    block = block.append_column(name, pa.array(values, types[name]))
                first += rows
                yield block

    def tasks(self, most_rows: Callable[[], int]) -> Iterator[Callable[[], Outcome]]:
        first_row = 0
        for block in chain.from_iterable(map(self._blocks, self._files)):
            if not self._row_count:
                yield partial(self._transform, block, 0)
            while rows := block[: most_rows()]:
                yield partial(self._transform, rows, first_row)
                block, first_row = block[len(rows) :], first_row + len(rows)
                self.share_read = first_row / self._row_count

    def _transform(self, rows: pa.RecordBatch, first_row: int) -> Outcome:
        done = native().backfill_batch(self._pipeline._loaded, *rows.__arrow_c_array__(), first_row)
        capsules, bad, defaults, has_input, _ = done
        rejects = [Reject(row, code, error, _text_of(rows, row - first_row)) for row, code, error, _ in bad]
        good = pa.record_batch(Capsules(capsules))
        is_good = np.ones(len(rows), bool)
        is_good[[reject.row - first_row for reject in rejects]] = False
        for position, field in enumerate(self._kept):
            kept = rows[field.name] if field.name in rows.schema.names else pa.nulls(len(rows), field.type)
            kept = kept if kept.type == field.type else kept.cast(field.type)
            good = good.add_column(position, field, kept.filter(is_good) if rejects else kept)
        return Outcome(good, rejects, defaults, has_input)


def _text_of(rows: pa.RecordBatch, row: int) -> str:
    cells = {name: _plain(column[row : row + 1]) for name, column in zip(rows.schema.names, rows.columns, strict=True)}
    return json.dumps(cells, default=str, ensure_ascii=False)


def _plain(cell: pa.Array) -> object:
    try:
        return cell[0].as_py()
    except (ValueError, OverflowError):  # Python has no such value: text that is not UTF-8, a year past 9999
        return cell.to_string(skip_new_lines=True)
