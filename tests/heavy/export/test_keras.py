"""Keras layers, FeatureSpace and models: each is exported on some rows, and must equal Keras on all of them."""

import keras
import numpy as np
import pandas as pd
import pytest
import tensord
import tensorflow as tf
from keras import layers
from keras.utils import FeatureSpace

from tests.support.export import exported, features

ROWS = 120
WORDS = ["the", "The", "cat", "CAT!", "it's", "sat,", "École", "école", "a-b", "...", "on\tmat", "x\u00a0y", "[UNK]"]
TOWNS = ["Oslo", "Lima", "Pune", "Kyiv"]


def make_people():
    rng = np.random.default_rng(7)
    people = {
        "age": rng.integers(17, 90, ROWS),
        "income": rng.normal(0, 3e4, ROWS),
        "rooms": rng.integers(-2, 9, ROWS),
        "town": rng.choice([*TOWNS, "", "São Tomé", "Graz"], ROWS).tolist(),
        "note": [" ".join(rng.choice(WORDS, rng.integers(8))) for _ in range(ROWS)],
    }
    return pd.DataFrame(people)


PEOPLE = make_people()
NUMBERS = PEOPLE[["age", "income", "rooms"]].to_numpy()
IDS = np.random.default_rng(8).integers(0, 9, (ROWS, 3))
NAMES = PEOPLE.town.tolist()
NAME_PAIRS = np.column_stack([NAMES, NAMES[::-1]])
NOTES = PEOPLE.note.tolist()


def tensors(data):
    if isinstance(data, pd.DataFrame):
        return {name: tf.constant(column) for name, column in data.to_dict("list").items()}
    return tf.constant(data)


def adapted(layer, data):
    layer.adapt(tensors(data[:30]))
    return layer


def assert_equal(got, want):
    if isinstance(want, tf.RaggedTensor):
        assert [row.tolist() for row in got] == want.to_list()
    elif want.dtype == tf.string:
        assert np.asarray(got).tolist() == np.char.decode(want.numpy().astype(bytes)).tolist()
    else:
        np.testing.assert_array_equal(got, want.numpy(), strict=True)


def check(fitted, data):
    got, want = features(exported(fitted, data[: ROWS // 2]), data), fitted(tensors(data))
    if not isinstance(want, dict):
        got, want = {"features": got}, {"features": want}
    assert got.keys() == want.keys()
    for name, output in want.items():
        assert_equal(got[name], tf.sparse.to_dense(output) if isinstance(output, tf.SparseTensor) else output)


LAYERS = [
    (layers.Normalization, {"mean": [1, 2.5, 3], "variance": [0, 7e8, 0.3]}, NUMBERS),
    (layers.Normalization, {"mean": 0.1, "variance": 3.0, "axis": None, "invert": True}, NUMBERS[:, 1]),
    (layers.Normalization, {"mean": 0.1, "variance": 3.0, "dtype": "float64"}, NUMBERS),
    (layers.Rescaling, {"scale": 1 / 255, "offset": -0.1}, IDS),
    (layers.Rescaling, {"scale": [0.1, 0.2, 0.3], "offset": 1, "dtype": "float64"}, NUMBERS),
    (layers.Discretization, {"bin_boundaries": [-0.1, 0, 30.1]}, NUMBERS),
    (layers.Discretization, {"bin_boundaries": [2, 5], "output_mode": "one_hot"}, IDS[:, :1]),
    (layers.Discretization, {"bin_boundaries": [2, 5], "output_mode": "count"}, NUMBERS),
    (layers.StringLookup, {"vocabulary": TOWNS, "num_oov_indices": 3, "mask_token": ""}, NAMES),
    (layers.StringLookup, {"vocabulary": TOWNS, "mask_token": "", "output_mode": "one_hot"}, NAMES),
    (layers.StringLookup, {"vocabulary": TOWNS, "mask_token": "", "output_mode": "count"}, NAME_PAIRS),
    (layers.StringLookup, {"vocabulary": sorted(set(NAMES)), "num_oov_indices": 0}, NAME_PAIRS),
    (layers.StringLookup, {"vocabulary": TOWNS, "invert": True}, IDS),
    (layers.IntegerLookup, {"vocabulary": [4, 1], "num_oov_indices": 3, "mask_token": 0}, IDS - 2),
    (layers.IntegerLookup, {"vocabulary": [4, 1], "num_oov_indices": 3, "oov_method": "farmhash"}, IDS),
    (layers.IntegerLookup, {"vocabulary": [4, 1], "output_mode": "tf_idf", "idf_weights": [0.3, 0.7]}, IDS),
    (
        layers.IntegerLookup,
        {"vocabulary": [4], "output_mode": "binary", "max_tokens": 5, "pad_to_max_tokens": True},
        IDS,
    ),
    (layers.IntegerLookup, {"vocabulary": [40, 10], "invert": True, "mask_token": 7}, IDS - 1),
    (layers.Hashing, {"num_bins": 7, "mask_value": ""}, NAMES),
    (layers.Hashing, {"num_bins": 7, "output_mode": "one_hot"}, IDS),
    (layers.Hashing, {"num_bins": 7, "output_mode": "multi_hot", "sparse": True}, NAME_PAIRS),
    (layers.CategoryEncoding, {"num_tokens": 6, "output_mode": "one_hot"}, IDS[:, 0] - 1),
    (layers.CategoryEncoding, {"num_tokens": 6}, IDS),
    (layers.CategoryEncoding, {"num_tokens": 6, "output_mode": "count", "sparse": True}, IDS),
]


@pytest.mark.parametrize(("kind", "options", "data"), LAYERS)
def test_layer(kind, options, data):
    check(kind(**options), data)


@pytest.mark.parametrize(
    "options",
    [
        {"output_sequence_length": 5, "max_tokens": 6},
        {"ragged": True, "standardize": "lower", "ngrams": (3, 1)},
        {"ragged": True, "output_sequence_length": 9, "split": "character", "standardize": "strip_punctuation"},
        {"split": None, "standardize": None},
        {"output_mode": "multi_hot", "ngrams": 2, "max_tokens": 200, "pad_to_max_tokens": True},
        {"output_mode": "tf_idf", "ngrams": 2},
    ],
    ids=str,
)
def test_text_vectorization(options):
    check(adapted(layers.TextVectorization(**options), NOTES), NOTES)


def adapted_space(kinds, **options):
    space = FeatureSpace(kinds, **options)
    space.adapt(tf.data.Dataset.from_tensor_slices(tensors(PEOPLE[list(kinds)][:30])).batch(30))
    return space


def test_feature_space_as_one_vector_and_as_a_model():
    kinds = {
        "town": "string_categorical",
        "age": "float_discretized",
        "income": "float_normalized",
        "rooms": "integer_hashed",
        "note": "string_hashed",
    }
    crosses = [("town", "age"), ("age", "rooms")]
    space = adapted_space(kinds, crosses=crosses, crossing_dim=16, num_discretization_bins=4)
    check(space, PEOPLE)
    check(keras.Model(space.get_inputs(), space.get_encoded_features()), PEOPLE)


def test_feature_space_as_a_dict():
    kinds = {
        "town": FeatureSpace.string_hashed(5, output_mode="int"),
        "age": "float",
        "income": FeatureSpace.float_rescaled(1e-3, 2.0),
        "rooms": FeatureSpace.integer_categorical(num_oov_indices=2),
        "note": FeatureSpace.feature("string", layers.TextVectorization(output_mode="tf_idf"), "float"),
    }
    space = adapted_space(kinds, crosses=[FeatureSpace.cross(("town", "rooms"), 8, "int")], output_mode="dict")
    check(space, PEOPLE)


def test_functional_model():
    dtypes = {"age": "float32", "income": "float32", "rooms": "int64", "town": "string"}
    inputs = {name: keras.Input((1,), name=name, dtype=dtype) for name, dtype in dtypes.items()}
    inputs["note"] = keras.Input((), name="note", dtype="string")
    numbers = layers.Concatenate()([inputs["age"], inputs["income"]])
    bands = adapted(layers.Discretization(num_bins=4), NUMBERS[:, :1])(inputs["age"])
    towns = keras.Sequential([keras.Input((1,), dtype="string"), layers.Hashing(4), layers.CategoryEncoding(4)])
    parts = [
        adapted(layers.Normalization(), NUMBERS[:, :2])(numbers),
        layers.IntegerLookup(vocabulary=[1, 2, 3], output_mode="multi_hot")(inputs["rooms"]),
        layers.HashedCrossing(6, output_mode="one_hot")((bands, inputs["town"])),
        towns(inputs["town"]),
        layers.Flatten()(layers.Reshape((2, 1))(layers.Identity()(numbers))),
        adapted(layers.TextVectorization(output_mode="count"), NOTES)(inputs["note"]),
    ]
    check(keras.Model(list(inputs.values()), layers.Concatenate()(parts)), PEOPLE)


def test_sequential_model():
    check(keras.Sequential([layers.Rescaling(0.1), layers.Discretization([0.3, 4.0], output_mode="count")]), NUMBERS)


def test_columns_that_keras_does_not_read_are_left_out():
    space = adapted_space({"town": "string_categorical"})
    assert_equal(features(exported(space, PEOPLE), PEOPLE), space(tensors(PEOPLE[["town"]])))


def test_layer_takes_a_frame_as_a_matrix_and_a_cross_as_its_columns():
    numbers, layer = PEOPLE[["age", "income", "rooms"]], adapted(layers.Normalization(), NUMBERS)
    assert_equal(features(exported(layer, numbers), numbers), layer(NUMBERS))
    keys, cross = PEOPLE[["town", "age"]], layers.HashedCrossing(50)
    assert_equal(features(exported(cross, keys), keys), cross(list(tensors(keys).values())))


def test_listed_outputs_are_named_after_their_layers():
    age = keras.Input((1,), name="age")
    model = keras.Model(age, [layers.Rescaling(0.1, name="decades")(age), layers.Discretization([65], name="old")(age)])
    got, (decades, old) = features(exported(model, PEOPLE), PEOPLE), model(NUMBERS[:, :1])
    assert_equal(got["decades"], decades)
    assert_equal(got["old"], old)


class Doubled(layers.Rescaling):
    def call(self, inputs):
        return super().call(inputs) * 2


def texts(**options):
    return layers.TextVectorization(vocabulary=["cat"], name="words", **options)


@pytest.mark.parametrize(
    ("make", "data", "message"),
    [
        (lambda: layers.Hashing(4, salt=1, name="salted"), NAMES, "salted.*salt"),
        (lambda: layers.StringLookup(vocabulary=TOWNS, num_oov_indices=2, salt=1, name="town"), NAMES, "town.*salt"),
        (lambda: texts(standardize=tf.strings.upper, output_mode="count"), NOTES, "words.*standardize"),
        (texts, NOTES, "words.*output_sequence_length"),
        (lambda: layers.CategoryEncoding(9, name="pooled"), IDS[:, 0], "pooled.*output_mode"),
        (lambda: layers.Rescaling(2, dtype="float16", name="half"), IDS, "half.*dtype"),
        (lambda: Doubled(2, name="mine"), NUMBERS, "mine.*Doubled"),
        (
            lambda: keras.Sequential([layers.UnitNormalization(name="head")], name="net"),
            NUMBERS,
            "net > head.*UnitNorm",
        ),
    ],
)
def test_refusal_names_the_layer_and_the_option(tmp_path, make, data, message):
    with pytest.raises(tensord.ExportError, match=message):
        tensord.export(make(), data, tmp_path / "keras.json")
    assert not list(tmp_path.iterdir())


def test_unknown_config_key_is_refused(tmp_path, monkeypatch):
    get_config = layers.Rescaling.get_config
    monkeypatch.setattr(layers.Rescaling, "get_config", lambda layer: get_config(layer) | {"clip": True})
    with pytest.raises(tensord.ExportError, match=r"scaled.*clip"):
        tensord.export(layers.Rescaling(2, name="scaled"), NUMBERS, tmp_path / "keras.json")


@pytest.mark.parametrize(
    "layer",
    [
        lambda: layers.Rescaling(1 / 255),
        lambda: layers.Rescaling(1e6),
        lambda: layers.Normalization(axis=None, mean=0.0, variance=0.01),
    ],
)
def test_subnormal_numbers_are_zero(layer):
    layer, rows = layer(), np.array([[1e-40], [-1e-39], [1e-37], [2.0]], np.float32)
    pipeline = exported(layer, rows[-1:])
    np.testing.assert_array_equal(pipeline.run({"x": rows})["features"], layer(rows))
