"""The transcendental functions against long double, which is wider than every dtype."""

import numpy as np
import pytest
import scipy.special

from tests.support.elementwise import awkward_values, run
from tests.support.tensors import FLOATS, assert_same

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# Each operator's reference, and its limit in ulps.
FUNCTIONS = {
    "Exp": (np.exp, 1),
    "Expm1": (np.expm1, 0.6),
    "Log": (np.log, 0.6),
    "Log1p": (np.log1p, 0.6),
    "Log2": (np.log2, 0.6),
    "Log10": (np.log10, 0.6),
    "Sin": (np.sin, 0.6),
    "Cos": (np.cos, 0.6),
    "Tan": (np.tan, 0.6),
    "Asin": (np.arcsin, 0.6),
    "Acos": (np.arccos, 0.6),
    "Atan": (np.arctan, 0.6),
    "Tanh": (np.tanh, 0.6),
    "Sigmoid": (scipy.special.expit, 3),
    "Erf": (lambda x: scipy.special.erf(x.astype("float64")), 4),  # SciPy's has no long double, and errs too
    "Atan2": (np.arctan2, 0.6),
    "Pow": (np.power, 1),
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
    reference, ulps = FUNCTIONS[op]
    x = np.concatenate([awkward_values(rng, dtype), rng.uniform(-750, 750, 2000).astype(dtype)])
    x[np.isnan(x)] = np.nan  # pow(1, NaN) is 1 only for a quiet one
    inputs = named(op, x, rng.permutation(x))
    first, *others = (run(server, op, **inputs) for server in isa_servers)
    assert first.dtype == dtype
    assert all(first.tobytes() == other.tobytes() for other in others)
    assert_within(first, reference(*(operand.astype(np.longdouble) for operand in inputs.values())), ulps)


def test_sigmoid_rounds_at_each_step_as_scipy_does(server, rng):
    x = np.concatenate([rng.normal(0, 5, 2000), rng.uniform(-709, 709, 2000)])
    assert_same(run(server, "Sigmoid", x=x), 1 / (1 + run(server, "Exp", x=-x)))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("op", ["Atan2", "Pow"])
def test_every_pair_of_special_operands(server, op, dtype):
    info = np.finfo(dtype)
    sizes = [0, info.smallest_subnormal, info.tiny, 0.5, 1, 1.5, 2, 3, 2.0**info.nmant + 1, info.max, np.inf]
    values = np.array([*sizes, *np.negative(sizes), np.nan], dtype)
    x0, x1 = (grid.ravel() for grid in np.meshgrid(values, values))
    reference, ulps = FUNCTIONS[op]
    assert_within(run(server, op, x0=x0, x1=x1), reference(x0.astype(np.longdouble), x1.astype(np.longdouble)), ulps)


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
