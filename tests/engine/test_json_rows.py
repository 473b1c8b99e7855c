"""The rejects' rows as JSON, against the standard library's."""

import json

import pyarrow as pa
import pytest
from tensord._backfill.json_rows import json_rows

COLUMNS = {
    "plain": ["é", "", "a, b"],
    "quote": ["a", 'b"', "c"],
    "slash": ["\\", "b", "c"],
    "line": ["a", "b", "\n"],
    "empty": ["", "", ""],
    "gap": ["a", None, "c"],
    'a "%s"': [-(2**63), None, 7],
    "float": [1.0, float("nan"), 1e-7],
    "float gap": [None, 0.1, 1e22],
    "flag": [True, None, False],
    "list": [[1], [], None],
    "last": ["x", "y", "z"],
}


@pytest.mark.parametrize("positions", [None, [2, 0], [1], []])
def test_rows_are_written_as_json_writes_them(positions):
    batch = pa.RecordBatch.from_pydict(COLUMNS)
    due = [json.dumps(row, ensure_ascii=False) for row in batch.to_pylist()]
    if positions is None:
        assert list(json_rows(batch)) == due
    else:
        assert list(json_rows(batch, pa.array(positions, pa.int64()))) == [due[row] for row in positions]
