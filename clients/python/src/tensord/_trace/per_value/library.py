"""Imports the modules that fill the tables of `calls`."""

from tensord._trace.per_value import (
    calendars,
    formats,
    literals,
    maths,
    moments,
    patterns,
    row_statistics,
    texts,
    unicode,
    urls,
    words,
)

__all__ = [
    "calendars",
    "formats",
    "literals",
    "maths",
    "moments",
    "patterns",
    "row_statistics",
    "texts",
    "unicode",
    "urls",
    "words",
]
