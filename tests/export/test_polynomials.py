"""PolynomialFeatures, bit for bit against scikit-learn."""

import numpy as np
import pytest
import tensord
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from tests.export.sparse_source import after_sparse
from tests.support.export import check

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("pipeline_of", [make_pipeline, after_sparse])
@pytest.mark.parametrize(
    ("options", "dtype"),
    [
        ({}, "int64"),
        ({"degree": 0}, "float64"),
        ({"degree": 3}, "float64"),
        ({"degree": 4, "include_bias": False, "order": "F"}, "float32"),
        ({"degree": (2, 3), "interaction_only": True}, "float32"),
        ({"degree": (3, 6), "interaction_only": True, "include_bias": False}, "float64"),
    ],
)
def test_options(rng, pipeline_of, options, dtype):
    data = (rng.normal(0, 9, (60, 4)) * (rng.random((60, 4)) < 0.7)).astype(dtype)
    check(pipeline_of(PolynomialFeatures(**options)).fit(data), data[:30], data)


@pytest.mark.parametrize("pipeline_of", [make_pipeline, after_sparse])
@pytest.mark.parametrize("degree", [3, 4])
def test_an_overflow_beside_a_zero(pipeline_of, degree):
    data = np.array([[1.0, 2, 3], [1e200, 1e200, 0], [0, 1e200, 1e200]])
    check(pipeline_of(PolynomialFeatures(degree)).fit(data), data)


def test_too_many_terms_are_refused(tmp_path):
    sample = np.eye(2, 1500)
    with pytest.raises(tensord.ExportError, match=r"degree.*1127251 terms"):
        tensord.export(PolynomialFeatures().fit(sample), sample, tmp_path / "wide.json")
