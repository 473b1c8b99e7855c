"""Functions and classes that are defined in the cells of a real kernel."""

import nbformat
import pandas as pd
import tensord
from nbclient import NotebookClient

CELLS = [
    """
import numpy as np
import pandas as pd
import tensord
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

def band(age):
    if np.isnan(age):
        return -1
    return 0 if age < 18 else 1

train = pd.DataFrame({"age": [4.0, 30, np.nan, 70], "port": ["S", "C", "S", "Q"]})
""",
    """
%config InteractiveShell.colors = "nocolor"
def band(age):  # the cell was edited, and run again
    if pd.isna(age):
        return -1
    for number, edge in enumerate([18, 65]):
        if age < edge:
            return number
    return 2
""",
    """
class Ports(BaseEstimator, TransformerMixin):
    def fit(self, X, y=None):
        self.counts_ = X.port.value_counts().to_dict()
        return self

    def count(self, port):
        return self.counts_[port] if port in self.counts_ else 0

    def transform(self, X):
        return pd.DataFrame({"band": X.age.apply(band), "seen": [self.count(port) for port in X.port]})
""",
    """
tensord.export(make_pipeline(Ports(), StandardScaler(with_std=False)).fit(train), train, "classes.json")
tensord.export(lambda d: d.age.map(lambda v: 1 if v > 50 else 0) + d.age.map(lambda v: band(v) or 9), train, "f.json")
""",
]


def test_what_is_defined_in_cells_exports(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", tensord.__path__[0].removesuffix("tensord"))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell.strip()) for cell in CELLS])
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": str(tmp_path)}}).execute()

    later = pd.DataFrame({"age": [17.5, 65, None], "port": ["S", "X", "Q"]})
    centred = [[0 - 0.5, 2 - 1.5], [2 - 0.5, 0 - 1.5], [-1 - 0.5, 1 - 1.5]]
    assert tensord.load(tmp_path / "classes.json").run(later)["features"].tolist() == centred
    assert tensord.load(tmp_path / "f.json").run(later[["age"]])["features"].ravel().tolist() == [9, 3, -1]
