"""Many values take quicker ways than one does. Each must agree with the plain way, with the native loops or not."""

import datetime as dt
import json
import random
import struct
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from tensord import Client, TensordError, load
from tensord._client import wire
from tensord._values import json_text, records, tensors
from tensord._values import request as requests
from tensord._values.places import Places

from tests.support.metrics import counts_by_input, scrape
from tests.support.pipelines import write_pipeline
from tests.support.server import Server
from tests.values.cases import DECLARATIONS, NAIVE, NAN, NOON, ODD, TIE

ABSENT = object()
POOLS = [
    [0.5, -2.25, 0.1, TIE],
    [1, 2, -1, 200],
    [1, 2.5, 3],
    [1.0, 2.0],
    [ODD, 2**64 - 1],
    [True, False],
    ["a", "7", "é", "?"],
    ["a", 1, "\ud800", b"\xff"],
    [NAIVE],
    [NOON, dt.date(2025, 3, 4)],
    [[1], [2]],
    [[1, 2], [3, None]],
    [[], [1], [2, 3]],
    [["a"], [], ["b", None]],
    [[{"id": 1, "price": 2}], [{"id": None}, {}]],
    [{"age": 1}, {"age": None}, {"age": 2, "other": [1]}],
    [{"age": 1}, {}],
    [{"Age": 1}, {"user.age": 3}],
    [None],
]
GAPS = [[], [], [None], [NAN], [ABSENT], [None, ABSENT], [pd.NA]]
INPUTS = DECLARATIONS | {
    "own_null": {"dtype": "float32", "default": 9, "default_for_null": False},
    "own_null_lists": {"dtype": "int64", "shape": [-1, -1], "ragged": True, "default": [9], "default_for_null": False},
    "nan": {"dtype": "float64", "default": "NaN"},
    "in_records": {"dtype": "int64", "default": 9, "optional": "in_records"},
    "required": {"dtype": "int64", "default": 9, "optional": False},
}
WIDTH = 16


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipelines")
    for name, declared in INPUTS.items():
        inputs = {"x": {"shape": [-1]} | declared}
        write_pipeline(folder, name, row_wise=True, extra_fields="ignore", inputs=inputs, steps=[], outputs=["x"])
    inputs = {f"c{i}": {"dtype": "float64", "shape": [-1], "default": -i} for i in range(WIDTH)}
    write_pipeline(folder, "wide", row_wise=True, extra_fields="ignore", inputs=inputs, steps=[], outputs=list(inputs))
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with Server("--pipelines", folder) as server:
        yield server


@pytest.fixture(scope="module")
def client(server):
    with Client(server.url) as client:
        yield client


@pytest.fixture(params=["native", "Python"])
def loops(request, monkeypatch):
    for module in (json_text, records, tensors, wire) if request.param == "Python" else ():
        monkeypatch.setattr(module, "native_loops", lambda: None)


def outcome(call, *args, **options):
    try:
        return repr({name: got if name == "rejected" else got.tolist() for name, got in call(*args, **options).items()})
    except TensordError as error:
        return str(error), error.code, error.at, error.record


def drawn_records(chance, key):
    pool = chance.choice(POOLS) + chance.choice(GAPS)
    return [{"unread": i} | ({} if cell is ABSENT else {key: cell}) for i, cell in enumerate(chance.choices(pool, k=9))]


@pytest.mark.parametrize("name", INPUTS)
def test_many_records_give_what_their_json_does(folder, client, loops, name, monkeypatch):
    pipeline, chance = load(folder / f"{name}.json"), random.Random(name)
    key = INPUTS[name].get("from", "/x").split("/")[1]
    for number in range(150):
        given, errors = drawn_records(chance, key), chance.choice(["raise", "skip"])
        with monkeypatch.context() as patch:
            patch.setattr(records, "_MANY_RECORDS", len(given) + 1)
            expected = outcome(pipeline.run, given, errors=errors)
        assert outcome(pipeline.run, given, errors=errors) == expected, given
        if number % 10 == 0:
            assert outcome(client.pipeline, name, given, errors=errors) == expected, given


@pytest.mark.parametrize("name", INPUTS)
def test_many_records_count_the_defaults_that_their_json_does(folder, server, client, name):
    def counted(call, *args):
        before = counts_by_input(server, "defaults_total", name).get("x", 0)
        call(*args)
        return counts_by_input(server, "defaults_total", name).get("x", 0) - before

    pipeline, chance = load(folder / f"{name}.json"), random.Random(name)
    key = INPUTS[name].get("from", "/x").split("/")[1]
    drawn = [drawn_records(chance, key) for _ in range(150)]
    for given in [given for given in drawn if isinstance(outcome(pipeline.run, given), str)][:8]:
        text = "[" + ",".join(json_text.JsonWriter().rows(given)) + "]"
        expected = counted(server.post, f"/v1/pipelines/{name}", text.encode())
        assert counted(client.pipeline, name, given) == expected, given


@pytest.mark.parametrize("last_hidden", [NAN, 5.0])
def test_gaps_that_hold_their_default_of_nan_already_are_counted_once(server, client, last_hidden):
    gaps = np.arange(70_000) % 3 == 0
    stored = np.where(gaps, NAN, 1.0)
    stored[-1] = last_hidden
    before = counts_by_input(server, "defaults_total", "nan")["x"]
    got = client.pipeline("nan", pd.DataFrame({"x": pd.arrays.FloatingArray(stored, gaps)}))
    np.testing.assert_array_equal(got["x"], np.where(gaps, NAN, 1.0))
    assert counts_by_input(server, "defaults_total", "nan")["x"] - before == gaps.sum()


def test_a_skipped_record_is_no_refusal_to_the_server(server, client):
    def refusals():
        return sum(count for series, count in scrape(server)[1].items() if series.startswith("tensord_refusals_total"))

    before = refusals()
    got = client.pipeline("int", [{"x": 1.0}] * 8 + [{"x": 0.5}], errors="skip")
    assert ([bad["record"] for bad in got["rejected"]], refusals()) == ([8], before)


@pytest.mark.parametrize("name", ["byte", "bool", "millis", "listing"])
@pytest.mark.parametrize("hidden", [np.int64(-(2**63)), np.float64(1e300), np.float64(0.5)], ids=str)
def test_what_lies_beneath_a_nullable_column_s_gap_is_not_read(folder, client, name, hidden):
    masked = pd.arrays.IntegerArray if hidden.dtype.kind == "i" else pd.arrays.FloatingArray
    frame = pd.DataFrame({"x": masked(np.array([0, hidden], hidden.dtype), np.array([False, True]))})
    for got in load(folder / f"{name}.json").run(frame), client.pipeline(name, frame):
        assert got["x"].tolist() == [0, INPUTS[name]["default"]]


@pytest.mark.parametrize(
    ("name", "given", "arrays"),
    [
        ("float", [{"x": 1.5}, {"x": None}, {"x": 2}, {}], ["x"]),
        ("text", [{}, {"x": "a"}], ["x"]),
        ("ints", [{"x": [1]}, {"x": []}], ["x", "x.lengths"]),
        ("nested", [{"user": {"age": 1}}, {"user": {}}], ["user.age"]),
    ],
)
def test_usual_records_travel_as_arrays(folder, loops, name, given, arrays):
    table = records.as_table(given * 4, Places(load(folder / f"{name}.json").description))
    assert ([name for name, _, _ in table.arrays], table.json) == (arrays, b"")


@pytest.mark.parametrize("cells", [["a", NAN, None, "b"], [NAN, "a", "b", NAN]])
def test_nan_among_text_travels_as_a_null(folder, cells):
    pipeline, given = load(folder / "text.json"), [{"x": cell} for cell in cells * 2]
    places, columns = Places(pipeline.description), [{"x": cells * 2}, {"x": np.array(cells * 2, object)}]
    assert not records.as_table(given, places).json
    assert not any(requests.encode(each, places).json for each in columns)
    for each in given, *columns:
        expected = [cell if isinstance(cell, str) else INPUTS["text"]["default"] for cell in cells * 2]
        assert pipeline.run(each)["x"].tolist() == expected


@pytest.mark.parametrize("null", [None, pd.NA, pd.NaT], ids=str)
def test_any_null_among_many_records_is_the_record_s_own(folder, client, null):
    given = [{"x": 1}, {"x": null}] * 4
    for got in load(folder / "own_null.json").run(given), client.pipeline("own_null", given):
        np.testing.assert_array_equal(got["x"], [1, NAN] * 4)


@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame])
def test_a_null_among_a_frame_s_lists_takes_the_default(folder, client, form):
    pipeline, frame = load(folder / "own_null_lists.json"), form({"x": [[1, 2], None]})
    for got in pipeline.run(frame), client.pipeline("own_null_lists", frame):
        assert got["x"].tolist() == [[1, 2], [9]]


def test_thousands_of_strings_that_are_alike_stay_apart(folder):
    chance = random.Random(0)
    texts = ["".join(chance.choices("abé", k=chance.randrange(7))) for _ in range(5000)]
    assert load(folder / "text.json").run([{"x": text} for text in texts])["x"].tolist() == texts


TEXT_TABLES = {
    "pandas": lambda cells: pd.DataFrame({"x": pd.array(cells, "string[pyarrow]")}),
    "pandas' index": lambda cells: pd.DataFrame(index=pd.Index(cells, "string[pyarrow]", name="x")),
    "polars": lambda cells: pl.DataFrame({"x": pl.Series(cells, dtype=pl.String)}),
    "Arrow, in slices": lambda cells: pa.table({"x": pa.chunked_array([["", *cells[:5]], cells[5:]], pa.string())})[1:],
}


@pytest.mark.parametrize("name", ["text", "float", "bool", "millis", "own_null", "required"])
@pytest.mark.parametrize("cells", [["7", "", "é\0", None, "x" * 300], ["1", "0"], [""], [None]])
@pytest.mark.parametrize("table", TEXT_TABLES.values(), ids=list(TEXT_TABLES))
def test_arrow_s_strings_go_to_the_wire_as_python_s_do(client, name, cells, table, monkeypatch):
    given = table(cells * requests._MANY_TEXTS)
    got = [outcome(client.pipeline, name, given, errors=errors) for errors in ("raise", "skip")]
    monkeypatch.setattr(requests, "_MANY_TEXTS", len(given) + 1)
    assert got == [outcome(client.pipeline, name, given, errors=errors) for errors in ("raise", "skip")]


def test_a_null_among_odd_cells_of_a_frame_takes_the_default(folder):
    assert load(folder / "own_null.json").run(pd.DataFrame({"x": [1, "2", None]}))["x"].tolist() == [1, 2, 9]


@pytest.mark.parametrize("name", ["bool", "float", "text", "listing", "millis"])
@pytest.mark.parametrize("cells", [[True, None, np.False_, NAN, pd.NA], [True, 2], ["7", "1"], ["7", NAN, None, pd.NA]])
def test_a_column_of_objects_means_the_same_beside_one_of_arrow_s(folder, name, cells):
    pipeline, frame = load(folder / f"{name}.json"), pd.DataFrame({"x": cells * 100}, dtype=object)
    beside = frame.assign(note=pd.array(["a"] * len(frame), "string[pyarrow]"))

    def meaning(given):
        got = pipeline.run(given, errors="skip")  # each reader has its own words for the place, before the cause
        return got["x"].tolist(), [bad | {"error": bad["error"].partition("x: ")[2]} for bad in got["rejected"]]

    assert meaning(beside) == meaning(frame)


@pytest.mark.parametrize("cells", [[1, 2.5], [1, None, 2.5]])
@pytest.mark.parametrize("form", [dict, lambda columns: pd.DataFrame(columns, dtype=object)], ids=["dict", "pandas"])
def test_an_integer_beside_a_fraction_is_still_text(folder, cells, form):
    got = load(folder / "text.json").run(form({"x": cells}), errors="skip")
    assert (got["x"][0], [bad["record"] for bad in got["rejected"]]) == ("1", [len(cells) - 1])


def test_the_native_module_writes_the_json_that_python_does():
    chance, cycle = random.Random(0), []
    cycle.append(cycle)
    numbers = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(500)]
    numbers += [chance.uniform(-1, 1) * 10.0 ** chance.randint(-6, 20) for _ in range(3000)]
    numbers += [chance.randrange(2 ** chance.randint(1, 28)) / 2 ** chance.randint(0, 14) for _ in range(3000)]
    numbers += [-0.0, 0.0, 2.0**63, -(2.0**63), NAN, float("inf"), TIE, -(2**63), 2**63]
    others = ["", 'a"\\\n\0é😀', b"\xff", Decimal("1.50"), {1: 2}, {"a\n": {"unread": 1, "b": [(), {}]}}, {"unread": 1}]
    values = [*numbers, *others, *POOLS]
    writer = json_text.JsonWriter(lambda name: name != "unread")
    assert writer.rows(values) == [writer.text(value) for value in values]
    assert json.loads(writer.rows([numbers[500:1000]])[0]) == numbers[500:1000]
    writer = json_text.JsonWriter()
    writer.rows([1, cycle])
    assert writer.faults == {1: "a value is nested too deeply"}


def test_strings_go_to_the_server_and_back(client, loops):
    texts = ["", "é😀", b"\xff", "a\0"]
    assert client.pipeline("text", {"x": texts})["x"].tolist() == texts


@pytest.mark.parametrize("rows", [1, 40])
@pytest.mark.parametrize("layout", ["as built", "joined", "reversed", "indexed", "polars"])
def test_each_column_of_a_wide_frame_keeps_its_values_and_gaps(folder, client, rows, layout):
    dtypes = ["float64", "int64", "float32", "Float64", "uint8", "float64", "Int64", "bool"]
    cells = np.random.default_rng(rows).integers(0, 5, (rows, WIDTH)).astype(float)
    frame = pd.DataFrame({"unread": np.full(rows, np.nan), "note": "a"})
    for i, column in enumerate(cells.T):
        dtype = dtypes[i % len(dtypes)]
        if dtype == "bool":
            column %= 2
        elif dtype[0] in "fFI":
            column[i % 3 :: 3] = np.nan
        frame[f"c{i}"] = pd.Series(column).astype(dtype)
    expected = np.where(np.isnan(cells), -np.arange(WIDTH), cells)
    if layout == "reversed":
        frame, expected = frame.copy().iloc[::-1, ::-1], expected[::-1]
    elif layout != "as built":
        frame = {
            "joined": frame.copy,
            "indexed": lambda: frame.set_index("c1"),
            "polars": lambda: pl.from_pandas(frame),
        }[layout]()
    pipeline = load(folder / "wide.json")
    for got in pipeline.run(frame), client.pipeline("wide", frame), pipeline.transform(frame):
        np.testing.assert_array_equal(np.column_stack([got[f"c{i}"] for i in range(WIDTH)]), expected)
