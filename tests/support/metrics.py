"""Filling and reading /metrics."""

import json
import re

from tests.support.pipelines import step


def scrape(server):
    text = server.get("/metrics").ok().body.decode()
    return text, {line.rsplit(" ", 1)[0]: float(line.rsplit(" ", 1)[1]) for line in text.splitlines() if line[0] != "#"}


def counts_by_input(server, metric, pipeline):
    """A series with no `input` is under None. No input may have two."""
    pattern = rf'^tensord_{metric}{{pipeline="{pipeline}"(?:,step="\d+")?(?:,input="([^"]*)")?}} (\d+)$'
    found = re.findall(pattern, scrape(server)[0], re.MULTILINE)
    assert len(dict(found)) == len(found), found
    return {name or None: int(count) for name, count in found}


def send_varied_requests(server):
    """To a server that has the pipeline of `write_lookup`. Returns the body sent to Transpose, and its replies."""
    body = json.dumps({"inputs": [[1, 2]]})
    replies = [server.post("/v1/ops/transpose", body).ok() for _ in range(3)]
    server.post("/v1/run", {"op": "Transpose", "inputs": []}).refused(422)
    server.post("/v1/run", {"op": "Client-Text"}).refused(404)
    server.post("/v1/pipelines/Client-Text", {}).refused(404)
    server.post("/v1/run", {"inputs": {"x": 1}, "steps": [step("Log", "x", "y")], "outputs": ["y"]}).ok()
    server.post("/v1/pipelines/p", {"inputs": {"word": ["a"]}}).ok()
    server.reload()
    # Large enough to start on the loop and move to the pool, and still counted once.
    server.post("/v1/pipelines/p", {"inputs": {"word": ["a", "z"] * 2200}}).ok()
    return body, replies
