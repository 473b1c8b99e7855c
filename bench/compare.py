"""Server CPU of this build over another's, on the same requests: scripts/bench --against OTHER_BUILD_DIR."""

import json
import os
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bench.report import Figure, Result, microseconds
from bench.rounds import Spread, interleave, ratios
from bench.service import tensord, workloads
from bench.service.client import Request, cost, post
from bench.service.process import Server
from bench.service.workloads import SMALL_CONNECTIONS
from bench.settings import ROOT, BenchError, Settings

RELEASED_PIPELINES = ROOT / "tests/released/0.2.0/pipelines"
"""The other build may lack an operator that a newer sample uses."""
NOISE = 1.1
REPEATS = 50
"""Steps in an operator's case, so that the operator outweighs the request that carries it."""
ROWS = 20_000

Case = tuple[str, Callable[[], Request], int]
"""A name, the request, and how many connections send it."""

REQUESTS: list[Case] = [
    ("2x3 JSON Transpose", lambda: workloads.SMALL_REQUEST, SMALL_CONNECTIONS),
    ("LengthsPad of 256 histories", partial(workloads.lengths_pad, 256), 1),
    ("250x260 JSON Transpose", partial(workloads.json_transpose, 250, 260), 1),
    ("4 MiB safetensors Transpose", partial(workloads.binary_transpose, 1024, 1024), 1),
    ("Criteo, batch of 1", partial(workloads.criteo, 1), SMALL_CONNECTIONS),
    ("Criteo, batch of 512", partial(workloads.criteo, 512), 1),
    ("DIN, batch of 1", partial(workloads.din, 1), SMALL_CONNECTIONS),
    ("DIN, batch of 512", partial(workloads.din, 512), 1),
]


def repeated_step(op: str, inputs: dict[str, Any], args: dict[str, Any]) -> Request:
    """An inline pipeline that runs one step many times, and returns next to nothing."""
    names = {name: name for name in inputs}
    steps: list[dict[str, Any]] = [
        {"op": op, "inputs": names, "args": args, "outputs": [f"y{number}"]} for number in range(REPEATS)
    ]
    steps.append({"op": "GivenTensorFill", "args": {"values": [0]}, "outputs": ["done"]})
    return Request.of_json("/v1/run", {"inputs": inputs, "steps": steps, "outputs": ["done"]})


def operator_cases(server: Server) -> Iterator[Case]:
    """Each operator's example, with the rows of its main inputs repeated where that is still a valid call."""
    with urllib.request.urlopen(f"{server.url}/v1/ops") as reply:
        ops = json.load(reply)["ops"]
    for op in ops:
        inputs, args = op["example"].get("inputs", {}), op["example"].get("args", {})
        for grown in (set(inputs), {"x", "x0", "condition"}, {"indices"}, set()):
            request = repeated_step(op["name"], {k: _tile(v) if k in grown else v for k, v in inputs.items()}, args)
            try:
                post(server, request)
            except BenchError:
                continue
            yield op["name"], partial(replace, request), 1
            break


def _tile(tensor: Any) -> Any:
    if isinstance(tensor, dict) and tensor.keys() <= {"dtype", "data"}:
        return tensor | {"data": _tile(tensor["data"])}
    return tensor * (ROWS // len(tensor)) if isinstance(tensor, list) and tensor else tensor


def run(settings: Settings, other_build: Path) -> Iterator[Result]:
    # Cores of a shared machine differ in speed, and a process tends to stay on one.
    serve = partial(tensord.serve, cpus=[max(os.sched_getaffinity(0))], pipelines=RELEASED_PIPELINES)
    with serve(settings) as ours, serve(replace(settings, build_dir=other_build)) as theirs:
        for name, make_request, connections in [*REQUESTS, *operator_cases(theirs)]:
            if settings.only not in name:
                continue
            request = make_request()
            if post(ours, request) != post(theirs, request):
                raise BenchError(f"{name}: the two builds answer differently")
            send = partial(cost, request=request, connections=connections)
            costs = interleave({"this": partial(send, ours), "other": partial(send, theirs)}, settings.rounds)
            this, other = ([sample.cpu for sample in costs[build]] for build in ("this", "other"))
            ratio = Figure("CPU over the other build", Spread.of(ratios(this, other)), at_most=NOISE)
            yield Result(name, [ratio, microseconds("CPU", this)])
