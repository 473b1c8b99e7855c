"""--request-timeout and --idle-timeout."""

import contextlib
import json
import re
import socket
import time

import numpy as np
import pytest

from tests.support.clients import post_head, read_reply
from tests.support.formats import to_npy
from tests.support.metrics import scrape
from tests.support.program import PATIENCE
from tests.support.server import wait_until
from tests.support.stress import (
    ENDLESS_BODY,
    HEALTH_CHECK,
    MIB,
    PATH,
    SMALL,
    answered,
    cpu_seconds,
    has_read_everything,
    occupy_a_worker,
    read_to_end,
)
from tests.support.timeouts import assert_runs_out_of_time, given_enough_time, within

pytestmark = pytest.mark.threaded

# What is sent at once, before a byte at a time follows.
DRIPS = {
    "first line": b"GET /",
    "headers": post_head(PATH)[:-2] + b"A: ",
    "body": post_head(PATH, "Content-Length: 100000"),
    "refused body": post_head("/nowhere", "Content-Length: 10000"),
    "chunk": post_head(PATH, "Transfer-Encoding: chunked") + b"ffff\r\n",
}


@pytest.mark.parametrize("reused", [False, True], ids=["fresh", "reused"])
@given_enough_time(1)
def test_slow_senders_are_answered_at_the_deadline(start_server, connect, reused, timeout):
    server = start_server("--request-timeout", str(timeout))
    with within(timeout):
        dripping = {connect(server, HEALTH_CHECK * reused): case for case in DRIPS}
        for connection in dripping if reused else []:
            read_reply(connection).ok()
    began = time.monotonic()
    with within(timeout):
        for connection, case in dripping.items():
            connection.sendall(DRIPS[case])
        wait_until(lambda: has_read_everything(server), "the starts are read")

    while dripping:
        assert time.monotonic() < began + PATIENCE, list(dripping.values())
        for connection in answered(dripping, 0.05):
            assert time.monotonic() - began > 0.9 * timeout
            reply = read_reply(connection)
            reply.refused(404 if dripping.pop(connection) == "refused body" else 408)
            assert reply.headers["Connection"] == "close"
            assert read_to_end(connection) == b""
        for connection in dripping:
            with contextlib.suppress(ConnectionError):
                connection.sendall(b"a")


@given_enough_time(6)
def test_a_refused_upload_has_the_whole_timeout_to_end(start_server, connect, timeout):
    """Most clients read nothing until they have sent everything, so an early reset would lose them the reply."""
    server = start_server("--request-timeout", str(timeout), "--max-body-bytes", "1MiB")
    began = time.monotonic()
    with within(timeout):
        connection = connect(server, post_head(PATH, f"Content-Length: {2 * MIB}"))
        read_reply(connection).refused(413)

    def is_reset():
        try:
            connection.sendall(b"a")
        except ConnectionError:
            return True
        return False

    wait_until(is_reset, "the sender is dropped")
    assert time.monotonic() - began > timeout - 0.2


@given_enough_time(2)
def test_a_slow_reader_is_dropped_and_its_memory_freed(start_server, timeout):
    server = start_server("--request-timeout", str(timeout), "--max-memory", "48MiB")
    idle_descriptors = server.descriptor_count()
    body = {"inputs": [[[1]]], "args": {"target_length": 4 * MIB}}
    with server.connection() as connection:
        connection.connect()
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
        with within(timeout):
            connection.request("POST", "/v1/ops/LengthsPad", json.dumps(body), {"Accept": "application/x-npy"})
            assert connection.sock.recv(12) == b"HTTP/1.1 200"

        def is_dropped_after_a_sip():
            with contextlib.suppress(ConnectionResetError):
                connection.sock.recv(1000)
            return server.descriptor_count() <= idle_descriptors

        wait_until(is_dropped_after_a_sip, "the reader is dropped")
        assert len(read_to_end(connection.sock)) < MIB
    with within(timeout):
        server.post(PATH, to_npy(np.zeros(17 * MIB, np.uint8))).ok()


@given_enough_time(1)
def test_idle_connections_are_closed_in_silence_and_busy_ones_kept(start_server, connect, timeout):
    server = start_server("--idle-timeout", str(timeout))
    began = time.monotonic()
    with within(timeout):
        unused, used, uploading = connect(server), connect(server, SMALL), connect(server, SMALL[:-1])
        read_reply(used).ok()
    for connection in (unused, used):
        assert connection.recv(1) == b""
        assert time.monotonic() - began > 0.9 * timeout
    assert not answered([uploading], 0.3)
    uploading.sendall(SMALL[-1:])
    read_reply(uploading).ok()


@given_enough_time(1)
def test_time_spent_idle_is_not_the_next_requests(start_server, connect, timeout):
    server = start_server("--request-timeout", str(timeout))
    with within(timeout):
        unused, used = connect(server), connect(server, SMALL)
        read_reply(used).ok()
    assert not answered([unused, used], timeout + 0.3)
    with within(0.9 * timeout):  # TCP's clock, which dates a first byte, is coarse
        for connection in (unused, used):
            connection.sendall(SMALL[:5])
        assert not answered([unused, used], 0.2)
        for connection in (unused, used):
            connection.sendall(SMALL[5:])
            read_reply(connection).ok()


@given_enough_time(2)
def test_queued_work_past_its_deadline_is_not_run(start_server, connect, timeout):
    server = start_server("--workers", "1", "--loops", "1", "--inline-bytes", "0", "--request-timeout", str(timeout))
    with within(timeout):
        # The one loop starts it first, so its time is up while the other still has the worker.
        queued = connect(server, SMALL[:-1])
        wait_until(lambda: has_read_everything(server), "the head is read")
        server.get("/healthz").ok()
        running = connect(server)
        occupy_a_worker(server, running)
        queued.sendall(SMALL[-1:])
        wait_until(lambda: answered([queued]) or scrape(server)[1]["tensord_queued_requests"], "it is in the queue")

    read_reply(queued).refused(504, mentions=["--request-timeout", "waiting for a worker"])
    read_reply(running).refused(504)
    with within(timeout):
        queued.sendall(SMALL)
        read_reply(queued).ok()


@given_enough_time(1)
def test_a_long_pipeline_stops_at_the_deadline(start_server, timeout):
    server = start_server("--workers", "1", "--request-timeout", str(timeout))
    before = cpu_seconds(server)
    assert_runs_out_of_time(server, ENDLESS_BODY)
    assert cpu_seconds(server) - before < timeout + 2
    with within(timeout):
        server.post(PATH, to_npy(np.zeros(MIB, np.uint8))).ok()  # on the one worker


@pytest.mark.parametrize("whole", [HEALTH_CHECK, SMALL], ids=["get", "post"])
@given_enough_time(0.5)
def test_a_partial_request_behind_a_whole_one_is_408(start_server, connect, whole, timeout):
    server = start_server("--request-timeout", str(timeout))
    with within(0.9 * timeout):
        partial, stray_line_end = connect(server, whole + b"GET /hea"), connect(server, whole + b"\r\n")
        read_reply(stray_line_end).ok()
        assert answered([partial], PATIENCE)
    assert re.findall(rb"HTTP/1.1 (\d+)", read_to_end(partial)) == [b"200", b"408"]
    assert not answered([stray_line_end], 0.2)


@given_enough_time(0.5)
def test_a_line_end_after_each_body_never_adds_up_to_a_request(start_server, connect, timeout):
    server = start_server("--request-timeout", str(timeout))
    connection = connect(server)
    for _ in range(5):
        with within(0.9 * timeout):
            connection.sendall(SMALL + b"\r\n")
            read_reply(connection).ok()
    assert not answered([connection], timeout + 0.3)
