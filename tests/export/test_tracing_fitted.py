"""Fitted transformers and models that a traced function calls."""

import functools
import threading
import types

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import RFE
from sklearn.impute import SimpleImputer
from sklearn.linear_model import BayesianRidge, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import RadiusNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, LabelEncoder, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tensord import ExportError

from tests.support.export import check, exported


def people(seed):
    rng = np.random.default_rng(seed)
    columns = {"age": rng.integers(18, 80, 60), "pay": rng.lognormal(size=60), "plan": rng.choice(list("abc"), 60)}
    return pd.DataFrame(columns | {"note": [" ".join(rng.choice(["aa", "bb", "cc", "dd"], 3)) for _ in range(60)]})


SAMPLE, FRESH, NUMBERS = people(0), people(1), ["age", "pay"]
X, AMOUNT = SAMPLE[NUMBERS], SAMPLE.age / 20 + SAMPLE.pay
STAYS = np.where(SAMPLE.age + 10 * SAMPLE.pay > 60, "stays", "leaves")
SCALER = StandardScaler().fit(X)
WORDS = TfidfVectorizer().fit(SAMPLE.note)
SCALE = SCALER.transform


class Doubler(TransformerMixin, BaseEstimator):
    def fit(self, x, y=None):
        self.factor_ = 2
        return self

    def transform(self, x):
        return x * self.factor_


def columns():
    numbers = make_pipeline(SimpleImputer(), FunctionTransformer(np.abs), StandardScaler())
    return make_column_transformer((numbers, NUMBERS), (OneHotEncoder(handle_unknown="ignore"), ["plan"]))


def in_closure(call):
    return lambda df: call(df[NUMBERS])


HOLDER = types.SimpleNamespace(steps={"scale": SCALER})
COLUMNS = columns().fit(SAMPLE)
FRAMED = StandardScaler().set_output(transform="pandas").fit(X)
WITH_OWN_STEP = make_pipeline(Doubler(), StandardScaler()).fit(X)
CHOOSER = RFE(Ridge(), n_features_to_select=1).fit(X, AMOUNT)
TRANSFORMING = {
    "one that also predicts": lambda df: CHOOSER.transform(df[NUMBERS]),
    "a global": lambda df: SCALER.transform(df[NUMBERS]) * 2,
    "an attribute": lambda df: HOLDER.steps["scale"].transform(X=df[NUMBERS] + 1)[:, 1],
    "a global method": lambda df: SCALE(df[NUMBERS]),
    "a method in a closure": in_closure(SCALER.transform),
    "the method itself": COLUMNS.transform,
    "pipe": lambda df: df[NUMBERS].pipe(SCALER.transform),
    "a frame": lambda df: FRAMED.transform(df[NUMBERS]).assign(long=df.note.str.len() * 1.0),
    "a function within": lambda df: np.c_[COLUMNS.transform(df), np.asarray(df.pay)],
    "sparse": lambda df: WORDS.transform(df.note + " aa").toarray(),
    "the user's own step": lambda df: WITH_OWN_STEP.transform(df[NUMBERS]),
    "real rows too": lambda df: SCALER.transform(df[NUMBERS]) - SCALER.transform(X).max(axis=0),
}


@pytest.mark.parametrize("function", TRANSFORMING.values(), ids=list(TRANSFORMING))
def test_a_transformer_is_followed_wherever_it_comes_from(function):
    check(function, SAMPLE, FRESH)


def test_a_transformers_method_is_a_step():
    check(make_pipeline(FunctionTransformer(functools.partial(SCALER.transform))).fit(X), X, FRESH[NUMBERS])


def test_nothing_stays_changed_and_other_threads_see_the_method_itself():
    before, seen = dict(vars(StandardScaler)), []

    def look():
        seen.append((SCALER.transform.__func__, hasattr(WITH_OWN_STEP, "predict")))

    def function(df):
        thread = threading.Thread(target=look)
        thread.start()
        thread.join()
        return SCALE(df[NUMBERS])

    check(function, SAMPLE)
    with pytest.raises(ExportError):
        exported(lambda df: SCALE(df[NUMBERS]).cumsum(), SAMPLE)
    assert set(seen) == {(before["transform"], False)}
    assert dict(vars(StandardScaler)) == before
    assert SCALE.__func__ is before["transform"]
    assert isinstance(pd.DataFrame, type)


# Models

TREE = DecisionTreeRegressor(max_depth=4, random_state=0).fit(X, np.log1p(AMOUNT))
LINE = Ridge().fit(X, AMOUNT)
SORTER = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X, SAMPLE.plan)
ODDS = LogisticRegression().fit(X, SAMPLE.plan)
WHOLE = make_pipeline(columns(), LogisticRegression()).fit(SAMPLE, STAYS)
SEARCH = GridSearchCV(make_pipeline(columns(), Ridge()), {"ridge__alpha": [1, 9]}, cv=2).fit(SAMPLE, AMOUNT)
READER = LogisticRegression().fit(WORDS.transform(SAMPLE.note), SAMPLE.age > 40)
CODES = LabelEncoder().fit(SAMPLE.plan)
CODED = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, CODES.transform(SAMPLE.plan))
TARGET = StandardScaler().fit(AMOUNT.to_numpy()[:, None])


def blend(df):
    return (SORTER.predict_proba(df[NUMBERS]) + ODDS.predict_proba(df[NUMBERS])) / 2


PREDICTING = {
    "a link": lambda df: np.expm1(TREE.predict(df[NUMBERS])),
    "one class": lambda df: WHOLE.predict_proba(df)[:, 1],
    "a threshold": lambda df: WHOLE.predict_proba(df)[:, 1] > 0.3,
    "a label": lambda df: WHOLE.predict(df),
    "a label compared": lambda df: np.where(WHOLE.predict(df) == "stays", df.pay, 0),
    "a label mapped": lambda df: pd.Series(WHOLE.predict(df), index=df.index).map({"stays": 1, "leaves": 5}),
    "a bool label": lambda df: READER.predict(WORDS.transform(df.note)),
    "a blend": lambda df: 0.3 * LINE.predict(df[NUMBERS]) + 0.7 * np.expm1(TREE.predict(df[NUMBERS])),
    "a mean": lambda df: np.column_stack([m.predict(df[NUMBERS]) for m in (LINE, TREE)]).mean(axis=1),
    "a blend's label": lambda df: np.take(ODDS.classes_, blend(df).argmax(axis=1)),
    "a decoded label": lambda df: CODES.inverse_transform(CODED.predict(df[NUMBERS])),
    "a scaled target": lambda df: TARGET.inverse_transform(LINE.predict(df[NUMBERS]).reshape(-1, 1)).ravel(),
    "a search": lambda df: SEARCH.predict(df).clip(2, 4),
    "leaves": lambda df: TREE.apply(df[NUMBERS]),
    "several": lambda df: {"label": WHOLE.predict(df), "score": WHOLE.decision_function(df)},
}


@pytest.mark.parametrize("function", PREDICTING.values(), ids=list(PREDICTING))
def test_a_model_is_followed(function):
    got, want = exported(function, SAMPLE).run(FRESH), function(FRESH)
    for name, values in (want if isinstance(want, dict) else {"features": want}).items():
        if np.asarray(values).dtype.kind == "f":
            np.testing.assert_allclose(got[name], values, rtol=1e-11, strict=True)
        else:
            assert got[name].tolist() == values.tolist()


NEIGHBOURS = RadiusNeighborsRegressor().fit(X, AMOUNT)
BAYES = BayesianRidge().fit(X, AMOUNT)
REFUSED = {
    "RadiusNeighborsRegressor.*cannot export this model": lambda df: NEIGHBOURS.predict(df[NUMBERS]),
    "return_std=True cannot be exported": lambda df: BAYES.predict(df[NUMBERS], True)[0],
    "StandardScaler.fit_transform looks across rows": lambda df: StandardScaler().fit_transform(df[NUMBERS]),
    "only on a whole table": lambda df: df[NUMBERS].apply(lambda row: LINE.predict([row]), axis=1),
    "library itself fails.*feature names": lambda df: LINE.predict(df[NUMBERS[::-1]]),
    "argmax without axis=1 looks across rows": lambda df: np.argmax(blend(df)),
}


@pytest.mark.parametrize(("words", "function"), REFUSED.items(), ids=list(REFUSED))
def test_a_refusal_has_the_cause_and_the_line(words, function):
    with pytest.raises(ExportError, match=f"(?s){words}.*test_tracing_fitted.py, line"):
        exported(function, SAMPLE)
