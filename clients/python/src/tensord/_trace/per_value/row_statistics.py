"""What a row's cells come to, as `row.sum()` or `row.idxmax()`."""

import functools
import operator
from typing import Any

import numpy as np
import pandas as pd

from tensord._trace.per_value import columns, flow
from tensord._trace.per_value.calls import function, method
from tensord._trace.per_value.dispatch import Bound, call, cannot, in_python, truth
from tensord._trace.per_value.records import Row, if_series
from tensord._trace.per_value.scalars import cases_of, either, is_traced, kind_of


def _reduced_objects(name: str, row: Row) -> Any:
    """Some numbers of a row that also has text, as `row[["a", "b"]]`. The result is Python's."""
    kinds = {kind_of(x) for cell in row.values() for _, x in cases_of(cell)}
    if name == "sum" and kinds <= {int, float}:  # pandas puts the integer 0 for a gap
        terms = (either(truth(call(pd.isna, x)), 0, x) for x in row.values())
        return functools.reduce(functools.partial(call, operator.add), terms, 0)
    is_plain = len(kinds) == 1 or name == "mean"
    if name not in ("mean", "min", "max") or not kinds <= {int, float} or not is_plain:
        raise cannot(f"{name} of a row that has more than numbers (call it on the columns, with axis=1)")
    dtype = np.dtype(float if float in kinds else np.int64)
    result = _reduced(name, Row({label: call(dtype.type, x) for label, x in row.pairs()}, dtype))
    return result if name == "mean" else call(float if float in kinds else int, result)


def _reduced(name: str, row: Row) -> Any:
    """As the table of such rows does along axis 1."""
    if flow.current().anchor.ragged:
        raise cannot(f"{name} of a row, inside a comprehension over a list,")
    if row.dtype is None:
        return _reduced_objects(name, row)
    if not is_traced(row.values()):
        return in_python(getattr(columns.SERIES(row.values(), list(row.cells), row.dtype), name), [], {})
    table = pd.DataFrame({label: columns.column_of(row.read(label), [1]) for label in row.cells})
    return columns.value_of(getattr(table, name)(axis=1), lambda x: x.array[0])


def _label_of_extreme(name: str, row: Row) -> Any:
    if flow.current().alive is not True or flow.current().catchers:  # its steps refuse a row of gaps
        raise cannot(f"{name} of a row, under a condition or inside `try`,")
    return _reduced(name, row)


for _name in ("sum", "mean", "min", "max", "any", "all", "std", "var", "median", "prod"):
    method(Row, _name)(if_series(functools.partial(_reduced, _name)))
for _name in ("sum", "mean", "min", "max"):
    function(getattr(np, _name))(if_series(functools.partial(_reduced, _name)))
for _name in ("idxmax", "idxmin"):
    method(Row, _name)(if_series(functools.partial(_label_of_extreme, _name)))
method(Row, "count")(if_series(lambda row: _reduced("sum", call(Bound(row, "notna")))))
method(Row, "nunique")(if_series(lambda row: call(int, _reduced("nunique", row))))
