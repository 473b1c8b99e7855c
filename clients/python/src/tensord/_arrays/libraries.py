"""An adapter for each library whose tables and columns callers give. None is imported to recognise its objects.

NumPy's own conversion of a column is trusted only where it has no null: it rounds integers beside one, and gives a null
in a chunked dictionary another row's value.
"""

import functools
import importlib.util
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tensord._arrays.extensions import Extended, extended, holds_extension, logical_cell, logical_tensors
from tensord._arrays.zoned import in_zone, is_zoned

Array = NDArray[Any]
Foreign = Any  # an object of pandas, polars or pyarrow, none of which the package needs
Wanted = Callable[[str], bool]
_PLAIN_DTYPES = frozenset(map(np.dtype, "?bhiqBHIQefd"))


def pyarrow() -> Foreign:
    try:
        return importlib.import_module("pyarrow")
    except ModuleNotFoundError as cause:
        raise ImportError("this needs pyarrow: run `pip install pyarrow`") from cause


def objects(items: Sequence[object]) -> Array:
    """One cell for each item, even if the items are lists of one length."""
    return np.fromiter(items, object, len(items))


class Cells(NamedTuple):
    """A column's values, unchanged. Where `nulls` is true, a value is anything. NaT, and None, need no mark."""

    values: Array
    nulls: Array | None = None

    def with_none(self) -> Array:
        if self.nulls is None or not np.count_nonzero(self.nulls):
            return self.values
        if self.values.dtype.kind in "mM":  # as objects, nanoseconds would be bare counts
            times = np.where(self.nulls, np.array("NaT", self.values.dtype), self.values)
            return in_zone(times, is_zoned(self.values))
        return np.where(self.nulls, np.array(None), self.values)

    def in_lists(self, lengths: Array, nulls: Array) -> "Cells":
        """These as the items of lists: one more axis if the lists have one length, and else an array in each cell."""
        if len(lengths) and not nulls.any() and np.all(lengths == lengths[0]):
            shape = (len(lengths), int(lengths[0]), *self.values.shape[1:])
            return Cells(self.values.reshape(shape), None if self.nulls is None else self.nulls.reshape(shape))
        items = self.with_none()
        return Cells(objects([items[start:end] for start, end in pairwise([0, *np.cumsum(lengths).tolist()])]), nulls)


class Library:
    """NumPy's arrays, and whatever converts to one."""

    def cells(self, column: Foreign) -> Cells:
        if isinstance(column, np.ma.MaskedArray):
            return Cells(column.data, np.ma.getmaskarray(column))
        return Cells(np.asarray(column))

    def columns(self, table: Foreign, wanted: Wanted) -> list[tuple[str, Foreign]]:
        """A table's columns, and those levels of its index whose names are wanted."""
        raise NotImplementedError

    def columns_or_cells(self, table: Foreign, wanted: Wanted) -> tuple[list[str], list[Foreign]]:
        """The names of `columns`, and each column; one that is not wanted may be None.

        Numbers that are quicker to read together come as plain tuples of their cells: vectors that need no conversion.
        """
        columns = self.columns(table, wanted)
        return [name for name, _ in columns], [column for _, column in columns]

    def to_arrow(self, table: Foreign, wanted: Wanted) -> Foreign | None:
        """A pyarrow Table, in which a column that is not wanted may be nulls. None if Arrow would change a value."""
        raise NotImplementedError

    def is_plain_stream(self, table: Foreign) -> bool:
        """Whether the table's own Arrow stream is cheap to get, and changes no value."""
        return False

    def suits_arrow(self, table: Foreign) -> bool:
        """Whether the table is read sooner through Arrow than through NumPy."""
        return True

    def arrow_column(self, column: Foreign) -> Foreign:
        return column

    def arrow_text(self, column: Foreign) -> Foreign | None:
        """The column as Arrow's plain strings, if that needs no object for each cell."""
        return None


class Arrow(Library):
    def arrow_text(self, column: Foreign) -> Foreign | None:
        is_text = not isinstance(column, Extended) and column.type in (pyarrow().string(), pyarrow().large_string())
        return column if is_text else None

    def cells(self, column: Foreign) -> Cells:
        column = column if isinstance(column, Extended) else extended(column)
        if isinstance(column, Extended):
            return self._extension_cells(column)
        pa, kind = pyarrow(), column.type
        if pa.types.is_dictionary(kind) and holds_extension(kind):
            parts = [part.dictionary.take(part.indices) for part in getattr(column, "chunks", [column])]
            return self.cells(pa.chunked_array(parts, kind.value_type))
        if pa.types.is_struct(kind) and holds_extension(kind):
            members = [self.cells(extended(*pair)).with_none() for pair in zip(column.flatten(), kind, strict=True)]
            records = [dict(zip(kind.names, row, strict=True)) for row in zip(*members, strict=True)]
            return Cells(objects(records), np.asarray(column.is_null()))
        if pa.types.is_dictionary(kind) and pa.types.is_primitive(kind.value_type):
            return self.cells(column.cast(kind.value_type))
        if hasattr(kind, "value_field") and not pa.types.is_map(kind):
            items = pa.chunked_array([part.flatten() for part in getattr(column, "chunks", [column])], kind.value_type)
            lengths = importlib.import_module("pyarrow.compute").list_value_length(column).fill_null(0)
            return self.cells(extended(items, kind.value_field)).in_lists(
                np.asarray(lengths), np.asarray(column.is_null())
            )
        if pa.types.is_date(kind):
            return Cells(np.asarray(column).astype("M8[D]"))
        if str(kind).startswith(("timestamp", "duration")) or kind in (pa.string(), pa.large_string()):
            return Cells(in_zone(np.asarray(column), getattr(kind, "tz", None)))
        if not pa.types.is_primitive(kind) or pa.types.is_temporal(kind) or pa.types.is_null(kind):
            return Cells(objects(column.to_pylist()))
        if not column.null_count:
            return Cells(np.asarray(column))
        filled = column if pa.types.is_floating(kind) else column.fill_null(pa.scalar(0).cast(kind))
        return Cells(np.asarray(filled), np.asarray(column.is_null()))

    def _extension_cells(self, column: Extended) -> Cells:
        stored, nulls = self.cells(column.storage), np.asarray(column.storage.is_null())
        if column.name == "arrow.fixed_shape_tensor" and stored.values.ndim == 2 and stored.nulls is None:
            return Cells(logical_tensors(column, stored.values))
        cells = zip(stored.with_none().tolist(), nulls, strict=True)
        return Cells(objects([None if is_null else logical_cell(column, cell) for cell, is_null in cells]))

    def columns(self, table: Foreign, wanted: Wanted) -> list[tuple[str, Foreign]]:
        pairs = zip(table.schema, table.columns, strict=True)
        return [(field.name, extended(column, field) if field.metadata else column) for field, column in pairs]

    def to_arrow(self, table: Foreign, wanted: Wanted) -> Foreign:
        return table if isinstance(table, pyarrow().Table) else pyarrow().table(table)


class Polars(Library):
    MOST_STREAMED_ROWS = 4096  # a stream joins the chunks of every column, read or not
    PLAIN_TYPES = frozenset(
        {"Boolean", "String", "Categorical", "Enum", "Date", "Datetime", "Duration", "Float32", "Float64"}
        | {f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)}
    )

    def is_plain_stream(self, table: Foreign) -> bool:
        if not 0 < len(table) <= self.MOST_STREAMED_ROWS:
            return False
        return all(kind.__name__ in self.PLAIN_TYPES for kind in set(map(type, table.dtypes)))

    def arrow_text(self, column: Foreign) -> Foreign | None:
        is_text = column.dtype.base_type().__name__ == "String" and importlib.util.find_spec("pyarrow")
        return _ARROW.arrow_text(column.to_arrow()) if is_text else None

    def cells(self, column: Foreign) -> Cells:
        kind = column.dtype.base_type().__name__
        if kind in ("Extension", "Struct") and "Extension(" in str(column.dtype):
            return _ARROW.cells(_ARROW.columns(pyarrow().table(column.to_frame()), bool)[0][1])
        if kind in ("List", "Array"):
            lists = column if kind == "List" else column.arr.to_list()
            lengths = lists.list.len().fill_null(0)
            items = lists.filter(lengths > 0).explode()
            return self.cells(items).in_lists(lengths.to_numpy(), lists.is_null().to_numpy())
        if kind in ("Datetime", "Date", "Duration"):
            return Cells(in_zone(column.to_numpy(), getattr(column.dtype, "time_zone", None)))
        if not kind.startswith(("Int", "UInt", "Float", "Boolean")) or kind.endswith("128"):
            return Cells(objects(column.to_list()))
        if not column.null_count():
            return Cells(column.to_numpy())
        if not kind.startswith("Float"):
            return Cells(column.fill_null(strategy="zero").to_numpy(), column.is_null().to_numpy())
        nans = np.isnan(values := column.to_numpy())
        return Cells(values, nans if np.count_nonzero(nans) == column.null_count() else column.is_null().to_numpy())

    def columns(self, table: Foreign, wanted: Wanted) -> list[tuple[str, Foreign]]:
        return list(zip(table.columns, table.get_columns(), strict=True))

    def to_arrow(self, table: Foreign, wanted: Wanted) -> Foreign | None:
        unread = [name for name in table.columns if not wanted(name)]
        read = table.drop(unread) if unread else table
        if not read.width or sys.modules["polars"].Object in map(type, read.dtypes):  # Arrow would get addresses
            return None
        pa = pyarrow()
        try:
            converted = pa.table(read)
        except pa.ArrowInvalid:  # a type of polars' own, such as Int128
            return None
        for name in unread:
            converted = converted.append_column(name, pa.nulls(len(table)))
        return converted

    def arrow_column(self, column: Foreign) -> Foreign:
        return column.to_arrow()


class Pandas(Library):
    """Here NaN is a null."""

    FEW_ROWS = 32  # up to here, making Arrow's arrays costs more than reading the cells
    MANY_COLUMNS = 12  # from here on, those of one dtype are read together
    MOST_BLOCK_ROWS = 4096  # past these, a copy of the block costs more than a call for each column

    def cells(self, column: Foreign) -> Cells:
        if type(column) is np.ndarray and column.dtype.kind != "O":
            return Cells(column, np.isnan(column) if column.dtype.kind == "f" else None)
        pd, dtype = sys.modules["pandas"], column.dtype
        array: Foreign = column if isinstance(dtype, np.dtype) else getattr(column, "array", column)
        if isinstance(dtype, np.dtype):
            values, nulls = np.asarray(column), None
        elif isinstance(dtype, pd.ArrowDtype):
            values, nulls = _ARROW.cells(array.__arrow_array__())
        elif isinstance(dtype, pd.DatetimeTZDtype):
            return Cells(in_zone(column.to_numpy(dtype.base)))
        elif isinstance(dtype, pd.CategoricalDtype) and len(dtype.categories):
            return Cells(self.cells(dtype.categories).values[array.codes], array.codes < 0)
        elif dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
            stored: Foreign = getattr(array, "_data", None)  # the public way copies them
            is_plain = type(stored) is np.ndarray and stored.dtype == dtype.numpy_dtype
            values = stored if is_plain else column.to_numpy(dtype.numpy_dtype, na_value=0)
            nulls = np.asarray(column.isna())
        else:
            values, nulls = np.asarray(column, None if dtype.kind in "biuf" else object), None
        if values.dtype.kind not in "fO" or values.ndim != 1:
            return Cells(values, nulls)
        if values.dtype == object and pd.api.types.infer_dtype(values, skipna=False) == "string":  # quicker than isna
            return Cells(values, nulls)
        nans = np.isnan(values) if values.dtype.kind == "f" else pd.isna(values)
        return Cells(values, nans if nulls is None else nans | nulls)

    def columns(self, table: Foreign, wanted: Wanted) -> list[tuple[str, Foreign]]:
        labels = list(map(str, table.columns.tolist()))
        # The public way makes a Series of each column, which takes longer than a run.
        arrays = getattr(table, "_iter_column_arrays", lambda: (column for _, column in table.items()))()
        columns = list(zip(labels, arrays, strict=True))
        return columns + self._levels(table, labels, wanted)

    def _levels(self, table: Foreign, labels: list[str], wanted: Wanted) -> list[tuple[str, Foreign]]:
        named = [(level, str(name)) for level, name in enumerate(table.index.names) if name is not None]
        return [
            (name, table.index.get_level_values(level)) for level, name in named if name not in labels and wanted(name)
        ]

    def columns_or_cells(self, table: Foreign, wanted: Wanted) -> tuple[list[str], list[Foreign]]:
        # A block is pandas' own array of columns that share a dtype. No public call gives one without a copy.
        blocks = getattr(getattr(table, "_mgr", None), "blocks", ())
        if not blocks or len(table.columns) < self.MANY_COLUMNS or not 0 < len(table) <= self.MOST_BLOCK_ROWS:
            return super().columns_or_cells(table, wanted)
        names = list(map(str, table.columns.tolist()))
        are_wanted = list(map(wanted, names))
        columns: list[Foreign] = [None] * len(names)
        plain: dict[np.dtype[Any], tuple[list[Array], list[int]]] = {}
        for block in blocks:
            values, positions = block.values, block.mgr_locs.as_array.tolist()
            flags = list(map(are_wanted.__getitem__, positions))
            if type(values) is not np.ndarray or values.dtype not in _PLAIN_DTYPES:
                for position in compress(positions, flags):
                    columns[position] = table._get_column_array(position)
            elif any(flags):
                parts, places = plain.setdefault(values.dtype, ([], []))
                parts.append(values if all(flags) else values[flags])
                places += compress(positions, flags)
        for parts, places in plain.values():
            values = np.ascontiguousarray(parts[0] if len(parts) == 1 else np.concatenate(parts))
            for position, cells in zip(places, self._block_cells(values), strict=True):
                columns[position] = cells
        levels = self._levels(table, names, wanted)
        return names + [name for name, _ in levels], columns + [level for _, level in levels]

    def _block_cells(self, block: Array) -> Iterable[tuple[Array, Array | None]]:
        if block.dtype.kind != "f" or not (nans := np.isnan(block)).any():
            return zip(block, repeat(None))
        nulls = [nans[column] if has_nan else None for column, has_nan in enumerate(np.any(nans, axis=1).tolist())]
        return zip(block, nulls, strict=True)

    def _is_encoded(self, dtype: Foreign) -> bool:
        """Whether it is Arrow's own, or categories of text, so that NumPy would need an object for each cell."""
        categories = getattr(dtype, "categories", None)
        if categories is not None:
            return bool(categories.inferred_type == "string")
        return str(getattr(dtype, "storage", "")).startswith("pyarrow")

    def _exact_arrow(self, column: Foreign) -> Foreign:
        if self._is_encoded(column.dtype) and column.dtype.kind != "f":
            return self.arrow_column(column)
        values, nulls = self.cells(column)
        if is_zoned(values):
            zoned = pyarrow().timestamp(np.datetime_data(values.dtype)[0], "UTC")
            return pyarrow().array(values, zoned, mask=nulls, from_pandas=True)
        if values.dtype == object:  # `nulls` has each gap, so pyarrow need not look for them again
            return pyarrow().array(values, self._type_of_objects(values), mask=nulls)
        return pyarrow().array(values, mask=nulls, from_pandas=True)

    def _type_of_objects(self, values: Array) -> Foreign:
        """Left to itself, pyarrow would guess a type and convert them to it. A gap makes pandas' bools objects."""
        has_text = isinstance(next(iter(values), None), str)  # which spares most columns a pass
        are_bools = not has_text and sys.modules["pandas"].api.types.infer_dtype(values, skipna=True) == "boolean"
        return pyarrow().bool_() if are_bools else pyarrow().large_binary()

    def to_arrow(self, table: Foreign, wanted: Wanted) -> Foreign | None:
        pa, named = pyarrow(), self.columns(table, wanted)
        try:
            arrays = [self._exact_arrow(column) if wanted(name) else pa.nulls(len(table)) for name, column in named]
            return pa.table(arrays, names=[name for name, _ in named]) if named else None
        except (pa.ArrowException, TypeError, UnicodeEncodeError):
            return None

    def suits_arrow(self, table: Foreign) -> bool:
        if len(table) <= self.FEW_ROWS:
            return False
        # Arrow costs an array for every column, and NumPy an object for each cell of an encoded one.
        counts = Counter(table.dtypes.tolist())
        encoded = sum(count for dtype, count in counts.items() if self._is_encoded(dtype))
        return encoded * len(table) > self.FEW_ROWS * counts.total()

    def arrow_column(self, column: Foreign) -> Foreign:
        return pyarrow().array(column, from_pandas=True)

    def arrow_text(self, column: Foreign) -> Foreign | None:
        if not str(getattr(column.dtype, "storage", "")).startswith("pyarrow"):
            return None
        array: Foreign = getattr(column, "array", column)
        return _ARROW.arrow_text(array.__arrow_array__())


_ARROW = Arrow()
_LIBRARIES = {"pyarrow": _ARROW, "polars": Polars(), "pandas": Pandas()}
_TABLES = ("DataFrame", "Table", "RecordBatch")
_COLUMNS = ("Series", "Index", "ExtensionArray", "Array", "ChunkedArray")


@functools.lru_cache(256)
def _library_of(kind: type, classes: tuple[str, ...]) -> Library | None:
    bases = (base for base in kind.__mro__ if base.__name__ in classes)
    return next(filter(None, (_LIBRARIES.get(base.__module__.partition(".")[0]) for base in bases)), None)


def table_library(value: Foreign) -> Library | None:
    """None if the value is no table."""
    return _library_of(value.__class__, _TABLES)


def cells_of(column: Foreign) -> Cells:
    return (_library_of(column.__class__, _COLUMNS) or Library()).cells(column)
