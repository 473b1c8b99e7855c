"""imbalanced-learn's Pipeline, whose samplers do nothing to a record, and its ensembles."""

import numpy as np
import pandas as pd
import pytest
from imblearn import ensemble
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler

from tests.support.export import exported
from tests.support.hostile import check_on_odd_rows

RNG = np.random.default_rng(0)
SAMPLE = pd.DataFrame(RNG.normal(size=(120, 3)), columns=["a", "b", "c"])
FRESH = pd.DataFrame(RNG.standard_cauchy((200, 3)), columns=["a", "b", "c"])
LABELS = np.where(SAMPLE.a + RNG.normal(size=120) > 1, "rare", "usual")
MODELS = [
    make_pipeline(StandardScaler(), SMOTE(random_state=0), LogisticRegression()),
    make_pipeline(RandomUnderSampler(random_state=0), LogisticRegression()),
    GridSearchCV(make_pipeline(SMOTE(random_state=0), StandardScaler(), LogisticRegression()), {}, cv=2),
    ensemble.BalancedRandomForestClassifier(5, random_state=0),
    ensemble.BalancedBaggingClassifier(n_estimators=3, random_state=0),
    ensemble.EasyEnsembleClassifier(2, random_state=0),
    ensemble.RUSBoostClassifier(n_estimators=3, random_state=0),
]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_predictions(model):
    model.fit(SAMPLE, LABELS)
    got = exported(model, SAMPLE, outputs=["predict", "predict_proba"]).run(FRESH)
    assert list(got["predict"]) == list(model.predict(FRESH))
    np.testing.assert_allclose(got["predict_proba"], model.predict_proba(FRESH), 1e-11, 1e-14)


def test_features():
    steps = make_pipeline(SimpleImputer(), SMOTE(random_state=0), StandardScaler())
    check_on_odd_rows(steps.fit(SAMPLE, LABELS), SAMPLE)
