"""Faults planted in a model's steps are caught, and rounding alone refuses no ordinary model."""

import json

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, Normalizer, PowerTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tensord._export.models import registry, trees
from tensord._graph import op
from tensord._graph.splits import GAP_GOES_LEFT

from tests.support.export import assert_alike, exported
from tests.support.releases import BEFORE_SKLEARN_1_8

RANDOM = np.random.default_rng(0)
X = RANDOM.lognormal(size=(400, 4))
Y = np.log(X) @ [1, -2, 0.5, 1] + RANDOM.normal(size=len(X))
GAPPY = np.where(RANDOM.random(X.shape) < 0.1, np.nan, X)
TEXTS = [" ".join(words) for words in RANDOM.choice(list("abcdefghijkl"), (len(X), 9))]


def plant(monkeypatch, port, node, change):
    real = trees.ops

    def faulty(*arguments, **tables):
        tables[port] = tables[port].copy()
        tables[port][node] = change(tables[port][node])
        return real(*arguments, **tables)

    monkeypatch.setattr(trees, "ops", faulty)


def split_at(depth, tree):
    splits = np.flatnonzero(tree.children_left >= 0)
    return splits[tree.compute_node_depths()[splits].argsort()[0 if depth == "root" else -1]]


@pytest.mark.parametrize("depth", ["root", "deepest"])
@pytest.mark.parametrize("way", [-np.inf, np.inf])
@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, "sparse"])
def test_a_threshold_that_is_one_float_off_is_caught(depth, way, form, monkeypatch, tmp_path):
    sample, first = (TEXTS, TfidfVectorizer(token_pattern=r"\w")) if form == "sparse" else (form(X), MaxAbsScaler())
    model = make_pipeline(first, DecisionTreeRegressor(random_state=0)).fit(sample, Y)

    def next_float(threshold):
        last_on_the_left = np.float32(threshold)
        if last_on_the_left > threshold:
            last_on_the_left = np.nextafter(last_on_the_left, np.float32(-np.inf))
        return np.nextafter(last_on_the_left, np.float32(way))

    plant(monkeypatch, "thresholds", split_at(depth, model[-1].tree_), next_float)
    with pytest.raises(tensord.ExportError, match=r"(?s)DecisionTreeRegressor.*differs"):
        tensord.export(model, sample[:5], tmp_path / "p.json", outputs=["predict"])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("depth", ["root", "deepest"])
def test_a_wrong_side_for_gaps_is_caught(depth, monkeypatch, tmp_path):
    model = DecisionTreeRegressor(max_depth=4, random_state=0).fit(GAPPY, Y)
    assert tensord.export(model, X[:5], tmp_path / "p.json").exact
    plant(monkeypatch, "flags", split_at(depth, model.tree_), lambda flags: flags ^ GAP_GOES_LEFT)
    with pytest.raises(tensord.ExportError, match="differs"):
        tensord.export(model, X[:5], tmp_path / "p.json")


def change_method(monkeypatch, model, method, change):
    """Passes what the converter gives for one method through `change`."""
    converter = registry._converter_of(model)

    def faulty(fitted, x):
        methods = converter(fitted, x)
        return {**methods, method: lambda: change(methods)}

    monkeypatch.setitem(registry.MODELS, type(model), (faulty, None))


@pytest.mark.parametrize("method", ["decision_function", "predict_proba"])
def test_an_error_of_a_millionth_is_caught(method, monkeypatch, tmp_path):
    model = LogisticRegression().fit(X, Y > 0)
    model.coef_ *= 300
    change_method(monkeypatch, model, method, lambda methods: methods[method]() + 1e-6)
    with pytest.raises(tensord.ExportError, match="differs"):
        tensord.export(model, X, tmp_path / "p.json", outputs=[method])


def test_an_exact_tie_must_go_to_the_library_s_label(monkeypatch, tmp_path):
    rows = np.array([[0.0], [0.0], [1.0]])
    model = DecisionTreeClassifier(random_state=0).fit(rows, [0, 1, 1])
    assert tensord.export(model, rows, tmp_path / "p.json").exact

    def last_of_the_best(methods):
        return op("ArgMax", methods["predict_proba"](), axis=1, keepdims=False, select_last_index=True).seamless()

    change_method(monkeypatch, model, "predict", last_of_the_best)
    with pytest.raises(tensord.ExportError, match="differs"):
        tensord.export(model, rows, tmp_path / "p.json")


def test_a_label_may_differ_only_at_a_near_tie_and_no_check_has_one(tmp_path):
    model, path = LogisticRegression().fit(X, Y > 0), tmp_path / "p.json"
    model.coef_[:], model.intercept_[:] = [0.1, 0.2, -0.3, 0], 0
    rows = np.r_[X[:5], np.repeat(X[:, :1].round(1), 4, axis=1)]
    tensord.export(model, rows, path, outputs=["predict"])
    checked = np.array([check["request"]["inputs"]["x"][0] for check in json.loads(path.read_text())["checks"]], float)
    assert np.abs(model.decision_function(checked)).min() > 1e-13

    model.intercept_[:] = 1e-15
    assert (tensord.load(path).run({"x": rows})["predict"] != model.predict(rows)).any()
    assert tensord.verify(model, rows, path).ok
    model.intercept_[:] = 1e-9
    assert not tensord.verify(model, rows, path).ok


@pytest.mark.parametrize(("dtype", "offset", "tolerance"), [("float32", 100, 1e-4), ("float64", 1e5, 1e-9)])
def test_small_sums_of_large_terms_export(dtype, offset, tolerance, tmp_path):
    rows = (np.random.default_rng(1).normal(size=(300, 40)) + offset).astype(dtype)
    model = LogisticRegression().fit(rows - offset, rows[:, 0] > rows[:, 1])
    model.coef_ = (model.coef_ - model.coef_.mean()).astype(dtype)
    tensord.export(model, rows[:150], tmp_path / "p.json", outputs=["predict", "predict_proba", "decision_function"])
    assert tensord.verify(model, rows, tmp_path / "p.json").ok
    got = tensord.load(tmp_path / "p.json").run({"x": rows})
    np.testing.assert_allclose(got["predict_proba"], model.predict_proba(rows), 0, tolerance)


def test_wrong_features_are_caught_where_the_model_hides_them(tmp_path):
    model = make_pipeline(StandardScaler(), Ridge()).fit(X, Y)
    model[-1].coef_[0] = 0
    right = model[0].transform
    model[0].transform = lambda rows: right(rows) + np.array([1e-3, 0, 0, 0])
    with pytest.raises(tensord.ExportError, match=r"(?s)StandardScaler.*differs"):
        tensord.export(model, X, tmp_path / "p.json", outputs=["predict"])


FOREST, HISTOGRAM = RandomForestRegressor(3, random_state=0), HistGradientBoostingRegressor(max_iter=5)


@pytest.mark.parametrize(
    ("first", "last"),
    [
        (FunctionTransformer(np.log1p), HISTOGRAM),
        (PowerTransformer(), HISTOGRAM),
        (PowerTransformer(), FOREST),
        (PCA(3), FOREST),
        (make_pipeline(PCA(3), FunctionTransformer(np.round, kw_args={"decimals": 3})), HISTOGRAM),
        (Normalizer(), FOREST),
    ],
)
def test_approximate_features_fall_on_the_library_s_side_of_each_split(first, last, tmp_path):
    """Histogram boosting puts its thresholds on training values."""
    model = make_pipeline(first, last).fit(X, Y)
    report = tensord.export(model, X[:200], tmp_path / "p.json", outputs=["predict"])
    assert report.exact
    assert not report.approximate
    assert_alike(tensord.load(tmp_path / "p.json").run({"x": X})["predict"], model.predict(X), exact=True)


@pytest.mark.skipif(BEFORE_SKLEARN_1_8, reason="its own Yeo-Johnson curve wavers in float32")
def test_a_curve_in_float32_feeds_trees():
    rows = X.round(2).astype(np.float32)
    model = make_pipeline(PowerTransformer(), HISTOGRAM).fit(rows, Y)
    got = exported(model, rows[:200], outputs=["predict"]).run({"x": rows})
    assert_alike(got["predict"], model.predict(rows), exact=True)


def test_approximate_sparse_features_feed_trees():
    model = make_pipeline(TfidfVectorizer(token_pattern=r"\w", sublinear_tf=True), FOREST).fit(TEXTS, Y)
    got = exported(model, TEXTS[:200], outputs=["predict"]).run({"x": TEXTS})
    assert_alike(got["predict"], model.predict(TEXTS), exact=True)


def test_a_mixture_is_refused_only_where_its_rounding_to_float32_is_in_doubt_at_a_split():
    model = make_pipeline(PCA(1), DecisionTreeRegressor(max_depth=1, random_state=0)).fit(X, Y)
    threshold = np.float32(model[1].tree_.threshold[0])
    floats = np.float64(threshold) + np.arange(-2, 3)[:, None] * np.float64(np.spacing(threshold))
    [turn] = np.flatnonzero(np.diff(model[1].predict(floats)))
    pipeline, rows = exported(model, X, outputs=["predict"]), model[0].inverse_transform(floats)
    assert_alike(pipeline.run({"x": rows})["predict"], model.predict(rows), exact=True)
    with pytest.raises(tensord.TensordError, match="within rounding of a split"):
        pipeline.run({"x": rows[turn : turn + 2].mean(axis=0, keepdims=True)})
