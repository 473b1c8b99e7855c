"""Small tables to fit on, and a comparison of an exported model with its library on rows that the export never saw."""

import copy

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from tests.support.export import exported

METHODS = ("predict", "predict_proba", "decision_function", "score_samples")
_random = np.random.default_rng(7)
NUMBERS = _random.normal(size=(240, 4)).round(2)
_signal = NUMBERS @ [1, -1, 0.5, 0] + _random.normal(size=240) / 2
X, UNSEEN = NUMBERS[:120], NUMBERS[120:]
TARGETS = {
    "number": np.exp(_signal[:120] / 2),
    "numbers": np.c_[_signal, NUMBERS[:, 3] * 2][:120],
    "two": np.where(_signal[:120] > 0, "yes", "no"),
    "bools": _signal[:120] > 0,
    "many": np.array([30, -5, 7])[np.digitize(_signal[:120], [-0.7, 0.7])],
    "words": np.array(["low", "mid", "high"], object)[np.digitize(_signal[:120], [-0.7, 0.7])],
    "labels": (NUMBERS[:120, :3] > 0).astype(int),
}


def with_gaps(rows, columns=(0, 1)):
    rows = rows.copy()
    for column in columns:
        rows[column :: 5 + column, column] = np.nan
    return rows


def as_frame(rows):
    """With a column of words in place of the last."""
    frame = pd.DataFrame(rows[:, :3], columns=list("abc"))
    return frame.assign(word=np.char.mod("w%d", np.round(rows[:, 3] * 2)).astype(object))


def after_sparse_steps(model):
    """A pipeline for `as_frame`, in which the model gets a sparse matrix."""
    encoder = OneHotEncoder(handle_unknown="ignore")
    return make_pipeline(
        make_column_transformer((encoder, ["word"]), remainder="passthrough", sparse_threshold=1), model
    )


def run(pipeline, rows):
    return pipeline.run(rows if isinstance(rows, pd.DataFrame) or isinstance(rows[0], dict) else {"x": rows})


def check_model(fitted, sample=X, rows=UNSEEN, *, exact=(), outputs=None, tolerance=1e-11):
    """Labels must be the library's, and so must the bits of the outputs in `exact`. Returns the pipeline."""
    outputs = outputs or [method for method in METHODS if hasattr(fitted, method)]
    pipeline = exported(fitted, sample, outputs=outputs)
    results = run(pipeline, rows)
    assert list(results) == outputs
    for method, got in results.items():
        want = getattr(fitted, method)(copy.deepcopy(rows))
        assert got.shape == want.shape
        assert got.dtype == want.dtype or want.dtype.kind in "OU"
        if method in exact or want.dtype.kind != "f":
            np.testing.assert_array_equal(got, want, method)
        else:
            np.testing.assert_allclose(got, want, tolerance, tolerance, err_msg=method)
    return pipeline


def check_refuses_as_library(fitted, pipeline, cell):
    """Puts the cell in each column in turn. Returns how many of those rows both refuse."""
    refused = 0
    for column in range(X.shape[1]):
        row = X[:1].copy()
        row[0, column] = cell
        try:
            with np.errstate(all="ignore"):
                want = fitted.predict(row)
        except ValueError:
            refused += 1
            with pytest.raises(tensord.TensordError, match="infinite"):
                run(pipeline, row)
        else:
            np.testing.assert_array_equal(run(pipeline, row)["predict"], want)
    return refused
