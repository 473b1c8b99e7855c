"""What an unfinished upload may not keep from others: old pipelines, and the memory for probes."""

import json

import pytest

from tests.support.clients import read_reply
from tests.support.metrics import scrape
from tests.support.pipelines import data, write_lookup
from tests.support.server import wait_until
from tests.support.stress import PATH, SMALL_BODY, has_read_everything, measures_memory, post, resident_bytes

pytestmark = pytest.mark.threaded

LOOKUP = post(json.dumps({"inputs": {"word": ["b"]}}).encode(), "/v1/pipelines/p")


def stall(server, connect, request):
    connection = connect(server, request[:-1])
    wait_until(lambda: has_read_everything(server), "the upload is held")
    return connection


def test_a_request_takes_its_pipeline_once_its_body_is_whole(start_server, connect, tmp_path):
    server = start_server("--pipelines", write_lookup(tmp_path, b"a\nb\n"))
    first, second, leaving = (stall(server, connect, LOOKUP) for _ in range(3))
    write_lookup(tmp_path, b"b\na\n")
    server.reload()
    first.sendall(LOOKUP[-1:])
    reply = read_reply(first)
    assert data(reply) == {"id": [1]}
    assert reply.headers.get_all("X-Tensord-Pipeline") == [server.get("/v1/pipelines/p").headers["X-Tensord-Pipeline"]]

    leaving.close()
    left = 'tensord_requests_total{kind="pipeline",name="p",status="499"}'
    wait_until(lambda: left in scrape(server)[1], "it is counted under its pipeline")

    (tmp_path / "p.json").rename(tmp_path / "q.json")
    server.reload()
    second.sendall(LOOKUP[-1:])
    read_reply(second).refused(404, mentions="unknown pipeline")


@measures_memory
def test_stalled_uploads_keep_no_old_pipelines(start_server, connect, tmp_path):
    words = b"".join(b"word%d\n" % number for number in range(200_000))
    server = start_server("--pipelines", write_lookup(tmp_path, words))
    one_set, before = scrape(server)[1]["tensord_pipeline_memory_bytes"], resident_bytes(server)
    for number in range(8):
        stall(server, connect, LOOKUP)
        write_lookup(tmp_path, words + b"new%d\n" % number)
        server.reload()
    assert resident_bytes(server) - before < 3 * one_set


def test_probes_and_metrics_answer_when_memory_is_full(start_server, connect):
    server = start_server("--max-memory", "256KiB")
    for size in [100_000] * 2 + [10_000] * 6:
        connect(server, post(bytes(size))[:-1])
        wait_until(lambda: has_read_everything(server), "the upload is held or refused")
    server.post(PATH, SMALL_BODY).refused(503)
    for path in ["/healthz?x=1", "/readyz?x=1", "/v2/health/ready?x=1", "/v2/models/Shape/ready?x=1", "/metrics?x=1"]:
        server.get(path).ok()
    assert scrape(server)[1]["tensord_memory_in_use_bytes"] > 240 << 10
