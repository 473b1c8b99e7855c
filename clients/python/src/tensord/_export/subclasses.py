"""An object of a subclass, as one of the library's class whose method it inherits or calls through `super()`."""

import inspect
import sys
from collections.abc import Callable, Container
from types import FrameType
from typing import Any

from tensord._proof.parts import LIBRARIES, library_of
from tensord.errors import ExportError

# The library asks these about the object, and they change no value.
_DESCRIBING = (
    "__sklearn_tags__",
    "__sklearn_is_fitted__",
    "_more_tags",
    "_get_estimator",
    "get_feature_names_out",
    "get_params",
)


def known_class(fitted: Any, known: Container[type]) -> type | None:
    """The nearest of its classes that is a library's, if that has a converter."""
    nearest = (kind for kind in type(fitted).__mro__[:-1] if kind in known or _is_whole_estimator(kind))
    kind = next(nearest, None)
    return kind if kind is not None and kind in known else None


def _is_whole_estimator(kind: type) -> bool:
    return library_of(kind) in LIBRARIES and hasattr(kind, "fit")


def as_parent(fitted: Any, parent: type, call: Callable[[], Any]) -> Any:
    """`call` runs the parent's method on it, which must not come back to a method of the subclass."""
    if type(fitted) is parent:
        return fitted
    added = [kind for kind in reversed(type(fitted).__mro__) if kind not in parent.__mro__]
    members = {name: x for kind in added for name, x in vars(kind).items() if name not in _DESCRIBING}
    functions = {
        name: inspect.unwrap(getattr(x, "fget", None) or getattr(x, "__func__", x)) for name, x in members.items()
    }
    names = {x.__code__: name for name, x in functions.items() if hasattr(x, "__code__")}
    reached = []

    def on_event(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and frame.f_code in names:
            reached.append(names[frame.f_code])

    previous = sys.getprofile()
    sys.setprofile(on_event)
    try:
        call()
    finally:
        sys.setprofile(previous)
    if reached:
        raise ExportError(
            f"{type(fitted).__name__} has its own {reached[0]}, which {parent.__name__}'s code calls, and that code "
            "cannot be traced. Override the outer method too, or do that work in a step of its own"
        )
    plain: Any = object.__new__(parent)
    constants = {name: x for name, x in members.items() if not name.startswith("_") and not hasattr(x, "__get__")}
    vars(plain).update(constants | vars(fitted))
    return plain
