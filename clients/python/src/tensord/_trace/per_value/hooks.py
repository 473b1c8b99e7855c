"""Rewrites a function so that its loops that make lists ask `over_columns` first, since a column cannot be iterated."""

import ast
import copy
from typing import Any

from tensord._trace.per_value.expressions import names_set_in
from tensord._trace.per_value.sources import Definition
from tensord._trace.reports import only_reports

_MODULE = "__import__('sys').modules['tensord._trace.per_value.over_columns']"
_OPERANDS = f"{_MODULE}.real_operands"
_REPORTS = "__import__('sys').modules['tensord._trace.reports']"
ROWS = "<rows>"
OF_COLUMNS = ("reduce", "float32", "float64", "int8", "int16", "int32", "int64")
"""NumPy's calls that cannot be overridden or swapped."""
AS_WRITTEN: dict[tuple[str, int], Any] = {}
"""Each loop and comprehension, under the key that its hook is called with."""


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
    """`zip`, `range`, `iterrows` and their like would ask for the rows before the comprehension does."""
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tqdm" and node.args:
        return _rows(node.args[0])
    if isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in ("zip", "enumerate", "range"):
        args: list[Any] = list(node.args)
        if name == "enumerate" and args:
            args[0] = _rows(args[0])
        if name == "range" and args and _is_call_of(args[-1], "len", 1):
            args[-1] = _filled(f"{_MODULE}.counted(len, X)", node, X=args[-1].args[0])
        return ast.copy_location(ast.Call(_filled(f"{_MODULE}.zipped", node), [node.func, *args], node.keywords), node)
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("iterrows", "itertuples"):
        method = ast.copy_location(ast.Constant(node.func.attr), node)  # type: ignore[attr-defined]
        args = [node.func.value, method, *node.args]  # type: ignore[attr-defined]
        return ast.copy_location(ast.Call(_filled(f"{_MODULE}.rows_of", node), args, node.keywords), node)
    return node  # type: ignore[no-any-return]


def appended_to(node: ast.AST) -> str | None:
    """The name in a statement `name.append(x)`."""
    call: Any = node.value if isinstance(node, ast.Expr) else None
    is_append = isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "append" and len(call.args) == 1
    return getattr(call.func.value, "id", None) if is_append else None


def mentions(nodes: list[ast.stmt]) -> list[str]:
    return [x.id for node in nodes for x in ast.walk(node) if isinstance(x, ast.Name)]


def is_new_list(name: str, before: list[ast.stmt]) -> bool:
    """Whether the last of these statements to mention it is `name = []`, so that the list has no other name."""
    last: Any = next((node for node in reversed(before) if name in mentions([node])), None)
    if not isinstance(last, ast.Assign) or len(last.targets) > 1:
        return False
    return all(ast.unparse(x) in ("[]", "list()") for x in getattr(last.value, "elts", None) or [last.value]) and (
        isinstance(last.targets[0], ast.Tuple) or not getattr(last.value, "elts", None)
    )


def _lists_filled(loop: ast.For, before: list[ast.stmt]) -> list[str] | None:
    """The new lists that a loop appends to and does nothing else with. None if it may end early, or has no result."""
    inside = [x for node in loop.body for x in ast.walk(node)]
    appends, named = [name for name in map(appended_to, inside) if name], mentions([loop])
    if loop.orelse or any(isinstance(x, (ast.Return, ast.Yield, ast.YieldFrom, ast.Await)) for x in inside):
        return None
    are_own = all(appends.count(name) == named.count(name) and is_new_list(name, before) for name in appends)
    writes = any(isinstance(x, ast.Subscript) and isinstance(x.ctx, ast.Store) for x in inside)
    return list(dict.fromkeys(appends)) if are_own and (appends or writes) else None


def _key(node: ast.expr | ast.stmt) -> tuple[str, int]:
    key = ast.dump(node), node.lineno
    AS_WRITTEN.setdefault(key, copy.deepcopy(node))
    return key


def _hooked_loop(loop: ast.For, lists: list[str], key: tuple[str, int]) -> list[ast.stmt]:
    """The lambda gives the interpreter the variables. Those that the loop sets have no one value after it."""
    own = sorted(names_set_in([loop.target, *AS_WRITTEN[key].body]))
    read = ", ".join(sorted(set(mentions(AS_WRITTEN[key].body)) - {*own, *lists, "super"}))
    hook = f"{_MODULE}.appended({key!r}, lambda: [{read}], rows, {lists!r}, {len(own)})"
    made: Any = ast.parse(f"rows = 0\nif {_MODULE}.are_rows(rows): [{', '.join(lists + own)}] = {hook}\nelse: pass")
    for node in ast.walk(made):
        ast.copy_location(node, loop)
    start, choice = made.body
    rows = [start.targets[0], choice.test.args[0], choice.body[0].value.args[2]]
    start.value, loop.iter = _rows(loop.iter), copy.copy(rows[1])
    for name in (*rows, loop.iter):
        name.id = ROWS
    choice.orelse = [loop]
    return [start, choice]


def _as_comprehension(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.GeneratorExp):
        return ast.copy_location(ast.ListComp(node.elt, node.generators), node)
    return _filled("[item for item in ITEMS]", node, ITEMS=node) if _is_call_of(node, "zip", 0) else node


class _Rewriter(ast.NodeTransformer):
    def generic_visit(self, node: ast.AST) -> ast.AST:
        blocks = [x for x in (getattr(node, name, None) for name in ("body", "orelse")) if isinstance(x, list)]
        loops = {
            loop: (lists, _key(loop))
            for block in blocks
            for i, loop in enumerate(block)
            if isinstance(loop, ast.For) and (lists := _lists_filled(loop, block[:i])) is not None
        }
        super().generic_visit(node)
        for block in blocks:
            block[:] = [new for x in block for new in (_hooked_loop(x, *loops[x]) if x in loops else [x])]
        return node

    def _hooked(self, node: ast.ListComp | ast.GeneratorExp) -> ast.expr:
        """The lambda is Python's own way, and gives the interpreter the variables."""
        key = _key(node)
        self.generic_visit(node)
        first = node.generators[0]
        rows, first.iter = _rows(first.iter), ast.copy_location(ast.Name(ROWS, ast.Load()), node)
        listed = ast.copy_location(ast.ListComp(node.elt, node.generators), node)
        own_way: Any = _filled("lambda rows: LISTED", node, LISTED=listed)
        own_way.args.args[0].arg = ROWS
        return _filled(f"{_MODULE}.listed({key!r}, OWN, ROWS)", node, OWN=own_way, ROWS=rows)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load) and not isinstance(node.slice, (ast.Constant, ast.Slice, ast.Tuple)):
            node.value = _filled(f"{_OPERANDS}.indexed(ARRAY)", node, ARRAY=node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        items, count = (node.left, node.right) if isinstance(node.left, ast.List) else (node.right, node.left)
        is_one = isinstance(items, ast.List) and len(items.elts) == 1 and not isinstance(items.elts[0], ast.Starred)
        if not (
            isinstance(node.op, ast.Mult) and is_one and isinstance(count, ast.Call) and _is_call_of(count, "len", 1)
        ):
            return node
        return _filled(f"{_OPERANDS}.for_each_row(ITEMS, len, X)", node, ITEMS=items, X=count.args[0])

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        if not only_reports(node):
            return self.generic_visit(node)
        call: Any = node.value
        reporter = call.func.value if isinstance(call.func, ast.Attribute) else call.func
        node.value = _filled(f"{_REPORTS}.is_reporter(X) or CALL", node, X=reporter, CALL=self.visit(call))
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        count: Any = node.value
        if _is_call_of(count, "len", 1):
            node.value = _filled(f"{_MODULE}.counted(len, X)", count, X=count.args[0])
        return node

    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        return self._hooked(node) if _is_simple(node) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        inner: Any = node.args[0] if _is_call_of(node, "list", 1) else None
        if isinstance(inner, ast.GeneratorExp) and _is_simple(inner):
            return self._hooked(inner)
        if getattr(node.func, "attr", "") == "Series" and node.args:  # which makes a list of what it is given
            node.args[0] = _as_comprehension(node.args[0])
        if inner is not None and _is_call_of(inner, "zip", 0):
            return self.visit(_as_comprehension(inner))  # type: ignore[no-any-return]
        self.generic_visit(node)
        if getattr(node.func, "id", "") == "zip" and len(node.args) == 1 and isinstance(node.args[0], ast.Starred):
            hook = _filled(f"{_OPERANDS}.unzipped", node)
            return ast.copy_location(ast.Call(hook, [node.func, node.args[0].value], node.keywords), node)
        if isinstance(node.func, ast.Attribute) and node.func.attr in OF_COLUMNS:
            node.func = _filled(f"{_OPERANDS}.called(FUNCTION)", node, FUNCTION=node.func)
        if inner is not None and _is_call_of(inner, "map", 0):
            hook = _filled(f"{_MODULE}.mapped", node)
            return ast.copy_location(ast.Call(hook, [node.func, inner.func, *inner.args], []), node)
        return node if inner is None else _filled(f"{_MODULE}.as_list(list, X)", node, X=node.args[0])


def with_hooks(node: Definition) -> Definition:
    return _Rewriter().visit(copy.deepcopy(node))  # type: ignore[no-any-return]
