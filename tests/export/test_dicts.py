"""DictVectorizer and FeatureHasher against scikit-learn."""

import numpy as np
import pytest
import tensord
from sklearn.feature_extraction import DictVectorizer, FeatureHasher

from tests.support.export import check, exported

TRIPS = [
    {"city": "Oslo", "km": 2.75, "stops": 3, "paid": True},
    {"km": -7.5, "city": "Zürich", "paid": False},
    {"stops": 0, "city": "a=b", "km": 1.25},
    {"stops": 2},
    {"city": "", "km": 0.1, "paid": True},
    {"city": "Lima"},
]
TAGGED = [{**trip, "tags": ["x", "y", "x", "z"][:i]} for i, trip in enumerate(TRIPS)]
TERMS = [["cat", "dog", "cat"], [], ["é", "", "bird", "emu", "ant"], ["dog"]]


@pytest.mark.parametrize(
    "options",
    [{}, {"sparse": False}, {"sort": False, "separator": "::"}, {"dtype": np.float32}, {"dtype": np.int16}],
    ids=str,
)
def test_dict_vectorizer(options):
    unknown = [{"city": "Rome", "tags": ["w", "y"], "other": 1}, {"km": 3}]
    check(DictVectorizer(**options).fit(TAGGED), TAGGED[:3], TAGGED + unknown)


def test_a_restricted_vectorizer():
    vectorizer = DictVectorizer().fit(TAGGED)
    check(vectorizer.restrict([name in ("km", "tags=y") for name in vectorizer.feature_names_]), TAGGED)


def test_a_number_that_the_sample_lacks_is_read():
    counts = [{"a": 1}, {"b": 2, "c": 0.5}]
    check(DictVectorizer().fit(counts), counts[:1], counts)


def test_long_integers_stay_whole():
    ids = [{"id": 2**62 + 1}, {"id": -5}]
    check(DictVectorizer(dtype=np.int64).fit(ids), ids)


@pytest.mark.parametrize(
    "options", [{}, {"n_features": 3}, {"n_features": 7, "alternate_sign": False}, {"dtype": np.int32}], ids=str
)
def test_feature_hasher(options):
    check(FeatureHasher(input_type="string", **options), TERMS)
    check(FeatureHasher(**options), TRIPS[:4], TRIPS, exact=False)


def test_the_report_says_that_other_keys_are_refused(tmp_path):
    report = tensord.export(FeatureHasher(8), TRIPS, tmp_path / "p.json")
    assert "refuses a record with a key that the sample does not have" in str(report)


@pytest.mark.parametrize(
    ("fitted", "sample", "reason"),
    [
        (DictVectorizer().fit(TAGGED), [{"km": 1.0}], "add a record"),
        (DictVectorizer().fit([{"a": "x"}, {"a": 1}]), [{"a": "x"}], "'a'.*numbers"),
        (DictVectorizer().fit([{"a": "x"}]), [{"a": "x"}, {"a": ["x"]}], "'a'.*list and string"),
        (DictVectorizer().fit([{"a": 1}]), [{"a": 1}, {"a": None}], "'a'.*None"),
        (DictVectorizer().fit([{1: 2.0}]), [{1: 2.0}], "not a string"),
        (FeatureHasher(), [{"cat": 1, "dog": 2}, {"cat": 3}], "'dog' is in only one record"),
        (FeatureHasher(input_type="pair"), [[("cat", 1)], []], "pair|tuple"),
    ],
)
def test_refusals(tmp_path, fitted, sample, reason):
    with pytest.raises(tensord.ExportError, match=reason):
        tensord.export(fitted, sample, tmp_path / "p.json")


def test_a_null_number_is_not_an_absent_key():
    fitted = DictVectorizer(sparse=False).fit(TRIPS)
    rows = [{"km": None, "stops": 1}, {"stops": None, "city": None}, {"km": 2.0}]
    np.testing.assert_array_equal(exported(fitted, TRIPS).run(rows)["features"], fitted.transform(rows))
