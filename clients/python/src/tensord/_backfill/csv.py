"""CSV or TSV as a back-fill's input."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from tensord._backfill.source import BackfillError, no_input_found, require_kept
from tensord._backfill.text import (
    TextFile,
    ignoring_extra_fields,
    record_text,
    split_lines,
    transform_csv,
    with_kept,
)
from tensord._engine.fields import fields_read
from tensord._engine.pipeline import Pipeline, load_files
from tensord._values.json_rows import record_places
from tensord._values.places import pointer_to
from tensord.errors import TensordError

# Where cells and records end, and which line is the header, follow core/rows/csv/cursor.c and core/rows/csv/header.c.
SEPARATORS = (b",", b";", b"\t")
HEADER_WITHIN_LINES = 20
QUOTED = rb' *"([^"]*(?:""[^"]*)*)(?:"|\Z)'
LINE_END = rb"(?:\r\r\n|\r\n|\r|\n|\Z)"
LINE = re.compile(rb"([^\r\n]*)" + LINE_END)


def _cell_pattern(separator: bytes) -> bytes:
    """Matches anywhere, so it never backtracks. What is wrong with a cell is for the engine to say."""
    return rb"(?:%s)?([^%s\r\n]*)" % (QUOTED, separator)


def _record_pattern(separator: bytes) -> re.Pattern[bytes]:
    cell = re.sub(rb"\((?!\?)", b"(?:", _cell_pattern(separator))  # with no groups, findall gives whole records
    return re.compile(rb"(?!\Z)%s(?:%s%s)*%s" % (cell, separator, cell, LINE_END))


@dataclass
class Header:
    separator: bytes
    names: list[str]
    text: bytes  # for the top of each batch
    end: int  # in the file


def _header_at(text: bytes, start: int, separator: bytes) -> Header:
    record = _record_pattern(separator).match(text, start)
    line = record[0].rstrip(b"\r\n") if record else b""
    cells = re.findall(separator + _cell_pattern(separator), separator + line)
    names = [(quoted.replace(b'""', b'"') or plain).decode(errors="replace") for quoted, plain in cells]
    return Header(separator, names, b"sep=%s\n%s\n" % (separator, line), record.end() if record else start)


def _loosely(name: str) -> bytes:
    return name.encode().strip(b" ").lower()


def _find_header(text: bytes, preferred: bytes, fields: set[str]) -> Header | None:
    wanted = set(map(_loosely, fields))

    def inputs_named(header: Header) -> int:
        return sum(_loosely(name) in wanted for name in header.names)

    for _, line in zip(range(HEADER_WITHIN_LINES), LINE.finditer(text), strict=False):
        best = max((_header_at(text, line.start(), each) for each in (preferred, *SEPARATORS)), key=inputs_named)
        if inputs_named(best):
            return best
        if line[1].startswith(b"sep=") and line[1][4:] in SEPARATORS:
            preferred = line[1][4:]
    return None


def _cell_reader(names: Sequence[str]) -> Pipeline:
    """A pipeline that returns these columns as written."""
    inputs = {
        f"column_{number}": {"dtype": "string", "shape": [-1], "from": pointer_to(name)}
        for number, name in enumerate(names)
    }
    file = {
        "format": 1,
        "row_wise": True,
        "extra_fields": "ignore",
        "inputs": inputs,
        "steps": [],
        "outputs": [*inputs],
    }
    return load_files({"keep.json": json.dumps(file).encode()})


class CsvSource:
    def __init__(self, pipeline: Pipeline, path: Path, keep: Sequence[str], separator: bytes) -> None:
        self._file, self._keep = TextFile(path), keep
        header = _find_header(self._file.start(), separator, fields_read(pipeline))
        if header is None:
            raise no_input_found(pipeline, f"the header of {path}")
        require_kept(keep, header.names)
        self._header = header
        self._record = _record_pattern(header.separator)
        self._pipeline = ignoring_extra_fields(pipeline)
        self._kept_reader = _cell_reader(keep) if keep else None
        try:
            self.transform([])
        except TensordError as error:
            raise BackfillError(f"the header of {path}: {str(error).removeprefix('line 2: ')}") from error

    @property
    def share_read(self) -> float:
        return self._file.share_read

    def _split(self, text: bytes) -> list[bytes]:
        return self._record.findall(text) if b'"' in text or b"\r\r" in text else split_lines(text)

    def blocks(self) -> Iterator[list[bytes]]:
        blocks = self._file.records(self._split, skip=self._header.end)
        if len(self._header.names) == 1:
            return self._with_blanks_as_cells(blocks)
        return ([record for record in block if record.lstrip(b" \r\n")] for block in blocks)

    def _with_blanks_as_cells(self, blocks: Iterator[list[bytes]]) -> Iterator[list[bytes]]:
        """In a lone column, a blank line before the last record is a value. In quotes, it is one in any batch."""
        spaces_are_text = any(
            declared["dtype"] == "string"
            for name, place in record_places(self._pipeline.description).members.items()
            if _loosely(name) == _loosely(self._header.names[0])
            for declared in place.inputs
        )
        blank = b"\r\n" if spaces_are_text else b" \r\n"
        waiting = 0
        for block in blocks:
            records = []
            for record in block:
                if record.lstrip(blank):
                    records += [b'""\n'] * waiting + [record]
                    waiting = 0
                else:
                    waiting += 1
            yield records

    def transform(self, rows: list[bytes]) -> pa.RecordBatch:
        text = b"".join([self._header.text, *rows])
        kept = transform_csv(self._kept_reader, text).columns if self._kept_reader else []
        return with_kept(self._keep, kept, transform_csv(self._pipeline, text))

    def no_rows(self) -> list[bytes]:
        return []

    def text_of(self, row: list[bytes]) -> str:
        return record_text(row[0])
