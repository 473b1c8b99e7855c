"""Which outputs an export has, and what `verify` compares."""

import json

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import tensord
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from tests.support.export import assert_alike, exported

X = np.random.default_rng(0).normal(size=(90, 3))
PLANS = np.array(["free", "team", "firm"])[X.argmax(axis=1)]


def tree():
    return DecisionTreeClassifier(max_depth=3, random_state=0)


def search(estimator, option="max_depth"):
    return GridSearchCV(estimator, {option: [1, 3]}, cv=2)


def test_each_output_has_the_name_shape_and_dtype_of_its_method():
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, PLANS)
    pipeline = exported(model, X[:40], outputs=["features", "predict", "predict_proba", "decision_function"])
    got = pipeline.run({"x": X})
    assert_alike(got["features"], model[0].transform(X), exact=True)
    assert got["predict"].tolist() == model.predict(X).tolist()
    assert_alike(got["predict_proba"], model.predict_proba(X), exact=False)
    assert_alike(got["decision_function"], model.decision_function(X), exact=False)
    assert pipeline.description["metadata"]["classes"] == ["firm", "free", "team"]


@pytest.mark.parametrize(
    ("model", "labels", "names"),
    [
        (tree(), PLANS, ["predict", "predict_proba"]),
        (search(tree()), PLANS, ["predict", "predict_proba"]),
        (Ridge(), X[:, 0], ["predict"]),
        (make_pipeline(StandardScaler(), tree()), PLANS, ["features"]),
        (search(Pipeline([("s", StandardScaler()), ("t", tree())]), "t__max_depth"), PLANS, ["features"]),
    ],
)
def test_defaults(model, labels, names, tmp_path):
    report = tensord.export(model.fit(X, labels), X, tmp_path / "p.json")
    assert list(tensord.load(tmp_path / "p.json").run({"x": X})) == names
    assert any("outputs=" in note for note in report.notes) == (names == ["features"])


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), make_pipeline(MinMaxScaler(), tree())),
        make_pipeline(StandardScaler(), search(Pipeline([("s", MinMaxScaler()), ("t", tree())]), "t__max_depth")),
        make_pipeline(tree()),
    ],
)
@pytest.mark.parametrize("labels", [PLANS, X[:, 0] > 0, np.int32(X.argmax(axis=1) * 7)], ids=["text", "bool", "int32"])
def test_a_model_is_found_inside_pipelines_and_searches(model, labels):
    model = clone(model).fit(X, labels)
    assert_alike(exported(model, X[:30], outputs=["predict"]).run({"x": X})["predict"], model.predict(X), exact=True)


def test_sparse_features_lie_beside_predictions(tmp_path):
    frame = pd.DataFrame({"plan": PLANS, "size": np.where(X[:, 1] > 0, "big", "small")})
    model = make_pipeline(OneHotEncoder(), tree()).fit(frame, X[:, 2] > 0)
    tensord.export(model, frame, tmp_path / "p.json", outputs=["features", "predict"])
    got = tensord.load(tmp_path / "p.json").run(frame)
    parts = got["values"].values, got["indices"].values, np.r_[0, np.cumsum(got["indices"].lengths)]
    assert_alike(scipy.sparse.csr_array(parts).toarray(), model[0].transform(frame), exact=True)
    assert_alike(got["predict"], model.predict(frame), exact=True)
    assert tensord.verify(model, frame, tmp_path / "p.json").exact


@pytest.mark.parametrize(
    ("fitted", "outputs", "message"),
    [
        (Ridge(), ["proba"], "'proba', but an output is one of features, predict,"),
        (Ridge(), ["predict_proba"], "Ridge has no such method; it gives predict$"),
        (Ridge(), ["features"], "Ridge has no steps before it"),
        (Ridge(), [], "outputs is empty"),
        (StandardScaler(), ["predict"], "StandardScaler has no such method; it gives features$"),
        (GridSearchCV(Ridge(), {"alpha": [1]}, refit=False), None, "refit=True"),
    ],
)
def test_an_output_that_is_not_there_is_refused(fitted, outputs, message, tmp_path):
    with pytest.raises(tensord.ExportError, match=message):
        tensord.export(fitted.fit(X, X[:, 0]), X, tmp_path / "p.json", outputs=outputs)
    assert not list(tmp_path.iterdir())


def test_verify_catches_a_refit(tmp_path):
    model, path = make_pipeline(StandardScaler(), tree()).fit(X, PLANS), tmp_path / "p.json"
    tensord.export(model, X, path, outputs=["predict_proba"])
    assert tensord.verify(model, X, path).exact
    assert not tensord.verify(clone(model).fit(X, np.roll(PLANS, 1)), X, path).ok

    renamed = clone(model).fit(X, np.char.upper(PLANS))
    np.testing.assert_array_equal(renamed.predict_proba(X), model.predict_proba(X))
    assert "classes" in tensord.verify(renamed, X, path).problems[0]
    assert not tensord.verify(make_pipeline(StandardScaler(), Ridge()).fit(X, X[:, 0]), X, path).ok


def test_large_tables_are_safetensors_that_the_next_export_removes(tmp_path):
    for seed in 0, 1:
        forest = RandomForestClassifier(20, random_state=seed).fit(X, PLANS)
        tensord.export(forest, X, tmp_path / "p.json")
    constants = json.loads((tmp_path / "p.json").read_text())["constants"].values()
    named = {constant["file"] for constant in constants if isinstance(constant, dict) and "file" in constant}
    assert named == {path.name for path in tmp_path.glob("*.safetensors")} != set()
    assert tensord.verify(forest, X, tmp_path / "p.json").exact
