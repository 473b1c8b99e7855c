"""HTML's character references, as `html.unescape` reads them."""

import html
import html.entities
import sys

import numpy as np

from tensord._graph import Value, op
from tensord._graph.characters import SURROGATES
from tensord._lowering import code_points, text
from tensord._lowering.regex import first, rewritten

REFERENCE = r"&(?:#[0-9]+;?|#[xX][0-9a-fA-F]+;?|[^\t\n\f <&#;]{1,32};?)"
_MOST_DIGITS, _REPLACEMENT = 8, 0xFFFD


def _by_number(reference: Value) -> Value:
    written = text.lower(reference)
    digits, base = first(written, "^&#x?0*([0-9a-f]*)"), op("Where", text.starts_with(written, "&#x"), 16, 10)
    code = text.length(digits) * 0
    for place in range(-_MOST_DIGITS, 0):  # a digit that is not there is found at 0
        code = code * base + text.position("0123456789abcdef", text.character(digits, place))
    is_surrogate = (code >= SURROGATES.start) & (code < SURROGATES.stop)
    code = op(
        "Where", (text.length(digits) > _MOST_DIGITS) | (code > sys.maxunicode) | is_surrogate, _REPLACEMENT, code
    )
    ends_of_planes = [plane + end for plane in range(0, sys.maxunicode, 0x10000) for end in (0xFFFE, 0xFFFF)]
    special = [*range(0xA0), *range(0xFDD0, 0xFDF0), *ends_of_planes]
    ids = op("Lookup", code, np.array(special), oov_position="last")
    meanings = np.array([*(html.unescape(f"&#{n};") for n in special), ""], object)
    return op("Where", ids < len(special), op("Gather", meanings, ids), code_points.character(code))


def _by_name(reference: Value) -> Value:
    """A few names need no semicolon, and the longest of them may start a longer word."""
    table = {f"&{name}": meaning for name, meaning in html.entities.html5.items()}
    bare = sorted((name for name in table if not name.endswith(";")), key=len, reverse=True)
    pattern = f"^(?:{'|'.join(bare)})"
    start = first(reference, pattern)
    rest = rewritten(reference, pattern, once=True)
    return text.mapped(reference, table, text.concatenated(text.mapped(start, table, start), rest))


def meaning(reference: Value) -> Value:
    """Of a match of REFERENCE."""
    return op("Where", text.starts_with(reference, "&#"), _by_number(reference), _by_name(reference))
