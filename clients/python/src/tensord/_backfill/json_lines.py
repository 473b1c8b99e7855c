"""JSON Lines as a back-fill's input."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from tensord._backfill.source import BackfillError, no_input_found
from tensord._backfill.text import (
    TextFile,
    ignoring_extra_fields,
    record_text,
    split_lines,
    transform_json,
    with_kept,
)
from tensord._engine.fields import fields_read
from tensord._engine.pipeline import Pipeline
from tensord.errors import TensordError


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line.decode())
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _kind(value: object) -> str:
    if type(value) is not int:
        return type(value).__name__
    if abs(value) <= 2**53:
        return "int"
    return "long int" if -(2**63) <= value < 2**63 else "huge int"


def _type_for(kinds: set[str]) -> pa.DataType:
    """One that changes no value."""
    if kinds == {"bool"}:
        return pa.bool_()
    if kinds and kinds <= {"int", "long int"}:
        return pa.int64()
    if kinds and kinds <= {"int", "float"}:
        return pa.float64()
    return pa.string()


def _column(values: list[Any], arrow_type: pa.DataType) -> pa.Array:
    if arrow_type == pa.string():
        values = [value if value is None or isinstance(value, str) else json.dumps(value) for value in values]
    return pa.array(values, arrow_type)


def _malformed(reason: object) -> TensordError:
    return TensordError(str(reason), "malformed", status=400)


class JsonLinesSource:
    def __init__(self, pipeline: Pipeline, path: Path, keep: Sequence[str]) -> None:
        self._file, self._keep = TextFile(path), keep
        self._pipeline = ignoring_extra_fields(pipeline)
        fields = fields_read(pipeline)
        if any(self.blocks()) and all(map(fields.isdisjoint, self._records())):
            raise no_input_found(pipeline, f"{path}, read as a JSON object a line,")
        self._kept_types = self._survey() if keep else []

    def _records(self) -> Iterator[dict[str, Any]]:
        for block in self.blocks():
            yield from filter(None, map(_parsed, block))

    def _survey(self) -> list[pa.DataType]:
        """A kept field may appear or change type on the last line, so this reads the whole file."""
        kinds: dict[str, set[str]] = {name: set() for name in self._keep}
        for record in self._records():
            for name, seen in kinds.items():
                if name in record:
                    seen.add(_kind(record[name]))
        for name, seen in kinds.items():
            if not seen and any(self.blocks()):
                raise BackfillError(f"--keep: no record has a field {name!r}")
        return [_type_for(seen - {"NoneType"}) for seen in kinds.values()]

    @property
    def share_read(self) -> float:
        return self._file.share_read

    def blocks(self) -> Iterator[list[bytes]]:
        return ([line for line in block if not line.isspace()] for block in self._file.records(split_lines))

    def transform(self, rows: list[bytes]) -> pa.RecordBatch:
        # Under "records", a batch is read the same whatever else is in it: even one that has no input at all.
        try:
            outputs = transform_json(self._pipeline, b'{"records":[%s]}' % b",".join(rows))
        except TensordError:
            if len(rows) == 1:
                self._require_json(rows[0])
            raise
        if outputs.num_rows != len(rows):
            raise _malformed("the line is not one JSON object")
        return with_kept(self._keep, self._kept_columns(rows) if self._keep else [], outputs)

    @staticmethod
    def _require_json(line: bytes) -> None:
        """The engine would count columns in the batch's text, which the user has never seen."""
        try:
            json.loads(line.rstrip().decode())
        except json.JSONDecodeError as error:
            raise _malformed(f"the line is not JSON: {error.msg} at column {error.colno}") from error
        except (ValueError, RecursionError) as error:
            raise _malformed(f"the line is not JSON: {error}") from error

    def _kept_columns(self, rows: list[bytes]) -> list[pa.Array]:
        try:
            records = [json.loads(line.decode()) for line in rows]
            return [
                _column([record.get(name) for record in records], arrow_type)
                for name, arrow_type in zip(self._keep, self._kept_types, strict=True)
            ]
        except ValueError as error:  # such as half a surrogate pair, which the engine passed over unread
            raise _malformed(f"a kept field cannot be read: {error}") from error

    def no_rows(self) -> list[bytes]:
        return []

    def text_of(self, row: list[bytes]) -> str:
        return record_text(row[0])
