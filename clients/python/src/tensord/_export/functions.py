"""A plain function as a step."""

from collections.abc import Callable
from typing import Any

from tensord._export.inputs import Records
from tensord._graph import Table
from tensord._trace import trace
from tensord.errors import ExportError


def traced(function: Callable[[Any], Any], x: Table | Records) -> Table | dict[str, Table]:
    if isinstance(x, Records):
        raise ExportError("a function cannot be traced on a list of dicts; give the sample as a DataFrame")
    return trace(function, x)
