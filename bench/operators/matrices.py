"""MatMul, Normalize and SequenceArgSort at several sizes, against NumPy with its OpenBLAS on one thread."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bench.engine.library import Ragged
from bench.kernels.arrays import Array
from bench.operators.case import Case, Group

FLOATS = ("float32", "float64")


def _values(shape: tuple[int, int], dtype: str) -> Array:
    """Positive, so that no sum cancels."""
    return np.random.default_rng(shape).uniform(0.01, 1, shape).astype(dtype)


def _products() -> Iterator[Case]:
    for rows, depth, columns in (512, 256, 256), (512, 300, 50), (64, 1024, 1024), (4096, 64, 10), (1, 300, 50):
        for dtype in FLOATS:
            pair = [_values((rows, depth), dtype), _values((depth, columns), dtype)]
            peers = {"NumPy": partial(np.matmul, *pair)}
            yield Case("MatMul", f"{dtype} {rows}x{depth}x{columns}", pair, peers, tolerance=1e-5)


def _normalize(x: Array) -> Array:
    unit: Array = x / np.sqrt(np.einsum("ij,ij->i", x, x))[:, None]
    return unit


def _norms() -> Iterator[Case]:
    for shape in (4096, 256), (62500, 16), (100, 10_000):
        for dtype in FLOATS:
            x = _values(shape, dtype)
            yield Case("Normalize", f"{dtype} {list(shape)}", [x], {"NumPy": partial(_normalize, x)}, tolerance=1e-5)


def _flat(order: Array | Ragged) -> Array:
    return order.values if isinstance(order, Ragged) else order.ravel()


def _sorts() -> Iterator[Case]:
    for rows, length in (10_000, 20), (2000, 100), (200, 1000), (2, 100_000):
        for dtype in FLOATS:
            # With no ties, NumPy's quickest sort, which is not stable, gives the same order.
            ranks = np.random.default_rng(0).permutation(rows * length).reshape(rows, length)
            x = (ranks / 7 - 10_000).astype(dtype)
            peers = {"NumPy": partial(np.argsort, x)}
            yield Case("SequenceArgSort", f"{dtype} {[rows, length]}", [x], peers, comparable=_flat)


def groups() -> Iterator[Group]:
    yield Group("MatMul", list(_products()), 0.8)
    yield Group("Normalize", list(_norms()), 0.45)
    yield Group("SequenceArgSort", list(_sorts()), 1)
