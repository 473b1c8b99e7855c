"""`ast.literal_eval` and `json.loads` of a list of texts, as a CSV file holds one. Any other text is refused."""

import ast
import functools
import json
from typing import Any

from tensord._lowering import regex, text
from tensord._trace.per_value import flow
from tensord._trace.per_value.calls import function
from tensord._trace.per_value.operands import is_text
from tensord._trace.per_value.scalars import of


def _list_of_texts(item: str, error: type[Exception], x: Any, /) -> Any:
    if not is_text(x):
        return NotImplemented
    flow.raises(x.value.equals(""), error, "an empty text is no list")
    is_plain = regex.matches(x.value, rf"\[ *(?:(?:{item}) *(?:, *(?:{item}) *)*)?\]")
    flow.refuses(~is_plain, "a text is not a list of texts that have no backslash")
    return of(text.sliced(regex.every(x.value, item), 1, -1))


_DOUBLE, _SINGLE = r'"[^"\\\x00-\x1f]*"', r"'[^'\\\x00-\x1f]*'"
function(ast.literal_eval)(functools.partial(_list_of_texts, f"{_DOUBLE}|{_SINGLE}", SyntaxError))
function(json.loads)(functools.partial(_list_of_texts, _DOUBLE, json.JSONDecodeError))
