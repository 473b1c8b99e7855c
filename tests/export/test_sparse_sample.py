"""A SciPy sparse matrix as the sample, whose records are lists of indices and values."""

import numpy as np
import pytest
import scipy.sparse
import tensord
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

from tests.support.export import assert_alike, exported, features

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(0.3, (200, 30))
SAMPLE, UNSEEN = scipy.sparse.csr_matrix(COUNTS[:100]), scipy.sparse.csr_matrix(COUNTS[100:])
LABELS = np.where(COUNTS[:100, :9].sum(axis=1) > 2, "spam", "ham")


def records_of(matrix):
    """Each lists its entries backwards."""
    return [{"indices": row.indices[::-1].tolist(), "values": row.data[::-1].tolist()} for row in matrix]


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "bool"])
def test_a_forest(dtype):
    sample, rows = SAMPLE.astype(dtype), UNSEEN.astype(dtype)
    model = RandomForestClassifier(3, random_state=0).fit(sample, LABELS)
    got = exported(model, sample).run(records_of(rows))
    assert_alike(got["predict"], model.predict(rows), exact=True)
    assert_alike(got["predict_proba"], model.predict_proba(rows), exact=True)


@pytest.mark.parametrize("form", [scipy.sparse.csr_array, scipy.sparse.csc_matrix, scipy.sparse.coo_array])
def test_a_pipeline_is_exported_and_verified(form):
    model = make_pipeline(MaxAbsScaler(), LogisticRegression()).fit(SAMPLE, LABELS)
    pipeline = exported(model, form(SAMPLE), outputs=["predict_proba"])
    assert_alike(pipeline.run(records_of(UNSEEN))["predict_proba"], model.predict_proba(UNSEEN), exact=False)
    assert tensord.verify(model, form(UNSEEN), pipeline).ok
    assert not tensord.verify(model.fit(UNSEEN, LABELS), form(UNSEEN), pipeline).ok


def test_sparse_rows_in_and_out():
    scaler = MaxAbsScaler().fit(SAMPLE)
    assert_alike(features(exported(scaler, SAMPLE), records_of(UNSEEN)), scaler.transform(UNSEEN), exact=True)


@pytest.mark.parametrize(
    ("indices", "reason"), [([2, 2], "given twice"), ([0, 30], "0 to 29"), ([-1, 0], "0 to 29"), ([1], "length")]
)
def test_a_record_that_is_no_row_is_refused(indices, reason):
    pipeline = exported(RandomForestClassifier(1, random_state=0).fit(SAMPLE, LABELS), SAMPLE)
    with pytest.raises(tensord.TensordError, match=reason):
        pipeline.run([{"indices": indices, "values": [1, 1]}])
