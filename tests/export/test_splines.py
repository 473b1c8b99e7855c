"""SplineTransformer, bit for bit against scikit-learn."""

import numpy as np
import pytest
from sklearn.preprocessing import SplineTransformer

from tests.support.export import check

EXTRAPOLATIONS = ["error", "constant", "linear", "continue", "periodic"]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def sample_and_data(rng, extrapolation, dtype="float64"):
    sample = (rng.normal(size=(40, 3)) * [3, 50, 9]).astype(dtype)
    return sample, sample if extrapolation == "error" else np.vstack([sample, sample * 3])


@pytest.mark.parametrize("extrapolation", EXTRAPOLATIONS)
@pytest.mark.parametrize(
    ("options", "dtype"),
    [
        ({}, "float64"),
        ({"include_bias": False, "order": "F"}, "float32"),
        ({"degree": 1}, "float64"),
        ({"degree": 2, "knots": "quantile"}, "int64"),
        ({"sparse_output": True, "include_bias": False}, "float64"),
        ({"sparse_output": True, "degree": 4}, "float32"),
    ],
)
def test_options(rng, extrapolation, options, dtype):
    sample, data = sample_and_data(rng, extrapolation, dtype)
    check(SplineTransformer(extrapolation=extrapolation, **options).fit(sample), sample, data)


@pytest.mark.parametrize("extrapolation", EXTRAPOLATIONS)
def test_degree_zero(rng, extrapolation):
    sample, data = sample_and_data(rng, extrapolation)
    if extrapolation == "constant":
        data = np.minimum(data, sample.max(axis=0))  # the library raises above the knots
    check(SplineTransformer(6, 0, extrapolation=extrapolation).fit(sample), sample, data)


@pytest.mark.parametrize("extrapolation", EXTRAPOLATIONS)
@pytest.mark.parametrize("sparse_output", [False, True])
def test_gaps_are_zeros(rng, extrapolation, sparse_output):
    if "handle_missing" not in SplineTransformer().get_params():
        pytest.skip("this scikit-learn has no handle_missing")
    sample, data = sample_and_data(rng, extrapolation)
    fitted = SplineTransformer(extrapolation=extrapolation, handle_missing="zeros", sparse_output=sparse_output)
    data = data.copy()
    data[::7, 0 if sparse_output else slice(None)] = np.nan
    check(fitted.fit(sample), sample, data)


@pytest.mark.parametrize("extrapolation", EXTRAPOLATIONS)
def test_repeated_knots(rng, extrapolation):
    sample = np.column_stack([rng.integers(3, size=40), np.full(40, 2.0)])
    data = sample if extrapolation == "error" else np.vstack([sample, sample * 3 - 2.5])
    check(SplineTransformer(6, knots="quantile", extrapolation=extrapolation).fit(sample), sample, data)
