"""Hashing, encoding, scaling, padding, pooling and parsing against TensorFlow and Keras."""

import numpy as np
import pytest

from tests.support.elementwise import run
from tests.support.features import random_split, random_words
from tests.support.tensors import Ragged, assert_same, random_tensor


def plain(tensor):
    """A TensorFlow result as the tests' own types."""
    if hasattr(tensor, "row_lengths"):
        return Ragged(plain(tensor.values), tensor.row_lengths().numpy())
    array = tensor.numpy()
    return np.array([text.decode() for text in array], str) if array.dtype == object else array


def tf_ragged(tf, x):
    return tf.RaggedTensor.from_row_lengths(x.rows, x.lengths)


def random_keys(rng, dtype, count):
    return np.array(random_words(rng, count)) if dtype == "string" else random_tensor(rng, dtype, (count,))


every_key_dtype = pytest.mark.parametrize("dtype", ["string", "int64"])


@every_key_dtype
@pytest.mark.parametrize("buckets", [1, 2, 1000, 2**40 + 1])
def test_hash_bucket(server, rng, tf, keras, dtype, buckets):
    x = random_keys(rng, dtype, 300)
    got = run(server, "HashBucket", {"num_buckets": buckets}, x=x)
    assert_same(got, plain(tf.strings.to_hash_bucket_fast(x.astype(str), buckets)))
    assert_same(got, plain(keras.layers.Hashing(buckets)(tf.constant(x))))
    mask = x[7].item()
    got = run(server, "HashBucket", {"num_buckets": buckets, "mask_value": mask}, x=x)
    assert_same(got, plain(keras.layers.Hashing(buckets, mask_value=mask)(tf.constant(x))))


@pytest.mark.parametrize("args", [{}, {"num_buckets": 1000}, {"num_buckets": 97, "hash_key": 12345}])
def test_hashed_cross(server, rng, tf, args):
    a, b = (random_split(rng, random_keys(rng, dtype, 40)) for dtype in ("string", "int64"))
    dense = random_keys(rng, "string", 24).reshape(12, 2)
    got = run(server, "HashedCross", args, x0=a, x1=b, x2=dense)
    assert_same(got, plain(tf.ragged.cross_hashed([tf_ragged(tf, a), tf_ragged(tf, b), tf.constant(dense)], **args)))
    sparse = tf.sparse.cross_hashed([tf.constant(dense), *(tf_ragged(tf, x).to_sparse() for x in (a, b))], **args)
    assert_same(got.rows, plain(sparse.values))


@every_key_dtype
def test_hashed_crossing_layer(server, rng, tf, keras, dtype):
    a, b = random_keys(rng, dtype, 200), random_keys(rng, "string", 200)
    want = keras.layers.HashedCrossing(1000)((tf.constant(a), tf.constant(b)))
    assert_same(run(server, "HashedCross", {"num_buckets": 1000}, x0=a, x1=b), plain(want))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_bucketize(server, rng, tf, keras, dtype):
    boundaries = np.sort(rng.normal(size=20).round(1)).astype("float32")
    x = np.concatenate([rng.normal(size=500).round(2), [np.nan, np.inf, -np.inf]]).astype(dtype)
    got = run(server, "Bucketize", x=x, boundaries=boundaries)
    assert_same(got, plain(keras.layers.Discretization(boundaries.tolist())(x)).astype("int64"))
    got = run(server, "Bucketize", x=x, boundaries=boundaries.astype(dtype))
    assert_same(got, np.digitize(x, boundaries))
    assert_same(got, plain(tf.raw_ops.Bucketize(input=x, boundaries=boundaries.tolist())).astype("int64"))


def keys_and_vocabulary(rng, dtype):
    """Half of the keys are in the vocabulary, and the first is not."""
    keys = rng.permutation(np.unique(random_keys(rng, dtype, 200)))
    return keys, rng.permutation(keys[1::2])


@every_key_dtype
@pytest.mark.parametrize("num_oov", [1, 5])
@pytest.mark.parametrize("masked", [False, True])
def test_lookup_layers(server, rng, tf, keras, dtype, num_oov, masked):
    x, vocabulary = keys_and_vocabulary(rng, dtype)
    mask = x[0].item() if masked else None
    layer = keras.layers.StringLookup if dtype == "string" else keras.layers.IntegerLookup
    want = layer(vocabulary=vocabulary.tolist(), num_oov_indices=num_oov, mask_token=mask)(tf.constant(x))
    args = {"num_oov": num_oov} | ({"mask_value": mask} if masked else {})
    assert_same(run(server, "Lookup", args, x=x, vocabulary=vocabulary), plain(want))


@every_key_dtype
def test_lookup_tables(server, rng, tf, dtype):
    x, vocabulary = keys_and_vocabulary(rng, dtype)
    entries = tf.lookup.KeyValueTensorInitializer(vocabulary, np.arange(len(vocabulary)))
    args = {"num_oov": 5, "oov_position": "last", "oov_method": "farmhash"}
    want = tf.lookup.StaticVocabularyTable(entries, 5).lookup(tf.constant(x))
    assert_same(run(server, "Lookup", args, x=x, vocabulary=vocabulary), plain(want))
    want = tf.lookup.StaticHashTable(entries, -7).lookup(tf.constant(x))
    assert_same(run(server, "Lookup", {"num_oov": 0, "default_value": -7}, x=x, vocabulary=vocabulary), plain(want))


def test_multi_hot(server, rng, keras):
    x, weights = rng.integers(9, size=(30, 12)), rng.normal(size=(30, 12)).astype("float32")
    binary, count = (keras.layers.CategoryEncoding(9, mode) for mode in ("multi_hot", "count"))
    assert_same(run(server, "MultiHot", {"depth": 9}, x=x), plain(binary(x)))
    args = {"depth": 9, "mode": "count"}
    assert_same(run(server, "MultiHot", args, x=x), plain(count(x)))
    assert_same(run(server, "MultiHot", args, x=x, weights=weights), plain(count(x, count_weights=weights)))


def test_one_hot_of_minus_one_mapped_to_depth(server, rng, tf):
    x = rng.integers(-1, 6, 50)
    got = run(server, "OneHot", x=np.where(x == -1, 6, x), depth=np.array(6), values=np.float32([0, 1]))
    assert_same(got, plain(tf.one_hot(x, 6)))


def test_standardize(server, rng, keras):
    x, mean = rng.normal(3, 20, (200, 8)).astype("float32"), rng.normal(size=8)
    variance = np.array([0, 1e-16, *rng.lognormal(0, 3, 6)])
    want = keras.layers.Normalization(mean=mean, variance=variance)(x)
    assert_same(run(server, "Standardize", x=x, mean=mean, variance=variance), plain(want))


@pytest.mark.parametrize("padding", ["pre", "post"])
@pytest.mark.parametrize("truncating", ["pre", "post"])
@pytest.mark.parametrize("length", [None, 4])
def test_pad(server, rng, keras, padding, truncating, length):
    x = random_split(rng, random_tensor(rng, "int64", (60, 2)))
    want = keras.utils.pad_sequences(x.sequences(), length, "int64", padding, truncating, value=-3)
    args = {"padding": padding, "truncating": truncating, "padding_value": -3}
    assert_same(run(server, "SequencePad", args | ({"max_length": length} if length else {}), x=x), want)


def test_unpad(server, rng, tf):
    x, lengths = rng.integers(2, size=(40, 5)), rng.integers(-2, 8, 40)
    assert_same(run(server, "SequenceUnpad", x=x), plain(tf.RaggedTensor.from_tensor(x)))
    assert_same(run(server, "SequenceUnpad", x=x, lengths=lengths), plain(tf.RaggedTensor.from_tensor(x, lengths)))
    want = tf.RaggedTensor.from_tensor(x, padding=0)
    assert_same(run(server, "SequenceUnpad", {"padding_value": 0}, x=x), plain(want))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("item", [(), (19,)])
def test_pool(server, rng, tf, dtype, item):
    x = random_split(rng, rng.normal(size=(400, *item)).astype(dtype))
    segments = np.repeat(np.arange(len(x.lengths)), x.lengths)
    for mode, name in {"sum": "sum", "mean": "mean", "sqrtn": "sqrt_n"}.items():
        want = getattr(tf.math, f"unsorted_segment_{name}")(x.rows, segments, len(x.lengths))
        assert_same(run(server, "SequencePool", {"mode": mode}, x=x), plain(want))
    for mode, empty in {"max": np.finfo(dtype).min, "min": np.finfo(dtype).max}.items():
        want = getattr(tf, f"reduce_{mode}")(tf_ragged(tf, x), axis=1)
        assert_same(run(server, "SequencePool", {"mode": mode, "empty_value": float(empty)}, x=x), plain(want))


def test_tokenize_and_strip(server, rng, tf):
    x = np.array(random_words(rng, 300, "ab,é \t\n\v\f\r\x1c\xa0", 12))
    assert_same(run(server, "StringStrip", x=x), plain(tf.strings.strip(x)))
    for delimiter in ["", " ", ",", "é", "aa"]:
        assert_same(run(server, "Tokenize", {"delimiter": delimiter}, x=x), plain(tf.strings.split(x, delimiter)))


@pytest.mark.parametrize("dtype", ["int32", "int64", "float32", "float64"])
def test_parse_number(server, rng, tf, dtype):
    texts = [form.format(v) for v in random_tensor(rng, dtype, (300,)).tolist() for form in ("{}", " {:+} ")]
    if dtype.startswith("float"):
        texts += [f"{rng.integers(10**18)}.{rng.integers(10**18)}e{rng.integers(-60, 30)}" for _ in range(300)]
        texts += ["inf", "-inf", "nan", "1e999", "-1e999", ".5", "5.", "-0"]
    x = np.array(texts)
    assert_same(run(server, "ParseNumber", {"dtype": dtype}, x=x), plain(tf.strings.to_number(x, dtype)))
