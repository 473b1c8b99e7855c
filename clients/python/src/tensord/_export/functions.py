"""A plain function as a step, with the fitted objects that it calls."""

import importlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

from tensord._export.inputs import Records
from tensord._export.keywords import meaning
from tensord._export.models.registry import LIBRARIES, prediction
from tensord._export.registry import convert, library_answer, refuse_option
from tensord._graph import Table
from tensord._trace import trace
from tensord._trace.fitted_calls import Call, Followed
from tensord.errors import ExportError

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
        if owner.__module__.partition(".")[0] in LIBRARIES and owner.__name__ not in _DELEGATES
        for name in _METHODS
        if name in vars(owner)
    ]


def _converted(call: Call) -> Table:
    method, keywords = meaning(call)
    if method == "transform":
        for option, value in keywords.items():
            raise refuse_option(option, value, "call transform without it")
        importlib.import_module("tensord._export.sklearn")  # which registers the converters
        return convert(call.fitted, call.x)
    answer = cache(partial(library_answer, call.library, call.x.example))
    return replace(Table.of(prediction(call.fitted, call.x, method, answer, keywords)), example=answer())


def traced(function: Callable[[Any], Any], x: Table | Records) -> Table | dict[str, Table]:
    if isinstance(x, Records):
        raise ExportError("a function cannot be traced on a list of dicts; give the sample as a DataFrame")
    holders = {module: holder for name, holder in _HOLDERS.items() if (module := sys.modules.get(name))}
    return trace(function, x, Followed(_library_methods(), holders, _converted))
