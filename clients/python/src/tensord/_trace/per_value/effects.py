"""What the function may change. It is read once for all rows, so a change must be the same for each of them."""

import collections
import operator
import re
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

from tensord._trace.per_value import flow
from tensord.errors import ExportError

_Object = TypeVar("_Object")
_CONTAINERS = (list, dict, set, bytearray, collections.deque, np.ndarray)
_CHANGES = re.compile(
    r"(append|extend|pop)(left)?|insert|popitem|remove|clear|sort|reverse|rotate|(\w+_)?update|setdefault|add|discard"
    r"|subtract|move_to_end|fill|put|__(setitem|delitem|iadd)__"
)
_CHANGE_FIRST = (operator.setitem, operator.delitem, operator.iadd, operator.imul, operator.ior, operator.iand)
_CHANGE_FIRST += (operator.isub, operator.ixor, setattr, delattr)  # type: ignore[assignment]
_OUTSIDE = (open, input, exec, eval, globals, locals, vars, super)
_MAKERS = (list, dict, set, sorted, collections.defaultdict, collections.Counter, collections.OrderedDict)


def owned(made: _Object) -> _Object:
    """Notes a container or an iterator that each call of the function makes anew."""
    state = flow.current()
    state.owned[id(made)] = made, state.alive
    return made


def is_owned(target: Any) -> bool:
    return id(target) in flow.current().owned


def check_change(target: Any) -> None:
    state, kind = flow.current(), type(target).__name__
    if not is_owned(target):
        raise ExportError(
            f"changing a {kind} that outlives the call cannot be traced, since a record's result could depend on the "
            "records before it. Fill it beforehand, and only read it here"
        )
    if state.owned[id(target)][1] is not state.alive:
        raise ExportError(
            f"changing a {kind} under a condition that differs by record cannot be traced. "
            "Assign to a variable in each branch, or use a comprehension with `if`"
        )


def check_call(function: Any, args: list[Any]) -> None:
    """Before Python itself makes the call."""
    if any(function is known for known in _OUTSIDE):
        raise ExportError(f"{function.__name__}() cannot be traced in a function of one value: do without it")
    owner = args[0] if hasattr(function, "__objclass__") and args else getattr(function, "__self__", None)
    if isinstance(owner, _CONTAINERS) and _CHANGES.fullmatch(getattr(function, "__name__", "")):
        check_change(owner)
    if args and any(function is known for known in _CHANGE_FIRST):
        check_change(args[0])
    for x in (owner, *args):
        if isinstance(x, Iterator):
            check_change(x)


def noted(function: Any, args: list[Any], result: _Object) -> _Object:
    """The result of such a call, which is the function's own if the call always makes a new one."""
    is_new = any(function is known for known in _MAKERS) or (function is operator.add and type(result) is list)
    is_new |= isinstance(result, _CONTAINERS) and getattr(function, "__name__", "") in ("copy", "split", "tolist")
    is_new |= isinstance(result, Iterator) and (isinstance(function, type) or function is iter)
    return owned(result) if is_new and not any(result is x for x in args) else result
