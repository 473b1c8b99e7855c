"""Keras layers, FeatureSpace, and models of them. Importing this package imports Keras."""

from typing import Any

import keras

from tensord._export.keras import (
    activations,
    encoding,
    feature_space,
    hashing,
    lookups,
    models,
    networks,
    numeric,
    shapes,
    text,
)
from tensord._export.keras.registry import convert_layer
from tensord._export.keras.tensor import Tensor
from tensord._graph import Table, Value
from tensord._proof.keras_calls import keras_columns
from tensord.errors import ExportError

# Importing the modules registers their converters.
__all__ = [
    "activations",
    "convert_keras",
    "encoding",
    "feature_space",
    "hashing",
    "lookups",
    "models",
    "networks",
    "numeric",
    "shapes",
    "text",
]


def convert_keras(fitted: Any, x: Table) -> Value | Table | dict[str, Value]:
    result = convert_layer(fitted, _inputs_of(fitted, x))
    if isinstance(result, (list, tuple)):
        names = getattr(fitted, "output_names", [])
        if len(set(names)) == len(result):
            result = dict(zip(names, result, strict=True))
    if isinstance(result, Tensor):
        return result.value if result.sparse is None else Table.of(result.sparse)
    if isinstance(result, dict) and all(isinstance(output, Tensor) for output in result.values()):
        return {name: output.value for name, output in result.items()}
    raise ExportError(
        "its outputs have no distinct names; give them as one flat dict, or Concatenate them", (fitted.name,)
    )


def _inputs_of(fitted: Any, x: Table) -> Any:
    """The sample's columns, in the structure that `fitted` is called with."""
    if isinstance(fitted, keras.layers.HashedCrossing):
        return [_column_at(position, x) for position in range(x.width)]
    if columns := {name: _column_named(name, x) for name in keras_columns(fitted, x.names or [])}:
        return columns if isinstance(fitted, keras.utils.FeatureSpace) else list(columns.values())
    return _column_at(0, x) if x.is_vector else Tensor(x.matrix(), source=x)


def _column_named(name: str, x: Table) -> Tensor:
    if x.names is None or name not in x.names:
        raise ExportError(f"the sample has no column {name!r}; give a DataFrame or a dict with a column for each input")
    return _column_at(x.names.index(name), x)


def _column_at(position: int, x: Table) -> Tensor:
    return Tensor(x.column(position), source=x.select([position]))
