"""Bad records: the facts in their errors, and errors=skip against each record sent alone."""

import csv
import io
import json
import random

import numpy as np
import pytest
import safetensors.numpy

from tests.support.formats import JSON
from tests.support.pipelines import data, step, write_pipeline
from tests.support.records import JSON_LINES, call, write_echo
from tests.support.server import Server

INPUTS = {
    "n": {"dtype": "int32", "shape": [-1]},
    "text": {"dtype": "string", "shape": [-1]},
    "tags": {"dtype": "string", "ragged": True, "default": ["1"]},
    "pair": {"dtype": "float32", "shape": [-1, 2], "default": 0},
}
STEPS = [step("ParseNumber", "text", "number", dtype="int64"), step("ParseNumber", "tags", "ids", dtype="int64")]
FAULTS = [
    {"n": "x"},
    {"n": None},
    {"n": 2**40},
    {"text": "two"},
    {"tags": ["1", "x"]},
    {"tags": ["1", None]},
    {"pair": [1, 2, 3]},
    {"pair": [1, "x"]},
    {"n": 1.5, "text": "two"},
]


@pytest.fixture(scope="module")
def server(tmp_path_factory, dispatch_flags):
    folder = tmp_path_factory.mktemp("skipping")
    write_pipeline(folder, "p", row_wise=True, inputs=INPUTS, steps=STEPS, outputs=["n", "number", "ids", "pair"])
    write_echo(folder, "open", {"v": {"dtype": "int64"}}, row_wise=True)
    write_echo(folder, "events", {"ids": {"dtype": "int64", "from": "/events/*/id"}}, row_wise=True)
    write_echo(folder, "error", {"error": {"dtype": "int64"}}, row_wise=True)
    write_echo(folder, "whole", {"v": {"dtype": "int64"}})
    with Server("--pipelines", folder, *dispatch_flags) as running:
        yield running


def good_record(i):
    return {"n": i, "text": str(-i), "tags": [str(k) for k in range(i % 4)], "pair": [i, 0.5]}


def expected_outputs(rows):
    return {
        "n": rows,
        "number": [-i for i in rows],
        "ids": [list(range(i % 4)) for i in rows],
        "pair": [[i, 0.5] for i in rows],
    }


def as_csv(records):
    text = io.StringIO()
    rows = [[json.dumps(v) if isinstance(v, list) else v for v in record.values()] for record in records]
    csv.writer(text).writerows([list(INPUTS), *rows])
    return text.getvalue()


FORMS = {
    "records": (lambda records: records, JSON, None),
    "columns": (lambda records: {"inputs": {name: [r[name] for r in records] for name in INPUTS}}, JSON, None),
    "split": (
        lambda records: {"dataframe_split": {"columns": list(INPUTS), "data": [list(r.values()) for r in records]}},
        JSON,
        None,
    ),
    "lines": (lambda records: "".join(json.dumps(r) + "\n" for r in records), JSON_LINES, 1),
    "csv": (as_csv, "text/csv", 2),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("share", [0, 0.03, 0.5, 1])
def test_bad_records_are_listed_and_the_others_answered(server, form, share):
    write, content_type, first_line = FORMS[form]
    rand = random.Random(f"{form}{share}")
    faults = {i: rand.choice(FAULTS) for i in range(300) if rand.random() < share}
    records = [good_record(i) | faults.get(i, {}) for i in range(300)]
    reply = call(server, "p?errors=skip", write(records), content_type)
    rejected = reply.ok().json()["rejected"]
    assert data(reply) == expected_outputs([i for i in range(300) if i not in faults])
    assert [entry["record"] for entry in rejected] == list(faults)
    for entry in rejected[:20]:
        alone = call(server, "p", write([records[entry["record"]]]), content_type).refused(422)
        assert (alone["record"], alone["code"], alone.get("step")) == (0, entry["code"], entry.get("step"))
        assert entry.get("line") == (first_line and first_line + entry["record"])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("fault", "failing_step"), [({"n": "x"}, None), ({"text": "x"}, 0), ({"tags": ["1", "x"]}, 1)])
def test_an_error_has_its_record_step_and_line(server, form, fault, failing_step):
    write, content_type, first_line = FORMS[form]
    records = [good_record(i) | (fault if i in (321, 400) else {}) for i in range(500)]
    problem = call(server, "p", write(records), content_type).refused(422)
    assert (problem["record"], problem.get("step")) == (321, failing_step)
    assert problem.get("line") == (first_line and first_line + 321)


@pytest.mark.parametrize("form", ["records", "columns", "split", "lines"])
def test_half_a_surrogate_pair_is_one_records_fault(server, form):
    write, content_type, _ = FORMS[form]
    body = write([good_record(0), good_record(1) | {"text": "\ud83d"}, good_record(2)])
    assert call(server, "p", body, content_type).refused(400, mentions="surrogate")["record"] == 1
    assert data(call(server, "p?errors=skip", body, content_type)) == expected_outputs([0, 2])


def test_a_record_that_lacks_a_field_is_found_wherever_it_stands(server):
    lacking = {"text": "1"}
    for records, bad in [
        ([lacking, good_record(1), lacking, lacking], [0, 2, 3]),
        ([lacking, lacking], [0, 1]),
        ([lacking, good_record(1) | {"text": []}, good_record(2)], [0, 1]),
    ]:
        reply = call(server, "p?errors=skip", records)
        assert [entry["record"] for entry in reply.ok().json()["rejected"]] == bad
        assert data(reply) == expected_outputs([i for i in range(len(records)) if i not in bad])
    assert call(server, "p", [good_record(0), lacking, {"text": []}]).refused(422)["record"] == 1


def test_a_bad_record_does_not_fix_the_shape_of_the_others(server):
    assert data(call(server, "open?errors=skip", [{"v": [1, 2, "x"]}, {"v": [3]}, {"v": [4]}])) == {"v": [[3], [4]]}


def test_a_broken_line_takes_no_other_with_it(server):
    reply = call(server, "open?errors=skip", '{"v":1}\n{"v":[\n{"v":3}\n\nnonsense\n{"v":5}', JSON_LINES)
    assert data(reply) == {"v": [1, 3, 5]}
    assert [(entry["record"], entry["line"]) for entry in reply.json()["rejected"]] == [(1, 2), (3, 5)]


def test_a_typed_tensor_loses_only_its_bad_rows(server):
    body = safetensors.numpy.save({"v": np.array([1, 2.5, 3, np.inf, 5])})
    reply = call(server, "open?errors=skip", body, "application/x-safetensors")
    assert data(reply) == {"v": [1, 3, 5]}
    assert [entry["record"] for entry in reply.json()["rejected"]] == [1, 3]


def test_a_bad_record_keeps_its_place_among_records(server):
    body = [{"v": "a"}, {"v": 1}, {"v": "b"}, {"v": "c"}, {"v": 2}, {"v": "d"}]
    records = call(server, "open?errors=skip&layout=records", body).ok().json()["records"]
    assert [r.get("v") or r["error"]["at"] for r in records] == ["/0/v", 1, "/2/v", "/3/v", 2, "/5/v"]


def test_a_pointer_into_one_event_has_no_index(server):
    assert call(server, "events", {"events": None}).refused(422)["at"] == "/events"


def test_what_cannot_be_skipped_is_refused(server):
    call(server, "open?errors=skip", '[{"v":1},{"v":]').refused(400)
    call(server, "p?errors=skip", "text\n1\n", "text/csv").refused(422, mentions="needs the input n")
    call(server, "whole?errors=skip", [{"v": 1}]).refused(422, mentions="row_wise")
    call(server, "open?errors=ignore", [{"v": 1}]).refused(422, mentions="raise or skip")
    call(server, "error?errors=skip&layout=records", [{"error": 1}]).refused(406)
    server.post("/v1/pipelines/open?errors=skip", b'[{"v":1}]', JSON, "application/x-npy").refused(406)
