"""IsFinite against NumPy."""

import numpy as np
import pytest

from tests.support.formats import run_op
from tests.support.tensors import assert_same


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_the_ends_of_each_dtype(server, dtype):
    limits = np.finfo(dtype)
    x = np.array([0, np.nan, np.inf, -np.inf, limits.max, limits.min, limits.smallest_subnormal] * 19, dtype)
    assert_same(run_op(server, "IsFinite", {"x": x}), np.isfinite(x))
