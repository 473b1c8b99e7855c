"""/metrics with many pipelines, and as they come and go."""

from tests.support.metrics import scrape
from tests.support.pipelines import write_pipeline
from tests.support.server import Server


def write(folder, *names):
    for name in names:
        write_pipeline(folder, name, inputs={"x": {"dtype": "int8"}}, steps=[], outputs=["x"])
    return folder


def call(server, *names):
    for name in names:
        server.post(f"/v1/pipelines/{name}", {"inputs": {"x": [1]}}).ok()


def labels(name):
    return f'kind="pipeline",name="{name}",status="200"'


def test_a_pipelines_series_go_when_it_does(tmp_path):
    with Server("--pipelines", write(tmp_path, "stays", "goes"), "--loops", "1") as server:
        call(server, "stays", "goes")
        (tmp_path / "goes.json").unlink()
        server.reload()
        call(server, "stays")
        text, value = scrape(server)
        assert value[f"tensord_requests_total{{{labels('stays')}}}"] == 2
        assert '"goes"' not in text


def test_a_long_reply_is_whole_and_needs_little_memory(tmp_path):
    names = [f"{i:x>128}" for i in range(200)]
    with Server("--pipelines", write(tmp_path, *names), "--loops", "1", "--max-memory", "1MiB") as server:
        call(server, *names)
        text, value = scrape(server)
        assert len(text) > 1 << 20
        lines = text.splitlines()
        assert len(lines) == len(set(lines))
        for name in names:
            assert value[f"tensord_requests_total{{{labels(name)}}}"] == 1
            for family in ("request_duration_seconds", "queue_wait_seconds"):
                assert value[f'tensord_{family}_bucket{{{labels(name)},le="+Inf"}}'] == 1
        assert sum(line.startswith("tensord_pipeline_info") for line in lines) == len(names)

        with server.socket() as leaving:
            leaving.sendall(b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n")
            assert leaving.recv(12) == b"HTTP/1.1 200"
        with server.socket() as old:
            old.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
            assert old.makefile("rb").read().decode().endswith(text[-1000:])
        assert server.request("HEAD", "/metrics").ok().body == b""
        waited = scrape(server)[1]['tensord_queue_wait_seconds_sum{kind="other",name="",status="200"}']
        assert waited == 0
