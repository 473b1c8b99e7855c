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


def check_of(folder, dtype, steps, x, y):
    inputs = {"x": {"dtype": dtype, "shape": [-1]}}
    checks = [expecting({"inputs": {"x": np.asarray(x).tolist()}}, y=y)]
    return tensord("check", write_pipeline(folder, inputs=inputs, steps=steps, outputs=["y"], checks=checks))


def moved(values, ulps):
    """Up and down in turn."""
    return values + np.spacing(values) * np.resize([ulps, -ulps], len(values)).astype(values.dtype)


@pytest.mark.parametrize(("dtype", "near", "far"), [("float16", 1, 3), ("float32", 4, 64), ("float64", 4, 512)])
def test_an_approximate_output_may_have_other_last_bits(tmp_path, dtype, near, far):
    x = np.array([3, 5, 11, 40], dtype)
    logs, steps = np.log(x.astype("float64")).astype(dtype), [step("Log", "x", "y")]
    done = check_of(tmp_path, dtype, steps, x, moved(logs, near).tolist())
    assert (done.returncode, done.stderr) == (0, "")
    assert "but the check expects" in check_of(tmp_path, dtype, steps, x, moved(logs, far).tolist()).stderr


def test_a_float32_softmax_may_be_off_by_its_bound(tmp_path):
    x = np.float32([0.3, *np.linspace(-86, -60, 50)])
    shares, steps = np.exp(x.astype("float64") - x[0]).astype("float32"), [step("Softmax", "x", "y")]
    done = check_of(tmp_path, "float32", steps, x, shares.tolist())
    assert (done.returncode, done.stderr) == (0, "")
    assert check_of(tmp_path, "float32", steps, x, moved(shares, 512).tolist()).returncode == 1


def test_a_difference_may_be_off_by_the_last_bits_of_its_terms(tmp_path):
    x = np.array([1e9, 2e9, 3e9, 4e9])
    steps = [step("Log", "x", "a"), step("Log1p", "x", "b"), step("Sub", "b a", "y")]
    done = check_of(tmp_path, "float64", steps, x, (moved(np.log1p(x), 2) - moved(np.log(x), -2)).tolist())
    assert (done.returncode, done.stderr) == (0, "")
    assert check_of(tmp_path, "float64", steps, x, (1.1 / x).tolist()).returncode == 1


def test_a_folded_step_may_have_other_last_bits(tmp_path):
    steps = [
        step("GivenTensorDoubleFill", "", "one", values=[1], shape=[1]),
        step("Exp", "one", "e"),
        step("Mul", "x e", "y"),
    ]
    done = check_of(tmp_path, "float64", steps, [1, 2], moved(np.array([np.e, 2 * np.e]), 2).tolist())
    assert (done.returncode, done.stderr) == (0, "")


def test_an_exact_output_beside_an_approximate_one_is_held_to_its_bits(tmp_path):
    steps = [step("Log", "x", "unused"), step("Div", "x", "y", x1=3)]
    assert "but the check expects" in check_of(tmp_path, "float64", steps, [1], [np.nextafter(1 / 3, 1)]).stderr


def test_a_check_on_an_edge_loads_on_either_side(tmp_path):
    steps = [step("Log", "x", "log"), step("Bucketize", "log", "y", boundaries=[float(np.log(7))])]
    done = [check_of(tmp_path, "float64", steps, [2, 7], [0, side]) for side in (0, 1)]
    assert [one.returncode for one in done] == [0, 0]
    assert sorted("check 0 gets its answer only with other last bits" in one.stderr for one in done) == [False, True]
    assert "row 0 is 0, but the check expects 1" in check_of(tmp_path, "float64", steps, [2, 7], [1, 1]).stderr


def test_the_length_of_a_row_may_depend_on_an_edge(tmp_path):
    steps = [
        step("Log", "x", "log"),
        step("Bucketize", "log", "count", boundaries=[float(np.log(7))]),
        step("SequenceRange", "count", "y"),
    ]
    assert [check_of(tmp_path, "float64", steps, [7, 9], [row, [0]]).returncode for row in ([], [0], [1])] == [0, 0, 1]
