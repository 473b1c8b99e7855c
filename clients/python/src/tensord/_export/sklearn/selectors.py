"""Feature selectors. However one was fitted, all that remains of it is a mask of columns."""

from __future__ import annotations

from sklearn import feature_selection as selection
from sklearn.utils import get_tags

from tensord._export.registry import converts, library_answer
from tensord._export.sklearn.blocks import in_order, validated_blocks
from tensord._export.sklearn.numbers import finite_rows, validated_dtype
from tensord._graph import Table

RFE_OPTIONS = "estimator importance_getter step verbose"


@converts(selection.SelectKBest, options="k score_func")
@converts(selection.SelectPercentile, options="percentile score_func")
@converts(selection.SelectFpr, options="alpha score_func")
@converts(selection.SelectFdr, options="alpha score_func")
@converts(selection.SelectFwe, options="alpha score_func")
@converts(selection.GenericUnivariateSelect, options="mode param score_func")
@converts(selection.VarianceThreshold, options="threshold")
@converts(selection.SelectFromModel, options="estimator importance_getter max_features norm_order prefit threshold")
@converts(selection.RFE, options=f"{RFE_OPTIONS} n_features_to_select")
@converts(selection.RFECV, options=f"{RFE_OPTIONS} cv min_features_to_select n_jobs scoring")
@converts(selection.SequentialFeatureSelector, options="cv direction estimator n_features_to_select n_jobs scoring tol")
def selector(fitted: selection.SelectorMixin, x: Table) -> Table:
    return _validated(fitted, x).select(fitted.get_support(indices=True).tolist())


def _validated(fitted: selection.SelectorMixin, x: Table) -> Table:
    """The library checks every column, even those that it drops; but none of a frame that stays a frame."""
    if x.names is not None and hasattr(library_answer(fitted.transform, x.example), "iloc"):
        return x
    dtype, allow_nan = validated_dtype(x), get_tags(fitted).input_tags.allow_nan
    if x.is_sparse:
        return Table.of(finite_rows(x, dtype.name, allow_nan=allow_nan))
    return in_order(validated_blocks(x, dtype, allow_nan=allow_nan)).with_sources_of(x)
