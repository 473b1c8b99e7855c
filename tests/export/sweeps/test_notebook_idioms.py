"""Idioms of notebooks, exported on tame rows and held against the libraries on awkward ones."""

import numpy as np
import pandas as pd
import pytest
import tensord

from tests.support.export import exported
from tests.support.row_by_row import TAME_TEXTS, TEXTS, check_rows

pytestmark = pytest.mark.filterwarnings("ignore")

TAME = pd.DataFrame({"a": [0.5, 1.5, 7.25], "b": [2.0, 4.0, 3.0], "n": [1, 2, 5], "key": ["x", "y", "z"]})
ROWS = pd.DataFrame(
    {
        "a": [0.5, np.nan, -3.5, 0.0, 1e9, np.nan, 2.0, 1.0],
        "b": [0.0, 1.0, np.nan, 0.0, -2.0, np.nan, 2.0, 700.0],
        "n": [0, -1, 3, 200, 1, 2, 5, -7],
        "key": ["x", "y", None, "", "new", "z", "x y", "X"],
    }
)


def check_texts(function, tame=TAME_TEXTS, texts=TEXTS, **options):
    check_rows(lambda d: function(d.x), pd.DataFrame({"x": tame}), pd.DataFrame({"x": texts}), **options)


def test_a_lone_blank_is_a_key_like_any_other():
    check_texts(lambda x: x.replace(" ", np.nan).astype(float), ["1.5", " "], [" ", "2", "  ", "x", None])


@pytest.mark.parametrize("options", [{}, {"format": "%Y-%m-%d"}, {"errors": "coerce"}, {"format": "mixed"}])
def test_the_words_for_no_time_give_a_gap(options):
    texts = ["nan", "NaN", "NAN", "NaT", "nat", "NAT", "", None, "2020-02-29"]
    check_texts(lambda x: pd.to_datetime(x, **options).dt.day, ["2019-03-24", "2019-04-01"], texts)
