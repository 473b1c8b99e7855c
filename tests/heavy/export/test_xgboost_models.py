"""XGBoost's models give the library's predictions, and the bits of its margins."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
import tensord
import xgboost
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, PolynomialFeatures, SplineTransformer
from tensord import ExportError, TensordError
from tensord._graph import Sparse
from xgboost import DMatrix, XGBClassifier, XGBRanker, XGBRegressor, XGBRFClassifier, XGBRFRegressor

from tests.support.boosting import ROWS, assert_bits, assert_predicts, classes, frame, hostile, numbers, run, variant
from tests.support.export import case_name, exported

SMALL = {"n_jobs": 1, "n_estimators": 4, "max_depth": 3}
LINEAR = {"n_jobs": 1, "n_estimators": 4, "booster": "gblinear"}
DART = {"booster": "dart", "rate_drop": 0.5}
VECTORS = {"multi_strategy": "multi_output_tree"}


def thresholds(booster):
    lists = re.findall(r'"split_conditions":\[(.*?)\]', booster.save_raw("json").decode())
    return np.array(",".join(lists).split(","), np.float32)


def check(model, x, exact=False):
    rows = hostile(x, thresholds(model.get_booster())) if x.dtype.kind == "f" else x
    assert_predicts(model, x, rows, exact)
    assert_bits(variant(model, x, rows, "raw"), model.predict(rows, output_margin=True))
    finite = rows[~(np.abs(rows.astype(float)) > 3.4e38).any(axis=1)]
    assert_bits(variant(model, x, finite, "apply"), model.apply(finite))


def check_booster(booster, x, exact=False):
    rows = hostile(x, thresholds(booster), more=[])
    assert_predicts(booster, x, rows, exact, given=DMatrix)
    assert_bits(variant(booster, x, rows, "raw"), booster.predict(DMatrix(rows), output_margin=True))


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {},
        DART,
        {"num_parallel_tree": 3, "subsample": 0.7},
        {"missing": 0.0},
        {"missing": -2},
        {"missing": np.inf},
        {"tree_method": "exact", "gamma": 5, "max_depth": 6},
        {"tree_method": "approx", "grow_policy": "lossguide"},
        {"gamma": 1e9},
    ],
    ids=case_name,
)
def test_splits(options, gaps):
    x, y = numbers(gaps=gaps)
    check(XGBRegressor(**SMALL | options).fit(x, y), x, exact=True)


def test_no_trees():
    x, y = numbers()
    assert_predicts(XGBRegressor(n_estimators=0, base_score=0.3).fit(x, y), x, x, exact=True)


@pytest.mark.parametrize("most", [1, 10])
def test_codes_declared_categorical(most):
    x, y = numbers(gaps=True)
    model = XGBRegressor(**SMALL, feature_types=list("qqqc"), enable_categorical=True, max_cat_to_onehot=most)
    check(model.fit(x, y), x, exact=True)


@pytest.mark.parametrize("base", [None, 0.3])
@pytest.mark.parametrize(
    "objective",
    [
        "reg:squaredlogerror",
        "reg:pseudohubererror",
        "reg:absoluteerror",
        "reg:logistic",
        "binary:logitraw",
        "count:poisson",
        "reg:gamma",
        "reg:tweedie",
        "survival:cox",
    ],
)
def test_objectives(objective, base):
    x, y = numbers()
    check(XGBRegressor(**SMALL, objective=objective, base_score=base).fit(x, y / y.max()), x)


@pytest.mark.parametrize("alphas", [0.3, [0.1, 0.5, 0.9]], ids=case_name)
def test_quantiles(alphas):
    x, y = numbers()
    check(XGBRegressor(**SMALL, objective="reg:quantileerror", quantile_alpha=np.array(alphas)).fit(x, y), x, True)


@pytest.mark.parametrize("options", [{}, DART, VECTORS, VECTORS | {"objective": "count:poisson"}], ids=case_name)
def test_several_targets(options):
    x, y = numbers(gaps=True)
    check(XGBRegressor(**SMALL, **options).fit(x, np.c_[y, 1 / y, y * y]), x)


@pytest.mark.parametrize(
    ("count", "options"),
    [
        (2, {}),
        (2, {"objective": "binary:logitraw"}),
        (2, {"objective": "binary:hinge"}),
        (2, {"objective": "multi:softprob", "num_class": 2}),
        (2, {"objective": "multi:softmax", "num_class": 2}),
        (2, DART | {"base_score": 0.2}),
        (3, {}),
        (3, DART),
        (3, VECTORS),
        (3, {"num_parallel_tree": 2}),
        (3, {"objective": "multi:softmax"}),
    ],
    ids=case_name,
)
def test_classifiers(count, options):
    x, y = numbers(gaps=True)
    check(XGBClassifier(**SMALL, **options).fit(x, np.minimum(classes(y, count + 1), count - 1)), x)


@pytest.mark.parametrize("options", [{}, VECTORS], ids=case_name)
def test_several_labels(options):
    x, y = numbers()
    check(XGBClassifier(**SMALL, **options).fit(x, np.c_[y > 2, y > 3, x[:, 0] > 0]), x)


@pytest.mark.parametrize("kind", [XGBRFClassifier, XGBRFRegressor])
def test_forests(kind):
    x, y = numbers()
    check(kind(**SMALL).fit(x, classes(y, 3)), x)


@pytest.mark.parametrize("objective", ["rank:ndcg", "rank:map", "rank:pairwise"])
def test_a_ranker_does_not_read_its_queries(objective):
    x, y = numbers()
    table = pd.DataFrame({"a": x[:, 0], "qid": np.arange(ROWS) // 30, "b": x[:, 1]})
    assert_predicts(XGBRanker(**SMALL, objective=objective).fit(table, classes(y, 2)), table, table, exact=True)


@pytest.mark.parametrize("kind", [XGBRegressor, XGBClassifier])
def test_a_custom_objective(kind):
    x, y = numbers()
    model = kind(**SMALL, objective=lambda true, scores: (scores - true, np.ones(len(true))))
    check(model.fit(x, classes(y, 2)), x)


@pytest.mark.parametrize("missing", [np.nan, 1.0])
@pytest.mark.parametrize(("kind", "count"), [(XGBRegressor, 9), (XGBClassifier, 2), (XGBClassifier, 3)])
def test_linear(kind, count, missing):
    x, y = numbers(gaps=True)
    model = kind(**LINEAR, missing=missing).fit(x, classes(y, count))
    pipeline = assert_predicts(model, x, x, exact=kind is XGBRegressor)
    rows = hostile(x, more=[])
    assert_bits(variant(model, x, rows, "raw"), model.predict(rows, output_margin=True))
    with pytest.raises(TensordError, match="too large for float32"):
        run(pipeline, np.full((1, 4), 1e300))


@pytest.mark.parametrize("dtype", ["float32", "float16", "int64", "bool"])
def test_dtypes(dtype):
    x, y = numbers(dtype)
    check(XGBRegressor(**SMALL).fit(x, y), x, exact=True)


def test_nullable_columns():
    x, y = numbers(gaps=True)
    table = pd.DataFrame(x, columns=list("abcd")).astype({"a": "Float32", "b": "Float64", "c": "Int64"})
    table["d"] = table.d.astype("Int8") % 3 == 0
    assert_predicts(XGBRegressor(**SMALL).fit(table, y), table, table, exact=True)


@pytest.mark.parametrize("options", [{}, {"missing": 0.0}, {"max_cat_to_onehot": 10}, DART], ids=case_name)
def test_categories_are_recoded(options):
    table, y = frame()
    model = XGBRegressor(**SMALL, **options, enable_categorical=True).fit(table, y)
    other = table.assign(kind=pd.Categorical(table.kind.astype(object).replace("elm", "oak")))
    other["level"] = table.level.cat.reorder_categories([0, 10, 20, -10, -20])
    if "missing" in options:
        with pytest.raises(ExportError, match="the dtype of column 'kind' is not the fit's"):
            exported(model, other)
    else:
        assert_predicts(model, other, other, exact=True)
    pipeline = assert_predicts(model, table, table, exact=True)
    unseen = run(pipeline, table.assign(kind="new"))["predict"]
    assert_bits(unseen, model.predict(table.assign(kind=table.kind.where(table.a > 99))))


def test_categories_beyond_ascii():
    table, y = frame(["é", "è", "à", "ü", "b", "Москва", "Минск"])
    assert_predicts(XGBRegressor(**SMALL, enable_categorical=True).fit(table, y), table, table, exact=True)


def test_a_sample_must_have_every_category_beyond_ascii():
    table, y = frame(["Bern", "Genève", "Zug", "Zürich", "東京", "Åre", "Łódź"])
    model = XGBRegressor(**SMALL, enable_categorical=True).fit(table, y)
    few = table[table.kind == "Bern"].astype({"kind": pd.CategoricalDtype(["Bern"])})
    with pytest.raises(ExportError, match="'kind' lacks 6 of the model's 7 categories"):
        exported(model, few)


@pytest.mark.filterwarnings("error")
def test_a_sample_may_lack_categories():
    table, y = frame()
    model = XGBRegressor(**SMALL, enable_categorical=True).fit(table, y)
    few = table.dropna().head(2)
    assert_predicts(model, few.assign(kind=few.kind.cat.remove_unused_categories()), table, exact=True)


@pytest.mark.parametrize("is_enum", [False, True])
@pytest.mark.parametrize(
    "names", [["oak", "elm", "ash", "fir"], ["Zürich", "Bern", "東京", "Genève"]], ids=["ascii", "utf8"]
)
def test_categories_of_polars(names, is_enum, tmp_path):
    codes = np.arange(100) % 5
    dtype = pl.Enum(names) if is_enum else pl.Categorical
    table = pl.DataFrame({"kind": pl.Series([[*names, None][code] for code in codes], dtype=dtype), "a": codes % 2})
    model = XGBRegressor(**SMALL, enable_categorical=True).fit(table, codes)
    path = tmp_path / "model.json"
    tensord.export(model, table.head(2), path)
    assert_bits(tensord.load(path).run(table)["predict"], model.predict(table))
    assert tensord.verify(model, table, path).ok


def test_categories_of_a_traced_function():
    table, y = frame()
    texts = table.astype({"kind": object, "level": int})
    encode = FunctionTransformer(lambda x: x.astype({"kind": "category", "level": "category"}))
    model = make_pipeline(encode, XGBRegressor(**SMALL, enable_categorical=True)).fit(texts, y)
    pipeline = assert_predicts(model, texts, texts, exact=True)
    with pytest.raises(TensordError, match="not one of the model's"):
        run(pipeline, texts.assign(level=77))


@pytest.mark.parametrize("options", [SMALL, SMALL | DART, SMALL | {"missing": 1.0}, LINEAR], ids=case_name)
def test_an_absent_entry_is_missing(options):
    x, y = numbers()
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), XGBRegressor(**options)).fit(x[:, 2:], y)
    assert_predicts(model, x[:, 2:], np.r_[x[:, 2:], x[:, 2:] + 3], exact=True)


@pytest.mark.parametrize("count", [2, 3])
def test_a_soft_vote_is_as_near_as_its_float64_suggests(count):
    x = np.random.default_rng(0).normal(size=(3000, 4))
    members = [("boosted", XGBClassifier(**SMALL)), ("line", LogisticRegression())]
    model = VotingClassifier(members, voting="soft").fit(x[:500], classes(x[:500].sum(axis=1), count))
    got = run(exported(model, x[:500]), x)
    np.testing.assert_allclose(got["predict_proba"], model.predict_proba(x), 0, 1e-14)


def test_a_function_blends_the_very_bits_of_counts():
    x = np.random.default_rng(0).normal(size=(3000, 4))
    model = XGBRegressor(**SMALL, objective="count:poisson").fit(x[:500], np.exp(x[:500, 0]).round())

    def blend(rows):
        return 0.3 * model.predict(rows).astype("float64") + rows[:, 1]

    assert_bits(exported(blend, x[:500]).run({"x": x})["features"], blend(x))


@pytest.mark.parametrize("count", [2, 3])
def test_isotonic_calibration(count):
    """Its steep rises would show a last bit of the sigmoid or the softmax."""
    random = np.random.default_rng(0)
    x = random.normal(size=(20_000, 4))
    labels = classes(x.sum(axis=1) + random.normal(size=len(x)), count)
    model = CalibratedClassifierCV(XGBClassifier(**SMALL | {"n_estimators": 20}), method="isotonic", cv=2)
    got = run(exported(model.fit(x[:2000], labels[:2000]), x[:2000]), x)
    np.testing.assert_allclose(got["predict_proba"], model.predict_proba(x), 0, 2e-7)


def test_a_linear_booster_of_uneven_classes():
    """It stores a base score for each class, and starts them all from the first."""
    x, y = numbers()
    assert_predicts(XGBClassifier(**LINEAR).fit(x, np.digitize(y, [1, 4])), x, x)


def test_a_number_that_float32_makes_zero_is_not_missing():
    x, y = numbers()
    steps = make_column_transformer((OneHotEncoder(), [3]), remainder="passthrough", sparse_threshold=1)
    model = make_pipeline(steps, XGBRegressor(**SMALL)).fit(x, y + 9 * (x[:, 2] == 0))
    tiny, absent = (x * [1, 1, 0, 1] + [0, 0, cell, 0] for cell in (1e-60, 0))
    assert (model.predict(tiny) != model.predict(absent)).all()
    assert_predicts(model, x, np.r_[tiny, absent], exact=True)


def hashed_products():
    """Two words cancel in a bucket, which then stores a 0."""
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice([f"w{i}" for i in range(9)], 4)) for _ in range(ROWS)]
    steps = HashingVectorizer(n_features=3, norm=None), PolynomialFeatures()
    assert (steps[0].transform(texts).data == 0).any()
    return make_pipeline(*steps, XGBRegressor(**SMALL)).fit(texts, random.normal(size=ROWS)), texts


def test_a_product_with_a_stored_zero_is_not_missing():
    model, texts = hashed_products()
    assert_predicts(model, texts[:3], texts, exact=True)


@pytest.mark.parametrize("scale", [lambda counts: counts * 2, lambda counts: -abs(counts) / 4])
def test_a_function_keeps_a_stored_zero(scale):
    model, texts = hashed_products()
    model.set_params(polynomialfeatures=FunctionTransformer(scale)).fit(texts, np.arange(ROWS) % 7)
    assert_predicts(model, texts[:3], texts, exact=True)


def test_the_proof_sees_a_zero_that_is_not_stored(monkeypatch):
    model, texts = hashed_products()
    of_matrix = Sparse.of_matrix
    monkeypatch.setattr(Sparse, "of_matrix", lambda matrix, pattern=None: of_matrix(matrix))
    with pytest.raises(ExportError, match="only one side stores"):
        exported(model, texts)


def test_sparse_splines_are_refused():
    x, y = numbers()
    with pytest.raises(ExportError, match="sparse_output"):
        exported(make_pipeline(SplineTransformer(sparse_output=True), XGBRegressor(**SMALL)).fit(x, y), x)


def test_a_zero_in_a_dict_is_not_missing():
    x, y = numbers()
    records = [{"n": int(n), "on": bool(a > 0), "kind": str(kind)} for a, _, n, kind in x]
    records = [
        {key: cell for key, cell in record.items() if i % 5 or key == "kind"} for i, record in enumerate(records)
    ]
    model = make_pipeline(DictVectorizer(), XGBRegressor(**SMALL)).fit(records, y)
    zero, absent = model.predict([{"n": 0, "on": False}, {}])
    assert zero != absent
    for caller in model, FrozenEstimator(model):
        assert_bits(exported(caller, records, outputs=["predict"]).run(records)["predict"], model.predict(records))
    assert_bits(exported(lambda rows: model.predict(rows), records).run(records)["features"], model.predict(records))


def test_only_the_class_stops_at_the_best_iteration():
    x, y = numbers()
    noise = np.random.default_rng(0).normal(size=ROWS)
    model = XGBRegressor(**SMALL | {"n_estimators": 99}, early_stopping_rounds=3, num_parallel_tree=2)
    booster = model.fit(x, y + 3 * noise, eval_set=[(x, y - noise)], verbose=False).get_booster()
    assert (model.predict(x) != booster.predict(DMatrix(x))).any()
    check(model, x, exact=True)
    check_booster(booster, x, exact=True)
    got = variant(booster, x, x, "predict", iteration_range=(1, 3), missing=0.0)
    assert_bits(got, booster.predict(DMatrix(x, missing=0.0), iteration_range=(1, 3)))


@pytest.mark.parametrize(
    "params",
    [DART, {"objective": "multi:softmax", "num_class": 3}, {"objective": "survival:aft", "base_score": 1.7}],
    ids=case_name,
)
def test_boosters(params):
    x, y = numbers(gaps=True)
    data = DMatrix(x, classes(y, 3), label_lower_bound=y, label_upper_bound=y + 1)
    check_booster(xgboost.train({"nthread": 1, "max_depth": 3} | params, data, 4), x)
