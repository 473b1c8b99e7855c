"""SplineTransformer, bit for bit against scikit-learn."""

import numpy as np
import pytest
from sklearn.preprocessing import SplineTransformer
from tensord import TensordError

from tests.support.export import check, exported
from tests.support.releases import since_sklearn_1_8

EXTRAPOLATIONS = ["error", "constant", "linear", "continue", "periodic"]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
needs_handle_missing = pytest.mark.skipif(
    "handle_missing" not in SplineTransformer().get_params(), reason="this scikit-learn has no handle_missing"
)


def sample_and_data(rng, extrapolation, dtype="float64"):
    sample = (rng.normal(size=(40, 3)) * [3, 50, 9]).astype(dtype)
    return sample, sample if extrapolation == "error" else np.vstack([sample, sample * 3])


@pytest.mark.parametrize(
    ("extrapolation", "options", "dtype"),
    [
        *((extrapolation, {}, "float64") for extrapolation in EXTRAPOLATIONS),
        ("linear", {"degree": 1}, "float64"),
        ("linear", {"degree": 2, "knots": "quantile"}, "int64"),
        ("linear", {"include_bias": False, "sparse_output": True}, "float64"),
        ("periodic", {"include_bias": False, "order": "F"}, "float32"),
        ("periodic", {"degree": 4, "sparse_output": True}, "float32"),
        ("constant", {"sparse_output": True}, "float32"),
    ],
)
def test_options(rng, extrapolation, options, dtype):
    sample, data = sample_and_data(rng, extrapolation, dtype)
    check(SplineTransformer(extrapolation=extrapolation, **options).fit(sample), sample, data)


@pytest.mark.parametrize("extrapolation", ["constant", "linear"])
def test_degree_zero(rng, extrapolation):
    sample, data = sample_and_data(rng, extrapolation)
    if extrapolation == "constant":
        data = np.minimum(data, sample.max(axis=0))  # the library raises above the knots
    check(SplineTransformer(6, 0, extrapolation=extrapolation).fit(sample), sample, data)


@needs_handle_missing
@pytest.mark.parametrize(
    ("extrapolation", "sparse_output"), [("error", False), ("constant", False), ("periodic", True)]
)
def test_gaps_are_zeros(rng, extrapolation, sparse_output):
    sample, data = sample_and_data(rng, extrapolation)
    fitted = SplineTransformer(extrapolation=extrapolation, handle_missing="zeros", sparse_output=sparse_output)
    data = data.copy()
    data[::7, 0 if sparse_output else slice(None)] = np.nan
    check(fitted.fit(sample), sample, data)


@pytest.mark.parametrize("extrapolation", ["constant", "linear", since_sklearn_1_8("periodic")])
def test_repeated_knots(rng, extrapolation):
    sample = np.column_stack([rng.integers(3, size=40), np.full(40, 2.0)])
    data = np.vstack([sample, sample * 3 - 2.5])
    check(SplineTransformer(6, knots="quantile", extrapolation=extrapolation).fit(sample), sample, data)


@pytest.mark.parametrize(
    ("options", "number", "message"),
    [
        ({"extrapolation": "error"}, 1e6, "beyond the knots"),
        ({"degree": 0}, 1e6, "above the knots"),
        pytest.param(
            {"extrapolation": "continue", "handle_missing": "zeros", "sparse_output": True},
            np.nan,
            "first column only",
            marks=needs_handle_missing,
        ),
    ],
)
def test_refused_numbers(rng, options, number, message):
    sample, _ = sample_and_data(rng, "error")
    pipeline = exported(SplineTransformer(**options).fit(sample), sample)
    with pytest.raises(TensordError, match=message):
        pipeline.run({"x": np.array([[0, number, 0]])})
