"""Keys that a dict may lack. The column of such a key holds a mark in those rows, which is not a gap."""

import weakref

import numpy as np

from tensord._graph import GAP, Value, op

# Arbitrary and far from any real value. Unicode reserves the character, as it does GAP.
MARKS = {"string": "\ufffe", "float64": -7.391846205731e299, "int64": -7391846205731928465}
_MARKED: weakref.WeakSet[Value] = weakref.WeakSet()
_UNCLEAR: weakref.WeakSet[Value] = weakref.WeakSet()


def marked(column: Value) -> Value:
    _MARKED.add(column)
    return column


def unclear(column: Value) -> Value:
    """Of a column in which one default stands for both a null and an absent key."""
    _UNCLEAR.add(column)
    return column


def is_unclear(column: Value) -> bool:
    return column in _UNCLEAR


def is_field(column: Value) -> bool:
    """Whether it is read straight from the caller's records, which may have other keys too."""
    return column in _MARKED or column in _UNCLEAR


def where_absent(column: Value) -> Value | None:
    if column not in _MARKED or column.ragged:
        return None
    return column.equals(MARKS[column.dtype]).seamless()  # which keeps the proof from sending the mark as a number


def as_gaps(column: Value) -> Value:
    """As in a DataFrame of the dicts, where an absent key makes floats of integers."""
    is_absent = where_absent(column)
    if is_absent is None:
        return column
    if column.dtype == "string":
        return op("Where", is_absent, GAP, column)
    return op("Where", is_absent, np.float64(np.nan), column.cast("float64"))
