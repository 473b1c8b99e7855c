"""SimpleImputer and MissingIndicator, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder

from tests.support.export import case_name, check

pytestmark = pytest.mark.filterwarnings("ignore:Skipping features")


def holed(rng, missing, dtype):
    """In the first 20 rows, column 0 has nothing missing and column 2 has nothing else."""
    data = (rng.integers(1, 9, (50, 4)) * 1.1).astype(dtype)
    holes = rng.random(data.shape) < 0.3
    holes[:20, 0], holes[:20, 2], holes[-1] = False, True, True
    data[holes] = missing
    return data


def words(rng, missing):
    data = rng.choice(np.array(["a", "b", "", "é", missing], object), (50, 3))
    data[0] = missing
    return data


@pytest.mark.parametrize(("missing", "dtype"), [(np.nan, "float64"), (0.1, "float32"), (-1, "int64")])
@pytest.mark.parametrize(
    "options",
    [
        {"strategy": "mean", "add_indicator": True},
        {"strategy": "median", "keep_empty_features": True},
        {"strategy": "most_frequent", "add_indicator": True},
        {"strategy": "constant", "fill_value": 7},
        {"strategy": np.sum},
    ],
    ids=case_name,
)
def test_numbers(rng, options, missing, dtype):
    data = holed(rng, missing, dtype)
    check(SimpleImputer(missing_values=missing, **options).fit(data[:20]), data[:20], data)


def test_the_fill_passes_through_the_dtype_seen_at_fit(rng):
    data = holed(rng, np.nan, "float64")
    check(SimpleImputer().fit(data.astype("float32")), data)


@pytest.mark.parametrize("missing", [np.nan, None, "?"])
@pytest.mark.parametrize("strategy", ["most_frequent", "constant"])
def test_strings(rng, missing, strategy):
    data = words(rng, missing)
    check(SimpleImputer(missing_values=missing, strategy=strategy).fit(data[:20]), data[:20], data)


def test_strings_beside_numbers_keep_their_places(rng):
    texts, numbers = words(rng, np.nan), holed(rng, np.nan, "float64")
    frame = pd.DataFrame({"a": texts[:, 0], "b": numbers[:, 1], "c": texts[:, 1], "d": np.arange(50) % 3})
    imputer = SimpleImputer(strategy="most_frequent", add_indicator=True)
    check(make_pipeline(imputer, OneHotEncoder()).fit(frame), frame[:20], frame)


def test_nullable_columns(rng):
    frame = pd.DataFrame(holed(rng, np.nan, "float64").round(), columns=list("abcd")).astype("Int64")
    check(SimpleImputer(missing_values=pd.NA).fit(frame), frame[:20], frame)


def test_a_fill_of_another_type_is_refused(rng, tmp_path):
    data = words(rng, np.nan)
    with pytest.raises(tensord.ExportError, match=r"fill_value.*put 0 in a column of string"):
        tensord.export(SimpleImputer(strategy="constant", fill_value=0).fit(data), data, tmp_path / "p.json")


@pytest.mark.parametrize("options", [{"features": "all"}, {"error_on_new": False}, {"features": "all", "sparse": True}])
@pytest.mark.parametrize("missing", [np.nan, -1, None, "?"])
def test_indicators(rng, options, missing):
    data = words(rng, missing) if missing in (None, "?") else holed(rng, missing, "float64")
    check(MissingIndicator(missing_values=missing, **options).fit(data[:20]), data[:20], data)


@pytest.mark.parametrize(
    "step",
    [
        SimpleImputer(missing_values=1, strategy="constant", fill_value=0.3, add_indicator=True),
        MissingIndicator(missing_values=1),
    ],
    ids=case_name,
)
def test_sparse_rows(rng, step):
    data = rng.normal(size=(30, 2))
    check(make_pipeline(KBinsDiscretizer(3), step).fit(data), data)


def test_a_newly_missing_column_is_refused(rng, tmp_path):
    data = holed(rng, np.nan, "float64")
    fitted = MissingIndicator().fit(data[:20])
    tensord.export(fitted, data[:20], tmp_path / "p.json")
    with pytest.raises(ValueError, match="missing values in transform"):
        fitted.transform(data)
    with pytest.raises(tensord.TensordError, match="had none missing"):
        tensord.load(tmp_path / "p.json").run({"x": data})
