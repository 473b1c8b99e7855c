"""AsString's floats and bools against NumPy."""

import numpy as np
import pytest

from tests.support.formats import SAFETENSORS, run_op, to_safetensors


def written(server, x):
    reply = server.post("/v1/ops/AsString", to_safetensors({"x": x}), SAFETENSORS, accept="application/json")
    return reply.ok().json()["outputs"]["output"]["data"]


def test_every_float16(server):
    x = np.arange(2**16, dtype=np.uint16).view(np.float16)
    assert written(server, x) == [str(value) for value in x]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_floats(server, rng, dtype):
    kind = np.finfo(dtype)
    twos = np.ldexp(dtype(1), np.arange(kind.minexp - kind.nmant, kind.maxexp))
    edges = np.concatenate([(10.0 ** np.arange(-30, 30)).astype(dtype), twos])
    usual = (rng.normal(size=10_000) * 10.0 ** rng.integers(-6, 20, 10_000)).astype(dtype)
    special = np.array([0, -0.0, np.nan, np.inf, -np.inf, kind.max], dtype)
    anything = np.frombuffer(rng.bytes(80_000), dtype)
    x = np.concatenate([edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf), usual, special, anything])
    assert written(server, x) == [str(value) for value in x]


def test_bools(server):
    assert run_op(server, "AsString", {"x": np.array([[True], [False]])}).tolist() == [["True"], ["False"]]


@pytest.mark.parametrize(
    ("x", "want"), [([2.0, -1e3], ["2", "-1000"]), ([2, 0.5], ["2.0", "0.5"]), ([True], ["True"]), ([1e30], ["1e+30"])]
)
def test_bare_numbers_are_integers_if_all_are_whole(server, x, want):
    assert server.post("/v1/ops/AsString", {"inputs": {"x": x}}).ok().json()["outputs"]["output"]["data"] == want
