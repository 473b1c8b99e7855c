"""One Parquet file's values, verified, unwrapped, and in blocks of a bounded size."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tensord._backfill import int96
from tensord._backfill.source import MOST_ROWS, USUAL_ROWS, BackfillError
from tensord._engine.arrow import empty_batch

BLOCK_BYTES = 4 << 20
LARGEST_READ_BYTES = 16 << 20  # if every text in it is its dictionary's longest
READ_BUFFER_BYTES = 64 << 10  # for each column; with no buffer, pyarrow reads a row group's whole column
FIRST_UNEVEN_ROWS, MOST_UNEVEN_ROWS = 16, 1024  # in a read, where some rows may be far larger than the others
VALUE_BYTES = 8
LARGEST_SEARCHED_DICTIONARY_BYTES = 128 << 10  # as stored; to search a larger one costs more than small reads do

Leaf = tuple[str, ...]  # the path of one of Parquet's own columns


@contextmanager
def opened(path: Path, **options: object) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(
            path, buffer_size=READ_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True, **options
        ) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise BackfillError(f"cannot read {path} as Parquet: {error}") from error


def _leaves_of(file: pq.ParquetFile, columns: Collection[str]) -> list[int]:
    """Parquet's own columns. Their dotted names would not tell a column a.b from the field b of a column a."""
    return [leaf for leaf, keys in enumerate(file.reader.column_paths) if keys[0] in columns]


def _read(file: pq.ParquetFile, rows: int, leaves: list[int], groups: Sequence[int] = ()) -> Iterator[pa.RecordBatch]:
    batches: Iterator[pa.RecordBatch] = file.reader.iter_batches(
        rows, groups or range(file.num_row_groups), leaves, use_threads=False
    )
    return batches


def _innermost(column: pa.Array) -> pa.Array:
    """Of a column that has one leaf."""
    column = getattr(column, "storage", column)
    if pa.types.is_struct(column.type):
        return _innermost(column.field(0))
    return _innermost(column.values) if column.type.num_fields else column


def wide_times_of(path: Path, columns: Collection[str]) -> set[Leaf]:
    """The leaves with an INT96 time that nanoseconds cannot hold."""
    with opened(path, coerce_int96_timestamp_unit="ms") as file:
        return {
            tuple(file.reader.column_paths[leaf])
            for leaf in _leaves_of(file, columns)
            if file.schema.column(leaf).physical_type == "INT96"
            and any(int96.would_wrap(_innermost(block[0])) for block in _read(file, USUAL_ROWS, [leaf]))
        }


def _are_wide(file: pq.ParquetFile, leaves: list[int], wide_times: Collection[Leaf]) -> list[bool]:
    paths = file.reader.column_paths
    return [tuple(paths[leaf]) in wide_times for leaf in leaves]


def _mixed(fine: pa.RecordBatch, coarse: pa.RecordBatch, are_wide: list[bool]) -> pa.RecordBatch:
    return pa.RecordBatch.from_struct_array(int96.mixed(fine.to_struct_array(), coarse.to_struct_array(), are_wide))


def stored_schema(path: Path, file: pq.ParquetFile, wide_times: Collection[Leaf]) -> pa.Schema:
    if not wide_times:
        return file.schema_arrow
    with opened(path, metadata=file.metadata, coerce_int96_timestamp_unit="us") as coarse:
        are_wide = _are_wide(file, list(range(len(file.schema))), wide_times)
        return _mixed(empty_batch(file.schema_arrow), empty_batch(coarse.schema_arrow), are_wide).schema


def categories_of(path: Path, name: str) -> list[object]:
    with opened(path) as file:
        leaves = [leaf for leaf, keys in enumerate(file.reader.column_paths) if ".".join(keys) == name]
        first = next(_read(file, 1, leaves[:1]), None)
        return list(_innermost(first[0]).dictionary.to_pylist()) if first else []


def _longest_entry(encoded: pq.ParquetFile, group: int, leaf: int) -> int:
    """Of a column's dictionary of texts, which comes whole with the first value."""
    for block in _read(
        encoded,
        FIRST_UNEVEN_ROWS if not encoded.schema.column(leaf).max_repetition_level else USUAL_ROWS,
        [leaf],
        [group],
    ):
        texts = _innermost(block[0])
        texts = getattr(texts, "dictionary", texts)
        if len(texts) > texts.null_count:
            return int(pc.max(pc.binary_length(texts.cast(pa.large_binary()))).as_py())
    return 0


def _plan_reads(path: Path, file: pq.ParquetFile, leaves: list[int]) -> tuple[int, bool]:
    """The most rows for one read, and whether the file's own totals leave room for rows that are far above the mean."""
    schemas = {leaf: file.schema.column(leaf) for leaf in leaves}
    texts = [leaf for leaf in leaves if schemas[leaf].physical_type == "BYTE_ARRAY"]
    row_bytes, is_uneven = 1, False
    with opened(path, metadata=file.metadata, read_dictionary=texts, arrow_extensions_enabled=False) as encoded:
        for number in range(file.num_row_groups):
            group, total, uneven = file.metadata.row_group(number), 0, 0
            for leaf, schema in schemas.items():
                chunk, value_bytes = group.column(leaf), max(VALUE_BYTES, schema.length)
                if leaf in texts and chunk.has_dictionary_page:
                    if chunk.data_page_offset - chunk.dictionary_page_offset > LARGEST_SEARCHED_DICTIONARY_BYTES:
                        is_uneven = True
                    else:
                        value_bytes += _longest_entry(encoded, number, leaf)
                size = max(chunk.total_uncompressed_size, chunk.num_values * value_bytes)
                total += size
                if schema.max_repetition_level:
                    uneven += size
                elif leaf in texts:
                    uneven += chunk.total_uncompressed_size
                is_uneven |= "DELTA_BYTE_ARRAY" in chunk.encodings  # each text may repeat the one before it
            row_bytes = max(row_bytes, total // max(1, group.num_rows))
            is_uneven |= uneven > LARGEST_READ_BYTES
    even_rows = max(USUAL_ROWS, min(MOST_ROWS, BLOCK_BYTES // row_bytes))
    return max(1, min(MOST_UNEVEN_ROWS if is_uneven else even_rows, LARGEST_READ_BYTES // row_bytes)), is_uneven


def _reads(
    path: Path, file: pq.ParquetFile, columns: list[str], wide_times: Collection[Leaf]
) -> Iterator[pa.RecordBatch]:
    leaves = _leaves_of(file, columns)
    most_rows, is_uneven = _plan_reads(path, file, leaves)
    rows = min(most_rows, FIRST_UNEVEN_ROWS) if is_uneven else most_rows
    are_wide = _are_wide(file, leaves, wide_times)
    with opened(path, metadata=file.metadata, coerce_int96_timestamp_unit="us") as coarse:
        coarse_blocks = _read(coarse, rows, leaves)
        for block in _read(file, rows, leaves):
            yield _mixed(block, next(coarse_blocks), are_wide) if any(are_wide) else block
            if is_uneven:
                rows = max(
                    1, min(most_rows, 2 * rows, BLOCK_BYTES * len(block) // max(1, block.get_total_buffer_size()))
                )
                file.reader.set_batch_size(rows)
                coarse.reader.set_batch_size(rows)


def blocks(
    path: Path, file: pq.ParquetFile, columns: list[str], wide_times: Collection[Leaf]
) -> Iterator[pa.RecordBatch]:
    """Small reads are joined, since each run of the engine has a price of its own."""
    waiting: list[pa.RecordBatch] = []
    rows = size = 0
    for block in _reads(path, file, columns, wide_times):
        waiting.append(block)
        rows, size = rows + len(block), size + block.get_total_buffer_size()
        if 2 * rows > USUAL_ROWS or 2 * size > BLOCK_BYTES or any(map(_has_dictionary, block.schema.types)):
            yield pa.concat_batches(waiting) if len(waiting) > 1 else block
            waiting, rows, size = [], 0, 0
    if waiting:
        yield pa.concat_batches(waiting)


def _has_dictionary(kind: pa.DataType) -> bool:
    """Two batches' dictionaries together may be more than their indices can count."""
    return pa.types.is_dictionary(kind) or any(_has_dictionary(kind.field(i).type) for i in range(kind.num_fields))
