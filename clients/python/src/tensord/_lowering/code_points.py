"""Between a character and its number."""

import numpy as np

from tensord._graph import Value, op
from tensord._graph.characters import SURROGATES
from tensord._lowering import text

LAST_NUMBERED = 0x1FFFF  # no operator gives a character's number, so it is read from a table


def character(code: Value) -> Value:
    """`chr`, through the escapes of its UTF-8."""
    escapes = np.array([f"%{byte:02X}" for byte in range(256)], object)
    tails = sum((code >= limit).cast("int64") for limit in (0x80, 0x800, 0x10000))
    lead = op("Gather", np.array([0, 0xC0, 0xE0, 0xF0]), tails) + code / op("Gather", 64 ** np.arange(4), tails)
    rest = [op("Where", tails > i, op("Gather", escapes, code / 64**i % 64 + 0x80), "") for i in (2, 1, 0)]
    return op("UrlDecode", text.concatenated(op("Gather", escapes, lead), *rest))


def number(one: Value) -> Value:
    """`ord`. Any text that is not a character up to LAST_NUMBERED gives the number after that."""
    known = [*range(SURROGATES.start), *range(SURROGATES.stop, LAST_NUMBERED + 1)]
    place = op("Lookup", one, np.array(list(map(chr, known)), object), oov_position="last")
    return op("Where", place < SURROGATES.start, place, place + (SURROGATES.stop - SURROGATES.start))
