"""Runs a plain function on stand-ins for its columns, which record what it does as steps."""

import contextlib
import copy
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tensord._graph import Table
from tensord._trace import numpy_calls
from tensord._trace.array import SparseMatrix
from tensord._trace.patches import swapped
from tensord._trace.stand_in import StandIn, sharing_memory, stand_in
from tensord._trace.watch import watching
from tensord.errors import ExportError


@contextlib.contextmanager
def _tracing(function: Any) -> Iterator[None]:
    user_globals = getattr(getattr(function, "func", function), "__globals__", {})
    with contextlib.ExitStack() as stack:
        swaps = {np: numpy_calls.SWAPS}
        if pandas := sys.modules.get("pandas"):
            from tensord._trace import pandas_calls

            swaps[pandas] = pandas_calls.SWAPS
        stack.enter_context(swapped(swaps, user_globals))
        if pandas:  # only now, since `swapped` keeps other threads' traces out
            stack.enter_context(pandas_calls.filling_empty_frames())
            stack.enter_context(pandas_calls.vectorizing())
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")  # the examples' values do not matter
        stack.enter_context(np.errstate(all="ignore"))
        yield


def _checked(result: Any) -> StandIn:
    if not isinstance(result, StandIn):
        raise ExportError(
            "the function must give an array, a Series, a DataFrame or a dict of them, computed from its argument; "
            f"it gave a {type(result).__name__}"
        )
    return result


def _as_table(result: StandIn) -> Table:
    example = result.example
    return replace(
        result.table,
        names=list(example.columns) if hasattr(example, "columns") else None,
        is_sparse=isinstance(result, SparseMatrix),
        is_vector=result.ndim == 1,
        example=example,
    )


def trace(function: Callable[[Any], Any], x: Table) -> Table | dict[str, Table]:
    """What the function makes of `x`. Categorical columns hold their labels, until they become outputs."""
    with _tracing(function), sharing_memory(), watching():
        result = function(stand_in(copy.deepcopy(x.example), x))
        if isinstance(result, Mapping):
            return {name: _as_table(_checked(column)) for name, column in result.items()}
        return _as_table(_checked(result))
