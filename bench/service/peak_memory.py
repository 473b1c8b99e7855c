"""The server's peak resident memory for one large binary request, against the bytes it must hold at once."""

from collections.abc import Iterator

import numpy as np
import safetensors.numpy

from bench.report import Figure, Result
from bench.rounds import Spread
from bench.service import tensord
from bench.service.client import Request, post
from bench.settings import BenchError, Settings

NAME = "200 MB safetensors Transpose"
SHAPE = (5000, 10000)


def run(settings: Settings) -> Iterator[Result]:
    if settings.only not in NAME:
        return
    x = np.random.default_rng(0).random(SHAPE, np.float32)
    request = Request("/v1/ops/Transpose", "application/x-safetensors", safetensors.numpy.save({"x": x}))
    peaks = []
    for _ in range(settings.rounds):
        with tensord.serve(settings) as server:
            reply = post(server, request)
            peaks.append(server.peak_resident_bytes())
        if not np.array_equal(safetensors.numpy.load(reply)["output"], x.T):
            raise BenchError("tensord's answer differs from NumPy's")
    needed = len(request.body) + x.nbytes
    figures = [
        Figure("peak over body + result", Spread.of([peak / needed for peak in peaks]), at_most=1.2),
        Figure("peak", Spread.of([peak / 1e6 for peak in peaks]), unit=" MB"),
    ]
    yield Result(NAME, figures, {"peak_bytes": peaks})
