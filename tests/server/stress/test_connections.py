"""Many connections, and ones that end badly."""

import resource
import socket

import pytest

from tests.support.clients import post_head, read_reply
from tests.support.server import wait_until
from tests.support.stress import (
    HEALTH_CHECK,
    PATH,
    SMALL,
    SMALL_BODY,
    answered,
    has_read_everything,
    measures_memory,
    resident_bytes,
)

pytestmark = pytest.mark.threaded

CROWD = 2000
LONG_IDLE = ["--idle-timeout", "600"]


@pytest.fixture(autouse=True)
def _many_files():
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(before[0], CROWD + 200), before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, before)


def test_past_max_connections_a_client_waits_for_a_place(start_server, connect):
    server = start_server("--max-connections", "4", "--loops", "2")
    admitted = [connect(server, HEALTH_CHECK) for _ in range(4)]
    for connection in admitted:
        read_reply(connection).ok()
    first, second = connect(server, SMALL), connect(server, SMALL)
    assert not answered([first, second], 0.3)
    admitted[0].close()
    read_reply(first).ok()
    assert not answered([second], 0.2)
    first.close()
    read_reply(second).ok()


def test_a_crowd_of_idle_and_dripping_connections_stops_nobody(start_server, connect):
    server = start_server(*LONG_IDLE)
    starts = [b"", SMALL[:5], SMALL[:40], SMALL[:-10]]
    crowd = {connect(server, start): len(start) for start in starts * (CROWD // len(starts))}
    for _ in range(3):
        for connection, sent in crowd.items():
            if sent:
                crowd[connection] += connection.send(SMALL[sent : sent + 1])
        server.post(PATH, SMALL_BODY).ok()
        server.get("/healthz").ok()
    assert not answered(crowd)
    for connection, sent in crowd.items():
        connection.sendall(SMALL[sent:])
        read_reply(connection).ok()


@measures_memory
def test_a_kept_connection_costs_under_48_kib(start_server, connect, record_property):
    server = start_server(*LONG_IDLE)
    server.post(PATH, SMALL_BODY).ok()
    idle = resident_bytes(server)
    for _ in range(CROWD):
        read_reply(connect(server, SMALL)).ok()
    each = (resident_bytes(server) - idle) // CROWD
    record_property("bytes a connection", each)
    assert each < 48 << 10


@pytest.mark.parametrize("ending", [socket.socket.close, lambda it: it.shutdown(socket.SHUT_WR)], ids=["close", "half"])
def test_half_sent_requests_that_end_are_reaped_before_any_timeout(start_server, connect, ending):
    server = start_server(*LONG_IDLE)
    idle_descriptors = server.descriptor_count()
    chunk = post_head(PATH, "Transfer-Encoding: chunked") + b"ff\r\n["
    for sent in [b"", SMALL[:5], SMALL[:40], SMALL[:-1], SMALL + SMALL[:5], SMALL + SMALL[:-1], chunk] * 20:
        ending(connect(server, sent))
    wait_until(lambda: has_read_everything(server), "all are accepted")
    wait_until(lambda: server.descriptor_count() <= idle_descriptors, "all are closed")
