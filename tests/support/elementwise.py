"""Operands that broadcast, and a way to send them."""

import numpy as np

from tests.support.formats import JSON, SAFETENSORS, run_op
from tests.support.tensors import random_tensor

# Scalars, narrow and wide rows, axes that merge and ones that cannot, on both sides of a tile's size.
SHAPES = [
    ((), ()),
    ((700,), ()),
    ((45, 26), (26,)),
    ((200, 1), (1, 3)),
    ((2, 1, 600), (2, 1)),
    ((3, 1, 40, 1, 5), (2, 1, 4, 5)),
    ((2, 3, 4), (2, 3, 4)),
    ((0, 3), (1, 3)),
]


def run(server, op, args=None, **inputs):
    has_text = any(getattr(x, "rows", x).dtype.kind == "U" for x in inputs.values())
    return run_op(server, op, inputs, args, JSON if has_text else SAFETENSORS)


def pairs(rng, dtype):
    for shapes in SHAPES:
        a, b = (random_tensor(rng, dtype, shape) for shape in shapes)
        yield a, b
        yield b, a


def awkward_values(rng, dtype):
    """First the limits of the dtype and its special values; then ordinary numbers, halves and random bits."""
    if np.dtype(dtype).kind != "f":
        limits = np.iinfo(dtype)
        edges = np.array([1, 0, limits.min, limits.min + 1, limits.max, limits.max // 2 + 1], dtype)
        return np.concatenate([edges, random_tensor(rng, dtype, (1000,))])
    limits = np.finfo(dtype)
    edges = [1, 0.0, -0.0, np.nan, np.inf, -np.inf, limits.max, limits.min, limits.smallest_subnormal]
    halves = np.concatenate([np.arange(-8, 8) / 2, 2.0**limits.nmant + np.arange(-4, 4) / 2]).astype(dtype)
    near = [sign * np.nextafter(halves, np.array(end, dtype)) for sign in (1, -1) for end in (np.inf, -np.inf)]
    usual = [rng.uniform(-1, 1, 2000), rng.normal(0, 10, 2000)]
    return np.concatenate([edges, halves, -halves, *near, *usual, random_tensor(rng, dtype, (3000,))], dtype=dtype)
