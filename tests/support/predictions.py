"""A classifier with each kind of label, and rows that it has not seen."""

import numpy as np
import pandas as pd
import tensord
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

OUTPUTS = ["predict", "predict_proba", "decision_function"]
LABELS = {
    "strings": ['<b id=injected>"a", b', "größer", ""],
    "integers": [-3, 0, 2**53 + 1],
    "bools": [False, True, True],
}
COLUMNS = {"age": [19, 45, 77, 33], "plan": ["free", "team", "team", "new"]}
ROWS = pd.DataFrame(COLUMNS)


def export_classifier(kind, folder):
    """Writes KIND.json, and gives the fitted pipeline."""
    rng = np.random.default_rng(0)
    sample = pd.DataFrame({"age": rng.integers(18, 80, 60), "plan": rng.choice(["free", "team"], 60)})
    labels = np.array(LABELS[kind])[np.digitize(sample.age, [35, 60])]
    features = make_column_transformer((StandardScaler(), ["age"]), (OneHotEncoder(handle_unknown="ignore"), ["plan"]))
    fitted = make_pipeline(features, GradientBoostingClassifier(n_estimators=12, random_state=0)).fit(sample, labels)
    tensord.export(fitted, sample, folder / f"{kind}.json", outputs=OUTPUTS)
    return fitted


def assert_predicted(fitted, output, rows):
    want = getattr(fitted, output)(ROWS)
    if output == "predict":
        assert set(want) == set(fitted.classes_)
        assert [(type(label), label) for label in rows] == [(type(label), label) for label in want.tolist()]
    else:
        np.testing.assert_allclose(np.array(rows), want, rtol=1e-12, strict=True)
