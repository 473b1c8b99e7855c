"""A text vectorizer's analyzer: from documents to the terms that are counted."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from tensord._export.functions import traced
from tensord._export.registry import refuse_option
from tensord._graph import Input, Table, Value, op
from tensord._lowering import regex
from tensord._trace.cells import without_gaps
from tensord.errors import ExportError

ANALYZER_OPTIONS = (
    "input encoding decode_error strip_accents lowercase preprocessor tokenizer stop_words token_pattern ngram_range "
    "analyzer"
)
_DROPPED = {"unicode": "combining", "ascii": "non_ascii"}  # by strip_accents


def terms_of(fitted: Any, x: Table, counted: Collection[str] | None = None) -> Value:
    """Each document's terms, ragged. If only those in `counted` matter, others may be among them."""
    _check_options(fitted)
    if callable(fitted.analyzer):
        return _through(fitted, "analyzer", _documents(x))
    text = _preprocessed(fitted, _documents(x))
    min_n, max_n = map(int, fitted.ngram_range)
    if fitted.analyzer != "word":
        return op("CharNGrams", _texts(text), min_n=min_n, max_n=max_n, within_words=fitted.analyzer == "char_wb")

    has_tokenizer = fitted.tokenizer is not None
    words = _through(fitted, "tokenizer", text) if has_tokenizer else _words(_texts(text), fitted.token_pattern)
    stop_words = sorted(word for word in fitted.get_stop_words() or () if isinstance(word, str))
    if stop_words and (max_n > 1 or counted is None or any(word in counted for word in stop_words)):
        words = op("SequenceFilter", words, positions_in(words, stop_words) < 0)
    return words if max_n == 1 else op("NGrams", words, min_n=min_n, max_n=max_n)


def positions_in(terms: Value, vocabulary: Sequence[str]) -> Value:
    """-1 for a term that is not there."""
    return op("Lookup", terms, np.array(vocabulary, dtype=object), num_oov=0, default_value=-1)


def _check_options(fitted: Any) -> None:
    if fitted.input != "content":
        raise refuse_option("input", fitted.input, "a pipeline is given texts, and opens no files")
    min_n, max_n = fitted.ngram_range
    if not 1 <= min_n <= max_n:
        raise refuse_option("ngram_range", fitted.ngram_range, "it must rise from 1 or more")


def _documents(x: Table) -> Value:
    """The sample has str, never bytes, so `encoding` and `decode_error` do nothing."""
    if not x.is_vector or x.dtypes != ["string"]:
        raise ExportError("it needs one text for each row; in a ColumnTransformer, name the column without a list")
    documents = x.column(0)
    return documents if isinstance(documents.origin, Input) else without_gaps(documents)


def _texts(documents: Value) -> Value:
    if documents.ragged:
        raise ExportError("it needs one text for each row, and is given lists: give it an analyzer that takes them")
    return documents


def _preprocessed(fitted: Any, documents: Value) -> Value:
    if fitted.preprocessor is not None:
        return _through(fitted, "preprocessor", documents)
    if fitted.lowercase:
        documents = op("StringCase", _texts(documents), mode="lower")
    if callable(fitted.strip_accents):
        return _through(fitted, "strip_accents", documents)
    if fitted.strip_accents:
        return op("UnicodeNormalize", _texts(documents), form="NFKD", drop=_DROPPED[fitted.strip_accents])
    return documents


def _through(fitted: Any, option: str, cells: Value) -> Value:
    """What the function that an option holds makes of each document."""
    function = getattr(fitted, option)
    if find_spec("pandas") is None:
        raise refuse_option(option, function, "reading Python code needs pandas, so install it")
    import pandas as pd

    from tensord._trace.per_value import documents

    def on_column(column: Any) -> Any:
        if option in ("analyzer", "tokenizer"):
            return documents.split(function, column, is_ordered=option == "tokenizer" and fitted.ngram_range[1] > 1)
        return documents.prepared(function, column)

    result = traced(on_column, replace(Table.of(cells), example=pd.Series([["a"] if cells.ragged else "a"])))
    assert isinstance(result, Table)
    if result.dtypes != ["string"]:
        raise refuse_option(option, function, "it must give text")
    return result.column(0)


def _words(text: Value, pattern: str) -> Value:
    try:
        return regex.found_all(text, pattern)
    except ExportError as error:
        raise refuse_option("token_pattern", pattern, error.reason) from error
