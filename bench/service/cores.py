"""Small requests on one core and on two, and beside large ones; and what an idle server costs."""

import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from bench.report import Figure, Result, microseconds
from bench.rounds import Spread, interleave, ratios
from bench.service import tensord, workloads
from bench.service.answers import answer, check_same
from bench.service.client import Load, Request, connect, load
from bench.service.process import Server
from bench.service.workloads import SMALL_CONNECTIONS, SMALL_MATRIX, SMALL_REQUEST
from bench.settings import Settings

LATENCY_CONNECTIONS = 4
LARGE_SHAPE = (4096, 4096)


def check_small(case: str, server: Server) -> None:
    check_same(case, "NumPy", {"output": np.transpose(SMALL_MATRIX)}, answer(server, SMALL_REQUEST))


def throughput(case: str, settings: Settings) -> Iterator[Result]:
    """The client shares the server's cores: a machine with two has none to spare."""
    cpus = sorted(os.sched_getaffinity(0))[:2]
    if len(cpus) < 2:
        yield Result(case, [], note="did not run: this machine has one CPU")
        return

    def rate(allowed: list[int], loops: int) -> float:
        with tensord.serve(settings, "--loops", str(loops), cpus=allowed) as server:
            check_small(case, server)
            return 1 / load(server, SMALL_REQUEST, SMALL_CONNECTIONS, allowed).cost.wall

    layouts = {"one core": (cpus[:1], 1), "two cores, one loop": (cpus, 1), "two cores": (cpus, 2)}
    rates = interleave({name: partial(rate, *layout) for name, layout in layouts.items()}, settings.rounds)
    for name, samples in rates.items():
        figures = [Figure("requests a second", Spread.of(samples), unit="")]
        if name != "one core":
            figures.append(Figure("over one core", Spread.of(ratios(samples, rates["one core"]))))
        yield Result(f"{case}, {name}", figures)


def load_beside(server: Server, large: Request) -> Load:
    done = threading.Event()
    with connect(server, large) as exchange, ThreadPoolExecutor(1) as background:

        def repeat() -> None:
            while not done.is_set():
                exchange()

        exchange()
        sender = background.submit(repeat)
        try:
            return load(server, SMALL_REQUEST, LATENCY_CONNECTIONS)
        finally:
            done.set()
            sender.result()


def latency(case: str, settings: Settings) -> Iterator[Result]:
    large = workloads.binary_transpose(*LARGE_SHAPE)
    with tensord.serve(settings) as server:
        check_small(case, server)
        check_same(case, "NumPy", {"output": workloads.matrix(*LARGE_SHAPE).T}, answer(server, large))
        contenders = {
            "alone": partial(load, server, SMALL_REQUEST, LATENCY_CONNECTIONS),
            "beside 64 MiB requests": partial(load_beside, server, large),
        }
        loads = interleave(contenders, settings.rounds)
    for name, samples in loads.items():
        figures = [microseconds("p50", [s.p50 for s in samples]), microseconds("p99", [s.p99 for s in samples])]
        yield Result(f"{case} {name}", figures)


def start_up(case: str, settings: Settings) -> Iterator[Result]:
    milliseconds, megabytes = [], []
    for _ in range(settings.rounds):
        start = time.perf_counter()
        with tensord.serve(settings) as server:
            milliseconds.append((time.perf_counter() - start) * 1e3)
            megabytes.append(server.resident_bytes() / 1e6)
    memory = Figure("idle memory", Spread.of(megabytes), unit=" MB", at_most=10)
    yield Result(case, [memory, Figure("time to ready", Spread.of(milliseconds), unit=" ms")])


CASES = {"Throughput": throughput, "Latency": latency, "Start-up with the shipped pipelines": start_up}


def run(settings: Settings) -> Iterator[Result]:
    for case, measure in CASES.items():
        if settings.only in case:
            yield from measure(case, settings)
