"""scikit-learn's functions that a class calls around its own work: those that validate, and `set_output`."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing, _set_output, validation
from sklearn.utils._indexing import _get_column_indices

from tensord._export.functions import follows
from tensord._export.sklearn.numbers import finite
from tensord._graph import Table
from tensord._trace.outputs import as_table
from tensord._trace.refusals import picks_rows
from tensord._trace.stand_in import StandIn, holds_stand_in, stand_in
from tensord.errors import ExportError


def checked(x: StandIn, out: Any, ensure_all_finite: Any = True) -> StandIn:
    """`x` as `check_array` gives it, which is `out`."""
    if hasattr(out, "tocsr"):
        rows = x.table.rows(out.dtype)
        if ensure_all_finite:
            rows = replace(rows, values=finite(rows.values, allow_nan=ensure_all_finite is not True))
        return stand_in(out, Table.of(rows))
    array: Any = np.asarray(x, out.dtype)
    if not ensure_all_finite or out.dtype.kind not in "biuf" or not array.table.dtype.startswith("float"):
        return stand_in(out, array.table)
    values = finite(array.tensor(), allow_nan=ensure_all_finite is not True)
    return stand_in(out, Table.of(values).with_sources_of(x.table))


def _with_options(x: StandIn, out: Any, options: dict[str, Any]) -> StandIn:
    if options.get("ensure_non_negative"):
        raise ExportError("check_array cannot be traced with ensure_non_negative: do without it")
    if out is x.example and hasattr(out, "iloc"):
        return x
    older = options.get("force_all_finite", "deprecated")
    asked = options.get("ensure_all_finite") if older == "deprecated" else older
    return checked(x, out, True if asked is None else asked)


@follows(validation.check_array, validation.as_float_array)
def _check_array(out: Any, array: StandIn, *_: Any, **options: Any) -> StandIn:
    return _with_options(array, out, options)


@follows(validation.validate_data)
def _validate_data(out: Any, _: Any, X: StandIn, **options: Any) -> StandIn:
    return X if options.get("skip_check_array") else _with_options(X, out, options)


@follows(validation.column_or_1d)
def _column_or_1d(out: Any, y: StandIn, **_: Any) -> StandIn:
    return checked(y, out, ensure_all_finite=False)


@follows(validation._check_feature_names, validation._check_n_features, validation._num_features)
def _about_columns(out: Any, *_: Any, **__: Any) -> Any:
    return out


@follows(_safe_indexing)
def _chosen_columns(out: Any, X: StandIn, indices: Any, *, axis: int = 0) -> StandIn:
    if axis != 1 or holds_stand_in(indices):
        raise picks_rows("picking rows")
    return stand_in(out, X.table.select(_get_column_indices(X.example, indices)))


@follows(_set_output._wrap_data_with_container)
def _in_container(out: Any, method: str, data_to_wrap: Any, *_: Any) -> Any:
    if not isinstance(data_to_wrap, StandIn) or out is data_to_wrap.example:
        return data_to_wrap
    return stand_in(out, as_table(data_to_wrap))
