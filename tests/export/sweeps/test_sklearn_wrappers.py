"""Models that are made of other models."""

import numpy as np
import pytest
import tensord
from sklearn import calibration, ensemble, model_selection, multiclass, multioutput, preprocessing
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.neighbors import RadiusNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.support.export import exported
from tests.support.fitted_models import (
    METHODS,
    TARGETS,
    UNSEEN,
    X,
    after_sparse_steps,
    as_frame,
    check_model,
    check_refuses_as_library,
    with_gaps,
)

pytestmark = pytest.mark.filterwarnings("ignore")

FEW = {"n_estimators": 4, "random_state": 0}
TREE, STUMP = (DecisionTreeClassifier(max_depth=depth, random_state=0) for depth in (3, 1))
NUMBER_TREE = DecisionTreeRegressor(max_depth=3, random_state=0)
FOREST = ensemble.RandomForestClassifier(**FEW)
BOOSTED = ensemble.GradientBoostingClassifier(**FEW)
LOGISTIC = LogisticRegression()
SCALED = make_pipeline(preprocessing.StandardScaler(), LOGISTIC)
TREES = [("a", TREE), ("b", "drop"), ("c", STUMP), ("d", FOREST)]
MIXED = [("a", SCALED), ("b", "drop"), ("c", TREE)]
REGRESSORS = [("a", Ridge()), ("b", "drop"), ("c", NUMBER_TREE)]
SUBSETS = FEW | {"max_features": 3, "bootstrap_features": True}
GRID = {"max_depth": [1, 3]}

# Of trees alone, with sums in the library's order.
EXACT = {
    "grid search": (model_selection.GridSearchCV(TREE, GRID, cv=2), "words"),
    "halving search": (model_selection.HalvingGridSearchCV(TREE, GRID, cv=2, random_state=0), "two"),
    "elimination": (RFE(TREE, n_features_to_select=2), "many"),
    "self-training": (SelfTrainingClassifier(TREE), "many"),
    "threshold at a score": (model_selection.FixedThresholdClassifier(FOREST, threshold=0.25), "two"),
    "threshold of the first class": (model_selection.FixedThresholdClassifier(FOREST, pos_label="no"), "two"),
    "tuned threshold": (model_selection.TunedThresholdClassifierCV(FOREST, cv=2), "bools"),
    "isotonic forest": (CalibratedClassifierCV(FOREST, method="isotonic", cv=2), "words"),
    "soft vote": (ensemble.VotingClassifier(TREES, voting="soft", weights=[0.1, 5, 0.7, 2]), "words"),
    "hard vote with ties": (ensemble.VotingClassifier(TREES[:3]), "words"),
    "weighted hard vote": (ensemble.VotingClassifier(TREES, weights=[1, 9, 2, 1]), "many"),
    "stack of labels": (ensemble.StackingClassifier(TREES, TREE, stack_method="predict", cv=2), "words"),
    "stack with features": (ensemble.StackingClassifier(TREES, FOREST, passthrough=True, cv=2), "two"),
    "bag of subsets": (ensemble.BaggingClassifier(**SUBSETS), "words"),
    "bag of forests": (ensemble.BaggingClassifier(FOREST, **SUBSETS), "two"),
    "bags that lack classes": (ensemble.BaggingClassifier(make_pipeline(TREE), **FEW, max_samples=3), "many"),
    "bag of numbers": (ensemble.BaggingRegressor(**SUBSETS), "number"),
    "weighted median": (ensemble.AdaBoostRegressor(**FEW), "number"),
    "one against the rest, with ties": (multiclass.OneVsRestClassifier(TREE), "words"),
    "one against one, with ties": (multiclass.OneVsOneClassifier(STUMP), "words"),
    "one duel": (multiclass.OneVsOneClassifier(TREE), "two"),
    "several labels": (multiclass.OneVsRestClassifier(TREE), "labels"),
    "several numbers": (multioutput.MultiOutputRegressor(NUMBER_TREE), "numbers"),
    "chain of labels": (multioutput.ClassifierChain(TREE, order=[2, 0, 1]), "labels"),
}
CLOSE = {
    "threshold of a decision": (
        model_selection.FixedThresholdClassifier(
            SCALED, threshold=1, pos_label="no", response_method="decision_function"
        ),
        "two",
    ),
    "sigmoid of a pipeline": (CalibratedClassifierCV(SCALED, cv=2), "two"),
    "sigmoid of probabilities": (CalibratedClassifierCV(FOREST, cv=2, ensemble=False), "many"),
    "isotonic": (CalibratedClassifierCV(RidgeClassifier(), method="isotonic", cv=2), "two"),
    "isotonic of many": (CalibratedClassifierCV(LOGISTIC, method="isotonic", cv=2), "words"),
    "mixed soft vote": (ensemble.VotingClassifier(MIXED, voting="soft"), "two"),
    "mixed hard vote": (ensemble.VotingClassifier(MIXED), "many"),
    "mean": (ensemble.VotingRegressor(REGRESSORS, weights=[2, 7, 1]), "number"),
    "stack": (ensemble.StackingClassifier([*MIXED, ("d", RidgeClassifier())], cv=2), "words"),
    "trees on a stack": (ensemble.StackingClassifier(MIXED, BOOSTED, cv=2), "two"),
    "stack of numbers": (ensemble.StackingRegressor(REGRESSORS, passthrough=True, cv=2), "number"),
    "bag of votes": (ensemble.BaggingClassifier(RidgeClassifier(), **SUBSETS), "words"),
    "bag of lines": (ensemble.BaggingRegressor(Ridge(), **SUBSETS), "number"),
    "boosted stumps": (ensemble.AdaBoostClassifier(**FEW), "two"),
    "boosted trees": (ensemble.AdaBoostClassifier(TREE, **FEW, learning_rate=0.3), "words"),
    "boosting that stops early": (ensemble.AdaBoostClassifier(DecisionTreeClassifier(), **FEW), "many"),
    "boosted lines": (ensemble.AdaBoostClassifier(LOGISTIC, **FEW), "words"),
    "boosted bools": (ensemble.AdaBoostClassifier(RidgeClassifier(), **FEW), "bools"),
    "median of lines": (ensemble.AdaBoostRegressor(Ridge(), **FEW), "number"),
    "one against the rest": (multiclass.OneVsRestClassifier(SCALED), "many"),
    "one against the other": (multiclass.OneVsRestClassifier(LOGISTIC), "two"),
    "regressors against the rest": (multiclass.OneVsRestClassifier(Ridge()), "labels"),
    "one against one": (multiclass.OneVsOneClassifier(LOGISTIC), "many"),
    "chain of probabilities": (multioutput.ClassifierChain(LOGISTIC, chain_method="predict_proba"), "labels"),
    "chain of numbers": (multioutput.RegressorChain(Ridge(), order=[1, 0]), "numbers"),
    "nested": (
        CalibratedClassifierCV(
            ensemble.VotingClassifier(
                [("a", model_selection.GridSearchCV(TREE, GRID, cv=2)), ("b", multiclass.OneVsRestClassifier(SCALED))],
                voting="soft",
            ),
            cv=2,
        ),
        "words",
    ),
}


def fit(name, rows=X):
    model, target = (EXACT | CLOSE)[name]
    return clone(model).fit(rows, TARGETS[target])


@pytest.mark.parametrize("name", EXACT)
def test_wrappers_of_trees_give_the_librarys_bits(name):
    check_model(fit(name), exact=METHODS)


@pytest.mark.parametrize("name", CLOSE)
def test_wrappers(name):
    check_model(fit(name))


@pytest.mark.parametrize(
    "name", ["stack of numbers", "bag of subsets", "bag of votes", "boosted lines", "chain of numbers"]
)
def test_sparse_features(name):
    model, target = (EXACT | CLOSE)[name]
    check_model(after_sparse_steps(clone(model)).fit(as_frame(X), TARGETS[target]), as_frame(X), as_frame(UNSEEN * 2))


@pytest.mark.parametrize(
    "name", ["sigmoid of a pipeline", "mixed soft vote", "stack of numbers", "one against the rest"]
)
def test_float32_features(name):
    sample = X.astype("float32")
    check_model(fit(name, sample), sample, UNSEEN.astype("float32"), tolerance=1e-4)


def test_a_steep_isotonic_curve_would_magnify_a_float32_product():
    """So a row is refused or within the leeway, even on a rise that the sample misses."""
    random = np.random.default_rng(0)
    rows = random.normal(size=(40_000, 4)).astype("float32")
    labels = rows.sum(axis=1) + random.normal(size=len(rows)) > 0
    model = CalibratedClassifierCV(RidgeClassifier(), method="isotonic", cv=2).fit(rows[:4000], labels[:4000])
    with pytest.raises(tensord.ExportError, match="so steep"):
        exported(model, rows[:4000])

    pipeline = exported(model, rows[-2:])
    got = pipeline.run({"x": rows}, errors="skip")
    kept = np.delete(rows, [problem["record"] for problem in got["rejected"]], axis=0)
    assert len(kept) > 0.98 * len(rows)
    leeway = pipeline.description["metadata"]["leeway"]["predict_proba"]
    assert np.abs(got["predict_proba"] - model.predict_proba(kept)).max() <= leeway <= 1e-4


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("out_of_bounds", ["nan", "clip"])
def test_isotonic_regression(out_of_bounds, dtype):
    sample, rows = X[:, 0].astype(dtype), np.r_[X[:, 0], UNSEEN[:, 0] * 3].astype(dtype)
    model = IsotonicRegression(out_of_bounds=out_of_bounds).fit(sample, TARGETS["number"])
    check_model(model, sample[:9], rows, exact=["predict"] if dtype == "float64" else [], tolerance=1e-6)


def test_isotonic_regression_may_raise_beyond_its_ends():
    model = IsotonicRegression(out_of_bounds="raise").fit(X[:, :1], TARGETS["number"])
    pipeline = check_model(model, X[:9, :1], X[:, :1], exact=["predict"])
    with pytest.raises(tensord.TensordError, match="beyond"):
        pipeline.run({"x": np.nextafter(X[:, :1].max(keepdims=True), np.inf)})


@pytest.mark.parametrize("method", ["predict", "transform"])
def test_a_function_calibrates_by_itself(method):
    forest = clone(FOREST).set_params(max_depth=3).fit(X, TARGETS["bools"])
    curve = IsotonicRegression(out_of_bounds="clip").fit(forest.predict_proba(X)[:, 1], TARGETS["bools"])

    def calibrated(rows):
        return getattr(curve, method)(forest.predict_proba(rows)[:, 1])

    np.testing.assert_array_equal(exported(calibrated, X).run({"x": UNSEEN})["features"], calibrated(UNSEEN))


@pytest.mark.parametrize("name", ["bag of subsets", "boosted stumps", "weighted median"])
def test_many_trees_are_one_step(name, tmp_path):
    tensord.export(fit(name), X, tmp_path / "p.json")
    assert (tmp_path / "p.json").read_text().count('"TreeEnsemble"') == 1


def test_a_bag_takes_gaps_and_checks_only_the_columns_that_it_drew():
    fitted = ensemble.BaggingRegressor(n_estimators=2, max_features=1, random_state=0)
    fitted.fit(with_gaps(X), TARGETS["number"])
    pipeline = check_model(fitted, with_gaps(X), with_gaps(UNSEEN, range(4)), exact=METHODS)
    assert 0 < check_refuses_as_library(fitted, pipeline, np.inf) < 4


def test_ada_boost_refuses_gaps_that_its_trees_would_take():
    fitted = fit("boosted stumps")
    assert check_refuses_as_library(fitted, exported(fitted, X), np.nan) == 4


@pytest.mark.skipif(not hasattr(calibration, "_TemperatureScaling"), reason="new in 1.8")
@pytest.mark.parametrize("target", ["two", "bools", "words"])
@pytest.mark.parametrize("model", [FOREST, LOGISTIC], ids=["probabilities", "decisions"])
def test_temperature(model, target):
    """scikit-learn's fit takes a label that is a number for an index, so one such as 30 reads stray memory."""
    check_model(CalibratedClassifierCV(model, method="temperature", cv=2).fit(X, TARGETS[target]))


def test_a_fold_that_lacks_a_class():
    labels = np.where(np.arange(120) < 4, 0, TARGETS["many"])
    folds = [(np.arange(60, 120), np.arange(60)), (np.arange(60), np.arange(60, 120))]
    check_model(CalibratedClassifierCV(LOGISTIC, cv=folds).fit(X, labels))


def test_frozen_models():
    frozen = FrozenEstimator(clone(SCALED).fit(X, TARGETS["two"]))
    check_model(CalibratedClassifierCV(frozen).fit(UNSEEN, TARGETS["two"]))
    check_model(model_selection.FixedThresholdClassifier(frozen, threshold=0.9).fit(X, TARGETS["two"]))


def test_a_frozen_transformer_before_a_model():
    scaler = FrozenEstimator(preprocessing.StandardScaler().fit(UNSEEN))
    check_model(make_pipeline(scaler, clone(TREE)).fit(X, TARGETS["two"]), exact=METHODS)


def test_labels_that_every_row_has_or_none():
    labels = np.c_[np.ones(120, int), TARGETS["labels"], np.zeros(120, int)]
    check_model(multiclass.OneVsRestClassifier(LOGISTIC).fit(X, labels))


def test_several_targets_have_labels_but_no_single_array_of_probabilities():
    fitted = multioutput.MultiOutputClassifier(TREE).fit(X, np.c_[TARGETS["two"], TARGETS["words"]])
    check_model(fitted, outputs=["predict"])
    with pytest.raises(tensord.ExportError, match=r'outputs=\["predict"\]'):
        exported(fitted, X, outputs=["predict_proba"])


def test_members_with_steps_of_their_own():
    members = [("a", after_sparse_steps(LOGISTIC)), ("b", after_sparse_steps(TREE))]
    fitted = ensemble.StackingClassifier(members, cv=2).fit(as_frame(X), TARGETS["words"])
    check_model(fitted, as_frame(X), as_frame(UNSEEN * 2))
    records = as_frame(X).to_dict("records")
    fitted = CalibratedClassifierCV(make_pipeline(DictVectorizer(), LOGISTIC), cv=2).fit(records, TARGETS["two"])
    check_model(fitted, records, records[::-1])


def test_a_refusal_names_the_member():
    fitted = ensemble.VotingClassifier([("a", TREE), ("near", RadiusNeighborsClassifier(1e9))]).fit(X, TARGETS["two"])
    with pytest.raises(tensord.ExportError, match=r"VotingClassifier.*near \(RadiusNeighborsClassifier\)"):
        exported(fitted, X)


INVERSES = {
    "none": {},
    "functions": {"func": np.log1p, "inverse_func": np.expm1},
    "lambdas": {"func": lambda y: y / 10 + 1, "inverse_func": lambda y: (y - 1) * 10},
    "standard": {"transformer": preprocessing.StandardScaler()},
    "robust": {"transformer": preprocessing.RobustScaler()},
    "two scalers": {"transformer": make_pipeline(preprocessing.MaxAbsScaler(), preprocessing.MinMaxScaler((2, 5)))},
    "box-cox": {"transformer": preprocessing.PowerTransformer("box-cox")},
    "yeo-johnson": {"transformer": preprocessing.PowerTransformer()},
    "uniform": {"transformer": preprocessing.QuantileTransformer(n_quantiles=30)},
    "normal": {"transformer": preprocessing.QuantileTransformer(n_quantiles=30, output_distribution="normal")},
}


@pytest.mark.parametrize("name", INVERSES)
def test_transformed_target(name):
    """A full tree predicts the least and the greatest target, and a line goes past them."""
    for regressor in DecisionTreeRegressor(random_state=0), Ridge():
        fitted = TransformedTargetRegressor(regressor, **INVERSES[name]).fit(X, TARGETS["number"])
        check_model(fitted, X, np.r_[X, UNSEEN * 3])


@pytest.mark.parametrize("name", ["standard", "yeo-johnson", "normal"])
def test_several_transformed_targets_of_both_signs(name):
    check_model(TransformedTargetRegressor(NUMBER_TREE, **INVERSES[name]).fit(X, TARGETS["numbers"]))


def test_an_unknown_inverse_is_refused():
    fitted = TransformedTargetRegressor(NUMBER_TREE, transformer=PCA()).fit(X, TARGETS["numbers"])
    with pytest.raises(tensord.ExportError, match=r"transformer=PCA .* inverse_transform"):
        exported(fitted, X)


@pytest.mark.parametrize("model", [FOREST, multioutput.MultiOutputClassifier(LOGISTIC)], ids=["forest", "wrapper"])
def test_a_record_gets_the_probabilities_of_each_target(model):
    fitted = make_pipeline(preprocessing.StandardScaler(), clone(model)).fit(X, TARGETS["labels"])
    got = exported(fitted, X, outputs=["predict", "predict_proba"]).run({"x": UNSEEN})
    np.testing.assert_array_equal(got["predict"], fitted.predict(UNSEEN))
    assert got["predict_proba"].shape == (len(UNSEEN), 3, 2)
    for target, want in enumerate(fitted.predict_proba(UNSEEN)):
        np.testing.assert_allclose(got["predict_proba"][:, target], want, 1e-12, 1e-12)
    with pytest.raises(tensord.ExportError, match="a function cannot take"):
        exported(lambda rows: fitted.predict_proba(rows)[0], X)
