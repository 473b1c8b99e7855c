"""Sends rows down different paths, and joins them again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any, NamedTuple, NoReturn

from tensord._trace.per_value import flow
from tensord._trace.per_value.flow import DeadEndError
from tensord._trace.per_value.rows import Rows, both, others, union, within
from tensord._trace.per_value.scalars import Either, first_of, narrowed

UNBOUND = object()
"""A variable in the rows that have not set it."""
CARRIED = object()
"""A variable that holds what some turn of a loop over a record's list left in it, which is not known."""


@dataclass
class Scope:
    variables: dict[str, Any] = field(default_factory=dict)


class _Path(NamedTuple):
    rows: Rows
    """Tells it from the other paths, among the rows that set out."""
    alive: Rows
    variables: dict[str, Any]
    value: Any


class Junction:
    """Where the rows that are alive now will meet again, each path with its value and its variables."""

    def __init__(self, scope: Scope | None = None) -> None:
        self.scope, self._flow = scope, flow.current()
        self._before, self._other_exits = self._flow.alive, self._flow.exits
        self._paths: list[_Path] = []
        self._exits = 0

    def _arrive(self, rows: Rows, alive: Rows, value: Any) -> None:
        self._paths.append(_Path(rows, alive, dict(self.scope.variables) if self.scope else {}, value))

    def send(self, rows: Rows, value: Any = None) -> None:
        """These rows jump here."""
        self._arrive(rows, rows, value)
        self._exits += 1
        self._flow.exits += 1

    def leave(self, value: Any = None) -> NoReturn:
        """All rows of this branch jump here."""
        self.send(self._flow.alive, value)
        raise DeadEndError

    def run(self, body: Callable[[], Any], rows: Rows | None = None) -> None:
        """The rows that come to the end of `body` arrive with its value."""
        try:
            value = body()
        except DeadEndError:
            return
        self._arrive(self._flow.alive if rows is None else rows, self._flow.alive, value)

    def gather(self) -> Any:
        """Goes on with the rows that have arrived."""
        return self._join(are_all=False)

    def close(self) -> Any:
        """The same, where every row that set out has arrived, has been refused or has jumped past it."""
        return self._join(are_all=self._flow.exits - self._exits == self._other_exits)

    def _join(self, are_all: bool) -> Any:
        self._flow.exits -= self._exits
        if not self._paths:
            raise DeadEndError
        if are_all:
            self._flow.alive = self._before
        elif len(self._paths) == 1:
            self._flow.alive = self._paths[0].alive
        else:
            self._flow.alive = both(self._before, reduce(union, (path.alive for path in self._paths)))
        if self.scope:
            names = dict.fromkeys(name for path in self._paths for name in path.variables)
            self.scope.variables = {
                name: first_of((path.rows, path.variables.get(name, UNBOUND)) for path in self._paths) for name in names
            }
        return first_of((path.rows, path.value) for path in self._paths)


def fork(arms: Sequence[tuple[Rows, Callable[[], Any]]], scope: Scope | None = None) -> Any:
    """Runs each arm for its rows. They do not overlap, and hold every row that is alive."""
    state = flow.current()
    junction, before, variables = Junction(scope), state.alive, scope.variables if scope else {}
    for rows, arm in arms:
        state.alive = both(before, rows)
        if scope:
            scope.variables = dict(variables)
        if state.alive is not False:
            junction.run(arm, rows)
    return junction.close()


def branch(rows: Rows, then: Callable[[], Any], otherwise: Callable[[], Any], scope: Scope | None = None) -> Any:
    rows = within(flow.current().alive, rows)
    if isinstance(rows, bool):
        return then() if rows else otherwise()
    return fork([(rows, then), (others(rows), otherwise)], scope)


def by_case(compute: Callable[..., Any], *operands: Any, scope: Scope | None = None) -> Any:
    """Calls `compute` for each way in which the operands' types can meet. None that it is given is an Either."""
    operands = tuple(map(narrowed, operands))
    for i, x in enumerate(operands):
        if isinstance(x, Either):
            rest = partial(by_case, compute, *operands[:i], scope=scope)
            return fork([(rows, partial(rest, case, *operands[i + 1 :])) for rows, case in x.cases], scope)
    return compute(*operands)
