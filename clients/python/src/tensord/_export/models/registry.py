"""Finds a model's converter, and gives each of its results the shape and dtype that the library's has."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from tensord._export.inputs import Records
from tensord._export.registry import check_options, convert, library_answer, refuse_option, step_label
from tensord._graph import Table, Value, op
from tensord._proof.models import call_model, split_model
from tensord._proof.parts import LIBRARIES, is_foreign, library_of
from tensord.errors import ExportError

Methods = Mapping[str, Callable[[], Value]]
"""A model's methods by name. Each makes its steps when it is called, so that one may refuse and another export."""
ModelConverter = TypeVar("ModelConverter", bound=Callable[..., Methods])

MODELS: dict[type, tuple[Callable[..., Methods], frozenset[str] | None]] = {}


def predicts(*classes: type, options: str | None = None) -> Callable[[ModelConverter], ModelConverter]:
    """Registers `converter(fitted, x)` for exactly these classes. Its further parameters are `predict`'s keywords.

    `options` are the parameters that it has been written for; None if it reads only what the fit has stored.
    """

    def register(converter: ModelConverter) -> ModelConverter:
        for kind in classes:
            if kind in MODELS:
                raise ValueError(f"{kind.__name__} has two converters")
            MODELS[kind] = converter, None if options is None else frozenset(options.split())
        return converter

    return register


@cache
def _register_library(library: str) -> None:
    folder = importlib.import_module(f"tensord._export.predictors.{library}")
    for module in pkgutil.iter_modules(folder.__path__):
        importlib.import_module(f"{folder.__name__}.{module.name}")


def register_models(fitted: Any) -> None:
    """Those of the libraries that it comes from."""
    for library in {library_of(kind) for kind in type(fitted).__mro__}.intersection(LIBRARIES):
        _register_library(library)


def _converter_of(fitted: Any) -> Callable[..., Methods]:
    register_models(fitted)
    if type(fitted) not in MODELS and not is_foreign(fitted):
        raise ExportError("tensord cannot export this model")
    converter, options = MODELS.get(type(fitted)) or MODELS[object]
    check_options(fitted, options)
    return converter


def _conform(value: Value, answer: Any) -> Value:
    if isinstance(answer, list) and len(value.shape) == 2:
        raise ExportError("its predict_proba gives a list with an array for each target, which a function cannot take")
    answer = np.asarray(answer)
    if value.shape != answer.shape[1:]:
        if np.prod(value.shape) != np.prod(answer.shape[1:]):
            raise ExportError(f"the library gives rows of shape {answer.shape[1:]}, but tensord has {value.shape}")
        value = op("Reshape", value, shape=[-1, *answer.shape[1:]])
    return value.cast(answer.dtype) if answer.dtype.kind in "biuf" else value


def _converted(
    fitted: Any, x: Table | Records, answer_of: Mapping[str, Callable[[], Any]], step: str, keywords: Mapping[str, Any]
) -> dict[str, Value]:
    kind, graph = type(fitted).__name__, x.graph
    try:
        converter = _converter_of(fitted)
        for option, value in keywords.items():
            if option not in list(inspect.signature(converter).parameters)[2:]:
                raise refuse_option(option, value, "make the call without it")
        answers = {method: answer() for method, answer in answer_of.items()}
        graph.needs_bits |= graph.has_model
        graph.has_model = True
        outer, graph.maker = graph.maker, kind
        converted = converter(fitted, x, **keywords)
        if lacking := [method for method in answers if method not in converted]:
            raise ExportError(f"tensord cannot export its {lacking[0]}")
        results = {method: _conform(converted[method](), answer) for method, answer in answers.items()}
        graph.maker = outer
    except ExportError as error:
        raise error.within(step_label(fitted, step)) from error.__cause__
    return results


def predictions(fitted: Any, x: Table | Records, methods: Iterable[str], step: str = "") -> dict[str, Value]:
    """What `fitted.METHOD(x)` gives, for each of the methods. `step` is the user's name for the model."""
    steps, model, name = split_model(fitted, step)
    if model is not None and model is not fitted:
        return predictions(model, x if steps is None else convert(steps, x, step), methods, name)
    answer_of = {method: partial(library_answer, partial(call_model, fitted, method), x.example) for method in methods}
    return _converted(fitted, x, answer_of, step, {})


def prediction(fitted: Any, x: Table, method: str, answer: Callable[[], Any], keywords: Mapping[str, Any]) -> Value:
    """One of the converter's `Methods`, for a call of which `answer` gives the library's result on the example."""
    x.graph.needs_bits = True
    return _converted(fitted, x, {method: answer}, "", keywords)[method]
