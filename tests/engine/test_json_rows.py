"""The rejects' rows as JSON, against the standard library's."""

import json

import numpy as np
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
        assert list(json_rows(batch, positions)) == [due[row] for row in positions]


def assert_as_json_writes(column):
    batch = pa.record_batch({"x": column})[1:]
    assert json_rows(batch) == [json.dumps(row, ensure_ascii=False) for row in batch.to_pylist()]


@pytest.mark.parametrize("kind", [pa.float64(), pa.float32()])
def test_floats_of_every_size(kind, rng):
    powers = 10.0 ** np.arange(-30, 30)
    spread = rng.normal(size=20_000) * 10 ** rng.uniform(-8, 20, 20_000)
    edges = [0.0, -0.0, np.inf, -np.inf, np.nan, 5e-324, *(2.0**50 + np.arange(16) / 4)]
    values = np.concatenate([spread, spread.round(), spread.round(2), edges, powers, np.nextafter(powers, 0)])
    assert_as_json_writes(pa.array(values.astype(kind.to_pandas_dtype()), mask=np.arange(len(values)) == 9))


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()])
def test_every_escape(kind):
    assert_as_json_writes(pa.array(["", None, "", *(f"{c}a{c}{c}" for c in map(chr, range(300))), "😀"], kind))


@pytest.mark.parametrize("dtype", ["int8", "int32", "int64", "uint32", "uint64"])
def test_the_ends_of_integers(dtype):
    assert_as_json_writes(pa.array([1, np.iinfo(dtype).min, None, np.iinfo(dtype).max], dtype))


def test_text_that_is_not_utf8_spoils_no_other_cell():
    words = pa.array([b"a", b"\xff"]).view(pa.string())
    first, second = map(json.loads, json_rows(pa.record_batch({"word": words, "n": [1, 2]})))
    assert first == {"word": "a", "n": 1}
    assert second["n"] == 2
