"""skrub's TableVectorizer and tabular_pipeline."""

import numpy as np
import pandas as pd
import pytest
import skrub
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge

from tests.support.export import exported

RNG = np.random.default_rng(0)
SAMPLE = pd.DataFrame(
    {
        "start": pd.to_datetime(RNG.integers(10**9, 16 * 10**8, 90), unit="s").astype(str),
        "pay": RNG.lognormal(size=90),
        "count": RNG.integers(0, 9, 90).astype(str),
        "town": RNG.choice(["x", "y", "z", "N/A"], 90),
    }
)
ODD = pd.concat(
    [
        SAMPLE.head(3).assign(start=["?", "soon", None]),
        SAMPLE.head(3).assign(pay=[np.nan, -1e6, 0]),
        SAMPLE.head(3).assign(count=["many", " ", "2.5"]),
        SAMPLE.head(4).assign(town=["new", "\u2003", "null", None]),
    ],
    ignore_index=True,
)
MODELS = [HistGradientBoostingRegressor(max_iter=5), RandomForestRegressor(3, random_state=0), Ridge()]


@pytest.mark.filterwarnings("ignore:Found unknown categories")
@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_a_tabular_pipeline(model):
    fitted = skrub.tabular_pipeline(model).fit(SAMPLE, SAMPLE.pay + (SAMPLE.town == "x"))
    pipeline = exported(fitted, pd.concat([SAMPLE, ODD], ignore_index=True), outputs=["predict"])
    for rows in SAMPLE, ODD:
        np.testing.assert_allclose(pipeline.run(rows)["predict"], fitted.predict(rows), 1e-5, 1e-5)


def test_texts_of_many_values():
    notes = pd.DataFrame({"note": [f"flat {i} in {town}" for i, town in enumerate(SAMPLE.town)]})
    fitted = skrub.TableVectorizer(high_cardinality=skrub.StringEncoder(4, random_state=0)).fit(notes)
    fresh = pd.DataFrame({"note": ["flat 900 in y", "é", ""]})
    np.testing.assert_allclose(exported(fitted, notes).run(fresh)["features"], fitted.transform(fresh), 1e-5, 1e-6)
