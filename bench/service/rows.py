"""Server CPU for the same rows as JSON columns, as JSON records and as CSV."""

import csv
import io
import json
import random
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.peers import recipes
from bench.report import Figure, Result
from bench.rounds import Samples, Spread, interleave, ratios
from bench.service import tensord, workloads
from bench.service.answers import answer, check_same
from bench.service.client import Request, series
from bench.service.process import Server
from bench.settings import PIPELINES, Settings

SIZES = (512, 5120)
NUMBERS = ["age", "final_weight", "years_of_school", "capital_gain", "capital_loss", "hours_per_week"]
CATEGORIES = ["workclass", "education", "marital_status", "occupation", "relationship", "race", "sex", "country"]
WORDS = [f"{stem}-{number}" for stem in ("Private", "Some-college", "Married-spouse", "Own") for number in range(4)]

Records = list[dict[str, Any]]

TABLE_PIPELINE = {
    "format": 1,
    "row_wise": True,
    "inputs": {name: {"dtype": "float32", "shape": [-1]} for name in NUMBERS}
    | {name: {"dtype": "string", "shape": [-1]} for name in CATEGORIES},
    "constants": {"known": WORDS},
    "steps": [
        {"op": "Stack", "inputs": NUMBERS, "args": {"axis": 1}, "outputs": ["numbers"]},
        {"op": "Stack", "inputs": CATEGORIES, "args": {"axis": 1}, "outputs": ["words"]},
        {"op": "Lookup", "inputs": ["words", "known"], "outputs": ["ids"]},
    ],
    "outputs": ["numbers", "ids"],
}


def table_records(count: int) -> Records:
    rng = random.Random(0)
    return [
        {name: round(rng.uniform(0, 1000), 2) for name in NUMBERS} | {name: rng.choice(WORDS) for name in CATEGORIES}
        for _ in range(count)
    ]


def table(records: Records) -> recipes.Tensors:
    return {
        "numbers": np.array([[record[name] for name in NUMBERS] for record in records], np.float32),
        "ids": np.array([[WORDS.index(record[name]) + 1 for name in CATEGORIES] for record in records]),
    }


# A title, the pipeline's name, its records, and their right answer.
CASES: list[tuple[str, str, Callable[[int], Records], Callable[[Records], recipes.Tensors]]] = [
    ("14 columns", "table", table_records, table),
    ("DIN", "din", workloads.din_records, recipes.din),
]


def requests(pipeline: str, records: Records) -> dict[str, Request]:
    path = f"/v1/pipelines/{pipeline}"
    text = io.StringIO()
    csv.writer(text).writerows([records[0], *(record.values() for record in records)])
    return {
        "columns": Request.of_json(path, {"inputs": {name: [row[name] for row in records] for name in records[0]}}),
        "records": Request.of_json(path, records),
        "CSV": Request(path, "text/csv", text.getvalue().encode()),
    }


def seconds_a_row(server: Server, request: Request, rows: int) -> float:
    return series(server, request).cpu / rows


def figures_of(seconds: dict[str, Samples]) -> list[Figure]:
    return [
        Figure("records over columns", Spread.of(ratios(seconds["records"], seconds["columns"])), at_most=1.15),
        Figure("CSV over columns", Spread.of(ratios(seconds["CSV"], seconds["columns"]))),
        Figure("CSV over records", Spread.of(ratios(seconds["CSV"], seconds["records"])), at_most=1),
        Figure("a record's CPU", Spread.of([sample * 1e9 for sample in seconds["records"]]), unit=" ns"),
    ]


def measure(server: Server, settings: Settings) -> Iterator[Result]:
    for title, pipeline, make, recipe in CASES:
        if settings.only not in title:
            continue
        timers = {}
        for size in SIZES:
            records = make(size)
            for form, request in requests(pipeline, records).items():
                check_same(f"{title} as {form}", "NumPy", recipe(records), answer(server, request))
                timers[f"{form} {size}"] = partial(seconds_a_row, server, request, size)
        samples = interleave(timers, settings.rounds)
        for size in SIZES:
            figures = figures_of({form: samples[f"{form} {size}"] for form in ("columns", "records", "CSV")})
            if size != SIZES[0]:
                growth = ratios(samples[f"records {size}"], samples[f"records {SIZES[0]}"])
                figures.append(Figure(f"over that at {SIZES[0]} rows", Spread.of(growth)))
            yield Result(f"{title}, {size:,} rows", figures)


def run(settings: Settings) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(PIPELINES, folder, dirs_exist_ok=True)
        Path(folder, "table.json").write_text(json.dumps(TABLE_PIPELINE))
        with tensord.serve(settings, pipelines=Path(folder)) as server:
            yield from measure(server, settings)
