"""Calls a Keras layer on a table, and gives its result as NumPy's and SciPy's objects."""

import importlib
from collections.abc import Container, Mapping
from typing import Any

import numpy as np

from tensord._arrays.exact import is_from


def is_keras(fitted: Any) -> bool:
    return is_from(fitted, "keras", "Layer")


def keras_columns(layer: Any, labels: Container[Any]) -> list[str]:
    """The columns that Keras reads by name, in the order of its inputs. Empty if it takes the table as one tensor."""
    keras = importlib.import_module("keras")
    if isinstance(layer, keras.utils.FeatureSpace):
        return list(layer.features)
    model = getattr(layer, "_functional", layer)  # a Sequential has this once it is built
    if not isinstance(model, keras.Function):
        return []
    if isinstance(model.input, dict):
        return [".".join(map(str, path)) for path, _ in keras.tree.flatten_with_path(model.input)]
    names = [declared.name for declared in model.inputs]
    return names if len(names) > 1 or names[0] in labels else []


def _frame_for_keras(layer: Any, frame: Any) -> Any:
    if is_from(layer, "keras.layers", "HashedCrossing"):
        return [_to_tensor(cells) for cells in frame.to_dict("list").values()]
    names = keras_columns(layer, frame.columns)
    if not names:
        return _to_tensor(frame.to_numpy())
    columns = {name: _to_tensor(frame[name].tolist()) for name in names}
    if is_from(layer, "keras.utils", "FeatureSpace"):
        return columns
    structure = getattr(layer, "_functional", layer).input
    return importlib.import_module("keras").tree.pack_sequence_as(structure, list(columns.values()))


def call_keras(layer: Any, data: Any) -> Any:
    if is_from(data, "pandas", "DataFrame"):
        result = layer(_frame_for_keras(layer, data))
    else:
        result = layer(_to_tensor(data.tolist() if is_from(data, "pandas", "Series") else data))
    if isinstance(result, (list, tuple)):
        result = dict(zip(layer.output_names, result, strict=True)) if len(result) > 1 else result[0]
    if isinstance(result, Mapping):
        return {name: from_tensor(tensor) for name, tensor in result.items()}
    return from_tensor(result)


def _to_tensor(cells: Any) -> Any:
    tensorflow = importlib.import_module("tensorflow")
    is_ragged = isinstance(cells, list) and len({len(row) for row in cells if isinstance(row, list)}) > 1
    return tensorflow.ragged.constant(cells) if is_ragged else tensorflow.constant(cells)


def from_tensor(tensor: Any) -> Any:
    """An array, a SciPy matrix, or for a ragged tensor an array of lists. Strings are text."""
    if is_from(tensor, "tensorflow", "SparseTensor"):
        places = tuple(np.asarray(tensor.indices).T)
        shape = tuple(np.asarray(tensor.dense_shape))
        matrix = importlib.import_module("scipy.sparse").coo_array((np.asarray(tensor.values), places), shape)
        return matrix.tocsr() if len(shape) == 2 else matrix.toarray()
    if is_from(tensor, "tensorflow", "RaggedTensor"):
        rows = np.split(from_tensor(tensor.values), np.asarray(tensor.row_splits)[1:-1])
        return np.fromiter((row.tolist() for row in rows), object, len(rows))
    array = np.asarray(tensor)
    if array.dtype != object:
        return array
    return np.array([cell.decode(errors="surrogateescape") for cell in array.flat], object).reshape(array.shape)
