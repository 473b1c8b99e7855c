"""SplineBasis, bit for bit against SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy.interpolate import BSpline
from sklearn.preprocessing import SplineTransformer

from tests.support.features import send
from tests.support.formats import run_op
from tests.support.releases import since_sklearn_1_8
from tests.support.tensors import Ragged, assert_same


def reference(x, knots, degree):
    return BSpline.construct_fast(knots, np.eye(len(knots) - degree - 1), degree)(x)


@pytest.mark.parametrize("degree", [0, 1, 2, 3, 7])
def test_equals_scipy(server, rng, degree):
    for extra in 0, 1, 6, 40:
        count = 2 * degree + 2 + extra
        for knots in np.sort(rng.normal(size=count)), np.sort(rng.choice(rng.normal(size=4), count)):
            extremes = [np.nan, np.inf, -np.inf, 1e308, -1e308, 1e154, 1e103, -0.0]
            x = np.concatenate([knots, np.nextafter(knots, 9), np.nextafter(knots, -9), rng.normal(0, 2, 99), extremes])
            got = run_op(server, "SplineBasis", {"x": x, "knots": knots}, {"degree": degree})
            assert_same(got, reference(x, knots, degree))


@pytest.mark.parametrize("extrapolation", ["continue", since_sklearn_1_8("periodic")])
@pytest.mark.parametrize(("degree", "n_knots"), [(1, 2), (3, 4), (3, 9)])
def test_columns_have_their_own_knots(server, rng, extrapolation, degree, n_knots):
    sample = rng.normal(size=(30, 3)) * [1, 100, 0]
    fitted = SplineTransformer(n_knots, degree, extrapolation=extrapolation).fit(sample)
    x = np.concatenate([sample, rng.normal(0, 300, (50, 3))])
    inputs = {"x": x, "knots": np.stack([spline.t for spline in fitted.bsplines_])}
    got = run_op(server, "SplineBasis", inputs, {"degree": degree, "periodic": extrapolation == "periodic"})
    assert_same(got, fitted.transform(x).reshape(len(x), 3, -1))


def test_takes_ragged_integers(server):
    x, knots = Ragged(np.arange(5), np.array([2, 0, 3])), np.arange(-3.0, 8)
    got = run_op(server, "SplineBasis", {"x": x, "knots": knots})
    assert_same(got, Ragged(reference(x.rows, knots, 3), x.lengths))


@pytest.mark.parametrize(
    ("inputs", "args", "message"),
    [
        ([[1], [1, 2, 3]], {"degree": 1}, "there are 3 knots, but this basis of degree 1 needs 4"),
        ([[1], [1, 2, 3, 4, 5, 6]], {"degree": 2, "periodic": True}, "needs 7"),
        ([[1], [1, 3, 2]], {"degree": 0}, "row 2: knots"),
        ([[1], [1.5, None]], {"degree": 0}, "NaN cannot be a knot"),
        ([[[1, 2, 3]], [[1, 2], [1, 2]]], {"degree": 0}, "knots has 2 rows"),
        ([1, [[1, 2]]], {"degree": 0}, "knots has 1 rows"),
    ],
)
def test_refusals(server, inputs, args, message):
    send(server, "SplineBasis", inputs, args).refused(422, mentions=message)
