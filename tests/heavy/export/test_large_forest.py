"""A forest of a million nodes."""

import numpy as np
import tensord
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def test_a_million_nodes_export_exactly(tmp_path):
    rows = np.random.default_rng(0).normal(size=(12_000, 12))
    model = make_pipeline(StandardScaler(), ExtraTreesRegressor(50, max_features=3, random_state=0))
    model.fit(rows[:10_001], rows[:10_001].sum(axis=1))
    assert sum(tree.tree_.node_count for tree in model[-1].estimators_) > 1_000_000

    assert tensord.export(model, rows[:10_001], tmp_path / "p.json", outputs=["predict"]).exact
    assert (tmp_path / "p.json").stat().st_size < 50_000
    np.testing.assert_array_equal(tensord.load(tmp_path / "p.json").run({"x": rows})["predict"], model.predict(rows))
