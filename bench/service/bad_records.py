# mypy: disable-error-code="import-not-found, import-untyped"
"""CPU for a batch with bad records, over that for a clean one: in the server, and in a back-fill."""

import csv
import io
import json
import random
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from tensord import load
from tensord._backfill.run import backfill

from bench.report import Figure, Result
from bench.rounds import Spread, interleave, ratios
from bench.service import tensord
from bench.service.client import Request, series
from bench.service.process import Server
from bench.service.rows import CATEGORIES, NUMBERS, WORDS, Records, table_records
from bench.settings import BenchError, Settings

BATCH, FILE_RECORDS = 2048, 50_000
ARROW = "application/vnd.apache.arrow.stream"


def step(op: str, inputs: list[str], output: str, **args: object) -> dict[str, Any]:
    return {"op": op, "inputs": inputs, "args": args, "outputs": [output]}


PIPELINE = {
    "format": 1,
    "row_wise": True,
    "inputs": {name: {"dtype": "float32", "shape": [-1]} for name in NUMBERS}
    | {name: {"dtype": "string", "shape": [-1]} for name in [*CATEGORIES, "code"]}
    | {"children": {"dtype": "int32", "shape": [-1]}},
    "constants": {"known": WORDS, "zero": 0},
    "steps": [
        step("Stack", NUMBERS, "numbers", axis=1),
        *(step("Lookup", [name, "known"], f"{name}_id", num_oov=0) for name in CATEGORIES),
        step("Stack", [f"{name}_id" for name in CATEGORIES], "ids", axis=1),
        step("ParseNumber", ["code"], "parsed", dtype="int64"),
        step("GreaterOrEqual", ["age", "zero"], "is_born"),
        step("Assert", ["numbers", "is_born"], "checked", message="age must not be negative"),
    ],
    "outputs": ["checked", "ids", "parsed", "children"],
}
Faults = list[dict[str, Any]]
# A bad record has one of the faults. None is a missing field.
FAULTS: dict[str, Faults] = {
    "text for a number": [{name: "many"} for name in NUMBERS],
    "a fraction for an integer": [{"children": 1.5}],
    "a missing field": [{"children": None}],
    "a word that Lookup refuses": [{name: "unheard-of"} for name in CATEGORIES],
    "text that ParseNumber refuses": [{"code": "x1"}],
    "a value that Assert refuses": [{"age": -1}],
}


def records_with(faults: Faults, count: int, share: float) -> Records:
    rng = random.Random(1)
    records = [record | {"code": str(i), "children": i % 4} for i, record in enumerate(table_records(count))]
    for record in rng.sample(records, round(count * share)):
        record |= rng.choice(faults)
    return records


def as_csv(records: Records) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([records[0], *(record.values() for record in records)])
    return text.getvalue().encode()


def as_arrow(table: pa.Table) -> bytes:
    sink = io.BytesIO()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()


def requests_of(records: Records, has_types: bool) -> dict[str, Request]:
    path = "/v1/pipelines/strict?errors=skip"
    present = [{name: value for name, value in record.items() if value is not None} for record in records]
    requests = {"JSON": Request.of_json(path, present), "CSV": Request(path, "text/csv", as_csv(records))}
    if has_types:
        requests["Arrow"] = Request(path, ARROW, as_arrow(pa.Table.from_pylist(records)))
    return requests


def write_files(records: Records, has_types: bool, stem: Path) -> dict[str, Path]:
    files = {"CSV": stem.with_suffix(".csv")}
    files["CSV"].write_bytes(as_csv(records))
    if has_types:
        files["Parquet"] = stem.with_suffix(".parquet")
        pq.write_table(pa.Table.from_pylist(records), files["Parquet"])
    return files


def server_seconds(server: Server, request: Request) -> float:
    return series(server, request).cpu


def backfill_seconds(pipeline: Path, source: Path) -> float:
    loaded, start = load(pipeline), time.process_time()
    counts = backfill(loaded, source, source.with_name("out.parquet"), [], source.with_name("rejects.parquet"))
    seconds = time.process_time() - start
    if counts.rejected != (FILE_RECORDS // 10 if source.stem == "bad" else 0):
        raise BenchError(f"the back-fill of {source.name} rejected {counts.rejected} records")
    return seconds


def measure(server: Server, folder: Path, settings: Settings) -> Iterator[Result]:
    for cause, faults in FAULTS.items():
        if settings.only not in cause:
            continue
        has_types = cause != "text for a number"  # which no typed column can hold
        timers = {}
        for state, share in ("clean", 0), ("bad", 0.1):
            for form, request in requests_of(records_with(faults, BATCH, share), has_types).items():
                timers[f"{form} {state}"] = partial(server_seconds, server, request)
            files = write_files(records_with(faults, FILE_RECORDS, share), has_types, folder / state)
            for form, source in files.items():
                timers[f"back-fill of {form} {state}"] = partial(backfill_seconds, folder / "strict.json", source)
        samples = interleave(timers, settings.rounds)
        ways = [name.removesuffix(" bad") for name in timers if name.endswith(" bad")]
        figures = [
            Figure(f"{way}, over clean", Spread.of(ratios(samples[f"{way} bad"], samples[f"{way} clean"])), at_most=2)
            for way in ways
        ]
        yield Result(f"A tenth with {cause}", figures)


def run(settings: Settings) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "strict.json").write_text(json.dumps(PIPELINE))
        with tensord.serve(settings, pipelines=Path(folder)) as server:
            yield from measure(server, Path(folder), settings)
