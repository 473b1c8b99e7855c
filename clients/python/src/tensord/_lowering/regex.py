"""Python's `re` on text. A pattern is in Python's syntax, unless its name is `re2`."""

import functools
import re
import weakref
from typing import Any

from tensord._graph import Value, op, ops
from tensord._graph.characters import Characters
from tensord._graph.patterns import (
    MOST_GROUPS,
    WORD,
    Method,
    before_line_end,
    can_match_empty,
    in_context,
    repeated_character,
    run_members,
    to_re2,
    to_re2_test,
    to_rewrite,
    whole_word_test,
    with_ascii_boundaries,
)
from tensord.errors import ExportError

ANYTHING = "(?s:.*)"
MARK = "\ufffe"
"""Stands between the pieces of a text for a moment. Unicode reserves it for such inner uses."""
_WIDE_LETTERS = r"[^\x00-\x7f\PL]|[^\x00-\x7f\PN]"
_LONGEST_RUN = 16  # each place in a run takes a few steps
_BLANKED: weakref.WeakKeyDictionary[Value, tuple[weakref.ref[Value], Characters]] = weakref.WeakKeyDictionary()


def literal(text: str) -> str:
    """The RE2 pattern of just this text."""
    return to_re2(re.escape(text))


def matches(text: Value, re2: str) -> Value:
    return op("RegexFullMatch", text, pattern=re2)


def rewritten(text: Value, re2: str, rewrite: str = "", *, once: bool = False) -> Value:
    return op("RegexReplace", text, pattern=re2, rewrite=rewrite, replace_global=False if once else None)


def has(text: Value, re2: str) -> Value:
    return ops("RegexExtract", 2, text, pattern=re2)[1]


def first(text: Value, re2: str) -> Value:
    """The first match, or its first group if it has any. Empty if there is none."""
    return op("RegexExtract", text, pattern=re2)


def to_lists(operator: str, text: Value, **args: Any) -> Value:
    if text.ragged:
        raise ExportError("this would make a list for each item of a list: call it on the whole text instead")
    return op(operator, text, **args)


def every(text: Value, re2: str) -> Value:
    return to_lists("RegexFindAll", text, pattern=re2)


def is_found(text: Value, pattern: str, flags: int = 0, how: Method = "search") -> Value:
    if how == "search" and (around := in_context(pattern, flags, captures=False)):
        return matches(text, ANYTHING + around.before + around.match + around.after + ANYTHING)
    return matches(text, to_re2_test(pattern, flags, how))


def _whole_word(pattern: str, flags: int) -> str | None:
    r"""RE2's \b knows only ASCII. Where \bX\b needs it, the text is cut into words, and X is tried on each."""
    try:
        to_re2(pattern, flags)
    except ExportError:
        return whole_word_test(pattern, flags)
    return None


def _words_that_match(text: Value, re2: str) -> Value:
    words = every(text, f"{WORD}+")
    return op("SequenceFilter", words, matches(words, re2))


def count(text: Value, pattern: str, flags: int = 0) -> Value:
    if word := _whole_word(pattern, flags):
        return op("SequenceLength", _words_that_match(text, word))
    body = before_line_end(pattern, flags, captures=False)
    return op("SequenceLength", every(text, rf"{body}\n?$" if body else to_re2(pattern, flags, captures=False)))


def found_all(text: Value, pattern: str, flags: int = 0) -> Value:
    groups = re.compile(pattern, flags).groups
    if groups > 1:
        raise ExportError("findall with several groups gives tuples, and cannot be traced: write others as (?:...)")
    if (around := in_context(pattern, flags)) and around.keeps_apart:
        return every(text, around.before + (around.match if groups else f"({around.match})") + around.after)
    if word := _whole_word(pattern, flags):
        words = _words_that_match(text, word)
        return first(words, f"^(?:{word})$") if groups else words
    body = before_line_end(pattern, flags)
    return every(text, to_re2(pattern, flags) if not body else rf"{body}\n?$" if groups else rf"({body})\n?$")


def group(text: Value, pattern: str, flags: int, number: int, how: Method = "search") -> tuple[Value, Value]:
    """A group of the first match, and whether it took part in one."""
    start = "" if how == "search" else "^"
    if how == "search" and (around := in_context(pattern, flags)):
        start, re2, end, number = around.before, f"({around.match})", around.after, number + 1
    elif body := before_line_end(pattern, flags):
        re2, number = (f"({body})", 1) if number == 0 else (body, number)
        end = "$" if how == "fullmatch" else r"\n?$"
    elif how != "fullmatch" and (word := _whole_word(pattern, flags)):
        re2, number = f"({word})", number + 1
        start, end = start or f"(?:^|[^{WORD[1:]})", f"(?:$|[^{WORD[1:]})"
    else:
        re2, end = to_re2(pattern, flags), "$" if how == "fullmatch" else ""
    found, took_part = ops("RegexExtract", 2, text, pattern=start + re2 + end, group=number)
    return found, took_part


def whole_matches(text: Value, pattern: str, flags: int) -> Value:
    if word := _whole_word(pattern, flags):
        return _words_that_match(text, word)
    return every(text, to_re2(pattern, flags, captures=False))


def _is_translated(pattern: str, flags: int) -> bool:
    try:
        return bool(before_line_end(pattern, flags)) or to_re2(pattern, flags) is not None
    except ExportError:
        return False


def _between_ascii_boundaries(text: Value, re2: str, rewrite: str, once: bool) -> Value:
    r"""Other letters are put between _ meanwhile, which RE2's \b takes for a letter."""
    wrapped = rewritten(text, f"(?:{_WIDE_LETTERS})+", r"_\0_")
    return rewritten(rewritten(wrapped, re2, rewrite, once=once), f"_((?:{_WIDE_LETTERS})+)_", r"\1")


def before_blanking(text: Value) -> tuple[Value, Characters] | None:
    """If the text was made by writing white space over all characters of a class: from what, and the class."""
    source = _BLANKED[text][0]() if text in _BLANKED else None
    return None if source is None else (source, _BLANKED[text][1])


def _squeezed(text: Value, re2: str, again: int, kept: int) -> Value:
    """Each run in which such a character comes `again` times more, or oftener, is cut to its first `kept`."""
    each = every(text, r"[\x00-\x{10ffff}]")

    def follows_itself(times: int) -> Value:
        earlier = (each.equals(op("SequenceShift", each, periods=i + 1)) for i in range(times))
        return functools.reduce(Value.__and__, earlier, matches(each, re2))

    later = (op("SequenceShift", follows_itself(again), periods=-i) for i in range(1, again - kept + 1))
    is_in_long_run = functools.reduce(Value.__or__, later, follows_itself(again))
    return op("StringJoin", op("SequenceFilter", each, ~(is_in_long_run & follows_itself(kept))))


def substituted(text: Value, pattern: str, flags: int, template: str, *, once: bool = False) -> Value:
    rewrite = to_rewrite(pattern, flags, template)
    if not once and (run := repeated_character(pattern, flags)):
        kept = len(rewrite) // 2
        if rewrite == r"\1" * kept and kept - 1 <= run[1] <= _LONGEST_RUN:
            return _squeezed(text, *run, kept)
    has_groups = re.compile(pattern, flags).groups or r"\0" in rewrite
    if not has_groups and (around := in_context(pattern, flags)) and (around.keeps_apart or once):
        return rewritten(text, f"({around.before}){around.match}({around.after})", rf"\1{rewrite}\2", once=once)
    if not once and not text.ragged and (word := _whole_word(pattern, flags)):
        runs = every(text, f"{WORD}+|[^{WORD[1:]}+")
        return op("StringJoin", rewritten(runs, f"^(?:{word})$", rewrite, once=True))
    if rewrite.isascii() and not _is_translated(pattern, flags) and (re2 := with_ascii_boundaries(pattern, flags)):
        return _between_ascii_boundaries(text, re2, rewrite, once)
    body, line_feed = before_line_end(pattern, flags), re.compile(pattern, flags).groups + 1
    if body and line_feed <= MOST_GROUPS and r"\0" not in rewrite:
        return rewritten(text, rf"{body}(\n?)$", rf"{rewrite}\{line_feed}", once=once)
    if not once and can_match_empty(pattern, flags):
        return op("RegexReplace", text, pattern=to_re2(pattern, flags), rewrite=rewrite, every_empty=True)
    result = rewritten(text, to_re2(pattern, flags), rewrite, once=once)
    if not once and rewrite.isspace() and (members := run_members(pattern, flags)) is not None:
        _BLANKED[result] = weakref.ref(text), members
    return result


def marked(text: Value, pattern: str, flags: int, *, once: bool = False) -> tuple[Value, Value]:
    """For `re.split`: the text with MARK for each match, and the rows that cannot be split so, since they have one."""
    if re.compile(pattern, flags).groups:
        raise ExportError("split at a pattern with groups cannot be traced: write them as (?:...)")
    return substituted(text, pattern, flags, MARK, once=once), has(text, f"[{MARK}]")
