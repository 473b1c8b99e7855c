"""LightGBM, XGBoost and CatBoost, called by a traced function with their keywords."""

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from tensord import ExportError
from xgboost import DMatrix

from tests.support.export import exported


def houses(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"area": rng.lognormal(4, 0.4, 200), "age": rng.integers(80, size=200) * 1.0})
    table["age"] = table.age.mask(rng.random(200) < 0.1)
    return table.assign(town=rng.choice(list("abc"), 200)), np.log(table.area) + rng.normal(size=200)


(SAMPLE, PRICE), (FRESH, FRESH_PRICE) = houses(0), houses(1)
TOWNS = pd.CategoricalDtype(list("abc"))


def x_of(df):
    return df.assign(town=df.town.astype(TOWNS))


X, HELD_OUT, IS_DEAR = x_of(SAMPLE), x_of(FRESH), PRICE > 4
LGB = lightgbm.train(
    {"verbose": -1, "num_threads": 1, "learning_rate": 0.3, "early_stopping_round": 3},
    lightgbm.Dataset(X, PRICE),
    valid_sets=[lightgbm.Dataset(HELD_OUT, FRESH_PRICE)],
    keep_training_booster=True,
)
LGB_CLASSES = lightgbm.LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1).fit(X, np.where(IS_DEAR, "dear", "cheap"))
XGB = xgboost.train({"nthread": 1, "objective": "binary:logistic"}, DMatrix(X, IS_DEAR, enable_categorical=True), 6)
XGB_STOPPED = xgboost.XGBRegressor(n_jobs=1, enable_categorical=True, early_stopping_rounds=3)
XGB_STOPPED.fit(X, PRICE, eval_set=[(HELD_OUT, FRESH_PRICE)], verbose=False)
NUMBERS = ["area", "age"]
CAT = catboost.CatBoostClassifier(5, thread_count=1, verbose=False, allow_writing_files=False)
CAT.fit(SAMPLE[NUMBERS], IS_DEAR * 1)


def matrix(df):
    return xgboost.DMatrix(x_of(df), enable_categorical=True)


CALLS = {
    "a link": lambda df: np.expm1(LGB.predict(x_of(df))),
    "best_iteration": lambda df: LGB.predict(x_of(df), num_iteration=LGB.best_iteration, num_threads=1),
    "the model's categories": lambda df: LGB.predict(df.assign(town=df.town.astype("category"))),
    "a label": lambda df: LGB_CLASSES.predict(x_of(df)),
    "raw_score": lambda df: LGB_CLASSES.predict_proba(x_of(df), raw_score=True),
    "LightGBM's pred_leaf": lambda df: LGB_CLASSES.predict(x_of(df), pred_leaf=True),
    "DMatrix": lambda df: XGB.predict(matrix(df)) > 0.3,
    "DMatrix by its own name": lambda df: XGB.predict(DMatrix(x_of(df), missing=np.nan, enable_categorical=True)),
    "output_margin": lambda df: XGB.predict(matrix(df), output_margin=True),
    "XGBoost's pred_leaf": lambda df: XGB.predict(matrix(df), pred_leaf=True),
    "some rounds": lambda df: XGB.predict(matrix(df), iteration_range=(1, 4)),
    "inplace_predict": lambda df: XGB.inplace_predict(x_of(df), predict_type="margin"),
    "the best rounds": lambda df: XGB_STOPPED.predict(x_of(df), iteration_range=(0, XGB_STOPPED.best_iteration + 1)),
    "apply": lambda df: XGB_STOPPED.apply(x_of(df)),
    "RawFormulaVal": lambda df: CAT.predict(df[NUMBERS], prediction_type="RawFormulaVal"),
    "Probability": lambda df: CAT.predict(catboost.Pool(df[NUMBERS]), "Probability", ntree_end=5)[:, 1],
    "num_iteration=-1": lambda df: LGB.predict(x_of(df), num_iteration=-1),
    "start_iteration=1": lambda df: LGB.predict(x_of(df), 1),
    "missing=0": lambda df: XGB.predict(DMatrix(x_of(df), missing=0, enable_categorical=True)),
    "a class's rounds": lambda df: XGB_STOPPED.predict(x_of(df), iteration_range=(1, 2)),
    "a blend": lambda df: (XGB.predict(matrix(df)) + LGB_CLASSES.predict_proba(x_of(df))[:, 1]) / 2,
}


@pytest.mark.parametrize("function", CALLS.values(), ids=list(CALLS))
def test_a_call_gives_the_librarys_result(function):
    got, want = exported(function, SAMPLE).run(FRESH)["features"], function(FRESH)
    if want.dtype.kind == "f":
        np.testing.assert_allclose(got, want, rtol=1e-6, strict=True)
    else:
        assert got.tolist() == want.tolist()
    assert isinstance(xgboost.DMatrix, type)
    assert DMatrix is xgboost.DMatrix


REFUSED = {
    "pred_contrib=True": lambda df: LGB_CLASSES.predict(x_of(df), pred_contrib=True),
    "pred_early_stop=True": lambda df: LGB_CLASSES.predict(x_of(df), pred_early_stop=True),
    "base_margin that differs by record": lambda df: XGB_STOPPED.predict(x_of(df), base_margin=df.area),
    "prediction_type='LogProbability'": lambda df: CAT.predict(df[NUMBERS], prediction_type="LogProbability"),
    "ntree_end=2": lambda df: CAT.predict(df[NUMBERS], ntree_end=2),
}


@pytest.mark.parametrize(("words", "function"), REFUSED.items(), ids=list(REFUSED))
def test_another_keyword_is_refused_by_name(words, function):
    with pytest.raises(ExportError, match=f"(?s){words}.*test_traced_boosters.py, line"):
        exported(function, SAMPLE)
