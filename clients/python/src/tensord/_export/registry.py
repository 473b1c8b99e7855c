"""Finds a scikit-learn transformer's converter, and gives its result the form that the library's has."""

import copy
import importlib
import sys
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from itertools import groupby
from typing import Any, TypeVar

import numpy as np

from tensord._arrays.exact import is_from
from tensord._export.inputs import Records, needing_columns
from tensord._graph import Sparse, Table, Value
from tensord._graph.nodes import dtype_name
from tensord._proof.parts import is_foreign, library_of
from tensord._proof.polars_rows import as_example, is_polars, to_polars
from tensord._trace.array import is_of_dicts
from tensord._trace.open_columns import placeholders
from tensord.errors import ExportError

Converter = TypeVar("Converter", bound=Callable[..., Table | Value | Sparse])

CONVERTERS: dict[type, tuple[Callable[..., Table | Value | Sparse], frozenset[str] | None]] = {}
CONVERTED_LIBRARIES = ("sklearn", "category_encoders", "feature_engine", "skrub")
RECORD_READERS = (
    "DictVectorizer",
    "FeatureHasher",
    "Pipeline",
    "FeatureUnion",
    "FrozenEstimator",
    "FunctionTransformer",
)

INSPECTOR: ContextVar[Callable[[Table], None] | None] = ContextVar("inspector", default=None)
"""Sees each step's result, whose `example` is the library's answer. Set while looking for the step at fault."""


def converts(*classes: type, options: str | None) -> Callable[[Converter], Converter]:
    """Registers a converter for exactly these classes; that for `object` takes those of users and other libraries.

    `options` are the parameters that it has been written for; None if it runs the class's own code.
    """

    def register(converter: Converter) -> Converter:
        for kind in classes:
            if kind in CONVERTERS:
                raise ValueError(f"{kind.__name__} has two converters")
            CONVERTERS[kind] = converter, None if options is None else frozenset(options.split())
        return converter

    return register


def refuse_option(option: str, value: Any, reason: str) -> ExportError:
    shown = getattr(value, "__name__", None) or repr(value)
    return ExportError(f"{option}={shown} cannot be exported: {reason}")


def register_converters(fitted: Any) -> None:
    """Those of the libraries that it comes from."""
    for library in {library_of(kind) for kind in type(fitted).__mro__}.intersection(CONVERTED_LIBRARIES):
        importlib.import_module(f"tensord._export.{library}")


def check_options(fitted: Any, known: frozenset[str] | None) -> None:
    if known is None:
        return
    for option, value in fitted.get_params(deep=False).items():
        if option not in known:
            raise refuse_option(option, value, "tensord does not know this option")


def step_label(fitted: Any, step: str) -> str:
    """For an error. `make_pipeline` names a step after its class, which need not be said twice."""
    kind = type(fitted).__name__
    return kind if step in ("", kind.lower()) else f"{step} ({kind})"


def _converter_of(fitted: Any) -> Callable[..., Table | Value | Sparse]:
    register_converters(fitted)
    if type(fitted) not in CONVERTERS and not is_foreign(fitted):
        raise ExportError("tensord cannot export this class; a class or a function of plain NumPy code may do instead")
    converter, options = CONVERTERS.get(type(fitted)) or CONVERTERS[object]
    check_options(fitted, options)
    return converter


def library_answer(transform: Callable[[Any], Any], example: Any) -> Any:
    with warnings.catch_warnings():
        warnings.resetwarnings()  # scikit-learn sets each filter again for each branch
        warnings.simplefilter("ignore")
        try:
            return transform(copy.deepcopy(to_polars(example)))  # with copy=False it would be written to
        except Exception as cause:
            raise ExportError(f"the library itself fails on the sample: {type(cause).__name__}: {cause}") from cause


def _widened(table: Table, dtype: Any) -> Table:
    """A float stays one, since the library's integers may be only this example's."""
    if not isinstance(dtype, np.dtype) or dtype.kind not in "biuf":
        return table
    ours = {part.block.dtype for part in table.parts}
    if "string" in ours or (dtype.kind != "f" and any(name.startswith("float") for name in ours)):
        return table
    return table.cast(dtype_name(dtype))


def _conform(table: Table, answer: Any) -> Table:
    if table.example is not None and placeholders(table):  # the answer has the dummies of its few rows
        return table
    if is_of_dicts(table.example):  # the answer's dicts may lack keys
        return table
    if is_polars(answer):
        answer = as_example(answer)
    shape = answer.shape if hasattr(answer, "shape") else np.asarray(answer, object).shape
    is_vector = len(shape) == 1
    if not is_vector and shape[1:] != (table.width,):
        raise ExportError(f"the library gives rows of shape {shape[1:]}, but tensord has {table.width} columns")
    names = None
    if is_from(answer, "pandas", "DataFrame"):
        names, dtypes = list(answer.columns), list(answer.dtypes)
        runs = groupby(range(table.width), dtypes.__getitem__)
        table = Table.join([_widened(table.select(list(run)), dtype) for dtype, run in runs] or [table])
    else:
        table = _widened(table, getattr(answer, "dtype", None))
    return replace(table, names=names, is_sparse=hasattr(answer, "tocsr"), is_vector=is_vector, example=answer)


def _has_answers_of_parts(fitted: Any, x: Table | Records) -> bool:
    """Whether its converter may give the example, from those of its steps, which then need not all run again."""
    if is_from(fitted, "sklearn.pipeline", "Pipeline") and type(fitted) in CONVERTERS:
        return any(hasattr(step, "transform") for _, step in fitted.steps[-1:])
    if not is_from(fitted, "sklearn.compose", "ColumnTransformer") or type(fitted) not in CONVERTERS or INSPECTOR.get():
        return False
    configured = getattr(fitted, "_sklearn_output_config", {}).get("transform")
    gives_array = (configured or sys.modules["sklearn"].get_config()["transform_output"]) == "default"
    names = x.names if isinstance(x, Table) else None
    return gives_array and bool(names) and names == list(getattr(fitted, "feature_names_in_", ()))


def convert(fitted: Any, x: Table | Records, step: str = "") -> Table:
    """`step` is the user's name for the transformer, if it has one."""
    try:
        converter = _converter_of(fitted)
        is_reader = is_foreign(fitted) or any(base.__name__ in RECORD_READERS for base in type(fitted).__mro__)
        x = x if is_reader else needing_columns(x)
        has_parts = _has_answers_of_parts(fitted, x)
        answer = None if has_parts else library_answer(fitted.transform, x.example)
        graph = x.graph
        outer, graph.maker = graph.maker, type(fitted).__name__
        result = converter(fitted, x)
        graph.maker = outer
        table = result if isinstance(result, Table) else Table.of(result)
        if has_parts and table.example is None:
            table = _conform(table, library_answer(fitted.transform, x.example))
        elif not (has_parts and hasattr(fitted, "steps")):  # a last step's result has its form already
            table = _conform(table, table.example if has_parts else answer)
        if inspector := INSPECTOR.get():
            inspector(table)
    except ExportError as error:
        raise error.within(step_label(fitted, step)) from error.__cause__
    return table
