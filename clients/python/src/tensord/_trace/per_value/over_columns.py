"""Comprehensions and loops that make lists of columns, in a function that Python itself runs.

A column refuses to be iterated. The functions that were running are then given the code of `hooks`, whose
loops call this module, and the trace starts again.
"""

import ast
import contextlib
import gc
import traceback
from collections.abc import Callable
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple, TypeVar

from tensord._trace.per_value import columns, flow, hooks, real_operands, sources  # noqa: F401
from tensord._trace.per_value.applying import of_any_shape
from tensord._trace.per_value.branching import UNBOUND, by_case
from tensord._trace.per_value.dicts import lists_of
from tensord._trace.per_value.dispatch import call
from tensord._trace.per_value.expressions import Names, names_set_in
from tensord._trace.per_value.positions import Cellwise, RowNumber, Uses, first, item_of
from tensord._trace.per_value.records import Row, Unread, row_of
from tensord._trace.per_value.scalars import Traced, narrowed
from tensord._trace.refusals import across_rows, is_users, unknown
from tensord._trace.reports import only_reports
from tensord._trace.row_labels import RowLabels
from tensord._trace.stand_in import HookableError, RowCount, RowLoopError, StandIn
from tensord._trace.tuples import TupleList
from tensord.errors import ExportError

_Result = TypeVar("_Result")


class _Rows(NamedTuple):
    item: Callable[[], Any]
    """One record's."""
    like: StandIn
    is_zip: bool = False


def _rows(x: Any) -> _Rows | None:
    if isinstance(x, RowLabels):
        return _Rows(RowNumber, x.owner)
    if not isinstance(x, StandIn) or hasattr(x.example, "columns"):
        return x if type(x) is _Rows else None
    return _Rows(lambda: item_of(x), x)


def counted(length: Any, x: Any) -> Any:
    """`len(x)`, for a variable or for `range`."""
    return RowCount(x) if length is len and isinstance(x, StandIn) else length(x)


def zipped(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """`zip`, `enumerate` or `range`."""
    if function is range and type(args[-1]) is RowCount and args[:-1] in ((), (0,)):
        return _Rows(RowNumber, args[-1].owner)
    if function is enumerate and len(args) == 1 and not kwargs and (items := _rows(args[0])):
        return _Rows(lambda: (RowNumber(), items.item()), items.like)
    found = [rows for rows in map(_rows, args) if rows] if function is zip else []
    if not found:
        return function(*args, **kwargs)
    if len(found) < len(args):
        raise across_rows("zip of a column with a constant")
    return _Rows(lambda: tuple(rows.item() for rows in found), found[0].like, is_zip=True)


def as_list(to_list: Any, x: Any) -> Any:
    """`list(x)`."""
    is_column = to_list is list and isinstance(x, StandIn) and type(x.example) is columns.SERIES
    return x.tolist() if is_column else to_list(x)


def rows_of(frame: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    """`iterrows` or `itertuples`. The index is there, and can only pick cells."""
    if not isinstance(frame, StandIn):
        return getattr(frame, name)(*args, **kwargs)
    if name == "iterrows":
        return _Rows(lambda: (RowNumber(), row_of(frame)), frame)

    def item(index: bool = True, name: str | None = "Pandas") -> Row:
        cells = {label: Unread(lambda label=label: frame[label], first) for label in frame.columns}  # type: ignore[misc,index]
        return Row({"Index": Traced(None), **cells} if index else dict(cells), kind=tuple)

    return _Rows(lambda: item(*args, **kwargs), frame)


def listed(key: tuple[str, int], own_way: FunctionType, items: Any) -> Any:
    if (rows := _rows(items)) is None:
        return own_way(items)
    node = hooks.AS_WRITTEN[key]
    if len(node.generators) > 1 or node.generators[0].ifs:
        raise across_rows("a comprehension over a column that drops or adds items")

    def compute() -> Any:
        results: list[Any] = []
        Cellwise(Names((), own_way)).turn(node.generators, node.elt, rows.item(), results.append)
        return (results[0],)

    if isinstance(node.elt, ast.Tuple) or (
        rows.is_zip and ast.unparse(node.elt) == ast.unparse(node.generators[0].target)
    ):
        return TupleList(of_any_shape(lambda: compute()[0], rows.like, None))
    return lists_of(compute, rows.like)[0]


def are_rows(items: Any) -> bool:
    return _rows(items) is not None


class _Appending(Cellwise):
    """One turn of a loop. Each list's name holds the one item that the turn appends to it."""

    lists: list[str]

    def _on_expr(self, node: ast.Expr) -> None:
        if (name := hooks.appended_to(node)) not in self.lists:
            super()._on_expr(node)
        elif narrowed(self.names.variables.get(name, UNBOUND)) is not UNBOUND:
            raise across_rows("a loop that appends twice for one row")
        else:
            self.names.variables[name] = self.visit(node.value.args[0])  # type: ignore[attr-defined]

    def _on_break(self, node: ast.Break) -> None:
        if len(self._loops) == 1:
            raise across_rows("`break` in a loop over rows")
        super()._on_break(node)

    def items(self, loop: ast.For, item: Any) -> tuple[Any, ...]:
        def present(x: Any) -> Any:
            flow.refuses(x is UNBOUND, "the function's loop appends nothing for this row")
            return x

        def once(turn: Callable[[], None]) -> None:
            self.assign(loop.target, item)
            turn()

        self._loops = []
        self._loop(loop, once)
        items = [by_case(present, self.names.variables.get(name, UNBOUND)) for name in self.lists]
        return *items, *map(self.cell, self.uses.written.values())


def appended(key: tuple[str, int], variables: FunctionType, items: Any, lists: list[str], others: int) -> list[Any]:
    """The lists that a loop fills, then something of no use for each other variable that it sets."""
    loop, rows, uses = hooks.AS_WRITTEN[key], _rows(items), Uses()
    assert rows

    def compute() -> Any:
        reader = _Appending(Names({*lists, *names_set_in([loop.target, *loop.body])}, variables), uses)
        reader.lists = lists
        if not (items := reader.items(loop, rows.item())):
            raise unknown("a loop over rows that neither appends to a new list nor writes df.loc[i, name]")
        return items

    results = lists_of(compute, rows.like)
    uses.check_apart()
    for place, cells in zip(uses.written.values(), results[len(lists) :], strict=True):
        place.take(cells)
    return [*results[: len(lists)], *[Traced(None)] * others]


def mapped(to_list: Any, map_function: Any, function: Any, /, *args: Any) -> Any:
    """`list(map(function, *args))`."""
    if to_list is not list or map_function is not map or not any(map(_rows, args)):
        return to_list(map_function(function, *args))
    rows = zipped(zip, *args)
    return lists_of(lambda: (call(function, *rows.item()),), rows.like)[0]


def _hook(code: CodeType, names: dict[str, Any], undo: contextlib.ExitStack) -> None:
    node = sources.definition_of(code, names, hooks.with_hooks)
    if node is not None:
        hooked = sources.compiled(hooks.with_hooks(node), code).replace(co_name=code.co_name)
        named = names.get(code.co_name)
        for function in [named] if getattr(named, "__code__", None) is code else gc.get_referrers(code):
            if isinstance(function, FunctionType) and function.__code__ is code:
                undo.callback(setattr, function, "__code__", code)
                function.__code__ = hooked


def _users_frames(error: BaseException | None) -> list[FrameType]:
    return [frame for frame, _ in traceback.walk_tb(error.__traceback__ if error else None) if is_users(frame)]


def _has_reports(frame: FrameType) -> bool:
    node = sources.definition_of(frame.f_code, frame.f_globals, hooks.with_hooks)
    return node is not None and any(map(only_reports, ast.walk(node)))


def with_comprehensions(trace: Callable[[], _Result]) -> _Result:
    """Tries again as long as a loop over rows, or a `print`, leads to a function that has no hooks yet."""
    tried: set[tuple[str, int]] = set()
    with contextlib.ExitStack() as undo:
        while True:
            try:
                return trace()
            except ExportError as error:
                cause: BaseException | None = error
                while cause and not isinstance(cause, HookableError):
                    cause = cause.__cause__
                frames = _users_frames(cause) or list(filter(_has_reports, _users_frames(error.__cause__)))
                places = {(frame.f_code.co_filename, frame.f_code.co_firstlineno): frame for frame in frames}
                if not places.keys() - tried:
                    is_loop = bool(frames) and isinstance(cause, RowLoopError)
                    if is_loop and not sources.text_of(code := frames[-1].f_code, names := frames[-1].f_globals):
                        raise ExportError(f"{error.reason}\n{sources.why_not(code, names)}", error.steps) from None
                    raise
                for frame in frames:
                    if (frame.f_code.co_filename, frame.f_code.co_firstlineno) not in tried:
                        _hook(frame.f_code, frame.f_globals, undo)
                tried |= places.keys()
