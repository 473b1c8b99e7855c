"""Scalers, bins, projections and selectors, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn import decomposition, linear_model, tree
from sklearn import feature_selection as selection
from sklearn import preprocessing as pre
from sklearn.pipeline import make_pipeline

from tests.support.export import case_name, check
from tests.support.releases import BEFORE_SKLEARN_1_8

CLIPPING_MAX_ABS = pre.MaxAbsScaler() if BEFORE_SKLEARN_1_8 else pre.MaxAbsScaler(clip=True)
SCALERS = [
    pre.StandardScaler(),
    pre.StandardScaler(with_mean=False),
    pre.StandardScaler(with_std=False),
    pre.StandardScaler(with_mean=False, with_std=False),
    pre.MinMaxScaler(),
    pre.MinMaxScaler((-0.1, 0.7), clip=True),
    pre.RobustScaler(unit_variance=True),
    pre.RobustScaler(with_centering=False),
    pre.RobustScaler(with_scaling=False),
    pre.MaxAbsScaler(),
    CLIPPING_MAX_ABS,
    pre.Normalizer("max"),
    pre.Binarizer(threshold=0.1),
    pre.Binarizer(threshold=np.float64(0.1)),
]
LINEAR = linear_model.LinearRegression()


def numbers(rng, dtype="float64", columns=4):
    return (rng.normal(3, 9, (60, columns)) * rng.uniform(0.2, 3, columns)).astype(dtype)


def as_sparse(*steps, dtype=np.float64):
    """Sparse rows of uneven values come only from an earlier step."""
    return make_pipeline(pre.KBinsDiscretizer(4, dtype=dtype), pre.RobustScaler(with_centering=False), *steps)


@pytest.mark.parametrize("scaler", SCALERS, ids=case_name)
@pytest.mark.parametrize(("fitted_on", "given"), [("float64", "int32"), ("float64", "float32"), ("float16", "float16")])
def test_scalers_have_the_same_bits(rng, scaler, fitted_on, given):
    data = numbers(rng, columns=2)
    data[-1, 0] = 0.1
    check(scaler.fit(data[:20].astype(fitted_on)), data[:20].astype(given), data.astype(given))


def test_a_frame_is_promoted_as_one_array_and_gaps_pass(rng):
    frame = pd.DataFrame(numbers(rng), columns=list("abcd")).astype({"a": "int16", "b": "float32", "c": "float32"})
    frame.loc[40, "b"] = np.nan
    for data in frame, frame[["a", "b", "c"]]:
        check(pre.StandardScaler().fit(data[:20]), data[:20], data)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "step",
    [
        pre.StandardScaler(with_mean=False),
        CLIPPING_MAX_ABS,
        pre.Binarizer(threshold=1.5),
        *map(pre.Normalizer, ["l1", "l2", "max"]),
        selection.SelectKBest(selection.f_regression, k=5),
    ],
    ids=case_name,
)
def test_sparse_rows_have_the_same_bits(rng, step, dtype):
    data = numbers(rng, columns=2)
    check(as_sparse(step, dtype=dtype).fit(data[:23], data[:23, 0]), data[:23], data)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "transformer",
    [
        pre.Normalizer("l1"),
        pre.Normalizer("l2"),
        pre.KernelCenterer(),
        decomposition.PCA(3),
        decomposition.PCA(3, whiten=True),
        decomposition.IncrementalPCA(3),
        decomposition.TruncatedSVD(3, random_state=0),
        as_sparse(decomposition.PCA(3, random_state=0)),
        as_sparse(decomposition.TruncatedSVD(3, random_state=0), dtype=np.float32),
    ],
    ids=lambda transformer: type(transformer).__name__,
)
def test_sums_are_within_the_bound(rng, transformer, dtype):
    data = numbers(rng, dtype, columns=9)
    data[-1], data[-2] = 0, 1e-20  # too small a norm to divide by
    check(transformer.fit(data[:9]), data[:9], data, exact=False)


@pytest.mark.filterwarnings("ignore:Feature 1 is constant")
@pytest.mark.parametrize(
    ("encode", "columns", "dtype", "option"),
    [
        ("onehot", 1, "float32", None),
        ("onehot", 3, "float64", None),
        ("onehot-dense", 3, "float64", np.float32),
        ("ordinal", 3, "float32", None),
        ("ordinal", 17, "float64", None),
    ],
)
def test_numbers_on_an_edge_keep_their_bin(rng, encode, columns, dtype, option):
    sample = numbers(rng, dtype, columns)
    sample[:, 1:2] = 7
    fitted = pre.KBinsDiscretizer(rng.integers(2, 6, columns), encode=encode, dtype=option).fit(sample)
    edges = np.column_stack([np.resize(np.clip(column, -1e3, 1e3), 6) for column in fitted.bin_edges_]).astype(dtype)
    check(fitted, sample, np.vstack([sample, edges, np.nextafter(edges, -np.inf), np.nextafter(edges, np.inf)]))


@pytest.mark.parametrize(
    "selector",
    [
        selection.SelectKBest(selection.f_regression, k=2),
        selection.SelectPercentile(selection.f_regression, percentile=50),
        selection.SelectFpr(selection.f_regression),
        selection.SelectFdr(selection.f_regression),
        selection.SelectFwe(selection.f_regression),
        selection.GenericUnivariateSelect(selection.f_regression, mode="k_best", param=3),
        selection.VarianceThreshold(1),
        selection.SelectFromModel(tree.DecisionTreeRegressor(random_state=0)),
        selection.RFE(LINEAR),
        selection.RFECV(LINEAR, cv=2),
        selection.SequentialFeatureSelector(LINEAR, cv=2),
    ],
    ids=lambda selector: type(selector).__name__,
)
def test_selectors(rng, selector):
    frame = pd.DataFrame(numbers(rng), columns=list("abcd")).astype({"d": "int64"}).assign(a=1.0)
    check(selector.fit(frame, frame.b + frame.d + rng.normal(size=60)), frame[:20], frame)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("norm", "order"), [("l1", 1), ("l2", 2)])
def test_a_norm_too_small_to_divide_by(rng, dtype, norm, order):
    data = numbers(rng, dtype, columns=20)
    at_edge = data / np.linalg.norm(data, order, axis=1, keepdims=True) * (10 * np.finfo(dtype).eps)
    fitted = pre.Normalizer(norm).fit(data)
    pipeline = check(fitted, data[:23], data, exact=False)
    for factor in 0, 0.9999, 1.0001:
        got = pipeline.run({"x": at_edge * factor})["features"]
        np.testing.assert_allclose(got, fitted.transform(at_edge * factor), rtol=1e-5)
    assert len(pipeline.run({"x": at_edge}, errors="skip")["rejected"]) == len(data)


@pytest.mark.parametrize(
    ("transformer", "bad"),
    [
        (pre.StandardScaler(), np.inf),
        (pre.Normalizer(), np.nan),
        (pre.Binarizer(), -np.inf),
        (pre.KBinsDiscretizer(dtype=np.float32), 1e300),
        (decomposition.PCA(), np.nan),
        (selection.SelectKBest(selection.f_regression, k=1), np.nan),
    ],
    ids=case_name,
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_what_the_library_refuses_is_refused(rng, tmp_path, transformer, bad):
    data = numbers(rng)
    tensord.export(transformer.fit(data, data[:, 0] + rng.normal(size=60)), data, tmp_path / "p.json")
    data[7, 3] = bad
    with pytest.raises(ValueError, match="Input X contains"):
        transformer.transform(data)
    with pytest.raises(tensord.TensordError, match="infinite"):
        tensord.load(tmp_path / "p.json").run({"x": data})


def test_numbers_written_as_strings_are_refused(tmp_path):
    frame = pd.DataFrame({"age": ["1", "2.5"]})
    with pytest.raises(tensord.ExportError, match="column 'age' holds strings"):
        tensord.export(pre.StandardScaler().fit(frame), frame, tmp_path / "p.json")
