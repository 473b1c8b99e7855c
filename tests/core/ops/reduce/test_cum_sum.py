"""CumSum against NumPy."""

import itertools

import numpy as np
import pytest

from tests.support.formats import SAFETENSORS, run_op
from tests.support.tensors import FLOATS, INTEGERS, assert_same, random_tensor

# Past a tile and a block of columns, each with a remainder.
LAYOUTS = [((2, 9000), 1), ((11, 5), -1), ((9, 1100), 0), ((2, 1500, 3), 1), ((3, 1), 1), ((2, 0), 1)]


@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS])
def test_cum_sum(server, rng, dtype):
    for (shape, axis), exclusive, reverse in itertools.product(LAYOUTS, [False, True], [False, True]):
        x = rng.normal(size=shape).astype(dtype) if dtype in FLOATS else random_tensor(rng, dtype, shape)
        if dtype in FLOATS and x.size:
            x.flat[[0, x.size // 3]] = -0.0, np.nan
        terms = np.moveaxis(x, axis, 0)[:: -1 if reverse else 1]
        sums = np.cumsum(terms, 0, np.float32 if dtype == "float16" else dtype).astype(dtype)
        if exclusive:
            sums = np.concatenate([np.zeros_like(sums[:1]), sums[:-1]])
        args = {"exclusive": exclusive, "reverse": reverse}
        got = run_op(server, "CumSum", {"x": x, "axis": np.array(axis)}, args, SAFETENSORS)
        assert_same(got, np.moveaxis(sums[:: -1 if reverse else 1], 0, axis))
