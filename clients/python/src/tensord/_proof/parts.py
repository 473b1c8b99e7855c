"""The fitted objects that one is made of, and which of them are not scikit-learn's or a booster's own."""

from collections.abc import Iterator
from typing import Any

LIBRARIES = ("sklearn", "lightgbm", "xgboost", "catboost")


def library_of(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


def is_fitted_object(part: Any) -> bool:
    is_step = any(hasattr(type(part), method) for method in ("transform", "predict", "predict_proba"))
    return is_step and library_of(type(part)) not in ("pandas", "keras")


def is_foreign(part: Any) -> bool:
    return is_fitted_object(part) and library_of(type(part)) not in LIBRARIES


def parts_of(fitted: Any) -> Iterator[Any]:
    """Itself too."""
    waiting, seen = [fitted], set()
    while waiting:
        part = waiting.pop()
        is_container = type(part) in (list, tuple, dict)
        if id(part) in seen or not (is_container or is_fitted_object(part)):
            continue
        seen.add(id(part))
        if not is_container:
            yield part
            part = getattr(part, "__dict__", {})
        waiting.extend(x for x in (part.values() if type(part) is dict else part) if type(x) not in (str, int, float))
