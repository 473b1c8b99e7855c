"""scikit-learn's trees, forests and boosting give the library's bits, on both sides of every threshold."""

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn import ensemble, tree
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from tests.support.export import case_name, check, exported
from tests.support.fitted_models import (
    METHODS,
    TARGETS,
    UNSEEN,
    X,
    after_sparse_steps,
    as_frame,
    check_model,
    check_refuses_as_library,
    run,
    with_gaps,
)

FEW = {"n_estimators": 4, "random_state": 0}
SHORT = {"max_iter": 4, "min_samples_leaf": 3, "random_state": 0}
SHALLOW = tree.DecisionTreeRegressor(max_depth=2, random_state=0)


def around_thresholds(fitted):
    """Rows whose cells are at a threshold, or beside it in float64 or float32, or where float32 rounds either way."""
    if hasattr(fitted, "_predictors"):
        nodes = np.concatenate([each.nodes for stage in fitted._predictors for each in stage])
        features, thresholds = np.where(nodes["is_leaf"], -1, nodes["feature_idx"]), nodes["num_threshold"]
    else:
        trees = [each.tree_ for each in np.ravel(getattr(fitted, "estimators_", [fitted]))]
        features = np.concatenate([each.feature for each in trees])
        thresholds = np.concatenate([each.threshold for each in trees])
    columns, random = [], np.random.default_rng(0)
    for column in range(X.shape[1]):
        own = np.append(thresholds[(features == column) & np.isfinite(thresholds)], 0)
        narrow = own.astype("float32")
        beside = [np.nextafter(narrow, np.float32(side)).astype(float) for side in (-np.inf, np.inf)]
        points = np.concatenate([own, narrow, *beside, *((narrow + each) / 2 for each in beside)])
        cells = np.concatenate([points, np.nextafter(points, -np.inf), np.nextafter(points, np.inf)])
        columns.append(random.choice(cells, 2000))
    return np.column_stack(columns)


@pytest.mark.parametrize(
    ("model", "target"),
    [
        (tree.DecisionTreeClassifier(random_state=0), "words"),
        (tree.DecisionTreeRegressor(random_state=0), "numbers"),
        (tree.ExtraTreeClassifier(random_state=0), "bools"),
        (tree.ExtraTreeRegressor(random_state=0), "number"),
        (ensemble.RandomForestClassifier(**FEW), "many"),
        (ensemble.RandomForestRegressor(**FEW), "numbers"),
        (ensemble.ExtraTreesClassifier(**FEW, max_depth=4, class_weight="balanced"), "two"),
        (ensemble.ExtraTreesRegressor(**FEW), "number"),
    ],
    ids=case_name,
)
def test_forests_round_to_float32_and_send_gaps_to_the_learnt_side(model, target):
    fitted = clone(model).fit(with_gaps(X), TARGETS[target])
    check_model(fitted, with_gaps(X), with_gaps(around_thresholds(fitted), range(4)), exact=METHODS)


@pytest.mark.parametrize(
    ("model", "target"),
    [
        (ensemble.GradientBoostingClassifier(**FEW), "two"),
        (ensemble.GradientBoostingClassifier(**FEW, loss="exponential"), "bools"),
        (ensemble.GradientBoostingClassifier(**FEW, init="zero"), "words"),
        (ensemble.GradientBoostingClassifier(**FEW, init=DummyClassifier(strategy="most_frequent")), "many"),
        (ensemble.GradientBoostingRegressor(**FEW, loss="huber", subsample=0.5), "number"),
        (ensemble.GradientBoostingRegressor(**FEW, loss="quantile"), "number"),
        (ensemble.GradientBoostingRegressor(**FEW, init=SHALLOW), "number"),
        (ensemble.HistGradientBoostingClassifier(**SHORT), "two"),
        (ensemble.HistGradientBoostingClassifier(**SHORT), "many"),
        (ensemble.HistGradientBoostingRegressor(**SHORT, loss="absolute_error"), "number"),
    ],
    ids=case_name,
)
def test_boosted_sums_are_exact(model, target):
    fitted = clone(model).fit(X, TARGETS[target])
    check_model(fitted, X, around_thresholds(fitted), exact=["predict", "decision_function"])


@pytest.mark.parametrize(("loss", "target"), [("log_loss", "two"), ("exponential", "two"), ("log_loss", "many")])
def test_boosting_starts_from_a_models_clipped_probabilities(loss, target):
    init = tree.DecisionTreeClassifier(max_depth=3, random_state=0)
    check_model(ensemble.GradientBoostingClassifier(**FEW, loss=loss, init=init).fit(X, TARGETS[target]))


@pytest.mark.parametrize("loss", ["poisson", "gamma"])
def test_histogram_boosting_has_a_log_link_and_takes_infinity(loss):
    fitted = ensemble.HistGradientBoostingRegressor(**SHORT, loss=loss).fit(with_gaps(X), TARGETS["number"])
    check_model(fitted, with_gaps(X), np.r_[with_gaps(UNSEEN, range(4)), [[np.inf] * 4, [-np.inf] * 4, [1e300] * 4]])


def test_a_score_of_zero_is_the_second_class_only_in_plain_boosting():
    rows, labels = np.zeros((40, 1)), ["a", "b"] * 20
    for model, label in (
        (ensemble.GradientBoostingClassifier(**FEW), "b"),
        (ensemble.HistGradientBoostingClassifier(**SHORT), "a"),
    ):
        assert run(exported(model.fit(rows, labels), rows), rows)["predict"][0] == label == model.predict(rows)[0]


@pytest.mark.parametrize("early_stopping", [False, True])
def test_histogram_boosting_moves_and_encodes_its_categories(early_stopping):
    def table(rows):
        frame = as_frame(rows).assign(b=lambda frame: frame.b.round() * 100)
        frame.loc[::7, ["word", "b"]] = np.nan
        return frame.astype({"word": "category"})

    model = ensemble.HistGradientBoostingRegressor(
        **SHORT, categorical_features=["b", "word"], early_stopping=early_stopping
    )
    fitted = model.fit(table(X), TARGETS["numbers"].sum(axis=1))
    assert not set(table(UNSEEN * 2).word) <= set(table(X).word)
    check_model(fitted, table(X), table(UNSEEN * 2), exact=METHODS)
    check_model(fitted, table(X).iloc[:, ::-1], table(UNSEEN), exact=METHODS)


def test_histogram_boosting_reads_categories_from_an_array():
    def table(rows):
        return np.c_[rows[:, :3], np.round(rows[:, 3] * 20) + 100]

    fitted = ensemble.HistGradientBoostingRegressor(**SHORT, categorical_features=[3])
    fitted.fit(table(np.tile(X, (12, 1))), np.tile(np.sin(X[:, 3] * 20), 12))
    odd = [[0, 0, 0, cell] for cell in (-1, 100.5, np.nan, 1e9)]
    check_model(fitted, table(X), np.r_[table(UNSEEN), odd], exact=METHODS)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("model", "refused"),
    [
        (ensemble.RandomForestRegressor(**FEW), [0, 4, 4]),
        (ensemble.GradientBoostingRegressor(**FEW), [4, 4, 4]),
        (ensemble.IsolationForest(**FEW), [0, 0, 0]),
    ],
    ids=case_name,
)
def test_refuses_the_numbers_that_the_library_refuses(model, refused):
    fitted = clone(model).fit(X, TARGETS["number"])
    pipeline = exported(fitted, X)
    assert [check_refuses_as_library(fitted, pipeline, cell) for cell in (np.nan, -np.inf, 3.5e38)] == refused


@pytest.mark.parametrize(
    "model",
    [
        ensemble.RandomForestClassifier(**FEW),
        ensemble.GradientBoostingClassifier(**FEW),
        ensemble.IsolationForest(**FEW),
    ],
    ids=case_name,
)
def test_sparse_features(model):
    fitted = after_sparse_steps(clone(model)).fit(as_frame(X), TARGETS["many"])
    check_model(fitted, as_frame(X), as_frame(UNSEEN * 2))


def test_a_gap_in_a_sparse_row_of_an_isolation_forest():
    fitted = after_sparse_steps(ensemble.IsolationForest(**FEW)).fit(as_frame(X))
    check_model(fitted, as_frame(with_gaps(X)), as_frame(with_gaps(UNSEEN)))


@pytest.mark.parametrize(
    "options", [{}, {"max_features": 2}, {"max_samples": 1}, {"max_samples": 8, "contamination": 0.3}], ids=str
)
def test_isolation_forest(options):
    """With few samples many rows have the very score that is the offset."""
    fitted = ensemble.IsolationForest(**FEW, **options).fit(X)
    check_model(fitted, X, np.r_[X, with_gaps(around_thresholds(fitted))])


def test_several_targets_have_labels_but_no_single_array_of_probabilities():
    labels = np.c_[TARGETS["two"], TARGETS["words"].astype(str)]
    fitted = ensemble.RandomForestClassifier(**FEW).fit(X, labels)
    check_model(fitted, outputs=["predict"])
    with pytest.raises(tensord.ExportError, match=r'outputs=\["predict"\]'):
        exported(fitted, X, outputs=["predict_proba"])


def test_large_integers_round_as_in_the_library():
    frame = pd.DataFrame({"id": 2**24 + np.arange(120), "half": X[:, 0]})
    fitted = tree.DecisionTreeRegressor(random_state=0).fit(frame, np.arange(120))
    check_model(fitted, frame, frame.assign(id=frame.id + 1), exact=METHODS)


@pytest.mark.parametrize("sparse_output", [True, False])
def test_leaves_as_features(sparse_output):
    check(ensemble.RandomTreesEmbedding(**FEW, sparse_output=sparse_output).fit(X), X, UNSEEN)


def test_a_forest_that_saw_one_class():
    check_model(ensemble.RandomForestClassifier(**FEW).fit(X, ["only"] * len(X)), exact=METHODS)
