"""What CSV and JSON Lines share. Python only cuts them into records; the server's own readers do the rest."""

import codecs
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from tensord._backfill.source import BackfillError
from tensord._engine.arrow import Capsules
from tensord._engine.native import native
from tensord._engine.pipeline import Pipeline, load_files

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
BLOCK_BYTES = 1 << 20
LONGEST_RECORD = 16 << 20


class TextFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.share_read = 0.0

    def _blocks(self) -> Iterator[bytes]:
        self.share_read = 0.0
        with pa.OSFile(str(self.path)) as file:
            size = max(1, file.size())
            stream = pa.input_stream(file, compression=COMPRESSIONS.get(self.path.suffix.lower()))
            block = stream.read(BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
            if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                raise BackfillError(f"{self.path} is UTF-16 text; save it as UTF-8")
            while block:
                self.share_read = file.tell() / size
                yield block
                block = stream.read(BLOCK_BYTES)

    def start(self) -> bytes:
        return next(self._blocks(), b"")

    def records(self, split: Callable[[bytes], list[bytes]], skip: int = 0) -> Iterator[list[bytes]]:
        """`split` loses no byte. The last piece of a block may be unfinished, so it waits for the next."""
        rest = b""
        for block in self._blocks():
            *whole, rest = split(rest + block[skip:]) or [b""]
            skip = 0
            yield whole
            if len(rest) > LONGEST_RECORD:
                raise BackfillError(
                    f"{self.path}: the record that starts {rest[:40].decode(errors='replace')!r} is over the limit "
                    f"of {LONGEST_RECORD:,} bytes; is a closing quote or a line end missing?"
                )
        if rest:
            yield [rest]


def split_lines(text: bytes) -> list[bytes]:
    return text.splitlines(keepends=True)


def record_text(record: bytes) -> str:
    return record.rstrip(b"\r\n").decode(errors="backslashreplace")


def transform_csv(pipeline: Pipeline, text: bytes) -> pa.RecordBatch:
    return pa.record_batch(Capsules(native().transform_csv(pipeline._loaded, text)))


def transform_json(pipeline: Pipeline, body: bytes) -> pa.RecordBatch:
    return pa.record_batch(Capsules(native().run(pipeline._loaded, {}, body, True)))


def with_kept(names: Sequence[str], columns: Sequence[pa.Array], outputs: pa.RecordBatch) -> pa.RecordBatch:
    fields = [pa.field(name, column.type) for name, column in zip(names, columns, strict=True)]
    return pa.record_batch([*columns, *outputs.columns], schema=pa.schema([*fields, *outputs.schema]))


def ignoring_extra_fields(pipeline: Pipeline) -> Pipeline:
    """Passes over unread columns, as `transform` does. The file is edited as text, to keep its numbers' digits."""
    if pipeline.description["extra_fields"] == "ignore":
        return pipeline
    files = {os.fsdecode(name): content for name, content in native().files_of(pipeline._loaded)}
    name, text = next(iter(files.items()))
    if "extra_fields" in json.loads(text):
        files[name] = re.sub(rb'"extra_fields"\s*:\s*"error"', b'"extra_fields": "ignore"', text)
    else:
        files[name] = text.replace(b"{", b'{"extra_fields": "ignore",', 1)
    return load_files(files)
