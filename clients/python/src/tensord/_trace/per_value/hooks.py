"""Rewrites a function so that its list comprehensions ask `over_columns` first, since a column cannot be iterated."""

import ast
import copy
from typing import Any

from tensord._trace.per_value.sources import Definition

_MODULE = "__import__('sys').modules['tensord._trace.per_value.over_columns']"
ROWS = "<rows>"


def _filled(template: str, place: ast.AST, **parts: ast.expr) -> ast.expr:
    tree = ast.parse(template, mode="eval").body
    for node in ast.walk(tree):
        ast.copy_location(node, place)

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return parts.get(node.id, node)

    return Filler().visit(tree)  # type: ignore[no-any-return]


def _is_call_of(node: ast.AST, name: str, count: int) -> bool:
    if not isinstance(node, ast.Call) or node.keywords or any(isinstance(x, ast.Starred) for x in node.args):
        return False
    return isinstance(node.func, ast.Name) and node.func.id == name and count in (0, len(node.args))


def _is_simple(node: ast.ListComp | ast.GeneratorExp) -> bool:
    """Whether it means the same inside a lambda."""
    return not any(
        isinstance(x, (ast.NamedExpr, ast.Await)) or getattr(x, "id", "") == "super" or getattr(x, "is_async", 0)
        for x in ast.walk(node)
    )


def _rows(node: Any) -> ast.expr:
    """`zip`, `iterrows` and `itertuples` would start to iterate before the comprehension does."""
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "zip":
        return ast.copy_location(
            ast.Call(_filled(f"{_MODULE}.zipped", node), [node.func, *node.args], node.keywords), node
        )
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("iterrows", "itertuples"):
        name = ast.copy_location(ast.Constant(node.func.attr), node)  # type: ignore[attr-defined]
        args = [node.func.value, name, *node.args]  # type: ignore[attr-defined]
        return ast.copy_location(ast.Call(_filled(f"{_MODULE}.rows_of", node), args, node.keywords), node)
    return node  # type: ignore[no-any-return]


class _Rewriter(ast.NodeTransformer):
    def _hooked(self, node: ast.ListComp | ast.GeneratorExp) -> ast.expr:
        """The lambda is Python's own way, and gives the interpreter the variables."""
        source = ast.dump(node)
        COMPREHENSIONS.setdefault((source, node.lineno), copy.deepcopy(node))
        self.generic_visit(node)
        first = node.generators[0]
        rows, first.iter = _rows(first.iter), ast.copy_location(ast.Name(ROWS, ast.Load()), node)
        listed = ast.copy_location(ast.ListComp(node.elt, node.generators), node)
        own_way: Any = _filled("lambda rows: LISTED", node, LISTED=listed)
        own_way.args.args[0].arg = ROWS
        return _filled(f"{_MODULE}.listed({(source, node.lineno)!r}, OWN, ROWS)", node, OWN=own_way, ROWS=rows)

    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        return self._hooked(node) if _is_simple(node) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        inner: Any = node.args[0] if _is_call_of(node, "list", 1) else None
        if isinstance(inner, ast.GeneratorExp) and _is_simple(inner):
            return self._hooked(inner)
        self.generic_visit(node)
        if inner is not None and _is_call_of(inner, "map", 0):
            hook = _filled(f"{_MODULE}.mapped", node)
            return ast.copy_location(ast.Call(hook, [node.func, inner.func, *inner.args], []), node)
        return node


COMPREHENSIONS: dict[tuple[str, int], ast.ListComp | ast.GeneratorExp] = {}
"""Each as it was written, under the key that its hook is called with."""


def with_hooks(node: Definition) -> Definition:
    return _Rewriter().visit(copy.deepcopy(node))  # type: ignore[no-any-return]
