"""The proof is what keeps a wrong file from being written, so most of these plant a fault and see it found."""

import json

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from tensord._export.registry import CONVERTERS
from tensord._graph import op
from tensord._proof import ColumnHints, accepts_gaps, subject_of

TEXTS = ["red fish", "blue fish swim", "one fish two fish", "the old boat", "a new red boat"]


class Planted(TransformerMixin, BaseEstimator):
    def __init__(self, function=None):
        self.function = function

    def fit(self, X, y=None):
        self.fitted_ = True
        return self

    def transform(self, X):
        return self.function(np.asarray(X))


@pytest.fixture
def plant(monkeypatch, tmp_path):
    """Exports the library's `function` through a converter that computes `formula`, and offers the value 0.3."""

    def export(function, formula, sample):
        def converter(_, x):
            for column in range(x.width):
                x.offer(column, [0.3])
            return formula(x.matrix())

        monkeypatch.setitem(CONVERTERS, Planted, (converter, {"function"}))
        return tensord.export(make_pipeline(Planted(function)).fit(sample), sample, tmp_path / "p.json")

    return export


@pytest.fixture
def people(rng):
    return pd.DataFrame(
        {
            "age": rng.integers(18, 90, 200),
            "pay": np.where(rng.random(200) < 0.1, np.nan, rng.lognormal(10, 1, 200)),
            "town": rng.choice(["Ayr", "Bath", "Cork"], 200),
            "secret": [f"private {i}" for i in range(200)],
        }
    )


def people_columns(people):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer((numbers, ["age", "pay"]), (OneHotEncoder(), ["town"]), sparse_threshold=0)
    return columns.fit(people)


def refusing_negatives(x):
    if (x < 0).any():
        raise ValueError("negative")
    return x + 1


FAULTS = {
    "one bit": (lambda x: x / 3, lambda x: x * (1 / 3), "values that differ"),
    "side of an edge": (lambda x: (x >= 0.3) * 1.0, lambda x: (x > 0.3).cast("float64"), "probe column . = 0.3 "),
    "beyond the range": (lambda x: np.minimum(x, 50), lambda x: x + 0, "probe column"),
    "gap": (lambda x: np.where(np.isnan(x), 0, x), lambda x: x + 0, "= a gap"),
    "accepts too much": (refusing_negatives, lambda x: x + 1, "library raises ValueError: negative"),
    "two columns at once": (lambda x: x + (x < 0).all(1, keepdims=True), lambda x: x + 0, "column . = .*, column . = "),
    "beyond the bound": (lambda x: np.tanh(x) * (1 + 1e-10), lambda x: op("Tanh", x), "Bound: 2 approximate"),
    "not marked approximate": (lambda x: np.nextafter(x, 9), lambda x: x + 0, "values that differ"),
    "a constant that is not offered": (lambda x: (x >= 7.7) * 1.0, lambda x: (x > 7.7).cast("float64"), "= 7.7 "),
    "an edge behind other steps": (
        lambda x: (x * 3 - 1 >= 40.25) * 1.0,
        lambda x: (x * 3 - 1 > 40.25).cast("float64"),
        "= 13.75",
    ),
    "an edge that two columns meet together": (
        lambda x: (x + x[:, ::-1] >= 99.5) * 1.0,
        lambda x: (x + op("Gather", x, np.array([1, 0]), axis=1) > 99.5).cast("float64"),
        "= 98.5",
    ),
    "one of many edges": (
        lambda x: np.digitize(x, np.arange(300) + 0.25) - (x == 211.25),
        lambda x: op("Bucketize", x, np.arange(300) + 0.25),
        "= 211.25",
    ),
    "batch": (lambda x: x * (len(x) > 1), lambda x: x * 1, "depends on the other rows"),
}


@pytest.mark.parametrize(("function", "formula", "message"), FAULTS.values(), ids=FAULTS)
def test_a_wrong_converter_is_caught(plant, rng, tmp_path, function, formula, message):
    with pytest.raises(tensord.ExportError, match=message):
        plant(function, formula, rng.random((50, 2)))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("dtype", "function", "formula", "probe"),
    [
        ("int64", lambda x: x // 2, lambda x: op("Floor", x.cast("float64") / 2).cast("int64"), "9007199254740993"),
        ("int32", lambda x: np.abs(x.astype(np.int64)), lambda x: abs(x).cast("int64"), "-2147483648"),
    ],
)
def test_a_converter_that_is_wrong_only_for_huge_integers_is_caught(plant, dtype, function, formula, probe):
    with pytest.raises(tensord.ExportError, match=probe):
        plant(function, formula, np.array([[1], [5], [12]], dtype))


def test_the_step_at_fault_is_named(plant, rng):
    with pytest.raises(tensord.ExportError) as raised:
        plant(lambda x: x / 3, lambda x: x * (1 / 3), rng.random((50, 2)))
    assert raised.value.steps[-1] == "Planted"


def test_every_column_of_a_wide_array_meets_its_edge(plant, rng):
    def function(x):
        return np.where(np.arange(600) == 301, x >= 0.3, x > 0.3) * 1.0

    with pytest.raises(tensord.ExportError, match=r"features\[301\]"):
        plant(function, lambda x: (x > 0.3).cast("float64"), rng.random((20, 600)))


def test_an_approximate_feature_may_differ_within_the_bound(plant, rng, tmp_path):
    report = plant(lambda x: np.tanh(x) * (1 + 1e-14), lambda x: op("Tanh", x), rng.random((50, 2)))
    assert report.ok
    assert not report.exact
    assert report.differences["features[1]"].row == 0
    assert 0 < report.differences["features[1]"].largest < 2e-14
    assert {check["rtol"] for check in json.loads((tmp_path / "p.json").read_text())["checks"]} == {1e-12}


def test_a_refusal_by_the_pipeline_alone_is_a_note_for_a_probe_and_a_failure_for_a_row(plant, rng):
    def formula(x):
        return op("Assert", x, ~(x < 0), message="negative") + 1

    report = plant(lambda x: x + 1, formula, rng.random((50, 2)))
    assert report.exact
    assert "refuses some probes that the library accepts" in report.notes[0]
    with pytest.raises(tensord.ExportError, match="refuses row 1, which the library accepts"):
        plant(lambda x: x + 1, formula, np.array([[1.0, 2], [3, -4]]))


def test_a_gap_among_integers_that_only_the_library_accepts_is_a_note(people, tmp_path):
    def notes(frame):
        return tensord.export(SimpleImputer(strategy="most_frequent").fit(frame), frame, tmp_path / "p.json").notes

    [note] = [note for note in notes(people[["age"]]) if "refuses a gap" in note]
    assert "integers of age" in note
    assert "as floats" in note
    assert not any("refuses a gap" in note for note in notes(people[["age"]].astype(float)))


def test_checks_reuse_the_librarys_answers(plant, rng, tmp_path):
    batches = []

    def function(x):
        batches.append(len(x))
        return x + 1

    plant(function, lambda x: x + 1, rng.random((50, 2)))
    assert len(json.loads((tmp_path / "p.json").read_text())["checks"]) == 20
    assert len(batches) < 16


def test_a_predictor_is_left_out(people, tmp_path):
    model = make_pipeline(people_columns(people), LinearRegression()).fit(people, people.age)
    report = tensord.export(model, people, tmp_path / "p.json")
    assert (report.exact, report.rows) == (True, 200)
    assert report.probes > 50
    assert "LinearRegression" in str(report)


def test_the_library_gets_copies(rng, tmp_path):
    sample = rng.random((20, 2))
    before = sample.copy()
    assert tensord.export(StandardScaler(copy=False).fit(before.copy()), sample, tmp_path / "p.json").exact
    np.testing.assert_array_equal(sample, before)


def test_gaps_are_found_where_the_library_accepts_them(people):
    hints = {label: ColumnHints() for label in ("age", "pay", "town")}
    assert accepts_gaps(subject_of(people_columns(people)), people, hints) == {"age", "pay"}


@pytest.mark.parametrize("keys", [{"default": 7.5}, {"missing": [-1, 0]}, {"from": "/user/pay"}])
def test_the_users_own_keys_are_no_difference(people, tmp_path, keys):
    people = people.dropna()
    fitted = people_columns(people)
    assert tensord.export(fitted, people, tmp_path / "p.json", inputs={"pay": keys}).exact
    assert tensord.verify(fitted, people, tmp_path / "p.json").exact


def test_checks_hold_the_librarys_answers_and_no_training_row(people, tmp_path):
    fitted = people_columns(people)
    tensord.export(fitted, people, tmp_path / "p.json")
    text = (tmp_path / "p.json").read_text()
    document = json.loads(text)
    assert 10 <= len(document["checks"]) <= 20
    for check in document["checks"]:
        row = pd.DataFrame(check["request"]["inputs"]).astype({"age": float, "pay": float})
        assert check.keys() == {"request", "outputs"}
        np.testing.assert_array_equal(check["outputs"]["features"], fitted.transform(row))
        assert row.merge(people.astype({"age": float})).empty
    example = document["example"]["inputs"]
    assert not any(people[name].isin(example[name]).any() for name in example)
    assert "private" not in text
    assert not any(repr(pay) in text for pay in people.pay.dropna())

    tensord.export(fitted, people, tmp_path / "p.json")
    assert (tmp_path / "p.json").read_text() == text


def test_a_probe_that_happens_to_be_a_training_row_is_no_check(tmp_path):
    sample = np.arange(-3.0, 4)[:, None]
    tensord.export(StandardScaler().fit(sample), sample, tmp_path / "p.json")
    document = json.loads((tmp_path / "p.json").read_text())
    rows = [request["inputs"]["x"][0] for request in [document["example"], *(c["request"] for c in document["checks"])]]
    assert len(rows) > 3
    assert not any(row in sample.tolist() for row in rows)


def test_checks_stay_small_for_a_million_columns(tmp_path):
    assert tensord.export(HashingVectorizer(), TEXTS, tmp_path / "p.json").ok
    text = (tmp_path / "p.json").read_text()
    assert json.loads(text)["checks"]
    assert len(text) < 30_000
    assert not any(row in text for row in TEXTS)


def test_verify_catches_a_refit(people, tmp_path, start_server):
    fitted, path = people_columns(people[:100]), tmp_path / "p.json"
    tensord.export(fitted, people[:100], path)
    many = pd.concat([people] * 6)
    with tensord.Client(start_server("--pipelines", str(tmp_path)).url) as client:
        for target in path, tensord.load(path), (client, "p"):
            report = tensord.verify(fitted, many, target)
            assert (report.exact, report.rows) == (True, 1200)

            report = tensord.verify(people_columns(people), many, target)
            assert not report.ok
            is_served = isinstance(target, tuple)  # which hides the names
            age, pay = ("features[0]", "features[1]") if is_served else ("pipeline__age", "pipeline__pay")
            assert report.differences.keys() == {age, pay}
            assert (report.differences[age].count, report.differences[age].row) == (1200, 0)

            two_towns = people[people.town != "Ayr"]
            report = tensord.verify(people_columns(two_towns), two_towns, target)
            assert not report.ok
            assert "shape" in report.problems[0]
        assert not tensord.verify(fitted, people, (client, "absent")).ok
    assert not tensord.verify(fitted, people, tmp_path / "absent.json").ok


@pytest.mark.parametrize("refit", [[*TEXTS, "zebra"], [text.replace("old", "sad") for text in TEXTS]])
def test_verify_catches_a_refit_of_sparse_rows(tmp_path, refit):
    tensord.export(CountVectorizer().fit(TEXTS), TEXTS, tmp_path / "p.json")
    assert not tensord.verify(CountVectorizer().fit(refit), TEXTS, tmp_path / "p.json").ok


def test_verify_needs_both_sides_to_refuse_the_same_rows(people, tmp_path):
    fitted, path = people_columns(people), tmp_path / "p.json"
    tensord.export(fitted, people, path)
    others = people.assign(town=people.town.mask(people.index == 7, "Derry"))
    report = tensord.verify(fitted, others, path)
    assert report.exact
    assert "both refuse 1 row; row 7" in report.notes[0]
    assert "refuses row 7" in tensord.verify(people_columns(others), others, path).problems[0]
    assert "library raises" in tensord.verify(people_columns(people[people.town != "Ayr"]), people, path).problems[0]
    assert not tensord.verify(fitted, people.assign(town="Derry"), path).ok
    assert not tensord.verify(fitted, people[:0], path).ok


def test_verify_catches_another_dtype(tmp_path):
    tensord.export(CountVectorizer().fit(TEXTS), TEXTS, tmp_path / "p.json")
    report = tensord.verify(CountVectorizer(dtype=np.int32).fit(TEXTS), TEXTS, tmp_path / "p.json")
    assert report.problems == ["output values is int64, but the library's is int32"]


def test_a_report_shows_names_as_text(rng, tmp_path):
    frame = pd.DataFrame({"<script>\x1b&": rng.random(20)})
    tensord.export(StandardScaler().fit(frame), frame, tmp_path / "p.json")
    report = tensord.verify(StandardScaler().fit(frame[:10]), frame, tmp_path / "p.json")
    assert "<script>\\x1b&" in str(report)
    assert "&lt;script&gt;\\x1b&amp;" in report._repr_html_()
    assert "<script>" not in report._repr_html_()
