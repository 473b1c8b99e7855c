"""Transformers that are made of others, or of a function."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import _safe_indexing, check_array

from tensord._export.blocked import Blocked
from tensord._export.functions import traced
from tensord._export.inputs import Records
from tensord._export.registry import convert, converts
from tensord._export.sklearn.numbers import finite
from tensord._graph import Table
from tensord._graph.nodes import dtype_name
from tensord.errors import ExportError


def _is_word(step: Any, word: str) -> bool:
    return isinstance(step, str) and step == word


def _as_table(x: Table | Records) -> Table:
    if isinstance(x, Records):
        raise ExportError("a list of dicts cannot be passed through")
    return x


def _step(name: str, transformer: Any, x: Table | Records) -> Table | Records:
    return x if transformer is None or _is_word(transformer, "passthrough") else convert(transformer, x, name)


@converts(Pipeline, options="memory steps transform_input verbose")
def pipeline(fitted: Any, x: Table | Records) -> Table:
    with Blocked() as blocked:
        for name, transformer in fitted.steps:
            x = blocked.past(partial(_step, name, transformer, x), transformer, x)
    return _as_table(x)


@converts(FrozenEstimator, options="estimator")
def frozen(fitted: Any, x: Table | Records) -> Table:
    return convert(fitted.estimator, x)


def _weighted(table: Table, weight: Any) -> Table:
    if weight is None:
        return table
    if table.names is not None and len(set(table.dtypes)) > 1:  # a DataFrame's columns are promoted one by one
        return Table.join(_weighted(table.select([i]), weight) for i in range(table.width))
    if table.dtype == "string":
        raise ExportError("transformer_weights cannot multiply strings")
    dtype = dtype_name((np.zeros(0, table.dtype) * weight).dtype)
    if not table.is_sparse:
        return Table.of(table.matrix(dtype) * weight)
    rows = table.rows(dtype)
    return Table.of(replace(rows, values=rows.values * weight))


def _side_by_side(fitted: Any, branches: Iterable[tuple[str, Any, Table | Records]], x: Table | Records) -> Table:
    weights = fitted.transformer_weights or {}
    tables = []
    with Blocked() as blocked:
        for name, step, given in branches:
            if (result := blocked.attempt(partial(_step, name, step, given))) is not None:
                tables.append(_weighted(_as_table(result), weights.get(name)))
    if not tables:
        return _as_table(x).select([])
    examples = [table.example for table in tables]
    are_floats = all(type(each) is np.ndarray and each.ndim == 2 and each.dtype == np.float64 for each in examples)
    is_plain = are_floats and not weights and not getattr(fitted, "sparse_output_", False)
    return replace(Table.join(tables), example=np.hstack(examples) if is_plain else None)


@converts(FeatureUnion, options="n_jobs transformer_list transformer_weights verbose verbose_feature_names_out")
def feature_union(fitted: Any, x: Table | Records) -> Table:
    branches = [(name, step, x) for name, step in fitted.transformer_list if not _is_word(step, "drop")]
    return _side_by_side(fitted, branches, x)


def _chosen(x: Table, positions: list[int], is_one: bool) -> Table:
    """A lone name or number, not in a list, gives its transformer one dimension."""
    example = np.array(x.example, object) if isinstance(x.example, (list, tuple)) else x.example
    chosen = x.select(positions)
    if is_one:
        return replace(chosen, names=None, is_vector=True, example=_safe_indexing(example, positions[0], axis=1))
    return replace(chosen, example=_safe_indexing(example, positions, axis=1))


# force_int_remainder_cols, of scikit-learn 1.5 to 1.8, changes only how `transformers_` shows the remainder.
@converts(
    ColumnTransformer,
    options="force_int_remainder_cols n_jobs remainder sparse_threshold transformer_weights transformers verbose "
    "verbose_feature_names_out",
)
def column_transformer(fitted: Any, x: Table) -> Table:
    branches = []
    places = {label: place for place, label in enumerate(x.names or ())}
    for name, step, columns in fitted.transformers_:
        positions = list(fitted._transformer_to_input_indices[name])
        if _is_word(step, "drop") or not positions:
            continue
        if x.names is not None and hasattr(fitted, "feature_names_in_"):  # the sample's order may differ from the fit's
            positions = [places[label] for label in fitted.feature_names_in_[positions]]
        branches.append((name, step, _chosen(x, positions, np.isscalar(columns))))
    return _side_by_side(fitted, branches, x)


def _validated(x: Table) -> Table:
    example = check_array(x.example, accept_sparse=True)
    if x.is_sparse:
        rows = x.rows(example.dtype)
        checked = Table.of(replace(rows, values=finite(rows.values, allow_nan=False)))
    else:
        checked = Table.of(finite(x.matrix(example.dtype), allow_nan=False))
    return replace(checked.with_sources_of(x), example=example)


@converts(
    FunctionTransformer,
    options="accept_sparse check_inverse feature_names_out func inv_kw_args inverse_func kw_args validate",
)
def function_transformer(fitted: Any, x: Table | Records) -> Table:
    if fitted.validate:
        x = _validated(_as_table(x))
    if fitted.func is None:
        return _as_table(x)
    result = traced(partial(fitted.func, **fitted.kw_args) if fitted.kw_args else fitted.func, x)
    if not isinstance(result, Table):
        raise ExportError("its function must give an array or a DataFrame")
    return result
