"""LightGBM's models give the library's predictions, and the bits of its sums."""

import re

import lightgbm
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from lightgbm import LGBMClassifier, LGBMRanker, LGBMRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from tensord import ExportError

from tests.support.boosting import ROWS, assert_bits, assert_predicts, classes, frame, hostile, numbers, run, variant
from tests.support.export import case_name, exported

QUIET = {"n_jobs": 1, "verbose": -1, "num_leaves": 8, "min_child_samples": 3, "min_data_per_group": 3}
SMALL = QUIET | {"n_estimators": 5}
FOREST = {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}


def check(model, x, exact=False):
    text = getattr(model, "booster_", model).model_to_string()
    rows = (
        hostile(x, " ".join(re.findall(r"^threshold=(.*)", text, re.MULTILINE)).split()) if x.dtype.kind == "f" else x
    )
    assert_predicts(model, x, rows, exact)
    assert_bits(variant(model, x, rows, "raw"), model.predict(rows, raw_score=True))
    assert_bits(variant(model, x, rows, "apply"), model.predict(rows, pred_leaf=True))


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(
    "options",
    [{}, {"zero_as_missing": True}, {"use_missing": False}, {"boosting_type": "dart"}, FOREST, {"linear_tree": True}],
    ids=case_name,
)
def test_splits(options, gaps):
    x, y = numbers(gaps=gaps)
    check(LGBMRegressor(**SMALL, **options).fit(x, y), x, exact=True)


@pytest.mark.parametrize("options", [{}, {"zero_as_missing": True}, {"max_cat_to_onehot": 10}], ids=case_name)
def test_codes_declared_categorical(options):
    x, y = numbers(gaps=True)
    x[:, 3] *= 20  # so that a set takes several words
    check(LGBMRegressor(**SMALL, **options).fit(x, y, categorical_feature=[3]), x, exact=True)


@pytest.mark.parametrize("root", [False, True])
@pytest.mark.parametrize("objective", ["l2", "l1", "huber", "fair", "quantile", "mape", "poisson", "gamma", "tweedie"])
def test_objectives(objective, root):
    x, y = numbers()
    model = LGBMRegressor(**SMALL, objective=objective, reg_sqrt=root)
    is_linked = objective in ("poisson", "gamma", "tweedie")
    check(model.fit(x, y if is_linked else y - 3), x, exact=not is_linked)


@pytest.mark.parametrize("objective", ["cross_entropy", "cross_entropy_lambda"])
def test_shares(objective):
    x, y = numbers()
    check(LGBMRegressor(**SMALL, objective=objective).fit(x, y / y.max()), x)


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (["no", "yes"], {}),
        ([False, True], {"sigmoid": 1 / 3}),
        ([-1, 7], FOREST),
        ([0, 1], {"objective": "multiclass", "num_class": 2}),
        ([0, 1], {"objective": "cross_entropy"}),
        (["c", "a", "b"], {}),
        ([1, 2, 3], {"objective": "multiclassova", "sigmoid": 0.7}),
        ([1.0, 2.0, 3.0], FOREST),
        ([1, 2, 3], {"linear_tree": True}),
    ],
    ids=case_name,
)
def test_classifiers(labels, options):
    x, y = numbers(gaps=True)
    model = LGBMClassifier(**SMALL, **options).fit(x, np.array(labels)[classes(y, len(labels))])
    if "linear_tree" in options:
        assert_predicts(model, x, x)
    else:
        check(model, x)


@pytest.mark.parametrize("objective", ["lambdarank", "rank_xendcg"])
def test_rankers(objective):
    x, y = numbers()
    check(LGBMRanker(**SMALL, objective=objective).fit(x, classes(y, 4), group=[30] * 10), x, exact=True)


@pytest.mark.filterwarnings("ignore:Cannot compute class")
@pytest.mark.parametrize("kind", [LGBMRegressor, LGBMClassifier])
def test_a_custom_objective_gives_scores(kind):
    x, y = numbers()
    model = kind(**SMALL, objective=lambda true, scores: (scores - true, np.ones(len(true))))
    check(model.fit(x, classes(y, 2)), x, exact=True)


def test_trees_of_one_leaf():
    x, y = numbers()
    check(LGBMRegressor(**SMALL | {"min_child_samples": ROWS}).fit(x, y), x, exact=True)


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8", "bool"])
def test_dtypes(dtype):
    x, y = numbers(dtype)
    check(LGBMRegressor(**SMALL).fit(x, y), x, exact=True)


@pytest.mark.parametrize("form", [np.asarray, lambda x: pd.DataFrame(x, columns=["id"])])
def test_integers_are_rounded_in_an_array_and_not_in_a_frame(form):
    x = 2**25 + np.arange(ROWS)[:, None] % 30
    model = LGBMRegressor(**SMALL).fit(x.astype(float), x[:, 0] % 3)
    assert_predicts(model, form(x), form(x), exact=True)


def test_nullable_columns():
    x, y = numbers(gaps=True)
    table = pd.DataFrame(x, columns=list("abcd")).astype({"a": "Float32", "b": "Float64", "c": "Int64"})
    table["d"] = table.d.astype("Int8") % 3 == 0
    assert_predicts(LGBMRegressor(**SMALL).fit(table, y), table, table, exact=True)


@pytest.mark.parametrize("linear", [False, True])
def test_categories_go_by_name(linear):
    table, y = frame()
    table["flag"] = pd.Categorical(y > 3)
    table["ranked"] = pd.Categorical(np.round(y) / 2, ordered=True)
    model = LGBMRegressor(**SMALL, linear_tree=linear).fit(table, y + table.a.fillna(0))
    other = table.assign(kind=pd.Categorical(table.kind.astype(object).replace("elm", "new")), level=table.level[::2])
    assert_predicts(model, table, other, exact=True)
    assert_predicts(model, other, table, exact=True)


def test_categories_of_a_traced_function():
    table, y = frame()
    texts = table.astype({"kind": object, "level": int})
    model = make_pipeline(FunctionTransformer(lambda x: x.astype({"kind": "category"})), LGBMRegressor(**SMALL))
    assert_predicts(model.fit(texts, y), texts, texts.replace("ash", "new"), exact=True)


@pytest.mark.parametrize("options", [{}, {"zero_as_missing": True}, {"linear_tree": True}], ids=case_name)
def test_sparse_rows(options):
    x, y = numbers()
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LGBMRegressor(**SMALL, **options)).fit(x[:, 2:], y)
    assert scipy.sparse.issparse(model[0].transform(x[:, 2:]))
    assert_predicts(model, x[:, 2:], np.r_[x[:, 2:], x[:, 2:] + 3], exact=True)


def test_early_stopping():
    x, y = numbers()
    noise = np.random.default_rng(0).normal(size=ROWS)
    train, held = lightgbm.Dataset(x, y + 3 * noise), lightgbm.Dataset(x, y - noise)
    stop = lightgbm.early_stopping(3, verbose=False)
    booster = lightgbm.train(QUIET, train, 99, [held], callbacks=[stop], keep_training_booster=True)
    assert 0 < booster.best_iteration < booster.num_trees()
    check(booster, x, exact=True)
    for options in {"num_iteration": -1}, {"start_iteration": 1}, {"start_iteration": 1, "num_iteration": 2}:
        assert_bits(variant(booster, x, x, "predict", **options), booster.predict(x, **options))


@pytest.mark.parametrize("keeps", [False, True])
def test_a_booster_has_its_own_digits_of_the_sigmoid(keeps):
    x, y = numbers()
    params = QUIET | {"objective": "binary", "sigmoid": 1 / 3}
    check(lightgbm.train(params, lightgbm.Dataset(x, classes(y, 2)), 5, keep_training_booster=keeps), x)


def test_a_booster_from_a_file_knows_its_categories():
    table, y = frame()
    trained = lightgbm.train(
        QUIET | {"objective": "multiclass", "num_class": 3}, lightgbm.Dataset(table, classes(y, 3)), 4
    )
    booster = lightgbm.Booster(model_str=trained.model_to_string())
    pipeline = assert_predicts(booster, table, table)
    assert run(pipeline, table)["predict"].shape == (ROWS, 3)


def test_sums_that_stop_early_are_refused():
    x, y = numbers()
    with pytest.raises(ExportError, match="pred_early_stop=True"):
        exported(LGBMClassifier(**SMALL, pred_early_stop=True).fit(x, classes(y, 2)), x)


def test_a_number_among_the_names_of_categories_is_refused():
    """The sample need not show it, and a record's 0 would pass for the unseen "0"."""
    table, y = frame(names=("oak", "elm", "fir", "ash", "yew", "box", 0))
    sample = table[table.kind == "oak"].assign(kind=lambda rows: rows.kind.cat.remove_unused_categories())
    with pytest.raises(ExportError, match="number 0 among its categories"):
        exported(LGBMRegressor(**QUIET, n_estimators=2).fit(table, y), sample)
