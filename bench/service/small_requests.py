"""Server CPU for a tiny JSON request, against nginx sending the same reply from its configuration."""

import json
import os
from collections.abc import Iterator
from functools import partial

import numpy as np

from bench.report import Figure, Result
from bench.rounds import Spread, interleave, ratios
from bench.service import nginx, tensord
from bench.service.client import Request, cpu_seconds_per_request, post
from bench.settings import BenchError, Settings

CONNECTIONS = 32
MATRIX = [[1, 2, 3], [4, 5, 6]]
REQUEST = Request("/v1/run", "application/json", json.dumps({"op": "Transpose", "inputs": {"x": MATRIX}}).encode())


def measure(settings: Settings, loops: int) -> Result:
    with tensord.serve(settings, "--loops", str(loops)) as ours:
        reply = post(ours, REQUEST)
        if json.loads(reply)["outputs"]["output"]["data"] != np.transpose(MATRIX).tolist():
            raise BenchError(f"tensord's answer differs from NumPy's: {reply.decode()}")
        with nginx.serve(reply.decode(), workers=loops) as limit:
            if post(limit, REQUEST) != reply:
                raise BenchError("nginx's reply differs from tensord's")
            load = partial(cpu_seconds_per_request, request=REQUEST, connections=CONNECTIONS)
            seconds = interleave({"tensord": partial(load, ours), "nginx": partial(load, limit)}, settings.rounds)
    figures = [Figure("CPU over nginx", Spread.of(ratios(seconds["tensord"], seconds["nginx"])), at_most=2)]
    figures += [Figure(name, Spread.of([s * 1e6 for s in samples]), unit=" us") for name, samples in seconds.items()]
    return Result(f"2x3 JSON Transpose, {CONNECTIONS} connections, --loops {loops}", figures, {"seconds": seconds})


def run(settings: Settings) -> Iterator[Result]:
    for loops in sorted({1, min(2, len(os.sched_getaffinity(0)))}):
        yield measure(settings, loops)
