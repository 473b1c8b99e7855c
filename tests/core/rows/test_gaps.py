"""One rule for missing values on every route, and the conversions that a declared dtype allows."""

import json
import math

import numpy as np
import pytest

from tests.support.formats import NPY, SAFETENSORS, to_json, to_npy, to_safetensors
from tests.support.pipelines import data
from tests.support.records import call, echo_server, forms

DATATYPES = {"int64": "INT64", "float64": "FP64", "float32": "FP32", "string": "BYTES", "bool": "BOOL"}
DTYPES = [*DATATYPES, "uint8", "uint64", "float16"]
VECTOR = {"shape": [-1]}
DECLARATIONS = {
    **{dtype: {"dtype": dtype} | VECTOR for dtype in DTYPES},
    "int_default": {"dtype": "int64", "default": 7, "missing": [-999, "?"]} | VECTOR,
    "int_listed": {"dtype": "int64", "missing": [-999]} | VECTOR,
    "byte_default": {"dtype": "uint8", "default": 7, "missing": [-999]} | VECTOR,
    "float_default": {"dtype": "float32", "default": 7, "missing": [-999, "?"]} | VECTOR,
    "float_listed": {"dtype": "float32", "missing": [-999]} | VECTOR,
    "nan_default": {"dtype": "float32", "default": 7, "missing": ["NaN"]} | VECTOR,
    "string_default": {"dtype": "string", "default": "none", "missing": ["?"]} | VECTOR,
    "bool_default": {"dtype": "bool", "default": True} | VECTOR,
    "int_lists": {"dtype": "int64", "ragged": True, "default": [7], "item_default": 8, "missing": [-999]},
    "float_lists": {"dtype": "float32", "ragged": True, "default": [7], "missing": [-999]},
    "strict_lists": {"dtype": "int64", "ragged": True},
}


@pytest.fixture(scope="module")
def server(tmp_path_factory, dispatch_flags):
    pipelines = {name: {"x": declaration} for name, declaration in DECLARATIONS.items()}
    with echo_server(tmp_path_factory.mktemp("gaps"), dispatch_flags, pipelines) as running:
        yield running


def values(reply):
    outputs = reply.ok().json()["outputs"]
    found = outputs[0]["data"] if isinstance(outputs, list) else data(reply)["x"]
    return ["NaN" if isinstance(value, float) and math.isnan(value) else value for value in found]


def assert_invalid_value(reply, *mentions):
    assert reply.status in (400, 422)  # /v2 has 400 for each fault in a request
    assert reply.json()["code"] == "invalid_value"
    for part in mentions:
        assert part in reply.json()["error"]


def as_bare_json(server, pipeline, column):
    for body, content_type in forms([{"x": value} for value in column]):
        yield call(server, pipeline, body, content_type)
    yield call(server, pipeline, {"dataframe_split": {"columns": ["x"], "data": [[value] for value in column]}})
    yield call(server, pipeline, {"inputs": {"x": column}})


def as_typed_json(server, pipeline, dtype, column):
    yield call(server, pipeline, {"inputs": {"x": {"dtype": dtype, "data": column}}})
    tensor = {"name": "x", "datatype": DATATYPES[dtype], "shape": [len(column)], "data": column}
    yield server.post(f"/v2/models/{pipeline}/infer", {"inputs": [tensor]})


def as_binary(server, pipeline, array):
    yield call(server, pipeline, to_npy(array), NPY)
    if array.dtype.kind == "U":
        return
    yield call(server, pipeline, to_safetensors({"x": array}), SAFETENSORS)
    if array.dtype.name in DATATYPES:
        tensor = {"name": "x", "datatype": DATATYPES[array.dtype.name], "shape": array.shape}
        head = json.dumps({"inputs": [tensor | {"parameters": {"binary_data_size": array.nbytes}}]}).encode()
        headers = {"Inference-Header-Content-Length": str(len(head))}
        yield server.request("POST", f"/v2/models/{pipeline}/infer", head + array.tobytes(), headers)


def on_every_route(server, pipeline, dtype, column):
    yield from as_bare_json(server, pipeline, column)
    yield from as_typed_json(server, pipeline, dtype, column)
    if None not in column:
        yield from as_binary(server, pipeline, np.array(column, str if dtype == "string" else dtype))


@pytest.mark.parametrize(
    ("pipeline", "dtype", "column", "wanted"),
    [
        ("int_default", "int64", [1, -999], [1, 7]),
        ("int_default", "int64", [None, 2, -999], [7, 2, 7]),
        ("int_default", "float64", [1.0, math.nan], [1, 7]),
        ("byte_default", "int64", [1, -999], [1, 7]),
        ("float_default", "float32", [1.5, -999], [1.5, 7]),
        ("float_default", "float64", [math.nan, -999], ["NaN", 7]),
        ("float_default", "int64", [1, None], [1, 7]),
        ("float_listed", "float32", [1.5, -999], [1.5, "NaN"]),
        ("float32", "float32", [1.5, None], [1.5, "NaN"]),
        ("nan_default", "float32", [1.5, math.nan], [1.5, 7]),
        ("nan_default", "float32", [1.5, None], [1.5, 7]),
        ("string_default", "string", ["", "?", "NaN"], ["", "none", "NaN"]),
        ("string_default", "string", ["a", None], ["a", "none"]),
        ("bool_default", "bool", [False, None], [False, True]),
    ],
)
def test_a_gap_is_filled_on_every_route(server, pipeline, dtype, column, wanted):
    for reply in on_every_route(server, pipeline, dtype, column):
        assert values(reply) == wanted


@pytest.mark.parametrize(
    ("pipeline", "dtype", "column"),
    [
        ("int64", "int64", [1, None]),
        ("int64", "float64", [1.0, math.nan]),
        ("int_listed", "int64", [1, -999]),
        ("string", "string", ["a", None]),
        ("bool", "bool", [True, None]),
    ],
)
def test_a_gap_with_no_default_is_refused_on_every_route(server, pipeline, dtype, column):
    for reply in on_every_route(server, pipeline, dtype, column):
        assert_invalid_value(reply, "missing", "default")


def test_null_in_a_float_tensor_stays_nan(server):
    for reply in as_typed_json(server, "float_default", "float32", [1.5, None]):
        assert values(reply) == [1.5, "NaN"]


@pytest.mark.parametrize(
    ("pipeline", "column", "wanted"),
    [
        ("float_default", [None, "?", 1], [7, 7, 1]),
        ("int_default", ["?", "-999", 1], [7, 7, 1]),
        ("string_default", [math.nan, "a"], ["none", "a"]),
        ("int_lists", [[1, None, -999, math.nan], None, [], math.nan], [[1, 8, 8, 8], [7], [], [7]]),
        ("int_lists", [None, None], [[7], [7]]),
        ("float_lists", [[1, None, -999], math.nan], [[1, "NaN", "NaN"], [7]]),
        ("float32", ["25.5", "-1e3", "+.5"], [25.5, -1000, 0.5]),
        ("bool", ["true", "FALSE", "True"], [True, False, True]),
        ("string", [12, -3, 2**70], ["12", "-3", str(2**70)]),
        ("int64", [3.0, "4"], [3, 4]),
    ],
)
def test_bare_values(server, pipeline, column, wanted):
    for reply in as_bare_json(server, pipeline, column):
        assert values(reply) == wanted


@pytest.mark.parametrize(
    ("pipeline", "value"),
    [
        *[("float32", text) for text in ["", "+", "1,5", "1.5x", "1e39"]],
        *[("int64", value) for value in [1.5, "", 2**63, math.inf]],
        ("bool", "yes"),
        ("string", 1.5),
        ("string", True),
        ("strict_lists", [1, None]),
        ("strict_lists", None),
    ],
)
def test_a_bare_value_that_would_lose_something(server, pipeline, value):
    for reply in as_bare_json(server, pipeline, [value]):
        reply.refused(422)


def test_listed_items_of_a_binary_ragged_tensor(server):
    body = to_safetensors({"x": np.array([1, -999, 3]), "x.lengths": np.array([2, 0, 1])})
    assert values(call(server, "int_lists", body, SAFETENSORS)) == [[1, 8], [], [3]]


def test_a_flat_column_with_lengths_is_not_taken_for_missing_lists(server):
    body = {"inputs": {"x": [math.nan, math.nan], "x.lengths": [2]}}
    assert values(call(server, "float_lists", body)) == [["NaN", "NaN"]]


def test_an_absent_float_with_no_default_is_an_error(server):
    assert call(server, "float32", [{"x": 1}, {}]).refused(422, mentions="no default")["at"] == "/1/x"


def as_tensor(server, pipeline, array):
    yield call(server, pipeline, {"inputs": {"x": to_json(array)}})
    yield from as_binary(server, pipeline, array)


@pytest.mark.parametrize("target", ["int64", "uint8", "uint64", "float16", "float32", "float64", "string"])
def test_a_tensor_of_another_dtype_is_converted_as_numpy_does(server, rng, target):
    for source in "int8", "uint16", "int64", "uint64", "float16", "float32", "float64":
        if target == "string" and "float" in source:
            continue
        numbers = rng.uniform(0, 127, 40)
        array = (numbers if "float" in target else numbers.round()).astype(source)
        dtype = str if target == "string" else target
        for reply in as_tensor(server, target, array):
            np.testing.assert_array_equal(np.array(values(reply), dtype), array.astype(dtype))


@pytest.mark.parametrize(
    ("target", "array", "mentions"),
    [
        ("uint8", np.array([1, 256]), "out of range"),
        ("uint64", np.array([1, -1]), "out of range"),
        ("int64", np.array([1, 2**63], "uint64"), "out of range"),
        ("int64", np.array([1, 2.0**63]), "out of range"),
        ("int64", np.array([1, np.inf]), "out of range"),
        ("int64", np.array([1, 1.5]), "whole"),
        ("float32", np.array([1, 1e39]), "out of range"),
        ("float16", np.array([1, 70000]), "out of range"),
    ],
)
def test_a_tensor_that_does_not_fit_names_the_row(server, target, array, mentions):
    for reply in as_tensor(server, target, array):
        assert_invalid_value(reply, "row 1", mentions)


def test_a_column_may_be_n_by_one(server):
    for reply in as_tensor(server, "int_default", np.array([[1], [-999]])):
        assert values(reply) == [1, 7]
