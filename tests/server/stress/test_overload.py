"""More work than fits: --max-memory, --max-queue, and small requests beside large ones."""

import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tests.support.clients import post_head, read_reply
from tests.support.formats import output_of, to_npy
from tests.support.metrics import scrape
from tests.support.program import PATIENCE
from tests.support.reply import Reply
from tests.support.server import wait_until
from tests.support.stress import (
    ENDLESS,
    LONG_DRAIN,
    MIB,
    PATH,
    SMALL,
    SMALL_BODY,
    answered,
    assert_busy,
    has_read_everything,
    measures_memory,
    occupy_a_worker,
    post,
    resident_bytes,
    stop_at_once,
)

pytestmark = pytest.mark.threaded

CLIENTS = 40
FLOOD_MEMORY = 32 * MIB
FLOOD_FLAGS = ["--workers", "2", "--loops", "2", "--max-queue", "2", "--max-memory", str(FLOOD_MEMORY)]


def matrix(mebibytes):
    return to_npy(np.zeros((mebibytes, MIB), np.uint8))


def test_past_max_memory_is_503_until_the_memory_is_free(start_server, connect):
    server = start_server("--max-memory", "16MiB")
    holder = connect(server, post(matrix(7))[:-1])
    wait_until(lambda: has_read_everything(server), "the upload is held")

    assert_busy(server.post(PATH, matrix(6)), "--max-memory")
    assert_busy(read_reply(connect(server, post(matrix(12))[:-1])), "--max-memory")  # before its body has ended
    server.post(PATH, matrix(17)).refused(413)
    server.post(PATH, SMALL_BODY).ok()
    server.get("/healthz").ok()

    holder.sendall(b"\0")
    read_reply(holder).ok()
    holder.sendall(post(matrix(6)))
    read_reply(holder).ok()


def test_when_memory_is_short_an_upload_under_way_beats_a_new_one(start_server, connect):
    server = start_server("--max-memory", "64MiB")
    under_way = connect(server, post(matrix(3))[:-1])
    wait_until(lambda: has_read_everything(server), "the first upload is held")
    connect(server, post(matrix(49))[:-1])
    wait_until(lambda: has_read_everything(server), "the second upload is held")

    assert_busy(server.post(PATH, matrix(1)), "--max-memory")
    server.post(PATH, SMALL_BODY).ok()
    under_way.sendall(b"\0")
    read_reply(under_way).ok()


@pytest.mark.parametrize("mebibytes", [9, 17], ids=["result", "body"])
@pytest.mark.parametrize("framing", [bytes, lambda body: iter([body])], ids=["declared", "chunked"])
def test_what_can_never_fit_is_413(start_server, framing, mebibytes):
    start_server("--max-memory", "16MiB").post(PATH, framing(matrix(mebibytes))).refused(413)


def test_past_max_queue_is_503_while_the_queue_still_waits(start_server, connect):
    server = start_server("--workers", "1", "--max-queue", "3", "--inline-bytes", "0", *LONG_DRAIN)
    running = connect(server)
    occupy_a_worker(server, running)
    clients = [connect(server, SMALL) for _ in range(8)]
    wait_until(lambda: len(answered(clients)) >= 5, "those past the queue are refused")
    server.get("/healthz").ok()
    server.get("/readyz").ok()

    refused = answered([running, *clients])
    assert len(refused) == 5
    for connection in refused:
        assert_busy(read_reply(connection), "--max-queue")
    stop_at_once(server)


def test_jobs_that_turn_out_large_do_not_pass_max_queue(start_server, connect):
    server = start_server("--workers", "2", "--max-queue", "1", *LONG_DRAIN)
    occupy_a_worker(server, connect(server))
    # Each starts on the worker that large jobs leave free, and only there shows its size.
    waiting = connect(server, ENDLESS)
    wait_until(lambda: scrape(server)[1]["tensord_queued_requests"] == 1, "the queue is full")
    assert_busy(read_reply(connect(server, ENDLESS)), "--max-queue")
    server.post(PATH, matrix(1)).ok()
    assert not answered([waiting])
    stop_at_once(server)


def test_small_requests_finish_while_large_ones_run(start_server, connect):
    server = start_server("--workers", "2", "--loops", "1", *LONG_DRAIN)
    large = [connect(server, ENDLESS) for _ in range(3)] + [connect(server)]
    occupy_a_worker(server, large[-1])
    for _ in range(10):
        server.get("/healthz").ok()
        server.post(PATH, SMALL_BODY).ok()
        server.post(PATH, matrix(1)).ok()  # too large for the loop, so it needs the worker that large jobs leave
    assert not answered(large)
    stop_at_once(server)


def declare_large_bodies(server, connect, size):
    for _ in range(50):
        connect(server, post_head(PATH, f"Content-Length: {size}") + b"[")
    wait_until(lambda: has_read_everything(server), "the heads are read")


def test_a_declared_length_starves_nobody(start_server, connect):
    server = start_server("--max-memory", "16MiB")
    declare_large_bodies(server, connect, 15 * MIB)
    server.post(PATH, matrix(7)).ok()


@pytest.mark.skipif(not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="this kernel has no huge pages")
def test_a_declared_length_gets_no_huge_page_whatever_the_system_default(start_server, connect):
    def bytes_without_huge_pages():
        mappings = re.findall(r"^Size: *(\d+).*?^VmFlags:(.*?)$", smaps.read_text(), re.M | re.S)
        return sum(int(size) << 10 for size, flags in mappings if "nh" in flags.split())

    server = start_server()
    smaps = Path(f"/proc/{server.process.pid}/smaps")
    before = bytes_without_huge_pages()
    declare_large_bodies(server, connect, 8 * MIB)
    server.get("/healthz").ok()
    assert bytes_without_huge_pages() - before >= 49 * 8 * MIB


def flood(server, rng):
    """Ten clients for each worker and place in the queue, with bodies of four times --max-memory between them."""
    tensors = [rng.integers(0, 256, (rows, 1024), np.uint8) for rows in (300, 1500, 4000, 7000)]
    cases = [(to_npy(x), np.ascontiguousarray(x.T)) for x in tensors]
    start = threading.Barrier(CLIENTS, timeout=PATIENCE)

    def client(number):
        statuses = []
        with server.connection() as connection:
            start.wait()
            for turn in range(3):
                body, expected = cases[(number + turn) % len(cases)]
                connection.request("POST", PATH, body)
                reply = Reply.read(connection.getresponse())
                if reply.status == 200:
                    assert np.array_equal(output_of(reply), expected)
                else:
                    assert_busy(reply, "--max-")
                statuses.append(reply.status)
        return statuses

    with ThreadPoolExecutor(CLIENTS) as pool:
        return Counter(status for statuses in pool.map(client, range(CLIENTS)) for status in statuses)


def test_a_flood_gets_right_answers_or_503_and_leaves_nothing_behind(start_server, rng):
    server = start_server(*FLOOD_FLAGS)
    idle_descriptors = server.descriptor_count()
    assert flood(server, rng)[200] > 0  # the flood itself checks each answer
    wait_until(lambda: server.descriptor_count() <= idle_descriptors, "the connections are closed")
    # Body and result leave under 2 MiB of the limit, and a request may have that much only when it is alone.
    server.post(PATH, to_npy(np.zeros((15_800, 1024), np.uint8))).ok()


@measures_memory
def test_a_flood_stays_within_the_memory_limit(start_server, rng, record_property):
    server = start_server(*FLOOD_FLAGS)
    server.post(PATH, SMALL_BODY).ok()
    idle = resident_bytes(server)
    statuses = flood(server, rng)
    growth = resident_bytes(server, "VmHWM") - idle
    record_property("flood", f"idle {idle}, peak growth {growth}, {dict(statuses)}")
    assert FLOOD_MEMORY / 2 < growth <= 1.25 * FLOOD_MEMORY + CLIENTS * (48 << 10)
