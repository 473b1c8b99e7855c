"""CSV, TSV or JSON Lines as a back-fill's input. Python only reads blocks: the engine cuts them into records."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa

from tensord._backfill.source import USUAL_ROWS, BackfillError, Outcome, partition_of
from tensord._engine.arrow import Capsules
from tensord._engine.native import native
from tensord._engine.pipeline import Pipeline

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
JSON_LINES = b""
SEPARATORS = {".csv": b",", ".tsv": b"\t", ".jsonl": JSON_LINES, ".ndjson": JSON_LINES, ".json": JSON_LINES}
HEAD_BYTES = 1 << 20  # in which the header must end
BLOCK_BYTES = 2 << 20

Piece = tuple[pa.Buffer, int, int]  # whole records, and the numbers of the first record and line


def _type_for(kinds: set[str]) -> pa.DataType:
    """One that changes no JSON value of these kinds."""
    if kinds == {"bool"}:
        return pa.bool_()
    if kinds and kinds <= {"integer", "long integer"}:
        return pa.int64()
    if kinds and kinds <= {"integer", "fraction"}:
        return pa.float64()
    return pa.string()


def _extended(rest: pa.Buffer, stream: pa.NativeFile) -> pa.Buffer:
    """With the next block. pyarrow's pool uses its pages again, and its slices are no copies, unlike those of bytes."""
    text = pa.allocate_buffer(len(rest) + BLOCK_BYTES)
    memoryview(text)[: len(rest)] = memoryview(rest)
    return text[: len(rest) + stream.readinto(memoryview(text)[len(rest) :])]


class TextSource:
    def __init__(self, pipeline: Pipeline, path: Path, keep: Sequence[str], separator: bytes) -> None:
        self._path, self.share_read = path, 0.0
        self._is_json_lines = separator == JSON_LINES
        with self._opened() as (_, stream):
            head = stream.read(HEAD_BYTES)
        self._reader, self._start, self._first_line = native().open_text(
            pipeline._loaded, head, len(head) < HEAD_BYTES, separator, tuple(keep), tuple(partition_of(path).items())
        )
        self._kept = dict.fromkeys(keep, pa.string())
        if keep and self._is_json_lines:
            self._survey()

    @contextmanager
    def _opened(self) -> Iterator[tuple[pa.NativeFile, pa.NativeFile]]:
        """The file, and its text."""
        with pa.OSFile(str(self._path)) as file:
            yield file, pa.input_stream(file, compression=COMPRESSIONS.get(self._path.suffix.lower()))

    def _pieces(self, most_rows: Callable[[], int]) -> Iterator[Piece]:
        rest, row, line, is_last = pa.py_buffer(b""), 0, self._first_line, False
        with self._opened() as (file, stream):
            file_size = file.size()
            stream.read(self._start)
            while not is_last:
                text, start = _extended(rest, stream), 0
                self.share_read, is_last = file.tell() / file_size, len(text) == len(rest)
                while cut := native().cut_text(self._reader, text, start, line, most_rows(), is_last):
                    end, rows, lines = cut
                    yield text[start:end], row, line
                    start, row, line = end, row + rows, line + lines
                rest = text[start:]
        if not row and self._is_json_lines:  # it has no header to show that a table was meant
            raise BackfillError(f"cannot read {self._path}: it is empty")
        if not row:
            yield rest[:0], row, line

    def _survey(self) -> None:
        """A kept field may appear or change type on the last line, so this reads the whole file."""
        found: list[set[str]] = [set() for _ in self._kept]
        for piece in self._pieces(lambda: USUAL_ROWS):
            found = [*map(set.union, found, native().survey(self._reader, *piece))]
        for name, kinds in zip(self._kept, found, strict=True):
            if kinds == {"absent"}:
                raise BackfillError(f"--keep: no record has a field {name!r}")
            self._kept[name] = _type_for(kinds - {"absent", "null"})

    def tasks(self, most_rows: Callable[[], int]) -> Iterator[Callable[[], Outcome]]:
        return (partial(self._transform, piece) for piece in self._pieces(most_rows))

    def _transform(self, piece: Piece) -> Outcome:
        capsules, rejects, defaults, has_input, work, kept, found = native().backfill_text(self._reader, *piece)
        rows = pa.record_batch(Capsules(capsules))
        size = rows.get_total_buffer_size()
        for position, (name, arrow_type) in enumerate(self._kept.items()):
            column = pa.Array.from_buffers(pa.string(), len(rows), [*map(pa.py_buffer, kept[position])])
            size += column.get_total_buffer_size()
            rows = rows.add_column(position, name, column if column.type == arrow_type else column.cast(arrow_type))
        return Outcome(rows, size, rejects, defaults, has_input, work, found if self._is_json_lines else None)
