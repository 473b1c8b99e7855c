"""The writer copies the text of repeated values and rows."""

import numpy as np
import pytest

from tests.support.formats import NPY, to_npy


@pytest.mark.parametrize("dtype", ["int32", "int64", "float32", "float64", "bool", "U2"])
@pytest.mark.parametrize("shape", [(40, 700), (900, 3, 7), (50, 60, 1), (30, 5, 1, 1), (3000, 1)])
def test_runs_and_repeated_rows(server, rng, dtype, shape):
    runs = np.repeat(rng.integers(-3, 4, np.prod(shape)), rng.integers(1, 9, np.prod(shape)))[: np.prod(shape)]
    x = runs.reshape(shape)[np.sort(rng.integers(0, shape[0], shape[0]))].astype(dtype)
    axes = ",".join(map(str, range(x.ndim)))
    reply = server.post(f"/v1/ops/Transpose?axes={axes}", to_npy(x), NPY, "application/json")
    assert reply.ok().json()["outputs"]["output"]["data"] == x.tolist()
