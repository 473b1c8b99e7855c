"""Server CPU for a tiny JSON request, against nginx sending the same reply from its configuration."""

import json
import os
from collections.abc import Iterator
from functools import partial

import numpy as np

from bench.report import Figure, Result, microseconds
from bench.rounds import Spread, interleave, ratios
from bench.service import nginx, tensord
from bench.service.client import load, post
from bench.service.workloads import SMALL_CONNECTIONS, SMALL_MATRIX, SMALL_REQUEST
from bench.settings import BenchError, Settings


def measure(case: str, settings: Settings, loops: int) -> Result:
    with tensord.serve(settings, "--loops", str(loops)) as ours:
        reply = post(ours, SMALL_REQUEST)
        if json.loads(reply)["outputs"]["output"]["data"] != np.transpose(SMALL_MATRIX).tolist():
            raise BenchError(f"tensord's answer differs from NumPy's: {reply.decode()}")
        with nginx.serve(reply.decode(), workers=loops) as limit:
            if post(limit, SMALL_REQUEST) != reply:
                raise BenchError("nginx's reply differs from tensord's")
            send = partial(load, request=SMALL_REQUEST, connections=SMALL_CONNECTIONS)
            loads = interleave({"tensord": partial(send, ours), "nginx": partial(send, limit)}, settings.rounds)
    seconds = {name: [sample.cost.cpu for sample in samples] for name, samples in loads.items()}
    figures = [Figure("speed over nginx", Spread.of(ratios(seconds["nginx"], seconds["tensord"])), at_least=0.67)]
    figures += [microseconds(f"{name} CPU", samples) for name, samples in seconds.items()]
    return Result(case, figures, {"seconds": seconds})


def run(settings: Settings) -> Iterator[Result]:
    for loops in sorted({1, min(2, len(os.sched_getaffinity(0)))}):
        if settings.only in (name := f"2x3 JSON Transpose, --loops {loops}"):
            yield measure(name, settings, loops)
