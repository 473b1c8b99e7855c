"""A plain function as a step."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from tensord._export.inputs import Records
from tensord._graph import Table, Value
from tensord.errors import ExportError

CATEGORIES: ContextVar[Any] = ContextVar("categories", default=None)
"""The `pandas_categorical` of a last LightGBM step, which fixes what astype("category") means."""


def traced(function: Callable[[Any], Any], x: Table | Records) -> Table | dict[str, Value]:
    from tensord._trace import trace  # it imports pandas

    if isinstance(x, Records):
        raise ExportError("a function cannot be traced on a list of dicts; give the sample as a DataFrame")
    return trace(function, x, categories=CATEGORIES.get())
