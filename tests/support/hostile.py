"""Compares an export with its library on odd rows, each alone, so that one that is refused hides no other."""

import warnings

import numpy as np
import pandas as pd
import pytest
import tensord

from tests.support.export import exported, features

ODD_NUMBERS = [0.0, -1.0, 0.5, 2.0, 1e6, np.nan, np.inf]
ODD_TEXTS = ["never seen", "", "nan", np.nan]


def odd_rows(sample):
    for label, dtype in sample.dtypes.items():
        for value in {"f": ODD_NUMBERS, "i": [0, -3, 1000], "M": []}.get(dtype.kind, ODD_TEXTS):
            yield sample.head(1).assign(**{label: pd.Series([value], dtype=dtype)})


def check_on_odd_rows(fitted, sample):
    pipeline = exported(fitted, sample)
    for rows in [sample, *odd_rows(sample)]:
        try:
            with warnings.catch_warnings(action="ignore"):
                want = getattr(fitted, "transform", fitted)(rows.copy())
        except (ValueError, TypeError):
            with pytest.raises(tensord.TensordError):
                features(pipeline, rows)
            continue
        want = want.toarray() if hasattr(want, "toarray") else np.asarray(want)
        got = features(pipeline, rows)
        if got.dtype == object:
            assert got.tolist() == want.tolist()
        else:
            np.testing.assert_allclose(got, want.astype(float), 1e-10, 1e-10, err_msg=str(rows))
