"""A comprehension over a word's characters, inside one over a text's words: `any(c.isdigit() for c in word)`.

Lists do not nest. So the words are joined at MARK, all their characters are gone through at once, and what they give
is written as a text and split again.
"""

from collections.abc import Callable
from typing import Any

from tensord._graph import Value, op
from tensord._graph.value import Step
from tensord._lowering import regex, text
from tensord._trace.per_value import flow
from tensord._trace.per_value.calls import function, method
from tensord._trace.per_value.flow import DeadEndError, Flow
from tensord._trace.per_value.rows import Rows, both, others
from tensord._trace.per_value.scalars import Traced, held, kind_of, narrowed, of
from tensord._trace.per_value.texts import without_marks
from tensord._trace.refusals import unknown


class Spelling:
    """The kind of a Scalar that holds words, and stands for the characters of each."""


def _comes_from(value: Any, letters: Value) -> bool:
    """Whether it uses no other list, such as that of the words."""
    seen, waiting = {letters}, [value]
    while waiting:
        if not isinstance(x := waiting.pop(), Value) or not x.ragged or x in seen:
            continue
        seen.add(x)
        sources = list(x.origin.inputs.values()) if isinstance(x.origin, Step) else []
        if not any(isinstance(source, Value) and source.ragged for source in sources):
            return False
        waiting += sources
    return True


class Letters(Traced):
    """What the comprehension gives. It can be counted, tested or joined."""

    def __init__(self, words: Value, turn: Callable[[Any, Callable[[Any], object]], object]) -> None:
        self._words = words
        self._letters = text.characters(text.joined(without_marks(words), regex.MARK))
        kept: list[tuple[Rows, Any]] = []
        with flow.flowing(Flow(self._letters, depth=flow.current().depth)) as inner:
            try:
                turn(of(self._letters), lambda item: kept.append((inner.alive, narrowed(item))))
            except DeadEndError:
                kept.clear()
        if len(kept) != 1 or inner.refused or not all(_comes_from(held(x), self._letters) for x in kept[0]):
            raise unknown("a loop over a word's characters that may raise, or that uses the word itself,")
        [(self.rows, self.item)] = kept

    def written(self, rows: Rows, piece: Any) -> Value:
        """For each word, the pieces of these of its characters."""
        is_mark = self._letters.equals(regex.MARK)
        pieces = op(
            "Where", rows if isinstance(rows, Value) else is_mark | ~is_mark, piece if rows is not False else "", ""
        )
        joined = text.joined(op("Where", is_mark, regex.MARK, pieces))
        return op("SequenceSlice", text.split(joined, regex.MARK), end=op("SequenceLength", self._words))

    def count(self, rows: Rows = True) -> Value:
        return text.length(self.written(both(self.rows, rows), "1"))


def _on_letters(known: Any, kinds: tuple[type, ...], compute: Callable[[Letters], Value]) -> None:
    function(known, first=True)(
        lambda x: of(compute(x)) if isinstance(x, Letters) and kind_of(x.item) in kinds else NotImplemented
    )


_on_letters(len, (str, bool, int), Letters.count)
_on_letters(any, (bool,), lambda x: x.count(held(x.item)) > 0)
_on_letters(all, (bool,), lambda x: x.count(others(held(x.item))).equals(0))
_on_letters(sum, (bool,), lambda x: x.count(held(x.item)))


@function(sum, first=True)
def _ones(x: Any) -> Any:
    return of(x.count()) if isinstance(x, Letters) and type(x.item) is int and x.item == 1 else NotImplemented


@method(str, "join")
def _joined(separator: Any, x: Any) -> Any:
    if not isinstance(x, Letters) or type(separator) is not str or separator or kind_of(x.item) is not str:
        return NotImplemented
    return of(x.written(x.rows, held(x.item)))
