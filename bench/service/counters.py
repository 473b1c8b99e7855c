"""What the drift counters cost a server. Each pipeline has a twin that does the same work, and counts less: it has no
ranges, and one count of unknown keys in place of one for each column."""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from bench.report import Figure, Result
from bench.rounds import Spread, interleave, ratios
from bench.service import tensord
from bench.service.client import SAFETENSORS, Request, series
from bench.service.process import Server
from bench.service.rows import CATEGORIES, NUMBERS, WORDS, table_records
from bench.settings import Settings

RANGE = {"range": [50, 950]}  # a tenth of the values lie outside


def table_pipeline(counts: bool) -> dict[str, Any]:
    """Both views cost nothing, but columns are not followed through a Reshape."""
    number = {"dtype": "float32", "shape": [-1], "default": -1} | (RANGE if counts else {})
    view = {"op": "Identity"} if counts else {"op": "Reshape", "args": {"shape": [-1, len(CATEGORIES)]}}
    return {
        "inputs": dict.fromkeys(NUMBERS, number) | {name: {"dtype": "string", "shape": [-1]} for name in CATEGORIES},
        "constants": {"known": WORDS[2:]},
        "steps": [
            {"op": "Stack", "inputs": NUMBERS, "args": {"axis": 1}, "outputs": ["numbers"]},
            {"op": "Stack", "inputs": CATEGORIES, "args": {"axis": 1}, "outputs": ["words"]},
            {**view, "inputs": ["words"], "outputs": ["keys"]},
            {"op": "Lookup", "inputs": ["keys", "known"], "outputs": ["ids"]},
        ],
        "outputs": ["numbers", "ids"],
    }


def matrix_pipeline(counts: bool) -> dict[str, Any]:
    return {
        "inputs": {"x": {"dtype": "float32", "shape": [-1, 14]} | (RANGE if counts else {})},
        "constants": {"mean": [500.0] * 14, "scale": [290.0] * 14},
        "steps": [
            {"op": "Sub", "inputs": ["x", "mean"], "outputs": ["centred"]},
            {"op": "Div", "inputs": ["centred", "scale"], "outputs": ["y"]},
        ],
        "outputs": ["y"],
    }


def records(count: int, path: str) -> Request:
    return Request.of_json(path, table_records(count))


def matrix(path: str) -> Request:
    x = np.random.default_rng(0).uniform(0, 1000, (512, 14)).astype(np.float32)
    return Request(path, SAFETENSORS, save({"x": x}))


PIPELINES = {"table": table_pipeline, "matrix": matrix_pipeline}
CASES: list[tuple[str, str, Callable[[str], Request]]] = [
    ("14 columns, 1 record", "table", partial(records, 1)),
    ("14 columns, 512 records", "table", partial(records, 512)),
    ("A scaler on 512x14 float32, as safetensors", "matrix", matrix),
]


def cpu_of(server: Server, request: Request) -> float:
    return series(server, request).cpu


def run(settings: Settings) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        for name, make in PIPELINES.items():
            for twin, counts in ("with", True), ("sans", False):
                Path(folder, f"{name}_{twin}.json").write_text(json.dumps({"format": 1} | make(counts)))
        with tensord.serve(settings, pipelines=Path(folder)) as server:
            for title, name, request in CASES:
                if settings.only not in title:
                    continue
                timers = {
                    twin: partial(cpu_of, server, request(f"/v1/pipelines/{name}_{twin}")) for twin in ("with", "sans")
                }
                cpu = interleave(timers, settings.rounds)
                cost = Figure("CPU over no counters", Spread.of(ratios(cpu["with"], cpu["sans"])), at_most=1.03)
                yield Result(title, [Figure("CPU", Spread.of([s * 1e6 for s in cpu["with"]]), unit=" us"), cost])
