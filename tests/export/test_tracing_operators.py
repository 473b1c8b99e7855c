"""Calls that become one operator each. The reference is the library, a row at a time."""

import re
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from tensord import ExportError, TensordError, ops

from tests.support.export import exported

pytestmark = pytest.mark.filterwarnings("ignore")


def check_rows(function, data):
    """The first two rows are the sample."""
    got = exported(lambda d: {"y": function(d)}, data[:2]).run(data)["y"]
    wanted = [np.asarray(function(data.iloc[[i]])).tolist()[0] for i in range(len(data))]
    assert got.tolist() == wanted


INTEGERS = pd.DataFrame(
    {
        "a": [6, 9, -7, 2**62 + 1, 0, -(2**63)],
        "b": [3, 1, 70, -1, 64, 63],
        "at": pd.to_datetime([f"2025-01-02 {hour}:00" for hour in (1, 2, 23, 0, 12, 7)]),
    }
)


@pytest.mark.parametrize(
    "function",
    [
        lambda d: (d.a & d.b) | (5 ^ ~d.a),
        lambda d: d.a.to_numpy() << d.b.to_numpy(),
        lambda d: d.a.to_numpy() >> d.b.to_numpy(),
        lambda d: 1 << d.b.to_numpy().astype("uint8"),
        lambda d: np.right_shift(d.a, 2) & 0xFF,
        lambda d: d["at"].dt.hour ^ d.a,
        lambda d: d.a & (d.b > 2),
        lambda d: (d.a.astype("Int64").where(d.b > 0) | 1).fillna(-5),
        lambda d: d.a.apply(lambda a: (a >> 3) ^ ((a & 0xFF) << 50)),
    ],
)
def test_bits(function):
    check_rows(function, INTEGERS)


def test_a_python_integer_does_not_lose_bits():
    pipeline = exported(lambda d: d.a.apply(lambda a: a << 1), INTEGERS[:2])
    with pytest.raises(TensordError, match="64 bits"):
        pipeline.run(INTEGERS)


FLOATS = pd.DataFrame({"x": [1.5, 2.0, 0.1, -0.0, 1e16, 1234567.0, 1e-5, np.inf, np.nan]})


@pytest.mark.parametrize(
    "function",
    [
        lambda d: d.x.astype(str).fillna("gap"),
        lambda d: d.x.astype("string").fillna("gap"),
        lambda d: d.x.to_numpy().astype(str),
        lambda d: (d.x > 1).astype(str),
        pytest.param(
            lambda d: d.x.astype("float32").astype(str).fillna("gap"),
            marks=pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.3.0", reason="prints otherwise"),
        ),
    ],
)
def test_numbers_as_text(function):
    check_rows(function, FLOATS)


@pytest.mark.parametrize("function", [lambda d: np.exp(d.x).astype(str), lambda d: d.x.to_numpy().astype("U3")])
def test_text_that_could_differ_is_refused(function):
    with pytest.raises(ExportError, match=r"last bits|U3"):
        exported(function, FLOATS[:2])


TIMES = [
    "2025-03-09 06:59:59.5",
    "2024-12-30 00:00:00.0",
    "1969-12-31 23:59:59.999999999",
    "2100-07-01 12:00:00.0",
    None,
]


@pytest.mark.parametrize("zone", [None, "UTC", "America/New_York"])
@pytest.mark.parametrize("layout", ["%Y-%m-%d %H:%M:%S", "%G-W%V %a %b %j %I%p.%f [%z|%Z] %%z"])
def test_strftime(layout, zone):
    def written(d):
        times = d.t.dt.tz_localize("UTC").dt.tz_convert(ZoneInfo(zone)) if zone else d.t
        return times.dt.strftime(layout).fillna("never")

    check_rows(written, pd.DataFrame({"t": pd.to_datetime(TIMES)}))


TEXTS = ["ab-12", "c", "", "é😀x-٣", "-7\n", "Q-", None]
TEXT_DTYPES = [object, "string[python]", "string[pyarrow]", pd.ArrowDtype(pa.string())]


@pytest.mark.parametrize("dtype", TEXT_DTYPES, ids=repr)
@pytest.mark.parametrize(
    "function",
    [
        lambda s: s.extract(r"(?P<word>[a-z]*)-(?P<number>\d+)?"),
        lambda s: s.extract(r"(?P<end>\d)$", expand=False),
        lambda s: s[1:-1] + s[-2:] + s[:40] + s[::-1],
    ],
)
def test_parts_of_text(function, dtype):
    if pd.Series(["ab"], dtype=dtype).str[::-1][0] != "ba":
        pytest.skip("this pandas cannot reverse such text, so the proof refuses the export")
    check_rows(lambda d: function(d.s.str).fillna("gap"), pd.DataFrame({"s": pd.Series(TEXTS, dtype=dtype)}))


@pytest.mark.parametrize(
    "function", [lambda s: s[1], lambda s: s[-1], lambda s: s[-3], lambda s: s.extract("(q)|(-.)", flags=re.IGNORECASE)]
)
def test_parts_that_may_be_absent(function):
    check_rows(lambda d: function(d.s.str).fillna("gap"), pd.DataFrame({"s": TEXTS}))


def test_operators_with_several_outputs():
    def function(d):
        best, places = ops.TopK(ops.Softmax(d[["a", "b"]].to_numpy()), 1)
        digits, found = ops.RegexExtract(d.s, pattern=r"\d+")
        sums, keys, ids = ops.SequenceGroupPool(d.v, d.k, mode="sum")
        shares = d.v / ops.SequenceGather(sums, ids)
        return {
            "best": best > 0.8,
            "places": places + 1,
            "digits": digits,
            "absent": ~found,
            "keys": keys,
            "shares": shares,
        }

    data = pd.DataFrame(
        {
            "a": [1.0, 5.0],
            "b": [2.0, 0.0],
            "s": ["x12", "y"],
            "v": [[1.0, 2.0, 3.0], [4.0]],
            "k": [["p", "q", "p"], ["r"]],
        }
    )
    wanted = {
        "best": [[False], [True]],
        "places": [[2], [1]],
        "digits": ["12", ""],
        "absent": [False, True],
        "keys": [["p", "q"], ["r"]],
        "shares": [[0.25, 1, 0.75], [1]],
    }
    for outputs in (function(data), exported(function, data).run(data)):
        assert {name: x.tolist() for name, x in outputs.items()} == wanted
