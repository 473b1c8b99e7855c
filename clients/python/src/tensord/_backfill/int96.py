"""Spark's INT96 times. pyarrow reads all of a file's in one unit: nanoseconds, which wrap outside the years 1677 to
2262, or microseconds, which drop digits. So a file with both kinds of column is read in both, and each takes its own.
"""

from collections.abc import Sequence

import pyarrow as pa

from tensord._backfill.kept import with_fields

MILLISECONDS_IN_INT64_NANOSECONDS = 2**63 // 10**6


def would_wrap(milliseconds: pa.Array) -> bool:
    counts = milliseconds.view(pa.int64()).drop_null().to_numpy()
    return bool((abs(counts) >= MILLISECONDS_IN_INT64_NANOSECONDS).any())


def _leaf_count(kind: pa.DataType) -> int:
    kind = getattr(kind, "storage_type", kind)
    return sum(_leaf_count(kind.field(i).type) for i in range(kind.num_fields)) or 1


def mixed(fine: pa.Array, coarse: pa.Array, are_wide: Sequence[bool]) -> pa.Array:
    """One whole array as it was read in each unit. `are_wide` tells, for each of its leaves, to take the coarse one."""
    kind = fine.type
    if not any(are_wide):
        return fine
    if all(are_wide) or not kind.num_fields:
        return coarse
    fields, children, first = [], [], 0
    for position, field in enumerate(map(kind.field, range(kind.num_fields))):
        both = [array.field(position) if pa.types.is_struct(kind) else array.values for array in (fine, coarse)]
        end = first + _leaf_count(field.type)
        children.append(mixed(both[0], both[1], are_wide[first:end]))
        fields.append(field.with_type(children[-1].type))
        first = end
    buffers = fine.buffers()[: kind.num_buffers]
    return pa.Array.from_buffers(with_fields(kind, fields), len(fine), buffers, children=children)
