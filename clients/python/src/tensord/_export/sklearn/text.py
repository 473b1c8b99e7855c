"""CountVectorizer, TfidfVectorizer, HashingVectorizer and TfidfTransformer, as sparse rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer, TfidfVectorizer

from tensord._export.registry import converts
from tensord._export.sklearn.analyzers import ANALYZER_OPTIONS, positions_in, terms_of
from tensord._export.sklearn.hashing import hashed_rows, number_dtype
from tensord._graph import Sparse, Table, Value, op, ops, require
from tensord.errors import ExportError

_COUNT_OPTIONS = f"{ANALYZER_OPTIONS} max_df min_df max_features vocabulary binary dtype"
_MOST_TABULATED = 255
_TFIDF_OPTIONS = "norm use_idf smooth_idf sublinear_tf"


@converts(CountVectorizer, options=_COUNT_OPTIONS)
def count_vectorizer(fitted: Any, x: Table) -> Sparse:
    vocabulary = fitted.get_feature_names_out().tolist()
    if not all(isinstance(term, str) for term in vocabulary):
        raise ExportError("its vocabulary has a term that is not a str")
    columns = positions_in(terms_of(fitted, x, fitted.vocabulary_), vocabulary)
    indices, counts = ops("SequenceCount", 2, op("SequenceFilter", columns, columns >= 0))
    values = _ones_like(indices) if fitted.binary else counts
    return Sparse(indices, values.cast(number_dtype(fitted.dtype)), len(vocabulary))


@converts(TfidfVectorizer, options=f"{_COUNT_OPTIONS} {_TFIDF_OPTIONS}")
def tfidf_vectorizer(fitted: Any, x: Table) -> Sparse:
    # Its own norm and sublinear_tf may have been set since the fit, and transform does not read them.
    return _normalized(_weighted(count_vectorizer(fitted, x), fitted._tfidf), fitted._tfidf.norm)


@converts(HashingVectorizer, options=f"{ANALYZER_OPTIONS} n_features binary norm alternate_sign dtype")
def hashing_vectorizer(fitted: Any, x: Table) -> Sparse:
    rows = hashed_rows(terms_of(fitted, x), None, fitted.n_features, fitted.alternate_sign, fitted.dtype)
    if fitted.binary:  # also where the signs cancelled
        rows = replace(rows, values=_ones_like(rows.indices).cast(rows.values.dtype))
    return _normalized(rows, fitted.norm)


@converts(TfidfTransformer, options=_TFIDF_OPTIONS)
def tfidf_transformer(fitted: Any, x: Table) -> Sparse:
    dtypes = x.example.dtypes if hasattr(x.example, "dtypes") else [getattr(x.example, "dtype", np.float64)]
    is_narrow = all(isinstance(dtype, np.dtype) for dtype in dtypes) and np.result_type(*dtypes) == np.float32
    rows = _weighted(_finite(x.rows("float32" if is_narrow else "float64")), fitted)
    return rows if fitted.norm is None else _normalized(_finite(rows), fitted.norm)


def _ones_like(indices: Value) -> Value:
    return indices >= 0


def _as_floats(values: Value) -> Value:
    return values if values.dtype == "float32" else values.cast("float64")


def _finite(rows: Sparse) -> Sparse:
    message = "TfidfTransformer takes no NaN or infinity, nor a count whose logarithm is one"
    return replace(rows, values=require(rows.values, abs(rows.values) < np.inf, message))


def _logarithms(counts: Value) -> Value:
    """The library's own bits for the usual counts. Only the others reach Log, which is exact at 1."""
    table = np.log(np.arange(_MOST_TABULATED + 1, dtype=counts.dtype).clip(1))
    is_usual = (counts >= 1) & (counts <= _MOST_TABULATED) & counts.equals(op("Floor", counts))
    one = np.ones((), counts.dtype)
    usual = op("Gather", table, op("Where", is_usual, counts, one).cast("int64"))
    return usual + op("Log", op("Where", is_usual, one, counts))


def _weighted(rows: Sparse, tfidf: Any) -> Sparse:
    values = _as_floats(rows.values)
    if tfidf.sublinear_tf:
        values = (op("Log", values) if values.may_differ.any() else _logarithms(values)) + 1
    if hasattr(tfidf, "idf_"):
        idf = np.asarray(tfidf.idf_)
        idf = idf.astype(np.result_type(idf.dtype, values.dtype))
        values = (values.cast(idf.dtype.name) * op("Gather", idf, rows.indices)).cast(values.dtype)
    return replace(rows, values=values)


def _normalized(rows: Sparse, norm: str | None) -> Sparse:
    return rows if norm is None else replace(rows, values=op("Normalize", _as_floats(rows.values), norm=norm))
