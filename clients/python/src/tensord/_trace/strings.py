"""`Series.str`. A gap stays a gap, except where pandas' dtype gives it an answer."""

import functools
import re
from typing import Any

import numpy as np
import pandas as pd

from tensord._graph import Table, Value, characters, op, ops, require
from tensord._graph.patterns import WHITE_SPACE, Method, can_match_empty
from tensord._lowering import regex as patterns
from tensord._lowering import text
from tensord._trace import dummies
from tensord._trace.cells import LIST_GAPS, Cells, is_gap, is_missing, item, with_gaps, without_gaps
from tensord._trace.refusals import unknown
from tensord._trace.stand_in import Opaque, StandIn, method
from tensord._trace.text_engines import arrow_call, by_either, is_arrow

_ANY_BYTES = r"\C*"  # a search in RE2 tries every byte, and \B can hold inside a character
_LOOKS_BACK = re.compile(r"(?<!\[)\^|\\\[\^|\\[AbB]")
# Arrow changes case a character at a time. With these replaced first, Python's rules give its result.
_ARROW_CASES = {"lower": {"\u0130": "i", "\u03a3": "\u03c3"}, "upper": {"\u00df": "\u1e9e"}}


@functools.cache
def _cased_otherwise_by_arrow(mode: str) -> str:
    """The other characters on which Arrow and Python disagree, mostly for their versions of Unicode."""
    import pyarrow.compute

    letters = [chr(code) for code in range(0x20000) if not 0xD800 <= code < 0xE000]
    theirs = getattr(pyarrow.compute, f"utf8_{mode}")(letters).to_pylist()
    differing = (one for one, their in zip(letters, theirs, strict=True) if getattr(one, mode)() != their)
    return "".join(one for one in differing if one not in _ARROW_CASES[mode])


def _source(pattern: Any, case: bool | None, flags: int, regex: bool) -> tuple[str, int]:
    if isinstance(pattern, re.Pattern):
        pattern, flags = pattern.pattern, flags | pattern.flags
    return pattern if regex else re.escape(pattern), flags | (re.IGNORECASE if case is not None and not case else 0)


@functools.cache
def _class_that_passes(test: str, dtype: Any, before: str = "") -> str:
    """The characters that pass a test such as isdigit, after the text `before`. Arrow's tables are not Python's."""
    codes = np.r_[: characters.SURROGATES.start, characters.SURROGATES.stop : characters.CODE_POINTS]
    texts = pd.Series([before + chr(code) for code in codes.tolist()], dtype=dtype)
    members = characters.no_characters()
    members[codes] = getattr(texts.str, test)().to_numpy(bool)
    return characters.as_class(members)


def _character_test(name: str, cased: str = "") -> Any:
    """All characters must pass; or, given a letter of the case in question, one, with none of another case."""

    def test(self: "Strings", out: Any) -> Value:
        dtype = self._dtype if is_arrow(self._dtype) else object
        one = _class_that_passes(name, dtype)
        if not cased:
            return self._gaps_as(self._full_match(f"{one}+"))
        has_one = self._full_match(patterns.ANYTHING + one + patterns.ANYTHING)
        return self._gaps_as(has_one & self._full_match(_class_that_passes(name, dtype, cased) + "*"))

    return method(test, name)


class Strings(Opaque):
    def __init__(self, series: StandIn) -> None:
        super().__init__(series.example.str)
        self._series = series
        self._held: Value = series.tensor()
        self._dtype = dtype = series.example.dtype
        texts = dtype.categories.dtype if hasattr(dtype, "categories") else dtype
        self._gap_is_false = getattr(texts, "na_value", None) is np.nan

    @property
    def _text(self) -> Value:
        if self._held.ragged:
            raise unknown("this .str method on a column of lists")
        return self._held

    def _keeping_gaps(self, result: Value) -> Value:
        return with_gaps(result, is_gap(Cells(self._held)))

    def _full_match(self, pattern: str) -> Value:
        return patterns.matches(self._text, pattern)

    def _found(self, how: Method, pattern: Any, case: bool, flags: int, use: Any, regex: bool = True) -> Value:
        def python() -> Value:
            if not regex and not case:  # pandas compares the upper cases
                return text.contains(text.upper(self._text), pattern.upper())
            return patterns.is_found(self._text, *_source(pattern, case, flags if regex else 0, regex), how)

        def arrow(given: str) -> Value:
            return self._full_match(f"{_ANY_BYTES}(?:{given}){_ANY_BYTES}")

        # pandas anchors a pattern for Arrow by editing its ends, which changes the sense of ^a|b and a|b$.
        alike = how == "search" or "|" not in _source(pattern, case, flags, regex)[0]
        return by_either(self._text, arrow_call(self._dtype, use), python, arrow, alike=alike)

    def _gaps_as(self, found: Value, na: Any = None) -> Value:
        if is_missing(na) and not self._gap_is_false:
            return self._keeping_gaps(found)
        return op("Where", is_gap(Cells(self._held)), np.bool_(not is_missing(na) and na), found)

    def _cased(self, mode: str) -> Value:
        held = self._text
        if is_arrow(self._dtype):
            if disputed := _cased_otherwise_by_arrow(mode):
                message = f"the text has a character whose {mode} case in pandas' Arrow strings is not Unicode's"
                held = require(held, patterns.matches(held, f"[^{disputed}]*"), message)
            for old, new in _ARROW_CASES[mode].items():
                held = patterns.rewritten(held, old, new)
        return self._keeping_gaps(text.lower(held) if mode == "lower" else text.upper(held))

    @method
    def lower(self, out: Any) -> Value:
        return self._cased("lower")

    @method
    def upper(self, out: Any) -> Value:
        return self._cased("upper")

    @method
    def strip(self, out: Any, to_strip: str | None = None) -> Value:
        return self._keeping_gaps(text.stripped(self._text, to_strip))

    @method
    def lstrip(self, out: Any, to_strip: str | None = None) -> Value:
        return self._keeping_gaps(text.stripped(self._text, to_strip, "left"))

    @method
    def rstrip(self, out: Any, to_strip: str | None = None) -> Value:
        return self._keeping_gaps(text.stripped(self._text, to_strip, "right"))

    @method
    def removeprefix(self, out: Any, prefix: str) -> Value:
        return self._keeping_gaps(text.without_prefix(self._text, prefix))

    @method
    def removesuffix(self, out: Any, suffix: str) -> Value:
        return self._keeping_gaps(text.without_suffix(self._text, suffix))

    @method
    def len(self, out: Any) -> Value:
        length = op("SequenceLength" if self._held.ragged else "StringLength", self._held)
        return self._keeping_gaps(length) if self._held.dtype in LIST_GAPS else length

    @method
    def contains(
        self, out: Any, pat: Any, case: bool = True, flags: int = 0, na: Any = None, regex: bool = True
    ) -> Value:
        found = self._found("search", pat, case, flags, lambda x: x.contains(pat, case, flags, regex=regex), regex)
        return self._gaps_as(found, na)

    @method
    def match(self, out: Any, pat: Any, case: bool | None = None, flags: int = 0, na: Any = None) -> Value:
        given = ({} if case is None else {"case": case}) | ({"flags": flags} if flags else {})
        return self._gaps_as(
            self._found("match", pat, case is None or case, flags, lambda x: x.match(pat, **given)), na
        )

    @method
    def fullmatch(self, out: Any, pat: Any, case: bool = True, flags: int = 0, na: Any = None) -> Value:
        return self._gaps_as(self._found("fullmatch", pat, case, flags, lambda x: x.fullmatch(pat, case, flags)), na)

    @method
    def startswith(self, out: Any, pat: Any, na: Any = None) -> Value:
        return self._gaps_as(text.starts_with(self._text, pat), na)

    @method
    def endswith(self, out: Any, pat: Any, na: Any = None) -> Value:
        return self._gaps_as(text.ends_with(self._text, pat), na)

    isalnum = _character_test("isalnum")
    isalpha = _character_test("isalpha")
    isdecimal = _character_test("isdecimal")
    isdigit = _character_test("isdigit")
    isnumeric = _character_test("isnumeric")
    isspace = _character_test("isspace")
    islower = _character_test("islower", "a")
    isupper = _character_test("isupper", "A")

    @method
    def count(self, out: Any, pat: Any, flags: int = 0) -> Value:
        source, all_flags = _source(pat, True, flags, regex=True)

        def python() -> Value:
            return patterns.count(self._text, source, all_flags)

        def arrow(pattern: str) -> Value:
            return op("SequenceLength", op("RegexFindAll", self._text, pattern=pattern, consume=True))

        call = arrow_call(self._dtype, lambda x: x.count(pat, flags))
        alike = not (call and (call.is_certain or _LOOKS_BACK.search(source) or can_match_empty(source, all_flags)))
        return self._keeping_gaps(by_either(self._text, call, python, arrow, alike=alike))

    @method
    def replace(
        self, out: Any, pat: Any, repl: Any, n: int = -1, case: Any = None, flags: int = 0, regex: bool = False
    ) -> Value:
        if not isinstance(repl, str) or n not in (-1, 1):
            raise unknown("str.replace with a function, or with an n other than 1")
        source, all_flags = _source(pat, case, flags, regex)

        def python() -> Value:
            template = repl if regex or all_flags else repl.replace("\\", "\\\\")
            return patterns.substituted(self._text, source, all_flags, template, once=n == 1)

        def arrow(pattern: str) -> Value:
            # Arrow cuts the first match out, and then matches it again without its neighbours.
            if n == 1 and (re.search(r"\\[bB]", pattern) or ("|" in pattern and re.search(r"[$^]|\\[Az]", pattern))):
                raise unknown(r"str.replace of Arrow's strings with n=1, and \b or an anchor among branches,")
            return patterns.rewritten(self._text, pattern, repl, once=n == 1)

        call = arrow_call(self._dtype, lambda x: x.replace(pat, repl, n, case, flags, regex))
        is_open = call is not None and not call.is_certain
        alike = is_open and n < 0 and not can_match_empty(source, all_flags) and not re.search(r"\\0|\\\d\d", repl)
        return self._keeping_gaps(by_either(self._text, call, python, arrow, alike=alike))

    @method
    def extract(self, out: Any, pat: str, flags: int = 0, expand: bool = True) -> Table:
        call = arrow_call(self._dtype, lambda x: x.extract(pat, flags, expand))

        def python(group: int) -> Value:
            found, took_part = patterns.group(self._text, pat, flags, group)
            return with_gaps(found, ~took_part)

        def arrow(group: int, pattern: str) -> Value:
            """A group that takes no part in the match is empty there."""
            _, found = ops("RegexExtract", 2, self._text, pattern=pattern, group=0)
            return with_gaps(op("RegexExtract", self._text, pattern=pattern, group=group), ~found)

        columns = [
            by_either(self._text, call, functools.partial(python, group), functools.partial(arrow, group), alike=False)
            for group in range(1, re.compile(pat, flags).groups + 1)
        ]
        return Table.join([Table.of(self._keeping_gaps(column)) for column in columns])

    @method
    def split(self, out: Any, pat: str | None = None, *, regex: bool | None = None) -> Value:
        is_pattern = pat is not None and (regex or (regex is None and len(pat) > 1))
        if pat == "" or (is_pattern and set(pat or "") & set(r"\.^$*+?{}[]|()")):
            raise unknown("str.split at a pattern (for plain text, pass regex=False)")
        if pat is None and isinstance(self._dtype, pd.ArrowDtype):  # which keeps an empty word at either end
            return text.split(patterns.rewritten(self._text, f"{WHITE_SPACE}+", " "), " ")
        return text.split(self._text, pat)

    @method
    def join(self, out: Any, sep: str) -> Value:
        lists = self._held if self._held.ragged else text.characters(self._text)
        return self._keeping_gaps(text.joined(lists, sep))

    @method
    def get(self, out: Any, i: int) -> Value:
        if self._held.ragged:
            return item(self._held, i)
        character = text.character(self._text, i)
        return with_gaps(character, character.equals("") | is_gap(Cells(self._held)))

    @method
    def slice(self, out: Any, start: int | None = None, stop: int | None = None, step: int | None = None) -> Value:
        if self._held.ragged:
            return op("SequenceSlice", without_gaps(self._held), start=start, end=stop, step=step)
        return self._keeping_gaps(text.sliced(self._text, start, stop, step))

    def get_dummies(self, sep: str = "|", dtype: Any = None) -> StandIn:
        return dummies.of_texts(self._series, sep, dtype)

    def __getitem__(self, key: Any) -> Any:
        return self.slice(key.start, key.stop, key.step) if isinstance(key, slice) else self.get(key)
