r"""polars' patterns, which are Rust's, in RE2's syntax. Their classes differ: Rust's \w is Unicode's."""

import functools
import re

import numpy as np
import polars as pl

from tensord._graph import characters
from tensord._graph.patterns import with_cases_apart
from tensord._polars.columns import unknown

_ESCAPE = r"\\[pPxuU]\{[^}]*\}|\\[pP].|\\x..|\\u.{4}|\\U.{8}|\\b\{|\\."
_PARTS = re.compile(rf"(?s){_ESCAPE}|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\[])*\]|\(\?P?<\w+>|\(\?[\w-]*[:)]|[*+?}}]\+|.")
_SAME_IN_BOTH = re.compile(r"\\[AzbBntrfv]|\\[ -/:;=?@\[-`{-~]|\[(?!.*(?:&&|--|~~))(?:[ -\[\]-~]|\\[ntr\W])*\]")


@functools.cache
def _every_character() -> tuple[np.ndarray, pl.Series]:
    codes = np.r_[1 : characters.SURROGATES.start, characters.SURROGATES.stop : characters.CODE_POINTS]
    text = codes.astype("<u4").tobytes().decode("utf-32-le")
    return np.r_[0, codes], pl.Series(["\0" + text]).str.extract_all("(?s).")[0]


@functools.cache
def class_of(pattern: str) -> str:
    """The characters that polars itself matches with a pattern of one character."""
    codes, texts = _every_character()
    members = characters.no_characters()
    members[codes] = texts.str.contains(pattern).to_numpy()
    return characters.as_class(members)


def has_boundary(pattern: str) -> bool:
    """RE2's word boundaries know only ASCII's letters."""
    return any(part in (r"\b", r"\B") for part in _PARTS.findall(pattern))


def translated(pattern: str, *, captures: bool = True) -> str:
    def part_of(match: re.Match[str]) -> str:
        part = match[0]
        if part == "(" or re.fullmatch(r"\(\?P?<\w+>", part):
            return "(" if captures else "(?:"
        is_repeated_twice = len(part) == 2 and part[0] in "*+?}"
        has_other_flags = part.startswith("(?") and not re.fullmatch(r"\(\?[imsU-]*[:)]", part)
        if part in ("[", r"\b{", r"\<", r"\>") or is_repeated_twice or has_other_flags:
            raise unknown(f"pattern {pattern!r}, for its {part},")
        return class_of(part) if part[0] in "\\[" and not _SAME_IN_BOTH.fullmatch(part) else part

    return with_cases_apart(_PARTS.sub(part_of, pattern))


def rewrite(pattern: str, template: str) -> str:
    """RE2's form of a replacement with $1, ${1} or ${name}. A group that the pattern lacks is empty."""
    opened = [part for part in _PARTS.findall(pattern) if part == "(" or re.fullmatch(r"\(\?P?<\w+>", part)]
    numbers = {str(number): number for number in range(len(opened) + 1)}
    numbers |= {part.partition("<")[2][:-1]: number for number, part in enumerate(opened, 1) if part != "("}

    def part_of(match: re.Match[str]) -> str:
        if match[0] in ("$$", "\\"):
            return "$" if match[0] == "$$" else "\\\\"
        number = numbers.get(match[1] or match[2])
        if number is not None and number > 9:
            raise unknown("replacement with a group after the ninth")
        return "" if number is None else f"\\{number}"

    return re.sub(r"\$\$|\\|\$\{([^}]+)\}|\$([0-9A-Za-z_]+)", part_of, template)
