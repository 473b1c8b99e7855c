"""A pipeline that has an operator's name."""

import pytest
from tensord import Client

from tests.support.metrics import scrape
from tests.support.pipelines import data, step, write_pipeline
from tests.support.server import Server

X = [[1, 2]]
TRANSPOSED, DOUBLED = [[1], [2]], [[2, 4]]


@pytest.fixture
def shared(tmp_path):
    for name in ("Transpose", "tokenize"):
        write_pipeline(tmp_path, name, inputs={"x": {"dtype": "int64"}}, steps=[step("Add", "x x", "y")], outputs=["y"])
    with Server("--pipelines", tmp_path, "--loops", "1") as server:
        yield server


def infer(server, pinned=None):
    body = {"inputs": [{"name": "x", "datatype": "INT64", "shape": [1, 2], "data": X}]}
    return server.request("POST", "/v2/models/Transpose/infer", body, pinned and {"X-Tensord-Pipeline": pinned})


def test_v1_serves_and_counts_each(shared):
    assert data(shared.post("/v1/ops/Transpose", {"inputs": {"x": X}})) == {"output": TRANSPOSED}
    for name in ("Transpose", "Transpose", "tokenize"):
        assert data(shared.post(f"/v1/pipelines/{name}", {"inputs": {"x": X}})) == {"y": DOUBLED}
    _, value = scrape(shared)
    series = 'tensord_requests_total{{kind="{}",name="Transpose",status="200"}}'
    assert [value[series.format(kind)] for kind in ("operator", "pipeline")] == [1, 2]


def test_under_v2_the_pipeline_wins(shared):
    assert infer(shared).ok().json()["outputs"][0]["data"] == [2, 4]
    assert infer(shared, "none").ok().json()["outputs"][0]["shape"] == [2, 1]
    outputs = [shared.get(f"/v2/models/{name}").json()["outputs"][0]["name"] for name in ("tokenize", "Tokenize")]
    assert outputs == ["y", "output"]
    assert [model["name"] for model in shared.post("/v2/repository/index", {}).json()].count("Transpose") == 1


def test_an_operator_passes_over_a_pinned_version(shared, tmp_path):
    version = infer(shared).headers["X-Tensord-Pipeline"]
    (tmp_path / "Transpose.json").unlink()
    shared.reload()
    assert infer(shared, version).ok().json()["outputs"][0]["shape"] == [2, 1]


def test_operation_ids_differ(shared):
    paths = shared.get("/openapi.json").json()["paths"]
    ids = [operation["operationId"] for path in paths.values() for operation in path.values()]
    assert len(ids) == len(set(ids))


def test_the_client_reaches_each(shared):
    with Client(shared.url) as client:
        assert client.op("Transpose", X).tolist() == TRANSPOSED
        assert client.pipeline("Transpose", {"x": X})["y"].tolist() == DOUBLED
