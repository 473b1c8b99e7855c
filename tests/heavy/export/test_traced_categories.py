"""astype("category") in a traced function takes its codes from the LightGBM model that follows."""

import lightgbm
import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tests.support.export import exported, features


def test_the_codes_are_the_models_and_not_the_batchs():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"price": random.random(60), "fit": random.choice(["S", "M", "L", "XL"], 60)})
    seen = frame[frame.fit != "M"]
    encode = FunctionTransformer(lambda table: table.astype({"fit": "category"}))
    model = make_pipeline(encode, lightgbm.LGBMRegressor(n_estimators=3, min_child_samples=2, n_jobs=1, verbose=-1))
    model.fit(seen, seen.fit == "S")
    got = features(exported(model, seen), frame)
    np.testing.assert_array_equal(got[:, 1], frame.fit.map({"L": 0, "S": 1, "XL": 2}))
    np.testing.assert_array_equal(model[-1].booster_.predict(got), model.predict(frame))
