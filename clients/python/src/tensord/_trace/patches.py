"""Swaps the functions and classes of NumPy and pandas that have no way to be overridden, while a function is traced."""

import contextlib
import inspect
from collections.abc import Iterator, Mapping
from types import CellType, FunctionType, ModuleType
from typing import Any

from tensord._trace.array import RecordList
from tensord._trace.picked_rows import Picked
from tensord._trace.refusals import is_library, unknown
from tensord._trace.stand_in import OneValue, holds_stand_in


class _Swap:
    """Is the original in every way, until it is given a stand-in."""

    def __init__(self, original: Any, traced: Any) -> None:
        self._original, self._traced = original, traced

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if args and isinstance(args[0], OneValue):
            return args[0].through(self._original, args, kwargs)
        if args and isinstance(args[0], Picked):
            return args[0].call(self._traced, *args, **kwargs)
        return (self._traced if holds_stand_in((args, kwargs)) else self._original)(*args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return (self._traced if holds_stand_in(key) else self._original)[key]

    def __getattr__(self, name: str) -> Any:
        if name in ("from_records", "from_dict"):
            return _Swap(getattr(self._original, name), self._of_dicts)
        return getattr(self._original, name)

    def _of_dicts(self, data: Any, **options: Any) -> Any:
        if options.keys() - {"columns"} or not isinstance(data, RecordList):
            raise unknown("from_records or from_dict of anything but a list of dicts, or with options,")
        return self._traced(data, **options)

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, self._original)

    def __subclasscheck__(self, subclass: type) -> bool:
        return issubclass(subclass, self._original)

    def __mro_entries__(self, _: Any) -> tuple[type]:
        return (self._original,)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._original

    def __hash__(self) -> int:
        return hash(self._original)

    def __or__(self, other: Any) -> Any:
        return self._original | other

    def __ror__(self, other: Any) -> Any:
        return other | self._original


def _enclosed(function: Any) -> list[tuple[CellType, Any]]:
    """The variables that a function has from those round it, and so on for the functions among them."""
    found: dict[int, tuple[CellType, Any]] = {}
    waiting = [function]
    while waiting:
        for cell in getattr(waiting.pop(), "__closure__", None) or ():
            with contextlib.suppress(ValueError):  # it is empty
                if id(cell) not in found:
                    found[id(cell)] = cell, (value := cell.cell_contents)
                    waiting += [value] if type(value) is FunctionType and not is_library(value.__globals__) else []
    return list(found.values())


@contextlib.contextmanager
def swapped(swaps: Mapping[ModuleType, Mapping[str, Any]], function: Any) -> Iterator[None]:
    """Swaps names in their modules, and in the user's, where `from pandas import cut` may have put them."""
    function = inspect.unwrap(function)
    user_globals, enclosed = getattr(function, "__globals__", {}), _enclosed(function)
    with contextlib.ExitStack() as undo:
        for module, names in swaps.items():
            for name, traced in names.items():
                original = getattr(module, name)
                swap = _Swap(original, traced)
                places = [(user_globals, alias) for alias, value in user_globals.items() if value is original]
                for namespace, key in [(vars(module), name), *places]:
                    undo.callback(namespace.__setitem__, key, original)
                    namespace[key] = swap
                for cell in (cell for cell, value in enclosed if value is original):
                    undo.callback(setattr, cell, "cell_contents", original)
                    cell.cell_contents = swap
        yield
