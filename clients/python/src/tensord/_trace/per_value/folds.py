"""A `for` over a record's words or characters. All turns are computed at once, so none may read what another left.

A turn starts with 0 or "" in each variable that the loop only adds to, and the turns' shares are then added up.
"""

import ast
import functools
import operator
from collections.abc import Callable
from typing import Any

from tensord._graph import Value, op
from tensord._trace.per_value import flow
from tensord._trace.per_value.branching import CARRIED
from tensord._trace.per_value.dispatch import attribute, call, cannot
from tensord._trace.per_value.hooks import appended_to, is_new_list, mentions
from tensord._trace.per_value.items import Body, Generator, as_value, collected
from tensord._trace.per_value.rows import Rows, union
from tensord._trace.per_value.scalars import KINDS, Scalar, cases_of, either, first_of, is_plain, kind_of, narrowed, of

STOPS, RETURNS, RESULT = "<stops>", "<returns>", "<result>"
"""The variables in which a turn notes a `break` or a `return`."""


def _added_to(node: ast.AST) -> list[str]:
    """The mentions of `x` in `x += ...` or `x = x + ...`."""
    if isinstance(node, ast.AugAssign) and isinstance(node.op, (ast.Add, ast.Sub)):
        return [getattr(node.target, "id", "")]
    if not isinstance(node, ast.Assign) or len(node.targets) > 1:
        return []
    left, name = node.value, getattr(node.targets[0], "id", "")
    while isinstance(left, ast.BinOp) and isinstance(left.op, (ast.Add, ast.Sub)):
        left = left.left
    return [name, name] if getattr(left, "id", None) == name else []


def adds_once(loop: ast.For, name: str) -> bool:
    """Whether a turn adds one term at most, so that floats are added in Python's order."""
    inside = [x for node in loop.body for x in ast.walk(node)]
    terms = [x for x in inside if name in _added_to(x)]
    is_single = len(terms) == 1 and not any(isinstance(x, (ast.For, ast.While)) for x in inside)
    return is_single and (isinstance(terms[0], ast.AugAssign) or isinstance(terms[0].value.left, ast.Name))  # type: ignore[attr-defined]


def gatherers(loop: ast.For, before: list[ast.stmt], variables: dict[str, Any]) -> tuple[dict[str, Any], set[str]]:
    """A turn's start for each variable that the loop only adds to; and the new lists that it only appends to."""
    inside = [x for node in loop.body for x in ast.walk(node)]
    if any(isinstance(x, (ast.Subscript, ast.Attribute)) and not isinstance(x.ctx, ast.Load) for x in inside):
        raise cannot("assigning to an item in a loop over a record's words or characters")
    named = mentions([ast.Expr(loop.target), *loop.body])
    added, appended = [name for x in inside for name in _added_to(x)], list(map(appended_to, inside))
    kinds = {name: kind_of(narrowed(variables.get(name))) for name in added if added.count(name) == named.count(name)}
    lists = {name for name in appended if name and appended.count(name) == mentions([loop]).count(name)}
    sums = {name: kind() for name, kind in kinds.items() if kind in (int, float, str)}
    return sums, {name for name in lists if is_new_list(name, before)}


def _is_cell(x: Any) -> bool:
    return x.kind in KINDS.values() if isinstance(x, Scalar) else is_plain(x) and type(x) in KINDS.values()


class Turns:
    """The variables at the end of each turn, up to the first that leaves the loop."""

    def __init__(self, items: Scalar, turn: Callable[[Any], dict[str, Any]], may_stop: bool) -> None:
        def run(item: Any, body: Body) -> None:
            self._variables = {name: narrowed(x) for name, x in turn(item).items()}
            self._flow = flow.current()
            body(True)

        collected(Generator(items, run), may_stop)
        self._end: Value | None = None
        self.has_stopped: Rows = False
        if self._variables[STOPS] is not False:
            stops = self._cells(self._variables[STOPS]).cast("int64")
            self.has_stopped = op("SequencePool", stops, mode="sum") > 0
            first = op("SequencePool", stops, mode="argmax")
            self._end = op("Where", self.has_stopped, first + 1, op("SequenceLength", stops))

    def _cells(self, x: Any, rows: Rows = True) -> Value:
        with flow.flowing(self._flow):
            cells = as_value(x)
        cells = cells if self._end is None else op("SequenceSlice", cells, end=self._end)
        return cells if rows is True else op("SequenceFilter", cells, self._cells(rows))

    def _set_in(self, name: str) -> list[tuple[Rows, Any]]:
        return [(rows, x) for rows, x in cases_of(self._variables[name]) if x is not CARRIED]

    def appended(self, name: str, empty: Any) -> Any:
        cases = self._set_in(name)
        if len(cases) > 1 or not all(_is_cell(x) for _, x in cases):
            raise cannot("a list whose length differs by record, unless its items are all str, int, float or bool,")
        return Scalar(list, self._cells(cases[0][1], cases[0][0])) if cases else empty

    def _added_floats(self, share: Any, start: Any) -> Any:
        [(rows, terms)] = [(rows, x) for rows, x in cases_of(share) if kind_of(x) is float]
        cells = self._cells(terms, rows)
        return either(op("SequenceLength", cells) > 0, of(op("SequencePool", cells, mode="sum") + 0.0), start)

    def added(self, name: str, start: Any, *, is_once: bool) -> Any:
        share = self._variables[name]
        kinds = [kind_of(x) for _, x in cases_of(share) if type(x) is not int or x != 0]
        if kinds == [float] and is_once and repr(start) in ("0", "0.0"):
            return self._added_floats(share, start)
        if kind_of(share) is not kind_of(start) or kind_of(share) is float:
            raise cannot("a loop that adds up anything but integers, texts, or one float a turn from 0 (use sum)")
        shares = Scalar(list, self._cells(share))
        total = call(attribute("", "join"), shares) if kind_of(share) is str else call(sum, shares)
        return call(operator.add, start, total)

    def last(self, name: str, otherwise: Any) -> Any:
        """What the last turn to set the variable left in it."""
        cases = self._set_in(name)
        if not cases or not all(x is None or _is_cell(x) for _, x in cases):
            return CARRIED if cases else otherwise
        is_set = functools.reduce(union, (rows for rows, _ in cases))

        def at_last(x: Any) -> Value:
            return op("SequencePool", self._cells(x, is_set), mode="last")

        found = first_of((at_last(rows), of(at_last(x)) if isinstance(x, Scalar) else x) for rows, x in cases)
        return either(op("SequenceLength", self._cells(True, is_set)) > 0, found, otherwise)
