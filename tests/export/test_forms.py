"""New rows in the form of a sample."""

import pandas as pd
import pytest
from tensord._proof.forms import Frame


@pytest.mark.filterwarnings("error")
def test_a_category_that_the_dtype_lacks_becomes_a_gap():
    sample = pd.DataFrame({"kind": pd.Categorical(["oak", "elm"])})
    rows = Frame(sample).build({"kind": "elm"}, [{}, {"kind": "fir"}])
    assert rows.kind.dtype == sample.kind.dtype
    assert rows.kind.cat.codes.tolist() == [0, -1]
