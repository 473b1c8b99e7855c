"""The transcendental functions against long double, which is wider than every dtype."""

import math

import numpy as np
import pytest
import scipy.special

from tests.support.elementwise import awkward_values, run
from tests.support.tensors import FLOATS, assert_same

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# Each operator's reference, its limit in ulps, and the function through which Python calls glibc's, if it claims that.
FUNCTIONS = {
    "Exp": (np.exp, 1, math.exp),
    "Expm1": (np.expm1, 1, math.expm1),
    "Log1p": (np.log1p, 1, math.log1p),
    "Log2": (np.log2, 1, math.log2),
    "Log10": (np.log10, 3, math.log10),
    "Sin": (np.sin, 1, math.sin),
    "Cos": (np.cos, 1, math.cos),
    "Tan": (np.tan, 1, math.tan),
    "Asin": (np.arcsin, 1, math.asin),
    "Acos": (np.arccos, 1, math.acos),
    "Atan": (np.arctan, 1, math.atan),
    "Tanh": (np.tanh, 3, None),
    "Sigmoid": (scipy.special.expit, 3, None),
    "Erf": (lambda x: scipy.special.erf(x.astype("float64")), 4, math.erf),  # SciPy's has no long double, and errs too
    "Atan2": (np.arctan2, 1, math.atan2),
    "Pow": (np.power, 1, math.pow),
}


def named(op, first, second):
    return {"x0": first, "x1": second} if op in ("Atan2", "Pow") else {"x": first}


def assert_within(got, truth, ulps):
    rounded = truth.astype(got.dtype)
    special = ~np.isfinite(rounded) | (truth == 0)
    assert_same(got[special], rounded[special])
    errors = np.abs(got - truth)[~special] / np.spacing(np.abs(rounded[~special]))
    assert errors.max() <= ulps


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("op", FUNCTIONS)
def test_within_the_stated_ulps_under_every_isa(isa_servers, rng, op, dtype):
    reference, ulps, _ = FUNCTIONS[op]
    x = np.concatenate([awkward_values(rng, dtype), rng.uniform(-750, 750, 2000).astype(dtype)])
    x[np.isnan(x)] = np.nan  # pow(1, NaN) is 1 only for a quiet one
    inputs = named(op, x, rng.permutation(x))
    first, second = (run(server, op, **inputs) for server in isa_servers)
    assert first.dtype == dtype
    assert first.tobytes() == second.tobytes()
    assert_within(first, reference(*(operand.astype(np.longdouble) for operand in inputs.values())), ulps)


@pytest.mark.parametrize("op", [op for op, (_, _, glibc) in FUNCTIONS.items() if glibc])
def test_float64_is_glibcs(server, rng, op):
    inputs = named(op, rng.random(2000), rng.normal(0, 3, 2000))
    assert_same(run(server, op, **inputs), np.vectorize(FUNCTIONS[op][2])(*inputs.values()))


def test_sigmoid_equals_scipy_in_float64(server, rng):
    x = np.concatenate([rng.normal(0, 5, 2000), rng.uniform(-709, 709, 2000)])
    assert_same(run(server, "Sigmoid", x=x), scipy.special.expit(x))


def test_ndtri_in_the_tails_and_near_a_half(server, rng):
    small = 10 ** rng.uniform(-17, -0.31, 5000)
    edges = [0, 1, 0.5, 0.25, 0.75, 5e-324, 1e-300, -0.0, -1e-9, 1.1, np.nan, np.inf]
    p = np.concatenate(
        [rng.random(20000), 10 ** rng.uniform(-324, 0, 20000), 1 - small, 0.5 + small, 0.5 - small, edges]
    )
    np.testing.assert_allclose(run(server, "Ndtri", x=p), scipy.special.ndtri(p), rtol=5e-15, atol=0)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_ndtri_of_narrow_floats(server, rng, dtype):
    p = awkward_values(rng, dtype)
    assert_within(run(server, "Ndtri", x=p), scipy.special.ndtri(p.astype("float64")), 0.501)
