"""A back-fill's count of defaults, where rows are also rejected."""

import pyarrow as pa
import pyarrow.parquet as pq
import tensord
from tensord._backfill.run import backfill

from tests.support.records import write_echo

INTEGER = {"dtype": "int64", "shape": [-1]}


def test_rejected_rows_take_no_defaults(tmp_path):
    inputs = {"gap": INTEGER | {"default": 5}, "n": INTEGER, "unsent": INTEGER | {"default": 7}}
    write_echo(tmp_path, "echo", inputs, row_wise=True)
    source, target = tmp_path / "in.parquet", tmp_path / "out.parquet"
    pq.write_table(pa.table({"gap": [None, None, 1, None, 2, 3], "n": [0.5, 1, 2, None, 3, 0.5]}), source)
    counts = backfill(tensord.load(tmp_path / "echo.json"), source, target, [], tmp_path / "rejects.parquet")
    assert pq.read_table(target).to_pydict() == {"gap": [5, 1, 2], "n": [1, 2, 3], "unsent": [7, 7, 7]}
    assert (counts.rejected, counts.defaults) == (3, {"gap": 1, "unsent": 3})
