"""Runs a plain function on stand-ins for its columns, which record what it does as steps."""

import contextlib
import copy
import sys
import threading
import warnings
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import Any

import numpy as np

from tensord._graph import Table
from tensord._trace import lengths, numpy_calls, sparse_calls
from tensord._trace.array import RecordList, is_of_dicts
from tensord._trace.fitted_calls import Call, Followed, following, holder_swaps, rebound
from tensord._trace.outputs import as_table
from tensord._trace.patches import swapped
from tensord._trace.picked_rows import Picked
from tensord._trace.stand_in import StandIn, sharing_memory, stand_in, traced
from tensord._trace.watch import unwatched, watching
from tensord.errors import ExportError

_ONE_TRACE = threading.RLock()  # two threads would otherwise put back each other's patches


class _Patches(contextlib.ExitStack):
    """All that is changed in the libraries while a function is traced."""

    def __init__(self, function: Any, followed: Followed) -> None:
        super().__init__()
        self._function, self._followed = getattr(function, "func", function), followed

    def apply(self) -> None:
        swaps = {np: numpy_calls.SWAPS, **holder_swaps(self._followed)}
        if pandas := sys.modules.get("pandas"):
            from tensord._trace import keyed_rows, pandas_calls

            swaps[pandas] = pandas_calls.SWAPS
        if sparse := sys.modules.get("scipy.sparse"):
            swaps[sparse] = sparse_calls.swaps(sparse)
        if special := sys.modules.get("scipy.special"):
            swaps[special] = {"softmax": traced(special.softmax, numpy_calls.softmax, "scipy.special.softmax")}
        self.enter_context(lengths.making_constants())
        self.enter_context(swapped(swaps, self._function))
        self.enter_context(following(self._followed, self._convert, self._function))
        if pandas:
            self.enter_context(pandas_calls.filling_empty_frames())
            self.enter_context(pandas_calls.vectorizing())
            self.enter_context(keyed_rows.looking_up())
        self.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")  # the examples' values do not matter
        self.enter_context(np.errstate(all="ignore"))

    def _convert(self, call: Call) -> Table:
        """Without the patches: a module that is imported meanwhile would keep them, and a converter may trace too."""
        self.close()
        try:
            with unwatched():
                return self._followed.convert(call)
        finally:
            self.apply()


def _checked(result: Any) -> StandIn:
    if isinstance(result, Picked):
        raise result.refusal
    if not isinstance(result, StandIn):
        raise ExportError(
            "the function must give an array, a Series, a DataFrame or a dict of them, computed from its argument; "
            f"it gave a {type(result).__name__}"
        )
    return result


def trace(function: Callable[[Any], Any], x: Table, followed: Followed) -> Table | dict[str, Table]:
    """What the function makes of `x`. Categorical columns hold their labels, until they become outputs."""
    with _ONE_TRACE:
        # Code on dicts may never import pandas, which the interpreter of its loops needs.
        if "pandas" not in sys.modules and not (is_of_dicts(x.example) and find_spec("pandas")):
            return _trace_once(function, x, followed)
        from tensord._trace.per_value.over_columns import with_comprehensions
        from tensord._trace.row_labels import remembering

        with remembering():
            return with_comprehensions(lambda: _trace_once(function, x, followed))


def _trace_once(function: Callable[[Any], Any], x: Table, followed: Followed) -> Table | dict[str, Table]:
    with _Patches(function, followed) as patches:
        patches.apply()
        with sharing_memory(), watching():
            make = RecordList if is_of_dicts(x.example) else stand_in
            result = rebound(function)(make(copy.deepcopy(x.example), x))
            if isinstance(result, Mapping):
                return {name: as_table(_checked(column)) for name, column in result.items()}
            return as_table(_checked(result))
