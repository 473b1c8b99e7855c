"""The transcendental functions against mpmath, where their methods are weakest, and where the answer is exact."""

import runpy

import numpy as np
import pytest
from mpmath import mp

from tests.support.elementwise import run
from tests.support.program import ROOT
from tests.support.tensors import assert_same

COUNT = 200


def sizes(rng, least, greatest):
    """Spread evenly over the powers of two."""
    return 2 ** rng.uniform(least, greatest, COUNT)


def signed(rng, values):
    return values * rng.choice([-1, 1], len(values))


def around(rng, centres):
    """From an ulp away to a hundredth."""
    return rng.choice(centres, COUNT) * (1 + signed(rng, sizes(rng, -53, -7)))


def exponents(rng):
    table_edges = (np.arange(-40, 40) + 0.5) * np.log(2) / 16
    return [signed(rng, sizes(rng, -70, 0)), around(rng, table_edges), rng.uniform(-708, 709.7, COUNT)]


def positives(rng):
    return [around(rng, [1]), around(rng, np.arange(45, 96) / 64), sizes(rng, -1074, -1020), sizes(rng, -1022, 1023.9)]


def angles(rng):
    right_angles = [float(mp.pi / 2 * int(n)) for n in sizes(rng, 0, 24)]
    nearest_to_a_right_angle = np.ldexp(6381956970095103.0, 797)  # of all doubles
    table_edges = (np.arange(64) + 0.5) * np.pi / 16
    huge = signed(rng, sizes(rng, 19, 1023.9))
    return [right_angles, [nearest_to_a_right_angle], around(rng, table_edges), huge, sizes(rng, -60, 20)]


def legs(rng):
    return [signed(rng, 1 - sizes(rng, -53, -1)), signed(rng, sizes(rng, -60, 0)), rng.uniform(-1, 1, COUNT)]


def slopes(rng):
    table_edges = (np.arange(16) + 0.5) / 16
    return [around(rng, table_edges), 1 / around(rng, table_edges), signed(rng, sizes(rng, -120, 120))]


UNARY = {
    "Exp": (mp.exp, exponents),
    "Expm1": (mp.expm1, exponents),
    "Tanh": (mp.tanh, lambda rng: [*(part / 2 for part in exponents(rng)), rng.uniform(0, 21, COUNT)]),
    "Log": (mp.log, positives),
    "Log2": (lambda x: mp.log(x, 2), positives),
    "Log10": (mp.log10, positives),
    "Log1p": (mp.log1p, lambda rng: [*positives(rng), signed(rng, sizes(rng, -60, 0)), sizes(rng, -53, -1) - 1]),
    "Sin": (mp.sin, angles),
    "Cos": (mp.cos, angles),
    "Tan": (mp.tan, angles),
    "Asin": (mp.asin, legs),
    "Acos": (mp.acos, legs),
    "Atan": (mp.atan, slopes),
}


@pytest.fixture(autouse=True)
def precision():
    with mp.workprec(120):
        yield


def ulps_off(got, reference, *operands):
    truths = [reference(*map(mp.mpf, row)) for row in zip(*(operand.tolist() for operand in operands), strict=True)]
    ulps = [mp.ldexp(1, max(mp.frexp(truth)[1] - 53, -1074)) for truth in truths]
    return np.array(
        [float(abs(value - truth) / ulp) for value, truth, ulp in zip(got.tolist(), truths, ulps, strict=True)]
    )


def assert_nearly_rounded(got, reference, *operands):
    errors = ulps_off(got, reference, *operands)
    assert errors.max() < 0.55, [operand[errors.argmax()] for operand in operands]
    assert np.mean(errors > 0.5) < 0.01


@pytest.mark.parametrize("op", UNARY)
def test_unary(server, rng, op):
    reference, operands = UNARY[op]
    x = np.concatenate(operands(rng))
    assert_nearly_rounded(run(server, op, x=x), reference, x)


def test_erf(server, rng):
    x = signed(
        rng,
        np.concatenate([sizes(rng, -1074, 0), around(rng, [1, 6]), rng.uniform(0, 1, COUNT), rng.uniform(1, 7, COUNT)]),
    )
    assert ulps_off(run(server, "Erf", x=x), mp.erf, x).max() < 2


def quantile(p):
    if 0.25 < p < 0.75:
        return mp.sqrt(2) * mp.erfinv(2 * p - 1)
    if p > 0.5:
        return -quantile(1 - p)
    return mp.findroot(lambda x: mp.log(mp.ncdf(x) / p), -mp.sqrt(-2 * mp.log(2 * p)))


def test_ndtri(server, rng):
    seams = around(rng, [1 / 16, 0.5, 15 / 16, np.exp(-((49 / 8) ** 2))])
    p = np.concatenate([seams, rng.random(COUNT), sizes(rng, -1074, -50), 1 - sizes(rng, -53, -2), [5e-324]])
    assert ulps_off(run(server, "Ndtri", x=p), quantile, p).max() < 10


def test_atan2_at_every_scale(server, rng):
    slope = np.concatenate(slopes(rng))
    x = signed(rng, 2 ** rng.uniform(-950, 900, len(slope)))
    extremes = [
        np.concatenate([sizes(rng, -1074, -1000), sizes(rng, 1000, 1023.9), sizes(rng, -1074, 1023)]) for _ in "yx"
    ]
    y, x = np.concatenate([slope * x, extremes[0]]), np.concatenate([x, signed(rng, extremes[1])])
    assert_nearly_rounded(run(server, "Atan2", x0=y, x1=x), mp.atan2, y, x)


def test_pow_where_the_exponent_magnifies_the_logarithms_error(server, rng):
    x = np.concatenate([*positives(rng), around(rng, [1 + 1 / 32])])
    x = x[x != 1]
    y = signed(rng, rng.uniform(500, 708, len(x))) / np.log(x)
    assert_nearly_rounded(run(server, "Pow", x0=x, x1=y), mp.power, x, y)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_exact_answers_are_exact(server, dtype):
    info = np.finfo(dtype)
    k = np.arange(info.minexp - info.nmant, info.maxexp)
    twos = np.ldexp(np.ones(1, dtype), k)
    assert_same(run(server, "Log2", x=twos), k.astype(dtype))
    assert_same(run(server, "Pow", x0=np.array(2, dtype), x1=k.astype(dtype)), twos)

    tens = np.array([float(10**n) for n in range(23 if dtype == "float64" else 11)], dtype)
    assert_same(run(server, "Log10", x=tens), np.arange(len(tens), dtype=dtype))

    rows = [(base, n, base**n) for base in range(-99, 100) for n in range(34) if abs(base) ** n < 2 ** (info.nmant + 1)]
    bases, counts, powers = np.array(rows, dtype).T.copy()
    assert_same(run(server, "Pow", x0=bases, x1=counts), powers)

    for op, x, answer in ("Exp", 0, 1), ("Log", 1, 0), ("Cos", 0, 1), ("Acos", 1, 0), ("Sigmoid", 0, 0.5):
        assert_same(run(server, op, x=np.array([x], dtype)), np.array([answer], dtype))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_squares_roots_and_inverses_round_as_arithmetic_does(server, rng, dtype):
    x = rng.uniform(0.01, 100, 20000).astype(dtype)
    for exponent, expected in (2, x * x), (0.5, np.sqrt(x)), (-1, 1 / x), (1, x):
        assert_same(run(server, "Pow", x0=x, x1=np.array(exponent, dtype)), expected)


def test_the_constants_are_what_their_script_derives():
    script = runpy.run_path(ROOT / "scripts/math_constants.py")
    assert script["HEADER"].read_text() == script["header"](), "run scripts/math_constants.py"
