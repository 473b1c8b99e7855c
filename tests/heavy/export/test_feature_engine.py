"""feature-engine's transformers, which are traced."""

import numpy as np
import pandas as pd
import pytest
from feature_engine import (
    creation,
    datetime,
    discretisation,
    encoding,
    imputation,
    outliers,
    preprocessing,
    scaling,
    selection,
    transformation,
    wrappers,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tensord import ExportError

from tests.support.export import exported
from tests.support.hostile import check_on_odd_rows

RNG = np.random.default_rng(0)
NUMBERS = pd.DataFrame({"pay": RNG.lognormal(size=80), "rooms": RNG.integers(1, 9, 80), "share": RNG.random(80)})
TEXTS = pd.DataFrame({"town": RNG.choice(list("xyzw"), 80, p=[0.5, 0.3, 0.12, 0.08]), "plan": ["a", "b"] * 40})
TIMES = pd.DataFrame({end: pd.to_datetime(RNG.integers(10**9, 16 * 10**8, 80), unit="s") for end in ("on", "off")})
LABELS = pd.Series(RNG.integers(0, 2, 80))
GAPPY_NUMBERS = NUMBERS.assign(pay=NUMBERS.pay.mask(NUMBERS.index % 7 == 3))
GAPPY_TEXTS = TEXTS.assign(town=TEXTS.town.mask(TEXTS.index % 7 == 3))
BINS = {"pay": [0, 1, 2, 100]}

ON_NUMBERS = [
    discretisation.EqualFrequencyDiscretiser(q=4),
    discretisation.EqualWidthDiscretiser(return_boundaries=True),
    discretisation.GeometricWidthDiscretiser(),
    discretisation.ArbitraryDiscretiser(BINS),
    discretisation.ArbitraryDiscretiser(BINS, errors="raise"),
    discretisation.DecisionTreeDiscretiser(
        regression=False, scoring="accuracy", param_grid={"max_depth": [2]}, random_state=0
    ),
    transformation.LogTransformer(),
    transformation.LogCpTransformer(),
    transformation.ArcsinTransformer("share"),
    transformation.ArcSinhTransformer(),
    transformation.BoxCoxTransformer(),
    transformation.YeoJohnsonTransformer(),
    transformation.PowerTransformer(),
    transformation.ReciprocalTransformer(),
    outliers.Winsorizer("iqr", "both", add_indicators=True),
    outliers.ArbitraryOutlierCapper({"pay": 2}, missing_values="ignore"),
    creation.CyclicalFeatures(),
    creation.MathFeatures(["pay", "rooms"], ["sum", "mean", "max", "std"]),
    creation.RelativeFeatures(["pay"], ["rooms"], ["sub", "div", "mod"]),
    creation.RelativeFeatures(["pay"], ["share"], ["div"], fill_value=-1),
    creation.DecisionTreeFeatures(features_to_combine=2, regression=False, scoring="accuracy", param_grid={}),
    creation.GeoDistanceFeatures("pay", "rooms", "share", "rooms"),
    scaling.MeanNormalizationScaler(),
    selection.DropFeatures(["pay"]),
    selection.DropCorrelatedFeatures(threshold=0.01),
    preprocessing.MatchVariables(verbose=False),
    wrappers.SklearnTransformerWrapper(StandardScaler(), ["pay"]),
]
ON_TEXTS = [
    encoding.OneHotEncoder(top_categories=2),
    encoding.OrdinalEncoder(unseen="encode"),
    encoding.OrdinalEncoder(unseen="raise"),
    encoding.CountFrequencyEncoder(),
    encoding.MeanEncoder(),
    encoding.WoEEncoder(),
    encoding.DecisionTreeEncoder(regression=False, scoring="accuracy", param_grid={"max_depth": [2]}, random_state=0),
    encoding.RareLabelEncoder(tol=0.2, n_categories=1),
]
CASES = [
    *((step, NUMBERS) for step in ON_NUMBERS),
    *((step, TEXTS) for step in ON_TEXTS),
    (imputation.MeanMedianImputer(), GAPPY_NUMBERS),
    (imputation.ArbitraryNumberImputer(), GAPPY_NUMBERS),
    (imputation.EndTailImputer(), GAPPY_NUMBERS),
    (imputation.AddMissingIndicator(), GAPPY_NUMBERS),
    (imputation.CategoricalImputer(), GAPPY_TEXTS),
    (make_pipeline(imputation.CategoricalImputer("frequent", variables="town"), encoding.MeanEncoder()), GAPPY_TEXTS),
    (datetime.DatetimeFeatures(features_to_extract="all"), TIMES),
    (datetime.DatetimeSubtraction("off", "on", drop_original=True), TIMES),
]


@pytest.mark.parametrize(("step", "sample"), CASES, ids=[type(step).__name__ for step, _ in CASES])
def test_each_transformer(step, sample):
    check_on_odd_rows(step.fit(sample, LABELS), sample)


@pytest.mark.parametrize("kind", [imputation.DropMissingData, imputation.RandomSampleImputer])
def test_what_is_not_row_wise_is_refused(kind):
    with pytest.raises(ExportError, match=kind.__name__):
        exported(kind().fit(GAPPY_NUMBERS), GAPPY_NUMBERS)
