"""How many rows a back-fill runs at once, and which of its floats get a dictionary."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensord
from tensord._backfill.batches import outcomes
from tensord._backfill.parquet import ParquetSource
from tensord._backfill.source import MOST_ROWS, USUAL_ROWS
from tensord._backfill.writers import parquet_encoder

from tests.support.pipelines import step, write_pipeline


@pytest.mark.parametrize(("width", "longest"), [(2, MOST_ROWS), (1000, USUAL_ROWS)])
def test_only_rows_with_small_intermediates_go_in_long_batches(width, longest, tmp_path):
    write_pipeline(
        tmp_path,
        row_wise=True,
        inputs={"x": {"dtype": "float64", "ragged": True, "shape": [-1, -1]}},
        steps=[step("SequencePad", "x", "padded", max_length=width), step("ReduceSum", "padded", "y", axes=[1])],
        outputs=["y"],
    )
    values = np.arange(2.0 * MOST_ROWS)
    x = pa.ListArray.from_arrays(np.arange(len(values) + 1, dtype=np.int32), values)
    pq.write_table(pa.table({"x": x}), tmp_path / "in.parquet")
    source = ParquetSource(tensord.load(tmp_path / "p.json"), tmp_path / "in.parquet", [])
    batches = [outcome.good_rows for outcome in outcomes(source)]
    assert max(map(len, batches)) == longest
    assert np.array_equal(np.ravel(pa.Table.from_batches(batches)["y"].to_pylist()), values)


def test_floats_have_a_dictionary_where_it_pays(rng, tmp_path):
    rows = 2000
    marks = np.eye(15)[rng.integers(15, size=rows)]
    columns = {
        "measured": rng.random(rows),
        "mark": marks[:, 0].astype(np.float16),
        "marks": list(marks),
        "levels": list(rng.integers(500, size=(rows, 16)) / 7),
        "mixed": list(np.column_stack([marks, rng.random(rows)])),
    }
    table = pa.table(columns)
    with (tmp_path / "out.parquet").open("wb") as file:
        encoder = parquet_encoder(file, table)
        encoder.write_table(table)
        encoder.close()
    group = pq.read_metadata(tmp_path / "out.parquet").row_group(0)
    assert [name for i, name in enumerate(columns) if group.column(i).has_dictionary_page] == [
        "mark",
        "marks",
        "levels",
    ]
