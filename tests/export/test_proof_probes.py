"""Probes in each form of sample: two functions that agree on the sample alone must be told apart."""

from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.feature_extraction import DictVectorizer, FeatureHasher
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import OrdinalEncoder
from tensord._proof import ColumnHints, prove, subject_of

from tests.support.export import check, exported

WINTER = ["2015-01-05 10:00:00", "2015-02-07 23:30:00"]
ROWS = [["a", "x"], ["b", "y"]]
TOKENS = [["a", "b"], ["b"]]


def hour_in(zone, read):
    return lambda frame: {"hour": read(frame.when).dt.tz_convert(zone).dt.hour}


def winter_case(column, read):
    sample = pd.DataFrame({"when": column})
    return hour_in("UTC", read), hour_in(ZoneInfo("Europe/London"), read), sample, ["when"]


def unknown_case(sample):
    first, second = (OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=n).fit(sample) for n in (-1, -2))
    return first, second, sample, [0, 1]


def text_case(sample, **options):
    return CountVectorizer().fit(sample), CountVectorizer(**options).fit(sample), sample, [0]


CASES = {
    "summer in text": winter_case(WINTER, lambda column: pd.to_datetime(column, utc=True)),
    "summer in timestamps": winter_case(pd.to_datetime(WINTER, utc=True), lambda column: column),
    "list of lists": unknown_case(ROWS),
    "array of text": unknown_case(np.array(ROWS)),
    "array of objects": unknown_case(np.array(ROWS, object)),
    "array of integers": unknown_case(np.array([[1, 5], [2, 6]])),
    "case in a list": text_case(["red herring", "green eel"], lowercase=False),
    "accents in a Series": text_case(pd.Series(["red herring", "green eel"]), strip_accents="unicode"),
}


@pytest.mark.parametrize(("fitted", "other", "sample", "labels"), CASES.values(), ids=CASES)
def test_probes_find_what_the_sample_does_not(fitted, other, sample, labels):
    pipeline = exported(fitted, sample)
    assert tensord.verify(other, sample, pipeline).exact
    proof = prove(subject_of(other), sample, pipeline, {label: ColumnHints() for label in labels})
    assert not proof.report.ok
    assert type(proof.counterexample) is type(sample)


def test_token_lists_are_probed(tmp_path):
    report = tensord.export(FeatureHasher(64, input_type="string"), TOKENS, tmp_path / "p.json")
    assert report.exact
    assert report.probes > 10


def test_a_key_that_only_the_library_reads_is_refused(tmp_path):
    records = [{"size": 1.5, "town": "Ayr"}, {"size": 4.0}] * 2
    assert not tensord.export(DictVectorizer().fit(records), records, tmp_path / "p.json").notes
    with pytest.raises(tensord.TensordError, match="colour"):
        exported(FeatureHasher(64), records).run([{"size": 1.5, "colour": "red"}])


def test_a_function_that_pandas_runs_only_on_a_batch_with_a_gap():
    weights = pd.Series({"a": 1.5, "b": 2.5})

    def filled(d):
        lacks = d.weight.isna()
        d.loc[lacks, "weight"] = d.loc[lacks, "item"].map(weights)
        return {"weight": d.weight, "has_note": d.note.notna()}

    rows = pd.DataFrame({"item": list("abab"), "weight": [3.0, np.nan, 3.0, 4.0], "note": ["x", "x", None, "y"]})
    check(filled, rows)


def test_a_gap_that_is_accepted_only_beside_some_values():
    def size(d):
        return d.apply(lambda row: len(row.note) if row.kind != "none" else 0, axis=1)

    rows = pd.DataFrame({"kind": ["a", "a", "none"], "note": ["x", "yz", None]})
    pipeline = check(size, rows)
    with pytest.raises(tensord.TensordError):
        pipeline.run([{"kind": "a", "note": None}])
