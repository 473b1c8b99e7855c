"""Arithmetic, comparison and layout against ONNX Runtime."""

import pytest

from tests.heavy.reference.onnx_node import assert_equals_onnx
from tests.support.elementwise import pairs


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
@pytest.mark.parametrize("op", ["Add", "Sub", "Mul"])
def test_arithmetic(server, rng, op, dtype):
    for a, b in pairs(rng, dtype):
        assert_equals_onnx(server, op, x0=a, x1=b)
