"""QuantileTransformer and PowerTransformer, against scikit-learn."""

import numpy as np
import pytest
from sklearn.preprocessing import PowerTransformer, QuantileTransformer

from tests.export.sparse_source import after_sparse
from tests.support.export import check

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def columns(rng, dtype="float64"):
    """Skewed, tied, constant, and with gaps."""
    gaps = np.where(rng.random(200) < 0.1, np.nan, rng.normal(size=200))
    return np.column_stack([rng.lognormal(size=200), rng.integers(-2, 3, 200), np.full(200, 7), gaps]).astype(dtype)


@pytest.mark.parametrize("distribution", ["uniform", "normal"])
@pytest.mark.parametrize(("n_quantiles", "dtype"), [(50, "float64"), (50, "float32"), (9, "float16"), (1, "float64")])
def test_quantiles(rng, distribution, n_quantiles, dtype):
    data = columns(rng, dtype)
    fitted = QuantileTransformer(n_quantiles=n_quantiles, output_distribution=distribution).fit(data[:100])
    check(fitted, data[:100], data, exact=distribution == "uniform")


def test_quantiles_of_a_column_that_had_only_gaps(rng):
    data = columns(rng)
    fitted = QuantileTransformer(n_quantiles=20).fit(data * [np.nan, 1, 1, 1])
    check(fitted, data)


@pytest.mark.parametrize(("distribution", "ignore_zeros"), [("normal", False), ("uniform", True)])
def test_sparse_quantiles(rng, distribution, ignore_zeros):
    data = (rng.random((200, 3)) - ignore_zeros / 2) * (rng.random((200, 3)) < 0.4)
    fitted = QuantileTransformer(n_quantiles=30, output_distribution=distribution, ignore_implicit_zeros=ignore_zeros)
    check(after_sparse(fitted).fit(data[:100]), data[:100], data, exact=distribution == "uniform")


@pytest.mark.parametrize("method", ["yeo-johnson", "box-cox"])
@pytest.mark.parametrize(
    ("standardize", "fitted_in", "dtype"),
    [(True, "float64", "float64"), (False, "float32", "float32"), (True, "float64", "float32")],
)
def test_powers(rng, method, standardize, fitted_in, dtype):
    data = np.abs(columns(rng)[:, [0, 1, 3]]) + 0.5 if method == "box-cox" else columns(rng)
    fitted = PowerTransformer(method, standardize=standardize).fit(data[:100].astype(fitted_in))
    check(fitted, data[:100].astype(dtype), data.astype(dtype), exact=False)


@pytest.mark.parametrize(("method", "extreme"), [("yeo-johnson", -9.0), ("box-cox", 1210.0)])
def test_powers_with_formulas_of_their_own(rng, method, extreme):
    """At 1210, expm1 overflows for a power of 100, though the result does not."""
    sample = rng.lognormal(size=(50, 4))
    fitted = PowerTransformer(method, standardize=False).fit(sample)
    fitted.lambdas_ = np.array([0.0, 2.0, 100.0, -3.0])
    check(fitted, sample, np.vstack([sample, np.full(4, extreme)]), exact=False)
