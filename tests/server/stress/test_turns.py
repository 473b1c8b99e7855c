"""Large uploads take turns when --max-memory cannot hold them all."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support.clients import read_reply
from tests.support.formats import output_of, to_npy
from tests.support.program import PATIENCE
from tests.support.server import wait_until
from tests.support.stress import ENDLESS_BODY, MIB, PATH, SMALL_BODY, assert_busy, post
from tests.support.timeouts import given_enough_time, within

pytestmark = pytest.mark.threaded

SHAPE = "/v1/ops/Shape"


def zeros(mebibytes):
    return to_npy(np.zeros((mebibytes, MIB), np.uint8))


@pytest.mark.parametrize("framing", [bytes, lambda body: iter([body])], ids=["declared", "chunked"])
def test_uploads_of_four_times_the_memory_nearly_all_succeed(start_server, framing):
    server = start_server("--max-memory", "64MiB", "--loops", "2")
    body = zeros(8)

    def count_successes():
        with ThreadPoolExecutor(32) as pool:
            replies = list(pool.map(lambda _: server.post(SHAPE, framing(body)), range(64)))
        shapes = [output_of(reply).tolist() for reply in replies if reply.status == 200]
        assert shapes == [[8, MIB]] * len(shapes)
        return len(shapes)

    # On a busy machine, clients may be slow enough to lose their turns.
    wait_until(lambda: count_successes() >= 60, "nearly all of a round succeed")


def test_a_line_of_stalled_uploads_holds_nobody_up_for_long(start_server, connect):
    server = start_server("--max-memory", "64MiB")
    start = post(zeros(20))[:20_000]
    for _ in range(5 * PATIENCE):  # a quarter of a second for each would be more than the client waits
        connect(server, start)
    server.post(PATH, zeros(20)).ok()


@given_enough_time(4)
def test_small_requests_pass_the_line_and_a_long_wait_is_503(start_server, connect, timeout):
    server = start_server("--max-memory", "128MiB", "--request-timeout", str(timeout))
    waiting = post(zeros(40))[:20_000]
    padded = post(ENDLESS_BODY.ljust(30 * MIB), "/v1/run")  # so that an endless job holds the turn
    with within(timeout), connect(server, padded):
        began = time.monotonic()
        with connect(server, waiting) as in_line:
            server.post(PATH, SMALL_BODY).ok()
            assert_busy(read_reply(in_line), "--max-memory")
    assert time.monotonic() - began > timeout / 2 - 0.1
