"""The syntax tree of a function, from a file or a notebook's cell, if it still compiles to the function's code."""

import __future__

import ast
import copy
import dis
import functools
import inspect
import linecache
from collections import defaultdict
from collections.abc import Callable
from types import CodeType
from typing import Any

Definition = ast.FunctionDef | ast.Lambda
_FILLERS = frozenset({"NOP", "PUSH_NULL", "EXTENDED_ARG"})
_JUMPS = frozenset({*dis.hasjrel, *dis.hasjabs})
_SIGNATURE = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR
_NAME = "<traced>"


@functools.lru_cache(maxsize=32)
def _definitions(text: str) -> dict[int, list[Definition]]:
    """By the line that their code gives as its first."""
    found = defaultdict(list)
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return {}
    for node in ast.walk(tree):
        if isinstance(node, Definition):
            found[min(x.lineno for x in (node, *getattr(node, "decorator_list", ())))].append(node)
    return dict(found)


def compiled(node: Definition, like: CodeType) -> CodeType:
    """The node's code, with the free variables of `like`."""
    node = copy.copy(node)
    node.args = copy.copy(node.args)
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    if isinstance(node, ast.FunctionDef):
        node.name, node.decorator_list = _NAME, []
    module: Any = ast.parse(f"def outer({', '.join(like.co_freevars)}): pass")
    module.body[0].body = [node if isinstance(node, ast.FunctionDef) else ast.copy_location(ast.Expr(node), node)]
    flags = like.co_flags & __future__.annotations.compiler_flag
    code: CodeType = compile(module, like.co_filename, "exec", flags, dont_inherit=True)
    for _ in range(2):
        code = [x for x in code.co_consts if isinstance(x, CodeType)][-1]
    return code


def _operand(x: Any) -> Any:
    if isinstance(x, CodeType):
        return _meaning(x)
    if isinstance(x, frozenset):
        return sorted(map(repr, x))
    return None if isinstance(x, str) and "<locals>" in x else repr(x)


def _meaning(code: CodeType) -> list[Any]:
    """Without what depends on the code round it: a call of `np.log` compiles otherwise in the cell that imports np."""
    bytecode, places, steps = dis.Bytecode(code), {}, list[dis.Instruction]()
    for step in bytecode:
        places[step.offset] = len(steps)
        if step.opname not in _FILLERS:
            steps.append(step)
    handlers = [
        (places[x.start], places.get(x.end), places[x.target]) for x in getattr(bytecode, "exception_entries", ())
    ]
    return [
        (code.co_varnames, code.co_argcount, code.co_kwonlyargcount, code.co_flags & _SIGNATURE, handlers),
        *(
            (
                step.opname.replace("LOAD_METHOD", "LOAD_ATTR").replace("CALL_METHOD", "CALL_FUNCTION"),
                places[step.argval] if step.opcode in _JUMPS else _operand(step.argval),
            )
            for step in steps
        ),
    ]


@functools.lru_cache(maxsize=1024)
def _matching(code: CodeType, text: str, rewrite: Callable[[Definition], Definition]) -> Definition | None:
    meaning = _meaning(code)
    for node in _definitions(text).get(code.co_firstlineno, ()):
        try:
            if _meaning(compiled(node, code)) == meaning or _meaning(compiled(rewrite(node), code)) == meaning:
                return node
        except SyntaxError:  # a `nonlocal` that this code does not have
            continue
    return None


def text_of(code: CodeType, names: dict[str, Any]) -> str:
    return "".join(linecache.getlines(code.co_filename, names))


def definition_of(
    code: CodeType, names: dict[str, Any], rewrite: Callable[[Definition], Definition]
) -> Definition | None:
    """`names` are the function's globals. The code may also have been compiled from what `rewrite` gives."""
    found = _matching(code, text_of(code, names), rewrite)
    if found is None:
        linecache.checkcache(code.co_filename)
        found = _matching(code, text_of(code, names), rewrite)
    return found


def why_not(code: CodeType, names: dict[str, Any]) -> str:
    if text_of(code, names):
        return f"The source of {code.co_name} in {code.co_filename} is not what Python compiled: load it again"
    return (
        f"Python has no source for {code.co_name}, as at its prompt or after exec, so its branches cannot be read: "
        "define it in a file or in a notebook's cell"
    )
