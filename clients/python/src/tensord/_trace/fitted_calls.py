"""Calls of a fitted object's methods, which are handed to whoever asked for the trace, and never run on a stand-in."""

import contextlib
import functools
import inspect
import sys
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from types import FunctionType, MethodType, ModuleType
from typing import Any

from tensord._graph import Table, Value
from tensord._trace.integers import upstream
from tensord._trace.outputs import as_table
from tensord._trace.refusals import across_rows
from tensord._trace.stand_in import Opaque, StandIn, examples, holds_stand_in, stand_in
from tensord._trace.watch import unwatched
from tensord.errors import ExportError


@dataclass(frozen=True)
class Call:
    fitted: Any
    method: str
    x: Table
    options: Mapping[str, Any]
    """The other arguments by name, but for those that have their default."""
    holder_options: Mapping[str, Any]
    """The same, of the holder that `x` was given in."""
    library: Callable[[Any], Any]
    """Makes the same call on other rows."""


@dataclass(frozen=True)
class Followed:
    """The calls that tracing leaves to `convert`, whose result has the library's as its example."""

    methods: Sequence[tuple[type, str]]
    """Each with the class that defines it."""
    holders: Mapping[ModuleType, str]
    """Classes that hold a table on its way to a method, as xgboost.DMatrix does."""
    convert: Callable[[Call], Table]
    is_converted: Callable[[Any, str], bool]
    """Of an object and a method's name. If not, the method is traced like the user's own code."""
    functions: Mapping[Any, Callable[..., Any]]
    """The traced form of each, which takes its result on the examples and then its arguments."""


_CONVERT: ContextVar[Callable[[Call], Table] | None] = ContextVar("convert", default=None)
_PREDICTED: weakref.WeakSet[Value] = weakref.WeakSet()


def is_predicted(value: Value) -> bool:
    """Whether it is computed from a model's result."""
    return any(source in _PREDICTED for source in upstream([value]))


def _is_default(value: Any, default: Any) -> bool:
    return value is default or (type(value) is type(default) and value == default)


def _rows_and_options(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    signature, named = inspect.signature(function), {}
    for name, value in signature.bind(*args, **kwargs).arguments.items():
        parameter = signature.parameters[name]
        if parameter.kind is parameter.VAR_KEYWORD:
            named.update(value)
        elif not named or not _is_default(value, parameter.default):
            named[name] = value
    rows = named.pop(next(iter(named)))
    if hasattr(type(rows), "as_result"):  # it stands for one of polars' frames
        rows = rows.as_result()
    if traced := [name for name, value in named.items() if holds_stand_in(value)]:
        raise ExportError(f"{function.__name__} cannot be traced with a value of {traced[0]} that differs by record")
    if not issubclass(type(rows), (StandIn, _Held)):
        raise ExportError(
            f"{function.__name__} can be traced only on a whole table or column: call it once, on all rows"
        )
    return rows, named


class _Held(Opaque):
    def __init__(self, holder: Any, /, *args: Any, **kwargs: Any) -> None:
        rows, self.options = _rows_and_options(holder, args, kwargs)
        self.hold = functools.partial(holder, **self.options)
        self.x = as_table(rows)
        super().__init__(self.hold(examples(rows)))


def holder_swaps(followed: Followed) -> dict[ModuleType, dict[str, Any]]:
    return {
        module: {name: functools.partial(_Held, getattr(module, name))} for module, name in followed.holders.items()
    }


def _call_of(bound: Any, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Call:
    if name.startswith(("fit", "partial_fit", "score")) and name != "score_samples":
        raise across_rows(f"{type(bound.__self__).__name__}.{name}")
    rows, options = _rows_and_options(bound, args, kwargs)
    if isinstance(rows, _Held):
        return Call(bound.__self__, name, rows.x, options, rows.options, lambda x: bound(rows.hold(x), **options))
    return Call(bound.__self__, name, as_table(rows), options, {}, lambda x: bound(x, **options))


class _Method:
    """Takes a method's place in its class. Outside the trace, as in any other thread, it gives the method itself."""

    def __init__(self, name: str, original: Any, is_converted: Callable[[Any, str], bool]) -> None:
        self._name, self._original, self._is_converted = name, original, is_converted

    def __get__(self, fitted: Any, owner: type | None = None) -> Any:
        bound, convert = self._original.__get__(fitted, owner), _CONVERT.get()
        if convert is None or not isinstance(bound, MethodType):
            return bound

        @functools.wraps(bound.__func__)
        def call(_: Any, /, *args: Any, **kwargs: Any) -> Any:
            if (
                _CONVERT.get() is None
                or not holds_stand_in((args, kwargs))
                or not self._is_converted(fitted, self._name)
            ):
                return bound(*args, **kwargs)
            result = convert(_call_of(bound, self._name, args, kwargs))
            if not self._name.endswith("transform"):
                _PREDICTED.update(part.block for part in result.parts if isinstance(part.block, Value))
            return stand_in(result.example, result)

        return MethodType(call, fitted)


def rebound(function: Any) -> Any:
    """A method that was taken from its object before the trace, as `model.predict` is, taken again."""
    if type(function) is functools.partial and (inner := rebound(function.func)) is not function.func:
        return functools.partial(inner, *function.args, **function.keywords)
    if type(function) is not MethodType:
        return function
    fitted, name = function.__self__, getattr(function, "__name__", "")
    now = inspect.getattr_static(type(fitted), name, None)
    is_followed = isinstance(now, _Method) or getattr(now, "__wrapped__", None) is function.__func__
    return getattr(fitted, name) if is_followed else function


def _following(original: Any, implementation: Callable[..., Any]) -> Any:
    @functools.wraps(original)
    def call(*args: Any, **kwargs: Any) -> Any:
        if _CONVERT.get() is None or not holds_stand_in((args, kwargs)):
            return original(*args, **kwargs)
        with unwatched():
            out = original(*examples(args), **examples(kwargs))
        return implementation(out, *args, **kwargs)

    return call


def _swap_functions(functions: Mapping[Any, Any], undo: contextlib.ExitStack) -> None:
    """In every module that has imported one under its own name; and a method in its class."""
    for original, swap in functions.items():
        owner_name, _, name = original.__qualname__.rpartition(".")
        if owner := getattr(sys.modules[original.__module__], owner_name, None):
            undo.callback(setattr, owner, name, original)
            setattr(owner, name, swap)
    by_name = {original.__name__: (original, swap) for original, swap in functions.items()}
    for module in list(sys.modules.values()) if functions else ():
        namespace = vars(module) if type(module) is ModuleType else {}
        for name in namespace.keys() & by_name.keys():
            original, swap = by_name[name]
            if namespace[name] is original:
                undo.callback(namespace.__setitem__, name, original)
                namespace[name] = swap


def _rebind(function: Any, swaps: Mapping[Any, Any], undo: contextlib.ExitStack) -> None:
    """The methods and functions that the function, or its object, has under names of its own."""

    def again(value: Any) -> Any:
        return swaps.get(value, value) if type(value) is FunctionType else rebound(value)

    attributes = getattr(function.__self__, "__dict__", {}) if type(function) is MethodType else {}
    function = inspect.unwrap(function)
    for namespace in getattr(function, "__globals__", {}), attributes:
        for name, value in list(namespace.items()):
            if (new := again(value)) is not value:
                undo.callback(namespace.__setitem__, name, value)
                namespace[name] = new
    for cell in getattr(function, "__closure__", None) or ():
        with contextlib.suppress(ValueError):  # it is empty
            if (new := again(value := cell.cell_contents)) is not value:
                undo.callback(setattr, cell, "cell_contents", value)
                cell.cell_contents = new


@contextlib.contextmanager
def following(followed: Followed, convert: Callable[[Call], Table], function: Any) -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        undo.callback(_CONVERT.reset, _CONVERT.set(convert))
        for owner, name in followed.methods:
            original = vars(owner)[name]
            undo.callback(setattr, owner, name, original)
            setattr(owner, name, _Method(name, original, followed.is_converted))
        swaps = {original: _following(original, traced) for original, traced in followed.functions.items()}
        _swap_functions(swaps, undo)
        _rebind(function, swaps, undo)
        yield
