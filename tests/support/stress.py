"""Requests of a known cost, and what can be seen of a server from outside."""

import contextlib
import json
import os
import re
import select
import signal
from pathlib import Path

import pytest

from tests.support.clients import post_head
from tests.support.program import BINARY
from tests.support.server import wait_until

MIB = 1 << 20
PATH = "/v1/ops/Transpose"
SMALL_BODY = b'{"inputs": {"x": [[1, 2]]}}'
LONG_DRAIN = ["--drain-seconds", "600"]
HEALTH_CHECK = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"

measures_memory = pytest.mark.skipif(
    BINARY.exists() and re.search(rb"__[at]san_init", BINARY.read_bytes()) is not None,
    reason="a sanitizer's own memory is resident too",
)


def post(body, path=PATH):
    return post_head(path, f"Content-Length: {len(body)}") + body


def long_pipeline(steps):
    """Each step takes two million logarithms, and the reply is a few bytes."""
    first = {"op": "Expand", "inputs": ["x"], "args": {"shape": [2_000_000]}, "outputs": ["v0"]}
    chain = [{"op": "Log", "inputs": [f"v{i}"], "outputs": [f"v{i + 1}"]} for i in range(steps)]
    last = {"op": "Shape", "inputs": [f"v{steps}"], "outputs": ["output"]}
    body = {"inputs": {"x": [0.5]}, "steps": [first, *chain, last], "outputs": ["output"]}
    return post(json.dumps(body).encode(), "/v1/run")


SMALL = post(SMALL_BODY)
ENDLESS = long_pipeline(9900)
ENDLESS_BODY = ENDLESS.partition(b"\r\n\r\n")[2]


def cpu_seconds(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_bytes(server, field="VmRSS"):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) << 10


def has_read_everything(server):
    """No byte is on its way to the server, and no connection waits to be accepted."""
    port = f":{server.address[1]:04X}"
    for line in Path("/proc/net/tcp").read_text().splitlines()[1:]:
        _, local, remote, _, queues, *_ = line.split()
        unsent, unread = (int(size, 16) for size in queues.split(":"))
        if (local.endswith(port) and unread) or (remote.endswith(port) and unsent):
            return False
    return True


def answered(connections, seconds=0):
    """Those with a reply or a close to read."""
    poll = select.poll()
    for connection in connections:
        poll.register(connection, select.POLLIN)
    ready = dict(poll.poll(seconds * 1000))
    return [connection for connection in connections if connection.fileno() in ready]


def read_to_end(connection):
    received = bytearray()
    with contextlib.suppress(ConnectionResetError):
        while piece := connection.recv(MIB):
            received += piece
    return bytes(received)


def occupy_a_worker(server, connection, request=ENDLESS):
    before = cpu_seconds(server)
    connection.sendall(request)

    def is_running():
        assert not answered([connection]), "the job has ended"
        return has_read_everything(server) and cpu_seconds(server) > before + 0.15

    wait_until(is_running, "the job is running")


def start_draining(server):
    server.process.terminate()
    wait_until(lambda: "draining" in server.log_so_far(), "the signal is handled")


def stop_at_once(server):
    """For a server with LONG_DRAIN: otherwise a loop may end first, which ThreadSanitizer calls a leaked thread."""
    start_draining(server)
    server.process.terminate()
    server.expect_clean_exit(128 + signal.SIGTERM)


def assert_busy(reply, option):
    reply.refused(503, mentions=option)
    assert int(reply.headers["Retry-After"]) >= 1
