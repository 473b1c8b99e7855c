"""Python's `str` methods that go by Unicode's tables: the tests, and the cases other than lower and upper."""

import functools
from collections.abc import Callable

import numpy as np

from tensord._graph import Value, op
from tensord._graph.characters import as_class, passing
from tensord._lowering import sieves
from tensord._lowering.regex import has, matches, rewritten
from tensord._lowering.text import character, characters, concatenated, joined, lower, mapped, sliced, upper

TESTS = (
    *("isalnum", "isalpha", "isascii", "isdecimal", "isdigit", "isnumeric", "isprintable", "isspace"),
    *("islower", "isupper", "istitle"),
)
_DOTTED_I = "\u0130"  # the one character whose lower case has two


@functools.cache
def class_of(test: str) -> str:
    """The characters that pass by themselves."""
    return as_class(passing(test))


@functools.cache
def _cased(but: str = "") -> str:
    members = passing("islower") | passing("istitle")
    return as_class(members & ~passing(but) if but else members)


def _is_title(text: Value) -> Value:
    """Each run of cased characters starts with the only one in it that is not in lower case."""
    shape = rewritten(rewritten(text, class_of("islower"), "a"), class_of("istitle"), "A")
    return matches(shape, "[^aA]*Aa*(?:[^aA]+Aa*)*[^aA]*")


def passes(text: Value, test: str) -> Value:
    """One of TESTS."""
    if sieves.text_of(text) is not None:
        return sieves.note_test(matches(text, class_of(test)), text, passing(test))
    if test == "istitle":
        return _is_title(text)
    if test in ("islower", "isupper"):
        return has(text, class_of(test)) & ~has(text, _cased(but=test))
    result = matches(text, class_of(test) + "+")
    return result | text.equals("") if getattr("", test)() else result


@functools.cache
def _exceptions(wanted: Callable[[str], str], usual: Callable[[str], str]) -> dict[str, str]:
    letters = map(chr, np.flatnonzero(passing("islower") | passing("istitle")).tolist())
    return {one: wanted(one) for one in letters if wanted(one) != usual(one)}


def _title_case(one: Value) -> Value:
    return mapped(one, _exceptions(str.title, str.upper), upper(one))


def _lower_cases(text: Value) -> Value:
    """That of each character. A sigma's depends on its neighbours, so the text is turned as a whole."""
    turned = characters(lower(rewritten(text, _DOTTED_I, "I")))
    return op("Where", characters(text).equals(_DOTTED_I), _DOTTED_I.lower(), turned)


def capitalized(text: Value) -> Value:
    rest = sliced(lower(rewritten(text, f"^{_DOTTED_I}", "I", once=True)), 1)
    return concatenated(_title_case(character(text, 0)), rest)


def titled(text: Value) -> Value:
    each = characters(text)
    follows_cased = op("SequenceShift", matches(each, _cased()))
    return joined(op("Where", follows_cased, _lower_cases(text), _title_case(each)))


def swapped(text: Value) -> Value:
    each = characters(text)
    others = op("Where", matches(each, class_of("islower")), upper(each), each)
    return joined(op("Where", matches(each, class_of("isupper")), _lower_cases(text), others))


def folded(text: Value) -> Value:
    each = characters(text)
    return joined(mapped(each, _exceptions(str.casefold, str.lower), lower(each)))
