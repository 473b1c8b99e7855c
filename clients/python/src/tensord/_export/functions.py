"""A plain function or a method as a step, with the fitted objects that it calls."""

import importlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

from tensord._export.inputs import Records
from tensord._export.keywords import meaning
from tensord._export.models.registry import MODELS, prediction, register_models
from tensord._export.registry import (
    CONVERTED_LIBRARIES,
    CONVERTERS,
    convert,
    library_answer,
    refuse_option,
    register_converters,
)
from tensord._export.subclasses import as_parent, known_class
from tensord._graph import Table
from tensord._proof.parts import LIBRARIES, is_foreign, library_of
from tensord._proof.polars_rows import stands_for_polars
from tensord._trace import trace
from tensord._trace.fitted_calls import Call, Followed
from tensord.errors import ExportError

Implementation = TypeVar("Implementation", bound=Callable[..., Any])

_FUNCTIONS: dict[Any, Callable[..., Any]] = {}
_BASES = (("sklearn.base", "BaseEstimator"), ("lightgbm", "Booster"), ("xgboost", "Booster"), ("catboost", "CatBoost"))
_HOLDERS = {"xgboost": "DMatrix", "catboost": "Pool"}
_METHODS = (
    *("transform", "inverse_transform", "predict", "predict_proba", "predict_log_proba", "decision_function"),
    *("score_samples", "apply", "inplace_predict", "calc_leaf_indexes"),
    *("fit", "partial_fit", "fit_transform", "fit_predict", "score"),
)
# These only call their parts, so they are traced like the user's own code, and may have the user's own classes in them.
_DELEGATES = ("Pipeline", "BaseSearchCV")


def _with_subclasses(kind: type[object]) -> Iterator[type]:
    yield kind
    for subclass in kind.__subclasses__():
        yield from _with_subclasses(subclass)


def _library_methods() -> list[tuple[type, str]]:
    """Of the libraries that are loaded: no object of another can be there."""
    bases = [getattr(sys.modules[module], name) for module, name in _BASES if sys.modules.get(module)]
    owners = {owner for base in bases for kind in _with_subclasses(base) for owner in kind.__mro__}
    return [
        (owner, name)
        for owner in owners
        if library_of(owner) in (*LIBRARIES, "category_encoders") and owner.__name__ not in _DELEGATES
        for name in _METHODS
        if name in vars(owner)
    ]


def _known_class(fitted: Any, method: str) -> type | None:
    if method == "transform":
        register_converters(fitted)
        return known_class(fitted, CONVERTERS)
    register_models(fitted)
    return known_class(fitted, MODELS)


def _is_converted(fitted: Any, method: str) -> bool:
    """If not, the library's own code is traced."""
    return method != "transform" or not is_foreign(fitted) or _known_class(fitted, method) is not None


def _converted(call: Call) -> Table:
    method, keywords = meaning(call)
    answer = cache(partial(library_answer, call.library, call.x.example))
    parent = _known_class(call.fitted, method)
    if parent is None and is_foreign(call.fitted):
        raise ExportError(f"tensord cannot export the {method} that {type(call.fitted).__name__} inherits")
    fitted = as_parent(call.fitted, parent, answer) if parent else call.fitted
    if method == "transform":
        for option, value in keywords.items():
            raise refuse_option(option, value, "call transform without it")
        table = convert(fitted, call.x)
        return table if fitted is call.fitted else replace(table, example=answer())
    return replace(Table.of(prediction(fitted, call.x, method, answer, keywords)), example=answer())


def follows(*functions: Any) -> Callable[[Implementation], Implementation]:
    """Registers the traced form of a library's functions. It takes the result on the examples, then the arguments."""

    def register(implementation: Implementation) -> Implementation:
        _FUNCTIONS.update(dict.fromkeys(functions, implementation))
        return implementation

    return register


def traced(function: Callable[[Any], Any], x: Table | Records) -> Table | dict[str, Table]:
    if isinstance(x, Records):
        x = x.as_table()
    for library in filter(sys.modules.get, CONVERTED_LIBRARIES):
        importlib.import_module(f"tensord._export.{library}")  # which registers its functions
    if stands_for_polars(x.example):
        from tensord._polars import OnPolars

        function = OnPolars(function, x)
    holders = {module: holder for name, holder in _HOLDERS.items() if (module := sys.modules.get(name))}
    return trace(function, x, Followed(_library_methods(), holders, _converted, _is_converted, _FUNCTIONS))
