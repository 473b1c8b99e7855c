"""A model gives the same predictions from tensord's features as from scikit-learn's."""

import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from tests.support.census import assert_same_predictions


@pytest.mark.parametrize(
    "model", [LogisticRegression(max_iter=500), RandomForestClassifier(20, random_state=0)], ids=str
)
def test_same_predictions(model, tmp_path):
    assert_same_predictions(model, tmp_path)
