"""Every shipped pipeline gives the same bits in process as over HTTP, however its records are laid out."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import tensord
from tensord import Client, Ragged
from tensord._engine import pipeline as engine

from tests.support.pipelines import SHIPPED
from tests.support.server import Server

ROWS = 90


def criteo_line(rng):
    counts = [str(rng.integers(999)) if rng.random() < 0.8 else "" for _ in range(13)]
    ids = [f"{rng.integers(2**32):08x}" if rng.random() < 0.8 else "" for _ in range(26)]
    return "\t".join(counts + ids)


def drawn(like, rng):
    """A value of the form that the values in `like` have."""
    one = like[rng.integers(len(like))]
    if isinstance(one, dict):
        return {key: drawn([other[key] for other in like if key in other], rng) for key in one}
    if isinstance(one, list):
        is_vector = len(like) > 1 and all(len(other) == len(one) for other in like)
        length = len(one) if is_vector else rng.integers(6)
        return [drawn([item for other in like for item in other], rng) for _ in range(length)]
    return one if isinstance(one, str) else one - int(rng.integers(min(abs(one), 3000) + 1))


def made_records(pipeline, rng):
    example = pipeline.description["example"]
    if "records" in example:
        return [drawn(example["records"], rng) for _ in range(ROWS)]
    assert list(example["inputs"]) == ["lines"]
    return [{"lines": criteo_line(rng)} for _ in range(ROWS)]


def with_text_as(text, kind):
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(with_text_as(text, field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.large_list(with_text_as(text, kind.value_type))
    return text if kind == pa.string() else kind


def table_of(records, text=None):
    kind = pa.array(records).type
    return pa.Table.from_struct_array(pa.array(records, with_text_as(text, kind) if text else kind))


def chunked(records, text=None):
    """Each chunk has a dictionary of its own."""
    schema = table_of(records, text).schema
    return pa.Table.from_batches(
        [pa.RecordBatch.from_pylist(records[i : i + 11], schema) for i in range(0, len(records), 11)]
    )


LAYOUTS = {
    "plain": table_of,
    "sliced": lambda records: table_of(records[::-1] + records + records).slice(len(records), len(records)),
    "chunked": chunked,
    "dictionary": lambda records: chunked(records, pa.dictionary(pa.int16(), pa.string())),
    "view": lambda records: table_of(records, pa.string_view()),
    "polars": lambda records: pl.from_arrow(table_of(records)),
    "pandas": pd.DataFrame,
    "pandas from Arrow": lambda records: table_of(records).to_pandas(),
    "pandas on Arrow": lambda records: table_of(records).to_pandas(types_mapper=pd.ArrowDtype),
    "duckdb": lambda records: duckdb.from_arrow(table_of(records)),
}


def bits(outputs):
    def of(array):
        if isinstance(array, Ragged):
            return of(array.values), array.lengths.tolist()
        return array.dtype, array.shape, array.tolist() if array.dtype == object else array.tobytes()

    return {name: of(output) for name, output in outputs.items()}


@pytest.fixture(scope="module")
def client():
    with Server("--pipelines", SHIPPED) as server, Client(server.url) as connected:
        yield connected


@pytest.fixture(scope="module", params=sorted(SHIPPED.glob("*.json")), ids=lambda path: path.stem)
def pipeline(request):
    return tensord.load(request.param)


def test_run_equals_the_server(pipeline, client, rng):
    records = made_records(pipeline, rng)
    for size in (1, 7, ROWS):
        some = records[:size]
        expected = bits(client.pipeline(pipeline.name, some, version=pipeline.version))
        assert bits(pipeline.run(some)) == expected
        for name, layout in LAYOUTS.items():
            assert bits(pipeline.run(layout(some))) == expected, (name, size)
    for name in ("chunked", "pandas", "polars", "duckdb"):
        assert bits(client.pipeline(pipeline.name, LAYOUTS[name](records))) == expected, name


def test_transform_equals_the_server_at_any_batch_size(pipeline, client, rng, monkeypatch):
    records = made_records(pipeline, rng)
    if not pipeline.description["row_wise"]:
        with pytest.raises(tensord.TensordError, match="row_wise"):
            pipeline.transform(table_of(records))
        return
    expected = {name: output.tolist() for name, output in client.pipeline(pipeline.name, records).items()}
    for name, layout in LAYOUTS.items():
        for size in (int(rng.integers(5, 30)), ROWS):
            monkeypatch.setattr(engine, "BATCH_ROWS", size)
            np.testing.assert_equal(pipeline.transform(layout(records)).to_pydict(), expected, f"{name} by {size}")
