"""Makes a release's `exports` and `answers` folders. Run it once, with that release's package:

    PYTHONPATH=build/python python tests/released/make_exports.py tests/released/VERSION

The data is made up. An answer holds records that the export never saw, and what the library itself gives for them.
"""

import json
import sys
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import tensord
from scipy import sparse
from sklearn import preprocessing as pre
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import SVC

FITTED_ROWS, LABELLED_ROWS, ASKED_ROWS = 1500, 120, 8
WORDS = ["red", "Green", "blue", "kettle", "lamp", "Über", "chair", "très", "old", "new", "oak", "tin"]
NUMBERS = ["price", "weight", "visits"]


def orders(count, seed):
    rng = np.random.default_rng(seed)
    seconds = rng.integers(1_700_000_000, 1_760_000_000, count)
    frame = pd.DataFrame(
        {
            "price": rng.lognormal(3, 1, count).round(2),
            "weight": rng.normal(5, 2, count).round(3),
            "visits": rng.integers(0, 40, count),
            "age": rng.integers(18, 80, count).astype(float),
            "city": rng.choice(["Oslo", "Rome", "Lima", "São Paulo"], count, p=[0.5, 0.3, 0.18, 0.02]),
            "size": rng.choice(["S", "M", "L"], count),
            "item": [f"item-{number:04}" for number in rng.integers(0, 900, count)],
            "title": [" ".join(rng.choice(WORDS, rng.integers(1, 6))) for _ in range(count)],
            "tags": [",".join(rng.choice(WORDS, rng.integers(1, 4))) for _ in range(count)],
            "placed": pd.to_datetime(seconds, unit="s").strftime("%Y-%m-%d %H:%M:%S"),
            "sent": pd.to_datetime(seconds + rng.integers(0, 10**6, count), unit="s").strftime("%Y-%m-%d %H:%M:%S"),
        }
    )
    frame.loc[2::5, "age"] = np.nan
    return frame


def on(columns, *steps):
    return make_column_transformer((make_pipeline(*steps), columns))


def estimators():
    scalers = pre.StandardScaler(), pre.MinMaxScaler(), pre.RobustScaler(), pre.MaxAbsScaler()
    bins = pre.KBinsDiscretizer(5, encode="onehot-dense", quantile_method="averaged_inverted_cdf")
    return {
        "scalers": on(NUMBERS, make_union(*scalers)),
        "imputers": on(["age", "weight"], SimpleImputer(strategy="median", add_indicator=True), pre.StandardScaler()),
        "encoders": make_column_transformer(
            (pre.OneHotEncoder(handle_unknown="ignore", min_frequency=0.05, sparse_output=False), ["city"]),
            (pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), ["size", "visits"]),
        ),
        "log_bins": on(["price", "visits"], pre.FunctionTransformer(np.log1p), bins),
        "curves": on(["price", "weight"], make_union(pre.PowerTransformer(), pre.SplineTransformer(n_knots=3))),
        "polynomials": on(["weight", "visits"], pre.PolynomialFeatures(2), pre.Normalizer()),
        "pca": on(NUMBERS, pre.StandardScaler(), PCA(2)),
        "tfidf": on("title", TfidfVectorizer(ngram_range=(1, 2), max_features=20)),
        "hashing": on("title", HashingVectorizer(n_features=16)),
        # Its constants are large enough to lie in files beside it.
        "side_files": make_column_transformer(
            (pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), ["item"]),
            (pre.QuantileTransformer(n_quantiles=1000), ["price", "weight"]),
        ),
    }


def models():
    # A test imports this file where these are not installed.
    import catboost
    import lightgbm
    import xgboost

    numbers = on([*NUMBERS, "age"], "passthrough")
    scaled = on(NUMBERS, pre.StandardScaler())
    few = {"n_estimators": 5, "max_depth": 3, "random_state": 0}
    quiet = {"verbose": 0, "allow_writing_files": False}
    return {
        "forest": make_pipeline(numbers, RandomForestClassifier(**few)),
        "lightgbm": make_pipeline(numbers, lightgbm.LGBMClassifier(**few, verbose=-1)),
        "xgboost": make_pipeline(numbers, xgboost.XGBClassifier(**few)),
        "catboost": make_pipeline(
            on(["price", "city"], "passthrough"), catboost.CatBoostClassifier(**few, **quiet, cat_features=[1])
        ),
        "logistic": make_pipeline(scaled, LogisticRegression()),
        "neighbours": make_pipeline(scaled, KNeighborsClassifier()),
        "svc": make_pipeline(scaled, SVC()),
    }


def strings(frame):
    title = frame.title.str.strip().str.lower()
    return {
        "title": title.str.replace(" ", "_"),
        "letters": title.str.len(),
        "is_red": title.str.contains("red|blue"),
        "is_item": frame["item"].str.startswith("item-00"),
        "size": frame["size"].map({"S": 1.0, "M": 2.0, "L": 4.0}),
    }


def dates(frame):
    placed, sent = pd.to_datetime(frame.placed, utc=True), pd.to_datetime(frame.sent, utc=True)
    local = placed.dt.tz_convert(ZoneInfo("Europe/Oslo"))
    return {"hour": local.dt.hour, "weekday": local.dt.day_of_week, "waited": (sent - placed).dt.total_seconds()}


def lists(frame):
    tags = frame.tags.str.split(",")
    return {"tags": tags, "count": tags.str.len(), "first": tags.str[0]}


def arithmetic(frame):
    age = frame.age.fillna(40)
    return {"each": frame.price / (frame.visits + 1), "band": np.where(age.between(30, 50), age // 10, -1.0)}


def per_value(frame):
    def band(row):
        if row.price > 50 and row.visits:
            return "dear"
        return f"{row['size'].lower()}-{row.visits % 3}"

    return {"band": frame.apply(band, axis=1), "words": frame.title.apply(lambda title: len(title.split()))}


def outputs_of(result):
    if isinstance(result, dict):
        return {name: column.tolist() for name, column in result.items()}
    if not sparse.issparse(result):
        return {"features": np.asarray(result).tolist()}
    rows = result.tocsr().sorted_indices()
    return {"indices": [row.indices.tolist() for row in rows], "values": [row.data.tolist() for row in rows]}


def write(folder, name, source, sample, asked, expected, **options):
    path = folder / "exports" / f"{name}.json"
    report = tensord.export(source, sample, path, **options)
    answer = {
        "version": tensord.load(path).version,
        "exact": report.exact,
        "float32": name == "xgboost",
        "records": asked.astype(object).where(asked.notna(), None).to_dict("records"),
        "outputs": outputs_of(expected),
    }
    (folder / "answers" / path.name).write_text(json.dumps(answer, ensure_ascii=False, allow_nan=False) + "\n")


def main(folder):
    sample, asked = orders(FITTED_ROWS, seed=1), orders(ASKED_ROWS, seed=2)
    asked.loc[0, ["city", "item", "title"]] = "Atlantis", "item-none", "  nothing KNOWN here "
    (folder / "answers").mkdir(parents=True)
    for name, estimator in estimators().items():
        write(folder, name, estimator.fit(sample), sample, asked, estimator.transform(asked))
    for function in strings, dates, lists, arithmetic, per_value:
        write(folder, function.__name__, function, sample, asked, function(asked))

    few = sample[:LABELLED_ROWS]
    labels = (few.price > 20).astype(int) + (few.city == "Oslo")
    for name, model in models().items():
        model.fit(few, labels)
        methods = [method for method in ("predict", "predict_proba") if hasattr(model, method)]
        expected = {method: getattr(model, method)(asked) for method in methods}
        write(folder, name, model, few, asked, expected, outputs=methods)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
