"""Standardize against NumPy and scikit-learn."""

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from tests.support.features import random_split
from tests.support.formats import run_op
from tests.support.tensors import FLOATS, Ragged, assert_same


@pytest.mark.parametrize("columns", [1, 3, 70])
def test_standardize_equals_standard_scaler(server, rng, columns):
    x = rng.normal(5, 30, (50, columns))
    x[7, 0] = np.nan
    scaler = StandardScaler().fit(x)
    got = run_op(server, "Standardize", {"x": x, "mean": scaler.mean_, "scale": scaler.scale_})
    assert_same(got, scaler.transform(x))


@pytest.mark.parametrize("dtype", FLOATS)
def test_standardize_by_variance(server, rng, dtype):
    x = random_split(rng, rng.normal(size=(50, 5)).astype(dtype))
    mean, variance = np.array(0.3), np.array([0, *rng.random(4)])
    with np.errstate(over="ignore"):
        want = (x.rows - mean.astype(dtype)) / np.maximum(np.sqrt(variance.astype(dtype)), 1e-7)
    assert_same(run_op(server, "Standardize", {"x": x, "mean": mean, "variance": variance}), Ragged(want, x.lengths))
