"""An approximate value stays on the library's side of an edge, and the proof finds edges behind other steps."""

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.decomposition import PCA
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

from tests.support.export import check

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
    ages = rng.gamma(7, 5.5, (400, 2)).round()
    last = EDGES[edge](make_pipeline(*CURVES[curve]()).fit_transform(ages))
    fitted = make_pipeline(*CURVES[curve](), last).fit(ages)
    check(fitted, ages[:5], with_neighbours(ages), exact=edge != "quantiles")


def test_many_float32_columns(rng):
    ages = rng.gamma(7, 5.5, (300, 17)).round().astype(np.float32)
    fitted = make_pipeline(FunctionTransformer(np.log1p), KBinsDiscretizer(4, encode="ordinal")).fit(ages)
    check(fitted, ages[:5], with_neighbours(ages))


@pytest.mark.parametrize("mixer", [PCA(2, svd_solver="covariance_eigh"), Normalizer(), Normalizer("l1")], ids=repr)
def test_edges_behind_a_mixture_of_columns(rng, mixer):
    rows = rng.integers(1, 5, (400, 3)).astype(float)
    check(make_pipeline(mixer, KBinsDiscretizer(8, encode="ordinal")).fit(rows), rows[:5], rows)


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
