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


INPUTS: dict[str, dict[str, Any]] = (
    {name: {"dtype": "float32", "shape": [-1]} for name in NUMBERS}
    | {name: {"dtype": "string", "shape": [-1]} for name in [*CATEGORIES, "code"]}
    | {"children": {"dtype": "int32", "shape": [-1]}}
)
PIPELINE = {
    "format": 1,
    "row_wise": True,
    "inputs": INPUTS,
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
# As exports are: numbers have defaults, and steps write their marks straight into the matrix of features.
EXPORT = {
    "format": 1,
    "row_wise": True,
    "inputs": INPUTS | {name: INPUTS[name] | {"default": 0} for name in NUMBERS},
    "constants": {"known": WORDS, "depth": len(WORDS), "switch": {"dtype": "float32", "data": [0, 1]}},
    "steps": [
        step("Stack", NUMBERS, "numbers", axis=1),
        *(step("Lookup", [name, "known"], f"{name}_id", num_oov=0) for name in CATEGORIES),
        *(step("OneHot", [f"{name}_id", "depth", "switch"], f"{name}_hot") for name in CATEGORIES),
        step("Stack", ["children"], "counts", axis=1),
        step("MultiHot", ["counts"], "children_hot", depth=4),
        step("Concat", ["numbers", *(f"{name}_hot" for name in [*CATEGORIES, "children"])], "features", axis=1),
    ],
    "outputs": ["features", "code"],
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
EXPORT_FAULTS: dict[str, Faults] = {
    "a fraction, in an export that takes defaults": [{"children": 1.5}],
    "an unknown word, in an export's one-hots": [{name: "unheard-of"} for name in CATEGORIES],
    "an id that MultiHot refuses, in an export": [{"children": -1}],
}


def records_with(faults: Faults, count: int, share: float, has_gaps: bool) -> Records:
    rng = random.Random(1)
    records = [record | {"code": str(i), "children": i % 4} for i, record in enumerate(table_records(count))]
    for record in rng.sample(records, count // 10 if has_gaps else 0):
        record[rng.choice(NUMBERS)] = None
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


def requests_of(pipeline: str, records: Records, has_types: bool) -> dict[str, Request]:
    path = f"/v1/pipelines/{pipeline}?errors=skip"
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
    for cause, faults in (FAULTS | EXPORT_FAULTS).items():
        if settings.only not in cause:
            continue
        has_types = cause != "text for a number"  # which no typed column can hold
        is_export = cause in EXPORT_FAULTS
        pipeline = folder / ("export.json" if is_export else "strict.json")
        timers = {}
        for state, share in ("clean", 0), ("bad", 0.1):
            batch = records_with(faults, BATCH, share, is_export)
            for form, request in requests_of(pipeline.stem, batch, has_types).items():
                timers[f"{form} {state}"] = partial(server_seconds, server, request)
            files = write_files(records_with(faults, FILE_RECORDS, share, is_export), has_types, folder / state)
            for form, source in files.items():
                timers[f"back-fill of {form} {state}"] = partial(backfill_seconds, pipeline, source)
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
        Path(folder, "export.json").write_text(json.dumps(EXPORT))
        with tensord.serve(settings, pipelines=Path(folder)) as server:
            yield from measure(server, Path(folder), settings)
