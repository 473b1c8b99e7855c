"""Tests of each character of a text, kept as sets, so that counting or keeping by one needs no list of characters."""

import weakref
from typing import NamedTuple

from tensord._graph import Value, op
from tensord._graph.characters import SURROGATES, Characters, as_class
from tensord._graph.value import Step
from tensord._lowering.regex import rewritten

_TEXTS: weakref.WeakKeyDictionary[Value, weakref.ref[Value]] = weakref.WeakKeyDictionary()


class Sieve(NamedTuple):
    text: Value
    members: Characters

    def kept(self) -> Value:
        others = ~self.members
        others[SURROGATES] = False
        return rewritten(self.text, as_class(others) + "+") if others.any() else self.text

    def size(self) -> Value:
        return op("StringLength", self.kept())


_MEMBERS: weakref.WeakKeyDictionary[Value, tuple[weakref.ref[Value], Characters]] = weakref.WeakKeyDictionary()


def note_characters(each: Value, text: Value) -> Value:
    _TEXTS[each] = weakref.ref(text)
    return each


def text_of(each: object) -> Value | None:
    """The text whose characters these are, if they are."""
    return _TEXTS[each]() if isinstance(each, Value) and each in _TEXTS else None


def note_test(marks: Value, each: Value, members: Characters) -> Value:
    """`marks` holds for the `members` among `each`, which are a text's characters."""
    _MEMBERS[marks] = _TEXTS[each], members
    return marks


def of_marks(marks: object) -> Sieve | None:
    if not isinstance(marks, Value) or not isinstance(marks.origin, Step):
        return None
    if marks in _MEMBERS:
        source, members = _MEMBERS[marks]
        text = source()
        return None if text is None else Sieve(text, members)
    if marks.origin.op not in ("Not", "And", "Or"):
        return None
    parts = list(map(of_marks, marks.origin.inputs.values()))
    first, last = parts[0], parts[-1]
    if first is None or last is None or first.text is not last.text:
        return None
    if marks.origin.op == "Not":
        return Sieve(first.text, ~first.members)
    return Sieve(first.text, first.members & last.members if marks.origin.op == "And" else first.members | last.members)


def of_filter(items: Value) -> tuple[object, Sieve] | None:
    """What these were filtered from, if a sieve did it."""
    step = items.origin
    if not isinstance(step, Step) or step.op != "SequenceFilter":
        return None
    sieve = of_marks(step.inputs["condition"])
    return None if sieve is None else (step.inputs["x"], sieve)
