"""Only the records that are answered count their defaults, whatever rejects the others."""

import json
import random
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensord
from tensord._backfill.run import backfill

from tests.support.arrow_bodies import STREAM, written
from tests.support.formats import JSON, SAFETENSORS, to_safetensors
from tests.support.metrics import counts_by_input
from tests.support.pipelines import step, write_pipeline
from tests.support.server import Server

INTEGER = {"dtype": "int8", "shape": [-1]}
LISTED, TOO_LARGE, NOT_IN_TABLE = -1, 300, 5
INPUTS = {
    "gap": INTEGER | {"default": 5, "missing": [LISTED]},
    "n": INTEGER,
    "items": {"dtype": "int8", "shape": [-1, -1], "ragged": True, "default": [], "item_default": 0},
    "unsent": INTEGER | {"default": 7},
}


def random_records():
    choose = random.Random(0).choice
    gaps, numbers = [None, LISTED, 1, 1, TOO_LARGE], [0, 0, 0, TOO_LARGE, NOT_IN_TABLE]
    lists = [None, [], [1, None], [None, 2, None], [3], [None, TOO_LARGE]]
    return [{"gap": choose(gaps), "n": choose(numbers), "items": choose(lists)} for _ in range(200)]


def defaults_of(records):
    counts = Counter()
    for record in records:
        items = record["items"]
        if record["n"] == 0 and TOO_LARGE not in [record["gap"], *(items or [])]:
            counts.update(
                gap=record["gap"] in (None, LISTED), items=1 if items is None else items.count(None), unsent=1
            )
    return dict(counts, n=0)


RECORDS = random_records()
TABLE = pa.Table.from_pylist(RECORDS)
LINES = "\n".join(map(json.dumps, RECORDS))
CELLS = pd.DataFrame(RECORDS, dtype=object).map(json.dumps).to_csv(index=False)
# With no bad value of their own, columns are read whole.
READABLE = [
    record for record in RECORDS if TOO_LARGE not in [record["gap"], *(record["items"] or [])] and record["items"]
]
DENSE = [record | {"items": [1]} for record in RECORDS if record["gap"] is not None]
BODIES = {
    "records": (RECORDS, json.dumps(RECORDS), JSON),
    "columns": (RECORDS, json.dumps({"inputs": TABLE.to_pydict()}), JSON),
    "whole columns": (READABLE, json.dumps({"inputs": pa.Table.from_pylist(READABLE).to_pydict()}), JSON),
    "CSV": (RECORDS, CELLS, "text/csv"),
    "Arrow": (RECORDS, written(TABLE.to_batches(70)), STREAM),
    "tensors": (DENSE, to_safetensors({name: np.array([r[name] for r in DENSE]) for name in DENSE[0]}), SAFETENSORS),
}


@pytest.fixture
def folder(tmp_path):
    steps = [step("Gather", "table n", "picked")]
    return write_pipeline(
        tmp_path, row_wise=True, inputs=INPUTS, constants={"table": [10]}, steps=steps, outputs=["picked"]
    )


@pytest.mark.parametrize("form", BODIES)
def test_the_metric(folder, form):
    records, body, content_type = BODIES[form]
    with Server("--pipelines", folder) as server:
        server.post("/v1/pipelines/p?errors=skip", body, content_type, JSON).ok()
        assert Counter(counts_by_input(server, "defaults_total", "p")) == Counter(defaults_of(records))


@pytest.mark.parametrize("source", ["in.csv", "in.jsonl", "in.parquet"])
def test_a_back_fill(folder, source):
    (folder / "in.csv").write_text(CELLS)
    (folder / "in.jsonl").write_text(LINES)
    pq.write_table(TABLE, folder / "in.parquet")
    counts = backfill(tensord.load(folder / "p.json"), folder / source, folder / "out.parquet", [], folder / "bad.csv")
    assert counts.defaults == Counter(defaults_of(RECORDS))
