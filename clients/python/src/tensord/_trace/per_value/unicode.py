"""`unicodedata.category` and `combining` of one record's character. A test of one becomes a class of characters."""

import functools
import operator
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np

from tensord._graph.characters import CODE_POINTS, SURROGATES, as_class
from tensord._lowering import regex, text
from tensord._trace.per_value import flow
from tensord._trace.per_value.calls import function, method
from tensord._trace.per_value.operands import constant, is_text
from tensord._trace.per_value.scalars import Scalar, kind_of, of


class CharacterProperty:
    """The kind of a Scalar that holds the character, with the function as its detail."""

    startswith = str.startswith


def _property(known: Callable[[str], Any], x: Any) -> Any:
    if not is_text(x):
        return NotImplemented
    flow.raises(~text.length(x.value).equals(1), TypeError, "unicodedata is given a text that is not one character")
    return Scalar(CharacterProperty, x.value, known)


@functools.cache
def _answers(known: Callable[[str], Any]) -> Any:
    """The distinct answers, and each character's place among them."""
    return np.unique([known(chr(code)) for code in range(CODE_POINTS)], return_inverse=True)


def _tested(test: Callable[..., bool], x: Any, *others: Any) -> Any:
    if kind_of(x) is not CharacterProperty or not constant(others):
        return NotImplemented
    answers, places = _answers(x.detail)
    members = np.array([test(answer, *others) for answer in answers.tolist()])[places]
    members[SURROGATES] = False
    return of(regex.matches(x.value, as_class(members)))


for _known in (unicodedata.category, unicodedata.combining):
    function(_known)(functools.partial(_property, _known))
method(CharacterProperty, "startswith")(functools.partial(_tested, str.startswith))
for _test in (bool, operator.eq, operator.ne):
    function(_test, first=True)(functools.partial(_tested, _test))
function(operator.contains, first=True)(lambda items, x: _tested(lambda one, items: one in items, x, items))
