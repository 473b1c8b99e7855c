"""The native module, which is loaded on first use, and the arrays that it takes and gives."""

import functools
from typing import Any

import numpy as np

from tensord._values.arrays import Array
from tensord._values.bfloat16 import is_bfloat16

_TEXT_TYPES = frozenset({str, bytes, np.str_, np.bytes_})


@functools.cache
def native() -> Any:
    try:
        import tensord._native as module
    except ModuleNotFoundError as cause:
        raise ImportError(
            "this needs tensord's engine, but only the client is installed: run `pip install .` at the root of "
            "tensord's repository, or pip install its git URL with no #subdirectory"
        ) from cause
    return module


def typed_array(array: Array) -> Array | None:
    """The array as the native module takes it; None if it is not all numbers, all times or all text."""
    kind = array.dtype.kind
    if kind in "biufmM" or is_bfloat16(array):
        if array.itemsize > 8:
            array = array.astype(np.float64)
        elif not array.dtype.isnative:
            array = array.astype(array.dtype.newbyteorder("="))
        return np.asarray(array, order="C")
    if kind not in "OSUT":
        return None
    objects = np.asarray(array, object, order="C")
    return objects if _TEXT_TYPES.issuperset(map(type, objects.ravel().tolist())) else None


class _Kept:
    """Lends the engine's memory to NumPy, which holds on to this for as long as any view of it lives."""

    def __init__(self, typestr: str, shape: tuple[int, ...], address: int, owner: object) -> None:
        self.__array_interface__ = {"version": 3, "typestr": typestr, "shape": shape, "data": (address, False)}
        self._owner = owner


def lent_array(dtype: np.dtype[Any], shape: tuple[int, ...], address: int, owner: object) -> Array:
    """The native module calls this for a large output."""
    return np.asarray(_Kept(dtype.str, shape, address, owner))
