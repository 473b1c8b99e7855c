# mypy: disable-error-code="import-not-found, import-untyped"
"""A churn model as a notebook would have it, on made-up subscribers: pandas, then scikit-learn, then a forest."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

TRAINING_ROWS = 2_000
PRICES = {"free": 0.0, "solo": 9.0, "team": 40.0, "site": 300.0}
TOWNS = pd.DataFrame({"town": [f"town {number}" for number in range(200)], "shops": np.arange(200.0) % 17})


def subscribers(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    hosts = rng.choice(["Mail.example", "post.example", "work.example"], rows)
    joined = pd.to_datetime(rng.integers(1_500_000_000, 1_700_000_000, rows), unit="s")
    return pd.DataFrame(
        {
            "email": [f"user{number}@{host}" for number, host in enumerate(hosts)],
            "plan": rng.choice(list(PRICES), rows),
            "town": rng.choice(TOWNS["town"], rows),
            "joined": joined.strftime("%Y-%m-%d %H:%M:%S"),
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(18, 80, rows)),
            "visits": rng.poisson(6, rows),
        }
    )


def enriched(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.merge(TOWNS, on="town", how="left")
    frame["host"] = frame["email"].apply(lambda address: address.split("@")[-1].lower())
    frame["year"] = pd.to_datetime(frame["joined"], format="%Y-%m-%d %H:%M:%S").dt.year
    frame["price_of_a_visit"] = frame["plan"].map(PRICES) / (frame["visits"] + 1)
    return frame


def fitted_model() -> Any:
    frame = subscribers(TRAINING_ROWS)
    leaves = np.random.default_rng(1).poisson(frame["visits"] + 1) < 5
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), ["age", "shops", "year", "price_of_a_visit"]),
        (OneHotEncoder(handle_unknown="ignore"), ["plan", "host"]),
    )
    forest = RandomForestClassifier(30, max_depth=6, random_state=0)
    return make_pipeline(FunctionTransformer(enriched), columns, forest).fit(frame, leaves)
