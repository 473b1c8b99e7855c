"""Makes arrays without changing a value. Where NumPy would, the result holds the values themselves, as objects."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def exact_array(values: Any, *, nan_is_missing: bool = False) -> Array:
    """Masked items and pandas's missing values become None; in pandas's floats, only with `nan_is_missing`."""
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        return np.array(values.tolist(), object)
    if hasattr(values, "isna"):
        kinds = {dtype.kind for dtype in (values.dtypes if values.ndim == 2 else [values.dtype])}
        missing = np.asarray(values.isna())
        if len(kinds) > 1 or (missing.any() and (nan_is_missing or kinds != {"f"})):
            objects = np.array(values.astype(object), object)
            objects[missing] = None
            return objects
    array = np.asarray(values)
    if hasattr(values, "__array__") or array.dtype.kind not in "fSU":
        return array
    # NumPy makes text of numbers beside strings, drops trailing NULs, and rounds integers beside floats.
    objects = np.array(values, object)
    all_floats = all(isinstance(item, (float, np.floating)) for item in objects.flat)
    return array if all_floats else objects


def of_one_kind(arrays: Sequence[Array]) -> Sequence[Array]:
    """Arrays that NumPy can join exactly: int64 with uint64, for one, would give float64."""
    return arrays if len({array.dtype.kind for array in arrays}) < 2 else [array.astype(object) for array in arrays]
