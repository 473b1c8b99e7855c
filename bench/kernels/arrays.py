"""Arrays aligned as the server's are, and that every contender shares."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
CACHE_LINE = 64


def aligned_empty(shape: Sequence[int], dtype: DTypeLike) -> Array:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


def random_array(shape: Sequence[int], dtype: DTypeLike, seed: int = 0) -> Array:
    array = aligned_empty(shape, dtype)
    array[...] = np.random.default_rng(seed).integers(0, 250, shape, np.uint8)
    return array


def random_lengths(batch: int, longest: int) -> Array:
    return np.random.default_rng(0).integers(0, longest + 1, batch)
