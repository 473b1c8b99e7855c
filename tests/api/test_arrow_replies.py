"""Replies in Arrow's IPC formats, as pyarrow and polars read them."""

import datetime
import io
import json
import uuid
from decimal import Decimal

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from tensord import load

from tests.support.pipelines import step, write_pipeline
from tests.support.program import tensord
from tests.support.server import Server

STREAM, FILE = "application/vnd.apache.arrow.stream", "application/vnd.apache.arrow.file"
JSON, LINES, CSV = "application/json", "application/x-ndjson", "text/csv"
both_forms = pytest.mark.parametrize("form", [STREAM, FILE])

NUMBERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)] + ["float16", "float32", "float64"]
# Each output's declaration, its type in Arrow, and its value in record i.
COLUMNS = {f"a_{name}": ({"dtype": name}, getattr(pa, name)(), lambda i: i % 100) for name in NUMBERS} | {
    "brain": ({"dtype": "bfloat16"}, pa.float32(), lambda i: i % 8 / 2),
    "flag": ({"dtype": "bool"}, pa.bool_(), lambda i: i % 3 == 0),
    "word": ({"dtype": "string"}, pa.string(), lambda i: "é" * (i % 9)),
    "grid": ({"dtype": "int32", "shape": [-1, 2, 1]}, pa.list_(pa.list_(pa.int32(), 1), 2), lambda i: [[i], [-i]]),
    "words": ({"dtype": "string", "ragged": True, "shape": [-1, -1]}, pa.list_(pa.string()), lambda i: ["w"] * (i % 4)),
}
SCHEMA = pa.schema({name: kind for name, (_, kind, _) in COLUMNS.items()})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipelines")
    inputs = {name: {"shape": [-1]} | declared for name, (declared, _, _) in COLUMNS.items()}
    write_pipeline(folder, "all", row_wise=True, inputs=inputs, steps=[], outputs=[*inputs])
    small = {"inputs": {"n": {"dtype": "int8", "shape": [-1]}}, "steps": [step("Neg", "n", "y")], "outputs": ["y"]}
    write_pipeline(folder, "whole", **small)
    return write_pipeline(folder, "neg", row_wise=True, **small)


@pytest.fixture(scope="module")
def server(folder):
    with Server("--pipelines", folder) as running:
        yield running


def records(count):
    return [{name: value(i) for name, (_, _, value) in COLUMNS.items()} for i in range(count)]


def written(table, form=STREAM, rows=None):
    sink = io.BytesIO()
    with (pa.ipc.new_stream if form == STREAM else pa.ipc.new_file)(sink, table.schema) as writer:
        writer.write_table(table, rows)
    return sink.getvalue()


def read(reply, form):
    assert reply.ok().headers["Content-Type"] == form
    table = (pa.ipc.open_stream if form == STREAM else pa.ipc.open_file)(reply.body).read_all()
    table.validate(full=True)
    return table


@both_forms
@pytest.mark.parametrize("count", [0, 1, 9, 2100])  # the last has buffers that are sent with no copy
def test_every_kind_of_output(server, form, count):
    reply = server.post("/v1/pipelines/all", {"records": records(count)}, JSON, form)
    table = read(reply, form)
    assert table.schema == SCHEMA
    assert table.to_pylist() == records(count)
    assert (pl.read_ipc_stream if form == STREAM else pl.read_ipc)(reply.body).to_dicts() == records(count)


@both_forms
def test_the_bits_are_those_of_transform(server, folder, form):
    sent = pa.Table.from_pylist(records(300), SCHEMA.remove(SCHEMA.get_field_index("a_float16")))
    rng, widths = np.random.default_rng(0), {"a_float16": "f2", "a_float32": "f4", "a_float64": "f8"}
    sent = sent.drop_columns(["a_float32", "a_float64"])
    for name, width in widths.items():
        values = np.frombuffer(rng.bytes(300 * np.dtype(width).itemsize), width).copy()
        values[:4] = -0.0, np.nan, np.inf, -np.inf
        sent = sent.append_column(name, pa.array(values))
    expected = load(folder / "all.json").transform(sent)
    reply = server.post("/v1/pipelines/all", written(sent, form, rows=70), form)
    table, frame = read(reply, form), (pl.read_ipc_stream if form == STREAM else pl.read_ipc)(reply.body)
    assert table.schema == expected.schema
    assert table.drop_columns([*widths]) == expected.drop_columns([*widths])
    assert frame.drop(*widths).to_dicts() == expected.drop_columns([*widths]).to_pylist()
    for name in widths:
        assert table[name].to_numpy().tobytes() == expected[name].to_numpy().tobytes()
    for name in "a_float32", "a_float64":  # older polars widens float16
        assert frame[name].to_numpy().tobytes() == expected[name].to_numpy().tobytes()


def test_only_the_chosen_outputs(server, folder):
    changes = [{"id": 7, "a_int8": 1, "word": "a"}, {"id": 8, "a_int8": 999}]
    sent = pa.Table.from_pylist([record | change for record, change in zip(records(2), changes, strict=True)])
    path = "/v1/pipelines/all?outputs=word,a_int8&keep=id&errors=skip"
    table = read(server.post(path, written(sent), STREAM), STREAM)
    assert table.drop_columns("error").to_pydict() == {"id": [7, 8], "word": ["a", None], "a_int8": [1, None]}
    assert table == load(folder / "all.json").transform(sent, ["id"], outputs=["word", "a_int8"], errors="skip")


def test_openapi_offers_arrow_for_row_wise_pipelines(server):
    paths = server.get("/openapi.json").ok().json()["paths"]
    for name, offered in ("neg", {STREAM, FILE}), ("whole", set()):
        assert {STREAM, FILE} & set(paths[f"/v1/pipelines/{name}"]["post"]["responses"]["200"]["content"]) == offered


@both_forms
@pytest.mark.parametrize("bad", [[], [0, 7, 8, 19], list(range(20))])
def test_a_bad_record_keeps_its_place(server, form, bad):
    sent = [record | {"id": i} | ({"a_int8": 999} if i in bad else {}) for i, record in enumerate(records(20))]
    path = "/v1/pipelines/all?errors=skip&keep=id"
    reply = server.post(path, {"records": sent}, JSON, form)
    in_json = server.post(path + "&layout=records", {"records": sent}, JSON).ok().json()["records"]
    expected = [
        dict.fromkeys(record) | {"id": i, "error": in_json[i]["error"]["error"]}
        if i in bad
        else record | {"error": None}
        for i, record in enumerate(sent)
    ]
    table = read(reply, form)
    assert table.schema == pa.schema([("id", pa.int64()), *SCHEMA, ("error", pa.string())])
    assert table.to_pylist() == expected
    assert (pl.read_ipc_stream if form == STREAM else pl.read_ipc)(reply.body).to_dicts() == expected


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ([True, None, False], pa.array([True, None, False])),
        ([-(2**63), 2**63 - 1], pa.array([-(2**63), 2**63 - 1])),
        ([1, 2**64 - 1], pa.array([1, 2**64 - 1], pa.uint64())),
        ([1, 2.5, None], pa.array([1, 2.5, None])),
        ([2**53 + 1, 0.5], pa.array(["9007199254740993", "0.5"])),
        (["007", 'a"b', None, ""], pa.array(["007", 'a"b', None, ""])),
        (["1", 2, [3]], pa.array(["1", "2", "[3]"])),
        ([None], pa.array([None], pa.string())),
    ],
)
def test_a_field_kept_from_json_takes_a_type_that_holds_it(server, sent, expected):
    body = {"records": [{"n": 1, "k": value} for value in sent] + [{"n": 1}]}
    kept = read(server.post("/v1/pipelines/neg?keep=k", body, JSON, STREAM), STREAM)["k"]
    assert kept == pa.chunked_array([expected, pa.nulls(1, expected.type)])


def test_a_field_kept_from_json_lines_or_from_columns(server):
    for body, kind in (b'{"n":1,"id":7}\n', LINES), ({"inputs": {"n": [1], "id": [7]}}, JSON):
        table = read(server.post("/v1/pipelines/neg?keep=id", body, kind, STREAM), STREAM)
        assert table.to_pylist() == [{"id": 7, "y": -1}]


def test_a_cell_kept_from_csv_is_text(server):
    table = read(server.post("/v1/pipelines/neg?keep=zip", b"zip,n\n007,1\n", CSV, STREAM), STREAM)
    assert table.to_pylist() == [{"zip": "007", "y": -1}]


NOON = datetime.datetime(2025, 3, 4, 12, 6, 7, 500_000)
UUID = uuid.UUID(int=2**100 + 5)
LONG = "longer than twelve bytes"
# A value, its type, and what a reply in JSON has for it; None if it has no JSON.
KEPT = [
    (2**63 - 1, pa.int64(), 2**63 - 1),
    (0.5, pa.float32(), 0.5),
    (True, pa.bool_(), True),
    ('a"é', pa.string(), 'a"é'),
    ("", pa.large_string(), ""),
    (LONG, pa.string_view(), LONG),
    (b"\xff", pa.binary(), None),
    (b"ab", pa.binary(2), "ab"),
    (Decimal("-1.50"), pa.decimal128(5, 2), -1.5),
    (Decimal("7"), pa.decimal256(50, 0), 7),
    (datetime.date(987, 3, 4), pa.date32(), "0987-03-04"),
    (NOON.date(), pa.date64(), "2025-03-04"),
    (NOON, pa.timestamp("ms"), "2025-03-04T12:06:07.500"),
    (NOON, pa.timestamp("us", "America/Argentina/ComodRivadavia"), "2025-03-04T12:06:07.500000Z"),
    (datetime.timedelta(seconds=-1.05), pa.duration("ms"), "-PT1.050S"),
    (NOON.time(), pa.time64("us"), None),
    (UUID.bytes, pa.uuid(), str(UUID)),
    ("b", pa.dictionary(pa.int8(), pa.string(), ordered=True), "b"),
    (["a", None], pa.list_(pa.dictionary(pa.int32(), pa.string())), ["a", None]),
    ([[1], []], pa.large_list(pa.list_(pa.int8())), [[1], []]),
    ([1, 2], pa.list_view(pa.int8()), [1, 2]),
    ([1, 2], pa.list_(pa.field("item", pa.int8(), nullable=False), 2), [1, 2]),
    ({"a": 1, "b": ["x"]}, pa.struct({"a": pa.int8(), "b": pa.list_(pa.string())}), {"a": 1, "b": ["x"]}),
    ([("k", 1)], pa.map_(pa.string(), pa.int8()), None),
    (None, pa.null(), None),
]


def with_kept(value, kind):
    """Record 3 is bad."""
    return pa.table({"n": [1, 2, 3, 999, 5], "k": pa.array([value, None, value, value, None], kind)})


@both_forms
@pytest.mark.parametrize(("value", "kind"), [case[:2] for case in KEPT], ids=str)
def test_a_kept_column_comes_back_as_it_was_sent(server, form, value, kind):
    sent = with_kept(value, kind)
    table = read(server.post("/v1/pipelines/neg?keep=k,n&errors=skip", written(sent, form, rows=2), form), form)
    assert table.column_names == ["k", "n", "y", "error"]
    assert table.select(["n", "k"]) == sent
    assert table["y"].to_pylist() == [-1, -2, -3, None, -5]
    assert [message and message.split(":")[0] for message in table["error"].to_pylist()] == [
        *[None] * 3,
        "record 3",
        None,
    ]


@pytest.mark.parametrize(("value", "kind", "expected"), [case for case in KEPT if case[2] is not None], ids=str)
def test_a_kept_column_in_a_text_reply(server, value, kind, expected):
    reply = server.post("/v1/pipelines/neg?keep=k&errors=skip", written(with_kept(value, kind), rows=2), STREAM, LINES)
    kept = [json.loads(line)["k"] for line in reply.ok().body.splitlines()]
    assert kept == [expected, None, expected, expected, None]


def test_kept_numbers_are_spelled_as_asked(server):
    body = written(pa.table({"n": [1], "id": [2**63 - 1], "x": [float("nan")]}))
    reply = server.post("/v1/pipelines/neg?keep=id,x&int64=string&nan=null&layout=records", body, STREAM, JSON)
    assert reply.ok().json()["records"] == [{"id": str(2**63 - 1), "x": None, "y": -1}]


def test_a_kept_dictionary_may_change_in_a_stream_only(server):
    parts = [pa.table({"n": [1], "k": pa.array([word]).dictionary_encode()}) for word in "ab"]
    body = written(pa.concat_tables(parts))
    assert read(server.post("/v1/pipelines/neg?keep=k", body, STREAM), STREAM)["k"].to_pylist() == ["a", "b"]
    refusal = server.post("/v1/pipelines/neg?keep=k", body, STREAM, FILE)
    assert (refusal.status, "ask for an Arrow stream" in refusal.json()["error"]) == (406, True)


@both_forms
def test_a_frame_from_polars_and_one_with_no_rows(server, form):
    frame = pl.DataFrame({"n": [1, 2], "id": [LONG, None], "kind": pl.Series(["a", "b"], dtype=pl.Enum(["b", "a"]))})
    for sent in frame, frame.clear():
        body = (sent.write_ipc_stream if form == STREAM else sent.write_ipc)(None, compression="zstd").getvalue()
        reply = server.post("/v1/pipelines/neg?keep=id,kind", body, form).ok()
        got = (pl.read_ipc_stream if form == STREAM else pl.read_ipc)(reply.body)
        expected = sent.select("id", "kind", y=-pl.col("n").cast(pl.Int8))
        assert (got.schema, got.to_dicts()) == (expected.schema, expected.to_dicts())


@pytest.mark.parametrize(
    ("path", "accept", "status", "words"),
    [
        ("neg?keep=other", STREAM, 422, "no column of that name"),
        ("neg?keep=k", LINES, 406, "not UTF-8"),
        ("whole", STREAM, 406, "row_wise"),
    ],
)
def test_refusals(server, path, accept, status, words):
    table = pa.table({"n": [1]} | ({"k": [b"\xff"]} if "=k" in path else {}))
    refusal = server.post(f"/v1/pipelines/{path}", written(table), STREAM, accept)
    assert refusal.status == status
    assert words in refusal.json()["error"]


def test_the_command_answers_a_file_with_a_file(folder, tmp_path):
    (tmp_path / "in.arrow").write_bytes(written(pa.table({"n": [1, 2]}), FILE))
    done = tensord("run", "--pipelines", folder, "--pipeline", "neg", tmp_path / "in.arrow")
    assert pa.ipc.open_file(done.stdout).read_all().to_pydict() == {"y": [-1, -2]}


@both_forms
@pytest.mark.parametrize(("shape", "row"), [([-1, 0], []), ([-1, 2, 0], [[], []]), ([-1, 0, 2], [])])
def test_an_axis_of_size_zero_is_read_by_both_libraries(tmp_path, form, shape, row):
    write_pipeline(tmp_path, row_wise=True, inputs={"x": {"dtype": "int8", "shape": shape}}, steps=[], outputs=["x"])
    with Server("--pipelines", tmp_path) as server:
        reply = server.post("/v1/pipelines/p?errors=skip", {"records": [{"x": row}, {}, {"x": row}]}, JSON, form).ok()
    by_polars = (pl.read_ipc_stream if form == STREAM else pl.read_ipc)(reply.body)
    assert by_polars["x"].to_list() == read(reply, form)["x"].to_pylist() == [row, None, row]


def kept_from_a_struct(server, members):
    """The second struct is null, whatever its member is."""
    users = pa.StructArray.from_arrays([members], ["id"], mask=pa.array([False, True]))
    return server.post("/v1/pipelines/neg?keep=user.id", written(pa.table({"n": [1, 2], "user": users})), STREAM)


def test_a_kept_member_of_any_type_is_null_where_its_struct_is(server):
    for value, kind, _ in KEPT:
        members = pa.array([value, value], kind)
        kept = read(kept_from_a_struct(server, members).ok(), STREAM)["user.id"]
        assert (kept.type, kept.to_pylist()) == (kind, [members[0].as_py(), None])


def test_a_kept_member_with_no_room_for_nulls_is_refused(server):
    runs = pa.RunEndEncodedArray.from_arrays([2], [7])
    union = pa.UnionArray.from_sparse(pa.array([0, 0], pa.int8()), [pa.array([7, 8])])
    for members in runs, union:
        kept_from_a_struct(server, members).refused(422, mentions="keep the struct")
