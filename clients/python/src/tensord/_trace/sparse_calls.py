"""scipy.sparse's functions and constructors. Each takes SciPy's result on the examples, and then its arguments."""

from types import ModuleType
from typing import Any

import numpy as np

from tensord._graph import Table
from tensord._trace.refusals import unknown
from tensord._trace.stand_in import StandIn, traced


def _hstack(out: Any, blocks: Any, format: Any = None, dtype: Any = None) -> Table:
    if not all(isinstance(block, StandIn) and block.ndim == 2 for block in blocks):
        raise unknown("scipy.sparse.hstack of anything but tables of the records")
    return Table.of(Table.join(block.table for block in blocks).rows(np.dtype(out.dtype).name))


def _matrix(out: Any, arg1: Any, *, dtype: Any = None) -> Table:
    if not isinstance(arg1, StandIn) or arg1.ndim != 2:
        raise unknown("a sparse matrix of anything but a table of the records")
    return _hstack(out, [arg1])


_CALLS: dict[str, Any] = {"hstack": _hstack, "csr_matrix": _matrix, "csr_array": _matrix}


def swaps(sparse: ModuleType) -> dict[str, Any]:
    return {name: traced(getattr(sparse, name), call, f"scipy.sparse.{name}") for name, call in _CALLS.items()}
