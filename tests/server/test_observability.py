import json

import pytest

from tests.support.metrics import scrape, send_varied_requests
from tests.support.pipelines import write_lookup
from tests.support.program import tensord
from tests.support.server import Server


def test_metrics_count_what_happened(start_server, tmp_path):
    server = start_server("--pipelines", write_lookup(tmp_path), "--loops", "1")
    body, replies = send_varied_requests(server)

    text, value = scrape(server)
    transpose = 'kind="operator",name="Transpose"'
    expected = {
        f'requests_total{{{transpose},status="200"}}': 3,
        f'requests_total{{{transpose},status="422"}}': 1,
        f'request_duration_seconds_bucket{{{transpose},status="200",le="+Inf"}}': 3,
        f'queue_wait_seconds_count{{{transpose},status="200"}}': 3,
        'requests_total{kind="other",name="",status="404"}': 2,
        'requests_total{kind="inline_pipeline",name="",status="200"}': 1,
        'requests_total{kind="pipeline",name="p",status="200"}': 2,
        'out_of_vocabulary_total{pipeline="p",step="0",input="word"}': 2200,
        'records_total{pipeline="p"}': 4400,
        'refusals_total{code="not_found"}': 2,
        'reloads_total{result="success"}': 1,
        "memory_in_use_bytes": 0,
    }
    assert {name: value[f"tensord_{name}"] for name in expected} == expected
    assert value[f"tensord_request_bytes_total{{{transpose}}}"] > 3 * len(body)
    assert value[f"tensord_reply_bytes_total{{{transpose}}}"] > sum(len(reply.body) for reply in replies)
    assert "Client-Text" not in text


@pytest.mark.parametrize(("sent", "echoed"), [('a-1 "b"', True), ("x" * 129, False), ("\x1b[0m", False), ("é", False)])
def test_a_request_id_is_echoed_or_made(server, sent, echoed):
    ids = [server.request("GET", "/absent", None, {"X-Request-Id": sent}).headers["X-Request-Id"] for _ in range(2)]
    assert ids == [sent, sent] if echoed else len({*ids, sent}) == 3


def test_the_access_log_has_no_values(start_server):
    server = start_server("--access-log", "--loops", "1")
    reply = server.post("/v1/ops/Add?x1=private", {"inputs": [["private"]]})
    server.get("/a%0A%22%ff")
    server.stop()
    first, second = (line for line in map(json.loads, server.log.splitlines()) if line["message"] == "request")
    assert (first["request_id"], first["name"], first["status"]) == (reply.headers["X-Request-Id"], "Add", 422)
    assert second["path"] == '/a\n"?'
    assert "private" not in server.log


def test_the_access_log_has_a_well_formed_traceparent(start_server):
    good = "00-0123456789abcdef0123456789abcdef-00000000000000a1-01"
    later = "01" + good[2:]
    bad = [good.upper(), good[:-1], good + "-00", later + "0", "ff" + good[2:], good.replace("-", "_"), good[:-1] + '"']
    bad += [good.replace("a1", "00"), f"00-{'0' * 32}{good[35:]}", f"{good},{good}", ""]
    cases = [([good], good), ([], None), ([f" {good} "], good), ([later + "-more"], later), ([good, later], None)]
    cases += [([text], None) for text in bad]
    server = start_server("--access-log", "--loops", "1")
    with server.connection() as connection:
        for texts, _ in cases:
            connection.putrequest("GET", "/v1/ops/Add")
            for text in texts:
                connection.putheader("TraceParent", text)
            connection.endheaders()
            with connection.getresponse() as reply:
                assert (reply.status, bool(reply.read())) == (200, True)
    server.stop()
    lines = [line for line in map(json.loads, server.log.splitlines()) if line.get("path") == "/v1/ops/Add"]
    assert [line.get("traceparent") for line in lines] == [logged for _, logged in cases]


def test_the_health_command():
    with Server() as server:
        port = str(server.address[1])
        assert tensord("health", "--port", port).returncode == 0
    assert tensord("health", "--port", port).returncode == 1
