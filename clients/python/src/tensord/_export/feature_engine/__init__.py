"""feature-engine's transformers are traced. These are the few of its methods whose course depends on the batch."""

from typing import Any

import numpy as np
import pandas as pd
from feature_engine import creation, datetime, discretisation, encoding, preprocessing

from tensord._export.functions import follows
from tensord._export.registry import refuse_option
from tensord._trace.batch_checks import refuse_records


def _methods(kind: type, *names: str) -> list[Any]:
    """Those that this release has."""
    return [getattr(kind, name) for name in names if hasattr(kind, name)]


@follows(*_methods(encoding.OrdinalEncoder, "_check_nan_values_after_transformation"))
def _check_encoded(out: Any, fitted: Any, X: Any) -> None:
    if fitted.unseen == "raise":
        refuse_records(X[fitted.variables_].isna(), f"{type(fitted).__name__} does not know a category")


@follows(*_methods(preprocessing.MatchCategories, "_check_nas_in_result"))
def _check_matched(out: Any, fitted: Any, X: Any) -> None:
    if fitted.missing_values == "raise":
        refuse_records(X[list(fitted.category_dict_)].isna(), "MatchCategories does not know a category")


@follows(discretisation.ArbitraryDiscretiser.transform)
def _in_given_bins(out: Any, fitted: Any, X: Any) -> Any:
    binned = super(discretisation.ArbitraryDiscretiser, fitted).transform(X)
    if fitted.errors == "raise":
        refuse_records(binned[fitted.variables_].isna(), "a value is in none of ArbitraryDiscretiser's bins")
    return binned


@follows(*_methods(creation.RelativeFeatures, "_find_zeroes_in_reference"))
def _zeros(out: Any, fitted: Any, X: Any, var: Any) -> tuple[Any, bool]:
    is_zero = np.equal(X[var], 0)
    if fitted.fill_value is None:
        refuse_records(is_zero, f"RelativeFeatures cannot divide by a {var} of 0")
    return is_zero, fitted.fill_value is not None


@follows(creation.MathFeatures.transform)
def _row_statistics(out: Any, fitted: Any, X: Any) -> Any:
    result = fitted._check_transform_input_and_state(X)
    columns, functions = result[fitted.variables], fitted.func if isinstance(fitted.func, list) else [fitted.func]
    for name, function in zip(out.columns[-len(functions) :], functions, strict=True):
        if not isinstance(function, str):
            raise refuse_option("func", function, 'give its name, such as "mean"')
        result[name] = getattr(columns, function)(axis=1).astype(out[name].dtype)
    return result[out.columns]


@follows(*_methods(datetime.DatetimeSubtraction, "_to_datetime"))
def _as_times(out: Any, fitted: Any, X: Any) -> Any:
    options = {name: value for name in ("dayfirst", "yearfirst", "utc", "format") if (value := getattr(fitted, name))}
    return pd.DataFrame({label: pd.to_datetime(X[label], **options) for label in out.columns})
