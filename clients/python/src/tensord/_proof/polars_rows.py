"""Where the library has a polars frame, the export has a pandas one that remembers how to become it again."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensord._arrays.exact import is_from
from tensord._proof.models import FROM_POLARS

Foreign = Any
_ORIGIN = "tensord_polars_origin"  # in the attrs of the pandas frame or Series
_WITHIN_FLOAT32 = ("Float32", "Boolean", "Int8", "Int16", "UInt8", "UInt16")


@dataclass(eq=False)
class _Origin:
    schema: dict[str, Any]
    is_lazy: bool
    rows: Foreign = None
    """The polars frame itself, for an example, whose rows never change."""

    def __deepcopy__(self, _: object) -> "_Origin":
        return self


def is_polars(data: object) -> bool:
    return is_from(data, "polars", "DataFrame", "LazyFrame", "Series")


def stands_for_polars(data: object) -> bool:
    return is_from(data, "pandas", "DataFrame", "Series") and _ORIGIN in getattr(data, "attrs", ())


def collected(data: Any) -> Any:
    return data.collect() if is_from(data, "polars", "LazyFrame") else data


def schema_of(data: Foreign) -> dict[str, Any]:
    schema = data.attrs[_ORIGIN].schema
    return {name: schema[name] for name in getattr(data, "columns", [data.name] if data.ndim == 1 else ())}


def gap_dtype(dtypes: Sequence[Any]) -> str:
    """The floats in which a frame's integers and bools have their gaps: NumPy's for the frame, if those are float32."""
    names = [dtype.base_type().__name__ for dtype in dtypes]
    return "float32" if "Float32" in names and all(name in _WITHIN_FLOAT32 for name in names) else "float64"


def _as_pandas(data: Foreign, numbers: Callable[[Foreign], Any], keeps_rows: bool) -> Foreign:
    pandas, is_series = importlib.import_module("pandas"), is_from(data, "polars", "Series")
    rows, columns = data.to_frame() if is_series else collected(data), {}
    for cells in rows.iter_columns():
        if cells.dtype.is_integer() or cells.dtype.is_float() or is_from(cells.dtype, "polars", "Boolean"):
            columns[cells.name] = numbers(cells)
        elif is_from(cells.dtype, "polars", "String", "Categorical", "List"):
            columns[cells.name] = pandas.Series(np.fromiter(cells.to_list(), object, len(cells)), dtype=object)
        else:
            columns[cells.name] = cells.to_pandas()
    frame = pandas.Series(columns[data.name], name=data.name) if is_series else pandas.DataFrame(columns)
    origin = _Origin(dict(rows.schema), is_from(data, "polars", "LazyFrame"), rows if keeps_rows else None)
    frame.attrs |= {FROM_POLARS: True, _ORIGIN: origin}
    return frame


def _masked(cells: Foreign) -> Any:
    arrays, nulls = importlib.import_module("pandas").arrays, cells.is_null().to_numpy(writable=True)
    values = cells.fill_null(strategy="zero").to_numpy(writable=True)
    if values.dtype.kind == "b":
        return arrays.BooleanArray(values, nulls) if nulls.any() else values
    return (arrays.FloatingArray if values.dtype.kind == "f" else arrays.IntegerArray)(values, nulls)


def as_rows(data: Foreign) -> Foreign:
    """For a sample. Its numbers are masked, so that a probe's gap is a null, and a null is not NaN."""
    return _as_pandas(data, _masked, keeps_rows=False)


def as_example(data: Foreign) -> Foreign:
    """For a result. As in NumPy, a null among numbers is NaN."""
    floats = gap_dtype(data.collect_schema().dtypes() if hasattr(data, "collect_schema") else ())

    def numbers(cells: Foreign) -> Any:
        has_gaps = cells.null_count() and not cells.dtype.is_float()
        return cells.cast(float).to_numpy().astype(floats) if has_gaps else cells.to_numpy(writable=True)

    return _as_pandas(data, numbers, keeps_rows=True)


def _series(cells: Foreign, dtype: Any) -> Foreign:
    polars = importlib.import_module("polars")
    if cells.dtype == object:
        items = [None if isinstance(cell, float) else cell for cell in cells.tolist()]
        is_category = is_from(dtype, "polars", "Categorical")
        return polars.Series(str(cells.name), items, polars.String if is_category else dtype, strict=False).cast(dtype)
    if cells.dtype.name == "category":
        return _series(cells.astype(object), polars.String).cast(dtype)
    arrow = importlib.import_module("pyarrow").array(cells.array if hasattr(cells.dtype, "na_value") else cells)
    return polars.Series(str(cells.name), arrow).cast(dtype)


def to_polars(data: Any) -> Any:
    """What the library has in its place. Anything else is left as it is."""
    if not stands_for_polars(data):
        return data
    rows = _eager(data)
    return rows.lazy() if data.attrs[_ORIGIN].is_lazy else rows


def _eager(data: Foreign) -> Foreign:
    schema, rows = schema_of(data), data.attrs[_ORIGIN].rows
    if rows is not None and len(rows) == len(data):
        return rows[data.name] if data.ndim == 1 else rows.select(rows[name] for name in schema)
    if data.ndim == 1:
        return _series(data, schema[data.name])
    return importlib.import_module("polars").DataFrame([_series(data[name], dtype) for name, dtype in schema.items()])


def keeping_nan(data: Any) -> Any:
    """For the engine, which takes every NaN in a pandas column for a null."""
    if not stands_for_polars(data):
        return data
    columns = [data] if data.ndim == 1 else [cells for _, cells in data.items()]
    has_nan = any(
        cells.dtype.kind == "f" and np.isnan(cells.array.to_numpy(float, na_value=0)).any() for cells in columns
    )
    return _eager(data) if has_nan else data


def in_a_batch(transform: Callable[[Any], Any], data: Foreign) -> Any:
    """The result for these rows, in pandas' form, as polars gives it in a large batch.

    Its quotient by a constant has another last bit where it meets a single row: alone, in a branch of `when`, or in a
    morsel of the streaming engine. So every row goes twice, to the engine that takes a frame whole.
    """
    polars, twice = importlib.import_module("polars"), data.iloc[np.tile(np.arange(len(data)), 2)]

    def first_half(result: Any) -> Any:
        result = collected(result)
        if isinstance(result, Mapping):
            return {name: first_half(part) for name, part in result.items()}
        half = getattr(result, "iloc", result)[: len(data)]
        return as_example(half) if is_polars(half) else half

    with polars.Config(engine_affinity="in-memory"):
        try:
            return first_half(transform(to_polars(twice)))
        except polars.exceptions.PanicException as panic:  # which is no Exception
            raise ValueError(f"polars panics: {panic}") from panic
