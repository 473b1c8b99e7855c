"""Tables as Arrow's batches. Only a call that has a table, or gives one, imports pyarrow."""

import importlib.util
from collections.abc import Container, Iterator
from typing import Any

import numpy as np

from tensord._values.arrays import is_from, pyarrow
from tensord._values.frames import FEW_ROWS


class Capsules:
    """A schema and an array, as pyarrow takes them."""

    def __init__(self, pair: tuple[object, object]) -> None:
        self._pair = pair

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._pair


def _pandas_dtype_suits(dtype: Any) -> bool:
    """pyarrow guesses a type for objects, and keeps an extension's NaN. Only as a column is a bool also a number."""
    if isinstance(dtype, np.dtype):
        return dtype.kind in "iufmM"
    if is_from(dtype, "pandas", "CategoricalDtype"):
        return dtype.categories.inferred_type == "string" or _pandas_dtype_suits(dtype.categories.dtype)
    if is_from(dtype, "pandas", "PeriodDtype"):
        return False  # Arrow would get a count of periods, which looks like any integer
    return dtype.kind not in "bf"


def _from_pandas(frame: Any) -> Any:
    if frame.shape[1] == 0 or not all(map(_pandas_dtype_suits, frame.dtypes)):
        return None
    pa = pyarrow()
    try:
        columns = [pa.array(column, from_pandas=True) for _, column in frame.items()]
    except (pa.ArrowException, TypeError, UnicodeEncodeError):
        return None
    return pa.table(columns, names=list(map(str, frame.columns)))


def read_columns(frame: Any, read: Container[str]) -> Any:
    """A pandas or polars frame with only the columns that are named."""
    positions = [i for i, label in enumerate(frame.columns) if str(label) in read]
    if len(positions) == len(frame.columns):
        return frame
    return frame.iloc[:, positions] if is_from(frame, "pandas", "DataFrame") else frame[:, positions]


def as_table(table: Any) -> Any:
    """A pyarrow Table; or None for a frame that is better read column by column, or can only be."""
    is_pandas, is_polars = is_from(table, "pandas", "DataFrame"), is_from(table, "polars", "DataFrame")
    if is_pandas and len(table) <= FEW_ROWS:
        return None
    if (is_pandas or is_polars) and not importlib.util.find_spec("pyarrow"):
        return None
    if is_pandas:
        return _from_pandas(table)
    if is_polars and any(is_from(dtype, "polars", "Object") for dtype in table.dtypes):
        return None  # Arrow would get their addresses
    return table if is_from(table, "pyarrow", "Table") else pyarrow().table(table)


def as_one_batch(table: Any) -> Any:
    """A Table as a RecordBatch; or None if pyarrow cannot join its chunks."""
    pa = pyarrow()
    batches = [batch for batch in table.to_batches() if batch.num_rows]
    if len(batches) < 2:
        return batches[0] if batches else empty_batch(table.schema)
    try:
        return pa.concat_batches(batches)
    except pa.ArrowException:
        table.validate()  # raises for malformed chunks, on whose cells pyarrow would abort the process
        return None


def empty_batch(schema: Any) -> Any:
    pa = pyarrow()
    return pa.RecordBatch.from_arrays([pa.nulls(0, field.type) for field in schema], schema=schema)


def slices(batches: Any, rows: int) -> Iterator[Any]:
    for batch in batches:
        for start in range(0, batch.num_rows, rows):
            yield batch.slice(start, rows)
