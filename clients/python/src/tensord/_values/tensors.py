"""Columns that can travel as typed arrays, which is far quicker than JSON."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from tensord._arrays.libraries import Array, Cells, objects
from tensord._arrays.zoned import in_zone, is_zoned
from tensord._values.bfloat16 import is_bfloat16

# For plain values of one type: their dtype, and what lies beneath a null.
_SCALARS: dict[type, tuple[type, object]] = {
    bool: (np.bool_, False),
    int: (np.int64, 0),
    float: (np.float64, 0.0),
    np.float64: (np.float64, 0.0),
    np.float32: (np.float32, 0.0),
    np.int64: (np.int64, 0),
}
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


def tensor_of(cells: Cells) -> Tensor | None:
    """None unless the values are all numbers, all times or all text, in rows of one kind."""
    values, nulls = cells
    kind = values.dtype.kind
    if kind in "OSUT":
        tensor = tensor_of_items(cells.with_none().ravel().tolist()) if values.size else Tensor(objects([]))
        if tensor is None or (values.ndim == 1 and values.size):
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
    if null_count == values.size:  # they may stand for lists
        return None
    return Tensor(np.asarray(values, order="C"), np.ascontiguousarray(nulls))


def tensor_of_items(items: Sequence[Any], depth: int = 0) -> Tensor | None:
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
    if kinds == {int, float} and nulls is None:
        return _mixed_numbers(items)
    if len(kinds) != 1 or not kinds <= _SCALARS.keys():
        return None
    dtype, zero = _SCALARS[kinds.pop()]
    try:
        values: Array = np.array(items if nulls is None else [zero if item is None else item for item in items], dtype)
    except OverflowError:
        return None
    # NaN, like None, may stand for a missing list.
    may_be_lists = (nulls is not None or items[0] != items[0]) and all(item is None or item != item for item in items)
    return None if may_be_lists else Tensor(values, nulls)


def _mixed_numbers(items: Sequence[Any]) -> Tensor | None:
    """Beside a fraction, which no string takes, an integer means what its float does, if that is exact."""
    values = np.array(items)
    if values.dtype != np.float64 or not np.all(np.abs(values) < 2**53) or np.all(values == np.floor(values)):
        return None
    return Tensor(values)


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
