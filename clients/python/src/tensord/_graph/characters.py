"""Sets of characters: read from `re` itself, and written as RE2 classes."""

import functools
import re
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Characters = NDArray[np.bool_]  # by code point; surrogates, which UTF-8 lacks, are never members
CODE_POINTS = sys.maxunicode + 1
SURROGATES = slice(0xD800, 0xE000)


@functools.cache
def _every_character() -> str:
    return np.arange(CODE_POINTS, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


def no_characters() -> Characters:
    return np.zeros(CODE_POINTS, np.bool_)


@functools.lru_cache(16)  # a megabyte each
def matched_by(runs: re.Pattern[Any]) -> Characters:
    """The members of a class, given as the pattern of a run of them. Callers share the array."""
    members = no_characters()
    for run in runs.finditer(_every_character()):
        members[run.start() : run.end()] = True
    members[SURROGATES] = False
    return members


@functools.cache
def passing(test: str) -> Characters:
    """The characters that pass a method of `str`, such as isdigit. Callers share the array."""
    members = np.fromiter(map(getattr(str, test), _every_character()), np.bool_, CODE_POINTS)
    members[SURROGATES] = False
    return members


@functools.cache
def word_characters() -> Characters:
    return matched_by(re.compile(r"\w+"))


@functools.cache
def _named_classes() -> dict[str, Characters]:
    letters = np.char.isalpha(np.arange(CODE_POINTS, dtype=np.uint32).view("U1"))
    numbers = word_characters() & ~letters
    numbers[ord("_")] = False
    digits = matched_by(re.compile(r"\d+"))
    return {r"\pL": letters, r"\pN": numbers, r"\p{Nd}": digits, r"\p{Nl}\p{No}": numbers & ~digits}


def is_within(members: Characters, others: Characters) -> bool:
    return not (members & ~others).any()


def literal(code: int) -> str:
    character = chr(code)
    if code < 0x100 and not character.isprintable():
        return rf"\x{code:02x}"
    if SURROGATES.start <= code < SURROGATES.stop:
        return rf"\x{{{code:x}}}"
    # Others stand for themselves: the engine would count \x{2000} among the pattern's repeats.
    return "\\" + character if character in r"\.+*?()|[]{}^$-" else character


def _listed(members: Characters) -> str:
    parts = []
    for name, named in _named_classes().items():
        if is_within(named, members):
            parts.append(name)
            members = members & ~named
    edges = np.flatnonzero(np.diff(members, prepend=False, append=False))
    for first, end in edges.reshape(-1, 2).tolist():
        parts.append(literal(first) if end == first + 1 else f"{literal(first)}-{literal(end - 1)}")
    return "".join(parts)


def as_class(members: Characters) -> str:
    """The shorter of the class and its complement's negation."""
    others = ~members
    others[SURROGATES] = False
    if not others.any():
        return "(?s:.)"
    if not members.any():
        return r"[^\x{0}-\x{10ffff}]"
    return min(f"[{_listed(members)}]", f"[^{_listed(others)}]", key=len)
