"""Every interface gives a model's labels and scores."""

import json
import subprocess
from functools import partial

import pytest
from tensord import Client, load

from tests.support.predictions import COLUMNS, LABELS, OUTPUTS, assert_predicted, export_classifier
from tests.support.program import BINARY, environment
from tests.support.server import Server
from tests.values.cases import Case
from tests.values.interfaces import INTERFACES, Bench, csv_text, records


def as_records(bench, case):
    reply = bench.server.post(f"/v1/pipelines/{case.pipeline}?layout=records", {"records": records(case)})
    return [record[bench.output] for record in reply.ok().json()["records"]]


def from_the_command(name, body, bench, case):
    (bench.scratch / name).write_bytes(body(case))
    command = [BINARY, "run", "--pipelines", bench.folder, "--pipeline", case.pipeline, bench.scratch / name]
    printed = subprocess.run(command, env=environment(), capture_output=True, check=True).stdout
    return json.loads(printed)["outputs"][bench.output]["data"]


WAYS = INTERFACES | {
    "a reply of records": as_records,
    "tensord run, CSV": partial(from_the_command, "rows.csv", csv_text),
    "tensord run, JSON": partial(from_the_command, "rows.json", lambda case: json.dumps(records(case)).encode()),
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipelines")
    models = {kind: export_classifier(kind, folder) for kind in LABELS}
    pipelines = {kind: load(folder / f"{kind}.json") for kind in LABELS}
    with Server("--pipelines", folder) as server, Client(server.url) as client:
        yield models, Bench(folder, server, client, pipelines, tmp_path_factory.mktemp("scratch"))


@pytest.mark.parametrize("way", WAYS)
def test_it_gives_the_librarys_predictions(served, way):
    models, bench = served
    for kind, fitted in models.items():
        for output in OUTPUTS:
            assert_predicted(fitted, output, WAYS[way](bench._replace(output=output), Case(kind, COLUMNS, None)))


def test_callers_can_read_the_classes(served):
    models, bench = served
    for kind, fitted in models.items():
        described = bench.server.get(f"/v1/pipelines/{kind}").json()
        assert json.dumps(described["metadata"]["classes"]) == json.dumps(fitted.classes_.tolist())
