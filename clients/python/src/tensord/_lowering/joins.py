"""A left join with a constant table: each record's row in it, and the table's cells there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tensord._arrays.exact import Array
from tensord._graph import Value, op
from tensord.errors import ExportError

_NO_MATCH = -1


class Key(NamedTuple):
    """One key, numbered alike on both sides: below `distinct`, which a record has if the table lacks its key."""

    ids: Value
    codes: Array
    """For each row of the table; negative if no record matches it."""
    distinct: int


def key_of(value: Value, cells: Sequence[object], is_null: Value | None = None, nulls_match: bool = False) -> Key:
    """`cells` are the table's, with None for a null. Numbers match by value, and NaN matches NaN."""
    cells = [np.nan if cell != cell else cell for cell in cells]  # one object, which a dict finds again
    known = {cell: i for i, cell in enumerate(dict.fromkeys(cell for cell in cells if cell is not None))}
    null = len(known)  # which `ids` has only for a null
    if known:
        vocabulary = np.array(list(known), object if value.dtype == "string" else None)
        found = op("Lookup", value, vocabulary, oov_position="last")
        ids = op("Where", found.equals(null), np.int64(null + 1), found)
    else:
        ids = op("Where", value.equals(value), np.int64(1), np.int64(1))
    if is_null is not None:
        ids = op("Where", is_null, np.int64(null), ids)
    codes = [known[cell] if cell is not None else null if nulls_match else _NO_MATCH for cell in cells]
    return Key(ids, np.array(codes, np.int64), null + 1)


def _both(first: Key, second: Key) -> Key:
    """Numbered afresh, so that any count of keys stays within int64."""
    base = second.distinct + 1
    can_match = (first.codes >= 0) & (second.codes >= 0)
    pairs, numbers = np.unique((first.codes * base + second.codes)[can_match], return_inverse=True)
    codes = np.full(len(can_match), _NO_MATCH)
    codes[can_match] = numbers
    vocabulary = pairs if len(pairs) else np.array([_NO_MATCH])
    ids = op("Lookup", first.ids * base + second.ids, vocabulary, oov_position="last")
    return Key(ids, codes, len(vocabulary))


def matching_rows(keys: Sequence[Key]) -> Value:
    """int64 [B]: the row of the table that has all the record's keys, or else the count of its rows."""
    key, *others = keys
    for other in others:
        key = _both(key, other)
    rows = np.flatnonzero(key.codes >= 0)
    if len(np.unique(key.codes[rows])) < len(rows):
        raise ExportError(
            "the table has a key in several rows, so the join would give a record several rows. "
            "Make the keys unique first, by grouping or by dropping duplicates"
        )
    row_of = np.full(key.distinct + 1, len(key.codes))
    row_of[key.codes[rows]] = rows
    return op("Gather", row_of, key.ids)


def cells_at(rows: Value, column: Array, absent: object) -> Value:
    """A column of the table at `matching_rows`, with `absent` where a record has no row."""
    return op("Gather", np.append(column, np.array([absent], column.dtype)), rows)
