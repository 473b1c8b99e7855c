"""FeatureSpace."""

from typing import Any

import keras
from keras.src.layers.preprocessing.data_layer import DataLayer
from keras.src.layers.preprocessing.feature_space import TFDConcat, TFDIdentity

from tensord._export.keras.encoding import one_hot
from tensord._export.keras.registry import convert_layer, converts, float_dtype
from tensord._export.keras.shapes import concatenate, identity, join
from tensord._export.keras.tensor import Tensor
from tensord.errors import ExportError

_OPTIONS = "features output_mode crosses crossing_dim hashing_dim num_discretization_bins"

# FeatureSpace's own layers, which a model of its encoded features holds too.
converts(TFDConcat, options="axis")(concatenate)
converts(TFDIdentity, options="")(identity)


@converts(keras.utils.FeatureSpace, options=_OPTIONS)
def feature_space(space: Any, columns: dict[str, Tensor]) -> Tensor | dict[str, Tensor]:
    try:
        space.get_inputs()  # makes the one-hot encoders, as a first call does
    except ValueError as error:
        raise ExportError(str(error)) from None
    features = {name: _preprocess(space.preprocessors[name], columns[name]) for name in sorted(space.features)}
    crosses = {
        name: convert_layer(space.crossers[name], [features[part] for part in cross.feature_names])
        for name, cross in sorted(space.crosses_by_name.items())
    }
    encoded = [
        (name, _encode(space.one_hot_encoders.get(name), x)) for name, x in (*features.items(), *crosses.items())
    ]
    if space.output_mode == "dict":
        return dict(encoded)
    return join([x.cast(float_dtype(space.concat)) for _, x in encoded], axis=-1)


def _preprocess(layer: Any, x: Tensor) -> Tensor:
    if isinstance(layer, DataLayer):
        # Inside a FeatureSpace these layers convert integers to floats too.
        x = x.cast(float_dtype(layer))
    result: Tensor = convert_layer(layer, x.as_column())
    return result


def _encode(encoder: Any, ids: Tensor) -> Tensor:
    if encoder is None:
        return ids
    if ids.is_column:
        # The encoder is multi_hot, which for one id in a row is one step shorter as OneHot.
        return Tensor(one_hot(ids.elements, int(encoder.num_tokens), encoder.dtype))
    result: Tensor = convert_layer(encoder, ids)
    return result
