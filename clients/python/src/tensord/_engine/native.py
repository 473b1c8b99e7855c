"""The native module, which is loaded on first use, and the arrays that it gives."""

import functools
from types import ModuleType

import numpy as np

from tensord._arrays.exact import Array


@functools.cache
def native() -> ModuleType:
    try:
        import tensord._native as module
    except ModuleNotFoundError as cause:
        raise ImportError(
            "this needs tensord's engine, but only the client is installed: run `pip install .` at the root of "
            "tensord's repository, or pip install its git URL with no #subdirectory"
        ) from cause
    return module


class _Kept:
    """Lends the engine's memory to NumPy, which holds on to this for as long as any view of it lives."""

    def __init__(self, typestr: str, shape: tuple[int, ...], address: int, owner: object) -> None:
        self.__array_interface__ = {"version": 3, "typestr": typestr, "shape": shape, "data": (address, False)}
        self._owner = owner


def lent_array(dtype: np.dtype[np.generic], shape: tuple[int, ...], address: int, owner: object) -> Array:
    """The native module calls this for a large output."""
    return np.asarray(_Kept(dtype.str, shape, address, owner))
