"""bfloat16, which NumPy lacks. Its arrays come from the optional package ml_dtypes."""

import importlib

import numpy as np

from tensord._arrays.exact import Array


def is_bfloat16(value: object) -> bool:
    # The kind comes first, as a dtype's name is slow to get.
    return isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind == "V" and value.dtype.name == "bfloat16"


def from_bits(bits: Array) -> Array:
    """A new array: of ml_dtypes' bfloat16 if that is installed, else of the same values as float32."""
    try:
        dtype: np.dtype[np.generic] = np.dtype(importlib.import_module("ml_dtypes").bfloat16)
    except ImportError:
        return (bits.astype(np.uint32) << 16).view(np.float32)
    return bits.astype(np.uint16).view(dtype)
