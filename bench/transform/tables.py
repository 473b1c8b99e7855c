"""The tables that are measured. Each is the same on every run."""

import numpy as np
import pyarrow as pa

from bench.service import workloads
from bench.transform.pipelines import COUNT_COLUMNS, ID_COLUMNS

ROWS = 100_000
EVENT_TYPES = ["impression", "click", "cart", "buy"]
NOW, DAY = 1_700_000_000, 86_400


def criteo_lines() -> pa.Table:
    return pa.table({"lines": workloads.criteo_lines(ROWS)})


def criteo_columns() -> pa.Table:
    fields = zip(*(line.split("\t") for line in workloads.criteo_lines(ROWS)), strict=True)
    texts = [pa.array([field or None for field in column], pa.string()) for column in fields]
    schema = [(name, pa.int64()) for name in COUNT_COLUMNS] + [(name, pa.string()) for name in ID_COLUMNS]
    return pa.table(texts, names=COUNT_COLUMNS + ID_COLUMNS).cast(pa.schema(schema))


def din() -> pa.Table:
    return pa.Table.from_pylist(workloads.din_records(ROWS))


def history() -> pa.Table:
    """Each user has 0-50 events of the last 30 days in no order, on 100 items, so some repeat."""
    rng = np.random.default_rng(0)
    offsets = np.r_[0, rng.integers(0, workloads.LONGEST_HISTORY + 1, ROWS).cumsum()]
    count = offsets[-1]
    fields = {
        "type": pa.array(EVENT_TYPES).take(rng.integers(0, len(EVENT_TYPES), count)),
        "item": rng.integers(1, 101, count),
        "time": NOW - rng.integers(0, 30 * DAY, count),
    }
    events = pa.StructArray.from_arrays(list(fields.values()), list(fields))
    return pa.table({"now": np.full(ROWS, NOW), "events": pa.ListArray.from_arrays(offsets, events)})
