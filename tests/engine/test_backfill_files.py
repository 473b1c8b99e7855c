"""What a back-fill makes of real folders and files: their times, order, links and damage."""

import datetime
import gzip
import os
import subprocess
import sys

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensord
from tensord._backfill.run import backfill
from tensord._backfill.source import BackfillError

from tests.support.pipelines import write_pipeline
from tests.support.program import python_environment
from tests.support.server import Server

INPUTS = {
    "n": {"dtype": "int64", "shape": [-1], "default": 0},
    "text": {"dtype": "string", "shape": [-1], "default": ""},
    "seconds": {"dtype": "int64", "shape": [-1], "unit": "s", "from": "/span/end", "default": 0},
}
LAST_DAY = datetime.datetime(9999, 12, 31)


@pytest.fixture
def fill(tmp_path):
    write_pipeline(tmp_path, row_wise=True, inputs=INPUTS, steps=[], outputs=["n", "seconds"])

    def run(source="in", keep=(), target="out.parquet", rejects=None):
        pipeline = tensord.load(tmp_path / "p.json")
        backfill(pipeline, tmp_path / source, tmp_path / target, keep, rejects and tmp_path / rejects)
        return pq.read_table(tmp_path / target)

    return run


@pytest.fixture
def put(tmp_path):
    def write(name, columns, **options):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), tmp_path / name, **options)
        return tmp_path / name

    return write


@pytest.mark.parametrize("keep", [[], ["span", "days", "fine", "shop"]])
def test_int96_times_neither_wrap_nor_lose_digits(fill, put, keep):
    fine = pa.array([1_700_000_000_123_456_789] * 3, pa.timestamp("ns"))
    days = [datetime.datetime(2000, 1, 1), LAST_DAY, datetime.datetime(1, 1, 1, 0, 0, 0, 1)]
    for number, day in enumerate(days):
        columns = {"span": [{"end": day.replace(microsecond=0)}] * 3, "days": [[None, day]] * 3, "fine": fine}
        columns |= {"shop": pa.array(["a"] * 3).dictionary_encode()}
        put(f"in/{number}.parquet", columns, use_deprecated_int96_timestamps=True, row_group_size=2)
    out = fill(keep=keep)
    assert out["seconds"].to_pylist()[::3] == [946684800, 253402214400, -62135596800]
    if keep:
        assert out["days"].to_pylist()[::3] == [[None, day] for day in days]
        assert out["span"][3].as_py() == {"end": LAST_DAY}
        assert out["fine"].combine_chunks() == pa.concat_arrays([fine] * 3)


def test_each_int96_field_of_a_struct_has_its_own_unit(fill, put):
    def events(unit):
        ends, fine = pa.array([LAST_DAY, None], pa.timestamp(unit)), pa.array([1, 2], pa.timestamp("ns"))
        items = pa.StructArray.from_arrays([["a", "b"], ends, fine], ["kind", "end", "start"])
        return pa.ListArray.from_arrays([0, None, 1, 2], items)

    put("in", {"n": [1, 2, 3], "events": events("ms")}, use_deprecated_int96_timestamps=True, row_group_size=2)
    assert fill(keep=["events"])["events"].combine_chunks() == events("us")


def test_a_page_with_a_wrong_checksum_is_refused(fill, put):
    options = {"compression": "none", "write_page_checksum": True, "write_statistics": False}
    path = put("in", {"n": [0x1122334455]}, **options)
    path.write_bytes(path.read_bytes().replace(bytes.fromhex("5544332211"), bytes.fromhex("5444332211")))
    with pytest.raises(BackfillError, match="checksum"):
        fill()


@pytest.mark.parametrize("mark", ["_delta_log/0.json", ".hoodie/hoodie.properties", "metadata/v1.metadata.json"])
@pytest.mark.parametrize("source", ["lake", "lake/table", "lake/table/data", "link"])
def test_a_table_with_a_log_is_left_to_spark(fill, put, tmp_path, mark, source):
    put("lake/table/data/0.parquet", {"n": [1]})
    put(f"lake/table/{mark}", {"n": [1]})
    (tmp_path / "link").symlink_to("lake/table/data")
    with pytest.raises(BackfillError, match="with Spark"):
        fill(source)


def test_parts_are_read_in_natural_order(fill, put):
    for n, name in enumerate(["day=9/part.2", "day=9/part.10", "day=10/part.1"]):
        put(f"in/{name}.parquet", {"n": [n]})
    assert fill()["n"].to_pylist() == [0, 1, 2]


def shops(day, ordered=False):
    return pa.array(pd.Categorical([f"shop{day}_{i}" for i in range(100)], ordered=ordered))


@pytest.mark.parametrize(
    "columns",
    [
        [shops(0), shops(1)],
        [shops(0, True), shops(1, True)],
        [shops(0), pa.array(["plain"]), None, pa.array(["view"], pa.string_view())],
        [pa.ListArray.from_arrays([0, 100], shops(day)) for day in range(2)],
        [pa.StructArray.from_arrays([shops(day)], ["shop"]) for day in range(2)],
        [pa.array([[1, 2]], pa.list_(pa.int8(), 2)), None, pa.array([[300]])],
    ],
    ids=["categories", "ordered", "mixed", "lists", "structs", "fixed lists"],
)
def test_every_library_reads_a_column_kept_from_unlike_files(fill, put, tmp_path, columns):
    expected = []
    for number, column in enumerate(columns):
        put(f"in/{number}.parquet", {"n": [1]} if column is None else {"n": [1] * len(column), "kept": column})
        expected += [None] if column is None else column.to_pylist()
    out, path = fill(keep=["kept"]), tmp_path / "out.parquet"
    assert out["kept"].to_pylist() == expected
    assert not getattr(out["kept"].type, "ordered", False)
    assert len(pd.read_parquet(path)) == len(expected)
    assert pl.read_parquet(path)["kept"].to_list() == expected
    assert [cell for (cell,) in duckdb.read_parquet(str(path)).select("kept").fetchall()] == expected


def test_categories_keep_an_order_that_all_files_share(fill, put):
    for number, size in enumerate(["large", "small"]):
        put(f"in/{number}", {"n": [1], "size": pa.array(pd.Categorical([size], ["small", "large"], ordered=True))})
    assert (fill(keep=["size"]).to_pandas()["size"] < "large").tolist() == [False, True]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        *[(f"in.{kind}", b"", "empty") for kind in ["csv", "tsv", "jsonl", "parquet", "jsonl.gz", "csv.zst"]],
        ("in.jsonl", b"\n \n", "empty"),
        ("in.jsonl.gz", gzip.compress(b"", mtime=0), "empty"),
        ("in.json", b'[\n  {"n": 1}\n]', "one JSON array"),
        ("in.json", b'[{"n":1},{"n":2}]', "one JSON array"),
    ],
)
def test_an_input_with_no_table_leaves_out(fill, put, tmp_path, name, content, said):
    before = put("out.parquet", {"n": [7]}).read_bytes()
    (tmp_path / name).write_bytes(content)
    with pytest.raises((BackfillError, tensord.TensordError), match=said):
        fill(name, rejects="bad.jsonl")
    assert (tmp_path / "out.parquet").read_bytes() == before


@pytest.mark.parametrize("role", ["target", "rejects"])
@pytest.mark.parametrize("path", ["linked", "hard", "more/0", "more/new", "alias/new", "in/linked", "to_part"])
def test_nothing_is_written_among_the_input(fill, put, tmp_path, role, path):
    for name in "in/0", "linked", "more/0":
        put(name, {"n": [1]})
    for link, to in {"in/linked": "linked", "in/more": "more", "alias": "in", "to_part": "in/0"}.items():
        (tmp_path / link).symlink_to(tmp_path / to)
    os.link(tmp_path / "in/0", tmp_path / "hard")
    with pytest.raises(BackfillError, match="part of the input"):
        fill(**{role: path})


@pytest.mark.parametrize(
    "body", ['n\ttext\n1\ta\n2\t"b\n3\tc"\n4\td\n', 'text\tn\na\t1\n"b\t2\r\nc"\t3\n', 'text\na\n"b\nc"\n']
)
def test_stray_quotes_do_not_merge_rows_of_tsv(fill, tmp_path, body):
    (tmp_path / "in.tsv").write_bytes(body.encode())
    with pytest.raises(tensord.TensordError, match="closes on a later line") as caught:
        fill("in.tsv", rejects="bad.jsonl")
    assert caught.value.line == 3
    with Server("--pipelines", tmp_path) as server:
        reply = server.request("POST", "/v1/pipelines/p", body.encode(), {"Content-Type": "text/tab-separated-values"})
    assert (reply.status, reply.json()["line"]) == (400, 3)


def test_a_quoted_cell_of_tsv_may_hold_a_tab_or_a_line_end(fill, tmp_path):
    frame = pd.DataFrame({"n": [1, 2], "text": ["a\nb", 'c\t"d"']})
    frame.to_csv(tmp_path / "in.tsv", sep="\t", index=False)
    assert fill("in.tsv", keep=["text"])["text"].to_pylist() == frame["text"].tolist()


def test_memory_does_not_follow_the_first_rows(fill, put, tmp_path):
    codes = pa.array([None] * 64 + [0] * 4000, pa.int32())
    path = put("in", {"text": pa.DictionaryArray.from_arrays(codes, ["x" * 100_000])}, store_schema=False)
    code = (
        "import pyarrow, tensord.__main__ as cli; assert cli.main() == 0;"
        "print(pyarrow.default_memory_pool().max_memory())"
    )
    command = [sys.executable, "-c", code, "backfill", tmp_path / "p.json", path, tmp_path / "out.parquet"]
    assert int(subprocess.check_output(command, env=python_environment())) < 150 << 20  # the texts are 400 MB


@pytest.mark.parametrize(
    ("place", "field"),
    [("/age", '"age":null'), ("/age", '"Age":3'), ("/user/age", '"user":{"age":3}'), ("/user/age", '"user.age":3')],
)
def test_json_lines_lack_a_column_if_no_line_has_its_field(fill, tmp_path, place, field):
    age = {"dtype": "int64", "shape": [-1], "from": place, "default": 3, "optional": "in_records"}
    write_pipeline(tmp_path, row_wise=True, inputs={"n": INPUTS["n"], "age": age}, steps=[], outputs=["age"])
    lacking = '{"n":1,"user":{}}\n' * 10_000
    (tmp_path / "in.jsonl").write_text(lacking)
    with pytest.raises(BackfillError, match=f"no line of IN has the field {place[1:].replace('/', '.')};"):
        fill("in.jsonl")
    assert not (tmp_path / "out.parquet").exists()
    (tmp_path / "in.jsonl").write_text(f"{lacking}{{{field}}}\n")
    assert fill("in.jsonl")["age"].to_pylist() == [3] * 10_001
