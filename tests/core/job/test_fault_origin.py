"""A step's refusal names the caller's field, if one alone is behind it."""

import pytest

from tests.support.pipelines import step, write_pipeline
from tests.support.server import Server

WORD = {"dtype": "string", "shape": [-1]}
INPUTS = {"a": WORD, "b": WORD | {"from": "/user/code"}}
PARSE = step("ParseNumber", "text", "y")
# The steps, and whether the refusal of a bad b can be traced to it.
STEPS = {
    "direct": ([step("ParseNumber", "b", "y")], True),
    "column": ([step("Stack", "a b", "text", axis=1), PARSE], True),
    "condition": ([step("Equal", "b one", "is_one"), step("Assert", "a is_one", "y")], True),
    "mixed": ([step("Equal", "a b", "same"), step("Where", "same a b", "text"), PARSE], False),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipelines")
    for name, (steps, _) in STEPS.items():
        members = {"inputs": INPUTS, "constants": {"one": "1"}, "steps": steps, "outputs": ["y"]}
        write_pipeline(folder, name, row_wise=True, **members)
        write_pipeline(folder, f"{name}_whole", **members)
    with Server("--pipelines", folder) as running:
        yield running


def origin_in(problem):
    assert "step" in problem["error"]
    return problem["error"].split("; it comes from ")[1:]


@pytest.mark.parametrize("name", STEPS)
def test_it_is_named_as_it_was_sent(server, name):
    is_traced = STEPS[name][1]
    columns = {"inputs": {"a": ["1", "1", "1"], "b": ["1", "z", "1"]}}
    records = {"records": [{"a": "1", "user": {"code": code}} for code in columns["inputs"]["b"]]}
    for body, sent_as in (records, "user.code"), (columns, "b"):
        problems = [server.post(f"/v1/pipelines/{name}{kind}", body).refused(422) for kind in ("", "_whole")]
        problems += server.post(f"/v1/pipelines/{name}?errors=skip", body).ok().json()["rejected"]
        assert [origin_in(problem) for problem in problems] == [[sent_as] if is_traced else []] * 3
