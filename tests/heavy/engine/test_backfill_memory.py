"""A back-fill's memory does not grow with its input, its row groups or the width of its outputs."""

import subprocess

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tests.support.backfill import command
from tests.support.pipelines import step, write_pipeline
from tests.support.program import python_environment


def peak_megabytes(folder, rows, width, rng):
    write_pipeline(
        folder,
        row_wise=True,
        inputs={"x": {"dtype": "float64", "ragged": True, "shape": [-1, -1]}},
        steps=[step("SequencePad", "x", "padded", max_length=width)],
        outputs=["padded"],
    )
    x = pa.ListArray.from_arrays(np.arange(rows + 1, dtype=np.int32), rng.random(rows))
    pq.write_table(pa.table({"id": np.arange(rows), "x": x}), folder / "in.parquet", row_group_size=rows)
    backfill = command(folder / "p.json", folder / "in.parquet", folder / "out.parquet", "--keep", "id")
    # A child's peak counts its parent's memory at the fork, so a small parent stands between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    kilobytes = subprocess.check_output([backfill[0], "-c", measure, *backfill], env=python_environment())
    assert pq.read_metadata(folder / "out.parquet").num_rows == rows
    return int(kilobytes) / 1024


def test_ten_times_the_rows_in_one_row_group(tmp_path, rng):
    few, many = (peak_megabytes(tmp_path, rows, 4, rng) for rows in (1_000_000, 10_000_000))
    assert many < min(500, few + 50), (few, many)


def test_wide_outputs(tmp_path, rng):
    assert peak_megabytes(tmp_path, 10_000, 8192, rng) < 500  # the outputs are 655 MB
