"""Server CPU per request against FastAPI, and the wall time of a large request against a bare socket echo."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

from bench.report import Figure, Result, microseconds
from bench.rounds import Spread, interleave, ratios
from bench.service import tensord, workloads
from bench.service.answers import answer, check_same
from bench.service.client import SAFETENSORS, Request, cost, post, series
from bench.service.process import Server, free_port, serving
from bench.service.saved_requests import save_request
from bench.service.workloads import SMALL_CONNECTIONS
from bench.settings import BenchError, Settings

PACKAGES = ("fastapi", "uvicorn", "uvloop", "httptools", "orjson", "numpy", "safetensors")
RAISED_THRESHOLDS = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}


@dataclass(frozen=True)
class Case:
    name: str
    request: Callable[[], Request]
    least_speedup: float
    connections: int = 1


CASES = [
    Case("2x3 JSON Transpose", lambda: workloads.SMALL_REQUEST, 6, SMALL_CONNECTIONS),
    Case("LengthsPad of 256 histories", partial(workloads.lengths_pad, 256), 5),
    Case("250x260 JSON Transpose", partial(workloads.json_transpose, 250, 260), 4.5),
    Case("4 MiB safetensors Transpose", partial(workloads.binary_transpose, 1024, 1024), 6),
    Case("Criteo, batch of 1", partial(workloads.criteo, 1), 6, SMALL_CONNECTIONS),
    Case("Criteo, batch of 512", partial(workloads.criteo, 512), 2.5),
    Case("DIN, batch of 1", partial(workloads.din, 1), 6, SMALL_CONNECTIONS),
    Case("DIN, batch of 512", partial(workloads.din, 512), 8),
]


def serve_fastapi(
    variables: Mapping[str, str] | None = None, app: str = "fastapi_app"
) -> AbstractContextManager[Server]:
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", f"bench.peers.{app}:app", "--host=127.0.0.1", f"--port={port}"]
    command += ["--loop=uvloop", "--http=httptools", "--no-access-log", "--no-proxy-headers", "--no-server-header"]
    return serving("FastAPI", command, port, "/healthz", variables)


def serve_echo() -> AbstractContextManager[Server]:
    port = free_port()
    return serving("the echo", [sys.executable, "-m", "bench.peers.echo", str(port)], port, "/")


def compare(name: str, ours: list[float], theirs: list[float], least_speedup: float) -> Result:
    figures = [
        Figure("speed over FastAPI", Spread.of(ratios(theirs, ours)), at_least=least_speedup),
        microseconds("tensord CPU", ours),
        microseconds("FastAPI CPU", theirs),
    ]
    return Result(name, figures, {"versions": {package: version(package) for package in PACKAGES}})


def measure(case: Case, settings: Settings) -> Iterator[Result]:
    request = case.request()
    save_request(settings, case.name, request)
    is_bulk = request.content_type == SAFETENSORS
    # New servers for each case, since glibc moves its thresholds with what it has seen.
    with ExitStack() as stack:
        servers = {"tensord": stack.enter_context(tensord.serve(settings))}
        servers["FastAPI"] = stack.enter_context(serve_fastapi())
        if is_bulk:
            servers["tuned FastAPI"] = stack.enter_context(serve_fastapi(RAISED_THRESHOLDS))
        ours = answer(servers["tensord"], request)
        for peer in servers.keys() - {"tensord"}:
            check_same(case.name, peer, answer(servers[peer], request), ours)
        if is_bulk:
            servers["echo"] = stack.enter_context(serve_echo())
            if post(servers["echo"], request) != request.body:
                raise BenchError("the echo changed the body")
        for server in servers.values():
            series(server, request)
        contenders = {name: partial(cost, server, request, case.connections) for name, server in servers.items()}
        costs = interleave(contenders, settings.rounds)

    cpu = {name: [sample.cpu for sample in samples] for name, samples in costs.items()}
    yield compare(case.name, cpu["tensord"], cpu["FastAPI"], case.least_speedup)
    if is_bulk:
        yield compare(f"{case.name}, malloc thresholds raised", cpu["tensord"], cpu["tuned FastAPI"], 2.5)
        wall, echo = ([sample.wall for sample in costs[name]] for name in ("tensord", "echo"))
        over_echo = Figure("speed over the echo", Spread.of(ratios(echo, wall)), at_least=0.67)
        yield Result(case.name, [over_echo, microseconds("tensord wall", wall), microseconds("echo wall", echo)])


def run(settings: Settings) -> Iterator[Result]:
    for case in CASES:
        if settings.only in case.name:
            yield from measure(case, settings)
