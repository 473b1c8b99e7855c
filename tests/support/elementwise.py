"""Operands that broadcast, and a way to send them."""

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
