"""Requests to a server: one to see its answer, or many to see their cost."""

import json
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.service.process import Server, on_cpus
from bench.service.wire import Wire
from bench.settings import BenchError

REPLY_SECONDS = 60
LOAD_SECONDS = 1
SERIES_SECONDS = 0.25
JSON, SAFETENSORS = "application/json", "application/x-safetensors"
ARROW = "application/vnd.apache.arrow.stream"

WRK_SCRIPT = """
wrk.method = "POST"
wrk.headers["Content-Type"] = "{content_type}"
wrk.body = io.open("body", "rb"):read("*a")
function done(summary, latency)
    local e = summary.errors
    print(e.connect + e.read + e.write + e.status + e.timeout, summary.requests, summary.duration,
          latency:percentile(50), latency:percentile(99))
end
"""


@dataclass(frozen=True)
class Request:
    path: str
    content_type: str
    body: bytes

    @staticmethod
    def of_json(path: str, document: object) -> "Request":
        return Request(path, JSON, json.dumps(document, separators=(",", ":")).encode())


@dataclass(frozen=True)
class Cost:
    """Seconds a request."""

    cpu: float
    wall: float


@dataclass(frozen=True)
class Load:
    cost: Cost
    p50: float
    p99: float


@contextmanager
def connect(server: Server, request: Request) -> Iterator[Callable[[], memoryview]]:
    """Gives a function that sends the request and returns the reply's body."""
    wire = Wire()
    head = f"POST {request.path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {request.content_type}"

    def exchange() -> memoryview:
        wire.send(connection, head, request.body)
        reply_head, body = wire.receive(connection)
        if not reply_head.startswith("HTTP/1.1 200"):
            raise BenchError(f"{server.url}{request.path} answered {reply_head.splitlines()[0]}: {bytes(body[:500])!r}")
        return body

    try:
        with socket.create_connection(("127.0.0.1", server.port), REPLY_SECONDS) as connection:
            yield exchange
    except OSError as error:
        raise BenchError(f"{server.url}{request.path}: {error}") from error


def post(server: Server, request: Request) -> bytes:
    with connect(server, request) as exchange:
        return bytes(exchange())


def series(server: Server, request: Request, seconds: float = SERIES_SECONDS) -> Cost:
    """One request after another, each to its end: wrk would leave the last one charged but not counted."""
    with connect(server, request) as exchange:
        exchange()
        count, cpu, start = 0, server.cpu_seconds(), time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds:
            exchange()
            count += 1
        return Cost((server.cpu_seconds() - cpu) / count, elapsed / count)


def load(server: Server, request: Request, connections: int, cpus: Sequence[int] = ()) -> Load:
    """With `cpus`, wrk stays on those and has a thread for each."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "body").write_bytes(request.body)
        Path(directory, "post.lua").write_text(WRK_SCRIPT.format(content_type=request.content_type))
        options = [f"-t{len(cpus) or 1}", f"-c{connections}", f"-d{LOAD_SECONDS}s", "-s", "post.lua"]
        command = on_cpus(cpus, ["wrk", *options, server.url + request.path])
        before = server.cpu_seconds()
        report = subprocess.run(command, cwd=directory, check=True, stdout=subprocess.PIPE, text=True).stdout
        spent = server.cpu_seconds() - before
    errors, count, microseconds, p50, p99 = map(float, report.splitlines()[-1].split())
    if errors or not count:
        raise BenchError(f"requests failed under load:\n{report}")
    return Load(Cost(spent / count, microseconds / 1e6 / count), p50 / 1e6, p99 / 1e6)


def cost(server: Server, request: Request, connections: int) -> Cost:
    return series(server, request) if connections == 1 else load(server, request, connections).cost
