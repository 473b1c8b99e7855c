"""Equal and Where against NumPy."""

import numpy as np
import pytest

from tests.support.elementwise import pairs, run
from tests.support.tensors import DTYPES, assert_same, random_tensor

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("dtype", DTYPES)
def test_equal_and_where(server, rng, dtype):
    for a, b in pairs(rng, dtype):
        assert_same(run(server, "Equal", x0=a, x1=b), np.asarray(a == b))
        assert_same(run(server, "Equal", x0=a, x1=a), np.asarray(np.equal(a, a)))
        condition = random_tensor(rng, "bool", a.shape[-1:])
        assert_same(run(server, "Where", condition=condition, x0=a, x1=b), np.where(condition, a, b))


def test_equal_sees_each_byte_of_a_short_string(server):
    differing = [("a" * size, "a" * i + "b" + "a" * (size - i - 1)) for size in range(20) for i in range(size)]
    left, right = np.array(differing + [(word, word) for _, word in differing]).T
    assert_same(run(server, "Equal", x0=left, x1=right), left == right)


def test_comparing_long_strings_counts_as_work(server):
    body = {"inputs": {"x0": [["a" * 2000]] * 1500, "x1": ["a" * 2000] * 1500}}
    server.post("/v1/ops/Equal", body).refused(413)
