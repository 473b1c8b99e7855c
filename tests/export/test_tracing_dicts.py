"""Functions and classes that are given a list of dicts, compared with themselves on hostile records."""

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.feature_extraction import DictVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tests.support.export import exported, features

TAME = [{"n": i, "km": i / 4, "city": city, "new": i > 2} for i, city in enumerate(["Oslo", "Rome", "Bern"] * 3)]
HOSTILE = [
    {"n": -7, "km": -0.0, "city": "", "new": True},
    {"n": 2**53 + 1, "km": 1e300, "city": "ROME ", "new": False},
    {"n": 3, "km": 20.5, "city": "Rome", "new": False},
]
LACKING = [*HOSTILE, {"n": 1}, {"n": 2, "km": 0.5}, {"n": 2, "city": "Oslo", "new": True}]


def crossed(record):
    made = {"both": f"{record['n']}_{record['city']}", "km": min(record["km"], 20.0)}
    if record["new"]:
        made["km"] = 0.0
    return made


def with_defaults(record):
    return {"city": record.get("city", "Rome"), "km": record.get("km", 1.5), "has": "new" in record, "n": record["n"]}


def lowered(record):
    return {key.upper(): value.lower() if isinstance(value, str) else value for key, value in record.items()}


def extended(record):
    return {**record, "far": record["km"] > 1}


@pytest.mark.parametrize(
    ("prepare", "records"), [(crossed, HOSTILE), (with_defaults, LACKING), (lowered, HOSTILE), (extended, HOSTILE)]
)
def test_a_dict_made_from_each_dict_is_vectorized(prepare, records):
    step = FunctionTransformer(lambda rows: [prepare(row) for row in rows])
    fitted = make_pipeline(step, DictVectorizer(sparse=False)).fit(TAME)
    np.testing.assert_array_equal(features(exported(fitted, TAME), records), fitted.transform(records))


def test_a_vectorizer_takes_the_records_themselves():
    vectorizer = DictVectorizer(sparse=False).fit(TAME)
    pipeline = exported(lambda rows: vectorizer.transform(rows) * 2, TAME)
    np.testing.assert_array_equal(features(pipeline, LACKING), vectorizer.transform(LACKING) * 2)
    with pytest.raises(tensord.ExportError, match="no key of the sample gives the feature 'km'"):
        exported(lambda rows: vectorizer.transform(rows), [{"n": 1, "city": "Oslo", "new": True}])


@pytest.mark.parametrize("frame", ["DataFrame", "from_records", "json_normalize"])
def test_a_frame_of_the_records_has_gaps_for_absent_keys(frame):
    def function(rows):
        df = getattr(pd.DataFrame if frame == "from_records" else pd, frame)(rows)
        return pd.DataFrame({"a": df.km.fillna(9) + df.n, "b": df.city.fillna("none").str.len()})

    np.testing.assert_array_equal(features(exported(function, TAME), LACKING), function(LACKING))


class Looping:
    def transform(self, rows):
        made = []
        for row in rows:
            km = row.get("km")
            made.append({"km": -1.0 if km is None else km, "size": len(row.get("city") or "?")})
        return pd.DataFrame(made)


def test_a_class_tells_none_from_a_number_and_an_absent_key():
    records = [*LACKING, {"km": None, "city": "Bern"}]
    pipeline = exported(Looping(), [*TAME, {"km": None, "n": 1}])
    np.testing.assert_array_equal(features(pipeline, records), Looping().transform(records))


def test_a_key_that_the_sample_lacks_is_never_taken_for_absent():
    with pytest.raises(tensord.ExportError, match="no record of the sample has the key 'tip'"):
        exported(lambda rows: np.array([row["km"] + row.get("tip", 0) for row in rows]), TAME)
    pipeline = exported(lambda rows: np.array([row["km"] + dict(row).get("tip", 0) for row in rows]), TAME)
    with pytest.raises(tensord.TensordError, match="tip"):
        features(pipeline, [{**TAME[0], "tip": 2}])


def test_changing_a_record_is_refused():
    def change(row):
        row["km"] = 1.0
        return row["n"]

    with pytest.raises(tensord.ExportError):
        exported(lambda rows: np.array([change(row) for row in rows]) + pd.DataFrame(rows).km, TAME)


def test_a_function_imported_inside_another_is_followed():
    from scipy.sparse import csr_matrix, hstack

    def stacked(df):
        return hstack([csr_matrix(df[["km"]]), df[["n"]].values]).tocsr()

    pipeline = exported(lambda df: stacked(df).toarray(), pd.DataFrame(TAME))
    np.testing.assert_array_equal(features(pipeline, pd.DataFrame(HOSTILE)), stacked(pd.DataFrame(HOSTILE)).toarray())


def test_intervals_are_mapped_by_a_table_of_them():
    table = {pd.Interval(1.0, 30.0): 2.5, pd.Interval(-1.0, 1.0): -1.5, pd.Interval(40.0, 50.0): 9.0}

    def function(df):
        return pd.cut(df.km, [-1.0, 1.0, 30.0, np.inf]).map(table).astype(float)

    hostile = pd.DataFrame({"km": [-1.0, 1.0, 1.0000001, 30.0, 31.0, np.nan]})
    np.testing.assert_array_equal(features(exported(function, pd.DataFrame(TAME)), hostile), function(hostile))
