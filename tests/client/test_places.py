"""The client follows a pipeline's `from`, and leaves gaps to the server."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from tensord import Client, TensordError

from tests.support.metrics import scrape
from tests.support.pipelines import write_pipeline
from tests.support.server import Server

INPUTS = {
    "age": {"dtype": "int32", "shape": [-1], "from": "/user/age", "missing": ["?", -1], "default": 30},
    "gain": {"dtype": "float32", "shape": [-1], "from": "/gain~1loss", "default": 0.5},
    "ids": {"dtype": "int64", "ragged": True, "from": "/events/*/id", "default": [], "item_default": 9},
    "name": {"dtype": "string", "shape": [-1], "default": ""},
}


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = write_pipeline(tmp_path_factory.mktemp("pipelines"), inputs=INPUTS, steps=[], outputs=list(INPUTS))
    with Server("--pipelines", folder) as server:
        yield server


@pytest.fixture(scope="module")
def run(running):
    with Client(running.url) as client:
        yield lambda inputs: {name: output.tolist() for name, output in client.pipeline("p", inputs).items()}


def test_the_server_fills_and_counts_the_gaps(running, run):
    def counts():
        samples = scrape(running)[1]
        return np.array([samples.get(f'tensord_defaults_total{{pipeline="p",input="{n}"}}', 0) for n in INPUTS])

    before = counts()
    got = run({"age": [1, None, "?", -1], "gain": [np.inf, 2, 3, None], "ids": [[None, 1], None, [], [2]]})
    assert got == {"age": [1, 30, 30, 30], "gain": [np.inf, 2, 3, 0.5], "ids": [[9, 1], [], [], [2]], "name": [""] * 4}
    assert (counts() - before).tolist() == [3, 1, 2, 4]
    assert run({"age": np.array([1, np.nan])})["age"] == [1, 30]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_goes_by_from(run, frame):
    expected = {"age": [1, 30], "gain": [2, 3], "ids": [[], []], "name": ["", ""]}
    assert run(frame({"user.age": [1, -1], "gain/loss": [2, 3]})) == expected
    nested = {"user": [{"age": 1}, None], "gain/loss": [2, 3], "events": [[{"id": 4}, {"id": None}], []]}
    assert run(frame(nested)) == expected | {"ids": [[4, 9], []]}
    with pytest.raises(TensordError, match="read from /user/age"):
        run(frame({"age": [1]}))


def test_bytes_that_json_cannot_hold_still_go_beside_a_gap(run):
    assert run({"name": [b"\xff", None]})["name"] == [b"\xff", ""]


def test_floats_beside_a_gap_keep_their_bits(run, rng):
    bits = np.append(rng.integers(0x7F800000, size=2000), [0x80000000, 0x15AE43FD, 0x15AE43FE]).astype(np.uint32)
    got = run({"gain": [*bits.view(np.float32).tolist(), None]})["gain"][:-1]
    np.testing.assert_array_equal(np.float32(got).view(np.uint32), bits)
