"""Random tensors, and comparison bit for bit."""

from typing import NamedTuple

import numpy as np

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
NUMERIC = ["bool", *INTEGERS, *FLOATS]
DTYPES = [*NUMERIC, "string"]
WORDS = ["", "a", "two words", 'quote " and \\', "line\nbreak\t\x01", "nul\0inside", "é", "日本語", "😀", "NaN", "12"]


class Ragged(NamedTuple):
    rows: np.ndarray
    lengths: np.ndarray

    def sequences(self):
        ends = np.cumsum(self.lengths)
        return [self.rows[end - length : end] for end, length in zip(ends, self.lengths, strict=True)]


def dtype_name(array):
    return "string" if array.dtype.kind in "US" else array.dtype.name


def random_tensor(rng, dtype, shape):
    """Numbers are random bits, which reach the whole range, subnormals and NaNs included."""
    count = int(np.prod(shape))
    if dtype == "string":
        return rng.choice(WORDS, count).reshape(shape)
    if dtype == "bool":
        return (rng.random(count) < 0.5).reshape(shape)
    return np.frombuffer(rng.bytes(count * np.dtype(dtype).itemsize), dtype).reshape(shape)


def random_shape(rng, rank):
    return tuple(rng.choice([0, 1, 2, 3, 5, 9], rank, p=[0.05, 0.2, 0.2, 0.25, 0.2, 0.1]).tolist())


def comparable(array):
    """Floats as their bits, with every NaN alike."""
    if array.dtype.kind != "f":
        return array
    return np.where(np.isnan(array), np.nan, array).astype(array.dtype.name).view(f"u{array.itemsize}")


def assert_same(got, want):
    assert isinstance(got, Ragged) == isinstance(want, Ragged)
    if isinstance(want, Ragged):
        assert_same(got.lengths, want.lengths)
        got, want = got.rows, want.rows
    assert (dtype_name(got), got.shape) == (dtype_name(want), want.shape)
    np.testing.assert_array_equal(comparable(got), comparable(want))
