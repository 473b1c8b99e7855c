import jsonschema
import pytest
from openapi_spec_validator import validate

from tests.support.pipelines import SHIPPED
from tests.support.server import Server


@pytest.fixture(scope="module")
def shipped():
    with Server("--pipelines", SHIPPED, "--max-request-memory", "8MiB") as server:
        yield server


@pytest.fixture(scope="module")
def document(shipped):
    return shipped.get("/openapi.json").ok().json()


def test_it_is_valid_openapi(document):
    assert document["openapi"].startswith("3.1")
    validate(document)


def test_each_model_has_a_path_whose_example_fits_and_runs(shipped, document):
    paths = [
        f"/v1/{kind}/{model['name']}"
        for kind in ("ops", "pipelines")
        for model in shipped.get(f"/v1/{kind}").json()[kind]
    ]
    components = {"components": document["components"]}
    for path in paths:
        body = document["paths"][path]["post"]["requestBody"]["content"]["application/json"]
        jsonschema.validate(body["example"], body["schema"] | components)
        reply = shipped.post(path, body["example"]).ok().json()
        jsonschema.validate(reply, {"$ref": "#/components/schemas/Result"} | components)


def test_it_has_what_the_client_adds_to_the_inference_protocol(document):
    schemas = document["components"]["schemas"]
    assert {"json", "table"} <= schemas["Infer"]["properties"].keys()
    assert {"nulls", "times"} <= schemas["InferTensor"]["properties"]["parameters"]["properties"].keys()
    assert "rejected" in schemas["Inference"]["properties"]
    parameters = document["paths"]["/v2/models/{name}/infer"]["post"]["parameters"]
    assert {"$ref": "#/components/parameters/errors"} in parameters
