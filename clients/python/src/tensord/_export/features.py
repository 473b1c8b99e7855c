"""What a step gives, as the inputs of a graph of its own."""

import importlib
from dataclasses import replace
from typing import Any

import numpy as np

from tensord._export.inputs import Records, first_rows, inputs_of
from tensord._graph import Graph, Input, Sparse, Table, Value
from tensord._graph.nodes import dtype_name
from tensord._proof.forms import SparseRows
from tensord._proof.subject import as_sample


def as_rows(features: Any) -> Any:
    if hasattr(features, "tocsr"):
        matrix = features.tocsr(copy=True)
        matrix.sum_duplicates()
        return SparseRows(matrix)
    features = as_sample(features)
    if isinstance(features, list):
        features = np.array(features, None if np.array(features).dtype.kind in "biuf" else object)
    if isinstance(features, np.ndarray) and features.dtype == object and features.ndim == 2:
        kinds = {isinstance(cell, str) for cell in features.flat}
        if len(kinds) > 1:  # no one tensor holds text and numbers
            return importlib.import_module("pandas").DataFrame(features).infer_objects()
    return features


def as_inputs(features: Any) -> Table | Records:
    graph = Graph(refuses_doubt=True)
    if not isinstance(features, SparseRows):
        return inputs_of(graph, features, first_rows(features))
    matrix = features.matrix
    indices = Value.of_input(graph, Input("indices", "int64", ragged=True))
    values = Value.of_input(graph, Input("values", dtype_name(matrix.dtype), ragged=True))
    return replace(Table.of(Sparse(indices, values, matrix.shape[1])), example=first_rows(matrix))
