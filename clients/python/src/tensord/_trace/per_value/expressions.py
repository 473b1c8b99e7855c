"""Evaluates the expressions of a function's syntax tree."""

import ast
import builtins
import functools
import operator
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import Any, NoReturn

from tensord._trace.per_value import effects, flow
from tensord._trace.per_value.branching import CARRIED, UNBOUND, Scope, branch, by_case
from tensord._trace.per_value.dispatch import attribute, call, cannot, in_python, truth
from tensord._trace.per_value.items import Body, collected, each, for_items
from tensord._trace.per_value.records import Row, iterable
from tensord._trace.per_value.reductions import generator_of, source_of
from tensord._trace.per_value.rows import Rows, others
from tensord._trace.per_value.scalars import Either, Scalar, cases_of, either, is_traced, kind_of, narrowed, of
from tensord.errors import ExportError

OPERATORS: dict[type, Callable[..., Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv},
    **{ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow, ast.MatMult: operator.matmul},
    **{ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor},
    **{ast.LShift: operator.lshift, ast.RShift: operator.rshift},
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Is: operator.is_, ast.IsNot: operator.is_not},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
}
_CONVERSIONS: dict[int, Callable[[Any], str]] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}
_RAISE = compile("raise error", "", "exec")


class Names(Scope):
    """The variables of one call or comprehension. The outermost has a real function's cells and globals behind it."""

    def __init__(self, own: Iterable[str], outer: "Names | FunctionType") -> None:
        super().__init__()
        self.own, self.outer = set(own), outer
        self.function: FunctionType = outer.function if isinstance(outer, Names) else outer

    def find(self, name: str) -> Any:
        if name in self.own:
            return self.variables.get(name, UNBOUND)
        if isinstance(self.outer, Names):
            return self.outer.find(name)
        cells = dict(zip(self.outer.__code__.co_freevars, self.outer.__closure__ or (), strict=True))
        if name not in cells:
            return self.outer.__globals__.get(name, vars(builtins).get(name, UNBOUND))
        try:
            return cells[name].cell_contents
        except ValueError:
            return UNBOUND


def names_set_in(nodes: Iterable[ast.AST]) -> set[str]:
    """Not those of the functions and comprehensions inside."""
    found, waiting = set(), list(nodes)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            found.add(node.id)
        elif isinstance(node, ast.alias):
            found.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, (ast.FunctionDef, ast.ClassDef, ast.ExceptHandler)) and node.name:
            found.add(node.name)
        if not isinstance(node, (ast.FunctionDef, ast.Lambda, ast.comprehension)):
            waiting += ast.iter_child_nodes(node)
    return found


def _nothing() -> None:
    return None


class Expressions:
    def __init__(self, names: Names) -> None:
        self.names = names

    def within(self, names: Names) -> "Expressions":
        """The reader of a comprehension."""
        return type(self)(names)

    def visit(self, node: Any) -> Any:
        try:
            if (handler := getattr(self, f"_on_{type(node).__name__.lower()}", None)) is None:
                raise cannot(f"Python's {type(node).__name__}")
            return handler(node)
        except ExportError as error:
            self._raise_at(node.lineno, error)

    def _raise_at(self, line: int, error: ExportError) -> NoReturn:
        """From a frame at the user's line, which is where a refusal's place is read from."""
        function = self.names.function
        code = _RAISE.replace(co_filename=function.__code__.co_filename, co_firstlineno=line)
        exec(code, {"__name__": function.__globals__.get("__name__", "__main__"), "error": error})
        raise error

    def test(self, node: ast.expr) -> Rows:
        """The truth of an expression, whose `and` and `or` then need to join no values."""
        if isinstance(node, ast.BoolOp):
            return truth(self._short_circuit(node.op, node.values, lambda x: of(self.test(x))))
        return truth(self.visit(node))

    def _on_constant(self, node: ast.Constant) -> Any:
        return node.value

    def _on_name(self, node: ast.Name) -> Any:
        def bound(value: Any) -> Any:
            kind = UnboundLocalError if node.id in self.names.own else NameError
            flow.raises(value is UNBOUND, kind, f"the function reads {node.id}, which has no value")
            return value

        value = narrowed(for_items(self.names.find(node.id)))
        if any(x is CARRIED for _, x in cases_of(value)):
            raise ExportError(
                f"{node.id} is carried from one turn of a loop over a record's words or characters, which cannot be "
                "traced. Such a loop may append to a new list, add to an int or a str, and set what it does not read"
            )
        if isinstance(value, Either) and any(x is UNBOUND for _, x in value.cases):
            return by_case(bound, value)
        return bound(value)

    def _on_namedexpr(self, node: ast.NamedExpr) -> Any:
        if node.target.id not in self.names.own:
            raise cannot(":= inside a comprehension")
        self.assign(node.target, value := self.visit(node.value))
        return value

    def _on_attribute(self, node: ast.Attribute) -> Any:
        return attribute(self.visit(node.value), node.attr)

    def _on_subscript(self, node: ast.Subscript) -> Any:
        return call(operator.getitem, self.visit(node.value), self.visit(node.slice))

    def _on_slice(self, node: ast.Slice) -> Any:
        return by_case(slice, *(x and self.visit(x) for x in (node.lower, node.upper, node.step)))

    def _on_binop(self, node: ast.BinOp) -> Any:
        return call(OPERATORS[type(node.op)], self.visit(node.left), self.visit(node.right))

    def _on_unaryop(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            return of(others(self.test(node.operand)))
        return call(OPERATORS[type(node.op)], self.visit(node.operand))

    def _go_on(self, is_and: bool, value: Any, rest: Callable[[], Any]) -> Any:
        def stop() -> Any:
            return not is_and if kind_of(value) is bool else narrowed(value)

        return branch(truth(value), *((rest, stop) if is_and else (stop, rest)), self.names)

    def _short_circuit(self, op: ast.boolop, nodes: list[ast.expr], evaluate: Callable[[ast.expr], Any]) -> Any:
        value = evaluate(nodes[0])
        if len(nodes) == 1:
            return value
        rest = functools.partial(self._short_circuit, op, nodes[1:], evaluate)
        return self._go_on(isinstance(op, ast.And), value, rest)

    def _on_boolop(self, node: ast.BoolOp) -> Any:
        return self._short_circuit(node.op, node.values, self.visit)

    def _on_compare(self, node: ast.Compare) -> Any:
        def chain(left: Any, at: int) -> Any:
            op, right = node.ops[at], self.visit(node.comparators[at])
            if isinstance(op, (ast.In, ast.NotIn)):
                rows = truth(call(operator.contains, right, left))
                result = of(rows if isinstance(op, ast.In) else others(rows))
            else:
                result = call(OPERATORS[type(op)], left, right)
            return result if at + 1 == len(node.ops) else self._go_on(True, result, lambda: chain(right, at + 1))

        return chain(self.visit(node.left), 0)

    def _on_ifexp(self, node: ast.IfExp) -> Any:
        return branch(self.test(node.test), lambda: self.visit(node.body), lambda: self.visit(node.orelse), self.names)

    def _items(self, nodes: list[ast.expr]) -> list[Any]:
        items = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                items.append(self.visit(node))
            elif type(more := collected(iterable(self.visit(node.value)))) is list:
                items += more
            else:
                raise cannot("* before a list whose length differs by record")
        return items

    def _on_tuple(self, node: ast.Tuple) -> Any:
        return tuple(self._items(node.elts))

    def _on_list(self, node: ast.List) -> Any:
        return effects.owned(self._items(node.elts))

    def _on_set(self, node: ast.Set) -> Any:
        return call(set, self._items(node.elts))

    def _dict(self, pairs: Any) -> Any:
        if type(pairs) is not list or is_traced([key for key, _ in pairs]):
            raise cannot("a dict whose keys differ by record")
        return in_python(dict, [pairs], {})

    def _pairs(self, node: ast.expr) -> list[tuple[Any, Any]]:
        return list(call(attribute(self.visit(node), "items")))

    def _on_dict(self, node: ast.Dict) -> Any:
        pairs = []
        for key, value in zip(node.keys, node.values, strict=True):
            pairs += [(self.visit(key), self.visit(value))] if key else self._pairs(value)
        return self._dict(pairs)

    def _on_call(self, node: ast.Call) -> Any:
        function, args, kwargs = self.visit(node.func), self._items(node.args), dict[str, Any]()
        for keyword in node.keywords:
            kwargs.update([(keyword.arg, self.visit(keyword.value))] if keyword.arg else self._pairs(keyword.value))
        if any(function is known for known in (min, max, sum, any, all)) and len(args) == 1:
            args = [iterable(args[0])]
        return call(function, *args, **kwargs)

    def _on_joinedstr(self, node: ast.JoinedStr) -> Any:
        return functools.reduce(functools.partial(call, operator.add), [self.visit(x) for x in node.values] or [""])

    def _on_formattedvalue(self, node: ast.FormattedValue) -> Any:
        value = self.visit(node.value)
        if node.conversion in _CONVERSIONS:
            value = call(_CONVERSIONS[node.conversion], value)
        return call(format, value, self.visit(node.format_spec) if node.format_spec else "")

    def turn(self, loops: list[ast.comprehension], element: ast.expr, item: Any, body: Body) -> None:
        """Calls `body` with each element that a comprehension makes of one item of its first loop."""
        inner = self.within(Names(names_set_in([loops[0].target]), self.names))
        inner.assign(loops[0].target, item)

        def after(conditions: list[ast.expr]) -> None:
            if conditions:
                branch(inner.test(conditions[0]), lambda: after(conditions[1:]), _nothing)
            elif len(loops) > 1:
                each(iterable(inner.visit(loops[1].iter)), lambda x: inner.turn(loops[1:], element, x, body))
            else:
                body(inner.visit(element))

        after(loops[0].ifs)

    def _generated(self, loops: list[ast.comprehension], element: ast.expr, finish: Callable[[Any], Any]) -> Any:
        def one_case(items: Any) -> Any:
            return finish(generator_of(iterable(items), functools.partial(self.turn, loops, element)))

        return by_case(one_case, self.visit(loops[0].iter))

    def _on_generatorexp(self, node: ast.GeneratorExp) -> Any:
        return self._generated(node.generators, node.elt, lambda generator: generator)

    def _on_listcomp(self, node: ast.ListComp) -> Any:
        return self._generated(node.generators, node.elt, collected)

    def _on_setcomp(self, node: ast.SetComp) -> Any:
        return call(set, self._generated(node.generators, node.elt, collected))

    def _on_dictcomp(self, node: ast.DictComp) -> Any:
        pair = ast.copy_location(ast.Tuple([node.key, node.value], ast.Load()), node)
        return self._generated(node.generators, pair, lambda generator: self._dict(collected(generator)))

    def assign(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name):
            self.names.variables[target.id] = value
        elif isinstance(target, (ast.Tuple, ast.List)):
            star = next((i for i, x in enumerate(target.elts) if isinstance(x, ast.Starred)), None)
            parts = by_case(lambda x: _unpacked(iterable(x), len(target.elts), star), value)
            for inner, part in zip(target.elts, parts, strict=True):
                self.assign(inner.value if isinstance(inner, ast.Starred) else inner, part)
        elif isinstance(target, ast.Subscript):
            set_item(self.visit(target.value), self.visit(target.slice), value)
        elif isinstance(target, ast.Attribute):
            owner = self.visit(target.value)
            if not isinstance(owner, Row) or target.attr not in owner.cells:
                raise cannot("assigning to an attribute, which could carry a value from one record to the next,")
            set_item(owner, target.attr, value)


def set_item(owner: Any, key: Any, value: Any) -> None:
    if isinstance(owner, Row):
        owner.write(key, value)
    elif type(owner) is dict and effects.is_owned(owner) and not is_traced(key) and key in owner:
        owner[key] = either(flow.current().alive, value, owner[key])
    elif isinstance(owner, (Scalar, Either)) or is_traced(key):
        effects.check_change(owner)
        raise cannot("assigning to an item that differs by record")
    else:
        in_python(operator.setitem, [owner, key, value], {})


def _unpacked(value: Any, count: int, star: int | None) -> tuple[Any, ...]:
    items = collected(source_of(value))
    length = call(len, items)
    fits = call(operator.eq, length, count) if star is None else call(operator.ge, length, count - 1)
    flow.raises(others(truth(fits)), ValueError, "the function unpacks another number of values than there are")
    places: list[Any] = list(range(count))
    if star is not None:
        places[star:] = [slice(star, star + 1 - count or None), *range(star + 1 - count, 0)]
    return tuple(call(operator.getitem, items, place) for place in places)
