"""A name that is not Unicode, as os.fsdecode makes of other encodings, is one that no input reads."""

import numpy as np
import pandas as pd
import pytest
import tensord

from tests.support.pipelines import write_pipeline

NAME = "caf\udce9"


def frame(rows):
    columns = pd.DataFrame({"n": [1] * rows, "other": ["a"] * rows})
    return columns.set_axis(pd.Index(["n", NAME], dtype=object), axis=1)


@pytest.mark.parametrize(
    "inputs",
    [{"n": np.ones(1, int), NAME: np.ones(1)}, {"n": [1], NAME: [2]}, [{"n": 1, NAME: 2}] * 9, frame(1), frame(50)],
)
def test_it_is_an_extra_field(tmp_path, inputs):
    keys = {"row_wise": True, "inputs": {"n": {"dtype": "int64", "shape": [-1]}}, "steps": [], "outputs": ["n"]}
    write_pipeline(tmp_path, **keys, extra_fields="ignore")
    assert set(tensord.load(tmp_path / "p.json").run(inputs)["n"]) == {1}
    write_pipeline(tmp_path, **keys)
    with pytest.raises(tensord.TensordError, match="caf"):
        tensord.load(tmp_path / "p.json").run(inputs)
