import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clients import post_head, read_reply
from tests.support.pipelines import data, publish_config_map, write_lookup

VERSION = "X-Tensord-Pipeline"
BODY = {"inputs": {"word": ["a"]}}


def test_the_version_follows_the_constants_and_can_be_pinned(start_server, tmp_path):
    server = start_server("--pipelines", write_lookup(tmp_path / "one"))
    replica = start_server("--pipelines", write_lookup(tmp_path / "two"))
    pin = {VERSION: server.post("/v1/pipelines/p", BODY).headers[VERSION]}
    assert data(replica.request("POST", "/v1/pipelines/p", BODY, pin)) == {"id": [1]}

    write_lookup(tmp_path / "two", b"b\na\n")
    assert replica.reload()["level"] == "info"
    refusal = replica.request("POST", "/v1/pipelines/p", BODY, pin)
    refusal.refused(412, mentions=[pin[VERSION], refusal.headers[VERSION]])
    assert data(replica.post("/v1/pipelines/p", BODY)) == {"id": [2]}


def test_a_broken_file_leaves_the_old_set_serving(start_server, tmp_path):
    server = start_server("--pipelines", write_lookup(tmp_path))
    write_lookup(tmp_path, b"b\na\n")
    (tmp_path / "q.json").write_text("{")
    line = server.reload()
    assert (line["level"], "q.json" in line["message"]) == ("error", True)
    assert data(server.post("/v1/pipelines/p", BODY)) == {"id": [1]}


@pytest.mark.parametrize("pinned", [False, True])
def test_a_request_takes_its_version_when_its_body_has_arrived(start_server, tmp_path, pinned):
    server, body = start_server("--pipelines", write_lookup(tmp_path)), json.dumps(BODY).encode()
    old = server.post("/v1/pipelines/p", BODY).headers[VERSION]
    headers = ["Expect: 100-continue", f"Content-Length: {len(body)}", *[f"{VERSION}: {old}"] * pinned]
    with server.socket() as client:
        client.sendall(post_head("/v1/pipelines/p", *headers))
        assert client.recv(100).startswith(b"HTTP/1.1 100")
        write_lookup(tmp_path, b"b\na\n")
        server.reload()
        client.sendall(body)
        reply = read_reply(client)
    assert reply.headers[VERSION] != old
    if pinned:
        reply.refused(412, mentions=old)
    else:
        assert data(reply) == {"id": [2]}


def test_a_config_map(start_server, tmp_path):
    publish_config_map(tmp_path, "..2026_01", b"a\n")
    server = start_server("--pipelines", tmp_path)
    publish_config_map(tmp_path, "..2026_02", b"b\na\n")
    server.reload()
    assert data(server.post("/v1/pipelines/p", BODY)) == {"id": [2]}


@pytest.mark.threaded
def test_reloading_under_load_never_mixes_versions(start_server, tmp_path):
    server, done = start_server("--pipelines", write_lookup(tmp_path, b"a\n"), "--loops", "2"), threading.Event()
    expected = {server.get("/v1/pipelines/p").headers[VERSION]: [1]}

    def load():
        replies = []
        while not done.is_set() or not replies:
            replies.append(server.post("/v1/pipelines/p", BODY))
        return replies

    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(load) for _ in range(4)]
        try:
            for others in range(1, 30):
                write_lookup(tmp_path, b"".join(b"%d\n" % i for i in range(others)) + b"a\n")
                server.reload()
                expected[server.get("/v1/pipelines/p").headers[VERSION]] = [others + 1]
        finally:
            done.set()
    replies = [reply for client in clients for reply in client.result()]
    assert len({reply.headers[VERSION] for reply in replies}) > 1
    assert all(data(reply)["id"] == expected[reply.headers[VERSION]] for reply in replies)
