"""Generated people and their preprocessing, for the tests that put a model behind an exported pipeline."""

import numpy as np
import pandas as pd
import tensord
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder

ROWS = 2000


def people():
    """A frame with gaps and rare categories, some only in its second half; and a label that depends on it."""
    rng = np.random.default_rng(0)

    def category(prefix):
        return pd.Series([f"{prefix} {rank}" for rank in rng.zipf(1.7, ROWS)]).mask(rng.random(ROWS) < 0.05)

    frame = pd.DataFrame(
        {
            "age": pd.Series(rng.integers(17, 90, ROWS)).mask(rng.random(ROWS) < 0.05),
            "hours-per-week": rng.integers(1, 80, ROWS),
            "weight": rng.lognormal(11, 0.5, ROWS).round(),
            "job": category("job"),
            "school": category("school"),
            "country": category("country"),
        }
    )
    score = frame["age"].fillna(40) + frame["hours-per-week"] + 30 * (frame["job"] == "job 1")
    return frame, score + rng.normal(0, 15, ROWS) > 105


def assert_same_predictions(model, folder):
    """Fits and exports on half the people. On them all, both sources of features must give one prediction."""
    frame, label = people()
    one_hot = OneHotEncoder(handle_unknown="infrequent_if_exist", min_frequency=10)
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["age", "hours-per-week"]),
        (KBinsDiscretizer(5, encode="ordinal"), ["weight"]),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), one_hot), ["job"]),
        (OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2), ["school"]),
        (TargetEncoder(), ["country"]),
        sparse_threshold=0,
    )
    half = ROWS // 2
    fitted = make_pipeline(columns, model).fit(frame[:half], label[:half])
    tensord.export(fitted, frame[:half], folder / "people.json")
    features = tensord.load(folder / "people.json").run(frame)["features"]

    assert 0.2 < fitted.predict(frame).mean() < 0.8, "a model with one answer would hide a difference"
    np.testing.assert_array_equal(model.predict(features), fitted.predict(frame))
    np.testing.assert_array_equal(model.predict_proba(features), fitted.predict_proba(frame))
