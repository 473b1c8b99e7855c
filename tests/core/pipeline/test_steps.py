"""The routes that list a stored pipeline's steps, and give the values of one."""

import numpy as np
import pytest

from tests.support.pipelines import SHIPPED, arrays, step, write_pipeline
from tests.support.server import Server

SECRETS = ["pepper", "secret-word", "12345.5", "7777", "check-text"]
ROWS = [{"word": "a", "x": 0, "line": "p q"}, {"word": "secret", "x": 2.5, "line": "r s t"}]
PIPELINE = {
    "row_wise": True,
    "inputs": {
        "word": {"dtype": "string", "shape": [-1]},
        "x": {"dtype": "float64", "shape": [-1]},
        "line": {"dtype": "string", "shape": [-1], "default": ""},
    },
    "constants": {"salt": "pepper", "mean": 12345.5, "known": ["a", "secret-word"]},
    "steps": [
        step("StringConcat", "word salt", "salted"),
        step("StringLength", "salted", "size"),
        step("Sub", "x mean", "centred"),
        step("Add", "x", "moved", x1=7777),
        step("Greater", "centred moved", "above"),
        step("Lookup", "word known", "id"),
        step("Tokenize", "line", "words"),
        step("Neg", "mean", "negated"),
        step("Cast", "id", "real_id", to="float32"),
    ],
    "outputs": ["size", "above", "id"],
    "checks": [{"request": {"word": "check-text", "x": 0}, "outputs": {"id": [0]}}],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_pipeline(tmp_path_factory.mktemp("steps"), **PIPELINE)


@pytest.fixture(scope="module")
def guarded(folder, dispatch_flags):
    with Server("--pipelines", folder, *dispatch_flags) as server:
        yield server


@pytest.fixture(scope="module")
def revealing(folder, dispatch_flags):
    with Server("--pipelines", folder, "--reveal-constants", *dispatch_flags) as server:
        yield server


def values(server, number, row=0, name="p", body=None):
    reply = server.post(f"/v1/pipelines/{name}/values?step={number}&row={row}", body or {"records": ROWS}).ok().json()
    return {value["name"]: value["tensor"]["data"] for value in reply["values"]}, reply["hidden"]


def test_the_steps_are_listed_with_args_only_if_allowed(guarded, revealing):
    bare = [{key: written[key] for key in ("op", "inputs", "outputs")} for written in PIPELINE["steps"]]
    assert guarded.get("/v1/pipelines/p/steps").ok().json() == {"steps": bare}
    assert revealing.get("/v1/pipelines/p/steps").ok().json() == {"steps": PIPELINE["steps"]}


def test_with_the_flag_every_value_is_shown(revealing):
    assert values(revealing, 0, 1) == ({"word": ["secret"], "salt": "pepper", "salted": ["secretpepper"]}, [])
    assert values(revealing, 2, 1) == ({"x": [2.5], "mean": 12345.5, "centred": [2.5 - 12345.5]}, [])
    assert values(revealing, 5) == ({"word": ["a"], "known": ["a", "secret-word"], "id": [1]}, [])
    assert values(revealing, 6, 1) == ({"line": ["r s t"], "words": [["r", "s", "t"]]}, [])
    assert values(revealing, 7) == ({}, [])  # it ran at load


def test_without_it_constants_and_what_comes_of_them_are_hidden(guarded):
    assert values(guarded, 0) == ({"word": ["a"]}, ["salt", "salted"])
    assert values(guarded, 1) == ({"size": [len("apepper")]}, ["salted"])
    assert values(guarded, 3) == ({"x": [0]}, ["moved"])
    assert values(guarded, 6) == ({"line": ["p q"], "words": [["p", "q"]]}, [])
    assert values(guarded, 8) == ({"id": [1], "real_id": [1]}, [])


def all_replies(server):
    replies = [server.get(f"/v1/pipelines/p{end}") for end in ("", "/steps")]
    replies += [
        server.post(f"/v1/pipelines/p/values?step={i}", {"records": ROWS}) for i in range(len(PIPELINE["steps"]))
    ]
    return b"".join(reply.ok().body for reply in replies).decode()


def test_no_reply_has_a_secret_without_the_flag_and_none_has_a_check(guarded, revealing):
    assert [secret for secret in SECRETS if secret in all_replies(guarded)] == []
    assert [secret for secret in SECRETS if secret not in all_replies(revealing)] == ["check-text"]


def test_a_one_hot_that_is_written_in_place_shows_its_own_values(tmp_path):
    steps = [step("MultiHot", name, f"{name}_marks", depth=3) for name in "ab"]
    steps += [step("Cast", f"{name}_marks", f"{name}_bytes", to="int8") for name in "ab"]
    steps += [step("Concat", "a_bytes b_bytes", "y", axis=1)]
    ids = {"dtype": "int64", "shape": [-1, 1]}
    write_pipeline(tmp_path, inputs={"a": ids, "b": ids}, steps=steps, outputs=["y"])
    body, eye = {"inputs": {"a": [[0], [1]], "b": [[1], [2]]}}, np.eye(3)
    with Server("--pipelines", tmp_path) as server:
        marks = server.post("/v1/pipelines/p/values?step=1&row=1", body).ok().json()["values"][1]
        assert (marks["rows"], marks["row"], marks["tensor"]["dtype"]) == (2, 1, "float32")
        assert marks["tensor"]["data"] == eye[[2]].tolist()
        joined = {"a_bytes": eye[[1]].tolist(), "b_bytes": eye[[2]].tolist(), "y": [[*eye[1], *eye[2]]]}
        assert values(server, 4, 1, body=body) == (joined, [])
        np.testing.assert_array_equal(arrays(server.post("/v1/pipelines/p", body))["y"], np.hstack([eye[:2], eye[1:]]))


def test_a_long_constant_is_cut(tmp_path):
    words = [f"w{i}" for i in range(5000)]
    members = {"inputs": {"word": {"dtype": "string"}}, "constants": {"known": words}, "outputs": ["id"]}
    write_pipeline(tmp_path, steps=[step("Lookup", "word known", "id")], **members)
    with Server("--pipelines", tmp_path, "--reveal-constants") as server:
        known = server.post("/v1/pipelines/p/values?step=0", {"word": "w1"}).ok().json()["values"][1]
    assert (known["rows"], known["tensor"]["data"]) == (5000, words[:100])


def test_every_step_of_the_shipped_pipelines_agrees_with_their_outputs():
    with Server("--pipelines", SHIPPED, "--reveal-constants") as server:
        for about in server.get("/v1/pipelines").ok().json()["pipelines"]:
            path, compared = f"/v1/pipelines/{about['name']}", set()
            outputs = server.post(path, about["example"]).ok().json()["outputs"]
            for number in range(len(server.get(f"{path}/steps").ok().json()["steps"])):
                shown, _ = values(server, number, name=about["name"], body=about["example"])
                for name in shown.keys() & outputs.keys():
                    assert shown[name] == outputs[name]["data"][: len(shown[name])] != []
                    compared.add(name)
            assert compared == outputs.keys()


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "name a step"),
        ("step=9", "there is no step 9: the pipeline has 9"),
        ("step=-1", 'step must be a whole number from 0, not "-1"'),
        ("step=0&step=1", "step is given twice"),
        ("step=0&row=2", "there is no row 2: the request has 2"),
        ("step=0&row=18446744073709551615", "row"),
        ("step=0&layout=flat", 'takes step and row, not "layout"'),
    ],
)
def test_a_bad_choice_is_named(guarded, query, cause):
    reply = guarded.post(f"/v1/pipelines/p/values?{query}", {"records": ROWS})
    assert reply.status == 422
    assert cause in reply.json()["error"]


def test_any_form_of_body_will_do(guarded):
    reply = guarded.post("/v1/pipelines/p/values?step=6&row=1", "word,x,line\na,1,\nb,2,u v\n", "text/csv")
    assert reply.ok().json()["values"][1]["tensor"]["data"] == [["u", "v"]]
    assert guarded.post("/v1/pipelines/p/values?step=6", {"records": []}).ok().json()["values"][1]["rows"] == 0
