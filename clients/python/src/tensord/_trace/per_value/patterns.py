"""`re` on one record's text. A match is the text that was searched, with the search as its detail."""

import html
import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from tensord._graph import Value, op
from tensord._graph.patterns import Method, can_match_empty, has_anchors, whole_word_test
from tensord._lowering import entities, regex, text
from tensord._trace.per_value import flow
from tensord._trace.per_value.calls import function, method
from tensord._trace.per_value.dispatch import call
from tensord._trace.per_value.items import Generator, Matches, collected, has_matches
from tensord._trace.per_value.operands import constant, is_integer, is_text
from tensord._trace.per_value.scalars import Scalar, either, of
from tensord._trace.per_value.texts import without_marks
from tensord.errors import ExportError

_ANYTHING = re.compile("(?s).*")


class _Search(NamedTuple):
    pattern: re.Pattern[str]
    how: Method


def _searching(how: Method) -> Callable[..., Any]:
    def search(pattern: re.Pattern[str], string: Scalar) -> Any:
        is_found = regex.is_found(string.value, pattern.pattern, pattern.flags, how)
        return either(is_found, Scalar(re.Match, string.value, _Search(pattern, how)), None)

    return search


def _matcher(pattern: re.Pattern[str], what: str) -> Callable[[Value], Scalar]:
    """From the text of a match to the match. It is matched again by itself, for its groups."""
    source, flags = pattern.pattern, pattern.flags
    needs_context = pattern.groups and has_anchors(source, flags) and not whole_word_test(source, flags)
    if can_match_empty(source, flags) or needs_context:
        raise ExportError(f"{what} cannot be traced if a match may be empty, or has groups and anchors")
    alone = _Search(pattern if pattern.groups else _ANYTHING, "match" if has_anchors(source, flags) else "fullmatch")
    return lambda found: Scalar(re.Match, found, alone)


def _findall(pattern: re.Pattern[str], string: Scalar) -> Any:
    if pattern.groups < 2 or string.value.ragged:
        return of(regex.found_all(string.value, pattern.pattern, pattern.flags))
    match = _matcher(pattern, "findall with several groups")
    found = regex.whole_matches(string.value, pattern.pattern, pattern.flags)
    return Scalar(Matches, found, lambda one: _groups(match(one), ""))


def _finditer(pattern: re.Pattern[str], string: Scalar) -> Any:
    if string.value.ragged:
        return NotImplemented
    match = _matcher(pattern, "finditer")
    found = Scalar(Matches, regex.whole_matches(string.value, pattern.pattern, pattern.flags), match)
    return Generator(found, lambda item, body: body(item))


@function(operator.getitem)
def _one_of_matches(found: Any, key: Any) -> Any:
    if not has_matches(found) or not is_integer(key):
        return NotImplemented
    return found.detail(call(operator.getitem, Scalar(list, found.value), key).value)


function(len)(lambda x: call(len, Scalar(list, x.value)) if has_matches(x) else NotImplemented)
function(bool)(lambda x: call(bool, Scalar(list, x.value)) if has_matches(x) else NotImplemented)


def _split(pattern: re.Pattern[str], string: Scalar, maxsplit: int = 0) -> Any:
    if maxsplit not in (0, 1):
        raise ExportError("re.split with a maxsplit above 1 cannot be traced")
    marked, has_mark = regex.marked(string.value, pattern.pattern, pattern.flags, once=maxsplit == 1)
    flow.refuses(has_mark, "a text has the character U+FFFE")
    return of(text.split(marked, regex.MARK))


def _sub_by(pattern: re.Pattern[str], string: Scalar, replacement: Callable[[Any], Any]) -> Any:
    source, flags = pattern.pattern, pattern.flags
    match, whole = _matcher(pattern, "re.sub with a function"), without_marks(string.value)
    found = Scalar(list, regex.whole_matches(whole, source, flags))
    news = collected(Generator(found, lambda x, body: body(replacement(match(x.value))))).value
    if news.dtype != "string":
        raise ExportError("the function of re.sub must give a text")
    between = text.split(regex.substituted(whole, source, flags, regex.MARK), regex.MARK)
    pairs = text.concatenated(op("SequenceSlice", between, end=-1), news)
    return of(text.concatenated(text.joined(pairs), op("SequencePool", between, mode="last")))


def _sub(pattern: re.Pattern[str], string: Scalar, repl: Any, count: int = 0) -> Any:
    if callable(repl) and count == 0:
        return _sub_by(pattern, string, lambda match: call(repl, match))
    if not isinstance(repl, str) or count not in (0, 1):
        raise ExportError("re.sub with a count above 1, or with a count and a function, cannot be traced")
    return of(regex.substituted(string.value, pattern.pattern, pattern.flags, repl, once=count == 1))


@function(html.unescape)
def _unescaped(x: Any) -> Any:
    if not is_text(x):
        return NotImplemented
    flow.refuses(regex.has(x.value, "&#[0-9]{100}"), "a character reference has 100 digits or more")
    return _sub_by(re.compile(entities.REFERENCE), x, lambda match: of(entities.meaning(match.value)))


def _called(entry: Callable[..., Any], pattern: Any, flags: Any, string: Any, *args: Any) -> Any:
    if not isinstance(string, Scalar) or not is_text(string) or not constant((pattern, flags, args)):
        return NotImplemented
    return entry(re.compile(pattern, flags), string, *args)


def _define(name: str, entry: Callable[..., Any]) -> None:
    function(getattr(re, name))(lambda pattern, string, flags=0: _called(entry, pattern, flags, string))
    method(re.Pattern, name)(lambda pattern, string: _called(entry, pattern, 0, string))


_define("search", _searching("search"))
_define("match", _searching("match"))
_define("fullmatch", _searching("fullmatch"))
_define("findall", _findall)
_define("finditer", _finditer)
function(re.split)(lambda pattern, string, maxsplit=0, flags=0: _called(_split, pattern, flags, string, maxsplit))
method(re.Pattern, "split")(lambda pattern, string, maxsplit=0: _called(_split, pattern, 0, string, maxsplit))
function(re.sub)(lambda pattern, repl, string, count=0, flags=0: _called(_sub, pattern, flags, string, repl, count))
method(re.Pattern, "sub")(lambda pattern, repl, string, count=0: _called(_sub, pattern, 0, string, repl, count))


def _is_match(x: Any) -> bool:
    return isinstance(x, Scalar) and x.kind is re.Match


def _one_group(match: Scalar, key: Any, default: Any = None) -> Any:
    pattern, how = match.detail
    number = pattern.groupindex.get(key, key)
    if number not in range(pattern.groups + 1):
        flow.raises(True, IndexError, "the pattern has no such group")
    found, took_part = regex.group(match.value, pattern.pattern, pattern.flags, number, how)
    return either(took_part, of(found), default) if number else of(found)


@function(bool)
def _truth(x: Any) -> Any:
    return True if _is_match(x) else NotImplemented


@method(re.Match, "group")
def _group(match: Any, *keys: Any) -> Any:
    if not _is_match(match) or not constant(keys):
        return NotImplemented
    return tuple(_one_group(match, key) for key in keys) if len(keys) > 1 else _one_group(match, keys[0] if keys else 0)


function(operator.getitem)(_group)


@method(re.Match, "groups")
def _groups(match: Any, default: Any = None) -> Any:
    if not _is_match(match):
        return NotImplemented
    return tuple(_one_group(match, number + 1, default) for number in range(match.detail.pattern.groups))


@method(re.Match, "groupdict")
def _named_groups(match: Any, default: Any = None) -> Any:
    if not _is_match(match):
        return NotImplemented
    return {name: _one_group(match, name, default) for name in match.detail.pattern.groupindex}
