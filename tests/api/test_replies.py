"""Kept fields, replies as JSON Lines and CSV, and the spellings of numbers."""

import csv
import io
import json
import subprocess

import numpy as np
import pytest
import safetensors.numpy

from tests.support.formats import JSON
from tests.support.pipelines import write_pipeline
from tests.support.program import BINARY, PATIENCE, environment
from tests.support.records import JSON_LINES, forms, write_echo
from tests.support.reply import strict_json
from tests.support.server import Server

CSV, SAFETENSORS, NPY = "text/csv", "application/x-safetensors", "application/x-npy"
RECORD_TYPES = [JSON, JSON_LINES, CSV]
LONG_ID = 123456789012345678901234567890
ODD_LABELS = ["price, net", '5" nail', "two\nlines", " padded", "=A1"]
SHAPES = {
    "big": {"dtype": "int64", "shape": [-1]},
    "pair": {"dtype": "float32", "shape": [-1, 2]},
    "one": {"dtype": "uint64", "shape": [-1, 1]},
    "grid": {"dtype": "int32", "shape": [-1, 2, 1]},
    "words": {"dtype": "string", "shape": [-1, -1], "ragged": True},
    "ids": {"dtype": "int64", "shape": [-1, -1], "ragged": True},
    "flag": {"dtype": "bool", "shape": [-1]},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replies")
    column = {"dtype": "int64", "shape": [-1]}
    steps = [{"op": "Div", "inputs": ["dozen", "n"], "outputs": ["share"]}]
    write_pipeline(
        folder, "share", inputs={"n": column}, constants={"dozen": 12}, steps=steps, outputs=["share"], row_wise=True
    )
    write_echo(folder, "shapes", SHAPES, row_wise=True)
    write_echo(folder, "text", {"text": {"dtype": "string", "shape": [-1]}}, row_wise=True)
    write_echo(folder, "real", {"x": {"dtype": "float64", "shape": [-1]}}, row_wise=True)
    write_echo(folder, "nested", {"age": column | {"from": "/user/age"}}, row_wise=True)
    write_echo(folder, "lenient", {"n": column}, row_wise=True, extra_fields="ignore")
    write_echo(folder, "whole", {"n": column})
    labels = dict.fromkeys(ODD_LABELS, "pair")
    write_pipeline(folder, "labelled", inputs={"pair": SHAPES["pair"]}, steps=[], outputs=labels, row_wise=True)
    return folder


@pytest.fixture(scope="module")
def served(folder):
    with Server("--pipelines", folder) as server:
        yield server


def send(server, target, body, accept=JSON, content_type=JSON):
    text = body if isinstance(body, (str, bytes)) else json.dumps(body)
    data = text.encode() if isinstance(text, str) else text
    return server.post(f"/v1/pipelines/{target}", data, content_type, accept)


def records_of(reply):
    """Each record's fields, in order."""
    if reply.ok().media_type == CSV:
        header, *rows = csv.reader(io.StringIO(reply.body.decode(), newline=""), strict=True)
        return [list(zip(header, row, strict=True)) for row in rows]
    if reply.media_type == JSON_LINES:
        return [list(strict_json(line).items()) for line in reply.body.splitlines()]
    return [list(record.items()) for record in reply.json()["records"]]


def as_read(records, media_type):
    def cell(value):
        return "" if value is None else value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))

    return [[(name, cell(value) if media_type == CSV else value) for name, value in row.items()] for row in records]


def json_bodies(records):
    yield from forms(records)
    names = list(records[0])
    yield json.dumps({"dataframe_split": {"data": [list(row.values()) for row in records], "columns": names}}), JSON
    yield json.dumps({"inputs": {name: [row[name] for row in records] for name in names}}), JSON


@pytest.mark.parametrize("accept", RECORD_TYPES)
@pytest.mark.parametrize("count", [1, 3])
def test_kept_fields_come_back_as_sent_from_every_json_form(served, accept, count):
    records = [
        {"n": 4, "ts": 'a "b",\né', "id": LONG_ID},
        {"n": 6, "ts": None, "id": 1.5},
        {"n": 1, "ts": "", "id": True},
    ]
    expected = [{"id": row["id"], "n": row["n"], "ts": row["ts"], "share": 12 // row["n"]} for row in records[:count]]
    for body, content_type in json_bodies(records[:count]):
        reply = send(served, "share?layout=records&keep=id,n&keep=ts", body, accept, content_type)
        assert reply.media_type == accept, reply.body
        assert records_of(reply) == as_read(expected, accept), body


@pytest.mark.parametrize("accept", RECORD_TYPES)
def test_kept_cells_are_text_and_kept_tensors_are_their_values(served, accept):
    reply = send(served, "share?layout=records&keep=id", 'n, id\n4,007\n6,"a""b"\n', accept, CSV)
    assert records_of(reply) == as_read([{"id": "007", "share": 3}, {"id": 'a"b', "share": 2}], accept)
    ids = [2**62 + 1, 7]
    for body, content_type in [
        (safetensors.numpy.save({"n": np.array([4, 6]), "id": np.array(ids)}), SAFETENSORS),
        ({"inputs": {"n": [4, 6], "id": {"dtype": "int64", "data": ids}}}, JSON),
    ]:
        reply = send(served, "share?layout=records&keep=id&int64=string", body, accept, content_type)
        assert records_of(reply) == [[("id", str(ids[0])), ("share", "3")], [("id", "7"), ("share", "2")]]


def test_a_kept_value_becomes_one_line_of_strict_json(served):
    body = '[{"n":4,"id":{"a b": [1.10,\n NaN, -Infinity, "N \\" I"]}}, {"n":6}]'
    assert send(served, "share?keep=id", body, JSON_LINES).ok().body == (
        b'{"id":{"a b":[1.10,"NaN","-Infinity","N \\" I"]},"share":3}\n{"id":null,"share":2}\n'
    )
    assert b"[1.10,null,null," in send(served, "share?keep=id&nan=null", body, JSON_LINES).ok().body


@pytest.mark.parametrize("accept", RECORD_TYPES)
def test_a_bad_record_keeps_its_place_and_its_fields(served, accept):
    values = ["x", 4, 0, 0, 6, 1.5]  # some cannot be read, and a step refuses others
    records = [{"n": n, "id": f"u{i}"} for i, n in enumerate(values)]
    table = "n,id\n" + "".join(f"{row['n']},{row['id']}\n" for row in records)
    for body, content_type in [*json_bodies(records), (table, CSV)]:
        rejected = send(served, "share?errors=skip&layout=records&keep=id", body, accept, content_type)
        rows = [dict(row) for row in records_of(rejected)]
        assert [row["id"] for row in rows] == [row["id"] for row in records]
        assert [str(row.get("share", "")) for row in rows] == ["", "3", "", "", "2", ""]
        assert [bool(row.get("error")) for row in rows] == [n not in (4, 6) for n in values]
        assert all(list(row)[-1] == "error" for row in rows if accept == CSV or "share" not in row)


def test_a_line_that_is_cut_short_keeps_nothing_of_the_next(served):
    lines = '{"ts":1,"id":\n{"n":4,"id":2}\n'
    rows = map(dict, records_of(send(served, "share?errors=skip&keep=id,ts", lines, JSON_LINES, JSON_LINES)))
    assert [(row["id"], row["ts"], "error" in row) for row in rows] == [(None, 1, True), (2, None, False)]


def test_a_kept_key_is_not_lost_to_its_letter_case(served):
    records = [{"ID": 1, "n": 4}, {"Id": 0, "id": 2, "n": 4}, {"id": 3, "ID": 0, "n": 4}, {"IDs": 0, "n": 4}]
    assert records_of(send(served, "lenient?keep=id", records, JSON_LINES)) == [
        [("id", key), ("n", 4)] for key in (1, 2, 3, None)
    ]
    both = send(served, "lenient?keep=id,ID", records[:1], JSON_LINES)
    assert records_of(both) == [[("id", None), ("ID", 1), ("n", 4)]]


def test_a_kept_key_may_have_outer_spaces(served):
    records = [{" id": 1, "n": 4}, {"id ": 0, "id": 2, "n": 4}, {"id": 3, " id": 0, "n": 4}]
    assert records_of(send(served, "share?keep=id", records, JSON_LINES)) == [
        [("id", key), ("share", 3)] for key in (1, 2, 3)
    ]


@pytest.mark.parametrize(
    ("body", "content_type"),
    [("ID,n\n1,4\n", CSV), ([{"ID": 1, "n": 4}], JSON), ({"inputs": {"ID": [1], "n": [4]}}, JSON)],
)
def test_a_kept_field_that_is_spelled_otherwise_is_told_both_names(served, body, content_type):
    reply = send(served, "share?keep=id", body, CSV, content_type)
    assert reply.status == 422
    assert '"ID"; did you mean "id"?' in reply.json()["error"]


def test_a_kept_field_may_lie_inside_another(served):
    user = {"age": 3, "id": "u1"}
    records = [{"user": user, "meta": {"at": {"ms": 5}}}, {"user": {"age": 4}, "meta": None}]
    for body, content_type in forms(records):
        assert records_of(send(served, "nested?keep=user.id,meta.at.ms", body, JSON_LINES, content_type)) == [
            [("user.id", "u1"), ("meta.at.ms", 5), ("age", 3)],
            [("user.id", None), ("meta.at.ms", None), ("age", 4)],
        ]
    assert records_of(send(served, "nested?keep=user", {"user": user}, JSON_LINES)) == [[("user", user), ("age", 3)]]
    send(served, "nested?keep=id", {"user": user}, JSON_LINES).refused(422, mentions="user.id")


def test_csv_has_its_header_whatever_the_records(served):
    assert send(served, "share?errors=skip&keep=id", [], CSV).ok().body == b"id,share,error\n"
    assert send(served, "share?errors=skip", [{"n": 4}], CSV).ok().body == b"share,error\n3,\n"
    assert send(served, "share", [], JSON_LINES).ok().body == b""
    all_bad = send(served, "shapes?errors=skip", [7], CSV).ok()
    assert all_bad.body.startswith(b"big,pair_0,pair_1,one_0,grid,words,ids,flag,error\n,,,,,,,,")
    assert all_bad.headers["Content-Type"] == "text/csv; charset=utf-8"


@pytest.mark.parametrize("accept", RECORD_TYPES)
@pytest.mark.parametrize("respelled", [False, True])
def test_every_shape_in_every_spelling(served, accept, respelled):
    def record(i, integer, gap):
        return {
            "big": integer(-(2**63) + i),
            "pair": [i + 0.5, gap(["NaN", "Infinity", "-Infinity"][i % 3])],
            "one": [integer(2**64 - 1 - i)],
            "grid": [[i], [-i]],
            "words": ['a"b', "=c,d"][: i % 3],
            "ids": [integer(i)] * (i % 4),
            "flag": i % 2 == 0,
        }

    def flattened(row):
        numbered = {"pair_0": row["pair"][0], "pair_1": row["pair"][1], "one_0": row["one"][0]}
        return {"big": row["big"]} | numbered | {name: row[name] for name in ("grid", "words", "ids", "flag")}

    rows = range(3000)  # several batches of numbers, and several pieces of output
    expected = [record(i, str, lambda _: None) if respelled else record(i, int, str) for i in rows]
    query = "&int64=string&nan=null" if respelled else ""
    reply = send(served, f"shapes?layout=records{query}", [record(i, str, str) for i in rows], accept)
    assert records_of(reply) == as_read(map(flattened, expected) if accept == CSV else expected, accept)


def test_a_spreadsheet_runs_nothing(served):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "-", "-inf", "\t=1", '=a"b,c']
    plain = ["-5", "+1.5e3", "-.5", "a=b", "", "'x", "a;=1"]
    records = [{"text": text, "=id": text} for text in formulas + plain]
    reply = send(served, "text?keep=%3Did", records, CSV)
    shown = [f"'{text}" for text in formulas] + plain
    assert records_of(reply) == [[("'=id", text), ("text", text)] for text in shown]
    assert b'"a;=1"' in reply.body


def test_a_lone_null_is_no_blank_line(served):
    assert send(served, "real?nan=null", [{"x": "NaN"}, {"x": -1.5}], CSV).ok().body == b'x\n""\n-1.5\n'


@pytest.mark.parametrize("layout", ["nested", "flat"])
@pytest.mark.parametrize("count", [1, 100])
def test_an_operator_respells_and_takes_its_reply_back(served, layout, count):
    def transpose(x, query):
        reply = served.post(f"/v1/ops/Transpose?layout={layout}&{query}", {"inputs": {"x": x}})
        return reply.ok().json()["outputs"]["output"]

    for dtype, value, shown in [
        ("int64", 2**53 + 1, str(2**53 + 1)),
        ("uint64", 2**64 - 1, str(2**64 - 1)),
        ("int32", 7, 7),
        ("string", "NaN", "NaN"),
        *((dtype, "NaN", None) for dtype in ("float16", "bfloat16", "float32", "float64")),
    ]:
        x = {"dtype": dtype, "shape": [count], "data": [value] * count}
        respelled = transpose(x, "int64=string&nan=null")
        assert respelled == x | {"data": [shown] * count}
        assert transpose(respelled, "int64=number&nan=string") == x


def test_the_inference_protocol_respells(served):
    for datatype, data, shown in [("INT64", [str(2**53 + 1)], [str(2**53 + 1)]), ("FP32", ["Infinity"], [None])]:
        body = {"inputs": [{"name": "x", "datatype": datatype, "shape": [1], "data": data}]}
        reply = served.post("/v2/models/Transpose/infer?int64=string&nan=null", body)
        assert reply.ok().json()["outputs"][0]["data"] == shown


ONE = [{"n": 4, "id": 1}]


@pytest.mark.parametrize(
    ("target", "body", "accept", "status", "cause"),
    [
        ("share?keep=share", ONE, CSV, 422, "also an output's name"),
        ("share?keep=error&errors=skip", ONE, CSV, 422, "bad record's error"),
        ("share?keep=id,id", ONE, CSV, 422, "twice"),
        ("share?keep=id,", ONE, CSV, 422, "keep=id,ts"),
        ("share?keep=ts", ONE, CSV, 422, 'no input "id"'),
        ("share?keep=id", ONE, JSON, 422, "layout=records"),
        ("share?keep=id", ONE, SAFETENSORS, 406, "reply of records"),
        ("share?errors=skip", ONE, SAFETENSORS, 406, "errors=skip"),
        ("share?errors=skip", ONE, NPY, 406, "errors=skip"),
        ("share?int64=yes", ONE, JSON, 422, "number or string"),
        ("share?nan=0", ONE, JSON, 422, "string or null"),
        ("share?keep=id", {"inputs": {"n": [4]}}, CSV, 422, 'no column "id"'),
        ("share?keep=id", {"inputs": {"n": [4], "id": [1, 2]}}, CSV, 422, "2 values to keep"),
        ("share?keep=id", {"inputs": {"n": [4], "id": 1}}, CSV, 422, "for each record"),
        ("share?keep=id", {"dataframe_split": {"columns": ["n"], "data": [[4]]}}, CSV, 422, 'no column "id"'),
        ("shapes?keep=pair_1", [], CSV, 406, 'two columns "pair_1"'),
        ("whole?keep=id", ONE, JSON, 422, "row_wise"),
        ("whole", [{"n": 4}], CSV, 406, "row_wise"),
        ("whole", [{"n": 4}], JSON_LINES, 406, "row_wise"),
    ],
)
def test_refusals(served, target, body, accept, status, cause):
    send(served, target, body, accept).refused(status, mentions=cause)


def test_csv_quotes_the_numbered_columns_of_any_label(served):
    guarded = [label.replace("=", "'=") for label in ODD_LABELS]
    expected = [(f"{label}_{i}", cell) for label in guarded for i, cell in enumerate(["1.5", "2.5"])]
    assert records_of(send(served, "labelled", [{"pair": [1.5, 2.5]}], CSV)) == [expected]


def test_records_are_written_only_when_asked_for(served):
    for accept in None, "*/*", "application/*", "text/csv;q=0.5, */*":
        assert send(served, "share", "n\n4\n", accept, CSV).ok().media_type == JSON
        assert send(served, "share", '{"n":4}\n', accept, JSON_LINES).ok().media_type == JSON
    assert send(served, "whole", [{"n": 4}], "text/csv, application/json;q=0.1").ok().media_type == JSON


def test_keep_is_still_an_operators_arg(served):
    reply = served.post("/v1/ops/SequenceDistinct?keep=last", {"inputs": {"x": [[1, 1], [2]]}})
    assert next(iter(reply.ok().json()["outputs"].values()))["data"] == [[False, True], [True]]


@pytest.mark.parametrize("accept", RECORD_TYPES)
def test_the_command_answers_as_the_server_does(served, folder, tmp_path, accept):
    query, table = "layout=records&keep=id&errors=skip&int64=string", "id,n\na,4\nb,0\n"
    (tmp_path / "in.csv").write_text(table)
    flags = ["--pipelines", folder, "--pipeline", "share", "--accept", accept, "--query", query]
    command = [BINARY, "run", *flags, tmp_path / "in.csv"]
    done = subprocess.run(command, capture_output=True, check=True, env=environment(), timeout=PATIENCE)
    assert done.stdout == send(served, f"share?{query}", table, accept, CSV).ok().body


def test_openapi_has_the_options_where_they_work(served):
    paths = served.get("/openapi.json").ok().json()["paths"]

    def options(path):
        return {item.get("$ref", "").split("/")[-1] for item in paths[path]["post"]["parameters"]}

    for path in "/v1/ops/Add", "/v1/run", "/v1/pipelines/whole", "/v1/pipelines/share", "/v2/models/{name}/infer":
        assert options(path) >= {"int64", "nan"}
        assert ("keep" in options(path)) == path.endswith("share")
    for name, has_records in ("share", True), ("whole", False):
        content = paths[f"/v1/pipelines/{name}"]["post"]["responses"]["200"]["content"]
        assert (CSV in content) == (JSON_LINES in content) == has_records
