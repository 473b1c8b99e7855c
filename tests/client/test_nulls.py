"""However a column is held, a null in it acts as None does in a list."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from tensord import Client, Ragged, TensordError

from tests.support.pipelines import write_pipeline
from tests.support.server import Server

ODD = 2**53 + 1  # no float64 holds it
INPUTS = {
    "int": {"dtype": "int64", "shape": [-1], "default": -7},
    "uint": {"dtype": "uint64", "shape": [-1], "default": 7},
    "float": {"dtype": "float32", "shape": [-1], "default": 7.5},
    "bool": {"dtype": "bool", "shape": [-1], "default": True},
    "text": {"dtype": "string", "shape": [-1], "default": "?"},
    "ints": {"dtype": "int64", "ragged": True, "default": [-7]},
    "floats": {"dtype": "float32", "ragged": True, "default": [7.5]},
    "texts": {"dtype": "string", "ragged": True, "default": ["?"]},
    "pair": {"dtype": "int64", "shape": [-1, 2], "default": [-7, -8]},
}
TYPES = {"int": pa.int64(), "uint": pa.uint64(), "float": pa.float32(), "bool": pa.bool_(), "text": pa.string()}
TYPES |= {f"{name}s": pa.list_(TYPES[name]) for name in ("int", "float", "text")} | {"pair": pa.list_(pa.int64(), 2)}
WITH_A_NULL_ROW = {
    "int": [ODD, None, 1],
    "uint": [2**64 - 1, None, 1],
    "float": [0.5, None, 2.0],
    "bool": [False, None, False],
    "text": ["a", None, "b"],
    "ints": [[ODD, 1], None, []],
    "floats": [[0.5], None, [1.0, 2.0]],
    "texts": [["a"], None, ["b", "c"]],
    "pair": [[ODD, 1], None, [2, 3]],
}
WITH_A_NULL_ITEM = {"ints": [[ODD, None], [1]], "texts": [["a", None], ["b"]], "pair": [[ODD, None], [1, 2]]}


def chunked(array):
    return pa.chunked_array([array[:2], array[:0], array[2:]])


def encoded(array, nulls="mask"):
    return array if pa.types.is_nested(array.type) else array.dictionary_encode(nulls)


def arrow_backed(column):
    return pd.Series(pd.arrays.ArrowExtensionArray(column))


def with_na(value):
    return pd.NA if value is None else [with_na(item) for item in value] if isinstance(value, list) else value


def in_pandas(array, make):
    """pandas has no dtype of its own for lists."""
    rows = array.to_pylist()
    return pd.Series(rows if pa.types.is_nested(array.type) else make(rows))


def nullable(rows):
    return pd.array(rows, "UInt64" if 2**64 - 1 in rows else None)


HOLDERS = {
    "arrow": lambda array: array,
    "arrow chunked": chunked,
    "arrow sliced": lambda array: pa.concat_arrays([array[1:], array, array])[len(array) - 1 : -len(array)],
    "arrow dictionary": encoded,
    "arrow dictionary, chunked": lambda array: chunked(encoded(array)),
    "arrow dictionary that holds the null": lambda array: chunked(encoded(array, "encode")),
    "arrow scalars": list,
    "polars": pl.Series,
    "polars chunked": lambda array: pl.concat([pl.Series(array)[:1], pl.Series(array)[1:]], rechunk=False),
    "polars rows": lambda array: list(pl.Series(array)),
    "polars categorical": lambda array: pl.Series(encoded(array) if array.type == pa.string() else array),
    "pandas on arrow": lambda array: arrow_backed(chunked(array)),
    "pandas on a dictionary": lambda array: arrow_backed(chunked(encoded(array, "encode"))),
    "pandas objects": lambda array: pd.Series(with_na(array.to_pylist()), dtype=object),
    "pandas nullable": lambda array: in_pandas(array, nullable),
    "pandas categorical": lambda array: in_pandas(array, pd.Categorical),
    "list with NA": lambda array: with_na(array.to_pylist()),
    "numpy objects with NA": lambda array: np.fromiter(with_na(array.to_pylist()), object),
}
each_holder = pytest.mark.parametrize("hold", HOLDERS.values(), ids=list(HOLDERS))


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipelines")
    for name, declaration in INPUTS.items():
        write_pipeline(folder, name=f"{name}_alone", inputs={"x": declaration}, steps=[], outputs=["x"])
    with Server("--pipelines", folder) as server, Client(server.url) as opened:
        yield opened


def through(client, name, column):
    """The pipeline's result, which must not depend on whether the column is in a frame."""
    result = client.pipeline(f"{name}_alone", {"x": column})["x"].tolist()
    for kind, frame in (pd.Series, pd.DataFrame), (pl.Series, pl.DataFrame), ((pa.Array, pa.ChunkedArray), pa.table):
        if isinstance(column, kind):
            assert repr(client.pipeline(f"{name}_alone", frame({"x": column}))["x"].tolist()) == repr(result)
    return result


@each_holder
def test_a_null_row_takes_the_default(client, hold):
    for name, rows in WITH_A_NULL_ROW.items():
        expected = [INPUTS[name]["default"] if row is None else row for row in rows]
        assert through(client, name, hold(pa.array(rows, TYPES[name]))) == expected


@each_holder
def test_a_null_item_is_nan_among_floats_and_otherwise_refused(client, hold):
    floats = hold(pa.array([[0.5, None], [1.0]], TYPES["floats"]))
    np.testing.assert_equal(through(client, "floats", floats), [[0.5, np.nan], [1.0]])
    for name, rows in WITH_A_NULL_ITEM.items():
        with pytest.raises(TensordError, match="no item_default"):
            through(client, name, hold(pa.array(rows, TYPES[name])))


def outcome(client, x):
    try:
        return repr(client.op("SequencePad", x)["output"].tolist())
    except TensordError:
        return "refused"


@each_holder
def test_an_operator_sees_what_it_sees_in_a_list(client, hold):
    cases = [*WITH_A_NULL_ITEM.items(), ("ints", [[1, None], [2]]), ("ints", [[ODD, 1], [2]]), ("ints", [[1], None])]
    for name, rows in cases:
        assert outcome(client, hold(pa.array(rows, TYPES[name]))) == outcome(client, rows), rows
    for name, rows in ("int", [ODD, None]), ("text", ["a", None]):
        column = hold(pa.array(rows, TYPES[name]))
        with pytest.raises(TensordError):
            client.op("Transpose", column)
        assert Ragged(column, [2]).tolist() == [rows]
    np.testing.assert_equal(client.op("Transpose", hold(pa.array([1, None]))).tolist(), [1, np.nan])


@pytest.mark.parametrize("dtype", ["Float32", "Float64", "float32[pyarrow]"])
def test_a_frame_of_floats_with_a_gap_keeps_its_dtype(client, dtype):
    frame = pd.DataFrame({"a": [0.5, None], "b": [1, 2]}, dtype=dtype)
    expected = np.array([[0.5, np.nan], [1, 2]], dtype[:7].lower())
    for x in frame, pa.table(frame), pl.DataFrame(pa.table(frame)):
        np.testing.assert_array_equal(client.op("Transpose", x), expected, strict=True)


def test_nan_is_a_null_in_pandas_alone(client):
    array = pa.array([np.nan, None])
    for column in array, pl.Series(array), [np.nan, None]:
        np.testing.assert_equal(through(client, "float", column), [np.nan, 7.5])
    for column in arrow_backed(array), pd.Series([np.nan, None], dtype="float32"):
        assert through(client, "float", column) == [7.5, 7.5]


def test_a_mask_inside_a_list_is_kept(client):
    with pytest.raises(TensordError, match="no item_default"):
        through(client, "pair", [np.ma.array([1, 2], mask=[0, 1])])


@pytest.mark.parametrize("rows", [1, 40])
def test_a_time_is_not_read_as_its_count(client, rows):
    times = np.arange(rows).astype("datetime64[ns]")
    with pytest.raises(TensordError, match="unit"):
        client.pipeline("int_alone", pd.DataFrame({"x": times}))
    with pytest.raises(TypeError, match="cannot go into JSON"):
        client.op("Transpose", pd.DataFrame({"x": times, "y": 1}))


def test_a_frame_of_one_row_is_read_without_a_series_for_each_column(client, monkeypatch):
    frame = pd.DataFrame({"x": [ODD]})
    for method in "items", "iloc", "__getitem__":
        monkeypatch.setattr(pd.DataFrame, method, None)
    assert client.pipeline("int_alone", frame)["x"].tolist() == [ODD]
