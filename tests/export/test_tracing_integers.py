"""Integers by zero, past a narrow dtype, and between crossed bounds. The reference is the library, a row at a time."""

import numpy as np
import pandas as pd
import pytest

from tests.support.export import exported

TIMES = pd.to_datetime(["2025-01-02 00:00", "2025-07-01 23:00", "2024-12-20 05:00", "2025-03-04 00:00"])
SAMPLE = pd.DataFrame({"a": [1, 2, 9], "b": [2, 5, 1], "at": pd.to_datetime(["2025-07-01 01:00"] * 3)})
LATER = pd.DataFrame({"a": [0, -7, 5, 2**53 + 1], "b": [0, 0, 0, 10], "at": TIMES})


@pytest.mark.parametrize(
    "function",
    [
        lambda d: d.a // d.b,
        lambda d: (d.a % d.b).fillna(-1),
        lambda d: 10 % d.b,
        lambda d: d.a.isin([0.0, 5.5, True]),
        lambda d: (d.a / 2).clip(d.b + 3, d.a / 2 + 1),
        lambda d: d.b.clip(2, d.a),
        lambda d: np.fmod(d.a, d.b),
        lambda d: d.a.floordiv(d.b),
        lambda d: d.a.to_numpy() // d.b.to_numpy(),
        lambda d: d.a.astype("Int64") // d.b,
        lambda d: d.b // d["at"].dt.hour,
        lambda d: d["at"].dt.day.to_numpy() // d["at"].dt.hour.to_numpy(),
        lambda d: d["at"].dt.isocalendar().week - 10,
        lambda d: d["at"].dt.hour * d["at"].dt.year * 100_000,
        lambda d: d["at"].dt.year.apply(lambda year: year * 10**7),
    ],
)
def test_each_row_gets_the_librarys_value(function):
    got = exported(function, SAMPLE).run(LATER)["features"]
    with np.errstate(all="ignore"):
        wanted = [np.asarray(function(LATER.iloc[[i]]), float).item() for i in range(len(LATER))]
    np.testing.assert_array_equal(got.ravel(), wanted)
