"""keep=user.id finds a nested field in every format, and through every interface."""

import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensord
from tensord._backfill.run import backfill

from tests.support.arrow_bodies import STREAM, written
from tests.support.formats import JSON
from tests.support.records import JSON_LINES, write_echo
from tests.support.server import Server

CSV = "text/csv"
KEEP = ["user.id", "user.home.city"]
USERS = [{"id": "a", "home": {"city": "Oslo"}}, None, {"id": None, "home": None}, {"id": "d", "home": {"city": "Rome"}}]
RECORDS = [{"n": n, "user": user} for n, user in enumerate(USERS)]
EXPECTED = {"user.id": ["a", None, None, "d"], "user.home.city": ["Oslo", None, None, "Rome"], "n": [0, 1, 2, 3]}

# The null struct has values under it, which must not show.
FIELDS = pa.array([user or {"id": "hidden", "home": {"city": "hidden"}} for user in USERS]).flatten()
STRUCTS = pa.StructArray.from_arrays(FIELDS, ["id", "home"], mask=pa.array([user is None for user in USERS]))
TABLE = pa.table({"n": EXPECTED["n"], "user": STRUCTS})
CELLS = pd.DataFrame({"n": EXPECTED["n"], "user": [user and json.dumps(user) for user in USERS]}).to_csv(index=False)
LINES = "\n".join(map(json.dumps, RECORDS))
SPLIT = {"columns": ["n", "user"], "data": list(enumerate(USERS))}
BODIES = {
    "records": (json.dumps(RECORDS), JSON),
    "JSON Lines": (LINES, JSON_LINES),
    "columns": (json.dumps({"inputs": TABLE.to_pydict()}), JSON),
    "split frame": (json.dumps({"dataframe_split": SPLIT}), JSON),
    "JSON in cells": (CELLS, CSV),
    "structs": (written(TABLE.to_batches(3)), STREAM),
    "dotted columns": (written([pa.table(EXPECTED)]), STREAM),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    inputs = {"n": {"dtype": "int64", "shape": [-1]}}
    folder = write_echo(tmp_path_factory.mktemp("pipelines"), "p", inputs, row_wise=True)
    return write_echo(folder, "lax", inputs, row_wise=True, extra_fields="ignore")


@pytest.fixture(scope="module")
def server(folder):
    with Server("--pipelines", folder) as running:
        yield running


@pytest.mark.parametrize("form", BODIES)
def test_over_http(server, form):
    path = f"/v1/pipelines/p?layout=records&keep={','.join(KEEP)}"
    as_text, as_arrow = (server.post(path, *BODIES[form], accept).ok() for accept in (JSON, STREAM))
    assert as_text.json()["records"] == pa.table(EXPECTED).to_pylist()
    table = pa.ipc.open_stream(as_arrow.body).read_all()
    table.validate(full=True)
    assert table.to_pydict() == EXPECTED


def test_a_column_of_the_very_name_wins(server):
    path = "/v1/pipelines/p?layout=records&keep=user.id"
    arrow = written([pa.table({"user.id": ["own"], "user": [{"id": "inner"}], "n": [1]})])
    for body, kind in (arrow, STREAM), ('user.id,user,n\nown,"{""id"":""inner""}",1\n', CSV):
        assert server.post(path, body, kind, JSON).ok().json()["records"] == [{"user.id": "own", "n": 1}]


def test_a_table_may_name_it_in_another_case(server):
    path = "/v1/pipelines/lax?layout=records&keep=id,ts"
    table = pa.table({"ID": ["a"], "TS": ["other"], "ts": ["own"], "n": [1]})
    split = {"dataframe_split": table.to_pandas().to_dict("split")}
    for body, kind in (written([table]), STREAM), (table.to_pandas().to_csv(), CSV), (split, JSON):
        assert server.post(path, body, kind, JSON).ok().json()["records"] == [{"id": "a", "ts": "own", "n": 1}]


def test_a_member_that_no_struct_has_is_refused(server, folder):
    server.post("/v1/pipelines/p?keep=user.age", *BODIES["structs"]).refused(422, mentions="user.age")
    with pytest.raises(tensord.TensordError, match=r"user\.age"):
        tensord.load(folder / "p.json").transform(TABLE, ["user.age"])


def test_a_cell_that_is_no_json_is_a_bad_record(server):
    body = 'n,user,tag\n1,{\'id\': 7},x\n2,"{""id"": 8}",y\n'
    reply = server.post("/v1/pipelines/p?layout=records&errors=skip&keep=user.id,tag", body, CSV)
    bad, good = reply.ok().json()["records"]
    assert (bad["tag"], bad["error"]["at"]) == ("x", "/records/0/user")
    assert good == {"user.id": 8, "tag": "y", "n": 2}


@pytest.mark.parametrize("make", [pa.table, pl.from_arrow, pa.Table.to_pandas], ids=["Arrow", "polars", "pandas"])
def test_transform(folder, make):
    assert tensord.load(folder / "p.json").transform(make(TABLE), KEEP).to_pydict() == EXPECTED


@pytest.mark.parametrize("source", ["in.csv", "in.jsonl", "in.parquet"])
def test_a_back_fill(folder, tmp_path, source):
    (tmp_path / "in.csv").write_text(CELLS)
    (tmp_path / "in.jsonl").write_text(LINES)
    pq.write_table(TABLE, tmp_path / "in.parquet")
    backfill(tensord.load(folder / "p.json"), tmp_path / source, tmp_path / "out.parquet", KEEP, None)
    assert pq.read_table(tmp_path / "out.parquet").to_pydict() == EXPECTED
