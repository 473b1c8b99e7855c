"""A call after per-value Python sees what the function gave, as it does in pandas."""

import numpy as np
import pandas as pd
import pytest

from tests.support.export import check

SAMPLE = pd.DataFrame({"at": ["01:10 2019-03-22", "13:15 2019-06-01"], "n": [1, 2]})
OTHERS = pd.DataFrame({"at": ["23:59 2020-02-29", "0:0 1999-12-31", "7:05 2031-01-01"], "n": [3, 4, 5]})
CLOCKS = {
    "apply": lambda d: d["at"].apply(lambda x: x.split(" ")[0]),
    "map": lambda d: d["at"].map(lambda x: x.split(" ")[0], na_action="ignore"),
    "rows": lambda d: d.apply(lambda row: row["at"].split()[0], axis=1),
    "expand": lambda d: d.apply(lambda row: (row.n, row["at"].split()[0]), axis=1, result_type="expand")[1],
    "comprehension": lambda d: pd.Series([x.split()[0] for x in d["at"]], d.index),
    "vectorize": lambda d: pd.Series(np.vectorize(lambda x: x.split()[0])(d["at"]), d.index),
}


@pytest.mark.parametrize("way", CLOCKS)
def test_the_result_splits_into_as_many_columns(way):
    clock = CLOCKS[way]

    def features(d):
        d = d.copy()
        d[["h", "m"]] = clock(d).str.split(":", expand=True).astype(int)
        return d[["h", "m"]]

    check(features, SAMPLE, OTHERS)


def test_the_result_is_read_as_a_date():
    check(lambda d: {"y": pd.to_datetime(d["at"].apply(lambda x: x[-10:])).dt.day_of_year.astype(int)}, SAMPLE, OTHERS)
