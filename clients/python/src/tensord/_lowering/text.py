"""Python's `str` methods. Those that neither make a list nor take one also work on each item of lists."""

import functools
import re
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from tensord._graph import Value, op
from tensord._graph.characters import SURROGATES, as_class, no_characters, passing
from tensord._graph.patterns import WHITE_SPACE, to_re2
from tensord._lowering import sieves
from tensord._lowering.regex import (
    ANYTHING,
    before_blanking,
    every,
    first,
    literal,
    matches,
    rewritten,
    substituted,
    to_lists,
)
from tensord.errors import ExportError

Side = Literal["left", "right", "both"]
Bound = Value | int | None
_NOT_SPACE = f"[^{WHITE_SPACE[1:]}"
_RARE_SPACE = WHITE_SPACE.replace(r"\t-\r\x1c-\x20", r"\x1c-\x1f")  # what Tokenize does not split at
_WIDEST = 1000
_MOST_PASSES = 4  # over the text, before a table of characters is quicker


def _any_of(texts: str | tuple[str, ...]) -> str:
    choices = (texts,) if isinstance(texts, str) else texts
    return "(?:" + "|".join(map(literal, choices)) + ")" if choices else to_re2(r"[^\s\S]")


def length(text: Value) -> Value:
    return op("StringLength", text)


def lower(text: Value) -> Value:
    return op("StringCase", text, mode="lower")


def upper(text: Value) -> Value:
    return op("StringCase", text, mode="upper")


def stripped(text: Value, removed: str | None = None, side: Side = "both") -> Value:
    if removed == "":
        return text
    run = (WHITE_SPACE if removed is None else to_re2(f"[{re.escape(removed)}]")) + "+"
    return rewritten(text, {"left": f"^{run}", "right": f"{run}$", "both": f"^{run}|{run}$"}[side])


def without_prefix(text: Value, prefix: str) -> Value:
    return rewritten(text, f"^{_any_of(prefix)}")


def without_suffix(text: Value, suffix: str) -> Value:
    return rewritten(text, f"{_any_of(suffix)}$")


def starts_with(text: Value, prefixes: str | tuple[str, ...]) -> Value:
    return matches(text, _any_of(prefixes) + ANYTHING)


def ends_with(text: Value, suffixes: str | tuple[str, ...]) -> Value:
    return matches(text, ANYTHING + _any_of(suffixes))


def position(text: Value | str, part: Value | str) -> Value:
    """`find`."""
    return op("StringFind", text, part)


def contains(text: Value | str, part: Value | str) -> Value:
    result = position(text, part) >= 0
    if isinstance(text, str) and isinstance(part, Value) and sieves.text_of(part) is not None:
        members = no_characters()
        members[list(map(ord, text))] = True
        sieves.note_test(result, part, members)
    return result


def concatenated(*parts: Value | str) -> Value:
    """At least one is a Value."""
    merged: list[Any] = []
    for part in parts:
        if isinstance(part, str) and merged and isinstance(merged[-1], str):
            merged[-1] += part
        elif isinstance(part, Value) or part:
            merged.append(part)
    result: Value = functools.reduce(lambda a, b: op("StringConcat", a, b), merged)
    return result


def characters(text: Value) -> Value:
    return sieves.note_characters(every(text, r"[\x00-\x{10ffff}]"), text)


def character(text: Value, position: int) -> Value:
    """Empty where the text is too short."""
    return op("Substring", text, start=position, end=position + 1 or None)


def sliced(text: Value, start: Bound = None, stop: Bound = None, step: int | None = None) -> Value:
    if step in (None, 1) and not isinstance(start, Value) and not isinstance(stop, Value):
        return op("Substring", text, start=start, end=stop)
    return joined(op("SequenceSlice", characters(text), start=start, end=stop, step=step))


def joined(lists: Value, separator: str | None = None) -> Value:
    sifted = None if separator else sieves.of_filter(lists)
    if sifted and sieves.text_of(sifted[0]) is sifted[1].text:
        return sifted[1].kept()
    return op("StringJoin", lists, separator=separator)


def one_if(text: Value, rows: Value) -> Value:
    """A list of the text in these rows, and an empty one in the others."""
    return op("SequenceUnpad", op("Unsqueeze", text, [1]), rows.cast("int64"))


def _words(text: Value) -> Value:
    """Characters that were only blanked out are split at, which spares writing the text again."""
    if not before_blanking(text):
        return to_lists("Tokenize", rewritten(text, _RARE_SPACE, " "))
    members = ~passing("isspace")
    members[SURROGATES] = False
    while blanking := before_blanking(text):
        text, members = blanking[0], members & ~blanking[1]
    return every(text, as_class(members) + "+")


def split(text: Value, separator: str | None = None, most: int = -1) -> Value:
    """`most` is `maxsplit`."""
    pieces = to_lists("Tokenize", text, delimiter=separator) if separator else _words(text)
    if most < 0:
        return pieces
    if separator is None:
        rest = rewritten(text, f"^{WHITE_SPACE}*(?:{_NOT_SPACE}+{WHITE_SPACE}+){{{most}}}", once=True)
    else:
        rest = joined(op("SequenceSlice", pieces, start=most), separator)
    return op(
        "SequenceConcat", op("SequenceSlice", pieces, end=most), one_if(rest, op("SequenceLength", pieces) > most)
    )


def split_from_right(text: Value, separator: str | None = None, most: int = -1) -> Value:
    if separator and any(separator.startswith(separator[i:]) for i in range(1, len(separator))):
        raise ExportError(f"rsplit at {separator!r}, which can overlap itself, cannot be traced: use rpartition")
    pieces = split(text, separator)
    if most < 0:
        return pieces
    if separator is None:
        rest = rewritten(text, f"(?:{WHITE_SPACE}+{_NOT_SPACE}+){{{most}}}{WHITE_SPACE}*$", once=True)
    else:
        rest = joined(op("SequenceSlice", pieces, end=-most or None), separator)
    last = op("SequenceSlice", pieces, start=-most) if most else op("SequenceSlice", pieces, end=0)
    return op("SequenceConcat", one_if(rest, op("SequenceLength", pieces) > most), last)


def lines(text: Value) -> Value:
    ends = "\\n\\x0b\\x0c\\r\\x1c-\\x1e\\x85\u2028\u2029"
    return rewritten(every(text, rf"[^{ends}]*(?:\r\n|[{ends}])|[^{ends}]+"), f"[{ends}]+")


def partitioned(text: Value, separator: str) -> tuple[Value, Value, Value]:
    middle, is_there = literal(separator), contains(text, separator)
    after = op("Where", is_there, rewritten(text, f"^(?s:.*?){middle}", once=True), "")
    return rewritten(text, middle + ANYTHING, once=True), op("Where", is_there, separator, ""), after


def partitioned_from_right(text: Value, separator: str) -> tuple[Value, Value, Value]:
    start = f"^({ANYTHING}){literal(separator)}"
    return first(text, start), op("Where", contains(text, separator), separator, ""), rewritten(text, start, once=True)


def last_position(text: Value, part: str) -> Value:
    return op("Where", contains(text, part), length(partitioned_from_right(text, part)[0]), -1)


def count(text: Value, part: str) -> Value:
    if not part:
        return length(text) + 1
    if text.ragged:
        return (length(text) - length(replaced(text, part, ""))) / len(part)
    return op("SequenceLength", split(text, part)) - 1


def replaced(text: Value, old: str, new: str, most: int = -1) -> Value:
    if most < 0 or most == 1:
        return substituted(text, re.escape(old), 0, new.replace("\\", "\\\\"), once=most == 1)
    if not old:
        raise ExportError("replace of an empty text, with a count, cannot be traced")
    return joined(split(text, old, most), new)


def mapped(text: Value, table: Mapping[str, str], others: Value) -> Value:
    """What the table has for each text, or else the cell of `others`."""
    ids = op("Lookup", text, np.array(list(table), object), oov_position="last")
    return op("Where", ids < len(table), op("Gather", np.array([*table.values(), ""], object), ids), others)


def normalized(text: Value, form: str) -> Value:
    return op("UnicodeNormalize", text, form=form)


def only_ascii(text: Value) -> Value:
    return rewritten(text, r"[^\x00-\x7f]+")


def translated(text: Value, table: dict[Any, Any]) -> Value:
    if type(table) is not dict:
        raise ExportError("translate with anything but a plain dict cannot be traced: make it with str.maketrans")
    olds = (chr(code) for code in table if isinstance(code, int))
    table = {old: old.translate(table) for old in olds if old.translate(table) != old}
    news = list(dict.fromkeys(table.values()))
    if len(news) > _MOST_PASSES or set("".join(news)) & set(table):
        each = characters(text)
        return joined(mapped(each, table, each))
    for new in news:
        members = no_characters()
        members[[ord(old) for old in table if table[old] == new]] = True
        text = rewritten(text, as_class(members) + "+" * (not new), new.replace("\\", "\\\\"))
    return text


def _fill(filler: str, counts: Value, width: int) -> Value:
    if width > _WIDEST:
        raise ExportError(f"padding to more than {_WIDEST} characters cannot be traced")
    return op("Gather", np.array([filler * n for n in range(max(width, 0) + 1)], object), op("Max", counts, 0))


def padded(text: Value, width: int, side: Side, filler: str = " ", *, odd_goes_left: bool = False) -> Value:
    """`side` is where the filler goes."""
    lacking = op("Max", width - length(text), 0)
    if side != "both":
        fill = _fill(filler, lacking, width)
        return concatenated(fill, text) if side == "left" else concatenated(text, fill)
    left = (lacking + int(odd_goes_left)) / 2
    return concatenated(_fill(filler, left, width), text, _fill(filler, lacking - left, width))


def centred(text: Value, width: int, filler: str = " ") -> Value:
    return padded(text, width, "both", filler, odd_goes_left=width % 2 == 1)


def zero_filled(text: Value, width: int, filler: str = "0", signs: str = "[+-]") -> Value:
    zeros = _fill(filler, width - length(text), width)
    return concatenated(first(text, f"^{signs}"), zeros, rewritten(text, f"^{signs}", once=True))


def _sorts_before(text: Value, limit: str) -> Value:
    pattern = to_re2(r"[^\s\S]")
    for one in reversed(limit):
        smaller = no_characters()
        smaller[: ord(one)] = True
        pattern = f"(?:|{as_class(smaller)}{ANYTHING}|{literal(one)}{pattern})"
    return matches(text, pattern)


def is_less(a: Value | str, b: Value | str) -> Value:
    """By code points, whose order is that of UTF-8's bytes."""
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray) or any(isinstance(x, Value) and x.shape for x in (a, b)):
        raise ExportError("the order of texts can be traced only for one column at a time")
    if isinstance(b, str):
        assert isinstance(a, Value)
        return _sorts_before(a, b)
    if isinstance(a, str):
        return ~(_sorts_before(b, a) | b.equals(a))
    if a.ragged or b.ragged:
        raise ExportError("the order of two texts that both differ by item cannot be traced")
    order = op("SequenceArgSort", op("Stack", b, a, axis=1))  # which keeps equal ones as they are
    return op("SequencePool", order, mode="first").equals(1)
