"""Descriptions of pipelines: what they show, and what they cost."""

import json
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from openapi_spec_validator import validate

from tests.support.metrics import scrape
from tests.support.pipelines import write_pipeline
from tests.support.server import Server

LARGEST = 2**64 - 1
TEXT = 'a "NaN" , \\ é'


def write_wide(folder, pipelines, inputs, shape=(-1,)):
    declared = {f"x{i}": {"dtype": "float32", "shape": shape} for i in range(inputs)}
    for i in range(pipelines):
        write_pipeline(folder, f"p{i}", inputs=declared, steps=[], outputs=["x0"])
    return folder


def cpu_ns(server):
    tasks = Path(f"/proc/{server.process.pid}/task")
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks.iterdir())


def test_the_files_own_example_and_defaults(tmp_path):
    inputs = {
        "f": {"dtype": "float64", "shape": [-1], "default": math.nan},
        "u": {"dtype": "uint64", "shape": [-1], "default": LARGEST},
        "s": {"dtype": "string", "shape": [-1], "default": TEXT},
        "whole": {"dtype": "float64", "shape": [2], "default": [-math.inf, 0.1 + 0.2]},
    }
    written = {"inputs": {"f": [math.nan, 0.1 + 0.2], "u": [LARGEST, 0], "s": [TEXT, ""]}}
    shown = {"inputs": written["inputs"] | {"f": ["NaN", 0.1 + 0.2]}}
    defaults = ["NaN", LARGEST, TEXT, ["-Infinity", 0.1 + 0.2]]
    write_pipeline(tmp_path, inputs=inputs, steps=[], outputs=list(inputs), example=written)
    with Server("--pipelines", tmp_path) as server:
        about = server.get("/v1/pipelines/p").json()
        assert (about["example"], [port["default"] for port in about["inputs"]]) == (shown, defaults)
        assert server.get("/v1/pipelines").json() == {"pipelines": [about]}
        assert server.post("/v1/pipelines/p", shown).ok().body == server.post("/v1/pipelines/p", written).body
        document = server.get("/openapi.json").json()
    validate(document)
    body = document["paths"]["/v1/pipelines/p"]["post"]["requestBody"]["content"]["application/json"]
    schemas = document["components"]["schemas"]
    whole = schemas["pipeline_p_body"]["properties"]["inputs"]["properties"]["whole"]
    fields = schemas["pipeline_p_record"]["properties"] | {"whole": whole}
    assert (body["example"], [fields[name]["default"] for name in inputs]) == (shown, defaults)


def test_every_array_has_items(server):
    def check(members):
        if "array" in members.get("type", ()):
            assert "items" in members, members
        return members

    json.loads(server.get("/openapi.json").ok().body, object_hook=check)


@pytest.mark.parametrize("path", ["/openapi.json", "/v1/pipelines"])
def test_a_list_is_built_once_for_each_set(tmp_path, path):
    with Server("--pipelines", write_wide(tmp_path, 200, 40)) as server:
        started = cpu_ns(server)
        first = server.get(path).ok().body
        built = cpu_ns(server)
        assert [server.get(path).body for _ in range(8)] == [first] * 8
        assert cpu_ns(server) - built < 3 * (built - started)

        write_pipeline(tmp_path, "fresh", inputs={"x": {"dtype": "int8"}}, steps=[], outputs=["x"])
        server.reload()
        with ThreadPoolExecutor(4) as pool:
            (second,) = set(pool.map(lambda _: server.get(path).ok().body, range(4)))
        assert b"fresh" in second


@pytest.mark.parametrize(
    "path", ["/openapi.json", "/v1/pipelines", "/v1/ops", "/v1/pipelines/p0", "/v2/models/p0", "/v2/models/p0/config"]
)
def test_a_worker_builds_what_is_long(tmp_path, path):
    with Server("--pipelines", write_wide(tmp_path, 1, 1000), "--loops", "1") as server:
        server.get(path).ok().json()
        assert scrape(server)[1]['tensord_queue_wait_seconds_sum{kind="other",name="",status="200"}'] > 0


def test_a_document_stops_at_the_requests_limit(tmp_path):
    def peak_kib():
        return int(Path(f"/proc/{server.process.pid}/status").read_text().split("VmHWM:")[1].split()[0])

    with Server("--pipelines", write_wide(tmp_path, 1, 3000, [999]), "--max-request-memory", "1MiB") as server:
        before = peak_kib()
        for path in ("/openapi.json", "/v1/pipelines", "/v1/pipelines/p0"):
            server.get(path).refused(413, mentions="--max-request-memory")
        assert peak_kib() - before < 64 << 10
