"""/metrics on a server that has no room for anything else."""

import pytest

from tests.support.metrics import scrape
from tests.support.pipelines import write_pipeline
from tests.support.server import wait_until
from tests.support.stress import (
    LONG_DRAIN,
    PATH,
    SMALL,
    SMALL_BODY,
    answered,
    assert_busy,
    has_read_everything,
    occupy_a_worker,
    post,
    stop_at_once,
)

pytestmark = pytest.mark.threaded

PIPELINES = 100


@pytest.fixture
def start_busy_server(start_server, tmp_path):
    """Its metrics are many pieces long."""

    def start(*flags):
        for i in range(PIPELINES):
            write_pipeline(tmp_path, f"p{i}", inputs={"x": {"dtype": "int8"}}, steps=[], outputs=["x"])
        server = start_server("--pipelines", tmp_path, "--loops", "1", *flags)
        for i in range(PIPELINES):
            server.post(f"/v1/pipelines/p{i}", {"inputs": {"x": [1]}}).ok()
        return server

    return start


def scrape_whole(server):
    text, value = scrape(server)
    assert text.count('tensord_queue_wait_seconds_count{kind="pipeline"') == PIPELINES
    return value


def test_when_the_queue_is_full(start_busy_server, connect):
    server = start_busy_server("--workers", "1", "--max-queue", "1", "--inline-bytes", "0", *LONG_DRAIN)
    running = connect(server)
    occupy_a_worker(server, running)
    waiting = connect(server, SMALL)
    wait_until(lambda: scrape_whole(server)["tensord_queued_requests"] == 1, "the queue is full")
    assert_busy(server.post(PATH, SMALL_BODY), "--max-queue")
    scrape_whole(server)
    assert not answered([running, waiting])
    stop_at_once(server)


def test_when_memory_is_full(start_busy_server, connect):
    server = start_busy_server("--max-memory", "1MiB")
    for _ in range(64):
        connect(server, post(bytes(20_000))[:-1])
    wait_until(lambda: has_read_everything(server), "the uploads are held")
    value = scrape_whole(server)
    assert value["tensord_memory_limit_bytes"] - value["tensord_memory_in_use_bytes"] < 48 << 10


def test_head_has_no_body(start_server, tmp_path):
    for number in range(PIPELINES):
        write_pipeline(tmp_path, f"p{number}", inputs={"x": {"dtype": "int8"}}, steps=[], outputs=["x"])
    server = start_server("--pipelines", tmp_path)
    for number in range(PIPELINES):
        server.post(f"/v1/pipelines/p{number}", b'{"x":1}').ok()
    assert server.get("/metrics").headers["Transfer-Encoding"] == "chunked"
    with server.socket() as connection:
        connection.sendall(b"HEAD /metrics HTTP/1.1\r\nHost: x\r\n\r\n")
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert (head.split()[1], body) == (b"200", b"")
