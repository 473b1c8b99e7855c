"""CSV, TSV or JSON Lines as a back-fill's input. Python only reads blocks: the engine cuts them into records."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa

from tensord._backfill.source import MOST_ROWS, BackfillError, Outcome, partition_of
from tensord._engine.arrow import Capsules
from tensord._engine.native import native
from tensord._engine.pipeline import Pipeline

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
JSON_LINES = b""
SEPARATORS = {".csv": b",", ".tsv": b"\t", ".jsonl": JSON_LINES, ".ndjson": JSON_LINES, ".json": JSON_LINES}
HEAD_BYTES = 1 << 20  # in which the header must end
BLOCK_BYTES = 1 << 20

Piece = tuple[bytes, int, int]  # whole records, and the numbers of the first record and line


def _type_for(kinds: set[str]) -> pa.DataType:
    """One that changes no JSON value of these kinds."""
    if kinds == {"bool"}:
        return pa.bool_()
    if kinds and kinds <= {"integer", "long integer"}:
        return pa.int64()
    if kinds and kinds <= {"integer", "fraction"}:
        return pa.float64()
    return pa.string()


class TextSource:
    def __init__(self, pipeline: Pipeline, path: Path, keep: Sequence[str], separator: bytes) -> None:
        self._path, self.share_read = path, 0.0
        self._is_json_lines = separator == JSON_LINES
        head = next(self._blocks(0, HEAD_BYTES), b"")
        self._reader, self._start, self._first_line = native().open_text(
            pipeline._loaded, head, len(head) < HEAD_BYTES, separator, tuple(keep), tuple(partition_of(path).items())
        )
        self._kept = dict.fromkeys(keep, pa.string())
        if keep and self._is_json_lines:
            self._survey()

    def _blocks(self, start: int, size: int) -> Iterator[bytes]:
        with pa.OSFile(str(self._path)) as file:
            file_size = file.size()
            stream = pa.input_stream(file, compression=COMPRESSIONS.get(self._path.suffix.lower()))
            stream.read(start)
            while block := stream.read(size):
                self.share_read = file.tell() / file_size
                yield block

    def _pieces(self, most_rows: Callable[[], int]) -> Iterator[Piece]:
        text, row, line = b"", 0, self._first_line
        for block in chain(self._blocks(self._start, BLOCK_BYTES), [b""]):
            text, start = text + block, 0
            while cut := native().cut_text(self._reader, text, start, line, most_rows(), not block):
                end, rows, lines = cut
                yield text[start:end], row, line
                start, row, line = end, row + rows, line + lines
            text = text[start:]
        if not row and self._is_json_lines:  # it has no header to show that a table was meant
            raise BackfillError(f"cannot read {self._path}: it is empty")
        if not row:
            yield b"", row, line

    def _survey(self) -> None:
        """A kept field may appear or change type on the last line, so this reads the whole file."""
        found: list[set[str]] = [set() for _ in self._kept]
        for piece in self._pieces(lambda: MOST_ROWS):
            found = [*map(set.union, found, native().survey(self._reader, *piece))]
        for name, kinds in zip(self._kept, found, strict=True):
            if kinds == {"absent"}:
                raise BackfillError(f"--keep: no record has a field {name!r}")
            self._kept[name] = _type_for(kinds - {"absent", "null"})

    def tasks(self, most_rows: Callable[[], int]) -> Iterator[Callable[[], Outcome]]:
        return (partial(self._transform, piece) for piece in self._pieces(most_rows))

    def _transform(self, piece: Piece) -> Outcome:
        capsules, rejects, defaults, has_input, kept, found = native().backfill_text(self._reader, *piece)
        rows = pa.record_batch(Capsules(capsules))
        for position, (name, arrow_type) in enumerate(self._kept.items()):
            column = pa.Array.from_buffers(pa.string(), len(rows), [*map(pa.py_buffer, kept[position])])
            rows = rows.add_column(position, name, column if column.type == arrow_type else column.cast(arrow_type))
        return Outcome(rows, rejects, defaults, has_input, found if self._is_json_lines else None)
