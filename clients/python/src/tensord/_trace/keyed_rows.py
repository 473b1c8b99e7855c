"""`table.loc[keys]` and `table.reindex(keys)`, where the table is learnt and the keys are a column."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from tensord._graph import op, require
from tensord._trace import merging
from tensord._trace.refusals import unknown
from tensord._trace.stand_in import Opaque, StandIn, holds_stand_in, stand_in

_SERIES = pd.Series  # the class itself, also while its name is swapped
_LOC = type(_SERIES().loc)


class _LookedUp(Opaque):
    """The rows of a Series at each record's key. They are labelled by the keys, so only their values serve."""

    def __init__(self, table: Any, keys: StandIn, must_be_there: bool) -> None:
        if table.ndim != 1 or keys.ndim != 1 or table.index.nlevels != 1 or keys.cells().dtype.kind == "b":
            raise unknown("picking the rows of anything but a Series, by one column of keys (use a left merge),")
        if not table.index.is_unique:
            raise unknown("picking rows by key, from a Series that has a label twice,")
        super().__init__(table.reindex(keys.example))
        rows = merging.rows_in([keys], merging.levels(table.index))
        if must_be_there:
            rows = require(rows, rows < len(table), "a key is not in the function's table")
        stays_whole = must_be_there and isinstance(table.dtype, np.dtype) and table.dtype.kind in "bi"
        values = op("Gather", table.to_numpy(), rows) if stays_whole else merging.column_at(rows, table)
        self._values = stand_in(self.example.reset_index(drop=True), values)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._values, name) if name in ("values", "to_numpy", "tolist") else super().__getattr__(name)


def _reindex(original: Callable[..., Any], table: Any, /, *args: Any, **kwargs: Any) -> Any:
    if len(args) == 1 and not kwargs and isinstance(args[0], StandIn):
        return _LookedUp(table, args[0], must_be_there=False)
    return original(table, *args, **kwargs)


def _located(original: Callable[..., Any], loc: Any, key: Any) -> Any:
    if type(key) is tuple and list(map(holds_stand_in, key)) == [True, False]:
        is_cell = loc.obj.ndim == 2 and loc.obj.index.nlevels == 1
        return (loc.obj[key[1]] if is_cell else loc.obj).loc[key[0]]
    return _LookedUp(loc.obj, key, must_be_there=True) if isinstance(key, StandIn) else original(loc, key)


@contextlib.contextmanager
def _patched(owner: type, name: str, replacement: Callable[..., Any]) -> Iterator[None]:
    original, is_own = getattr(owner, name), name in vars(owner)
    setattr(owner, name, lambda *args, **kwargs: replacement(original, *args, **kwargs))
    try:
        yield
    finally:
        if is_own:
            setattr(owner, name, original)
        else:
            delattr(owner, name)


@contextlib.contextmanager
def looking_up() -> Iterator[None]:
    with _patched(_SERIES, "reindex", _reindex), _patched(_LOC, "__getitem__", _located):
        yield
