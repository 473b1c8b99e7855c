"""Normalize against scikit-learn on sparse rows."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from tests.support.features import random_split
from tests.support.formats import SAFETENSORS, run_op
from tests.support.tensors import FLOATS, Ragged, assert_same


def normalized(x, norm):
    values = x.rows.astype(np.promote_types(x.rows.dtype, "float32"))
    columns = np.concatenate([np.arange(length) for length in x.lengths])
    matrix = csr_array((values, columns, np.cumsum([0, *x.lengths])))
    return normalize(matrix, norm=norm).data.astype(x.rows.dtype)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("norm", ["l2", "l1", "max"])
def test_equals_scikit_learn(isa_servers, rng, dtype, norm):
    dense = (rng.normal(size=(300, 23)) * 10 ** rng.uniform(-2, 2, (300, 23))).astype(dtype)
    dense[0], dense[1] = 0, np.finfo(dtype).tiny
    want = normalized(Ragged(dense.ravel(), np.full(300, 23)), norm).reshape(dense.shape)
    x = random_split(rng, rng.normal(size=15000).astype(dtype), batch=4)
    for server in isa_servers:
        assert_same(run_op(server, "Normalize", {"x": dense}, {"norm": norm}, SAFETENSORS), want)
        assert_same(run_op(server, "Normalize", {"x": x}, {"norm": norm}), Ragged(normalized(x, norm), x.lengths))


@pytest.mark.parametrize("norm", ["l2", "l1", "max"])
def test_a_nan_spoils_only_its_row(server, norm):
    x = np.array([[1, np.nan, 2], [0, -2, 0]])
    assert_same(run_op(server, "Normalize", {"x": x}, {"norm": norm}), np.array([[np.nan] * 3, [0, -1, 0]]))


@pytest.mark.parametrize("norm", ["l2", "l1"])
def test_a_row_has_the_same_bits_alone(server, rng, norm):
    x = rng.normal(size=(9, 5000)).astype("float32")
    x[2, 7], x[2, 4500], x[3, 0] = np.nan, -np.nan, np.inf
    together = run_op(server, "Normalize", {"x": x}, {"norm": norm}, SAFETENSORS)
    alone = [run_op(server, "Normalize", {"x": row[None]}, {"norm": norm}, SAFETENSORS) for row in x]
    assert together.tobytes() == np.concatenate(alone).tobytes()
