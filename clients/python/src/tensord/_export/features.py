"""What a step gives, as the inputs of a graph of its own."""

import importlib
from typing import Any

import numpy as np

from tensord._export.inputs import Records, first_rows, inputs_of
from tensord._graph import Graph, Table
from tensord._proof.subject import as_sample


def as_rows(features: Any) -> Any:
    features = as_sample(features)
    if isinstance(features, list):
        features = np.array(features, None if np.array(features).dtype.kind in "biuf" else object)
    if isinstance(features, np.ndarray) and features.dtype == object and features.ndim == 2:
        kinds = {isinstance(cell, str) for cell in features.flat}
        if len(kinds) > 1:  # no one tensor holds text and numbers
            return importlib.import_module("pandas").DataFrame(features).infer_objects()
    return features


def as_inputs(features: Any) -> Table | Records:
    return inputs_of(Graph(refuses_doubt=True), features, first_rows(features))
