"""HashBucket, HashedCross, FeatureHash and Lookup against FarmHash, scikit-learn and plain Python."""

import functools
import itertools

import farmhash
import numpy as np
import pytest
from sklearn.feature_extraction import FeatureHasher
from sklearn.utils import murmurhash3_32

from tests.support.features import ragged, random_split, random_words, run_plain, typed
from tests.support.formats import run_op
from tests.support.tensors import INTEGERS, Ragged, assert_same, random_tensor

BUCKETS = [1, 2, 1000, 2**32, 2**62 + 1, 2**63 - 1]


def random_keys(rng, dtype, count):
    return np.array(random_words(rng, count)) if dtype == "string" else random_tensor(rng, dtype, (count,))


def fingerprint(key):
    return farmhash.fingerprint64(str(key))


@pytest.mark.parametrize("dtype", ["string", *INTEGERS])
def test_farmhash_buckets(server, rng, dtype):
    x = random_split(rng, random_keys(rng, dtype, 200))
    keys = x.rows.tolist()
    for n in BUCKETS:
        want = np.array([fingerprint(key) % n for key in keys])
        assert_same(run_op(server, "HashBucket", {"x": x}, {"num_buckets": n}), Ragged(want, x.lengths))
        masked = [0 if key == keys[3] or n == 1 else 1 + fingerprint(key) % (n - 1) for key in keys]
        assert run_op(server, "HashBucket", {"x": x.rows}, {"num_buckets": n, "mask_value": keys[3]}).tolist() == masked


@pytest.mark.parametrize("dtype", ["string", "int8", "int32"])
def test_murmur_buckets(server, rng, dtype):
    x = random_keys(rng, dtype, 200)
    for n, seed in itertools.product(BUCKETS, [0, 2**32 - 1]):
        got = run_op(server, "HashBucket", {"x": x}, {"num_buckets": n, "hash": "murmur3", "seed": seed})
        assert got.tolist() == [murmurhash3_32(key, seed, positive=True) % n for key in x.tolist()]


def fingerprint_cat(state, key):
    def mix(value):
        value = value * 0xC6A4A7935BD1E995 % 2**64
        return value ^ value >> 47

    feature = fingerprint(key) if isinstance(key, str) else key
    return mix(mix(state ^ 0xC6A4A7935BD1E995 ^ mix(feature) * 0xC6A4A7935BD1E995))


def cross(rows, buckets, key=0xDECAFCAFFE):
    return [functools.reduce(fingerprint_cat, keys, key) % (buckets or 2**63 - 1) for keys in itertools.product(*rows)]


def test_cross_equals_values_from_tensorflow(server):
    assert run_plain(server, "HashedCross", [["a"], ["b"]]).tolist() == [5527121959452899179]
    assert run_plain(server, "HashedCross", [[1], [2]]).tolist() == [5036120653031601357]


@pytest.mark.parametrize("buckets", [0, 1009])
def test_cross_of_every_layout(server, rng, buckets):
    words, ids = random_split(rng, random_keys(rng, "string", 40)), random_split(rng, random_keys(rng, "int64", 40))
    vector, matrix = random_keys(rng, "int8", 12), random_tensor(rng, "uint64", (12, 2))
    args = {"num_buckets": buckets, "hash_key": 2**64 - 1}
    got = run_op(server, "HashedCross", {"x0": words, "x1": vector, "x2": matrix, "x3": ids}, args)
    rows = zip(words.sequences(), vector[:, None], matrix, ids.sequences(), strict=True)
    assert_same(got, ragged([cross([part.tolist() for part in row], buckets, 2**64 - 1) for row in rows], "int64"))

    got = run_op(server, "HashedCross", {"x0": vector, "x1": words.rows[:12]}, {"num_buckets": buckets})
    pairs = zip(vector.tolist(), words.rows[:12].tolist(), strict=True)
    assert_same(got, np.array([cross([[a], [b]], buckets)[0] for a, b in pairs]))


@pytest.mark.parametrize("alternate_sign", [True, False])
def test_feature_hash(server, rng, alternate_sign):
    x = random_split(rng, np.array([*random_words(rng, 99), "aaaiTBFZ"]))  # whose hash is -2**31
    weights = Ragged(rng.integers(-99, 99, 100) / 8, x.lengths)
    args = {"num_features": 13, "alternate_sign": alternate_sign}
    words = [row.tolist() for row in x.sequences()]
    want = FeatureHasher(13, input_type="string", alternate_sign=alternate_sign).transform(words)
    assert_same(run_op(server, "FeatureHash", {"x": x}, args), want.toarray())
    pairs = [list(zip(*row, strict=True)) for row in zip(words, weights.sequences(), strict=True)]
    want = FeatureHasher(13, input_type="pair", alternate_sign=alternate_sign).transform(pairs)
    assert_same(run_op(server, "FeatureHash", {"x": x, "weights": weights}, args), want.toarray())


@pytest.mark.parametrize("dtype", ["string", "int16", "int64", "uint64"])
@pytest.mark.parametrize("method", ["floormod", "farmhash"])
def test_lookup(server, rng, dtype, method):
    keys = rng.permutation(np.unique(random_keys(rng, dtype, 300)))
    x, mask = random_split(rng, rng.permutation(keys)), keys[-1].item()
    positions = {key: i for i, key in enumerate(keys[:150].tolist())}

    def check(args, first_known, unknown):
        got = run_op(server, "Lookup", {"x": x, "vocabulary": keys[:150]}, args | {"oov_method": method})
        want = [first_known + positions[key] if key in positions else unknown(key) for key in x.rows.tolist()]
        assert_same(got, Ragged(np.array(want), x.lengths))

    def slot(key):
        return (fingerprint(key) if dtype == "string" or method == "farmhash" else key) % 7

    check({}, 1, lambda _: 0)
    check({"num_oov": 7, "mask_value": mask}, 8, lambda key: 0 if key == mask else 1 + slot(key))
    check({"num_oov": 7, "oov_position": "last"}, 0, lambda key: 150 + slot(key))
    check({"num_oov": 0, "default_value": -5}, 0, lambda _: -5)


def test_lookup_compares_integers_of_two_dtypes_by_value(server):
    inputs = {"x": typed("uint64", [2**64 - 1, 5, 261]), "vocabulary": typed("int8", [-1, 5])}
    assert run_plain(server, "Lookup", inputs).tolist() == [0, 2, 0]
