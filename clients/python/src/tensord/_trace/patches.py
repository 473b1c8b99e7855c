"""Swaps the functions and classes of NumPy and pandas that have no way to be overridden, while a function is traced."""

import contextlib
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

from tensord._trace.picked_rows import Picked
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
        return getattr(self._original, name)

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


@contextlib.contextmanager
def swapped(swaps: Mapping[ModuleType, Mapping[str, Any]], user_globals: dict[str, Any]) -> Iterator[None]:
    """Swaps names in their modules, and in the user's, where `from pandas import cut` may have put them."""
    with contextlib.ExitStack() as undo:
        for module, names in swaps.items():
            for name, traced in names.items():
                original = getattr(module, name)
                swap = _Swap(original, traced)
                places = [(user_globals, alias) for alias, value in user_globals.items() if value is original]
                for namespace, key in [(vars(module), name), *places]:
                    undo.callback(namespace.__setitem__, key, original)
                    namespace[key] = swap
        yield
