"""Calls the user's own functions: through the interpreter, or on proxies if Python has no source for them."""

import functools
import operator
import sys
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from tensord._trace.per_value import flow, hooks, sources
from tensord._trace.per_value.dispatch import READERS, attribute, call
from tensord._trace.per_value.expressions import set_item
from tensord._trace.per_value.scalars import Traced, is_traced
from tensord._trace.per_value.statements import Function
from tensord._trace.refusals import is_library, package_of
from tensord._trace.stand_in import BINARY, ORDERINGS, UNARY, OneValue
from tensord._trace.watch import on_one_value
from tensord.errors import ExportError

_CACHED = type(functools.lru_cache(len))


class Proxy(OneValue):
    """A record's value in code that Python itself runs. It cannot follow a branch."""

    def __init__(self, value: Traced) -> None:
        vars(self).update(example=None, _value=value)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        if package_of(sys._getframe(1)) == "tensord":
            return type(self)
        raise ExportError("the type of a record's value cannot be tested, since a gap has another")

    def through(self, function: Any, args: Any, kwargs: Any) -> Any:
        with on_one_value(""):
            return _proxied(call(function, *_unproxied(args), **_unproxied(kwargs)))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return self.through(ufunc if method == "__call__" else getattr(ufunc, method), inputs, kwargs)

    def __array_function__(self, function: Any, _: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self.through(function, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _proxied(attribute(self._value, name))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.through(self._value, args, kwargs)

    def __setitem__(self, key: Any, value: Any) -> None:
        set_item(self._value, *_unproxied((key, value)))

    __setattr__ = __setitem__

    def __contains__(self, label: Any) -> bool:
        return bool(self.through(operator.contains, (self, label), {}))

    def __round__(self, *ndigits: int) -> Any:
        return self.through(round, (self, *ndigits), {})


def _define_operator(name: str) -> None:
    operate = getattr(operator, f"__{name}__")
    setattr(Proxy, f"__{name}__", lambda self, *other: self.through(operate, (self, *other), {}))
    if name in BINARY:
        setattr(Proxy, f"__r{name}__", lambda self, other: self.through(operate, (other, self), {}))


for _name in (*BINARY, *ORDERINGS, *UNARY, "getitem"):
    _define_operator(_name)


def _changed(change: Any, x: Any) -> Any:
    if type(x) is dict and is_traced(x):
        return {key: _changed(change, item) for key, item in x.items()}
    return type(x)(_changed(change, item) for item in x) if type(x) in (list, tuple) and is_traced(x) else change(x)


_proxied = functools.partial(_changed, lambda x: Proxy(x) if isinstance(x, Traced) else x)
_unproxied = functools.partial(_changed, lambda x: vars(x)["_value"] if isinstance(x, Proxy) else x)


def _without_source(function: FunctionType, args: list[Any], kwargs: dict[str, Any]) -> Any:
    state = flow.current()
    why, catchers = sources.why_not(function.__code__, function.__globals__), state.catchers
    if state.alive is not True and not is_traced((args, kwargs)):
        raise ExportError(f"a call under a condition could change something. {why}")
    state.catchers = []  # it may catch an exception itself
    try:
        with on_one_value(why):
            return _unproxied(function(*_proxied(args), **_proxied(kwargs)))
    finally:
        state.catchers = catchers


def _is_installed(function: FunctionType) -> bool:
    return "-packages" in function.__code__.co_filename


def _call_of_own(function: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    if isinstance(function, Function):
        return function(*args, **kwargs)
    if isinstance(function, MethodType):
        function, args = function.__func__, [function.__self__, *args]
    elif isinstance(function, _CACHED):
        function = function.__wrapped__
    elif not isinstance(function, type) and isinstance(own := getattr(type(function), "__call__", None), FunctionType):  # noqa: B004
        function, args = own, [function, *args]
    if not isinstance(function, FunctionType) or is_library(function.__globals__):
        return NotImplemented
    if _is_installed(function) and not is_traced((args, kwargs)):
        return NotImplemented
    node = sources.definition_of(function.__code__, function.__globals__, hooks.with_hooks)
    if node is None:
        return _without_source(function, args, kwargs)
    return Function(node, function, function.__defaults__ or (), function.__kwdefaults__ or {})(*args, **kwargs)


READERS.append(_call_of_own)
