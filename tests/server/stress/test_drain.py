"""SIGTERM, as a load balancer sees it."""

import signal

import pytest

from tests.support.clients import read_reply
from tests.support.formats import output_of
from tests.support.server import wait_until
from tests.support.stress import (
    HEALTH_CHECK,
    LONG_DRAIN,
    PATH,
    SMALL,
    SMALL_BODY,
    answered,
    has_read_everything,
    long_pipeline,
    occupy_a_worker,
    read_to_end,
    start_draining,
    stop_at_once,
)

pytestmark = pytest.mark.threaded


def refuses_connections(server):
    try:
        server.socket().close()
    except ConnectionError:
        return True
    return False


def test_a_draining_server_is_not_ready_but_serves_and_closes(start_server, connect):
    server = start_server(*LONG_DRAIN)
    server.get("/readyz").ok()
    kept = connect(server, HEALTH_CHECK)
    assert read_reply(kept).headers["Connection"] != "close"
    start_draining(server)

    assert server.get("/readyz").status == 503
    server.get("/healthz").ok()
    assert server.post(PATH, SMALL_BODY).ok().headers["Connection"] == "close"
    kept.sendall(SMALL)
    assert read_reply(kept).ok().headers["Connection"] == "close"
    assert read_to_end(kept) == b""

    server.process.send_signal(signal.SIGINT)
    server.expect_clean_exit(128 + signal.SIGINT)


def test_running_queued_and_uploading_requests_finish(start_server, connect):
    server = start_server("--workers", "1", "--inline-bytes", "0", "--drain-seconds", "0.05")
    running, queued = connect(server, long_pipeline(12)), connect(server, long_pipeline(3))
    uploading = [connect(server, SMALL[:sent]) for sent in (5, 40, len(SMALL) - 1)]
    wait_until(lambda: has_read_everything(server), "the requests are read")
    start_draining(server)
    wait_until(lambda: refuses_connections(server), "the port is closed")
    assert not answered(uploading, 0.3)

    for connection, sent in zip(uploading, (5, 40, len(SMALL) - 1), strict=True):
        connection.sendall(SMALL[sent:])
        reply = read_reply(connection)
        assert (output_of(reply).tolist(), reply.headers["Connection"]) == ([[1], [2]], "close")
    for connection in (running, queued):
        assert output_of(read_reply(connection)).tolist() == [2_000_000]
    server.expect_clean_exit()


def test_a_stalled_client_delays_the_exit_only_until_its_deadline(start_server, connect):
    server = start_server("--request-timeout", "1")
    stalled = connect(server, SMALL[:-1])
    wait_until(lambda: has_read_everything(server), "it is accepted")
    server.stop()
    read_reply(stalled).refused(408)


def test_a_second_signal_does_not_wait_for_work(start_server, connect):
    server = start_server(*LONG_DRAIN)
    running = connect(server)
    occupy_a_worker(server, running)
    stop_at_once(server)
    assert read_to_end(running) == b""
