"""Keras networks with random weights: each is exported on half its rows, and compared with Keras on all."""

import keras
import numpy as np
import pandas as pd
import pytest
import tensord
import tensorflow as tf
from keras import layers

from tests.support.export import exported, features

RNG = np.random.default_rng(3)
NUMBERS = np.vstack([RNG.normal(size=(60, 4)), np.zeros(4), [1e-40, -30, 30, 0]]).astype("float32")
IDS = np.vstack([RNG.integers(0, 9, (60, 7)), np.zeros(7, int), [8, 0, 0, 0, 0, 0, 0]])
WORDS = ["the", "cat", "sat", "on", "a", "mat"]
TEXTS = [*(" ".join(RNG.choice([*WORDS, "dog"], RNG.integers(1, 12))) for _ in range(60)), "", "!"]
FUNCTIONS = """linear relu relu6 leaky_relu elu selu gelu swish mish sigmoid log_sigmoid hard_sigmoid hard_silu tanh
    softplus softsign exponential softmax log_softmax"""


@pytest.fixture(autouse=True)
def seeded():
    keras.utils.set_random_seed(1)


def network(data, *stack):
    shape, dtype = ((), "string") if isinstance(data, list) else (data.shape[1:], data.dtype.name)
    return keras.Sequential([keras.Input(shape, dtype=dtype), *stack])


def check(model, data, **options):
    rng = np.random.default_rng(4)
    for weight in model.weights:
        if weight.name in ("bias", "beta", "gamma", "alpha", "moving_mean", "moving_variance"):
            weight.assign(rng.uniform(0.5, 1.5, weight.shape))
    is_frame = isinstance(data, pd.DataFrame)
    want = model({name: tf.constant(data[name].tolist()) for name in data} if is_frame else tf.constant(data))
    got = features(exported(model, data[: len(data) // 2], **options), data)
    np.testing.assert_allclose(got["predict"] if isinstance(got, dict) else got, want.numpy(), 1e-5, 2e-6, strict=True)


@pytest.mark.parametrize("name", FUNCTIONS.split())
def test_activations(name):
    check(network(NUMBERS, layers.Activation(name)), NUMBERS)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (layers.ReLU, {}),
        (layers.ReLU, {"max_value": 1.5, "negative_slope": 0.1, "threshold": 0.5}),
        (layers.LeakyReLU, {}),
        (layers.PReLU, {}),
        (layers.ELU, {"alpha": 0.5}),
        (layers.Softmax, {}),
        (layers.BatchNormalization, {"center": False, "scale": False}),
        (layers.GaussianNoise, {"stddev": 1}),
        (layers.Dense, {"units": 3, "use_bias": False}),
    ],
)
def test_layers(kind, options):
    check(network(NUMBERS, kind(**options)), NUMBERS)


@pytest.mark.parametrize("score", [np.nan, np.inf])
def test_a_softmax_that_depends_on_the_processor_is_refused(score):
    pipeline = exported(network(NUMBERS, layers.Softmax()), NUMBERS)
    with pytest.raises(tensord.TensordError, match="before the softmax is missing or infinite"):
        features(pipeline, np.float32([[1, 2, score, 4]]))


@pytest.mark.parametrize(("units", "link"), [(1, None), (1, "sigmoid"), (5, "softmax")])
def test_a_network_on_numbers(units, link):
    hidden = layers.Dense(64, "relu"), layers.BatchNormalization(), layers.Dropout(0.5)
    stack = *hidden, layers.Dense(16, layers.LeakyReLU()), layers.Dense(units, link)
    check(network(NUMBERS, *stack), NUMBERS, outputs=["predict"])


@pytest.mark.parametrize("mask_zero", [False, True])
@pytest.mark.parametrize(
    "stack",
    [
        lambda: [layers.Dropout(0.2), layers.Dense(3), layers.GlobalAveragePooling1D(keepdims=True)],
        lambda: [layers.BatchNormalization(axis=1), layers.GlobalAveragePooling1D()],
        lambda: [keras.Sequential([layers.Dense(3), layers.GlobalAveragePooling1D()])],
        lambda: [layers.AveragePooling1D(4, 2, "same"), layers.GlobalAveragePooling1D()],
        lambda: [layers.AveragePooling1D(2), layers.Flatten(), layers.Dense(2)],
    ],
)
@pytest.mark.filterwarnings("ignore:.*does not support masking")
def test_embeddings(mask_zero, stack):
    check(network(IDS, layers.Embedding(9, 5, mask_zero=mask_zero), *stack()), IDS)


def test_a_text_classifier():
    words = layers.TextVectorization(vocabulary=WORDS, output_sequence_length=8)
    pooled = layers.Embedding(8, 16, mask_zero=True), layers.GlobalAveragePooling1D()
    check(network(TEXTS, words, *pooled, layers.Dense(8, "relu"), layers.Dense(1, "sigmoid")), TEXTS)


def test_a_network_on_columns():
    frame = pd.DataFrame({"size": NUMBERS[:, 0], "word": RNG.choice([*WORDS, "dog"], len(NUMBERS)).tolist()})
    inputs = {"size": keras.Input((1,), name="size"), "word": keras.Input((1,), dtype="string", name="word")}
    vector = layers.Flatten()(layers.Embedding(7, 3)(layers.StringLookup(vocabulary=WORDS)(inputs["word"])))
    one_hot = layers.StringLookup(vocabulary=WORDS, output_mode="one_hot")(inputs["word"])
    joined = layers.Concatenate()([layers.Dense(2)(inputs["size"]), vector, layers.Dense(2)(one_hot)])
    check(keras.Model(inputs, layers.Dense(3, "softmax")(joined)), frame)


def test_refusals():
    x = keras.Input((4,))
    for model, message in [
        (keras.Model(x, layers.Dropout(0.5)(x, training=True)), "training=True"),
        (network(NUMBERS, layers.Dense(2, lambda sums: sums * 2)), "activation=<lambda>"),
        (layers.Dense(2), "no weights yet"),
    ]:
        with pytest.raises(tensord.ExportError, match=message):
            exported(model, NUMBERS)
