"""`DataFrame.eval`, as the same operators on the frame's columns."""

import ast
import functools
import operator
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from tensord._trace.refusals import unknown

_OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.And: operator.and_,
    ast.Or: operator.or_,
    ast.Not: operator.invert,
    ast.Invert: operator.invert,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda column, items: column.isin(items),
    ast.NotIn: lambda column, items: ~column.isin(items),
}
_TOKENS = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|@\w+|[&|]""")
_WORDS = {"&": " and ", "|": " or "}  # in pandas they bind as loosely as the words do


def _value(node: ast.AST, frame: Any, quoted: Mapping[str, str], variables: Mapping[str, Any]) -> Any:
    def of(part: ast.AST) -> Any:
        return _value(part, frame, quoted, variables)

    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            token = quoted.get(name, name)
            return variables[token[1:]] if token.startswith("@") else frame[token.strip("`")]
        case ast.List(items) | ast.Tuple(items):
            return list(map(of, items))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](of(left), of(right))
        case ast.UnaryOp(prefix, operand):
            return _OPERATORS[type(prefix)](of(operand))
        case ast.BoolOp(word, parts):
            return functools.reduce(_OPERATORS[type(word)], map(of, parts))
        case ast.Compare(first, signs, others) if all(type(sign) in _OPERATORS for sign in signs):
            sides = list(map(of, [first, *others]))
            tests = [_OPERATORS[type(sign)](*sides[i : i + 2]) for i, sign in enumerate(signs)]
            return functools.reduce(operator.and_, tests)
        case ast.Call(ast.Name(name), arguments, []) if isinstance(getattr(np, name, None), np.ufunc):
            return getattr(np, name)(*map(of, arguments))
    raise unknown(f"{ast.unparse(node)} in DataFrame.eval")


def evaluated(frame: Any, text: str, variables: Mapping[str, Any]) -> Any:
    """The expression's value or, for assignments, a copy of the frame with them made."""
    quoted: dict[str, str] = {}

    def plain(match: re.Match[str]) -> str:
        if match[0][0] not in "`@":
            return _WORDS.get(match[0], match[0])
        quoted[name := f"_quoted_{len(quoted)}"] = match[0]
        return name

    result = frame.copy()
    for line in filter(None, map(str.strip, _TOKENS.sub(plain, text).splitlines())):
        match ast.parse(line).body:
            case [ast.Assign([ast.Name(name)], expression)]:
                result[quoted.get(name, name).strip("`")] = _value(expression, result, quoted, variables)
            case [ast.Expr(expression)]:
                return _value(expression, result, quoted, variables)
            case _:
                raise unknown(f"{line} in DataFrame.eval")
    return result
