"""ParseNumber's invalid_value."""

import numpy as np
import pytest

from tests.support.formats import run_op

TEXTS = np.array(["n/a", "1,5", " -7 ", "1.5", "3000000000", " ", ""])


@pytest.mark.parametrize(
    ("dtype", "want"),
    [("int32", [-1, -1, -7, -1, -1]), ("int64", [-1, -1, -7, -1, 3 * 10**9]), ("float32", [-1, -1, -7, 1.5, 3e9])],
)
def test_it_stands_for_bad_text_and_for_empty_text_with_no_default(server, dtype, want):
    args = {"dtype": dtype, "invalid_value": -1}
    assert run_op(server, "ParseNumber", {"x": TEXTS}, args).tolist() == [*want, -1, -1]
    assert run_op(server, "ParseNumber", {"x": TEXTS}, args | {"default_value": 0}).tolist() == [*want, 0, 0]
