"""`title`, `capitalize` and `swapcase` of Arrow's strings, which go by tables of their own, a character at a time."""

import functools
from typing import Any

import pandas as pd

from tensord._graph import Value, characters, op
from tensord._lowering import regex, text
from tensord._trace.text_engines import is_arrow

LETTERS = [chr(code) for code in range(0x20000) if not 0xD800 <= code < 0xE000]  # no later one has a case


def is_used(name: str, dtype: Any) -> bool:
    """Older versions of pandas leave some of these to Python, which makes two letters of this one."""
    return is_arrow(dtype) and len(getattr(pd.Series(["\xdf"], dtype=dtype).str, name)()[0]) == 1


def _results(name: str, before: str = "", after: str = "") -> list[str]:
    import pyarrow

    texts = pd.Series([before + one + after for one in LETTERS], dtype=pd.ArrowDtype(pyarrow.string()))
    return list(getattr(texts.str, name)().to_numpy(object))


@functools.cache
def _table(name: str, before: str = "") -> dict[str, str]:
    """What changes, after that text."""
    pairs = zip(LETTERS, (result[len(before) :] for result in _results(name, before)), strict=True)
    return {old: new for old, new in pairs if old != new}


@functools.cache
def _cased() -> str:
    members = characters.no_characters()
    titles = zip(LETTERS, _results("title", after="a"), strict=True)
    members[[ord(one) for one, title in titles if title[-1] == "a"]] = True
    return characters.as_class(members)


def turned(name: str, texts: Value) -> Value:
    each = text.characters(texts)
    opening = text.mapped(each, _table(name), each)
    if name == "swapcase":
        return text.joined(opening)
    continues = regex.matches(each, _cased()) if name == "title" else each.equals(each)
    return text.joined(op("Where", op("SequenceShift", continues), text.mapped(each, _table(name, "a"), each), opening))
