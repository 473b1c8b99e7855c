"""A batch's rows as JSON objects, for the rejects. A column at a time is several times quicker than a row."""

import json
from collections.abc import Iterable, Sequence
from json.encoder import encode_basestring

import pyarrow as pa

_to_json = json.JSONEncoder(default=str, ensure_ascii=False).encode


def _plain(cell: pa.Array) -> object:
    try:
        return cell[0].as_py()
    except (ValueError, OverflowError):  # Python has no such value: text that is not UTF-8, a year past 9999
        return cell.to_string(skip_new_lines=True)


def _texts(column: pa.Array, positions: pa.Array | None) -> Iterable[str]:
    try:
        cells = (column if positions is None else column.take(positions)).to_pylist()
    except (ValueError, OverflowError, NotImplementedError):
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
