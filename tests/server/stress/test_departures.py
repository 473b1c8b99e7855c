"""Clients that leave before their reply, and clients that only shut their sending side."""

import socket
import struct

import pytest

from tests.support.clients import read_reply
from tests.support.metrics import scrape
from tests.support.server import wait_until
from tests.support.stress import (
    ENDLESS,
    LONG_DRAIN,
    PATH,
    SMALL,
    SMALL_BODY,
    assert_busy,
    long_pipeline,
    occupy_a_worker,
    stop_at_once,
)
from tests.support.timeouts import given_enough_time, within

pytestmark = pytest.mark.threaded

ONE_WORKER = ["--workers", "1", "--inline-bytes", "0"]


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def metric(server, name, label=""):
    return sum(value for key, value in scrape(server)[1].items() if key.startswith(f"tensord_{name}") and label in key)


@pytest.mark.parametrize("leave", [socket.socket.close, reset], ids=["close", "reset"])
def test_jobs_end_when_their_clients_leave(start_server, connect, leave):
    server = start_server(*ONE_WORKER, "--max-queue", "3")
    running = connect(server)
    occupy_a_worker(server, running)
    waiting = [connect(server, ENDLESS) for _ in range(3)]
    wait_until(lambda: metric(server, "queued_requests") == 3, "the queue is full")
    for connection in waiting:
        leave(connection)
    wait_until(lambda: metric(server, "queued_requests") == 0, "the places are given up")

    leave(running)
    server.post(PATH, SMALL_BODY).ok()
    wait_until(lambda: metric(server, "requests_total", 'status="499"') == 4, "all are counted as having left")
    assert metric(server, "refusals_total") == 0


@pytest.mark.parametrize("request_bytes", [SMALL, long_pipeline(60)], ids=["short", "long"])
def test_a_half_closed_client_gets_the_reply_of_a_job_that_need_not_wait(start_server, connect, request_bytes):
    server = start_server(*ONE_WORKER)
    connection = connect(server, request_bytes)
    connection.shutdown(socket.SHUT_WR)
    read_reply(connection).ok()


@given_enough_time(2)
def test_a_half_closed_client_is_asked_whether_it_reads_and_its_job_goes_on(start_server, connect, timeout):
    server = start_server("--request-timeout", str(timeout))
    interim = b"HTTP/1.1 100 Continue\r\n\r\n"
    with within(timeout):
        connection = connect(server, ENDLESS)
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(len(interim), socket.MSG_PEEK) == interim
    read_reply(connection).refused(504, mentions="--request-timeout")


def test_a_half_closed_client_is_told_why_it_lost_its_place(start_server, connect):
    server = start_server(*ONE_WORKER, *LONG_DRAIN)
    occupy_a_worker(server, connect(server))
    connection = connect(server, SMALL)
    connection.shutdown(socket.SHUT_WR)
    assert_busy(read_reply(connection), "closed its side")
    stop_at_once(server)
