"""Which rows the line that is being read runs for, and in which of them Python would raise.

Every step is computed for every row, also for those that take another branch or have a gap. So no step may refuse a
row: never call `require`, and give a partial operator (Cast, integer Div, a parser) a harmless operand or a default
where it would fail. Then say so with `raises` or `refuses`. What is computed for such a row is never read.
"""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from tensord._graph import Value
from tensord._trace.per_value.rows import Rows, both, others


class DeadEndError(Exception):
    """No row goes on from here. The nearest branch ends, and the others go on."""


@dataclass
class Catcher:
    """A `try` that is open. `take` is told of the rows that raise one of its kinds."""

    kinds: tuple[type[BaseException], ...]
    take: Callable[[Rows, type[BaseException], str], object]


@dataclass
class Flow:
    anchor: Value
    """Any Value with a cell for each row, from which a constant gets its shape."""
    alive: Rows = True
    catchers: list[Catcher] = field(default_factory=list)
    refused: list[tuple[Rows, str]] = field(default_factory=list)
    exits: int = 0
    """How many sets of rows have left by `return`, `break`, `continue` or an exception, and are yet to come back."""
    owned: dict[int, tuple[Any, Rows]] = field(default_factory=dict)
    """The lists, dicts and iterators that the function has made, by id, each with the rows that it was made for."""
    depth: int = 0
    """Of calls."""


_FLOW: ContextVar[Flow] = ContextVar("flow")


def current() -> Flow:
    return _FLOW.get()


@contextlib.contextmanager
def flowing(flow: Flow) -> Iterator[Flow]:
    token = _FLOW.set(flow)
    try:
        yield flow
    finally:
        _FLOW.reset(token)


def refuses(where: Rows, message: str) -> None:
    """Python has a result in these rows, and the pipeline cannot give it. No `except` takes them."""
    flow = current()
    rows = both(flow.alive, where)
    if rows is not False:
        flow.refused.append((rows, message))
        if rows is flow.alive:
            raise DeadEndError


def raises(where: Rows, kind: type[BaseException], message: str) -> None:
    """Python raises `kind` in these rows, if they are on this branch. An `except` takes them, or they are refused.

    With `where=True` it does not return. The message is the record's refusal, and holds no value.
    """
    flow = current()
    catcher = next((x for x in reversed(flow.catchers) if issubclass(kind, x.kinds)), None)
    if catcher is None:
        refuses(where, message)
    elif (rows := both(flow.alive, where)) is not False:
        catcher.take(rows, kind, message)
        if rows is flow.alive:
            raise DeadEndError
        flow.alive = both(flow.alive, others(where))
