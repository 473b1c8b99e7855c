"""A text vectorizer's analyzer: from documents to the terms that are counted."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from tensord._export.registry import refuse_option
from tensord._graph import Table, Value, op
from tensord._graph.patterns import WORD, to_re2, whole_word_test
from tensord.errors import ExportError

ANALYZER_OPTIONS = (
    "input encoding decode_error strip_accents lowercase preprocessor tokenizer stop_words token_pattern ngram_range "
    "analyzer"
)
_DROPPED = {"unicode": "combining", "ascii": "non_ascii"}  # by strip_accents


def terms_of(fitted: Any, x: Table, counted: Collection[str] | None = None) -> Value:
    """Each document's terms, ragged. If only those in `counted` matter, others may be among them."""
    _check_options(fitted)
    text = _documents(x)
    if fitted.lowercase:
        text = op("StringCase", text, mode="lower")
    if fitted.strip_accents:
        text = op("UnicodeNormalize", text, form="NFKD", drop=_DROPPED[fitted.strip_accents])
    min_n, max_n = map(int, fitted.ngram_range)
    if fitted.analyzer != "word":
        return op("CharNGrams", text, min_n=min_n, max_n=max_n, within_words=fitted.analyzer == "char_wb")

    words = _words(text, fitted.token_pattern)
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
    for option in ("analyzer", "preprocessor", "strip_accents", "tokenizer"):
        if callable(getattr(fitted, option)) and (option != "tokenizer" or fitted.analyzer == "word"):
            raise refuse_option(option, getattr(fitted, option), "it is Python code, which a pipeline cannot call")
    min_n, max_n = fitted.ngram_range
    if not 1 <= min_n <= max_n:
        raise refuse_option("ngram_range", fitted.ngram_range, "it must rise from 1 or more")


def _documents(x: Table) -> Value:
    """The sample has str, never bytes, so `encoding` and `decode_error` do nothing."""
    if not x.is_vector or x.dtypes != ["string"] or x.column(0).ragged:
        raise ExportError("it needs one text for each row; in a ColumnTransformer, name the column without a list")
    return x.column(0)


def _words(text: Value, pattern: str) -> Value:
    try:
        return op("RegexFindAll", text, pattern=to_re2(pattern))
    except ExportError as error:
        test = whole_word_test(pattern)
        if test is None:
            raise refuse_option("token_pattern", pattern, error.reason) from error
    # RE2's \b knows only ASCII, so find all words, and keep those that the rest of the pattern takes whole.
    words = op("RegexFindAll", text, pattern=f"{WORD}+")
    words = op("SequenceFilter", words, op("RegexFullMatch", words, pattern=test))
    return op("RegexReplace", words, pattern=f"^{test}$", rewrite=r"\1") if re.compile(pattern).groups else words
