"""LightGBM gives the same predictions from tensord's features as from scikit-learn's."""

from lightgbm import LGBMClassifier

from tests.support.census import assert_same_predictions


def test_same_predictions(tmp_path):
    assert_same_predictions(LGBMClassifier(n_estimators=40, n_jobs=1, random_state=0, verbose=-1), tmp_path)
