"""A copy of an object to trace, in which the attributes that each call changes cannot reach a result."""

import contextlib
import copy
import io
import pickle
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NoReturn

import numpy as np

from tensord._proof.parts import is_fitted_object, is_foreign, parts_of
from tensord._proof.subject import quietly
from tensord._trace.stand_in import StandIn
from tensord.errors import ExportError

_UNCALLED: ContextVar[dict[int, Any]] = ContextVar("uncalled")
_RECORDING = ("add", "append", "extend", "update", "__setitem__")
_READING = (
    "bool len iter hash index int float array getitem contains eq ne lt le gt ge neg abs call array_ufunc "
    "add sub mul truediv floordiv mod pow radd rsub rmul rtruediv rfloordiv rmod rpow"
)


class _Changing:
    """Takes the place of a counter or a log: it can be added to, and not read."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise ExportError(
            f"each call changes self.{self._name}, and this reads it, so a record's result would depend on the calls "
            "before it. Set it in fit"
        )

    def __getattr__(self, name: str) -> Any:
        return (lambda *_, **__: None) if name in _RECORDING else self._refuse()

    def __setitem__(self, key: Any, value: Any) -> None:
        return None

    def __iadd__(self, other: Any) -> "_Changing":
        return self


for _name in _READING.split():
    setattr(_Changing, f"__{_name}__", _Changing._refuse)


class _Labels(np.ndarray[Any, Any]):
    """For `self.classes_[ids]`: a plain array would ask the ids for their values."""

    def __getitem__(self, key: Any) -> Any:
        return self.take(key) if isinstance(key, StandIn) else self.view(np.ndarray)[key]

    def take(self, indices: Any, axis: Any = None) -> Any:  # type: ignore[override]
        return np.take(self.view(np.ndarray), indices)


def _copy_of(fitted: Any) -> Any:
    """It shares the libraries' own fitted objects, and what cannot be copied, such as a lock."""
    shared = {id(part): part for part in parts_of(fitted) if not is_foreign(part)}
    twin = shared[id(fitted)] = copy.copy(fitted)
    for name, value in getattr(fitted, "__dict__", {}).items():
        with contextlib.suppress(TypeError, pickle.PickleError):
            vars(twin)[name] = copy.deepcopy(value, shared)
    return twin


class _Fingerprinter(pickle.Pickler):
    def persistent_id(self, part: Any) -> int | None:
        is_code = callable(part) and hasattr(part, "__code__")
        return (
            id(part) if is_code or isinstance(part, type) or (is_fitted_object(part) and not is_foreign(part)) else None
        )


def _fingerprints(fitted: Any) -> dict[str, bytes]:
    prints = {}
    for name, value in getattr(fitted, "__dict__", {}).items():
        with contextlib.suppress(TypeError, AttributeError, pickle.PickleError), io.BytesIO() as file:
            _Fingerprinter(file).dump(value)
            prints[name] = file.getvalue()
    return prints


def keep_uncalled(*roots: Any) -> None:
    """Before anything is called on the sample, since an object might learn from the first rows that it sees."""
    _UNCALLED.set({id(part): _copy_of(part) for part in parts_of(roots) if is_foreign(part)})


def traceable_copy(fitted: Any, call: Callable[[Any, Any], Any], example: Any) -> Any:
    """`call(fitted, rows)` is what will be traced. What only the first call sets, such as a cache, stays readable."""
    uncalled = _UNCALLED.get({}).get(id(fitted), fitted)
    used, states = _copy_of(uncalled), []
    for _ in range(2):
        with quietly(), contextlib.suppress(Exception):  # the trace will say where it fails
            call(used, copy.deepcopy(example))
        states.append(_fingerprints(used))
    twin = _copy_of(uncalled)
    for name, value in getattr(twin, "__dict__", {}).items():
        if type(value) is np.ndarray and value.ndim == 1 and name.rstrip("_") in ("classes", "labels"):
            vars(twin)[name] = value.view(_Labels)
    for name, state in states[1].items():
        if state != states[0].get(name):
            vars(twin)[name] = _Changing(name)
    return twin
