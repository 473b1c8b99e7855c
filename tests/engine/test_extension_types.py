"""A column of an extension type means its logical value, by whichever way it reaches the engine."""

import itertools
import uuid

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensord
from tensord._backfill.run import backfill

from tests.support.pipelines import step, write_pipeline
from tests.support.server import Server

ID = uuid.UUID("550e8400-e29b-41d4-a716-4466554400ff")
INPUTS = {
    "text": {"dtype": "string", "default": "gap"},
    "number": {"dtype": "float64"},
    "texts": {"dtype": "string", "ragged": True, "shape": [-1, -1]},
    "left": {"dtype": "string", "from": "/x/left"},
    "corner": {"dtype": "float64", "from": "/x/1/0"},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipelines")
    for name, declared in INPUTS.items():
        write_pipeline(
            folder, name, row_wise=True, extra_fields="ignore", inputs={"x": declared}, steps=[], outputs=["x"]
        )
    return folder


@pytest.fixture(scope="module")
def ways(folder, tmp_path_factory):
    """Each gives the values that a pipeline finds in a table."""
    scratch = tmp_path_factory.mktemp("files")

    def load(name):
        return tensord.load(folder / f"{name}.json")

    def backfilled(name, table):
        pq.write_table(pa.table(table), scratch / "in.parquet")
        backfill(load(name), scratch / "in.parquet", scratch / "out.parquet", [], None)
        return pq.read_table(scratch / "out.parquet")["x"].to_pylist()

    with Server("--pipelines", folder) as server:
        client = tensord.Client(server.url)
        yield [
            lambda name, table: load(name).run(table)["x"].tolist(),
            lambda name, table: load(name).transform(table)["x"].to_pylist(),
            lambda name, table: client.pipeline(name, table)["x"].tolist(),
            backfilled,
        ]


def expect(ways, name, table, expected):
    assert [way(name, table) for way in ways] == [expected] * len(ways)


def named(name, storage, metadata=""):
    keys = {"ARROW:extension:name": name, "ARROW:extension:metadata": metadata}
    return pa.table([storage], pa.schema([pa.field("x", storage.type, metadata=keys)]))


def test_a_uuid_is_its_text_at_any_depth(ways):
    ids = pa.array([ID.bytes, None], pa.uuid())
    expect(ways, "text", pa.table({"x": ids}), [str(ID), "gap"])
    expect(ways, "text", pd.DataFrame({"x": pd.arrays.ArrowExtensionArray(ids)}), [str(ID), "gap"])
    expect(ways, "texts", pa.table({"x": pa.ListArray.from_arrays([0, 1, 1], ids)}), [[str(ID)], []])
    expect(ways, "left", pa.table({"x": pa.StructArray.from_arrays([ids[:1]], ["left"])}), [str(ID)])


def test_json_is_its_text_and_any_byte_but_0_is_true(ways):
    expect(ways, "text", pa.table({"x": pa.array(['{"a":1}', None], pa.json_())}), ['{"a":1}', "gap"])
    bools = pa.table({"x": pa.bool8().wrap_array(pa.array([0, 2, -1], pa.int8()))})
    expect(ways, "number", bools, [0, 1, 1])
    expect(ways, "number", pl.from_arrow(bools), [0, 1, 1])


@pytest.mark.parametrize("order", list(itertools.permutations([1, 2, 3])))
def test_a_tensor_has_its_axes_in_logical_order(ways, order):
    logical = np.arange(72.0).reshape(3, 2, 3, 4).transpose(0, *order)
    kind = pa.fixed_shape_tensor(pa.float64(), [2, 3, 4], permutation=[axis - 1 for axis in order])
    table = pa.table({"x": kind.wrap_array(pa.FixedSizeListArray.from_arrays(np.arange(72.0), 24))})
    expect(ways, "number", table[1:], logical[1:].tolist())
    expect(ways, "corner", table, logical[:, 1, 0].tolist())


@pytest.mark.parametrize(
    "frequency", ["Y", "Y-JUN", "Q", "Q-MAR", "M", "2M", "W", "W-WED", "D", "h", "min", "s", "ms", "ns"]
)
def test_a_period_is_the_text_that_pandas_writes(ways, frequency):
    periods = pd.PeriodIndex(
        ["1931-02-28 23:59:58.012", "1970-01-01 00:00:00.000", "2024-12-31 07:08:09.500"], freq=frequency
    )
    for table in pd.DataFrame({"x": periods}), pa.table(pd.DataFrame({"x": periods})):
        expect(ways, "text", table, list(map(str, periods)))


def test_an_interval_has_its_two_ends(ways):
    frame = pd.DataFrame({"x": pd.interval_range(3, 5)})
    for table in frame, pa.table(frame):
        expect(ways, "left", table, ["3", "4"])


@pytest.mark.parametrize(("kind", "value"), [("hugeint", -(2**100)), ("uhugeint", 2**128 - 1)])
def test_integers_of_128_bits(ways, kind, value):
    database = duckdb.connect(config={"arrow_lossless_conversion": True})
    expect(ways, "text", pa.table(database.sql(f"select '{value}'::{kind} as x")), [str(value)])
    frame = pl.DataFrame({"x": pl.Series([value], dtype=pl.Int128 if value < 0 else pl.UInt128)})
    expect(ways[:-1], "text", frame, [str(value)])


@pytest.mark.parametrize("name", ["my.money", "arrow.opaque"])
def test_an_unknown_type_is_refused_only_if_it_is_read(ways, name):
    table = named(name, pa.array([5]), '{"type_name":"money","vendor_name":"mine"}')
    for way in ways:
        with pytest.raises((tensord.TensordError, ValueError), match=name):
            way("number", table)
    structs = pa.StructArray.from_arrays([[5], ["a"]], fields=[table.field(0), pa.field("left", pa.string())])
    expect(ways, "left", pa.table({"x": structs}), ["a"])


PAIRS = pa.array([[1.0, 2.0]], pa.list_(pa.float64(), 2))


@pytest.mark.parametrize(
    ("declared", "column"),
    [
        ({}, PAIRS),
        ({"shape": [-1, -1]}, PAIRS),
        ({"shape": [-1, 2]}, pa.array([[1.0, 2.0]])),
        ({}, pa.FixedShapeTensorArray.from_numpy_ndarray(np.zeros((1, 2, 3)))),
        ({"ragged": True}, pa.ListArray.from_arrays([0, 1], PAIRS)),
        ({"ragged": True}, pa.array([[1.0]])),
        ({"from": "/x/0"}, pa.array([[1.0]])),
        ({"default": [1, 2]}, None),
        ({"default": [1, 2], "shape": [-1, -1]}, None),
        ({"default": [1, 2]}, pa.nulls(1)),
    ],
)
def test_output_schema_is_that_of_transform(tmp_path, declared, column):
    inputs = {"x": {"dtype": "float64", **declared}, "n": {"dtype": "int64"}}
    write_pipeline(tmp_path, row_wise=True, inputs=inputs, steps=[], outputs=["x"])
    pipeline, table = (
        tensord.load(tmp_path / "p.json"),
        pa.table({"n": [1]} | ({} if column is None else {"x": column})),
    )
    assert pipeline.output_schema(table.schema) == pipeline.transform(table).schema


def test_output_schema_takes_the_choices_of_transform(tmp_path):
    inputs = {name: {"dtype": "float32", "shape": [-1]} for name in "xy"}
    write_pipeline(tmp_path, row_wise=True, inputs=inputs, steps=[], outputs=["x", "y"])
    given = pa.schema({"id": pa.int8(), "x": pa.float64(), "y": pa.float64()})
    schema = tensord.load(tmp_path / "p.json").output_schema(given, keep="id", outputs=["y"])
    assert (schema.names, schema.types) == (["id", "y"], [pa.int8(), pa.float32()])


def test_output_schema_refuses_only_what_rows_decide(tmp_path):
    inputs, schema = {"x": {"dtype": "float64", "shape": [-1, -1]}}, pa.schema({"x": pa.list_(pa.float64())})
    steps = [step("ReduceSum", "x", "sum", axes=[1])]
    write_pipeline(tmp_path, row_wise=True, inputs=inputs, steps=steps, outputs=["sum"])
    pipeline = tensord.load(tmp_path / "p.json")
    assert pipeline.output_schema(schema) == pipeline.transform(pa.table({"x": [[1.0, 2.0]]})).schema
    write_pipeline(tmp_path, row_wise=True, inputs=inputs, steps=[], outputs=["x"])
    with pytest.raises(tensord.TensordError, match="declare its shape"):
        tensord.load(tmp_path / "p.json").output_schema(schema)
