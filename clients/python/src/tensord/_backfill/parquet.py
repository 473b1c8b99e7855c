"""A Parquet file, or a folder of them, as a back-fill's input."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tensord._backfill import parquet_file
from tensord._backfill.folders import data_files
from tensord._backfill.json_rows import json_rows
from tensord._backfill.kept import common_field
from tensord._backfill.source import BackfillError, Outcome, listed, no_input_found, partition_of
from tensord._engine.arrow import Capsules, empty_batch, schema_with_kept_members, with_kept_members
from tensord._engine.native import native
from tensord._engine.pipeline import Pipeline


def _range_index(file: pq.ParquetFile) -> dict[str, range]:
    """pandas stores a RangeIndex only as metadata, which a tool that drops rows leaves out of date."""
    levels = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    named = (level for level in levels if isinstance(level, dict) and level["name"] is not None)
    ranges = {str(level["name"]): range(level["start"], level["stop"], level["step"]) for level in named}
    return {name: values for name, values in ranges.items() if len(values) == file.metadata.num_rows}


def _fields(path: Path, file: pq.ParquetFile, wide_times: set[parquet_file.Leaf]) -> dict[str, pa.Field]:
    unstored = dict.fromkeys(partition_of(path), pa.string()) | dict.fromkeys(_range_index(file), pa.int64())
    return {field.name: field for field in [*pa.schema(unstored), *parquet_file.stored_schema(path, file, wide_times)]}


class ParquetSource:
    """Each file is read by its own schema, and the engine converts. Only kept columns need a common type."""

    def __init__(self, pipeline: Pipeline, path: Path, keep: Sequence[str]) -> None:
        self._pipeline, self._keep = pipeline, keep
        self._files = data_files(path)
        if not self._files:
            raise BackfillError(f"{path} holds no Parquet file")
        self._row_count, self.share_read = 0, 0.0
        # The columns that may be kept or hold what is: user and user.id, for the latter.
        self._holders = {name.rsplit(".", cut)[0] for name in keep for cut in range(name.count(".") + 1)}
        self._wide_kept = (
            {leaf for file in self._files for leaf in parquet_file.wide_times_of(file, self._holders)}
            if keep
            else set()
        )
        self._kept = self._survey()

    def _survey(self) -> pa.Schema:
        """Counts the rows, and gives the kept columns' types."""
        names: dict[str, pa.Field] = {}
        kept: dict[str, dict[Path, pa.Field | None]] = {name: {} for name in self._keep}
        for path in self._files:
            with parquet_file.opened(path) as file:
                self._row_count += file.metadata.num_rows
                fields = _fields(path, file, self._wide_kept)
            fields = {field.name: field for field in schema_with_kept_members(pa.schema(fields.values()), self._keep)}
            names |= fields
            for name in self._keep:
                kept[name][path] = fields.get(name)
        for name in self._keep:
            if name not in names:
                raise BackfillError(f"--keep: the input has no column {name!r}; it has {listed(names)}")
        return pa.schema(
            [common_field(name, kept[name], partial(parquet_file.categories_of, name=name)) for name in self._keep]
        )

    def _blocks(self, path: Path) -> Iterator[pa.RecordBatch]:
        with parquet_file.opened(path) as file:
            fields = _fields(path, file, self._wide_kept)
            read = {name for name in fields if native().may_read(self._pipeline._loaded, name)}
            if not read and (file.metadata.num_rows or not self._row_count):
                raise no_input_found(self._pipeline, path)
            needed = [name for name in fields if name in read or name in self._holders]
            if not file.metadata.num_rows:
                yield empty_batch(pa.schema([fields[name] for name in needed]))
                return
            stored = [name for name in file.schema_arrow.names if name in needed]
            unstored = [name for name in needed if name not in stored]
            wide_times = self._wide_kept | parquet_file.wide_times_of(path, read - self._holders)
            partition, index, first = partition_of(path), _range_index(file), 0
            for block in parquet_file.blocks(path, file, stored, wide_times):
                rows = len(block)
                for name in unstored:
                    values = index[name][first : first + rows] if name in index else [partition[name]] * rows
                    block = block.append_column(name, pa.array(values, fields[name].type))
                first += rows
                yield block

    def tasks(self, most_rows: Callable[[], int]) -> Iterator[Callable[[], Outcome]]:
        first_row = 0
        for block in chain.from_iterable(map(self._blocks, self._files)):
            if not self._row_count:
                yield partial(self._transform, block, 0)
            while rows := block[: most_rows()]:
                self.share_read = (first_row + len(rows)) / self._row_count
                yield partial(self._transform, rows, first_row)
                block, first_row = block[len(rows) :], first_row + len(rows)

    def _transform(self, rows: pa.RecordBatch, first_row: int) -> Outcome:
        done = native().backfill_batch(self._pipeline._loaded, *rows.__arrow_c_array__(), first_row)
        capsules, bad, defaults, has_input, work, *_ = done
        good = pa.record_batch(Capsules(capsules))
        size = good.get_total_buffer_size()
        is_good, rejects = np.ones(len(rows), bool), bad
        if bad:
            numbers, codes, errors, _ = zip(*bad, strict=True)
            positions = np.array(numbers) - first_row
            is_good[positions] = False
            rejects = list(zip(numbers, codes, errors, json_rows(rows, positions.tolist()), strict=True))
        rows = with_kept_members(rows, self._keep)
        for position, field in enumerate(self._kept):
            kept = rows[field.name] if field.name in rows.schema.names else pa.nulls(len(rows), field.type)
            kept = kept if kept.type == field.type else kept.cast(field.type)
            size += kept.nbytes  # it may be a small slice of its buffers
            good = good.add_column(position, field, kept.filter(is_good) if rejects else kept)
        return Outcome(good, size, rejects, defaults, has_input, work)
