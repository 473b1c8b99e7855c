"""CSV and TSV bodies: the rules, the refusals, and what other programs write."""

import csv
import gzip
import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.support.pipelines import data, write_pipeline
from tests.support.program import tensord
from tests.support.server import Server

TSV = "text/tab-separated-values"
MOST_COLUMNS, LARGEST_CELL = 16384, 1 << 20


def column(dtype, **more):
    return {"dtype": dtype, "shape": [-1]} | more


PEOPLE = {"age": column("int64", default=-1, missing=[-999, "?"]), "city": column("string", default="unknown")}
TYPED = {name: column(name) for name in ["float32", "float64", "int64", "uint8", "bool", "string"]}
PIPELINES = {
    "people": {"inputs": PEOPLE},
    "lenient": {"inputs": PEOPLE, "extra_fields": "ignore"},
    "typed": {"inputs": TYPED},
    "text": {"inputs": {"text": column("string")}},
    "cases": {"inputs": {"ab": column("int64", default=0), "AB": column("int64", default=0)}},
    "shapeless": {"inputs": {"x": {"dtype": "int64"}}},
    "nested": {
        "inputs": {
            "age": column("int64", default=-1) | {"from": "/user/age"},
            "ids": {"dtype": "int64", "ragged": True, "default": [], "from": "/events/*/id"},
            "tags": {"dtype": "string", "ragged": True, "default": []},
            "pair": {"dtype": "int64", "shape": [-1, 2], "default": [0, 0]},
        }
    },
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("pipelines")
    for name, members in PIPELINES.items():
        write_pipeline(path, name, steps=[], outputs=list(members["inputs"]), **members)
    return path


@pytest.fixture(scope="module")
def tables(folder, dispatch_flags):
    with Server(*dispatch_flags, "--pipelines", folder) as running:
        yield running


def post(server, pipeline, body, content_type="text/csv"):
    return server.post(f"/v1/pipelines/{pipeline}", body.encode() if isinstance(body, str) else body, content_type)


def test_spellings_of_one_table(tables):
    for body in [
        "age,city\n1,Oslo\n2,Rome\n",
        "age,city\n1,Oslo\n2,Rome",
        "\ufeffcity;age\r\nOslo;1\r\n\r\n  \r\nRome;2\r\n",
        "age\tcity\r1\tOslo\r2\tRome\r",
        'sep=;\n"A title, with "quotes\n\n AGE ;City\n +1 ;Oslo\n2.0;Rome\n',
        '"age", "city"\n"1", "Oslo" \n2,"Rome"',
        ",age,city,,\n0,1,Oslo,,\n1,2,Rome,,\n",
        '{"inputs":{"age":[1,2],"city":["Oslo","Rome"]}}',
    ]:
        assert data(post(tables, "people", body)) == {"age": [1, 2], "city": ["Oslo", "Rome"]}, body


def test_values(tables):
    for pipeline, body, name, expected in [
        ("people", "age,city\n,\nna,\n N/A ,\nNaN,\nNULL,\nNone,\n?,\n-999,\n", "age", [-1] * 8),
        (
            "people",
            'age,city\n,\n,""\n,NA\n, 007 \n,5" nail\n',
            "city",
            ["unknown", "unknown", "NA", " 007 ", '5" nail'],
        ),
        ("people", "age\n\n1\n\n2\n\n \n", "age", [-1, 1, -1, 2]),
        ("people", "age\r\r\n1\r\r\n2\r\r\n", "age", [1, 2]),
        ("people", "age,city", "age", []),
        ("people", "\tcity\n0\tOslo\n", "city", ["Oslo"]),
        ("people", "{}", "age", [-1]),
        ("lenient", "[id],Age,age\n7,1,2\n", "age", [2]),
        ("lenient", "x\n" * 19 + "age\n5\n", "age", [5]),
        ("lenient", "a_ge,age\n1,2\n", "age", [2]),
        ("cases", "Ab,ab\n1,2\n", "AB", [1]),
        ("text", 'text\na;b\n\n[1]\n""\n \n', "text", ["a;b", "", "[1]", "", " "]),
        ("text", "sep=;\ntext\na,b\n", "text", ["a,b"]),
        ("shapeless", 'x\n"[1,2]"\n"[3,4]"\n', "x", [[1, 2], [3, 4]]),
        ("nested", "user.age,tags\n3,\n,\n", "age", [3, -1]),
        ("nested", 'user,tags\n"{""age"":3}",\n,\n{},\n', "age", [3, -1, -1]),
        ("nested", 'pair\n"[1, 2]"\nNA\n', "pair", [[1, 2], [0, 0]]),
    ]:
        assert data(post(tables, pipeline, body))[name] == expected, body
    assert data(post(tables, "text", "text\na,b\n", TSV)) == {"text": ["a,b"]}


def test_ragged_cells(tables):
    body = 'events,tags\n"[{""id"":4},{""id"":5}]","[""a""]"\n,[]\n'
    found = data(post(tables, "nested", body))
    assert (found["ids"], found["tags"]) == ([[4, 5], []], [["a"], []])


def test_a_bad_row_is_placed(tables):
    for pipeline, body, at, mentions in [
        ("people", 'city,age\n"a\nb",1\n\nc,x\n', "/records/1/age", ["line 5", "age", '"x"']),
        ("people", "age\r1\r1.5\r", "/records/1/age", ["line 3", "whole"]),
        ("people", "age;city\r\n1,5;a\r\n", "/records/0/age", ["line 2", "1,5", "decimal comma"]),
        ("people", "age\n1,5\n", "/records/0", ["line 2", "2 cells", "decimal comma"]),
        ("people", "age,\n1,5\n", "/records/0", ["line 2", "column 2"]),
        ("people", "age,city\n1,a\n2", "/records/1", ["line 3", "1 cell,", '"city"']),
        ("people", "city,age\nRome, GA,1\n", "/records/0", ["line 2", "3 cells"]),
        ("people", 'age,city\n1,"a\n2,b\n', "/records/0/city", ["line 2", '"city"', "never closes"]),
        ("people", 'age,city\n1,"a\n2,"b"\n', "/records/0/city", ["line 2", "closing quote"]),
        ("typed", "int64,bool\n,1\n", "/records/0/int64", ["line 2", "empty cell", "no default"]),
        ("typed", "uint8\n1\n256\n", "/records/1/uint8", ["line 3", "out of range"]),
        ("shapeless", 'x\n"[1,2]"\n3\n', "/records/1/x", ["line 3", "single value"]),
        ("nested", "tags\na|b\n", "/records/0/tags", ["line 2", "JSON list"]),
        ("nested", "tags\n['a']\n", "/records/0/tags", ["line 2", "json.dumps"]),
        ("nested", "tags\n[] x\n", "/records/0/tags", ["line 2", "json.dumps"]),
        ("nested", "user\n3\n", "/records/0/user", ["line 2", "JSON"]),
        ("nested", 'user,user.age\n"{""age"":3}",4\n', "/records/0/user.age", ["line 2", "twice"]),
    ]:
        assert post(tables, pipeline, body).refused(400, 422, mentions=mentions)["at"] == at, body


def test_a_bad_body_is_named(tables):
    parquet = io.BytesIO()
    pl.DataFrame({"age": [1]}).write_parquet(parquet)
    for pipeline, body, mentions in [
        ("people", "", ["header", "empty"]),
        ("people", "1,Oslo\n", ["header", "age, city"]),
        ("people", "age|city\n1|Oslo\n", "separator"),
        ("people", "x\n" * 20 + "age\n5\n", "20 lines"),
        ("people", "\nage,cty\n1,a\n", ["line 2", 'did you mean "city"']),
        ("lenient", "age,city,age\n1,a,2\n", "same input"),
        ("lenient", "Age,AGE\n1,2\n", "same input"),
        ("lenient", "age,Ci_ty\n1,a\n", ['"city"', "rename"]),
        ("cases", "Ab\n1\n", "could be"),
        ("people", "age,city1,Oslo2,Rome", "--data-binary"),
        ("lenient", "age,city1,Oslo2,Rome", "--data-binary"),
        ("lenient", "age12", "--data-binary"),
        ("people", "age\n1\n".encode("utf-16"), "UTF-16"),
        ("people", "city\nOslo\nMalmö\n".encode("latin-1"), ["line 3", "Latin-1"]),
        ("people", '[{"age":1}]', "application/json"),
        ("people", '{"age":1}\n{"age":2}\n', "JSON Lines"),
        ("people", parquet.getvalue(), "Parquet"),
        ("people", gzip.compress(b"age\n1\n"), "gzip"),
    ]:
        post(tables, pipeline, body).refused(400, 422, mentions=mentions)


def test_limits(tables):
    def wide(columns):
        return "age" + ",x" * (columns - 1) + "\n1" + "," * (columns - 1) + "\n"

    assert data(post(tables, "lenient", wide(MOST_COLUMNS)))["age"] == [1]
    post(tables, "lenient", wide(MOST_COLUMNS + 1)).refused(413, mentions=str(MOST_COLUMNS))
    cell = "a" * LARGEST_CELL
    for quote in "", '"':
        assert data(post(tables, "text", f"text\nb\n{quote}{cell}{quote}\n")) == {"text": ["b", cell]}
        post(tables, "text", f"text\nb\n{quote}{cell}a{quote}\n").refused(413, mentions=["line 3", str(LARGEST_CELL)])


def test_an_operator_reads_json_under_a_csv_type(tables):
    assert list(data(tables.post("/v1/ops/Transpose", {"inputs": {"x": [[1, 2]]}}, "text/csv")).values()) == [
        [[1], [2]]
    ]


def test_run_goes_by_the_extension(folder, tmp_path):
    lines = '{"text":"a,b"}\n{"text":"c"}\n'
    files = {"t.csv": 'text\n"a,b"\nc\n', "t.TSV": "text\na,b\nc\n", "t.jsonl": lines, "t.ndjson": lines}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        done = tensord("run", "--pipelines", folder, "--pipeline", "text", tmp_path / name)
        assert json.loads(done.stdout)["outputs"]["text"]["data"] == ["a,b", "c"]


def random_columns(rng, rows):
    pieces = [*"ab1 ,;\t\n\"'\\é€😀", "\r\n", "NA", "a longer run of text"]
    floats = rng.normal(size=rows) * 10.0 ** rng.integers(-9, 20, rows)
    floats[rng.random(rows) < 0.1] = rng.choice([np.nan, np.inf, -np.inf, 0])
    columns = {
        "float32": floats.astype("float32"),
        "float64": floats,
        "int64": rng.integers(-(2**63), 2**63, rows) >> rng.integers(0, 64, rows),
        "uint8": rng.integers(0, 256, rows, "uint8"),
        "bool": rng.random(rows) < 0.5,
        "string": np.array(["".join(rng.choice(pieces, rng.integers(0, 6))) for _ in range(rows)]),
    }
    return {str(name): columns[name] for name in rng.permutation(list(columns))}


def by_pandas(columns, separator, rng):
    return pd.DataFrame(columns).to_csv(sep=separator, index=rng.random() < 0.5, na_rep=rng.choice(["", "NA"]))


def by_polars(columns, separator, rng):
    style = str(rng.choice(["necessary", "always", "non_numeric"]))
    return pl.DataFrame(columns, nan_to_null=True).write_csv(separator=separator, quote_style=style)


def by_csv_module(columns, separator, rng):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=int(rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])))
    writer.writerows([list(columns), *zip(*(values.tolist() for values in columns.values()), strict=True)])
    return file.getvalue()


@pytest.mark.parametrize("write", [by_pandas, by_polars, by_csv_module])
def test_what_a_writer_writes_is_read_back(tables, rng, write):
    for separator in ",;\t" * 4:
        columns = random_columns(rng, rng.integers(1, 100))
        if separator == "\t":  # a cell with both may look like two rows, and is then refused
            columns["string"] = np.array([s.replace("\t", " ") if "\n" in s else s for s in columns["string"].tolist()])
        text = write(columns, separator, rng)
        found = data(post(tables, "typed", text.rstrip("\r\n") if rng.random() < 0.5 else text))
        for name, expected in columns.items():
            np.testing.assert_array_equal(np.array(found[name], expected.dtype.type), expected, err_msg=name)
