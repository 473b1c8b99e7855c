"""The functions that a text vectorizer calls on each document."""

from collections.abc import Callable
from typing import Any

from tensord._graph import Value, op
from tensord._trace.per_value.applying import evaluated
from tensord._trace.per_value.branching import by_case
from tensord._trace.per_value.dispatch import call
from tensord._trace.per_value.items import ragged
from tensord._trace.per_value.scalars import Scalar, kind_of, of
from tensord._trace.stand_in import StandIn


def _terms(result: Any, is_ordered: bool) -> Any:
    if kind_of(result) is set and isinstance(result, Scalar) and not is_ordered:
        return Scalar(list, result.value)
    terms = call(list, result)
    if isinstance(terms, Scalar):
        return terms
    if not terms:
        return Scalar(list, op("SequenceSlice", ragged([(True, "")]), end=0))
    return Scalar(list, ragged([(True, term) for term in terms]))


def prepared(function: Callable[[Any], Any], documents: StandIn) -> Any:
    """A vectorizer takes no gap, so the function is read for texts alone, or for lists."""
    return evaluated(lambda: call(function, of(_cells(documents))), documents)


def split(function: Callable[[Any], Any], documents: StandIn, *, is_ordered: bool) -> Any:
    """The same for a function whose result is looped over. Unless the order matters, that may be a set."""
    return evaluated(
        lambda: by_case(lambda result: _terms(result, is_ordered), call(function, of(_cells(documents)))), documents
    )


def _cells(documents: StandIn) -> Value:
    return documents.table.column(0)
