"""Outputs with labels of their own, and a caller's choice among them."""

import json
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pytest
import safetensors.numpy
import tensord

from tests.support.formats import JSON
from tests.support.pipelines import data, step, write_pipeline
from tests.support.records import call
from tests.support.server import Server

INPUTS = {"n": {"dtype": "int64", "shape": [-1]}, "text": {"dtype": "string", "shape": [-1]}}
STEPS = [
    step("Add", "n n", "twice"),
    step("ParseNumber", "text", "number", dtype="int64"),
    step("Mul", "twice n", "squares"),
    step("SequenceRange", "n", "counts"),
]
NO_NUMBERS = [{"n": 1, "text": "one"}, {"n": 3, "text": "three"}]
LABELS = ["Sci-Fi", "Children's", 'a "b" \\ c', "a,b", " line\n\x01", "é😀", "</script>", "x.lengths", "~/", "k" * 1024]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    outputs = ["twice", "number", "squares", "counts"]
    write_pipeline(folder, "p", row_wise=True, inputs=INPUTS, steps=STEPS, outputs=outputs)
    write_pipeline(folder, "whole", inputs=INPUTS, steps=STEPS, outputs=outputs)
    write_pipeline(folder, "checked", inputs=INPUTS, steps=STEPS, outputs=["twice", "squares"])
    labelled = dict.fromkeys(LABELS, "twice")
    return write_pipeline(folder, "labelled", row_wise=True, inputs=INPUTS, steps=STEPS[:1], outputs=labelled)


@pytest.fixture(scope="module")
def server(folder):
    with Server("--pipelines", folder) as running:
        yield running


@pytest.mark.parametrize("name", ["p", "whole"])
@pytest.mark.parametrize("query", ["outputs=squares,twice", "outputs=squares&outputs=twice,%20squares"])
def test_only_the_needed_steps_run(server, name, query):
    assert call(server, name, NO_NUMBERS).status == 422
    assert list(data(call(server, f"{name}?{query}", NO_NUMBERS)).items()) == [("squares", [2, 18]), ("twice", [2, 6])]


def test_a_step_that_nothing_reads_still_checks(server):
    assert "is not an integer" in call(server, "checked?outputs=twice", NO_NUMBERS).json()["error"]


def test_one_output_suits_npy_and_records(server):
    reply = server.post("/v1/pipelines/p?outputs=twice", json.dumps(NO_NUMBERS).encode(), JSON, "application/x-npy")
    assert reply.ok().body.endswith(np.array([2, 6]).tobytes())
    reply = call(server, "p?outputs=counts&layout=records&errors=skip", NO_NUMBERS)
    assert reply.ok().json()["records"] == [{"counts": [0]}, {"counts": [0, 1, 2]}]


@pytest.mark.parametrize(("query", "words"), [("twice,sqares", 'did you mean "squares"'), ("", "names no output")])
def test_a_wrong_choice_is_explained(server, query, words):
    reply = call(server, f"p?outputs={query}", NO_NUMBERS)
    assert reply.status == 422
    assert words in reply.json()["error"]


def test_the_protocols_own_list_prunes_too(server):
    inputs = [
        {"name": "n", "datatype": "INT64", "shape": [1], "data": [3]},
        {"name": "text", "datatype": "BYTES", "shape": [1], "data": ["three"]},
    ]
    body = {"inputs": inputs, "outputs": [{"name": "counts.lengths"}, {"name": "twice"}]}
    outputs = server.post("/v2/models/p/infer", json.dumps(body).encode(), JSON).ok().json()["outputs"]
    assert [(output["name"], output["data"]) for output in outputs] == [("counts.lengths", [3]), ("twice", [6])]


def test_python_chooses_outputs(server, folder):
    pipeline, client = tensord.load(folder / "p.json"), tensord.Client(server.url)
    for run in (pipeline.run, lambda *given, **options: client.pipeline("p", *given, **options)):
        assert {name: x.tolist() for name, x in run(NO_NUMBERS, outputs=["squares"]).items()} == {"squares": [2, 18]}
        with pytest.raises(tensord.TensordError, match='did you mean "twice"'):
            run(NO_NUMBERS, outputs="twyce")
        with pytest.raises(tensord.TensordError, match="names no output"):
            run(NO_NUMBERS, outputs=[])
    table = pipeline.transform(pa.Table.from_pylist(NO_NUMBERS), keep=["n"], outputs=["twice"])
    assert table.to_pydict() == {"n": [1, 3], "twice": [2, 6]}


def test_labels_come_through_every_writer(server, folder):
    expected = {label: [2, 6] for label in LABELS}
    assert data(call(server, "labelled", NO_NUMBERS)) == expected
    records = call(server, "labelled?layout=records", NO_NUMBERS).ok().json()["records"]
    assert records == [dict.fromkeys(LABELS, 2), dict.fromkeys(LABELS, 6)]
    reply = server.post("/v1/pipelines/labelled", json.dumps(NO_NUMBERS).encode(), JSON, "application/x-safetensors")
    pipeline, client = tensord.load(folder / "labelled.json"), tensord.Client(server.url)
    for given in safetensors.numpy.load(reply.body), pipeline.run(NO_NUMBERS), client.pipeline("labelled", NO_NUMBERS):
        assert {label: x.tolist() for label, x in given.items()} == expected
    assert pipeline.transform(pa.Table.from_pylist(NO_NUMBERS)).to_pydict() == expected
    for path in "/v1/pipelines/labelled", "/v2/models/labelled":
        assert [output["name"] for output in server.get(path).ok().json()["outputs"]] == LABELS
    described = json.dumps(server.get("/openapi.json").ok().json()["paths"]["/v1/pipelines/labelled"])
    for label in LABELS:
        assert json.dumps(label) in described
        assert data(call(server, f"labelled?outputs={quote(label)}", NO_NUMBERS)) == {label: [2, 6]}


@pytest.mark.parametrize("labels", [["a\0"], ["k" * 1025], ["a", "a.lengths"]])
def test_a_label_that_no_format_could_hold_is_refused(tmp_path, labels):
    write_pipeline(tmp_path, inputs=INPUTS, steps=STEPS, outputs=dict.fromkeys(labels, "twice"))
    with pytest.raises(tensord.TensordError, match="the label"):
        tensord.load(tmp_path / "p.json")
