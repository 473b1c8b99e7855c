"""An approximate value stays on the library's side of an edge, and the proof finds edges behind other steps."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
import tensord
from scipy import special
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    Binarizer,
    FunctionTransformer,
    KBinsDiscretizer,
    MinMaxScaler,
    Normalizer,
    OrdinalEncoder,
    PowerTransformer,
    QuantileTransformer,
    SplineTransformer,
    StandardScaler,
)

from tests.support.export import check, exported
from tests.support.releases import BEFORE_SKLEARN_1_8

pytestmark = pytest.mark.filterwarnings("ignore")

CURVES = {
    "yeo-johnson": lambda: [PowerTransformer()],
    "box-cox": lambda: [PowerTransformer("box-cox"), MinMaxScaler()],
    "log1p": lambda: [FunctionTransformer(np.log1p), StandardScaler()],
    "normal": lambda: [QuantileTransformer(n_quantiles=30, output_distribution="normal")],
}
EDGES = {
    "bins": lambda _: KBinsDiscretizer(10, encode="ordinal"),
    "threshold": lambda values: Binarizer(threshold=float(values[0, 0])),
    "quantiles": lambda _: QuantileTransformer(n_quantiles=100),
    "steps": lambda _: SplineTransformer(6, 0, knots="quantile", extrapolation="continue"),
    "categories": lambda _: OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
}


def with_neighbours(numbers):
    return np.concatenate([numbers, np.nextafter(numbers, -np.inf), np.nextafter(numbers, np.inf)])


@pytest.mark.parametrize("edge", EDGES)
@pytest.mark.parametrize("curve", CURVES)
def test_edges_behind_a_curve(rng, curve, edge):
    if BEFORE_SKLEARN_1_8 and (curve, edge) == ("yeo-johnson", "quantiles"):
        pytest.skip("the proof refuses these quantiles of this scikit-learn's coarser curve")
    ages = rng.gamma(7, 5.5, (400, 2)).round()
    last = EDGES[edge](make_pipeline(*CURVES[curve]()).fit_transform(ages))
    fitted = make_pipeline(*CURVES[curve](), last).fit(ages)
    check(fitted, ages[:5], with_neighbours(ages), exact=edge != "quantiles")


@pytest.mark.skipif(BEFORE_SKLEARN_1_8, reason="the proof refuses these quantiles of this scikit-learn's coarser curve")
def test_a_quantile_that_rounding_put_hundreds_of_floats_above_its_twin():
    ages = np.random.default_rng(0).gamma(7, 5.5, (991, 2)).round()
    fitted = make_pipeline(PowerTransformer(), QuantileTransformer(n_quantiles=100)).fit(ages)
    just_above = np.unique(ages)[:, None] * (1 + np.arange(64) * 2.0**-52)
    check(fitted, ages[:5], np.repeat(just_above.reshape(-1, 1), 2, axis=1), exact=False)


def test_many_float32_columns(rng):
    ages = rng.gamma(7, 5.5, (300, 17)).round().astype(np.float32)
    fitted = make_pipeline(FunctionTransformer(np.log1p), KBinsDiscretizer(4, encode="ordinal")).fit(ages)
    check(fitted, ages[:5], with_neighbours(ages))


def test_edges_behind_a_norm_of_whole_numbers(rng):
    rows = rng.integers(1, 5, (400, 3)).astype(float)
    check(make_pipeline(Normalizer(), KBinsDiscretizer(8, encode="ordinal")).fit(rows), rows[:5], rows)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_edges_behind_a_short_sum(rng, dtype, order):
    rows = rng.normal(size=(60, 7)).astype(dtype)
    fitted = make_pipeline(Normalizer("l1"), EDGES["categories"](None)).fit(rows)
    check(fitted, rows[:5], np.asarray(with_neighbours(rows), order=order))


def test_edges_behind_sublinear_counts(rng):
    texts = [" ".join(rng.choice(["red", "fish", "old"], rng.integers(1, 40))) for _ in range(200)]
    fitted = make_pipeline(TfidfVectorizer(sublinear_tf=True), QuantileTransformer(n_quantiles=200)).fit(texts)
    check(fitted, texts[:5], texts)


@pytest.mark.parametrize("mixer", [PCA(2), TruncatedSVD(1, random_state=0), Normalizer()], ids=repr)
def test_only_the_rows_at_an_edge_behind_a_mixture_are_refused(rng, mixer):
    rows, others = rng.normal(size=(41, 3)), rng.normal(size=(200, 3))
    fitted = make_pipeline(mixer, KBinsDiscretizer(2, encode="ordinal")).fit(rows)
    pipeline = check(fitted, others[:5], others)
    medians = np.argsort(fitted[0].transform(rows), axis=0)[20]
    rejected = pipeline.run({"x": with_neighbours(rows)}, errors="skip")["rejected"]
    assert {problem["record"] for problem in rejected} == {row + shift for row in medians for shift in (0, 41, 82)}
    assert f"{type(mixer).__name__} is within rounding of an edge of KBinsDiscretizer" in rejected[0]["error"]


def test_a_sample_on_such_an_edge_is_refused_with_a_mend_that_works(rng):
    rows = rng.integers(1, 5, (400, 3)).astype(float)
    bins = KBinsDiscretizer(8, encode="ordinal")
    with pytest.raises(tensord.ExportError, match=r"PCA is within rounding.*np\.round"):
        check(make_pipeline(PCA(2), bins).fit(rows), rows)
    check(make_pipeline(PCA(2), FunctionTransformer(np.round, kw_args={"decimals": 3}), bins).fit(rows), rows)


@pytest.mark.parametrize("degree", [0, 3])
def test_a_periodic_spline_refuses_a_mixture_whose_phase_is_lost(rng, degree):
    rows = rng.normal(size=(40, 3))
    fitted = make_pipeline(PCA(2), SplineTransformer(5, degree, extrapolation="periodic")).fit(rows)
    pipeline = check(fitted, rows[:5] / 2, rows * 3, exact=not degree)
    with pytest.raises(tensord.TensordError, match="within rounding"):
        pipeline.run({"x": rows * 1e20})


def test_magnified_last_bits_are_refused(rng):
    rows = np.append([30.0] * 5, rng.uniform(14, 20, 40))[:, None]
    with pytest.raises(tensord.ExportError, match="magnify the last bits of FunctionTransformer"):
        check(make_pipeline(FunctionTransformer(np.tanh), MinMaxScaler()).fit(rows), rows[:5])


def test_a_projection_of_one_column_is_exact(rng):
    rows = rng.integers(1, 6, (40, 1)).astype(float)
    check(make_pipeline(PCA(1), QuantileTransformer(n_quantiles=40)).fit(rows), rows[:5], with_neighbours(rows))


FUNCTIONS = {
    "comparison": lambda x: np.log1p(x) >= np.log1p(58.0),
    "falling": lambda x: np.exp(-x / 7) < np.exp(-58 / 7),
    "cut": lambda x: pd.cut(np.log1p(x), np.log1p(np.arange(-0.5, 2000, 1.5)), labels=False) % 2 == 0,
    "floor": lambda x: np.floor(np.log(x) / np.log(10)),
    "round": lambda x: np.round(np.log2(x * x) / 4),
    "integer": lambda x: np.expm1(np.log1p(x.clip(0, 1000).fillna(0))).astype(int),
    "two ways": lambda x: np.sign(x) * np.log1p(abs(x)) > np.log1p(2.0),
    "periodic": lambda x: np.sin(x.clip(0, 48) * (np.pi / 12)) >= 0.5,
}


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_edges_in_a_function(function):
    rows = pd.DataFrame({"x": with_neighbours(np.arange(1.0, 1001))})
    check(lambda frame: {"y": function(frame.x)}, rows[:5], rows)


def test_the_report_names_the_features_that_may_differ(tmp_path):
    def function(rows):
        return rows.assign(grown=np.exp(rows.x * 0), is_large=(np.exp(rows.x) > 3) * 1.0)

    report = tensord.export(function, pd.DataFrame({"x": [1.0, 2]}), tmp_path / "p.json")
    assert not report.differences
    assert report.approximate == ["grown"]
    assert "Exact" not in str(report)
    assert "may differ in their last bits: grown." in str(report)


POSITIVE = pd.DataFrame({"a": [1.0, 2.5, 40.0, 7.0], "b": [3.0, 0.5, 2.0, 9.0]})
HIDDEN_EDGES = {
    "ArgMax": lambda x: tensord.ops.ArgMax(x, axis=1),
    "ArgMin": lambda x: tensord.ops.ArgMin(x, axis=1),
    "TopK": lambda x: tensord.ops.TopK(x, 1)[1],
    "SequenceArgSort": lambda x: tensord.ops.SequenceArgSort(x),
    "SequencePool": lambda x: tensord.ops.SequencePool(x, mode="argmax"),
    "Geohash": lambda x: tensord.ops.Geohash(x[:, 0], x[:, 1]),
    "AsString": lambda x: tensord.ops.AsString(x),
}


@pytest.mark.parametrize("operator", HIDDEN_EDGES)
def test_an_edge_that_cannot_be_found_takes_only_exact_values(operator):
    def through(curve):
        return lambda d: {"y": HIDDEN_EDGES[operator](curve(d.to_numpy()))}

    with pytest.raises(tensord.ExportError, match=f"last bits of Log .* {operator} gives"):
        exported(through(np.log), POSITIVE)
    for curve in (tensord.ops.Log, lambda x: np.log(x).round(3)):
        assert exported(through(curve), POSITIVE).run(POSITIVE)["y"].tolist() == through(curve)(POSITIVE)["y"].tolist()


def test_a_steep_stretch_that_the_sample_misses_is_refused(tmp_path):
    rows = np.array([[-2.0], [-1], [0], [1], [2], [11], [12], [13], [14]])
    fitted = make_pipeline(FunctionTransformer(np.tanh), QuantileTransformer(n_quantiles=9)).fit(rows)
    with pytest.raises(tensord.ExportError, match="magnify"):
        tensord.export(fitted, rows[:4], tmp_path / "p.json")


@pytest.mark.parametrize(
    "length",
    [
        lambda d: np.hypot(d.a, d.b),
        lambda d: d.apply(lambda row: math.hypot(row.a, row.b), axis=1),
    ],
)
def test_a_formula_that_ends_in_a_choice_crosses_no_split(rng, length):
    rows = pd.DataFrame({"a": rng.random(150), "b": rng.random(150)})
    fitted = make_pipeline(
        FunctionTransformer(lambda d: length(d).to_frame("length")),
        HistGradientBoostingRegressor(max_iter=2, min_samples_leaf=1, max_leaf_nodes=150),
    ).fit(rows, rng.random(150))
    pipeline = exported(fitted, rows[:5], outputs=["predict"])
    nodes = fitted[-1]._predictors[0][0].nodes
    radii = nodes["num_threshold"][nodes["is_leaf"] == 0]
    angles = rng.random(len(radii))
    on_splits = pd.DataFrame({"a": radii * np.cos(angles), "b": radii * np.sin(angles)})
    for i, want in enumerate(fitted.predict(on_splits)):
        try:
            assert pipeline.run(on_splits[i : i + 1])["predict"] == want
        except tensord.TensordError as error:
            assert "within rounding of a split" in str(error)  # noqa: PT017
    np.testing.assert_array_equal(pipeline.run(rows)["predict"], fitted.predict(rows))


OWN_CURVES = {
    "math.log1p": (pd.DataFrame, lambda d: d.x.apply(math.log1p).to_frame()),
    "math.tanh": (pd.DataFrame, lambda d: d.x.apply(lambda x: math.tanh(x / 9)).to_frame()),
    "math.erf": (pd.DataFrame, lambda d: d.x.apply(lambda x: math.erf(x / 9)).to_frame()),
    "math.pow": (pd.DataFrame, lambda d: d.x.apply(lambda x: math.pow(x, 0.3)).to_frame()),
    "math.pow of a constant": (pd.DataFrame, lambda d: d.x.apply(lambda x: math.pow(1.3, x)).to_frame()),
    "math.atan2": (pd.DataFrame, lambda d: d.x.apply(lambda x: math.atan2(x, 7)).to_frame()),
    "math.log with a base": (pd.DataFrame, lambda d: d.x.apply(lambda x: math.log(x, 3)).to_frame()),
    "SciPy's erf": (pd.DataFrame, lambda d: special.erf(d / 9)),
    "Python's power": (pd.DataFrame, lambda d: d.x.apply(lambda x: x**0.3).to_frame()),
    "polars' log1p": (pl.DataFrame, lambda d: d.select(pl.col("x").log1p())),
    "polars' log10": (pl.DataFrame, lambda d: d.select(pl.col("x").log10())),
    "polars' power": (pl.DataFrame, lambda d: d.select(pl.col("x") ** 0.3)),
    "polars' cbrt": (pl.DataFrame, lambda d: d.select(pl.col("x").cbrt())),
    "NumPy on an expression": (pl.DataFrame, lambda d: d.select(np.log10(pl.col("x")))),
    "NumPy on polars' Series": (pl.DataFrame, lambda d: np.log1p(d["x"]).to_frame()),
}


@pytest.mark.parametrize("name", OWN_CURVES)
def test_an_edge_follows_the_function_that_was_called_and_not_numpys(name):
    frame, function = OWN_CURVES[name]
    numbers = np.random.default_rng(0).uniform(1, 9, 201)
    bins = KBinsDiscretizer(200, encode="ordinal")
    fitted = make_pipeline(FunctionTransformer(function), bins).fit(frame({"x": numbers}))
    rows = frame({"x": with_neighbours(numbers)})
    got = exported(fitted, frame({"x": numbers[:3]})).run(rows)["features"]
    np.testing.assert_array_equal(got, fitted.transform(rows))


def test_a_row_on_an_edge_behind_a_power_of_two_values_is_refused():
    numbers = np.random.default_rng(0).uniform(1, 9, 201)
    power = FunctionTransformer(lambda d: d.x.apply(lambda x: math.pow(x, x / 7)).to_frame())
    fitted = make_pipeline(power, KBinsDiscretizer(200, encode="ordinal")).fit(pd.DataFrame({"x": numbers}))
    pipeline = exported(fitted, pd.DataFrame({"x": [2.0, 3.0, 4.0]}))
    with pytest.raises(tensord.TensordError, match="within rounding of an edge"):
        pipeline.run({"x": np.sort(numbers)[100:101]})
