"""KNNImputer, against scikit-learn's."""

import numpy as np
import pytest
import tensord
from sklearn.impute import KNNImputer

from tests.support.export import check, exported, features


def with_gaps(seed, rows):
    rng = np.random.default_rng(seed)
    return np.where(rng.random((rows, 4)) < 0.35, np.nan, rng.normal(50, 20, (rows, 4)))


@pytest.mark.parametrize("options", [{}, {"n_neighbors": 50, "add_indicator": True, "keep_empty_features": True}])
def test_gaps_are_filled_from_the_neighbours(options):
    train, data = with_gaps(0, 60), with_gaps(1, 200)
    train[:, 2], data[0] = np.nan, np.nan
    check(KNNImputer(**options).fit(train), train, data, exact=False)


def test_a_tie_is_refused_only_where_it_decides():
    train = np.array([[0.0, 1.0], [2.0, 5.0], [7.0, 5.0], [20.0, 9.5]])
    fitted = KNNImputer(n_neighbors=1).fit(train)
    pipeline, harmless = exported(fitted, train), np.array([[4.5, np.nan], [1.0, 3.0]])
    np.testing.assert_array_equal(features(pipeline, harmless), fitted.transform(harmless))
    with pytest.raises(tensord.TensordError, match="tie"):
        features(pipeline, np.array([[1.0, np.nan]]))
