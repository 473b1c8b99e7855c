"""IterativeImputer, whose rounds of models are laid out one after another."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.impute._iterative import IterativeImputer
from sklearn.utils import check_array
from sklearn.utils._missing import is_scalar_nan

from tensord._export.models.registry import predictions
from tensord._export.registry import convert, converts, refuse_option
from tensord._export.sklearn.numbers import FLOATS, as_floats
from tensord._graph import Table, Value, op


@converts(
    IterativeImputer,
    options="add_indicator estimator fill_value imputation_order initial_strategy keep_empty_features max_iter "
    "max_value min_value missing_values n_nearest_features random_state sample_posterior skip_complete tol verbose",
)
def iterative_imputer(fitted: Any, x: Table) -> Table:
    if fitted.sample_posterior:
        raise refuse_option("sample_posterior", True, "it draws random numbers")
    if not is_scalar_nan(fitted.missing_values):
        raise refuse_option("missing_values", fitted.missing_values, "replace that value with NaN first")
    example = check_array(x.example, dtype=[np.dtype(dtype) for dtype in FLOATS], ensure_all_finite="allow-nan")
    given = replace(Table.of(as_floats(x, allow_nan=True)), example=example)
    start = convert(fitted.initial_imputer_, given)
    is_empty = np.isnan(fitted.initial_imputer_.statistics_) | getattr(fitted, "_is_empty_feature", False)
    kept = np.arange(x.width) if fitted.keep_empty_features else np.flatnonzero(~is_empty)
    columns = [start.column(i) for i in range(start.width)]
    firsts = list(columns)
    for i, others, model in fitted.imputation_sequence_:
        if is_empty[kept[i]]:
            continue
        known = replace(Table.join(Table.of(columns[j]) for j in others), example=start.example[:, others])
        guess = predictions(model, known, ["predict"])["predict"]
        low, high = fitted._min_value[i], fitted._max_value[i]
        if np.isfinite([low, high]).any():
            guess = op("Clip", guess.cast("float64"), np.float64(low), np.float64(high))
        own = given.column(int(kept[i]))
        columns[i] = op("Where", op("IsNaN", own), guess.cast(own.dtype), own)
    if len(kept) and not is_empty[kept].any():  # the library counts a kept empty feature as a value
        # A record with no value at all gets what the library gives it alone: the first guesses.
        x.graph.varies_with_batch = True
        is_blank = functools.reduce(Value.__and__, [op("IsNaN", given.column(int(position))) for position in kept])
        columns = [
            first if last is first else op("Where", is_blank, first, last)
            for first, last in zip(firsts, columns, strict=True)
        ]
    marks = [Table.of(op("IsNaN", given.matrix())).select(fitted.indicator_.features_)] if fitted.add_indicator else []
    return Table.join([*map(Table.of, columns), *marks])
