"""Data for the tests of boosted trees, and their comparison with the library."""

import numpy as np
import pandas as pd
from tensord._export.draft import Draft, loaded
from tensord._export.inputs import first_rows, inputs_of
from tensord._export.models.registry import _converter_of
from tensord._graph import Graph

from tests.support.export import assert_alike, exported

ROWS = 300
TINY = float(np.float32(1e-35))
ODD_NUMBERS = [np.nan, 0.0, -0.0, TINY, -TINY, 1e-36, -1e-36, 2e-35, -2e-35, -0.5, -1, 0.5, 2.5, 40, 2**24, 3e9, -3e38]
INFINITIES = [np.inf, -np.inf, 1e300]


def numbers(dtype="float64", gaps=False):
    """Four columns: two of fractions, one that is often 0, and one of codes. And a positive target."""
    random = np.random.default_rng(0)
    x = np.c_[random.normal(size=(ROWS, 2)), random.integers(-2, 3, ROWS), random.integers(0, 7, ROWS)]
    y = np.exp(x[:, 0] / 2) + (x[:, 1] > 0) + (x[:, 2] == 0) + (x[:, 2] < 0) / 2 + (x[:, 3] % 3 == 0)
    if gaps:
        x[random.random(x.shape) < 0.1] = np.nan
    return x.astype(dtype), y


def classes(y, count):
    return np.searchsorted(np.quantile(y, np.arange(1, count) / count), y)


def frame(names=("oak", "elm", "fir", "ash", "yew", "box", "bay")):
    """The same with two categorical columns, whose categories are not sorted."""
    x, y = numbers(gaps=True)
    kind = pd.Categorical.from_codes(np.nan_to_num(x[:, 3], nan=-1).astype(int), list(names))
    level = pd.Categorical(np.nan_to_num(x[:, 2]).astype(int) * 10, [20, -20, 0, 10, -10])
    return pd.DataFrame({"a": x[:, 0], "kind": kind, "b": x[:, 1], "level": level}), y


def hostile(x, thresholds=(), more=INFINITIES):
    """`x`, and rows of it in which one cell is an odd number, or on or beside a threshold."""
    edges = np.unique(np.asarray(thresholds, float))
    with np.errstate(over="ignore"):
        near = [
            np.nextafter(edges.astype(kind), kind(side)) for kind in (np.float32, np.float64) for side in (-9e9, 9e9)
        ]
        cells = np.tile(np.concatenate([ODD_NUMBERS, more, edges, *near]), 4).astype(x.dtype)
    blocks = [x]
    for column in range(x.shape[1]):
        blocks.append(x[np.random.default_rng(column).integers(len(x), size=len(cells))])
        blocks[-1][:, column] = cells
    return np.concatenate(blocks)


def run(pipeline, data):
    return pipeline.run(data if hasattr(data, "columns") else {"x": data})


def variant(model, sample, data, key, **options):
    """What the converter's method of that key gives."""
    x = inputs_of(Graph(), sample, first_rows(sample))
    value = _converter_of(model)(model, x, **options)[key]()
    assert not value.may_differ.any()
    return run(loaded(Draft("p", {key: value}, dense=False).files()), data)[key]


def assert_bits(got, want):
    np.testing.assert_array_equal(got.reshape(want.shape), want)


def assert_predicts(model, sample, data, exact=False, given=lambda data: data):
    """Each public method. `given` makes the library's form of the rows."""
    methods = [name for name in ("predict", "predict_proba", "decision_function") if hasattr(model, name)]
    pipeline = exported(model, sample, outputs=methods)
    got = run(pipeline, data)
    for name in methods:
        want = getattr(model, name)(given(data))
        assert_alike(got[name], want, exact or want.dtype.kind != "f" or name == "decision_function")
    return pipeline
