"""PairwiseCoupling. The tests of export compare it with libsvm."""

import numpy as np
import pytest

from tests.support.features import send
from tests.support.formats import run_op


@pytest.mark.parametrize("classes", [1, 2, 3, 11])
def test_chances_that_agree_give_their_probabilities_back(server, rng, classes):
    shares = rng.dirichlet([5] * classes, 20)
    first, second = np.triu_indices(classes, 1)
    got = run_op(server, "PairwiseCoupling", {"x": shares[:, first] / (shares[:, first] + shares[:, second])})
    np.testing.assert_allclose(got, shares, atol=0.01, strict=True)
    np.testing.assert_allclose(got.sum(axis=1), 1, 1e-14)


@pytest.mark.parametrize(
    ("x", "message"),
    [([[0.5, 0.5]], "one for each pair of classes"), ([[0.5], [1.0]], "row 1"), ([[-0.5]], "not above 0 and below 1")],
)
def test_refusals(server, x, message):
    send(server, "PairwiseCoupling", [x], {}).refused(422, mentions=message)
