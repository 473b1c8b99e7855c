"""A pipeline file's known answers."""

import json

import numpy as np
import pytest

from tests.support.pipelines import data, step, write_pipeline
from tests.support.program import tensord

THIRD = float(np.float32(1) / np.float32(3))
REQUEST = {"records": [{"x": 1, "line": "a b"}, {"x": -0.0, "line": "secret"}, {"x": None, "line": ""}]}
PIPELINE = {
    "inputs": {"x": {"dtype": "float32", "shape": [-1]}, "line": {"dtype": "string", "shape": [-1], "default": "z"}},
    "steps": [
        step("Div", "x", "y", x1=3),
        step("Tokenize", "line", "words"),
        step("Lookup", "words", "ids", vocabulary=["a", "b"]),
        step("SequencePad", "ids", "padded", max_length=2),
    ],
    "outputs": ["y", "words", "ids", "padded"],
}


def expecting(request=REQUEST, tolerance=None, **outputs):
    return {"request": request, "outputs": outputs} | (tolerance or {})


def test_right_answers_in_every_form(tmp_path):
    checks = [
        expecting(y=[THIRD, -0.0, None], words=[["a", "b"], ["secret"], []], padded=[[1, 2], [0, 0], [0, 0]]),
        expecting(y={"dtype": "float32", "data": [THIRD, -0.0, "NaN"]}),
        expecting(ids={"dtype": "int64", "data": [1, 2, 0], "lengths": [2, 1, 0]}),
        expecting(tolerance={"atol": 0.004}, y=[0.33, 0, None]),
        expecting(tolerance={"rtol": 0.02}, y=[0.33, 0, None]),
        expecting([{"x": "Infinity", "line": "b"}], {"rtol": 0.1}, y=["Infinity"], ids=[[2]]),
        expecting({"records": []}, y=[], ids=[], padded=[]),
    ]
    done = tensord("check", write_pipeline(tmp_path, **PIPELINE, checks=checks))
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("check", "mention"),
    [
        (expecting(y=[0.33333337, -0.0, None]), '"y", row 0 is 0.33333334, but the check expects 0.33333337'),
        (expecting(y=[THIRD, 0, None]), "row 1 is -0.0, but the check expects 0.0"),
        (expecting(tolerance={"atol": 0.003}, y=[0.33, 0, None]), "row 0 is 0.33333334"),
        (expecting(tolerance={"rtol": 0.01}, y=[0.33, 0, None]), "row 0 is 0.33333334"),
        (expecting(tolerance={"atol": 9}, y=[0, 0, 0]), "row 2 is NaN"),
        (expecting(tolerance={"rtol": 1}, y=["Infinity", 0, None]), "expects Infinity"),
        (expecting(tolerance={"atol": 9}, padded=[[1, 2], [0, 0], [0, 1]]), "row 2, item 1 is 0"),
        (expecting(words=[["a", "b"], ["c"], []]), 'row 1, item 0 is "secret", but the check expects "c"'),
        (expecting(ids=[[1], [2, 0], []]), "row 0 has length 2, but the check expects 1"),
        (expecting(ids=[1, 2, 0]), "shape [3,-1], but the check expects [3]"),
        (expecting(ids=[[1, 2], [0]]), "shape [3,-1], but the check expects [2,-1]"),
        (expecting(padded=[]), "shape [3,2]"),
        (expecting(y={"dtype": "float64", "data": [THIRD, -0.0, None]}), "is float32, but the check expects float64"),
        (expecting(padded=[[1.5, 2], [0, 0], [0, 0]]), "outputs.padded"),
        (expecting(paded=[]), 'did you mean "padded"'),
        (expecting({"inputs": {"x": ["one"]}}, y=[1]), "its request fails"),
        (expecting(), 'needs "outputs"'),
        ({"outputs": {"y": []}}, 'needs "request"'),
        (expecting(tolerance={"rtol": -1}, y=[]), "0 or more"),
        (expecting(tolerance={"atol": [1]}, y=[]), "a number"),
        (expecting(tolerance={"tol": 1}, y=[]), '"tol"'),
        (7, "object"),
    ],
)
def test_a_failed_check_breaks_the_file(tmp_path, check, mention):
    done = tensord("check", write_pipeline(tmp_path, **PIPELINE, checks=[expecting(y=[THIRD, -0.0, None]), check]))
    assert done.returncode == 1
    assert "p.json: check 1: " in done.stderr
    assert mention in done.stderr


def test_a_checks_memory_is_bounded(tmp_path):
    write_pipeline(
        tmp_path,
        inputs={"x": {"dtype": "int64", "ragged": True}},
        steps=[step("SequencePad", "x", "y", max_length=10**8)],
        outputs=["y"],
        checks=[expecting({"inputs": {"x": [[1]]}}, y=[[1]])],
    )
    done = tensord("check", tmp_path)
    assert (done.returncode, "a check's memory" in done.stderr) == (1, True), done.stderr


def test_the_server_runs_checks_but_never_shows_or_counts_them(start_server, tmp_path):
    request = {"records": [{"x": 3, "line": "secret"}, {"x": 6}]}
    write_pipeline(tmp_path, **PIPELINE, checks=[expecting(request, y=[1, 2])])
    server = start_server("--pipelines", tmp_path)
    for path in "/v1/pipelines", "/v1/pipelines/p", "/v2/models/p", "/openapi.json":
        assert "secret" not in json.dumps(server.get(path).ok().json())
    metrics = server.get("/metrics").body.decode()
    assert 'tensord_defaults_total{pipeline="p",input="line"} 0\n' in metrics
    assert 'tensord_out_of_vocabulary_total{pipeline="p",step="2",input="line"} 0\n' in metrics
    assert 'kind="pipeline"' not in metrics

    write_pipeline(tmp_path, **PIPELINE, checks=[expecting(request, y=[1, 5])])
    line = server.reload()
    assert (line["level"], "row 1 is (hidden), but the check" in line["message"]) == ("error", True)
    assert data(server.post("/v1/pipelines/p", request))["y"] == [1, 2]
    assert tensord("--port", "0", "--pipelines", tmp_path).returncode == 1
