"""`Series.str`. A gap stays a gap, except where pandas' dtype gives it an answer."""

import functools
import re
from typing import Any

import numpy as np

from tensord._graph import Table, Value, op, require
from tensord._graph.patterns import WHITE_SPACE, Method, can_match_empty, to_re2, to_re2_test
from tensord._trace.cells import LIST_GAPS, Cells, is_gap, is_missing, item, with_gaps, without_gaps
from tensord._trace.refusals import unknown
from tensord._trace.stand_in import Opaque, StandIn, method

_ANYTHING = "(?s:.*)"
# Arrow changes case a character at a time. With these replaced first, Python's rules give its result.
_ARROW_CASES = {"lower": {"\u0130": "i", "\u03a3": "\u03c3"}, "upper": {"\u00df": "\u1e9e"}}


@functools.cache
def _cased_otherwise_by_arrow(mode: str) -> str:
    """The other characters on which Arrow and Python disagree, mostly for their versions of Unicode."""
    import pyarrow.compute

    characters = [chr(code) for code in range(0x20000) if not 0xD800 <= code < 0xE000]
    theirs = getattr(pyarrow.compute, f"utf8_{mode}")(characters).to_pylist()
    differing = (one for one, their in zip(characters, theirs, strict=True) if getattr(one, mode)() != their)
    return "".join(one for one in differing if one not in _ARROW_CASES[mode])


def _source(pattern: Any, case: bool | None, flags: int, regex: bool) -> tuple[str, int]:
    if isinstance(pattern, re.Pattern):
        pattern, flags = pattern.pattern, flags | pattern.flags
    return pattern if regex else re.escape(pattern), flags | (re.IGNORECASE if case is False else 0)


def _pattern(pattern: Any, case: bool | None = True, flags: int = 0, regex: bool = True) -> str:
    return to_re2(*_source(pattern, case, flags, regex))


def _test(how: Method, pattern: Any, case: bool, flags: int, regex: bool = True) -> str:
    return to_re2_test(*_source(pattern, case, flags, regex), how)


def _any_of(texts: str | tuple[str, ...]) -> str:
    choices = (texts,) if isinstance(texts, str) else texts
    return "(?:" + "|".join(_pattern(text, regex=False) for text in choices) + ")"


def _never_empty(pattern: Any, flags: int = 0) -> None:
    """Python and RE2 count empty matches differently."""
    if can_match_empty(getattr(pattern, "pattern", pattern), flags):
        raise unknown(f"the pattern {pattern!r}, which can match no characters,")


class Strings(Opaque):
    def __init__(self, series: StandIn) -> None:
        super().__init__(series.example.str)
        self._series = series
        self._held: Value = series.tensor()
        dtype = series.example.dtype
        self._is_arrow = getattr(dtype, "storage", None) == "pyarrow"
        self._gap_is_false = getattr(dtype, "na_value", None) is np.nan or (
            hasattr(dtype, "categories") and dtype.categories.dtype != object
        )

    @property
    def _text(self) -> Value:
        if self._held.ragged:
            raise unknown("this .str method on a column of lists")
        return self._held

    def _keeping_gaps(self, result: Value) -> Value:
        return with_gaps(result, is_gap(Cells(self._held)))

    def _matches(self, pattern: str, na: Any = None) -> Value:
        found = op("RegexFullMatch", self._text, pattern=pattern)
        if is_missing(na) and not self._gap_is_false:
            return self._keeping_gaps(found)
        return op("Where", is_gap(Cells(self._held)), np.bool_(not is_missing(na) and na), found)

    def _cased(self, mode: str) -> Value:
        text = self._text
        if self._is_arrow:
            if disputed := _cased_otherwise_by_arrow(mode):
                message = f"the text has a character whose {mode} case in pandas' Arrow strings is not Unicode's"
                text = require(text, op("RegexFullMatch", text, pattern=f"[^{disputed}]*"), message)
            for old, new in _ARROW_CASES[mode].items():
                text = op("RegexReplace", text, pattern=old, rewrite=new)
        return self._keeping_gaps(op("StringCase", text, mode=mode))

    def _stripped(self, template: str, characters: str | None) -> Value:
        if characters == "":
            return self._text
        one = WHITE_SPACE if characters is None else _pattern(f"[{re.escape(characters)}]")
        return self._removed(template.format(f"{one}+"))

    def _removed(self, pattern: str) -> Value:
        return self._keeping_gaps(op("RegexReplace", self._text, pattern=pattern, rewrite=""))

    def _characters(self) -> Value:
        return op("RegexFindAll", self._text, pattern="(?s:.)")

    @method
    def lower(self, out: Any) -> Value:
        return self._cased("lower")

    @method
    def upper(self, out: Any) -> Value:
        return self._cased("upper")

    @method
    def strip(self, out: Any, to_strip: str | None = None) -> Value:
        return self._stripped("^{0}|{0}$", to_strip)

    @method
    def lstrip(self, out: Any, to_strip: str | None = None) -> Value:
        return self._stripped("^{0}", to_strip)

    @method
    def rstrip(self, out: Any, to_strip: str | None = None) -> Value:
        return self._stripped("{0}$", to_strip)

    @method
    def removeprefix(self, out: Any, prefix: str) -> Value:
        return self._removed(f"^{_any_of(prefix)}")

    @method
    def removesuffix(self, out: Any, suffix: str) -> Value:
        return self._removed(f"{_any_of(suffix)}$")

    @method
    def len(self, out: Any) -> Value:
        length = op("SequenceLength" if self._held.ragged else "StringLength", self._held)
        return self._keeping_gaps(length) if self._held.dtype in LIST_GAPS else length

    @method
    def contains(
        self, out: Any, pat: Any, case: bool = True, flags: int = 0, na: Any = None, regex: bool = True
    ) -> Value:
        if not regex and not case and not self._is_arrow:  # pandas compares the upper cases
            return Strings(self.upper())._matches(_test("search", pat.upper(), True, 0, regex), na)
        return self._matches(_test("search", pat, case, flags, regex), na)

    @method
    def match(self, out: Any, pat: Any, case: bool = True, flags: int = 0, na: Any = None) -> Value:
        return self._matches(_test("match", pat, case, flags), na)

    @method
    def fullmatch(self, out: Any, pat: Any, case: bool = True, flags: int = 0, na: Any = None) -> Value:
        return self._matches(_test("fullmatch", pat, case, flags), na)

    @method
    def startswith(self, out: Any, pat: Any, na: Any = None) -> Value:
        return self._matches(_any_of(pat) + _ANYTHING, na)

    @method
    def endswith(self, out: Any, pat: Any, na: Any = None) -> Value:
        return self._matches(_ANYTHING + _any_of(pat), na)

    @method
    def count(self, out: Any, pat: Any, flags: int = 0) -> Value:
        _never_empty(pat, flags)
        matches = op("RegexFindAll", self._text, pattern=_pattern(pat, flags=flags))
        return self._keeping_gaps(op("SequenceLength", matches))

    @method
    def replace(
        self, out: Any, pat: Any, repl: Any, n: int = -1, case: Any = None, flags: int = 0, regex: bool = False
    ) -> Value:
        if not isinstance(repl, str) or n not in (-1, 1):
            raise unknown("str.replace with a function, or with an n other than 1")
        if regex and not re.fullmatch(r"(?:[^\\]|\\\\|\\[1-9](?!\d))*", repl):
            raise unknown(f"the replacement {repl!r}, with an escape other than \\1 to \\9,")
        _never_empty(pat if regex else re.escape(pat), flags)
        pattern = _pattern(pat, case, flags, regex)
        rewrite = repl if regex else repl.replace("\\", "\\\\")
        return self._keeping_gaps(
            op("RegexReplace", self._text, pattern=pattern, rewrite=rewrite, replace_global=n < 0)
        )

    @method
    def extract(self, out: Any, pat: str, flags: int = 0, expand: bool = True) -> Table:
        # The shortest lead finds the first match, as a search does.
        whole = f"(?s:.*?)(?:{_pattern(pat, flags=flags)}){_ANYTHING}"
        if re.compile(pat, flags).groups != 1 or re.search(r"\)[?*]|\)\{0|\|.*\(|\).*\|", pat):
            raise unknown("str.extract with other than one group that takes part in every match")
        group = op("RegexReplace", self._text, pattern=whole, rewrite=r"\1", replace_global=False)
        return Table.of(self._keeping_gaps(with_gaps(group, ~op("RegexFullMatch", self._text, pattern=whole))))

    @method
    def split(self, out: Any, pat: str | None = None, *, regex: bool | None = None) -> Value:
        is_pattern = pat is not None and (regex or (regex is None and len(pat) > 1))
        if is_pattern and set(pat or "") & set(r"\.^$*+?{}[]|()"):
            raise unknown("str.split at a pattern (for plain text, pass regex=False)")
        if pat is None:
            return op("RegexFindAll", self._text, pattern=_pattern(r"\S+"))
        return op("Tokenize", self._text, delimiter=pat)

    @method
    def join(self, out: Any, sep: str) -> Value:
        lists = self._held if self._held.ragged else self._characters()
        return self._keeping_gaps(op("StringJoin", lists, separator=sep))

    @method
    def get(self, out: Any, i: int) -> Value:
        return item(self._held, i) if self._held.ragged else self._keeping_gaps(item(self._characters(), i))

    @method
    def slice(self, out: Any, start: int | None = None, stop: int | None = None, step: int | None = None) -> Value:
        bounds = {name: bound for name, bound in (("start", start), ("end", stop), ("step", step)) if bound is not None}
        if self._held.ragged:
            return op("SequenceSlice", without_gaps(self._held), **bounds)
        return self._keeping_gaps(op("StringJoin", op("SequenceSlice", self._characters(), **bounds)))

    def __getitem__(self, key: Any) -> Any:
        return self.slice(key.start, key.stop, key.step) if isinstance(key, slice) else self.get(key)
