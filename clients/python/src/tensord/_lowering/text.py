"""Python's `str` methods. Those that neither make a list nor take one also work on each item of lists."""

import re
from typing import Literal

from tensord._graph import Value, op
from tensord._graph.patterns import WHITE_SPACE, to_re2
from tensord._lowering.regex import ANYTHING, literal, matches, rewritten

Side = Literal["left", "right", "both"]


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


def contains(text: Value, part: str) -> Value:
    return matches(text, ANYTHING + literal(part) + ANYTHING)


def characters(text: Value) -> Value:
    return op("RegexFindAll", text, pattern="(?s:.)")


def character(text: Value, position: int) -> Value:
    """Empty where the text is too short."""
    return op("Substring", text, start=position, end=position + 1 or None)


def sliced(text: Value, start: int | None = None, stop: int | None = None, step: int | None = None) -> Value:
    if step in (None, 1):
        return op("Substring", text, start=start, end=stop)
    return joined(op("SequenceSlice", characters(text), start=start, end=stop, step=step))


def split(text: Value, separator: str | None = None) -> Value:
    if separator is None:
        return op("RegexFindAll", text, pattern=to_re2(r"\S+"))
    return op("Tokenize", text, delimiter=separator)


def joined(lists: Value, separator: str | None = None) -> Value:
    return op("StringJoin", lists, separator=separator)
