"""Columns that can travel as typed arrays, which is far quicker than JSON."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from tensord._arrays.libraries import Array, Cells, objects
from tensord._arrays.zoned import in_zone, is_zoned
from tensord._values.bfloat16 import is_bfloat16
from tensord._values.loops import native_loops

_SCALARS: dict[type, type] = {bool: np.bool_, int: np.int64, float: np.float64}
_SCALARS |= {kind: kind for kind in (np.bool_, np.int32, np.int64, np.float32, np.float64)}
_DEEPEST = 8  # a list may hold itself
_LIST_TYPES = frozenset({list, tuple, np.ndarray})
_TEXT_TYPES = frozenset({str, bytes, np.str_, np.bytes_})


class Tensor(NamedTuple):
    """Each array is in C order and the machine's byte order. One of objects holds only str and bytes."""

    values: Array
    nulls: Array | None = None  # for each value
    lengths: Array | None = None  # of a ragged column's rows

    @property
    def has_lists(self) -> bool:
        return self.lengths is not None or self.values.ndim > 1


def tensor_of(cells: Cells, is_scalar: bool = False, nan_is_null: bool = False) -> Tensor | None:
    """None unless the values are all numbers, all times or all text, in rows of one kind.

    With `is_scalar`, a row is known to be read as one value, so a null does not stand for a list.
    """
    values, nulls = cells
    kind = values.dtype.kind
    if kind in "OSUT":
        items = cells.with_none().ravel().tolist()
        is_flat = values.ndim == 1
        tensor = (
            tensor_of_items(items, 0, is_scalar and is_flat, nan_is_null and is_flat) if items else Tensor(objects([]))
        )
        if tensor is None or (is_flat and values.size):
            return tensor
        if tensor.values.ndim != 1 or tensor.lengths is not None:
            return None
        values, nulls = tensor.values.reshape(values.shape), tensor.nulls
    elif kind not in "biufmM" and not is_bfloat16(values):
        return None
    elif values.itemsize > 8 or not values.dtype.isnative:
        values = values.astype(np.float64 if values.itemsize > 8 else values.dtype.newbyteorder("="))
    if nulls is None or not (null_count := np.count_nonzero(nulls)):
        return Tensor(np.asarray(values, order="C"))
    if null_count == values.size and not (is_scalar and values.ndim == 1):  # they may stand for lists
        return None
    return Tensor(np.asarray(values, order="C"), np.ascontiguousarray(nulls))


def tensor_of_items(
    items: Sequence[Any], depth: int = 0, is_scalar: bool = False, nan_is_null: bool = False
) -> Tensor | None:
    loops = native_loops()
    gathered = loops.gather_items(items, nan_is_null) if loops and type(items) is list else None
    tensor = Tensor(*gathered) if gathered else _gather(items, depth)
    if is_scalar and tensor is None and len(items) and all(item is None for item in items):
        return Tensor(np.zeros(len(items)), np.ones(len(items), bool))
    return tensor if tensor is None or is_scalar or not may_be_lists(tensor) else None


def may_be_lists(tensor: Tensor) -> bool:
    """Whether it has only gaps: NaN, like None, may stand for a missing list."""
    values, nulls, _ = tensor
    if values.dtype.kind != "f" or tensor.has_lists or (nulls is None and values[0] == values[0]):
        return False
    return bool(np.all(np.isnan(values) if nulls is None else np.isnan(values) | nulls))


def _gather(items: Sequence[Any], depth: int) -> Tensor | None:
    kinds = set(map(type, items))
    if not kinds:
        return None
    if kinds <= _LIST_TYPES:
        return _tensor_of_rows(items, kinds, depth) if depth < _DEEPEST else None
    nulls = np.array([item is None for item in items]) if type(None) in kinds else None
    kinds.discard(type(None))
    if kinds and kinds <= _TEXT_TYPES:
        texts = items if nulls is None else [item or "" for item in items]
        return Tensor(objects(texts), nulls) if _is_unicode(texts, kinds) else None
    is_mixed = kinds == {int, float}
    if not is_mixed and (len(kinds) != 1 or not kinds <= _SCALARS.keys()):
        return None
    numbers = items if nulls is None else [0 if item is None else item for item in items]
    try:
        values: Array = np.fromiter(numbers, np.float64 if is_mixed else _SCALARS[kinds.pop()], len(numbers))
    except OverflowError:
        return None
    return None if is_mixed and not _may_all_be_floats(values) else Tensor(values, nulls)


def _may_all_be_floats(values: Array) -> bool:
    """Beside a fraction, which no string takes, an integer means what its float does, if that is exact."""
    return not np.any(np.abs(values) >= 2**53) and bool(np.any(values > np.floor(values)))


def _is_unicode(texts: Sequence[Any], kinds: set[type]) -> bool:
    joined = "".join(texts if kinds == {str} else [text for text in texts if isinstance(text, str)])
    try:
        return joined.isascii() or bool(joined.encode())
    except UnicodeEncodeError:
        return False


def _tensor_of_rows(rows: Sequence[Any], kinds: set[type], depth: int) -> Tensor | None:
    if kinds == {np.ndarray} and len({(row.dtype, row.shape[1:], row.ndim) for row in rows}) == 1 and rows[0].ndim:
        zones = set(map(is_zoned, rows)) if rows[0].dtype.kind == "M" else {False}
        items = tensor_of(Cells(in_zone(np.concatenate(rows), True in zones))) if len(zones) == 1 else None
    elif np.ndarray not in kinds:
        items = tensor_of_items(list(chain.from_iterable(rows)), depth + 1)
    else:
        return None
    if items is None or items.lengths is not None or (items.nulls is not None and items.values.ndim > 1):
        return None
    lengths = list(map(len, rows))
    if len(set(lengths)) > 1:
        return Tensor(items.values, items.nulls, np.array(lengths))
    return Tensor(items.values.reshape(len(rows), lengths[0], *items.values.shape[1:]), items.nulls)
