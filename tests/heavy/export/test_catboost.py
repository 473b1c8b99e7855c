"""Exported CatBoost models against the library, on rows that neither the fit nor the export has seen."""

import json

import numpy as np
import pandas as pd
import pytest
import tensord
from catboost import CatBoost, CatBoostClassifier, CatBoostRanker, CatBoostRegressor, sum_models, to_classifier
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.support.formats import run_op

QUIET = {"iterations": 25, "depth": 4, "verbose": 0, "thread_count": 1, "allow_writing_files": False}
NUMBERS, CATEGORIES = ["size", "gappy", "count"], ["town", "code", "plan", "member"]
TOWNS = ["", "Zürich", "東京", "nan", "1", " a", "x" * 70, *(f"town {number}" for number in range(9))]
POLICIES = ["SymmetricTree", "Depthwise", "Lossguide"]


def people(seed, rows=600):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "size": rng.normal(size=rows),
            "town": rng.choice(TOWNS, rows),
            "gappy": np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows)),
            "code": rng.choice([-3, 0, 7, 12, 2**40], rows),
            "plan": pd.Categorical(rng.choice(["free", "team", "firm"], rows)),
            "count": rng.integers(0, 9, rows),
            "member": rng.random(rows) < 0.5,
        }
    )


TRAIN = people(0)
SIGNAL = (
    (TRAIN.town.map(TOWNS.index) % 3 - 1) * np.where(TRAIN.gappy.fillna(1) > 0, 1, -1)
    + (TRAIN.code % 2) * np.where(TRAIN.member, 1, -1)
    + (TRAIN.plan == "team") * TRAIN["size"]
    + TRAIN["size"] / 2
    + TRAIN["count"] / 9
).to_numpy()
TWO, THREE = (SIGNAL > 0.5).astype(int), np.digitize(SIGNAL, [0, 1])


def hostile_rows(model, columns):
    """On each border and the floats beside it, with gaps where the fit had none, and with new categories."""
    rng, rows = np.random.default_rng(1), people(1, 1500)
    for position, borders in model.get_borders().items():
        if (name := columns[position]) in ("size", "gappy"):
            near = np.array(borders, np.float32)
            with np.errstate(over="ignore"):
                near = np.concatenate([near, np.nextafter(near, np.inf), np.nextafter(near, -np.inf)]).astype(float)
            cells = [*near, *np.nextafter(near, np.inf), *[np.nan] * 5, np.inf, -np.inf, 1e300, -1e300, -0.0]
            rows.loc[:999, name] = rng.choice(cells, 1000)
    rows.loc[::7, "town"] = "Αθήνα"
    rows.loc[::11, "code"] = -(2**63)
    rows["plan"] = rows.plan.cat.add_categories("new").mask(rows.index % 13 == 0, "new")
    return rows[columns]


def assert_exports(model, sample, rows, tmp_path, is_exact=True):
    methods = [method for method in ("predict", "predict_proba") if hasattr(model, method)]
    tensord.export(model, sample, tmp_path / "model.json", outputs=methods)
    got = tensord.load(tmp_path / "model.json").run(rows if isinstance(rows, pd.DataFrame) else {"x": rows})
    for method in methods:
        want = getattr(model, method)(rows)
        assert got[method].shape == want.shape
        assert got[method].dtype == want.dtype
        if is_exact and method == "predict":
            np.testing.assert_array_equal(got[method], want)
        else:
            np.testing.assert_allclose(got[method], want, rtol=1e-12, atol=1e-15)


def check(model, target, tmp_path, columns=NUMBERS, is_exact=True, **fit):
    model.fit(TRAIN[columns], target, cat_features=[name for name in columns if name in CATEGORIES], **fit)
    assert_exports(model, TRAIN[columns][:12], hostile_rows(model, columns), tmp_path, is_exact)


def saved(model, tmp_path, **options):
    model.save_model(str(tmp_path / "saved.json"), format="json", **options)
    return json.loads((tmp_path / "saved.json").read_bytes())


def test_hash_of_every_length(server, rng, tmp_path):
    alphabets = [list("abcXYZ 019"), list("aé東😀")]
    texts = {"".join(rng.choice(letters, length)) for letters in alphabets for length in [*range(200), 1000, 1024]}
    frame = pd.DataFrame({"text": sorted(texts)})
    model = CatBoostRegressor(**QUIET, cat_features=["text"]).fit(frame, rng.random(len(frame)))
    known = saved(model, tmp_path, pool=frame)["features_info"]["cat_features_hash"]
    assert {each["value"] for each in known} == texts
    keys = np.array([each["value"] for each in known])
    got = run_op(server, "HashBucket", {"x": keys}, {"num_buckets": 2**32, "hash": "catboost"})
    assert got.tolist() == [each["hash"] for each in known]


@pytest.mark.parametrize("nan_mode", ["Min", "Max"])
@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("columns", [NUMBERS, list(TRAIN)], ids=["numbers", "categories"])
def test_sums_have_the_librarys_bits(columns, policy, nan_mode, tmp_path):
    check(CatBoostRegressor(**QUIET, grow_policy=policy, nan_mode=nan_mode), SIGNAL, tmp_path, columns)


@pytest.mark.parametrize("nan_mode", ["Min", "Max"])
def test_combinations_of_each_kind(nan_mode, tmp_path):
    model = CatBoostRegressor(**QUIET | {"iterations": 220, "depth": 5}, nan_mode=nan_mode, one_hot_max_size=3)
    check(model, SIGNAL, tmp_path, list(TRAIN))
    elements = [each for ctr in saved(model, tmp_path)["features_info"]["ctrs"] for each in ctr["elements"]]
    kinds = {each["combination_element"] for each in elements}
    assert kinds == {"cat_feature_value", "float_feature", "cat_feature_exact_value"}


@pytest.mark.parametrize(
    "counter",
    ["Borders:TargetBorderCount=3", "Buckets:TargetBorderCount=2", "BinarizedTargetMeanValue", "Counter:Prior=0.5"],
)
def test_types_of_counter(counter, tmp_path):
    model = CatBoostRegressor(**QUIET, simple_ctr=[counter], combinations_ctr=[counter], max_ctr_complexity=3)
    check(model, SIGNAL, tmp_path, list(TRAIN))
    assert {ctr["ctr_type"] for ctr in saved(model, tmp_path)["features_info"]["ctrs"]} == {counter.split(":")[0]}


@pytest.mark.parametrize("options", [{}, {"one_hot_max_size": 255}, {"ctr_leaf_count_limit": 4}, {"depth": 0}], ids=str)
def test_categories_alone(options, tmp_path):
    check(CatBoostClassifier(**QUIET | options), THREE, tmp_path, CATEGORIES)


@pytest.mark.parametrize(
    ("options", "target"),
    [
        ({}, TWO),
        ({}, TWO > 0),
        ({}, TWO + 0.5),
        ({}, np.array(["stays", "goes"])[TWO]),
        ({"class_names": [1, 0]}, TWO),
        ({"target_border": 0.5}, SIGNAL),
        ({"loss_function": "CrossEntropy"}, 1 / (1 + np.exp(-SIGNAL))),
        ({"loss_function": "MultiClass"}, TWO),
        ({"grow_policy": "Lossguide"}, np.array(["low", "fair", "high"])[THREE]),
        ({"classes_count": 6}, THREE * 2),
        ({"class_names": [2, 7, 0, 1]}, THREE),
        ({"loss_function": "MultiClassOneVsAll", "classes_count": 4}, THREE),
        ({"loss_function": "MultiLogloss"}, np.c_[TWO, THREE == 1, 1 - TWO]),
        ({"loss_function": "MultiCrossEntropy"}, np.c_[TWO, THREE / 2]),
    ],
)
def test_classifiers(options, target, tmp_path):
    check(CatBoostClassifier(**QUIET, **options), target, tmp_path, list(TRAIN))


@pytest.mark.parametrize("threshold", [0.0, 0.2, 0.9, 1.0])
@pytest.mark.parametrize(("loss", "target"), [("Logloss", TWO), ("MultiLogloss", np.c_[TWO, 1 - TWO])])
def test_probability_threshold(loss, target, threshold, tmp_path):
    model = CatBoostClassifier(**QUIET, loss_function=loss, learning_rate=0.5).fit(TRAIN[NUMBERS], target)
    model.set_probability_threshold(threshold)
    assert_exports(model, TRAIN[NUMBERS], hostile_rows(model, NUMBERS), tmp_path)


@pytest.mark.parametrize(
    ("loss", "target", "is_exact"),
    [
        ("Quantile:alpha=0.9", SIGNAL, True),
        ("MultiQuantile:alpha=0.1,0.5,0.9", SIGNAL, True),
        ("MultiRMSE", np.c_[SIGNAL, THREE], True),
        ("SurvivalAft", np.c_[THREE + 1, THREE + 2], True),
        ("Poisson", THREE, False),
        ("Tweedie:variance_power=1.5", THREE, False),
        ("RMSEWithUncertainty", SIGNAL, False),
    ],
)
def test_regression_losses(loss, target, is_exact, tmp_path):
    check(CatBoostRegressor(**QUIET, loss_function=loss), target, tmp_path, is_exact=is_exact)


def test_ranker_and_base_class_give_raw_scores(tmp_path):
    check(CatBoostRanker(**QUIET), THREE, tmp_path, list(TRAIN), group_id=np.arange(len(TRAIN)) // 10)
    check(CatBoost({**QUIET, "loss_function": "MultiClass"}), THREE, tmp_path)


def test_best_model_scaled_and_loaded(tmp_path):
    model = CatBoostRegressor(**QUIET, learning_rate=0.9, use_best_model=True, cat_features=CATEGORIES)
    model.fit(TRAIN[:100], SIGNAL[:100], eval_set=(TRAIN[100:], SIGNAL[100:]))
    assert model.tree_count_ < QUIET["iterations"]
    model.set_scale_and_bias(0.3, -1.7)
    model.save_model(str(tmp_path / "model.cbm"))
    loaded = CatBoostRegressor().load_model(str(tmp_path / "model.cbm"))
    assert_exports(loaded, TRAIN, hostile_rows(model, list(TRAIN)), tmp_path)


def test_columns_in_another_order(tmp_path):
    model = CatBoostRegressor(**QUIET).fit(TRAIN[NUMBERS], SIGNAL)
    assert_exports(model, TRAIN[NUMBERS[::-1]], hostile_rows(model, NUMBERS), tmp_path)


@pytest.mark.parametrize(("columns", "dtype"), [(["size", "code"], object), (["size", "town"], str)])
def test_arrays_of_numbers_and_categories(columns, dtype, tmp_path):
    train, rows = (frame[columns].astype(object).to_numpy().astype(dtype) for frame in (TRAIN, people(1)))
    assert_exports(CatBoostRegressor(**QUIET, cat_features=[1]).fit(train, SIGNAL), train, rows, tmp_path)


def test_after_sparse_features(tmp_path):
    texts = [(frame.town + " " + frame.plan.astype(str)).tolist() for frame in (TRAIN, people(1))]
    model = make_pipeline(TfidfVectorizer(token_pattern=r"\w+"), CatBoostClassifier(**QUIET)).fit(texts[0], TWO)
    assert_exports(model, *texts, tmp_path)


def test_after_a_column_transformer(tmp_path):
    steps = make_column_transformer((StandardScaler(), NUMBERS), ("passthrough", ["town", "code"]))
    model = make_pipeline(steps, CatBoostRegressor(**QUIET, cat_features=[3, 4])).fit(TRAIN, SIGNAL)
    assert_exports(model, TRAIN, people(1), tmp_path)


def test_a_gap_among_categories_is_refused_as_in_the_library(tmp_path):
    model = CatBoostRegressor(**QUIET, cat_features=CATEGORIES).fit(TRAIN, SIGNAL)
    tensord.export(model, TRAIN, tmp_path / "model.json")
    with pytest.raises(tensord.TensordError, match="town"):
        tensord.load(tmp_path / "model.json").run(TRAIN.assign(town=TRAIN.town.mask(TRAIN.member)))


def test_embeddings_and_text_are_refused(tmp_path):
    frame = TRAIN[NUMBERS].assign(vector=list(np.c_[SIGNAL, TWO]), words=TRAIN.town + " is here")
    for option, column in ("embedding_features", "vector"), ("text_features", "words"):
        sample = frame[[*NUMBERS, column]]
        model = CatBoostClassifier(**QUIET, **{option: [column]}).fit(sample, TWO)
        with pytest.raises(tensord.ExportError, match=f"column '{column}' is among its {option}"):
            tensord.export(model, sample, tmp_path / "model.json")


def test_counters_that_differ_only_in_their_target(tmp_path):
    counters = ["Borders:TargetBorderCount=1", "Borders:TargetBorderCount=4"]
    check(CatBoostRegressor(**QUIET, simple_ctr=counters), SIGNAL, tmp_path, list(TRAIN))
    check(CatBoostRegressor(**QUIET, loss_function="MultiRMSE"), np.c_[SIGNAL, TRAIN.code % 2], tmp_path, list(TRAIN))


def test_sum_of_models(tmp_path):
    options = {**QUIET, "cat_features": CATEGORIES, "loss_function": "MultiClassOneVsAll"}
    parts = [CatBoostClassifier(**options).fit(TRAIN[:rows], THREE[:rows]) for rows in (300, 600)]
    assert_exports(to_classifier(sum_models(parts, [0.3, 0.7])), TRAIN, people(1), tmp_path)


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize(("loss", "target"), [("Logloss", TWO), ("MultiClass", THREE), ("MultiClassOneVsAll", THREE)])
def test_raw_scores_leaves_and_logarithms(policy, loss, target, tmp_path):
    model = CatBoostClassifier(
        **QUIET, grow_policy=policy, loss_function=loss, max_leaves=9 if policy == "Lossguide" else None
    )
    model.fit(TRAIN, target, cat_features=CATEGORIES)
    rows = hostile_rows(model, list(TRAIN))

    def methods(frame):
        return {
            "raw": model.predict(frame, prediction_type="RawFormulaVal"),
            "leaves": model.calc_leaf_indexes(frame),
            "logarithms": model.predict_log_proba(frame),
        }

    tensord.export(methods, TRAIN[:12], tmp_path / "model.json")
    got, want = tensord.load(tmp_path / "model.json").run(rows), methods(rows)
    np.testing.assert_array_equal(got["raw"], want["raw"])
    np.testing.assert_array_equal(got["leaves"], want["leaves"])
    np.testing.assert_allclose(got["logarithms"], want["logarithms"], rtol=1e-12)


def test_a_sample_with_few_categories(tmp_path):
    train = TRAIN[["size", "town"]].astype({"town": "category"})
    model = CatBoostRegressor(**QUIET, cat_features=["town"]).fit(train, SIGNAL)
    few = train.head(2).assign(town=lambda frame: frame.town.cat.remove_unused_categories())
    assert_exports(model, few, train, tmp_path)
