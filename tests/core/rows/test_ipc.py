"""Arrow bodies: the bits of `transform` from every writer, and a refusal for whatever is cut, damaged or inflating."""

import datetime as dt
import io
import json
import random
import struct
from decimal import Decimal

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensord

from tests.support.arrow_bodies import FILE, STREAM, written
from tests.support.formats import JSON
from tests.support.program import tensord as run_tensord
from tests.support.records import write_echo
from tests.support.server import Server

INPUTS = {
    "n": {"dtype": "int64", "shape": [-1], "default": -1},
    "x": {"dtype": "float64", "shape": [-1], "default": 0.5},
    "flag": {"dtype": "bool", "shape": [-1], "default": False},
    "text": {"dtype": "string", "shape": [-1], "default": "none"},
    "city": {"dtype": "string", "shape": [-1], "default": "none"},
    "tags": {"dtype": "string", "ragged": True, "default": []},
    "age": {"dtype": "int32", "shape": [-1], "from": "/user/age", "default": 0},
    "when": {"dtype": "string", "shape": [-1], "default": ""},
    "price": {"dtype": "float64", "shape": [-1], "default": 0},
}
LONG = "a string that no view holds inline, é"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ipc")
    write_echo(folder, "all", INPUTS, row_wise=True, extra_fields="ignore")
    write_echo(folder, "n", {"n": {"dtype": "int8", "shape": [-1]}}, row_wise=True, extra_fields="ignore")
    write_echo(folder, "text", {"v": {"dtype": "string", "shape": [-1], "default": "none"}}, row_wise=True)
    write_echo(folder, "lists", {"v": {"dtype": "int64", "ragged": True, "default": []}}, row_wise=True)
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with Server("--pipelines", folder) as running:
        yield running


def post(server, pipeline, body, content_type=STREAM):
    return server.post(f"/v1/pipelines/{pipeline}", body, content_type, JSON)


def data(reply):
    return {name: output["data"] for name, output in reply.ok().json()["outputs"].items()}


def sample(rows=50):
    rng = random.Random(0)

    def column(make, kind=None):
        return pa.array([None if rng.random() < 0.2 else make() for _ in range(rows)], kind)

    def word():
        return rng.choice(["", "a", "日本", LONG])

    return pa.table(
        {
            "n": column(lambda: rng.randrange(-(2**40), 2**40)),
            "x": column(rng.random),
            "flag": column(lambda: rng.random() < 0.5),
            "text": column(word),
            "city": column(word).dictionary_encode(),
            "tags": column(lambda: [word() for _ in range(rng.randrange(3))]),
            "user": column(lambda: {"age": rng.randrange(99), "name": word()}),
            "when": column(lambda: dt.datetime(2024, 2, 29) + dt.timedelta(seconds=rng.randrange(10**6))),
            "price": column(lambda: Decimal(rng.randrange(10**6)) / 100, pa.decimal128(9, 2)),
        }
    )


def saved(write, **options):
    sink = io.BytesIO()
    write(sink, **options)
    return sink.getvalue()


def from_duckdb(table):
    with duckdb.connect() as database:
        return written([pa.table(database.from_arrow(table))])


WRITERS = {
    "pyarrow": lambda t: written([t]),
    "pyarrow, batches": lambda t: written([t[:0], *t.to_batches(7), t[:0]]),
    "pyarrow, LZ4": lambda t: written(t.to_batches(20), compression="lz4"),
    "pyarrow, zstd file": lambda t: written(t.to_batches(20), pa.ipc.new_file, compression="zstd"),
    "pandas": lambda t: saved(t.to_pandas().to_feather),
    "polars": lambda t: saved(pl.from_arrow(t).write_ipc),
    "polars, zstd stream": lambda t: saved(pl.from_arrow(t).write_ipc_stream, compression="zstd"),
    "polars, oldest LZ4": lambda t: saved(
        pl.from_arrow(t).write_ipc, compression="lz4", compat_level=pl.CompatLevel.oldest()
    ),
    "DuckDB": from_duckdb,
}


@pytest.mark.parametrize("writer", WRITERS)
def test_every_writer_gives_what_transform_does(server, folder, writer):
    table = sample()
    expected = tensord.load(folder / "all.json").transform(table).to_pydict()
    assert expected["text"] == ["none" if text is None else text for text in table["text"].to_pylist()]
    body = WRITERS[writer](table)
    for content_type in STREAM, FILE, None:
        assert data(post(server, "all", body, content_type)) == expected


@pytest.mark.parametrize("new", [pa.ipc.new_stream, pa.ipc.new_file])
def test_no_batches_are_no_rows(server, new):
    assert data(post(server, "all", written([], new, sample().schema))) == {name: [] for name in INPUTS}


def test_unreadable_types_matter_only_where_they_are_read(server):
    numbers = pa.array([1, 2])
    kinds = pa.array([0, 0], pa.int8())
    others = [
        pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int8())),
        pa.UnionArray.from_sparse(kinds, [numbers]),
        pa.UnionArray.from_dense(kinds, pa.array([0, 1], pa.int32()), [numbers]),
        pa.RunEndEncodedArray.from_arrays([2], [7]),
        pa.array([dt.time(1), None]),
        pa.array([(1, 2, 3), None], pa.month_day_nano_interval()),
    ]
    for other in others:
        assert data(post(server, "n", written([pa.table({"other": other, "n": numbers})]))) == {"n": [1, 2]}
        post(server, "n", written([pa.table({"n": other})])).refused(422, mentions="cannot be read")


def test_an_extension_type_keeps_its_meaning(server):
    column = pa.array([bytes(range(16))], pa.uuid())
    reply = post(server, "text", written([pa.table({"v": column})]))
    assert data(reply) == {"v": ["00010203-0405-0607-0809-0a0b0c0d0e0f"]}


TEXTS, LISTS = ["a", LONG, None, "", LONG * 2, "z"], [[1, 2], [3, 4], None, [5, 6], [7, 8], [9, 0]]


@pytest.mark.parametrize(
    ("pipeline", "values", "kind"),
    [
        *(("text", TEXTS, kind) for kind in (pa.string(), pa.large_string(), pa.string_view())),
        ("text", [1, 2, None, 4, 5, 6], pa.int16()),
        *(("lists", LISTS, of(pa.int8())) for of in (pa.list_, pa.large_list, pa.list_view)),
        ("lists", LISTS, pa.list_(pa.int8(), 2)),
    ],
)
def test_dictionaries_grow_and_are_replaced(server, pipeline, values, kind):
    states = [values[:1], values[:2], values[:5], values, values[:2:-1], values[:2:-1] + values[:2]]
    arrays = [
        pa.DictionaryArray.from_arrays(pa.array(range(len(state)), pa.int8()), pa.array(state, kind))
        for state in states
    ]
    body = written([pa.record_batch({"v": array}) for array in arrays], emit_dictionary_deltas=True)
    reader = pa.ipc.open_stream(body)
    assert len(list(reader)) == len(states)
    assert (reader.stats.num_dictionary_deltas, reader.stats.num_replaced_dictionaries) == (4, 1)
    plain = json.dumps([{"v": value} for state in states for value in state]).encode()
    assert data(post(server, pipeline, body)) == data(post(server, pipeline, plain, JSON))


def test_bad_records_are_numbered_across_batches(server):
    body = written(pa.table({"n": [1, 2, 3, 300, None, 6, 700]}).to_batches(3))
    assert post(server, "n", body).refused(422, mentions="300")["record"] == 3
    reply = post(server, "n?errors=skip", body)
    assert data(reply) == {"n": [1, 2, 3, 6]}
    assert [rejection["record"] for rejection in reply.json()["rejected"]] == [3, 4, 6]


@pytest.mark.parametrize("new", [pa.ipc.new_stream, pa.ipc.new_file])
def test_a_cut_body_is_refused(server, new):
    table = pa.table({"n": [1, 2]})
    body = written([table], new)
    # A stream may end after any whole message.
    whole = {table.schema.serialize().size, len(body) - 8} if new is pa.ipc.new_stream else set()
    for size in sorted(set(range(8, len(body))) - whole):
        post(server, "n", body[:size]).refused(400, mentions="cut short")


def damaged(column, old, new, **options):
    body = written([pa.table({"v": column})], **options)
    assert body.count(old) == 1
    return body.replace(old, new)


def test_damage_is_named(server):
    def ints(*values):
        return struct.pack(f"<{len(values)}i", *values)

    views = pa.array([LONG], pa.string_view())
    indexed = pa.DictionaryArray.from_arrays(pa.array([1, 0, 1, 1], pa.int32()), ["a", "b"])
    for body, cause in [
        (damaged(["abc", "de"], ints(0, 3, 5), ints(0, 3, 99)), "offsets"),
        (damaged(["abc", "de"], ints(0, 3, 5), ints(0, 6, 5)), "offsets"),
        (damaged([[1, 2, 3], [4, 5]], ints(0, 3, 5), ints(0, 3, 6)), "offsets"),
        (damaged(["abc", "de"], b"abcde", b"abc\xffe"), "string 1 of a batch is not UTF-8"),
        (damaged(["abc", "de"], b"abcde", "abée".encode()), "string 0 of a batch is not UTF-8"),
        (damaged(views, b"a st" + ints(0, 0), b"a st" + ints(0, 9)), "outside its buffer"),
        (damaged(views, b"a st" + ints(0, 0), b"a st" + ints(1, 0)), "outside its buffer"),
        (damaged(indexed, ints(1, 0, 1, 1), ints(1, 0, 2, 1)), "outside its dictionary"),
        (damaged(indexed, ints(1, 0, 1, 1), ints(1, 0, -1, 1)), "outside its dictionary"),
        (damaged([0] * 999, ints(7992, 0), ints(7000, 0), compression="lz4"), "LZ4 cannot inflate"),
        (damaged([0] * 999, ints(7992, 0), ints(9000, 0), compression="zstd"), "zstd cannot inflate"),
    ]:
        post(server, "text", body).refused(400, mentions=["column v", cause])
    post(server, "text", written([pa.table({"v": ["a"]})]) * 2).refused(400, mentions="one stream")


def test_what_inflates_is_refused_before_it_does(server):
    for codec in "lz4", "zstd":
        body = damaged([0] * 999, struct.pack("<q", 7992), struct.pack("<q", 2**40), compression=codec)
        post(server, "text", body).refused(413, mentions="memory")
    nulls = pa.Array.from_buffers(pa.null(), 12345, [None])
    for column in nulls, pa.LargeListArray.from_arrays([0, 12345], nulls):
        body = written([pa.table({"v": column})]).replace(struct.pack("<q", 12345), struct.pack("<q", 2**50))
        post(server, "lists", body).refused(413, mentions="memory")


@pytest.mark.parametrize("new", [pa.ipc.new_stream, pa.ipc.new_file])
def test_batches_that_inflate_too_far_together_are_refused_before_the_first(server, new):
    """None of them can be inflated to the size that it declares, so reading one would be a 400."""
    body = written([pa.record_batch({"v": [0] * 999})] * 20, new, compression="zstd")
    body = body.replace(struct.pack("<q", 7992), struct.pack("<q", 10**8))
    post(server, "text", body).refused(413, mentions="memory")


def test_the_index_of_a_filtered_frame_is_no_unknown_column(server):
    frame = pa.table({"v": ["a", "b", "c", "d"]}).to_pandas().iloc[[3, 0, 1]]
    body = saved(frame.to_feather)
    assert "__index_level_0__" in pa.ipc.open_file(body).schema.names
    assert data(post(server, "text", body)) == {"v": ["d", "a", "b"]}
    post(server, "text", saved(frame.assign(other=1).to_feather)).refused(422, mentions="other")


@pytest.mark.parametrize("writer", ["pyarrow", "pyarrow, LZ4", "polars"])
def test_any_changed_byte_gets_an_answer(server, writer):
    rng, body, statuses = random.Random(0), WRITERS[writer](sample(5)), set()
    for _ in range(200):
        changed = bytearray(body)
        changed[rng.randrange(len(body))] = rng.choice([0, 1, 0x7F, 0x80, 0xFF])
        statuses.add(post(server, "all", bytes(changed)).status)
    assert {200, 400} <= statuses <= {200, 400, 413, 422}


def test_other_bodies_are_named(server):
    parquet = saved(lambda sink: pq.write_table(pa.table({"n": [1]}), sink))
    for content_type in STREAM, "application/vnd.apache.parquet", "application/octet-stream", "application/x-ndjson":
        post(server, "n", parquet, content_type).refused(400, mentions=["Parquet", "backfill"])
    post(server, "n", np.arange(9).tobytes()).refused(400, mentions="not Arrow")
    server.post("/v1/ops/Abs", written([pa.table({"x": [1]})]), STREAM, JSON).refused(400, mentions="stored pipeline")


@pytest.mark.parametrize("extension", ["arrow", "arrows", "feather"])
def test_run_takes_files(folder, tmp_path, extension):
    path = tmp_path / f"in.{extension}"
    path.write_bytes(written([pa.table({"n": [1, 300]})], pa.ipc.new_stream if "ws" in extension else pa.ipc.new_file))
    assert json.loads(run_tensord("run", "--pipelines", folder, "--pipeline", "n", path).stdout)["record"] == 1
