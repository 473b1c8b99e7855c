# mypy: disable-error-code="import-not-found, import-untyped"
"""TensorFlow's operators on one thread. Tensors and tables are made beforehand, so only the operator is timed."""

from collections.abc import Callable

import tensorflow as tf

from bench.kernels.arrays import Array

tf.config.threading.set_intra_op_parallelism_threads(1)
tf.config.threading.set_inter_op_parallelism_threads(1)

VERSIONS = {"tensorflow": tf.__version__}

Call = Callable[[], object]


def hash_bucket(x: Array, buckets: int) -> Call:
    keys = tf.constant(x)
    if x.dtype == object:
        return lambda: tf.strings.to_hash_bucket_fast(keys, buckets)
    # As Keras's Hashing does it.
    return lambda: tf.strings.to_hash_bucket_fast(tf.as_string(keys), buckets)


def lookup(x: Array, vocabulary: Array, default: int) -> Call:
    keys, ids = tf.constant(x), tf.range(len(vocabulary), dtype=tf.int64)
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(tf.constant(vocabulary), ids), default)
    return lambda: table.lookup(keys)


def bucketize(x: Array, boundaries: Array) -> Call:
    numbers, attribute = tf.constant(x), boundaries.tolist()
    return lambda: tf.raw_ops.Bucketize(input=numbers, boundaries=attribute)
