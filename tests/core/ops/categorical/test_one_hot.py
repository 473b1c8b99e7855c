"""OneHot against NumPy."""

import numpy as np
import pytest

from tests.support.formats import run_op
from tests.support.tensors import DTYPES, assert_same, random_tensor


@pytest.mark.parametrize("dtype", DTYPES)
def test_one_hot(server, rng, dtype):
    ids, values = rng.integers(-6, 6, (3, 5)), random_tensor(rng, dtype, (2,))
    lit = (ids[..., None] == np.arange(4)) | (ids[..., None] == np.arange(-4, 0))
    for axis in (0, 1, -1):
        got = run_op(server, "OneHot", {"x": ids, "depth": np.array(4), "values": values}, {"axis": axis})
        assert_same(got, np.moveaxis(values[lit.astype(int)], -1, axis))
