"""The explorer shows a model's scores under the names of their classes."""

import json

import pytest
import tensord
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from tests.heavy.explorer.page import Page
from tests.support.predictions import LABELS, OUTPUTS, ROWS, assert_predicted, export_classifier
from tests.support.server import Server


@pytest.mark.parametrize("kind", LABELS)
def test_classes_are_named(chromium, tmp_path, kind):
    fitted = export_classifier(kind, tmp_path)
    with Server("--pipelines", tmp_path) as server:
        page = Page(chromium, f"{server.url}/#{kind}")
        page.run(ROWS.to_csv(index=False))
        page.screenshot(f"classes-{kind}")
        names = [label if isinstance(label, str) else json.dumps(label) for label in fitted.classes_.tolist()]
        scored = names[1:] if len(names) == 2 else names
        headings = ["predict", *(f"predict_proba[{x}]" for x in names), *(f"decision_function[{x}]" for x in scored)]
        assert page.texts("#outputs thead th")[1:] == headings
        assert not page.texts("#injected")
        rows = [[json.loads(cell) for cell in row] for row in page.grid("outputs")]
    end = 1 + len(names)
    scores = [row[end:] if len(scored) > 1 else row[end] for row in rows]
    for output, shown in zip(OUTPUTS, ([row[0] for row in rows], [row[1:end] for row in rows], scores), strict=True):
        assert_predicted(fitted, output, shown)


def test_scores_of_pairs_are_numbered(chromium, tmp_path):
    ages = ROWS[["age"]]
    fitted = SVC(decision_function_shape="ovo").fit(ages, list("abca"))
    tensord.export(fitted, ages, tmp_path / "pairs.json", outputs=["decision_function"])
    with Server("--pipelines", tmp_path) as server:
        page = Page(chromium, f"{server.url}/#pairs")
        page.run([{"age": 30}])
        assert page.texts("#outputs thead th")[1:] == [f"decision_function[{i}]" for i in range(3)]


@pytest.mark.parametrize("dense", [False, True])
def test_predictions_come_before_the_features(chromium, tmp_path, dense):
    texts = ["win cash", "see you"]
    fitted = make_pipeline(CountVectorizer(), LogisticRegression()).fit(texts, ["spam", "ham"])
    tensord.export(fitted, texts, tmp_path / "spam.json", outputs=["features", "predict_proba"], dense=dense)
    with Server("--pipelines", tmp_path, "--reveal-constants") as server:
        page = Page(chromium, f"{server.url}/#spam")
        page.run([{"x": text} for text in texts])
        headings = ["predict_proba[ham]", "predict_proba[spam]", "cash", "see", "win", "you"]
        assert page.texts("#outputs thead th")[1:] == headings
