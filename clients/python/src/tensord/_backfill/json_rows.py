"""A batch's rows as JSON objects, for the rejects. The engine writes the usual columns, and Python any other."""

import json
from json.encoder import encode_basestring

import pyarrow as pa

from tensord._engine.native import native

USUAL_TYPES = (pa.float64(), pa.string(), pa.int64(), pa.large_string(), pa.float32(), pa.int32())

_to_json = json.JSONEncoder(default=str, ensure_ascii=False).encode


def _plain(cell: pa.Array) -> object:
    try:
        return cell[0].as_py()
    except (ValueError, OverflowError):  # Python has no such value: text that is not UTF-8, a year past 9999
        return cell.to_string(skip_new_lines=True)


def _texts(column: pa.Array, positions: list[int]) -> list[str]:
    try:
        cells = column.take(pa.array(positions, pa.int64())).to_pylist()
    except (ValueError, OverflowError, pa.ArrowException):
        cells = [_plain(column[row : row + 1]) for row in positions]
    kinds = set(map(type, cells))
    if kinds <= {int, float, bool, type(None)}:
        return _to_json(cells)[1:-1].split(", ") if cells else []
    return [*map(encode_basestring if kinds == {str} else _to_json, cells)]


def json_rows(batch: pa.RecordBatch, positions: list[int] | None = None) -> list[str]:
    """Of the rows at those positions, or of all."""
    positions = [*range(len(batch))] if positions is None else positions
    prefixes = [f"{', ' if i else ''}{encode_basestring(name)}: " for i, name in enumerate(batch.schema.names)]
    written = [None if column.type in USUAL_TYPES else _texts(column, positions) for column in batch.columns]
    try:
        rows: list[str] = native().json_rows(*batch.__arrow_c_array__(), positions, prefixes, written)
    except UnicodeDecodeError:
        written = [_texts(column, positions) for column in batch.columns]
        rows = native().json_rows(*batch.__arrow_c_array__(), positions, prefixes, written)
    return rows
