"""Transformers and models of a class that has no converter of its own. Their methods are traced."""

import inspect
from functools import partial
from typing import Any

from tensord._export.functions import traced
from tensord._export.inputs import Records
from tensord._export.models.registry import Methods, predicts
from tensord._export.registry import CONVERTERS, convert, converts, library_answer
from tensord._export.state import traceable_copy
from tensord._export.subclasses import as_parent, known_class
from tensord._graph import Table, Value
from tensord._proof.models import methods_of
from tensord.errors import ExportError


def traced_method(fitted: Any, method: str, x: Table | Records) -> Table:
    twin = traceable_copy(fitted, lambda used, rows: getattr(used, method)(rows), x.example)
    result = traced(getattr(twin, method), x)
    if not isinstance(result, Table):
        raise ExportError(f"its {method} must give an array or a DataFrame")
    return result


@converts(object, options=None)
def own_transformer(fitted: Any, x: Table | Records) -> Table:
    parent = known_class(fitted, CONVERTERS)
    if parent and inspect.getattr_static(fitted, "transform") is inspect.getattr_static(parent, "transform"):
        return convert(as_parent(fitted, parent, partial(library_answer, fitted.transform, x.example)), x)
    return traced_method(fitted, "transform", x)


def _traced_prediction(fitted: Any, method: str, x: Table | Records) -> Value:
    table = traced_method(fitted, method, x)
    return table.column(0) if table.is_vector else table.matrix()


@predicts(object)
def own_model(fitted: Any, x: Table | Records) -> Methods:
    return {method: partial(_traced_prediction, fitted, method, x) for method in methods_of(fitted)}
