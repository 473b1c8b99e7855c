"""Constants with a value for each record, and the uses of `len(x)` that only ask for such a constant."""

import ast
import contextlib
import functools
import linecache
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from types import FrameType
from typing import Any

import numpy as np

from tensord._graph import Table, Value, op
from tensord._graph.nodes import Constant
from tensord._graph.value import Step
from tensord._trace.cells import constants, for_each
from tensord._trace.open_columns import placeholders
from tensord._trace.refusals import across_rows, unknown
from tensord._trace.stand_in import HookableError, Opaque, RowCount, StandIn, stand_in

# Python makes a plain int of what `len` gives. No array can be this long, so a use that is not followed fails.
ANY_LENGTH = 2**62 + 0x5EC0DE
_MAKERS = ("zeros", "ones", "empty", "full")
_MEASURED: ContextVar[list[StandIn]] = ContextVar("measured")


def repeated(table: Table, constant: Any) -> Value:
    """The constant for each of the table's records."""
    skipped = placeholders(table)
    position = next((i for i in range(table.width) if i not in skipped), None)
    column = Table.of(table.graph.inputs[0]).column(0) if position is None else table.column(position)
    return for_each(op("SequenceLength", column) if column.ragged else column, constants([constant])[0])


def is_all_gaps(column: Value) -> bool:
    """Whether `repeated` made it of a gap."""
    step = column.origin
    sides = list(step.inputs.values())[1:] if isinstance(step, Step) and step.op == "Where" else []
    return bool(sides) and all(isinstance(side, Constant) and np.all(side.data != side.data) for side in sides)


def constant_columns(table: Table, example: Any) -> Table:
    """Of an example whose rows are all alike."""
    if hasattr(example, "iloc"):
        row = [example.iloc[0]] if example.ndim == 1 else [column.iloc[0] for _, column in example.items()]
    else:
        row = list(np.ravel(example[0]))
    return Table.join([table.select([]), *(Table.of(repeated(table, cell)) for cell in row)])


def _harmless_operands(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Compare) and [getattr(x, "value", None) for x in node.comparators] == [0]:
        return [node.left]  # a batch is never empty
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in (*_MAKERS, "reshape"):
        shapes = [*node.args[:1], *(keyword.value for keyword in node.keywords if keyword.arg == "shape")]
        return [size for shape in shapes for size in getattr(shape, "elts", [shape])]
    return []


@functools.lru_cache(maxsize=8)
def _harmless_lines(source: str) -> set[int]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:
        return set()
    harmless = {operand for node in nodes for operand in _harmless_operands(node)}
    for function in (node for node in nodes if isinstance(node, ast.FunctionDef)):
        inner = list(ast.walk(function))
        read = {x.id for x in inner if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Load) and x not in harmless}
        for node in inner:  # n = len(x), where n has only such uses
            if isinstance(node, ast.Assign) and all(isinstance(x, ast.Name) and x.id not in read for x in node.targets):
                harmless.add(node.value)
    calls = {node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "len"}
    return {call.lineno for call in calls & harmless} - {call.lineno for call in calls - harmless}


def length_of(x: StandIn, caller: FrameType) -> int:
    source = "".join(linecache.getlines(caller.f_code.co_filename, caller.f_globals))
    if caller.f_lineno not in _harmless_lines(source):
        raise HookableError(across_rows("len()").reason)
    _MEASURED.get()[:] = [x]
    return ANY_LENGTH


def _making(original: Callable[..., Any], measured: list[StandIn]) -> Callable[..., Any]:
    def make(shape: Any, *args: Any, **kwargs: Any) -> Any:
        first, *rest = shape if type(shape) in (tuple, list) and shape else [shape]
        if type(first) is not RowCount and (type(first) is not int or first != ANY_LENGTH):
            return original(shape, *args, **kwargs)
        if len(rest) > 1 or any(isinstance(given, Opaque) for given in (*rest, *args, *kwargs.values())):
            raise unknown("an array of anything but constants, in one or two dimensions,")
        like = first.owner if type(first) is RowCount else measured[0]
        out = original((len(like.example), *rest), *args, **kwargs)
        if original.__name__ == "empty":
            out.fill(0)
        return stand_in(out, constant_columns(like.table, out))

    return make


@contextlib.contextmanager
def making_constants() -> Iterator[None]:
    """`numpy.zeros(len(x))` and its like give stand-ins meanwhile."""
    measured = _MEASURED.get([])  # a trace inside another shares its list
    with contextlib.ExitStack() as undo:
        undo.callback(_MEASURED.reset, _MEASURED.set(measured))
        for name in _MAKERS:
            undo.callback(setattr, np, name, getattr(np, name))
            setattr(np, name, functools.wraps(getattr(np, name))(_making(getattr(np, name), measured)))
        yield


class Measurable(StandIn):
    def __len__(self) -> int:
        return length_of(self, sys._getframe(1))
