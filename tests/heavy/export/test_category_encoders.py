"""category_encoders' encoders, with unknown and missing categories."""

import category_encoders as ce
import numpy as np
import pandas as pd
import pytest
from tensord import ExportError

from tests.support.export import exported
from tests.support.hostile import check_on_odd_rows

RNG = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "town": RNG.choice(["x", "y", "z", "é"], 80, p=[0.5, 0.3, 0.16, 0.04]),
        "pay": RNG.lognormal(size=80),
        "zone": RNG.integers(1, 5, 80),
    }
)
GAPPY = CLEAN.assign(town=CLEAN.town.mask(CLEAN.index % 9 == 0))
LABELS = pd.Series(RNG.integers(0, 2, 80))
COLUMNS = ["town", "zone"]
NAMES = (
    "BackwardDifference BaseN Binary CatBoost Count CountTarget GLMM Gray Helmert JamesStein LeaveOneOut MEstimate "
    "OneHot Ordinal Polynomial Quantile RankHot Sum Summary Target WOE"
)


@pytest.mark.parametrize("sample", [CLEAN, GAPPY], ids=["clean", "gaps"])
@pytest.mark.parametrize("name", NAMES.split())
def test_each_encoder(name, sample):
    check_on_odd_rows(getattr(ce, f"{name}Encoder")(cols=COLUMNS).fit(sample, LABELS), sample)


@pytest.mark.parametrize("kind", [ce.OneHotEncoder, ce.OrdinalEncoder, ce.TargetEncoder, ce.CountEncoder])
@pytest.mark.parametrize("policy", ["error", "return_nan"])
def test_policies(kind, policy):
    check_on_odd_rows(kind(cols=COLUMNS, handle_unknown=policy, handle_missing=policy).fit(CLEAN, LABELS), CLEAN)


OPTIONS = [
    ce.OneHotEncoder(use_cat_names=True, handle_unknown="indicator", handle_missing="indicator"),
    ce.BinaryEncoder(drop_invariant=True, return_df=False),
    ce.CountEncoder(min_group_size=15, normalize=True),
    ce.TargetEncoder(hierarchy={"town": {"north": ("x", "y"), "south": ("z", "é")}}, cols=["town"]),
]


@pytest.mark.parametrize("encoder", OPTIONS, ids=lambda encoder: type(encoder).__name__)
def test_options_and_a_call_from_a_function(encoder):
    encoder.fit(CLEAN, LABELS)
    check_on_odd_rows(lambda df: encoder.transform(df) * 2, CLEAN)


def test_a_category_that_the_sample_lacks_is_known():
    encoder = ce.TargetEncoder().fit(CLEAN, LABELS)
    got = exported(encoder, CLEAN[CLEAN.town == "x"]).run(CLEAN)["features"]
    np.testing.assert_array_equal(got, encoder.transform(CLEAN))


def test_hashing_is_refused():
    with pytest.raises(ExportError, match="HashingEncoder"):
        exported(ce.HashingEncoder(max_process=1).fit(CLEAN), CLEAN)
