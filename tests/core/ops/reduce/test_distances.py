"""Distances against SciPy, at sizes that end in each width of vector."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tests.support.features import send
from tests.support.formats import run_op


@pytest.mark.parametrize("metric", ["sqeuclidean", "cityblock"])
@pytest.mark.parametrize(("rows", "depth", "count"), [(5, 3, 63), (9, 300, 131), (1, 1, 1), (0, 2, 3), (2, 0, 3)])
def test_points_far_from_the_origin(server, rng, metric, rows, depth, count):
    x, points = rng.normal(1e8, size=(rows, depth)), rng.normal(1e8, size=(depth, count))
    got = run_op(server, "Distances", {"x": x, "points": points}, {"metric": metric})
    np.testing.assert_allclose(got, cdist(x, points.T, metric), 1e-13, strict=True)


def test_sizes_must_agree(server):
    send(server, "Distances", [[[1.0, 2.0]], [[1.0]]], {}).refused(422, mentions="axis 0 of points must have size 2")
