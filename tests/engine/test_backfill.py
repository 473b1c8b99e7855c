"""A back-fill gives what the server gives for the same file, and writes it whole or not at all."""

import csv
import gzip
import json
import os
import pty
import resource
import signal
import subprocess

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
import tensord
from tensord._backfill import pending_file, text
from tensord._backfill.run import backfill
from tensord._backfill.source import BackfillError

from tests.support import backfill as cli
from tests.support.pipelines import SHIPPED, data, step, write_pipeline
from tests.support.program import PATIENCE, python_environment
from tests.support.server import Server, wait_until

INPUTS = {
    "code": {"dtype": "string", "shape": [-1], "default": "none"},
    "price": {"dtype": "float64", "shape": [-1], "default": -1, "missing": ["?"]},
    "tags": {"dtype": "int64", "ragged": True, "shape": [-1, -1], "default": []},
    "age": {"dtype": "int64", "shape": [-1], "from": "/user/age", "default": 30},
}
TYPES = {".csv": "text/csv", ".tsv": "text/tab-separated-values", ".jsonl": "application/x-ndjson"}
FILES = {
    "words.csv": "code,price\n007,1\nNA,NA\n,\n null ,?\n",
    "late_float.csv": "price,code\n" + "1,7\n" * 100 + "2.5,x",
    "quotes.csv": "code,price\r\n" + '"a\r\n""b"",\n\nc",1\r\n5" nail,2\r\n\r\n  "x\ny" ,3\r\n' * 20,
    "excel.csv": '\ufeffsep=;\nA title, "unclosed\n Code ;PRICE\r\r\n' + 'a,b;1.5\r\r\n"c;\n";2\r\r\n' * 20,
    "lists.csv": ",tags,user.age\n" + '0,"[1, 2]",4\n1,[],\n2,,None\n' * 20,
    "objects.csv": 'user,code\r"{""age"": 5}",a\r,b\r',
    "lone.csv": "price\n" + "1\n\n\n2\n" * 30 + "\n \n",
    "lone_text.csv": "code\n" + "a\n\n \n" * 30 + "\n",
    "header_only.csv": "code,price\n",
    "tabs.tsv": "code\tprice\na,b\t1\n\t\n",
    "late.jsonl": "{}\n" * 50 + '{"code":7,"price":1}\n\n{"code":"007","price":"2.5","user":{"age":3},"tags":[1]}',
    "marked.jsonl": '\ufeff{"code":"2020-01-01","price":null}\r\n{"user.age":9007199254740993}\r\n',
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipelines")
    write_pipeline(folder, "echo", row_wise=True, inputs=INPUTS, steps=[], outputs=[*INPUTS])
    return write_pipeline(
        folder,
        "pick",
        row_wise=True,
        inputs={"n": {"dtype": "int64", "shape": [-1]}},
        constants={"table": [10, 11, 12]},
        steps=[step("Gather", "table n", "picked")],
        outputs=["picked"],
    )


@pytest.fixture(scope="module")
def served(folder):
    with Server("--pipelines", folder) as server:
        yield server


@pytest.fixture
def fill(folder, tmp_path):
    """Runs a back-fill in this process, and returns OUT."""

    def run(name, source, keep=(), rejects=None):
        backfill(tensord.load(folder / f"{name}.json"), source, tmp_path / "out.parquet", keep, rejects)
        return pq.read_table(tmp_path / "out.parquet")

    return run


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        path.write_bytes(content.encode())
    elif path.suffix == ".csv":
        pyarrow.csv.write_csv(pa.table(content), path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in pa.table(content).to_pylist()))
    else:
        pq.write_table(pa.table(content), path)
    return path


@pytest.mark.parametrize("name", FILES)
def test_text_is_read_as_the_server_reads_it(name, served, fill, tmp_path, monkeypatch):
    source = written(tmp_path / name, FILES[name])
    expected = data(served.post("/v1/pipelines/echo", source.read_bytes(), TYPES[source.suffix]))
    for block_bytes in (1, 53, 1 << 20):
        monkeypatch.setattr(text, "BLOCK_BYTES", block_bytes)
        assert fill("echo", source).to_pydict() == expected


def test_kept_csv_columns_stay_as_written(fill, tmp_path):
    source = tmp_path / "in.csv.gz"
    source.write_bytes(gzip.compress(b'a/b;unread;n;id\n"x\n""y""";;2;007\nNA;;0;\n'))
    expected = {"id": ["007", ""], "a/b": ['x\n"y"', "NA"], "n": ["2", "0"], "picked": [12, 10]}
    assert fill("pick", source, ["id", "a/b", "n"]).to_pydict() == expected


def test_kept_json_fields_take_a_type_that_fits_the_whole_file(fill, tmp_path):
    first = {"n": 0, "whole": 2**62, "number": 1, "mixed": 7}
    last = {"n": 1, "whole": None, "number": 2.5, "mixed": "007", "late": True, "nested": {"a": [1]}}
    source = written(tmp_path / "in.jsonl", f"{json.dumps(first)}\n" * 100 + json.dumps(last))
    table = fill("pick", source, ["whole", "number", "mixed", "late", "nested"])
    assert [list(row.values()) for row in table[-2:].to_pylist()] == [
        [2**62, 1.0, "7", None, None, 10],
        [None, 2.5, "007", True, '{"a": [1]}', 11],
    ]


def test_a_folder_with_partitions_and_changing_schemas(fill, tmp_path):
    source = tmp_path / "in"
    written(source / "code=007/user.age=4/0.parquet", {"id": pa.array([1], pa.int32()), "price": [1]})
    written(source / "code=__HIVE_DEFAULT_PARTITION__/user.age=5/0.parquet", {"id": [2**40], "price": [2.5]})
    written(source / "code=a%2Fb/user.age=6/0.parquet", {"unread": [0]})
    written(source / "_SUCCESS", "")
    assert fill("echo", source, ["id"]).to_pydict() == {
        "id": [1, 2**40, None],
        "code": ["007", "none", "a/b"],
        "price": [1, 2.5, -1],
        "tags": [[], [], []],
        "age": [4, 5, 6],
    }


@pytest.mark.parametrize("name", ["in.parquet", "in.csv"])
def test_no_rows_give_an_empty_table(name, fill, tmp_path):
    table = fill("pick", written(tmp_path / name, {"n": pa.array([], pa.int64())}), ["n"])
    assert (table.num_rows, table.column_names, table["picked"].type) == (0, ["n", "picked"], pa.int64())


@pytest.mark.parametrize(
    ("name", "rejects", "read"),
    [
        ("in.parquet", "bad.parquet", pq.read_table),
        ("in.csv", "bad.csv", pyarrow.csv.read_csv),
        ("in.jsonl", "bad.jsonl", lambda path: pa.Table.from_pylist([*map(json.loads, path.read_text().splitlines())])),
    ],
)
def test_bad_rows_are_named_by_their_place_in_the_whole_input(name, rejects, read, fill, tmp_path, rng):
    n = rng.integers(0, 3, 20_000)
    bad_rows = [9000, 9001, 15_000, 19_999]
    n[bad_rows] = 77
    source = written(tmp_path / name, {"n": n})
    with pytest.raises(BackfillError, match=r"^row 9000: (?!.*record).*77"):
        fill("pick", source)
    assert os.listdir(tmp_path) == [name]

    table = fill("pick", source, rejects=tmp_path / rejects)
    assert table["picked"].to_pylist() == (n[n < 3] + 10).tolist()
    listed = read(tmp_path / rejects).to_pylist()
    assert [reject["row"] for reject in listed] == bad_rows
    assert all("77" in reject["error"] and "77" in str(reject["record"]) for reject in listed)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.csv", b'n,x\n0,a\nold,a\n1\n1,a,b\n1,"a"b\n1,\xff\n2,a\n'),
        ("in.jsonl", b'{"n":0}\n{"n":"old"}\n{"n":\n{"n":1},{"n":1}\n{}\n{"n":"\xff"}\n{"n":2}\n'),
    ],
)
def test_broken_lines_are_rejected_one_by_one(name, content, fill, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert fill("pick", tmp_path / name, ["n"], tmp_path / "bad.parquet")["picked"].to_pylist() == [10, 12]
    rejects = pq.read_table(tmp_path / "bad.parquet").to_pydict()
    assert rejects["row"] == [1, 2, 3, 4, 5]
    assert rejects["record"] == content.decode(errors="backslashreplace").splitlines()[-6:-1]


@pytest.mark.parametrize("name", ["in.parquet", "in.csv", "in.jsonl"])
def test_kept_columns_stay_beside_their_rows_among_many_bad_ones(name, fill, tmp_path, rng):
    n = rng.integers(0, 6, 3000)
    source = written(tmp_path / name, {"id": [f"r{row}" for row in range(len(n))], "n": n})
    good = np.flatnonzero(n < 3)
    table = fill("pick", source, ["id"], tmp_path / "bad.parquet")
    assert table.to_pydict() == {"id": [f"r{row}" for row in good], "picked": (n[good] + 10).tolist()}
    assert pq.read_table(tmp_path / "bad.parquet")["row"].to_pylist() == np.flatnonzero(n >= 3).tolist()


@pytest.mark.parametrize("name", ["in.parquet", "in.csv", "in.jsonl"])
def test_a_bad_cell_is_quoted_as_it_is(name, fill, tmp_path):
    cell = "see record 0 for records[0].n"
    fill("pick", written(tmp_path / name, {"n": ["1", cell]}), rejects=tmp_path / "bad.parquet")
    (reject,) = pq.read_table(tmp_path / "bad.parquet").to_pylist()
    assert (reject["row"], reject["code"]) == (1, "invalid_value")
    assert reject["error"].startswith(f'n: "{cell}" is not')


def test_an_output_that_is_not_text_rejects_its_row(fill, tmp_path):
    source = written(tmp_path / "in.parquet", {"code": [b"a", b"\xff", b"c"]})
    assert fill("echo", source, rejects=tmp_path / "bad.parquet")["code"].to_pylist() == ["a", "c"]
    assert pq.read_table(tmp_path / "bad.parquet")["row"].to_pylist() == [1]


@pytest.mark.parametrize("later", ["", '1,"quoted"\n', '1,inches",extra\n'])
def test_an_unclosed_quote_does_not_swallow_rows(later, fill, tmp_path, monkeypatch):
    source = written(tmp_path / "in.csv", 'n,note\n0,"two\nlines"\n1,"open\n' + "2,a\n" * 1000 + later + "2,a\n")
    for block_bytes in (7, 1 << 20):
        monkeypatch.setattr(text, "BLOCK_BYTES", block_bytes)
        with pytest.raises(tensord.TensordError, match=r"^line 4: .*quote") as caught:
            fill("pick", source, rejects=tmp_path / "bad.jsonl")
        assert caught.value.line == 4
    assert os.listdir(tmp_path) == ["in.csv"]


def test_an_unclosed_quote_on_the_last_line_is_one_bad_row(fill, tmp_path):
    source = written(tmp_path / "in.csv", 'n,note\n0,a\n1,"open\n\n')
    assert fill("pick", source, rejects=tmp_path / "bad.parquet")["picked"].to_pylist() == [10]
    assert pq.read_table(tmp_path / "bad.parquet")["record"].to_pylist() == ['1,"open']


def test_a_record_that_never_ends_is_not_gathered_without_limit(fill, tmp_path):
    source = written(tmp_path / "in.csv", 'n,note\n0,a\n1,"open\n' + "2,a\n" * (5 << 20))
    with pytest.raises(tensord.TensordError, match=r"^line 3: .*over the limit.*closing quote"):
        fill("pick", source, rejects=tmp_path / "bad.jsonl")


def random_csv(rng):
    cells = ["1", "2.5", "", " ", "NA", '"3"', ' "4" '] * 6 + ["x", 'a"b', '"a,""b"', '"a\nb"', '"\r\n"', '"', '"a"b']
    header = rng.choice(["code,price", "price,code", "code", "price"])
    lines = [header]
    for _ in range(rng.integers(12)):
        width = header.count(",") + 1 if rng.random() < 0.93 else rng.integers(4)
        lines.append(",".join(rng.choice(cells, width)))
    ends = rng.choice(["\n", "\r\n", "\r", "\r\r\n", "\n\n"], len(lines))
    return "".join(map(str.__add__, lines, ends)) + rng.choice(["", "7", '"'])


def test_random_csv_gives_what_the_server_does_wherever_it_is_cut(served, folder, tmp_path, rng, monkeypatch):
    pipeline = tensord.load(folder / "echo.json")

    def read(source, block_bytes, most_rows):
        monkeypatch.setattr(text, "BLOCK_BYTES", block_bytes)
        try:
            done = [task() for task in text.TextSource(pipeline, source, [], b",").tasks(lambda: most_rows)]
        except tensord.TensordError as error:
            return str(error)
        good = pa.Table.from_batches([outcome.good_rows for outcome in done])
        return good.to_pydict(), [reject for outcome in done for reject in outcome.rejects]

    seen = set()
    for _ in range(300):
        body = random_csv(rng)
        source = written(tmp_path / "in.csv", body)
        whole = read(source, 1 << 20, 1000)
        assert [read(source, 1, 1000), read(source, 5, 1), read(source, 16, 2)] == [whole] * 3, body
        reply = served.post("/v1/pipelines/echo", source.read_bytes(), "text/csv")
        if isinstance(whole, str):
            seen.add("failed")
            assert "error" in reply.json(), body
        elif whole[1]:
            seen.add("rejected")
            assert reply.json()["at"].split("/")[2] == str(whole[1][0][0]), body
        else:
            seen.add("read")
            assert whole[0] == data(reply), body
    assert seen == {"failed", "rejected", "read"}


@pytest.mark.parametrize("name", ["in.parquet", "in.csv", "in.jsonl"])
def test_a_column_with_nearly_an_inputs_name_is_not_passed_over(name, fill, tmp_path):
    assert fill("echo", written(tmp_path / name, {"code": ["a"], " Price": [2]}))["price"].to_pylist() == [2]
    assert fill("echo", written(tmp_path / name, {"PRICE": [1], "price": [2]}))["price"].to_pylist() == [2]
    with pytest.raises((BackfillError, tensord.TensordError), match=r"user\.age.*user_age|user_age.*user\.age"):
        fill("echo", written(tmp_path / name, {"code": ["a"], "user_age": [2]}))


@pytest.mark.parametrize("name", ["0.parquet", "0.csv", "0.jsonl"])
def test_the_partitions_that_the_input_lies_in_are_read(name, fill, tmp_path):
    file = written(tmp_path / "table/Price=2.5/day=07/code=folder" / name, {"code": ["a", "b"]})
    for source in [file, file.parent, file.parent.parent] if name == "0.parquet" else [file]:
        table = fill("echo", source, ["day"]).select(["day", "code", "price"])
        assert table.to_pydict() == {"day": ["07", "07"], "code": ["a", "b"], "price": [2.5, 2.5]}
    with pytest.raises((BackfillError, tensord.TensordError), match="user_age"):
        fill("echo", written(tmp_path / "user_age=4" / name, {"code": ["a"]}))


@pytest.mark.parametrize("index", [pd.RangeIndex(5, 30_005, 3), pd.Index(np.arange(10_000) ** 2)])
@pytest.mark.parametrize("columns", [{"code": "a"}, {"unread": 0}])
def test_a_pandas_index_is_a_column(index, columns, fill, tmp_path):
    pd.DataFrame(columns, index.rename("user.age")).to_parquet(tmp_path / "in.parquet")
    table = fill("echo", tmp_path / "in.parquet", ["user.age"])
    assert table["age"].to_pylist() == table["user.age"].to_pylist() == index.tolist()


@pytest.mark.parametrize("name", ["in.parquet", "in.csv", "in.jsonl"])
def test_the_defaults_of_written_rows_are_counted(name, folder, tmp_path):
    source = written(tmp_path / name, {"code": ["a", None, None, "b"], "price": ["1", "2", "bad", "3"]})
    counts = backfill(tensord.load(folder / "echo.json"), source, tmp_path / "out", [], tmp_path / "bad")
    assert counts.defaults == {"code": 1, "tags": 3, "age": 3}


def test_only_floats_that_repeat_get_a_dictionary(fill, tmp_path, rng):
    vectors = {"hot": np.eye(4)[rng.integers(0, 4, 500)].tolist(), "dense": rng.random((500, 4)).tolist()}
    fill("echo", written(tmp_path / "in.parquet", {"price": rng.random(500), **vectors}), [*vectors])
    group = pq.read_metadata(tmp_path / "out.parquet").row_group(0)
    plain = [column.path_in_schema for column in map(group.column, range(4)) if not column.has_dictionary_page]
    assert plain == ["dense.list.element", "price"]


@pytest.mark.parametrize(
    ("name", "content", "keep", "message"),
    [
        ("in.csv", "a,b\n1,2\n", [], "names an input of pipeline pick, which reads n"),
        ("in.jsonl", {"a": [1]}, [], "every row is bad.*no field n"),
        ("in.parquet", {"a": [1]}, [], "has no input of pipeline pick"),
        ("in.csv", "n,n\n1,2\n", [], "line 1: .*name the same input"),
        ("in.parquet", "n\n1\n", [], "cannot read .*in.parquet as Parquet"),
        ("in.parquet", {"n": [5, 6]}, [], "every row is bad"),
        ("in.parquet", {"n": [1]}, ["id"], "no column 'id'; it has n"),
        ("in.csv", {"n": [1]}, ["id"], 'no column "id" to keep'),
        ("in.jsonl", {"n": [1]}, ["id"], "no record has a field 'id'"),
        ("in.csv", {"n": [1], "picked": [1]}, ["picked"], "name of an output"),
        ("out.parquet", {"n": [1]}, [], "part of the input"),
    ],
)
def test_a_fault_of_the_whole_input_stops_it_even_with_rejects(name, content, keep, message, fill, tmp_path):
    with pytest.raises((BackfillError, tensord.TensordError), match=message):
        fill("pick", written(tmp_path / name, content), keep, tmp_path / "bad.jsonl")
    assert os.listdir(tmp_path) == [name]


@pytest.mark.parametrize("name", ["in.parquet", "in.csv", "in.jsonl"])
def test_a_file_with_no_input_does_not_become_rows_of_defaults(name, fill, tmp_path):
    with pytest.raises((BackfillError, tensord.TensordError), match="input of pipeline echo, which reads code"):
        fill("echo", written(tmp_path / name, {"a": [1]}))


def test_the_command_shows_progress_on_a_terminal_and_records_the_version(tmp_path):
    source = written(tmp_path / "in.parquet", {"id": ["a", "b"], "age": [25, 50]})
    terminal, stderr = pty.openpty()
    command = cli.command(SHIPPED / "profile.json", source, tmp_path / "out", "--keep", "id,age")
    subprocess.run(command, env=python_environment(), stderr=stderr, check=True, timeout=PATIENCE)
    os.close(stderr)
    with open(terminal, "rb", buffering=0) as screen:
        shown = screen.read(4096).decode()
    assert "100%  2 rows" in shown
    assert "wrote 2 of 2 rows" in shown
    assert "defaults taken: genres 2\r\n" in shown
    table = pq.read_table(tmp_path / "out")
    assert table.column_names == ["id", "age", "genre_ids", "age_scaled"]
    with Server("--pipelines", SHIPPED) as server:
        version = server.get("/v1/pipelines/profile").json()["version"]
    assert table.schema.metadata[b"tensord.version"].decode() == version


def test_a_full_disk_is_one_line_and_leaves_the_older_file(folder, tmp_path, rng):
    source = written(tmp_path / "in.parquet", {"price": rng.random(50_000)})
    out = written(tmp_path / "out", "older")
    done = cli.backfill(
        folder / "echo.json", source, out, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))
    )
    assert (done.returncode, done.stderr) == (1, f"tensord: cannot write {out}: File too large\n")
    assert (out.read_text(), sorted(os.listdir(tmp_path))) == ("older", ["in.parquet", "out"])


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_signal_leaves_the_older_file(how, folder, tmp_path):
    source = written(tmp_path / "in.parquet", {"n": np.arange(1_000_000) % 4})
    out = written(tmp_path / "out", "older")
    terminal, stderr = pty.openpty()
    os.set_blocking(terminal, False)
    command = cli.command(folder / "pick.json", source, out, "--rejects", tmp_path / "bad")
    with (
        subprocess.Popen(command, env=python_environment(), stderr=stderr) as process,
        open(terminal, "rb", 0) as screen,
    ):
        try:
            wait_until(lambda: b"rows" in (screen.read(4096) or b""), "rows are written")
        finally:
            process.send_signal(how)
        assert process.wait(PATIENCE) in (-how, 128 + how)
    os.close(stderr)
    assert (out.read_text(), sorted(os.listdir(tmp_path))) == ("older", ["in.parquet", "out"])


@pytest.mark.parametrize(
    "lack",
    [(os, "O_TMPFILE", os.O_DIRECTORY), (pending_file, "OPEN_FILES", "/not-mounted/self/fd")],
    ids=["a kernel that does not know the flag", "a root with no /proc"],
)
def test_a_system_with_no_unnamed_files(lack, fill, tmp_path, monkeypatch):
    monkeypatch.setattr(*lack)
    assert fill("pick", written(tmp_path / "in.csv", "n\n1\n"))["picked"].to_pylist() == [11]
    with pytest.raises(BackfillError, match="row 0"):
        fill("pick", written(tmp_path / "in.csv", "n\n9\n"))
    assert sorted(os.listdir(tmp_path)) == ["in.csv", "out.parquet"]
    assert pq.read_table(tmp_path / "out.parquet")["picked"].to_pylist() == [11]


def test_a_reject_is_no_formula_to_a_spreadsheet(tmp_path):
    write_pipeline(tmp_path, row_wise=True, inputs={"x": {"dtype": "int64"}}, steps=[], outputs=["x"])
    (tmp_path / "in.csv").write_text("x\n1\n=1+1\nplain\n")
    rejects = tmp_path / "bad.csv"
    cli.backfill(tmp_path / "p.json", tmp_path / "in.csv", tmp_path / "out.parquet", "--rejects", rejects)
    assert [row["record"] for row in csv.DictReader(rejects.read_text().splitlines())] == ["'=1+1", "plain"]


@pytest.mark.parametrize(("reader", "rows_in_group"), [("pandas", 1), ("polars", 3)])
def test_a_lone_columns_blank_lines_are_numbered_as_they_are_read(reader, rows_in_group, tmp_path):
    inputs = {"n": {"dtype": "int64", "shape": [-1], "default": 0, "csv": reader}}
    pipeline = tensord.load(write_pipeline(tmp_path, row_wise=True, inputs=inputs, steps=[], outputs=["n"]) / "p.json")
    source = written(tmp_path / "in.csv", "n\n" + "1\n\n\n" * 100 + "bad\n")
    counts = backfill(pipeline, source, tmp_path / "out.parquet", [], tmp_path / "bad.jsonl")
    assert counts.written == json.loads((tmp_path / "bad.jsonl").read_text())["row"] == 100 * rows_in_group


def test_only_the_chosen_outputs_are_run_and_written(tmp_path):
    inputs = {"n": {"dtype": "int64", "shape": [-1]}}
    steps = [step("Gather", "table n", "picked"), step("Add", "n n", "twice")]
    outputs = ["picked", "n", "twice"]
    write_pipeline(tmp_path, row_wise=True, inputs=inputs, constants={"table": [10]}, steps=steps, outputs=outputs)
    (tmp_path / "in.csv").write_text("picked,n\na,0\nb,7\n")  # Gather would refuse the 7
    files = [tmp_path / name for name in ("p.json", "in.csv", "out.parquet")]
    assert cli.backfill(*files, "--outputs", "twice,n", "--keep", "picked").returncode == 0
    written = pq.read_table(files[-1]).to_pydict()
    assert list(written.items()) == [("picked", ["a", "b"]), ("twice", [0, 14]), ("n", [0, 7])]

    with pytest.raises(tensord.TensordError, match='no output "twise"'):
        backfill(tensord.load(files[0]), *files[1:], [], None, ["twise"])
