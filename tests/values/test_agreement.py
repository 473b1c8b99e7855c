"""Every interface gives each case's expected rows, or its expected refusal."""

import contextlib
import datetime
import json
from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from tensord import Client, TensordError, load

from tests.support.pipelines import write_pipeline
from tests.support.program import python
from tests.support.server import Server
from tests.values.cases import CASES, DECLARATIONS, PRESENCES, RECORDS, Case, Refused
from tests.values.interfaces import FORMS, INTERFACES, Bench, CannotSay


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipelines")
    for name, declared in DECLARATIONS.items():
        inputs = {"x": {"shape": [-1]} | declared}
        write_pipeline(folder, name, row_wise=True, extra_fields="ignore", inputs=inputs, steps=[], outputs=["x"])
    for name, shape in {"bare_pair": {"shape": [-1, 2]}, "shapeless": {}}.items():
        write_pipeline(folder, name, row_wise=True, inputs={"x": {"dtype": "int8"} | shape}, steps=[], outputs=["x"])
    two = {name: {"dtype": "uint8", "shape": [-1], "default": 9} for name in "xy"}
    write_pipeline(folder, "two", row_wise=True, extra_fields="ignore", inputs=two, steps=[], outputs=["x", "y"])
    mixed = two | {"z": {"dtype": "uint8", "ragged": True, "default": []}}
    write_pipeline(folder, "mixed", row_wise=True, inputs=mixed, steps=[], outputs=list(mixed))
    for name, optional in PRESENCES.items():
        inputs = two | {"x": two["x"] | {"optional": optional}}
        write_pipeline(folder, name, row_wise=True, extra_fields="ignore", inputs=inputs, steps=[], outputs=["x"])
    pipelines = {path.stem: load(path) for path in folder.iterdir()}
    with Server("--pipelines", folder) as server, Client(server.url) as client:
        yield Bench(folder, server, client, pipelines, tmp_path_factory.mktemp("scratch"))


def agrees(got, expected):
    if isinstance(expected, Refused):
        # A bad name is the fault of the first record, or of the whole table.
        records = (None, 0) if expected.record is None else (expected.record,)
        return isinstance(got, TensordError) and got.code == expected.code and got.record in records
    with contextlib.suppress(AssertionError):
        np.testing.assert_equal(got, expected)  # NaN equals NaN
        return True
    return False


@pytest.mark.parametrize("case", CASES.values(), ids=list(CASES))
def test_every_interface_agrees(bench, case):
    answers = {}
    for name, ask in INTERFACES.items():
        try:
            answers[name] = ask(bench, case)
        except TensordError as error:
            answers[name] = error
        except CannotSay:
            continue
    wrong = {
        name: (got, getattr(got, "__dict__", "")) for name, got in answers.items() if not agrees(got, case.expected)
    }
    assert not wrong, "\n".join(f"{name}: {got}" for name, got in wrong.items())
    assert len(answers) >= (6 if RECORDS in case.needs else 10)

    for form in FORMS:
        in_process, served = answers.get(f"run, {form}"), answers.get(f"client, {form}")
        if isinstance(served, TensordError):
            assert vars(in_process) == vars(served), form


@pytest.mark.parametrize("form", FORMS)
def test_skipping_leaves_out_and_lists_the_record_that_is_refused(bench, form):
    make, lacks = FORMS[form]
    for name, case in CASES.items():
        if not isinstance(case.expected, Refused) or case.expected.record is None or case.needs.intersection(lacks):
            continue
        pipeline, given = bench.pipelines[case.pipeline], make(case)
        good = case._replace(columns={"x": case.columns["x"][:-1]})
        copies = 40 if form in ("long pandas", "records, many") else 1
        size = len(case.columns["x"])
        for got in pipeline.run(given, errors="skip"), bench.client.pipeline(case.pipeline, given, errors="skip"):
            listed = [(problem["code"], problem["record"]) for problem in got["rejected"]]
            assert listed == [(case.expected.code, case.expected.record + size * i) for i in range(copies)], name
            assert got["x"].tolist() == pipeline.run(good.columns)["x"].tolist() * copies, name


def test_a_duration_that_numpy_would_wrap_is_refused(bench):
    with pytest.raises(TensordError, match="too long"):
        bench.pipelines["time"].run([{"x": datetime.timedelta.max}])


def test_a_date_in_another_form_is_told_the_right_one(bench):
    with pytest.raises(TensordError, match="ISO 8601, such as 2025-03-04T"):
        bench.pipelines["time"].run([{"x": "04/03/2025"}])


def test_a_bytearray_is_bytes(bench):
    assert bench.pipelines["text"].run([{"x": bytearray(b"ab")}])["x"].tolist() == ["ab"]


@pytest.mark.parametrize(
    "bad",
    ["\ud800", object(), chr(0xDCFF)],
    ids=["a lone surrogate", "an object", "a surrogate that Python uses for a byte"],
)
def test_a_value_that_json_cannot_hold_is_its_own_records_fault(bench, bad):
    given = [{"x": "a", "unread": bad}, {"x": bad}, {"x": "c"}]
    for call in bench.pipelines["text"].run, partial(bench.client.pipeline, "text"):
        with pytest.raises(TensordError) as caught:
            call(given)
        assert (caught.value.code, caught.value.record, caught.value.at) == ("invalid_value", 1, "/1/x")
        got = call(given, errors="skip")
        assert got["x"].tolist() == ["a", "c"]
        assert [(problem["record"], problem["error"]) for problem in got["rejected"]] == [(1, str(caught.value))]


@pytest.mark.parametrize("form", ["dict", "records", "pandas", "long pandas", "polars", "Arrow"])
def test_the_first_bad_record_is_named_whatever_its_column(bench, form):
    given = FORMS[form][0](Case("two", {"x": [1, 2, 300], "y": [1, 300, 3]}, None))
    for call in bench.pipelines["two"].run, partial(bench.client.pipeline, "two"):
        with pytest.raises(TensordError) as caught:
            call(given)
        assert caught.value.record == 1


@pytest.mark.parametrize("form", ["dict", "records", "pandas", "long pandas", "polars", "Arrow"])
def test_a_gap_with_no_default_is_named_before_a_later_bad_value(bench, form):
    given = FORMS[form][0](Case("bare_int", {"x": [1.0, None, 2.5]}, None))
    for call in bench.pipelines["bare_int"].run, partial(bench.client.pipeline, "bare_int"):
        with pytest.raises(TensordError, match="counts as missing") as caught:
            call(given)
        assert caught.value.record == 1


@pytest.mark.parametrize(
    "columns",
    [
        {"z": [[1], None, [300]], "y": [1, 300, 3]},
        {"y": [1, 300, 3], "z": [[1], None, [300]]},
        {"y": [1, 2, 300], "z": [None, [300], [1]]},
        {"x": [1, "2", [3]], "y": ["1", 300, 3]},
        {"x": [1, "2", 300], "y": ["1", 300, 3]},
        {"x": [1, 2, 300], "z": [None, 7, 8]},
    ],
    ids=str,
)
def test_the_first_bad_record_is_named_however_its_column_travels(bench, columns):
    case = Case("mixed", columns, None)
    for name in (
        "JSON columns",
        *(f"{call}, {form}" for call in ("run", "client") for form in ("dict", "pandas' objects")),
    ):
        with pytest.raises(TensordError) as caught:
            INTERFACES[name](bench, case)
        assert caught.value.record == 1, name


def test_a_good_record_is_not_blamed_for_being_unlike_the_first(tmp_path):
    inputs = {"x": {"dtype": "string", "shape": [-1]}}
    write_pipeline(tmp_path, "plain", row_wise=True, inputs=inputs, steps=[], outputs=["x"])
    with pytest.raises(TensordError) as caught:
        load(tmp_path / "plain.json").run({"x": [["a", "b"], "c"]})
    assert (caught.value.record, caught.value.at) == (0, "/inputs/x/0")


@pytest.mark.parametrize("typed", [1, 20, 70])
def test_the_first_bad_record_is_named_among_many_columns(tmp_path, typed):
    inputs = {f"x{i}": {"dtype": "uint8", "shape": [-1], "default": 0} for i in range(300)}
    write_pipeline(tmp_path, "wide", row_wise=True, inputs=inputs, steps=[], outputs=["x0"])
    columns = {name: [1, 2, 3] if i < typed else [1, "2", 3] for i, name in enumerate(inputs)}
    with Server("--pipelines", tmp_path) as server, Client(server.url) as client, pytest.raises(TensordError) as caught:
        client.pipeline("wide", columns | {"x0": [1, 300, 3], "x299": [1, 2, [3]]})
    assert (caught.value.record, caught.value.code) == (1, "invalid_value")


@pytest.mark.parametrize("form", ["dict", "records", "pandas", "polars", "Arrow"])
def test_a_column_of_the_wrong_shape_is_skipped_row_by_row(bench, form):
    given = FORMS[form][0](Case("mixed", {"x": [1, 2, 3], "z": [7, None, 8]}, None))
    for call in bench.pipelines["mixed"].run, partial(bench.client.pipeline, "mixed"):
        got = call(given, errors="skip")
        assert (got["x"].tolist(), got["z"].tolist()) == ([2], [[]])
        assert [problem["record"] for problem in got["rejected"]] == [0, 2]


def test_a_polars_type_that_arrow_lacks_is_read(bench):
    frame = pl.DataFrame({"x": pl.Series([1, None], dtype=pl.Int128)})
    pipeline = bench.pipelines["two"]
    assert pipeline.run(frame)["x"].tolist() == pipeline.transform(frame)["x"].to_pylist() == [1, 9]


def test_a_typed_tensor_of_integers_counts_in_the_unit(bench):
    typed = [name for name in INTERFACES if name.startswith("/v2") or "Arrow's arrays" in name]
    for name in typed:
        assert INTERFACES[name](bench, Case("naive", {"x": [5, 6]}, None)) == [5, 6], name
    assert INTERFACES["/v2 JSON"](bench, Case("naive", {"x": [5, None]}, None)) == [5, 9]
    assert bench.pipelines["naive"].run({"x": np.array([5])})["x"].tolist() == [5]


def test_descriptions_say_what_may_be_absent(bench):
    for name, optional in PRESENCES.items():
        declared = bench.pipelines[name].description["inputs"][0]
        assert declared["optional"] == (optional is True)
        assert declared.get("optional_in_records", False) == (optional == "in_records")
        served = bench.server.request("GET", f"/v2/models/{name}/config").json()["input"][0]
        assert served.get("optional", False) == (optional is True)


def test_an_absent_column_has_a_default_for_each_record_that_is_not_skipped(bench):
    got = bench.pipelines["two"].run({"x": [1, 300, 3]}, errors="skip")
    assert (got["x"].tolist(), got["y"].tolist()) == ([1, 3], [9, 9])


def test_the_client_needs_neither_the_engine_nor_pyarrow(bench):
    code = f"""
        import sys
        sys.modules["pyarrow"] = sys.modules["tensord._native"] = None
        import pandas, polars, tensord
        for frame in pandas.DataFrame, polars.DataFrame:
            print(tensord.Client("{bench.server.url}").pipeline("text", frame({{"x": ["a", None] * 40}}))["x"][-2:])
    """
    assert python(code).splitlines() == ["['a' '?']"] * 2


@pytest.mark.parametrize(
    ("model", "parameters", "members", "words"),
    [
        ("int", {"nulls": True}, {}, "mask of nulls"),
        ("int", {"times": "M8[lightyears]"}, {}, "times must be"),
        ("Abs", {"times": "M8[s]"}, {}, "only for a pipeline"),
        ("Abs", {}, {"json": {}}, "an operator neither"),
        ("int", {}, {"json": {}, "table": {}}, "one of json and table"),
        ("nested", {}, {"table": {}}, "must come as JSON"),
    ],
)
def test_a_wrong_use_of_what_the_client_adds_to_v2_is_refused(bench, model, parameters, members, words):
    name = "user" if model == "nested" else "x"
    tensor = {"name": name, "datatype": "INT64", "shape": [1], "parameters": {"binary_data_size": 8} | parameters}
    text = json.dumps({"inputs": [tensor]} | members).encode()
    headers = {"Inference-Header-Content-Length": str(len(text))}
    reply = bench.server.request("POST", f"/v2/models/{model}/infer", text + bytes(8), headers)
    assert reply.status == 400
    assert words in reply.json()["error"]


def test_bytes_that_are_not_utf8_go_anywhere(bench):
    rows = [[b"\xff\0\xc3\xa9\x80", b"a"], None]
    for given in {"x": rows}, [{"x": row} for row in rows], pa.table({"x": rows}):
        for call in bench.pipelines["texts"].run, partial(bench.client.pipeline, "texts"):
            assert call(given)["x"].tolist() == [[rows[0][0], "a"], []]
    assert call({"x": [[rows[0][0], 7]]})["x"].tolist() == [[rows[0][0], "7"]]


def test_a_named_index_is_a_column(bench):
    frame = FORMS["pandas"][0](CASES["an extra field"]).set_index("x")
    pipeline = bench.pipelines["int"]
    assert pipeline.run(frame)["x"].tolist() == bench.client.pipeline("int", frame)["x"].tolist() == [1]
    assert pipeline.transform(frame)["x"].to_pylist() == [1]


@pytest.mark.parametrize(
    ("pipeline", "column", "record"),
    [
        ("bare_int", [[1, 2], [1, 2], ["a", "b"]], 0),
        ("float", [[1, 2], ["a", "b"]], 0),
        ("bare_pair", [[1, 2], [1, 300], [1]], 1),
        ("bare_pair", [[1, 2], [1], [1, 300]], 1),
        ("shapeless", [[1, 2], [1, 2], [1]], 2),
    ],
    ids=str,
)
def test_the_first_bad_record_is_named_whatever_its_fault(bench, pipeline, column, record):
    for name in "JSON records", "JSON columns", "run, dict", "client, dict":
        with pytest.raises(TensordError) as caught:
            INTERFACES[name](bench, Case(pipeline, {"x": column}, None))
        assert caught.value.record == record, name
