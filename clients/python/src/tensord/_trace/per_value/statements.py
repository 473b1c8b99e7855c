"""Runs the statements of a function's syntax tree, for all rows at once."""

import ast
import contextlib
import functools
import importlib
import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tensord._trace.per_value import effects, flow, folds, hooks
from tensord._trace.per_value.branching import CARRIED, UNBOUND, Junction, branch, by_case
from tensord._trace.per_value.dispatch import Interpreted, call, cannot, in_python, truth
from tensord._trace.per_value.expressions import OPERATORS, Expressions, Names, names_set_in, set_item
from tensord._trace.per_value.flow import Catcher
from tensord._trace.per_value.items import Matches, each
from tensord._trace.per_value.records import iterable
from tensord._trace.per_value.reductions import source_of
from tensord._trace.per_value.rows import others
from tensord._trace.per_value.scalars import Scalar, Traced, cases_of, is_list, is_traced, narrowed
from tensord._trace.per_value.sources import Definition
from tensord.errors import ExportError

_DEEPEST, _MOST_TURNS = 20, 100_000
_Parameter = inspect.Parameter


class Function(Interpreted):
    """A definition, with the variables round it."""

    def __init__(self, node: Definition, outer: Any, defaults: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self._node, self._outer, args = node, outer, node.args
        kinds: list[Any] = [_Parameter.POSITIONAL_ONLY] * len(args.posonlyargs)
        kinds += [_Parameter.POSITIONAL_OR_KEYWORD] * len(args.args)
        given = [*[_Parameter.empty] * (len(kinds) - len(defaults)), *defaults]
        named = zip([*args.posonlyargs, *args.args], kinds, given, strict=True)
        parameters = [_Parameter(x.arg, kind, default=default) for x, kind, default in named]
        parameters += [_Parameter(args.vararg.arg, _Parameter.VAR_POSITIONAL)] if args.vararg else []
        for x in args.kwonlyargs:
            parameters.append(_Parameter(x.arg, _Parameter.KEYWORD_ONLY, default=keywords.get(x.arg, _Parameter.empty)))
        parameters += [_Parameter(args.kwarg.arg, _Parameter.VAR_KEYWORD)] if args.kwarg else []
        self._signature = inspect.Signature(parameters)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        arguments = in_python(functools.partial(self._signature.bind, *args, **kwargs), [], {})
        arguments.apply_defaults()
        node, state = self._node, flow.current()
        body = node.body if isinstance(node.body, list) else [node.body]
        names = Names({*arguments.arguments, *names_set_in(body)}, self._outer)
        names.variables = dict(arguments.arguments)
        if state.depth == _DEEPEST:
            raise cannot(f"recursion, or calls more than {_DEEPEST} deep,")
        state.depth += 1
        try:
            return Statements(names).run(node)
        finally:
            state.depth -= 1


class Statements(Expressions):
    _end: Junction
    _loops: list[tuple[Junction, Junction]]
    """Where `break` and `continue` lead."""
    _before: list[ast.stmt]
    """The statements of its block that come before the one being read."""

    def run(self, node: Definition) -> Any:
        if isinstance(node, ast.Lambda):
            return self.visit(node.body)
        has_closures = any(isinstance(x, (Definition, ast.GeneratorExp)) for part in node.body for x in ast.walk(part))
        self._end, self._loops = Junction(self.names if has_closures else None), []
        self._end.run(lambda: self._block(node.body))
        return self._end.close()

    def _block(self, nodes: list[ast.stmt]) -> None:
        for i, node in enumerate(nodes):
            self._before = nodes[:i]
            self.visit(node)

    def _on_lambda(self, node: Definition) -> Function:
        defaults = tuple(map(self.visit, node.args.defaults))
        pairs = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
        return Function(node, self.names, defaults, {x.arg: self.visit(default) for x, default in pairs if default})

    def _on_functiondef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            raise cannot("a decorator inside the function")
        self.names.variables[node.name] = self._on_lambda(node)

    def _on_pass(self, node: ast.Pass) -> None:
        pass

    def _on_expr(self, node: ast.Expr) -> None:
        self.visit(node.value)

    def _on_global(self, node: ast.Global | ast.Nonlocal) -> None:
        if self.names.own & set(node.names):
            raise ExportError(
                "assigning to a variable outside the function cannot be traced, since a record's result could depend "
                "on the records before it"
            )

    _on_nonlocal = _on_global

    def _on_import(self, node: ast.Import) -> None:
        for alias in node.names:
            module = in_python(importlib.import_module if alias.asname else __import__, [alias.name], {})
            self.names.variables[alias.asname or alias.name.partition(".")[0]] = module

    def _on_importfrom(self, node: ast.ImportFrom) -> None:
        wanted = [alias.name for alias in node.names]
        module = in_python(
            __import__, [node.module or "", self.names.function.__globals__, None, wanted, node.level], {}
        )
        for alias in node.names:
            self.names.variables[alias.asname or alias.name] = getattr(module, alias.name)

    def _on_return(self, node: ast.Return) -> None:
        self._end.leave(node.value and self.visit(node.value))

    def _on_assign(self, node: ast.Assign) -> None:
        value = self.visit(node.value)
        for target in node.targets:
            self.assign(target, value)

    def _on_annassign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.visit(node.value))

    def _on_augassign(self, node: ast.AugAssign) -> None:
        target, operate = node.target, OPERATORS[type(node.op)]

        def updated(old: Any) -> Any:
            name = f"__i{operate.__name__.rstrip('_')}__"
            if any(is_list(x) or hasattr(x, name) for _, x in cases_of(old)):  # which changes it for all its names
                effects.check_change(old)
                return call(getattr(operator, name), old, self.visit(node.value))
            return call(operate, old, self.visit(node.value))

        if isinstance(target, ast.Subscript):
            owner, key = self.visit(target.value), self.visit(target.slice)
            set_item(owner, key, updated(call(operator.getitem, owner, key)))
        else:
            self.assign(target, updated(self.visit(target)))

    def _on_delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if not isinstance(target, ast.Name):
                raise cannot("del of anything but a variable")
            self.assign(target, UNBOUND)

    def _on_if(self, node: ast.If) -> None:
        branch(self.test(node.test), lambda: self._block(node.body), lambda: self._block(node.orelse), self.names)

    def _loop(self, node: ast.For | ast.While, drive: Callable[[Callable[[], None]], None]) -> None:
        after = Junction(self.names)

        def turn() -> None:
            end = Junction(self.names)
            self._loops.append((after, end))
            end.run(lambda: self._block(node.body))
            self._loops.pop()
            end.close()

        def whole() -> None:
            drive(turn)
            self._block(node.orelse)

        after.run(whole)
        after.close()

    def _on_for(self, node: ast.For) -> None:
        before = self._before

        def one_case(items: Any) -> None:
            if isinstance(items, Scalar) and items.kind in (str, list, tuple, Matches):
                self._folded(node, source_of(items), before)
            else:
                self._unrolled(node, items)

        by_case(one_case, self.visit(node.iter), scope=self.names)

    def _folded(self, node: ast.For, items: Scalar, before: list[ast.stmt]) -> None:
        sums, lists = folds.gatherers(node, before, self.names.variables)
        old = {
            name: self.names.variables.get(name, UNBOUND) for name in names_set_in([node.target, *node.body]) | lists
        }
        self.names.variables.update(dict.fromkeys(old, CARRIED))
        start = dict.fromkeys([*old, folds.RESULT], CARRIED) | sums | {folds.STOPS: False, folds.RETURNS: False}

        def turn(item: Any) -> dict[str, Any]:
            reader = _Turn(Names(start, self.names))
            reader.names.variables, reader.lists = dict(start), lists
            return reader.variables_after(node, item)

        turns = folds.Turns(items, turn, any(isinstance(x, (ast.Break, ast.Return)) for x in ast.walk(node)))
        for name in sorted(old):
            added = functools.partial(turns.added, is_once=folds.adds_once(node, name))
            gather = added if name in sums else turns.appended if name in lists else turns.last
            self.names.variables[name] = gather(name, narrowed(old[name]))

        def leave() -> None:
            if (result := turns.last(folds.RESULT, None)) is CARRIED:
                raise cannot("returning anything but a text, a number or None from a loop over a record's list")
            self._end.leave(result)

        branch(truth(turns.last(folds.RETURNS, False)), leave, lambda: None, self.names)
        branch(turns.has_stopped, lambda: None, lambda: self._block(node.orelse), self.names)

    def _unrolled(self, node: ast.For, items: Any) -> None:
        def drive(turn: Callable[[], None]) -> None:
            def body(item: Any) -> None:
                self.assign(node.target, item)
                turn()

            each(iterable(items), body, self.names)

        self._loop(node, drive)

    def _on_while(self, node: ast.While) -> None:
        def drive(turn: Callable[[], None]) -> None:
            before = flow.current().alive
            for turns in range(_MOST_TURNS):
                goes_on = self.test(node.test)
                if goes_on is False:
                    return
                if goes_on is not True or (turns > 100 and flow.current().alive is not before):
                    break
                turn()
            raise cannot("a `while` whose number of turns differs by record (use `for` over a range, with `break`)")

        self._loop(node, drive)

    def _on_break(self, node: ast.Break) -> None:
        self._loops[-1][0].leave()

    def _on_continue(self, node: ast.Continue) -> None:
        self._loops[-1][1].leave()

    def _fail(self, kind: type[BaseException], said: list[ast.expr]) -> None:
        if flow.current().catchers:  # then it matters if they raise first
            self._items(said)
        is_text = said and isinstance(said[0], ast.Constant) and isinstance(said[0].value, str)
        detail = f": {' '.join(said[0].value.split())}" if is_text else ""  # type: ignore[attr-defined]
        flow.raises(True, kind, f"the function raises {kind.__name__}{detail}")

    def _on_raise(self, node: ast.Raise) -> None:
        error = node.exc
        kind = error and self.visit(error.func if isinstance(error, ast.Call) else error)
        if isinstance(kind, type) and issubclass(kind, BaseException):
            self._fail(kind, error.args if isinstance(error, ast.Call) else [])
        flow.refuses(True, "the function raises an exception")

    def _on_assert(self, node: ast.Assert) -> None:
        said = [node.msg] if node.msg else []
        branch(others(self.test(node.test)), lambda: self._fail(AssertionError, said), lambda: None, self.names)

    def _catching(self, body: list[ast.stmt], orelse: list[ast.stmt], handlers: list[tuple[Any, Any]]) -> None:
        """A handler is the kinds that it takes, and what it then runs."""
        state, after = flow.current(), Junction(self.names)
        starts, outer = [Junction(self.names) for _ in handlers], state.catchers

        def attempt() -> None:
            own = [
                Catcher(kinds, functools.partial(lambda start, rows, *_: start.send(rows), start))
                for (kinds, _), start in zip(handlers, starts, strict=True)
            ]
            state.catchers = [*outer, *reversed(own)]
            try:
                self._block(body)
            finally:
                state.catchers = outer
            self._block(orelse)

        def handle(start: Junction, handler: Callable[[], None]) -> None:
            start.gather()
            handler()

        after.run(attempt)
        for (_, handler), start in zip(handlers, starts, strict=True):
            after.run(functools.partial(handle, start, handler))
        after.close()

    def _on_try(self, node: ast.Try) -> None:
        def handle(handler: ast.ExceptHandler) -> None:
            if handler.name:
                self.names.variables[handler.name] = Traced(None)
            self._block(handler.body)

        if node.finalbody:
            raise cannot("`finally`")
        kinds = [self.visit(handler.type) if handler.type else BaseException for handler in node.handlers]
        if is_traced(kinds):
            raise cannot("an `except` whose kinds differ by record")
        handlers = [functools.partial(handle, handler) for handler in node.handlers]
        self._catching(node.body, node.orelse, list(zip(kinds, handlers, strict=True)))

    def _on_with(self, node: ast.With) -> None:
        kinds: tuple[Any, ...] = ()
        for item in node.items:
            made: Any = item.context_expr
            maker = self.visit(made.func) if isinstance(made, ast.Call) and not item.optional_vars else None
            if maker is contextlib.suppress:
                kinds += tuple(self._items(made.args))
            elif maker is not np.errstate or any(self.visit(x.value) not in ("ignore", "warn") for x in made.keywords):
                raise cannot("`with`, but for contextlib.suppress and numpy.errstate that ignores,")
        self._catching(node.body, [], [(kinds, lambda: None)] if kinds else [])


class _Turn(Statements):
    """One turn of a loop over a record's list. Each list's name holds the one item that the turn appends to it."""

    lists: set[str]

    def variables_after(self, loop: ast.For, item: Any) -> dict[str, Any]:
        self._loops = []
        self.assign(loop.target, item)
        self._loop(ast.For(loop.target, loop.iter, loop.body, []), lambda turn: turn())
        return self.names.variables

    def _on_expr(self, node: ast.Expr) -> None:
        if (name := hooks.appended_to(node)) not in self.lists:
            super()._on_expr(node)
        elif narrowed(self.names.variables[name]) is not CARRIED:
            raise cannot("a loop that appends twice to a list for one word or character")
        else:
            self.names.variables[name] = self.visit(node.value.args[0])  # type: ignore[attr-defined]

    def _on_break(self, node: ast.Break) -> None:
        if len(self._loops) == 1:
            self.names.variables[folds.STOPS] = True
        super()._on_break(node)

    def _on_return(self, node: ast.Return) -> None:
        result = node.value and self.visit(node.value)
        self.names.variables.update({folds.STOPS: True, folds.RETURNS: True, folds.RESULT: result})
        self._loops[0][0].leave()
