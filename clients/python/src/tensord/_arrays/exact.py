"""Makes arrays without changing a value. Where NumPy would, the result holds the values themselves, as objects."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from tensord._arrays.libraries import Array, Cells, cells_of, objects, pyarrow, table_library

__all__ = ["Array", "exact_array", "is_from", "of_one_kind", "plain_nulls", "pyarrow"]

_PLAIN_TYPES = frozenset({bool, int, float, str, bytes, type(None)})


def is_from(value: object, library: str, *classes: str) -> bool:
    """Never imports the library: if it is not loaded, none of its objects exist."""
    module = sys.modules.get(library)
    return module is not None and any(isinstance(value, getattr(module, name, ())) for name in classes)


def exact_array(values: object) -> Array:
    """A null, at any depth, becomes None. A column of floats keeps its dtype instead, and has NaN there."""
    if not hasattr(values, "__array__"):
        return _from_lists(plain_nulls(values))
    if library := table_library(values):
        arrays = [_from_cells(library.cells(column)) for _, column in library.columns(values, lambda _: False)]
        return np.stack(of_one_kind(arrays), axis=1) if arrays else np.asarray(values)
    return _from_cells(cells_of(values))


def plain_nulls(value: Any) -> Any:
    """The value with None for each library's null, and an exact array for each column, at any depth of lists."""
    if isinstance(value, (list, tuple)):
        return value if _PLAIN_TYPES.issuperset(map(type, value)) else [plain_nulls(item) for item in value]
    if type(value) in _PLAIN_TYPES or isinstance(value, np.generic):
        return value
    if value is np.ma.masked:
        return None
    if hasattr(value, "__array__"):
        return exact_array(value)
    if is_from(value, "pyarrow", "Scalar"):
        return value.as_py()
    pandas = sys.modules.get("pandas")
    return None if pandas and (value is pandas.NA or value is pandas.NaT) else value


def of_one_kind(arrays: Sequence[Array]) -> Sequence[Array]:
    """Arrays that NumPy can join exactly: int64 with uint64, for one, would give float64."""
    if len({array.dtype.kind for array in arrays}) < 2:
        return arrays
    # astype would make a bare count of a time in nanoseconds.
    return [
        objects(list(array.flat)).reshape(array.shape) if array.dtype.kind in "mM" else array.astype(object)
        for array in arrays
    ]


def _from_cells(cells: Cells) -> Array:
    if cells.values.dtype.kind == "f" and cells.nulls is not None:
        return np.where(cells.nulls, cells.values.dtype.type("nan"), cells.values)
    array = cells.with_none()
    if array.dtype != object or _PLAIN_TYPES.issuperset(map(type, array.flat)):
        return array
    return objects([plain_nulls(cell) for cell in array.flat]).reshape(array.shape)


def _from_lists(values: object) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in "fSU":
        return array
    # NumPy makes text of numbers beside strings, drops trailing NULs, and rounds integers beside floats.
    cells = np.array(values, object)
    return array if all(isinstance(item, (float, np.floating)) for item in cells.flat) else cells
