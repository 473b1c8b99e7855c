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
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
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
TRANSFORMING = {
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
