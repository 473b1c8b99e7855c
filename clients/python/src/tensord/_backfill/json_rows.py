"""A batch's rows as JSON objects, for the rejects. A column at a time is several times quicker than a row."""

import json
from collections.abc import Iterable, Sequence
from json.encoder import encode_basestring
from typing import Any

import pyarrow as pa

_to_json = json.JSONEncoder(default=str, ensure_ascii=False).encode


def _plain(cell: pa.Array) -> object:
    try:
        return cell[0].as_py()
    except (ValueError, OverflowError):  # Python has no such value: text that is not UTF-8, a year past 9999
        return cell.to_string(skip_new_lines=True)


def _cells(column: pa.Array) -> list[Any]:
    """By way of NumPy where that gives the same values, since it makes no Arrow scalar for each."""
    is_number = pa.types.is_integer(column.type) or column.type in (pa.float32(), pa.float64())
    is_plain = column.type in (pa.string(), pa.large_string()) or (is_number and not column.null_count)
    cells: list[Any] = column.to_numpy(zero_copy_only=False).tolist() if is_plain else column.to_pylist()
    return cells


def _texts(column: pa.Array, positions: pa.Array | None) -> Iterable[str]:
    try:
        cells = _cells(column if positions is None else column.take(positions))
    except (ValueError, OverflowError, pa.ArrowException):
        rows: Sequence[int] = range(len(column)) if positions is None else positions.to_pylist()
        cells = [_plain(column[row : row + 1]) for row in rows]
    kinds = set(map(type, cells))
    if kinds <= {int, float, bool, type(None)}:
        return _to_json(cells)[1:-1].split(", ") if cells else []
    return map(encode_basestring if kinds == {str} else _to_json, cells)


def json_rows(batch: pa.RecordBatch, positions: pa.Array | None = None) -> Iterable[str]:
    """Of the rows at those positions, or of all."""
    form = "{" + ", ".join(encode_basestring(name).replace("%", "%%") + ": %s" for name in batch.schema.names) + "}"
    return map(form.__mod__, zip(*(_texts(column, positions) for column in batch.columns), strict=True))
