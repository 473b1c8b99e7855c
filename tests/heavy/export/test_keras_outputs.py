"""The name of a Keras model's output."""

import keras
import numpy as np
import pytest
import tensord


@pytest.mark.parametrize(("outputs", "name"), [(None, "features"), (["predict"], "predict")])
def test_the_output_is_called_predict_only_on_request(outputs, name, tmp_path):
    keras.utils.set_random_seed(0)
    rows = np.random.default_rng(0).normal(size=(40, 3)).astype(np.float32)
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
    tensord.export(model, rows, tmp_path / "p.json", outputs=outputs)
    got = tensord.load(tmp_path / "p.json").run({"x": rows})
    assert list(got) == [name]
    np.testing.assert_allclose(got[name], model(rows), atol=1e-5)
    assert tensord.verify(model, rows, tmp_path / "p.json").ok
