"""To XGBoost, an entry that a sparse row lacks is missing, and not 0."""

import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from tensord import ExportError, export
from xgboost import XGBClassifier

CITIES = pd.DataFrame({"city": ["Oslo", "Rome"] * 4})


def fitted(sparse):
    model = XGBClassifier(n_estimators=1, n_jobs=1)
    return make_pipeline(OneHotEncoder(sparse_output=sparse), model).fit(CITIES, [0, 1] * 4)


def test_sparse_features_are_not_made_dense(tmp_path):
    with pytest.raises(ExportError, match="leave out dense=True"):
        export(fitted(sparse=True), CITIES, tmp_path / "p.json", dense=True)
    assert export(fitted(sparse=True), CITIES, tmp_path / "p.json").exact
    assert export(fitted(sparse=False), CITIES, tmp_path / "p.json", dense=True).exact
