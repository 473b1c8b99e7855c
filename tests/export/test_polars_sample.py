"""scikit-learn reads a null text of a polars frame as None, which it tells from NaN."""

import numpy as np
import polars as pl
import pytest
import tensord
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder


@pytest.mark.parametrize(("dtype", "rows"), [(pl.String, 4), (pl.String, 3), (pl.Categorical, 4)])
@pytest.mark.parametrize(
    "first",
    [
        "passthrough",
        SimpleImputer(strategy="most_frequent", missing_values=None),
        SimpleImputer(strategy="constant", fill_value="gap"),  # which leaves None as it is
    ],
)
def test_a_null_text_gives_what_the_library_gives(first, dtype, rows, tmp_path):
    frame = pl.DataFrame({"port": ["S", "C", "S", None]}, schema={"port": dtype})
    fitted = make_pipeline(first, OneHotEncoder(handle_unknown="ignore", sparse_output=False)).fit(frame)

    tensord.export(fitted, frame[:rows], tmp_path / "ports.json")

    features = tensord.load(tmp_path / "ports.json").run(frame.to_dicts())["features"]
    np.testing.assert_array_equal(features, fitted.transform(frame))


def test_verify_reads_a_null_text_as_export_does(tmp_path):
    frame = pl.DataFrame({"city": ["Oslo", None, "Rome"]})
    fitted = OneHotEncoder(sparse_output=False).fit(frame)
    tensord.export(fitted, frame, tmp_path / "p.json")
    assert tensord.verify(fitted, frame, tmp_path / "p.json").exact


@pytest.mark.parametrize("numbers", [[1, 2, 3], [1, None, 3], [1.5, 2.0, 3.0]])
@pytest.mark.parametrize("is_nested", [False, True])
def test_an_encoder_of_text_beside_numbers(numbers, is_nested, tmp_path):
    frame = pl.DataFrame({"city": ["Oslo", "Rome", None], "rooms": numbers})
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    fitted = (make_column_transformer((encoder, ["city", "rooms"])) if is_nested else encoder).fit(frame)
    tensord.export(fitted, frame, tmp_path / "p.json")

    later = pl.DataFrame({"city": ["Rome", "Lima", None], "rooms": [3, 7, numbers[1]]}, schema=frame.schema)
    np.testing.assert_array_equal(tensord.load(tmp_path / "p.json").run(later)["features"], fitted.transform(later))
    assert tensord.verify(fitted, later, tmp_path / "p.json").exact
