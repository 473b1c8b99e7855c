"""bfloat16, which NumPy lacks. Its arrays come from the optional package ml_dtypes."""

import importlib
from typing import Any

import numpy as np

from tensord._values.arrays import Array

OVERFLOW = float.fromhex("0x1.ffp127")  # the least number that rounds to infinity


def is_bfloat16(value: Any) -> bool:
    # The kind comes first, as a dtype's name is slow to get.
    return isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind == "V" and value.dtype.name == "bfloat16"


def widened(value: Any) -> Any:
    """bfloat16 as float32, which is exact. Anything else stays as it is."""
    return value.astype(np.float32) if is_bfloat16(value) else value


def from_bits(bits: Array) -> Array:
    """A new array: of ml_dtypes' bfloat16 if that is installed, else of the same values as float32."""
    try:
        dtype: np.dtype[Any] = np.dtype(importlib.import_module("ml_dtypes").bfloat16)
    except ImportError:
        return (bits.astype(np.uint32) << 16).view(np.float32)
    return bits.astype(np.uint16).view(dtype)
