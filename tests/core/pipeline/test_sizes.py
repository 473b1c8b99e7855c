"""Outputs' fixed sizes, what a row-wise file may not do, and how a pipeline is described."""

import jsonschema
import pytest
from openapi_spec_validator import validate

from tests.support.pipelines import step, write_pipeline
from tests.support.program import tensord
from tests.support.server import Server

INPUTS = {
    "id": {"dtype": "int64", "shape": [-1]},
    "x": {"dtype": "float32", "shape": [-1]},
    "m": {"dtype": "float32", "shape": [-1, 6]},
    "s": {"dtype": "int64", "shape": [-1, -1], "ragged": True},
    "any": {"dtype": "float32"},
}
RECORD = {"id": 1, "x": 0.5, "m": [1, 2, 3, 4, 5, 6], "s": [0, 1], "any": 2}
CONSTANTS = {"table": [[0.5, 1], [2, 3], [4, 5]], "three": [1, 2, 3]}
ALL = 2**63 - 1


def hot(output, depth):
    return step("OneHot", "id", output, depth=depth, values=[0.0, 1.0])


# The steps that make y, and its shape.
ROW_WISE = {
    "encoded": ([hot("a", 100), hot("b", 8), step("Concat", "a b", "y", axis=1)], [-1, 108]),
    "padded": ([step("SequencePad", "s", "p", max_length=4), step("Gather", "table p", "y")], [-1, 4, 2]),
    "embedded": ([step("Gather", "table s", "y")], [-1, -1, 2]),
    "pooled": ([step("Gather", "table s", "e"), step("SequencePool", "e", "y")], [-1, 2]),
    "counted": ([step("MultiHot", "s", "y", depth=7)], [-1, 7]),
    "broadcast": ([step("Reshape", "x", "c", shape=[-1, 1]), step("Mul", "c three", "y")], [-1, 3]),
    "reshaped": ([step("Reshape", "m", "y", shape=[0, 2, -1])], [-1, 2, 3]),
    "sliced": ([step("Slice", "m", "y", starts=[0, 1], ends=[ALL, -1], steps=[1, 2])], [-1, 2]),
    "columns": ([step("Gather", "m three", "y", axis=-1)], [-1, 3]),
    "summed": ([step("ReduceSum", "m", "y", axes=[-1])], [-1, 1]),
    "squeezed": ([step("ArgMax", "m", "a", axis=1), step("Squeeze", "a", "y", axes=[1])], [-1]),
    "stacked": ([step("Stack", "x x", "t"), step("Transpose", "t", "y")], [-1, 2]),
    "flattened": ([step("Reshape", "m", "f", shape=[-1]), step("Reshape", "f", "y", shape=[-1, 6])], [-1, 6]),
}

# The steps, and what the refusal says.
ACROSS_ROWS = {
    "longest": ([step("SequencePad", "s", "y")], "step 0 (SequencePad)", "give max_length"),
    "gather": ([step("Log", "m", "l"), step("Gather", "l id", "y")], "step 1 (Gather)", "axis 0"),
    "unshaped": ([step("Add", "any any", "l"), step("Gather", "l id", "y")], "step 1 (Gather)", "axis 0"),
    "turned": ([step("Transpose", "m", "t"), step("Gather", "t three", "y", axis=1)], "step 1 (Gather)", "axis 1"),
    "slice": ([step("Slice", "m", "y", starts=[0], ends=[2])], "step 0 (Slice)", "give other axes"),
    "total": ([step("ReduceSum", "m", "y")], "step 0 (ReduceSum)", "give axes"),
    "greatest": ([step("ReduceMax", "m", "y", axes=[-2])], "step 0 (ReduceMax)", "axis 0"),
    "winner": ([step("ArgMax", "m", "y")], "step 0 (ArgMax)", "axis 0"),
    "product": ([step("MatMul", "x m", "y")], "step 0 (MatMul)", "axis 0"),
    "squeeze": ([step("Squeeze", "m", "y")], "step 0 (Squeeze)", "give axes"),
    "vocabulary": ([step("Lookup", "id id", "y")], "step 0 (Lookup)", "a constant"),
    "boundaries": ([step("Bucketize", "x x", "y")], "step 0 (Bucketize)", "a constant"),
    "misaligned": ([step("Mul", "m x", "y")], "step 0 (Mul)", "Reshape"),
    "sequences": ([step("Mul", "s id", "y")], "step 0 (Mul)", "SequenceExpandAs"),
    "pairs": ([step("Gather", "m id", "y", axis=1)], "step 0 (Gather)", "every other"),
    "concat": ([step("Concat", "x x", "y", axis=0)], 'output "y"', "another number of rows"),
    "flat": ([step("LengthsPad", "s", "y", target_length=3)], 'output "y"', "another number of rows"),
    "stack": ([step("Stack", "x x", "y")], 'output "y"', "another axis"),
    "shape": ([step("Shape", "m", "y")], 'output "y"', "always has 2 rows"),
    "constant": ([step("Add", "three three", "y")], 'output "y"', "always has 3 rows"),
}


def write(folder, name, steps, row_wise):
    members = {"inputs": INPUTS, "constants": CONSTANTS, "steps": steps, "outputs": ["y"]}
    return write_pipeline(folder, name, row_wise=row_wise, **members)


def refusal(folder):
    done = tensord("check", folder)
    assert done.returncode != 0
    return done.stdout.decode() + done.stderr


def schema_in(document, content):
    return content["application/json"]["schema"] | {"components": document["components"]}


@pytest.mark.parametrize("row_wise", [False, True])
def test_described_sizes_are_those_of_the_results(tmp_path, row_wise):
    for name, (steps, _) in ROW_WISE.items():
        write(tmp_path, name, steps, row_wise)
    with Server("--pipelines", tmp_path) as server:
        document = server.get("/openapi.json").json()
        for name, (_, shape) in ROW_WISE.items():
            path = f"/v1/pipelines/{name}"
            about = server.get(path).json()
            assert (about["row_wise"], about["outputs"][0]["shape"]) == (row_wise, shape), name
            concatenated = shape[about["outputs"][0]["ragged"] :]
            assert server.get(f"/v2/models/{name}").json()["outputs"][0]["shape"] == concatenated
            reply = server.post(path + "?layout=flat", {"records": [RECORD] * 5}).ok().json()
            assert reply["outputs"]["y"]["shape"][1:] == concatenated[1:], name

            schema = schema_in(document, document["paths"][path]["post"]["responses"]["200"]["content"])
            jsonschema.validate(reply, schema)
            result = schema["anyOf"][0] if row_wise else schema
            assert result["properties"]["outputs"]["properties"]["y"]["x-shape"] == shape


@pytest.mark.parametrize("name", ACROSS_ROWS)
def test_a_row_wise_file_may_not_look_across_rows(tmp_path, name):
    steps, place, cause = ACROSS_ROWS[name]
    message = refusal(write(tmp_path, name, steps, row_wise=True))
    assert all(words in message for words in (place, cause, "row_wise")), message
    assert tensord("check", write(tmp_path, name, steps, row_wise=False)).returncode == 0


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ({"shape": []}, "start with -1"),
        ({"shape": [3]}, "start with -1"),
        ({"shape": [2, -1], "ragged": True}, "start with -1"),
        ({"shape": [-1], "default": [1, 2]}, "one record's value"),
    ],
)
def test_a_row_wise_input_has_a_row_for_each_record(tmp_path, declared, cause):
    write_pipeline(tmp_path, row_wise=True, inputs={"k": {"dtype": "int64"} | declared}, steps=[], outputs=["k"])
    message = refusal(tmp_path)
    assert "input k" in message
    assert cause in message


def test_sizes_refuse_no_other_file(tmp_path):
    """No request can pass these steps, but only the sizes show that."""
    steps = [
        step("Add", "m three", "a"),
        step("Reshape", "m", "b", shape=[0, 7]),
        step("Concat", "m b", "c", axis=0),
        step("Shape", "m", "n"),
        step("Concat", "n n", "four", axis=0),
        step("Expand", "id four", "e"),
        step("HashedCross", "e e", "y"),
    ]
    assert tensord("check", write(tmp_path, "p", steps, row_wise=False)).returncode == 0


def test_a_nested_pipeline_is_described(tmp_path):
    inputs = {
        "at": {"dtype": "int64", "shape": [-1], "from": "/user/seen", "unit": "ms", "missing": [-999, "?"]},
        "ids": {"dtype": "int64", "shape": [-1, -1], "from": "/events/*/id", "item_default": 0},
    }
    event = {"user": {"seen": 5}, "events": [{"id": 7}, {"id": None}]}
    outputs = {"at": {"dtype": "int64", "data": [31337]}}
    write_pipeline(
        tmp_path,
        row_wise=True,
        inputs=inputs,
        steps=[step("SequencePad", "ids", "last", max_length=2)],
        outputs=["at", "last"],
        metadata={"loss": float("nan"), "\udc00": ["\ud800", "\U0001f600", "\\ud800", "\ud800\U0001f600"]},
        example={"records": [event], "id": "\ud800"},
        checks=[{"request": {"records": [event | {"user": {"seen": 31337}}]}, "outputs": outputs}],
    )
    with Server("--pipelines", tmp_path) as server:
        replies = [server.get(path).ok() for path in ("/v1/pipelines/p", "/openapi.json", "/v1/pipelines")]
    assert not any(b"31337" in reply.body for reply in replies)
    about, document = replies[0].json(), replies[1].json()
    assert about["metadata"] == {"loss": "NaN", "\ufffd": ["\ufffd", "\U0001f600", "\\ud800", "\ufffd\U0001f600"]}
    for port in about["inputs"]:
        assert inputs[port["name"]].items() <= port.items()

    validate(document)
    post = document["paths"]["/v1/pipelines/p"]["post"]
    content = post["requestBody"]["content"]
    assert {"text/csv", "text/tab-separated-values", "application/x-ndjson", "application/jsonl"} < content.keys()
    request = jsonschema.Draft202012Validator(schema_in(document, content))
    table = {"dataframe_split": {"columns": ["user.seen"], "data": [[5]]}}
    for body in (event, [event], {"instances": [event]}, {"dataframe_records": [event | {"user": None}]}, table):
        request.validate(body)
    for body in ({"at": 5}, [{"user": 5}], {"records": [{"events": [{"price": 1}]}]}):
        assert not request.is_valid(body)
    response = jsonschema.Draft202012Validator(schema_in(document, post["responses"]["200"]["content"]))
    response.validate({"records": [{"at": 5, "last": [7, 0]}]})
    assert not response.is_valid({"records": [{"at": 5, "last": [7]}]})
