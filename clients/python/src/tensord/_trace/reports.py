"""Statements that only print or log, which a trace may leave out."""

import ast
import inspect
import re
from typing import Any

_REPORTERS = re.compile(r"print|display|\w+\.info|warnings\.warn|(?:log|logger|logging)\.(?:debug|warning)")
_LIBRARIES = ("builtins", "IPython", "logging", "loguru", "pandas", "structlog", "tensord", "warnings")
_READERS = re.compile(
    "abs|all|any|dict|float|format|int|len|list|max|min|repr|round|set|sorted|str|sum|tuple|type|zip|"
    "items|join|keys|lower|upper|values|now|perf_counter|time|"
    "astype|corr|count|describe|duplicated|groupby|head|info|is(?:inf|nan?|null)|mean|median|memory_usage|not(?:na|null)|"
    "nunique|quantile|sample|select_dtypes|shape|size|skew|sort_(?:index|values)|std|tail|to_?list|to_(?:dict|string)|"
    "unique|value_counts|var"
)
_WRITING_OPTIONS = (None, "buf", "file", "inplace", "out")  # None is **options


def _may_change(node: ast.AST) -> bool:
    if isinstance(node, ast.keyword):
        return node.arg in _WRITING_OPTIONS and ast.unparse(node.value) not in ("sys.stdout", "sys.stderr")
    if isinstance(node, ast.Call):
        return not _READERS.fullmatch(getattr(node.func, "attr", None) or getattr(node.func, "id", ""))
    return isinstance(node, ast.NamedExpr)


def only_reports(node: ast.AST) -> bool:
    """Whether it reads as such a statement, with arguments that plainly change nothing."""
    call = node.value if isinstance(node, ast.Expr) else None
    if not isinstance(call, ast.Call) or not _REPORTERS.fullmatch(ast.unparse(call.func)):
        return False
    return not any(_may_change(x) for x in ast.walk(call) if x is not call)


def is_reporter(x: Any) -> bool:
    """Whether this `display`, or this owner of `info`, is a library's. The user's own may do anything."""
    module = x.__name__ if inspect.ismodule(x) else (x if inspect.isroutine(x) else type(x)).__module__
    return (module or "").partition(".")[0] in _LIBRARIES
