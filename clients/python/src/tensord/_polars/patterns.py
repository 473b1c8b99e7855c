r"""polars' patterns, which are Rust's, in RE2's syntax. Their classes differ: Rust's \w is Unicode's."""

import functools
import re
from collections.abc import Iterator
from itertools import starmap

import numpy as np
import polars as pl

from tensord._graph import characters
from tensord._graph.patterns import with_cases_apart
from tensord._polars.columns import unknown

_ESCAPE = r"\\[pPxuU]\{[^}]*\}|\\[pP].|\\x..|\\u.{4}|\\U.{8}|\\b\{|\\."
_CLASS = r"\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\[])*\]"
_NAMED_GROUP, _FLAGS = r"\(\?P?<\w+>", r"\(\?[\w-]*[:)]"
# RE2 reads these otherwise: a repeat that is repeated, and a count with a space or a leading zero.
_ODD_REPEAT = r"[*+?}]\+|\{[\d,]*\s|\{(?:\d+,)?0\d"
_PARTS = re.compile(f"(?s){_ESCAPE}|{_CLASS}|{_NAMED_GROUP}|{_FLAGS}|{_ODD_REPEAT}|.")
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


def _opens_capture(part: str) -> bool:
    return part == "(" or bool(re.fullmatch(_NAMED_GROUP, part))


def _with_case_flags(pattern: str) -> Iterator[tuple[str, bool]]:
    """Each part, and whether case is ignored there. A flag lasts to the end of its group."""
    by_group = [False]
    for part in _PARTS.findall(pattern):
        if part == ")" and len(by_group) > 1:
            by_group.pop()
        elif part.startswith("(") and not part.endswith(")"):
            by_group.append(by_group[-1])
        if re.fullmatch(_FLAGS, part) and "i" in part:
            by_group[-1] = "i" in part.partition("-")[0]
        yield part, by_group[-1]


def translated(pattern: str, *, captures: bool = True) -> str:
    def in_re2(part: str, ignores_case: bool) -> str:
        if _opens_capture(part):
            return "(" if captures else "(?:"
        has_other_flags = part.startswith("(?") and not re.fullmatch(r"\(\?[imsU-]*[:)]", part)
        if part in ("[", r"\b{", r"\<", r"\>") or re.fullmatch(_ODD_REPEAT, part) or has_other_flags:
            raise unknown(f"pattern {pattern!r}, for its {part},")
        if part[0] not in "\\[" or _SAME_IN_BOTH.fullmatch(part):
            return part
        return class_of("(?i)" * ignores_case + part)  # a negated class leaves out both cases of a letter

    return with_cases_apart("".join(starmap(in_re2, _with_case_flags(pattern))))


def rewrite(pattern: str, template: str) -> str:
    """RE2's form of a replacement with $1, ${1} or ${name}. A group that the pattern lacks is empty."""
    opened = list(filter(_opens_capture, _PARTS.findall(pattern)))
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
