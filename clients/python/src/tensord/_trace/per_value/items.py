"""Loops. One over constants is unrolled, and one over a record's list is computed for all items at once."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tensord._graph import Value, op
from tensord._trace.per_value import effects, flow
from tensord._trace.per_value.branching import Scope, by_case
from tensord._trace.per_value.flow import Catcher, DeadEndError, Flow
from tensord._trace.per_value.rows import Rows, both, within
from tensord._trace.per_value.scalars import (
    KINDS,
    Either,
    Scalar,
    Traced,
    is_list,
    kind_of,
    narrowed,
    of,
    sort_of,
    spread,
)
from tensord._trace.per_value.spelling import Letters, Spelling
from tensord._trace.refusals import unknown
from tensord.errors import ExportError

Body = Callable[[Any], object]
_MOST_TURNS = 5000


class Generator(Traced):
    """`turn(item, body)` calls `body` with what the generator makes of one item of `source`, if anything."""

    def __init__(self, source: Any, turn: Callable[[Any, Body], object]) -> None:
        self.source, self.turn = source, turn
        self._uses: list[Rows] = []

    def use_up(self) -> None:
        """A second loop would get only what the first has left, in the rows that come to both."""
        alive = flow.current().alive
        if any(both(earlier, alive) is not False for earlier in self._uses):
            raise unknown("a generator that is used twice (make it a list)")
        self._uses.append(alive)

    @property
    def is_over_list(self) -> bool:
        return self.source.is_over_list if isinstance(self.source, Generator) else isinstance(self.source, Scalar)


class Keys(Generator):
    """What `dict.fromkeys` makes of a record's list. It serves only to go through its keys."""


class Matches(list[Any]):
    """The kind of a list of tuples or of match objects. It holds each match's text, and its detail makes the item."""


def has_matches(x: Any) -> bool:
    return kind_of(x) is Matches


def each(container: Any, body: Body, scope: Scope | None = None) -> None:
    """Calls `body` for each item, with the rows that have that item alive."""
    if isinstance(container, Either):
        by_case(lambda x: each(x, body, scope), container, scope=scope)
    elif isinstance(container, Generator):
        if scope:
            raise unknown("a generator in a `for` statement (make it a list)")
        container.use_up()
        each(container.source, lambda item: container.turn(item, body))
    elif isinstance(container, Traced) and (is_list(container) or kind_of(container) is str):
        raise ExportError(
            "a loop whose number of turns differs by record cannot be traced. "
            "Write it as a comprehension with one `for`, inside sum, any, all, len, max or join"
        )
    elif isinstance(container, Traced) and (not isinstance(container, Scalar) or hasattr(container.kind, "__iter__")):
        raise unknown("a loop over this value")
    elif isinstance(container, Scalar) or not np.iterable(container):
        flow.raises(True, TypeError, "the function loops over a value that has no items")
    else:
        if isinstance(container, Iterator):
            effects.check_change(container)
            del flow.current().owned[id(container)]
        for turn, item in enumerate(container):
            if turn == _MOST_TURNS:
                raise unknown(f"a loop of more than {_MOST_TURNS} turns")
            body(item)


def as_value(x: Any) -> Value:
    """Of a Scalar, a plain constant or Rows."""
    return x.value if isinstance(x, Scalar) else x if isinstance(x, Value) else spread(x)


def _one_kind(items: list[Any]) -> None:
    sorts = {sort_of(x) for x in items}
    if len(sorts) != 1 or not any(sorts == {(kind, dtype, None)} for dtype, kind in KINDS.items()):
        raise unknown("a list whose length differs by record, unless its items are all str, int, float or bool,")


def ragged(items: list[tuple[Rows, Any]]) -> Value:
    """The list that has each item in its rows."""
    _one_kind([x for _, x in items])

    def joined(cells: Iterator[Value]) -> Value:
        table = op("Stack", *cells, axis=1)
        return op("SequenceUnpad", table, spread(len(items)))

    return op("SequenceFilter", joined(as_value(x) for _, x in items), joined(as_value(rows) for rows, _ in items))


def collected(container: Any, may_stop: bool = False) -> Any:
    """`list(container)`. With `may_stop`, what takes it may not come to each item."""
    if is_list(container):
        return container
    if isinstance(container, Generator) and container.is_over_list:
        container.use_up()
        if kind_of(container.source) is Spelling:
            return Letters(container.source.value, container.turn)
        if has_matches(found := container.source):
            return _over_list(found, lambda x, body: container.turn(found.detail(x.value), body), may_stop)
        if isinstance(inner := container.source, Generator) and has_matches(inner.source):
            inner.use_up()
            joined = Generator(inner.source, lambda x, body: inner.turn(x, lambda y: container.turn(y, body)))
            return collected(joined, may_stop)
        return _over_list(collected(container.source, may_stop), container.turn, may_stop)
    state, items = flow.current(), []
    before = state.alive

    def add(item: Any) -> None:
        items.append((state.alive, narrowed(item)))

    each(container, add)
    reached = [(True if rows is before else within(state.alive, rows), x) for rows, x in items]
    if all(rows is True for rows, _ in reached):
        return effects.owned([x for _, x in reached])
    if state.anchor.ragged:
        raise unknown("a list inside a comprehension over a record's list")
    return Scalar(list, ragged(reached))


def for_items(x: Any) -> Any:
    """Inside a comprehension over a list, a record's value with a cell for each item."""
    anchor = flow.current().anchor
    if not anchor.ragged:
        return x
    if type(x) is tuple:
        return tuple(map(for_items, x))
    if isinstance(x, Value):
        return x if x.ragged else op("SequenceExpandAs", x, anchor)
    if isinstance(x, Either):
        return Either([(for_items(rows), for_items(case)) for rows, case in x.cases])
    if is_list(x) or has_matches(x):
        raise unknown("a list inside a comprehension over a record's list")
    return Scalar(x.kind, for_items(x.value), x.detail) if isinstance(x, Scalar) and not x.value.ragged else x


def _any_item(rows: Rows, anchor: Value) -> Value:
    if not isinstance(rows, Value):
        return op("SequenceLength", anchor) > 0
    return op("SequenceLength", op("SequenceFilter", rows, rows)) > 0


def _over_list(words: Scalar, turn: Callable[[Any, Body], object], may_stop: bool) -> Scalar:
    if (outer := flow.current()).anchor.ragged:
        raise unknown("a comprehension inside one over a record's list")
    inner = Flow(words.value)
    raised: list[tuple[Rows, type[BaseException], str]] = []
    kept: list[tuple[Rows, Any]] = []

    def take(rows: Rows, kind: type[BaseException], message: str) -> None:
        raised.append((rows, kind, message))
        inner.exits += 1

    inner.depth = outer.depth
    inner.catchers = [Catcher((BaseException,), take)] if outer.catchers else []
    with flow.flowing(inner):
        try:
            turn(of(words.value), lambda item: kept.append((inner.alive, narrowed(item))))
        except DeadEndError:
            kept.clear()
        if len(kept) != 1:
            raise unknown("a comprehension over a record's list that gives no item, or has a second `for`,")
        ((rows, item),) = kept
        _one_kind([item])
        result = as_value(item) if rows is True else op("SequenceFilter", as_value(item), rows)
    for rows, message in inner.refused:
        flow.refuses(_any_item(rows, words.value), message)
    # Which item raises first, if any is come to, is not known. It matters only if they go to different places.
    places = {id(next((x for x in reversed(outer.catchers) if issubclass(k, x.kinds)), None)) for _, k, _ in raised}
    for rows, kind, message in raised:
        if may_stop or len(places) > 1:
            flow.refuses(_any_item(rows, words.value), message)
        else:
            flow.raises(_any_item(rows, words.value), kind, message)
    return Scalar(list, result)
