"""Python's `re` on text. A pattern is in Python's syntax, unless its name is `re2`."""

import re

from tensord._graph import Value, op, ops
from tensord._graph.patterns import (
    MOST_GROUPS,
    Method,
    before_line_end,
    can_match_empty,
    to_re2,
    to_re2_test,
    to_rewrite,
)

ANYTHING = "(?s:.*)"


def literal(text: str) -> str:
    """The RE2 pattern of just this text."""
    return to_re2(re.escape(text))


def matches(text: Value, re2: str) -> Value:
    return op("RegexFullMatch", text, pattern=re2)


def rewritten(text: Value, re2: str, rewrite: str = "", *, once: bool = False) -> Value:
    return op("RegexReplace", text, pattern=re2, rewrite=rewrite, replace_global=False if once else None)


def is_found(text: Value, pattern: str, flags: int = 0, how: Method = "search") -> Value:
    return matches(text, to_re2_test(pattern, flags, how))


def _with_line_end(pattern: str, flags: int, *, captures: bool = True) -> str:
    """It has the same groups and as many matches, but a match may take a last line feed too."""
    body = before_line_end(pattern, flags, captures=captures)
    return rf"{body}\n?$" if body else to_re2(pattern, flags, captures=captures)


def count(text: Value, pattern: str, flags: int = 0) -> Value:
    return op("SequenceLength", op("RegexFindAll", text, pattern=_with_line_end(pattern, flags, captures=False)))


def group(text: Value, pattern: str, flags: int, number: int) -> tuple[Value, Value]:
    """A group of the first match, from 1; and whether it took part in one."""
    found, took_part = ops("RegexExtract", 2, text, pattern=_with_line_end(pattern, flags), group=number)
    return found, took_part


def substituted(text: Value, pattern: str, flags: int, template: str, *, once: bool = False) -> Value:
    rewrite = to_rewrite(pattern, flags, template)
    body, line_feed = before_line_end(pattern, flags), re.compile(pattern, flags).groups + 1
    if body and line_feed <= MOST_GROUPS and r"\0" not in rewrite:
        return rewritten(text, rf"{body}(\n?)$", rf"{rewrite}\{line_feed}", once=once)
    if not once and can_match_empty(pattern, flags):
        return op("RegexReplace", text, pattern=to_re2(pattern, flags), rewrite=rewrite, every_empty=True)
    return rewritten(text, to_re2(pattern, flags), rewrite, once=once)
