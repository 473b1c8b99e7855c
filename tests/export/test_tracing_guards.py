"""Tests of a batch that only spare work, and results whose labels are no names."""

import numpy as np
import pandas as pd
import pytest
import tensord

from tests.support.export import check, exported

TAME = pd.DataFrame({"a": [1.0, np.nan, 3.0], "b": [0.5, 2.0, -1.0]})
HOSTILE = pd.DataFrame({"a": [np.nan, -0.0, np.inf, 7.0], "b": [np.nan, -1e300, 0.0, 4.0]})


def guarded(df):
    df = df.copy()
    for column in df.columns:
        if df[column].isna().any():
            df[column] = df[column].fillna(-2.0)
    if (df.b < 0).sum() > 0:
        df.loc[df.b < 0, "a"] = 0.0
    return df


def fills_another(df):
    if df.a.isna().any():
        df["b"] = df["b"].fillna(0)
    return df


def does_more(df):
    if df.a.isna().any():
        df.a = df.a.fillna(0) + 1
    return df


def test_a_guard_that_only_spares_work_is_followed():
    check(guarded, TAME, HOSTILE)


@pytest.mark.parametrize("function", [fills_another, does_more])
def test_a_guard_that_changes_other_rows_is_refused(function):
    with pytest.raises(tensord.ExportError, match="any down a column"):
        exported(function, TAME)


def test_outputs_keep_their_labels():
    pipeline = exported(lambda df: {"Sci-Fi": df.a + 1, "Sci_Fi": df.b + 2, "1 it's": df.b * 2}, TAME)
    outputs = pipeline.run(HOSTILE)
    assert list(outputs) == ["Sci-Fi", "Sci_Fi", "1 it's"]
    np.testing.assert_array_equal(outputs["Sci-Fi"], HOSTILE.a + 1)
    np.testing.assert_array_equal(outputs["Sci_Fi"], HOSTILE.b + 2)


def test_a_real_array_is_indexed_and_a_real_list_repeated():
    rates, key = np.array([0.5, 2.0, 8.0]), "b"

    def function(df):
        df = df.copy()
        df["rate"] = rates[(df[key] > 0).astype(int) - (df.a > 5).astype(int) * 2]
        df["flat"] = [1.5] * len(df)
        return df

    check(function, TAME, HOSTILE)
