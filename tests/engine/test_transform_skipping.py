"""`transform(errors="skip")`: a bad row keeps its place, with null outputs and its message."""

import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from tensord import TensordError
from tensord._engine import load_files
from tensord._engine.pipeline import BATCH_ROWS

SMALL = {"dtype": "int8", "shape": [-1]}
OTHERS = {
    "flag": ({"dtype": "bool", "shape": [-1]}, lambda i: i % 3 == 0),
    "word": ({"dtype": "string", "shape": [-1]}, lambda i: f"w{i}"),
    "pair": ({"dtype": "float64", "shape": [-1, 2]}, lambda i: [i, i + 0.5]),
    "words": ({"dtype": "string", "shape": [-1, 2]}, lambda i: ["a", str(i)]),
    "items": ({"dtype": "int64", "ragged": True, "shape": [-1, -1]}, lambda i: list(range(i % 4))),
}


def echo(**inputs):
    members = {"format": 1, "row_wise": True, "inputs": inputs, "steps": [], "outputs": [*inputs]}
    return load_files({"p.json": json.dumps(members).encode()})


@pytest.mark.parametrize("library", [pa.table, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    ("count", "bad"),
    [(3, []), (1, [0]), (20, [0, 7, 8, 19]), (BATCH_ROWS + 9, [5, BATCH_ROWS - 1, BATCH_ROWS, BATCH_ROWS + 8])],
)
def test_bad_rows_keep_their_places(library, count, bad):
    pipeline = echo(n=SMALL, **{name: declared for name, (declared, _) in OTHERS.items()})
    rows = [
        {"id": i, "n": 999 if i in bad else i % 100} | {name: value(i) for name, (_, value) in OTHERS.items()}
        for i in range(count)
    ]
    given = library(pa.Table.from_pylist(rows).to_pydict())
    table = pipeline.transform(given, keep=["id"], errors="skip")
    table.validate(full=True)
    assert table.column_names == ["id", "n", *OTHERS, "error"]
    expected = [dict.fromkeys(row) | {"id": row["id"]} if row["id"] in bad else row for row in rows]
    assert table.drop_columns("error").to_pylist() == expected
    messages = {i: message for i, message in enumerate(table["error"].to_pylist()) if message is not None}
    assert list(messages) == bad
    assert all(message.startswith(f"record {i}: ") and "int8" in message for i, message in messages.items())


def test_a_batch_of_only_bad_rows_takes_the_types_of_the_others():
    table = pa.table({"x": [[999, 1]] * BATCH_ROWS + [[1, 2]]})
    result = echo(x={"dtype": "int8"}).transform(table, errors="skip")
    assert result["x"].to_pylist() == [None] * BATCH_ROWS + [[1, 2]]


def test_text_that_is_not_utf8_is_a_bad_row():
    result = echo(x={"dtype": "string", "shape": [-1]}).transform(pa.table({"x": [b"\xff", b"a"]}), errors="skip")
    assert result["x"].to_pylist() == [None, "a"]
    assert "not UTF-8" in result["error"][0].as_py()


def test_a_cell_that_is_no_value_has_the_message_that_would_be_raised():
    frame = pd.DataFrame({"n": [1, object(), 3]})
    with pytest.raises(TensordError) as raised:
        echo(n=SMALL).transform(frame)
    assert echo(n=SMALL).transform(frame, errors="skip")["error"].to_pylist() == [None, str(raised.value), None]


def test_the_schema_has_the_column_with_no_rows():
    schema = pa.schema({"n": pa.int8()})
    expected = schema.append(pa.field("error", pa.string()))
    assert echo(n=SMALL).output_schema(schema, errors="skip") == expected
    assert echo(n=SMALL).transform(schema.empty_table(), errors="skip").schema == expected


def test_no_other_column_may_be_named_error():
    table = pa.table({"n": [1], "error": [1]})
    with pytest.raises(TensordError, match="kept column"):
        echo(n=SMALL).transform(table, keep=["error"], errors="skip")
    with pytest.raises(TensordError, match='the output "error"'):
        echo(error=SMALL).transform(table, errors="skip")
