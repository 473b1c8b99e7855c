"""Successes a second when far more clients upload than --max-memory can hold, against a few that fit."""

import io
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection

import numpy as np

from bench.report import Figure, Result
from bench.rounds import Spread, interleave, ratios
from bench.service import tensord
from bench.service.client import REPLY_SECONDS
from bench.settings import BenchError, Settings

NAME = "Uploads of 32 MiB at --max-memory 256MiB"
SHAPE = (32, 1 << 20)
FEW, MANY = 4, 64
SECONDS = 3


def _upload_until(port: int, body: bytes, end: float) -> int:
    """Counts the successes. After a 503 it tries again at once."""
    successes = 0
    with closing(HTTPConnection("127.0.0.1", port, REPLY_SECONDS)) as connection:
        while time.perf_counter() < end:
            connection.request("POST", "/v1/ops/Shape", body)
            reply = connection.getresponse()
            answer = reply.read()
            if reply.status == 200 and tuple(np.load(io.BytesIO(answer))) == SHAPE:
                successes += 1
            elif reply.status != 503:
                raise BenchError(f"Shape answered {reply.status}: {answer[:500]!r}")
    return successes


def _successes_a_second(settings: Settings, body: bytes, clients: int) -> float:
    """Up to the last reply, so that every upload that was begun is both timed and counted."""
    with tensord.serve(settings, "--max-memory", "256MiB") as server, ThreadPoolExecutor(clients) as pool:
        start = time.perf_counter()
        uploaders = [pool.submit(_upload_until, server.port, body, start + SECONDS) for _ in range(clients)]
        return sum(uploader.result() for uploader in uploaders) / (time.perf_counter() - start)


def run(settings: Settings) -> Iterator[Result]:
    if settings.only not in NAME:
        return
    file = io.BytesIO()
    np.save(file, np.zeros(SHAPE, np.uint8))
    measure = partial(_successes_a_second, settings, file.getvalue())
    rates = interleave({"few": partial(measure, FEW), "many": partial(measure, MANY)}, settings.rounds)
    figures = [
        Figure(f"{MANY} clients over {FEW}", Spread.of(ratios(rates["many"], rates["few"])), at_least=0.5),
        Figure(f"{FEW} clients", Spread.of(rates["few"]), unit="/s"),
        Figure(f"{MANY} clients", Spread.of(rates["many"]), unit="/s"),
    ]
    yield Result(NAME, figures, rates)
