"""Large uploads take turns when --max-memory cannot hold them all."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support.clients import read_reply
from tests.support.formats import output_of, to_npy
from tests.support.stress import LONG_DRAIN, MIB, PATH, SMALL_BODY, assert_busy, long_pipeline, post, stop_at_once

pytestmark = pytest.mark.threaded

SHAPE = "/v1/ops/Shape"


def zeros(mebibytes):
    return to_npy(np.zeros((mebibytes, MIB), np.uint8))


@pytest.mark.parametrize("framing", [bytes, lambda body: iter([body])], ids=["declared", "chunked"])
def test_uploads_of_four_times_the_memory_nearly_all_succeed(start_server, framing):
    server = start_server("--max-memory", "64MiB", "--loops", "2", "--request-timeout", "120")
    body = zeros(8)
    with ThreadPoolExecutor(32) as pool:
        replies = list(pool.map(lambda _: server.post(SHAPE, framing(body)), range(64)))
    shapes = [output_of(reply).tolist() for reply in replies if reply.status == 200]
    assert shapes == [[8, MIB]] * len(shapes)
    assert len(shapes) >= 60  # on a busy machine, a client may be slow enough to lose its turn


def test_a_line_of_stalled_uploads_holds_nobody_up_for_long(start_server, connect):
    server = start_server("--max-memory", "64MiB", "--request-timeout", "600")
    start = post(zeros(20))[:20_000]
    for _ in range(200):  # a quarter of a second for each would be most of a minute
        connect(server, start)
    began = time.monotonic()
    server.post(PATH, zeros(20)).ok()
    assert time.monotonic() - began < 10


def test_small_requests_pass_the_line_and_a_long_wait_is_503(start_server, connect):
    server = start_server("--max-memory", "128MiB", "--request-timeout", "4", *LONG_DRAIN)
    waiting = post(zeros(40))[:20_000]
    # A body that is padded with spaces, so that its endless job holds the turn.
    endless = long_pipeline(9900).partition(b"\r\n\r\n")[2].ljust(30 * MIB)
    connect(server, post(endless, "/v1/run"))
    began = time.monotonic()
    in_line = connect(server, waiting)
    server.post(PATH, SMALL_BODY).ok()
    assert_busy(read_reply(in_line), "--max-memory")
    assert time.monotonic() - began > 1.9
    stop_at_once(server)
