"""Makes arrays without changing a value. Where NumPy would, the result holds the values themselves, as objects.

NumPy's own conversion of a pandas, polars or Arrow column is trusted only where the column has no null: it rounds
integers beside one, and gives a null in a chunked dictionary another row's value.
"""

import importlib
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

PLAIN_TYPES = frozenset({bool, int, float, str, bytes, type(None)})
_INTEGERS = {f"{kind}{bits}": f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)}
_ARROW_DTYPES = _INTEGERS | {"bool": "bool", "halffloat": "float16", "float": "float32", "double": "float64"}
_POLARS_DTYPES = _INTEGERS | {"boolean": "bool", "float16": "float16", "float32": "float32", "float64": "float64"}


def is_from(value: Any, library: str, *classes: str) -> bool:
    """Never imports the library: if it is not loaded, none of its objects exist."""
    module = sys.modules.get(library)
    return module is not None and any(isinstance(value, getattr(module, name, ())) for name in classes)


def pyarrow() -> Any:
    try:
        return importlib.import_module("pyarrow")
    except ModuleNotFoundError as cause:
        raise ImportError("this needs pyarrow: run `pip install pyarrow`") from cause


def is_frame(value: Any) -> bool:
    return is_from(value, "pandas", "DataFrame") or is_from(value, "polars", "DataFrame")


def is_table(value: Any) -> bool:
    return is_frame(value) or is_from(value, "pyarrow", "Table", "RecordBatch")


def table_columns(table: Any) -> list[tuple[Any, Any]] | None:
    """The names and columns of a DataFrame or an Arrow table; None for anything else."""
    if is_from(table, "pandas", "DataFrame"):
        return list(table.items())
    if is_from(table, "polars", "DataFrame"):
        return [(column.name, column) for column in table.get_columns()]
    if is_from(table, "pyarrow", "Table", "RecordBatch"):
        return list(zip(table.schema.names, table.columns, strict=True))
    return None


def exact_array(values: Any, *, nan_is_missing: bool = False) -> Array:
    """A null, at any depth, becomes None. A column of floats keeps its dtype instead, and has NaN there.

    With `nan_is_missing`, floats have None too, and NaN in a pandas column counts as a null.
    """
    if isinstance(values, np.ndarray):
        return _from_numpy(values)
    if not hasattr(values, "__array__"):
        return _from_lists(plain_nulls(values))
    if columns := table_columns(values):
        arrays = [exact_array(column, nan_is_missing=nan_is_missing) for _, column in columns]
        return np.stack(of_one_kind(arrays), axis=1)
    if is_from(values, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(values, nan_is_missing)
    if is_from(values, "polars", "Series"):
        return _from_polars(values, nan_is_missing)
    if hasattr(values, "isna") and hasattr(values, "dtype"):
        return _from_pandas(values, nan_is_missing)
    return np.asarray(values)


def plain_nulls(value: Any) -> Any:
    """The value with None for each library's null, and an exact array for each column, at any depth of lists."""
    if isinstance(value, (list, tuple)):
        return value if PLAIN_TYPES.issuperset(map(type, value)) else [plain_nulls(item) for item in value]
    if type(value) in PLAIN_TYPES or isinstance(value, np.generic):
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
        _objects(list(array.flat)).reshape(array.shape) if array.dtype.kind in "mM" else array.astype(object)
        for array in arrays
    ]


def _objects(items: Sequence[Any]) -> Array:
    """One cell for each item, even if the items are lists of one length."""
    return np.fromiter(items, object, len(items))


def _from_numpy(array: Array) -> Array:
    if isinstance(array, np.ma.MaskedArray) and array.mask.any():
        array = np.array(array.tolist(), object)
    array = np.asarray(array)
    if array.dtype != object or PLAIN_TYPES.issuperset(map(type, array.flat)):
        return array
    return _objects([plain_nulls(cell) for cell in array.flat]).reshape(array.shape)


def _from_lists(values: Any) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in "fSU":
        return array
    # NumPy makes text of numbers beside strings, drops trailing NULs, and rounds integers beside floats.
    objects = np.array(values, object)
    all_floats = all(isinstance(item, (float, np.floating)) for item in objects.flat)
    return array if all_floats else objects


def _from_items(items: list[Any], dtype: str | None, depth: int, keep_none: bool) -> Array:
    """A column from its Python values: `depth` levels of lists, round numbers of `dtype` or round other things."""
    if depth:
        rows = [None if row is None else _from_items(row, dtype, depth - 1, keep_none) for row in items]
        return _objects([_stacked(row) if depth > 1 and row is not None else row for row in rows])
    if dtype is None or (None in items and (keep_none or not dtype.startswith("float"))):
        return _objects(items)
    return np.array(items, dtype)


def _stacked(rows: Array) -> Array:
    """Rows of one shape as one array. Others stay as they are."""
    if any(row is None for row in rows) or len({row.shape for row in rows}) != 1:
        return rows
    return np.stack(of_one_kind(list(rows)))


def _is_plain_arrow(chunk: Any) -> bool:
    """Numbers or text, or lists of them, with no null and no encoding that could hide one."""
    if hasattr(chunk.type, "value_field") and not is_from(chunk, "pyarrow", "MapArray") and not chunk.null_count:
        chunk = chunk.flatten()
    return str(chunk.type) in (*_ARROW_DTYPES, "string", "large_string") and not chunk.null_count


def _from_arrow(column: Any, keep_none: bool) -> Array:
    if all(map(_is_plain_arrow, getattr(column, "chunks", [column]))):
        return np.asarray(column)
    leaf, depth = column.type, 0
    while hasattr(leaf, "value_type"):  # a list, a dictionary or run-end encoding
        depth += hasattr(leaf, "value_field")
        leaf = leaf.value_type
    return _from_items(column.to_pylist(), _ARROW_DTYPES.get(str(leaf)), depth, keep_none)


def _from_polars(column: Any, keep_none: bool) -> Array:
    if is_from(column.dtype, "polars", "Struct"):
        return exact_array(column.struct.unnest(), nan_is_missing=keep_none)
    leaf, depth = column.dtype, 0
    while is_from(leaf, "polars", "List", "Array"):
        leaf, depth = leaf.inner, depth + 1
    dtype = _POLARS_DTYPES.get(str(leaf).lower())
    cells = column
    while is_from(cells.dtype, "polars", "Array") and not cells.null_count():
        cells = cells.arr.explode()
    if dtype and cells.dtype == leaf and not cells.null_count():
        return np.asarray(column)
    rows = _from_items(column.to_list(), dtype, depth, keep_none)
    return _stacked(rows) if is_from(column.dtype, "polars", "Array") else rows


def _from_pandas(column: Any, nan_is_missing: bool) -> Array:
    if is_from(column.dtype, "pandas", "ArrowDtype"):
        array = _from_arrow(getattr(column, "array", column).__arrow_array__(), nan_is_missing)
    elif isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufO":
        array = _from_numpy(np.asarray(column))
    elif not column.isna().any():
        array = np.asarray(column)
    elif column.dtype.kind == "f" and not nan_is_missing:
        array = np.asarray(getattr(column, "array", column).to_numpy(column.dtype.type, na_value=np.nan))
    else:
        array = np.array(column.astype(object), object)
    if array.dtype == object or (nan_is_missing and array.dtype.kind == "f"):
        missing = sys.modules["pandas"].isna(array)
        if missing.any():
            array = array.astype(object)  # a copy: the caller's column stays as it is
            array[missing] = None
    return array
