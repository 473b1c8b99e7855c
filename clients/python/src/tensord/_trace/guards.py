"""Tests of a batch that only spare work, as in `if x.isna().any(): x = x.fillna(0)`. Their body may always run."""

import ast
import functools
import linecache
import re
from types import FrameType

from tensord._trace.reports import only_reports

_ANY = re.compile(r"(?P<flags>.+?)(?:\.(?:any|sum)\(\))+(?: (?:>|!=) 0)?")
_GAPS = re.compile(r"(?P<column>.+)\.is(?:na|null)\(\)")
_TESTS = (ast.IfExp, ast.BoolOp, ast.NamedExpr, ast.comprehension, ast.Lambda)


def _fills(node: ast.expr, column: str | None) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) == f"{column}.fillna"


def _changes_only(statement: ast.stmt, flags: str) -> bool:
    """Whether it leaves alone the rows that have no flag set."""
    column = found["column"] if (found := _GAPS.fullmatch(flags)) else None
    if isinstance(statement, ast.Expr):
        return _fills(statement.value, column)
    if not isinstance(statement, ast.Assign) or len(statement.targets) > 1:
        return False
    [target] = statement.targets
    if ast.unparse(target) == column:
        return _fills(statement.value, column)
    if not isinstance(target, ast.Subscript):
        return False
    rows = target.slice.elts[0] if isinstance(target.slice, ast.Tuple) else target.slice
    return flags in (ast.unparse(rows), f"({ast.unparse(rows)})")


def _is_guard(node: ast.If) -> bool:
    """One change at most, since the flags might be others after it."""
    found = _ANY.fullmatch(ast.unparse(node.test))
    if not found or node.orelse or any(isinstance(x, _TESTS) for x in ast.walk(node)):
        return False
    changes = [statement for statement in node.body if not only_reports(statement)]
    is_plain = not isinstance(node.test.left if isinstance(node.test, ast.Compare) else node.test, ast.UnaryOp)
    return is_plain and len(changes) <= 1 and all(_changes_only(x, found["flags"]) for x in changes)


@functools.lru_cache(maxsize=8)
def _guard_lines(source: str) -> set[int]:
    try:
        guards = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.If) and _is_guard(node)]
    except SyntaxError:
        return set()
    return {line for node in guards for line in range(node.lineno, (node.test.end_lineno or node.lineno) + 1)}


def is_at_guard(frame: FrameType) -> bool:
    return frame.f_lineno in _guard_lines("".join(linecache.getlines(frame.f_code.co_filename, frame.f_globals)))
