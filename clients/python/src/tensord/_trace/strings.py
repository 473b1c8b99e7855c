"""`Series.str`. A gap stays a gap, except where pandas' dtype gives it an answer."""

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from tensord._graph import GAP, Table, Value, characters, op, ops, require
from tensord._graph.patterns import WHITE_SPACE, Method, can_match_empty
from tensord._lowering import letters, text
from tensord._lowering import regex as patterns
from tensord._trace import arrow_cases, dummies, pieces
from tensord._trace.cells import LIST_GAPS, Cells, any_gap, is_gap, is_missing, item, with_gaps, without_gaps
from tensord._trace.refusals import across_rows, check_arguments, unknown
from tensord._trace.stand_in import Opaque, StandIn, examples, method, stand_in
from tensord._trace.text_engines import arrow_call, by_either, is_arrow

_ANY_BYTES = r"\C*"  # a search in RE2 tries every byte, and \B can hold inside a character
_LOOKS_BACK = re.compile(r"(?<!\[)\^|\\\[\^|\\[AbB]")
# Arrow changes case a character at a time. With these replaced first, Python's rules give its result.
_ARROW_CASES = {"lower": {"\u0130": "i", "\u03a3": "\u03c3"}, "upper": {"\u00df": "\u1e9e"}}


@functools.cache
def _cased_otherwise_by_arrow(mode: str) -> str:
    """The other characters on which Arrow and Python disagree, mostly for their versions of Unicode."""
    import pyarrow.compute

    letters = arrow_cases.LETTERS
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


def _as_in_python(name: str, lowering: Callable[..., Value]) -> Any:
    """A method of `str` on each text. Some versions of Arrow count bytes, or centre otherwise, so pandas is asked."""

    def call(self: "Strings", out: Any, *args: Any, **kwargs: Any) -> Value:
        check_arguments(f"str.{name}", lowering, (None, *args), kwargs)
        texts = ["", "-1", "\xe9" + "".join(x for x in (*args, *kwargs.values()) if isinstance(x, str))]
        dtypes = (self._dtype if is_arrow(self._dtype) else object, object)
        theirs, pythons = (getattr(pd.Series(texts, dtype=x).str, name)(*args, **kwargs).tolist() for x in dtypes)
        if theirs != pythons:
            raise unknown(f"str.{name} of this version's Arrow strings, without astype(object) before it,")
        return self._keeping_gaps(lowering(self._text, *args, **kwargs))

    return method(call, name)


def _other_case(name: str, lowering: Callable[[Value], Value]) -> Any:
    def call(self: "Strings", out: Any) -> Value:
        return self._keeping_gaps(
            arrow_cases.turned(name, self._text) if arrow_cases.is_used(name, self._dtype) else lowering(self._text)
        )

    return method(call, name)


def _padded(x: Value, width: int, side: text.Side = "left", fillchar: str = " ") -> Value:
    return text.centred(x, width, fillchar) if side == "both" else text.padded(x, width, side, fillchar)


class _Bytes(Opaque):
    """A column of ASCII bytes, and its `.str`: they can only be decoded again."""

    def __init__(self, example: Any, texts: Value) -> None:
        super().__init__(example)
        self._texts = texts

    def decode(self, encoding: str, errors: str = "strict") -> StandIn:
        if encoding.lower() not in ("ascii", "utf-8", "utf8"):
            raise unknown(f"str.decode from {encoding}")
        return stand_in(self.example.str.decode(encoding, errors), self._texts)

    @property
    def str(self) -> "_Bytes":
        return self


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

    title = _other_case("title", letters.titled)
    capitalize = _other_case("capitalize", letters.capitalized)
    swapcase = _other_case("swapcase", letters.swapped)
    casefold = _as_in_python("casefold", letters.folded)
    zfill = _as_in_python("zfill", lambda x, width: text.zero_filled(x, width))
    pad = _as_in_python("pad", _padded)
    ljust = _as_in_python("ljust", lambda x, width, fillchar=" ": _padded(x, width, "right", fillchar))
    rjust = _as_in_python("rjust", lambda x, width, fillchar=" ": _padded(x, width, "left", fillchar))
    center = _as_in_python("center", lambda x, width, fillchar=" ": _padded(x, width, "both", fillchar))
    find = _as_in_python("find", lambda x, sub: text.position(x, sub))
    rfind = _as_in_python("rfind", lambda x, sub: text.last_position(x, sub))
    translate = _as_in_python("translate", text.translated)
    normalize = _as_in_python("normalize", text.normalized)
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
        if n not in (-1, 1):
            raise unknown("str.replace with an n other than 1")
        source, all_flags = _source(pat, case, flags, regex)
        if callable(repl):  # which pandas always leaves to Python
            change = functools.partial(re.compile(source, all_flags).sub, repl, count=max(n, 0))
            return self._series.map(change, na_action="ignore").tensor()  # type: ignore[no-any-return]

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

    def encode(self, encoding: str, errors: str = "strict") -> _Bytes:
        if (encoding.lower(), errors) != ("ascii", "ignore"):
            raise unknown('str.encode, other than encode("ascii", "ignore"),')
        return _Bytes(self.example.encode(encoding, errors), self._keeping_gaps(text.only_ascii(self._text)))

    def _lists_keeping_gaps(self, lists: Value) -> Value:
        gaps = is_gap(Cells(self._text))
        kept = op("SequenceSlice", lists, end=op("Where", gaps, 0, op("SequenceLength", lists)))
        return op("SequenceConcat", kept, text.one_if(self._text, gaps))

    @method
    def findall(self, out: Any, pat: Any, flags: int = 0) -> Value:
        return self._lists_keeping_gaps(patterns.found_all(self._text, *_source(pat, True, flags, regex=True)))

    def _split(self, pat: Any, most: int, regex: bool | None) -> Value:
        is_arrows = isinstance(self._dtype, pd.ArrowDtype)
        is_pattern = isinstance(pat, re.Pattern) or (pat is not None and (regex or (regex is None and len(pat) != 1)))
        if is_pattern and (not isinstance(pat, str) or not pat or set(pat) & set(r"\.^$*+?{}[]|()")):
            if is_arrows or most > 1:
                raise unknown("str.split at a pattern, with an ArrowDtype or an n above 1,")
            marked, has_mark = patterns.marked(self._text, *_source(pat, True, 0, regex=True), once=most == 1)
            marked = require(marked, ~has_mark, "a text has the character U+FFFE")
            return text.split(self._keeping_gaps(marked), patterns.MARK)
        if pat is None and is_arrows:  # which keeps an empty word at either end
            if most > 0:
                raise unknown("str.split of an ArrowDtype at white space, with n,")
            return text.split(patterns.rewritten(self._text, f"{WHITE_SPACE}+", " "), " ")
        return text.split(self._text, pat, most)

    def split(self, pat: Any = None, *, n: Any = -1, expand: bool = False, regex: bool | None = None) -> StandIn:
        out, most = self.example.split(pat, n=n, expand=expand, regex=regex), n or -1
        lists = self._split(pat, most, regex)
        return pieces.expanded(out, lists, most) if expand else stand_in(out, lists)

    def rsplit(self, pat: str | None = None, *, n: Any = -1, expand: bool = False) -> StandIn:
        if pat is None and isinstance(self._dtype, pd.ArrowDtype):
            raise unknown("str.rsplit of an ArrowDtype at white space")
        out, most = self.example.rsplit(pat, n=n, expand=expand), n or -1
        lists = text.split_from_right(self._text, pat, most)
        return pieces.expanded(out, lists, most) if expand else stand_in(out, lists)

    @method
    def partition(self, out: Any, sep: str = " ") -> Table:
        return Table.join(Table.of(self._keeping_gaps(part)) for part in text.partitioned(self._text, sep))

    @method
    def rpartition(self, out: Any, sep: str = " ") -> Table:
        return Table.join(Table.of(self._keeping_gaps(part)) for part in text.partitioned_from_right(self._text, sep))

    def cat(self, others: Any = None, sep: str | None = None, na_rep: str | None = None) -> StandIn:
        given = others if type(others) in (list, tuple) else [others]
        if not all(isinstance(x, StandIn) for x in given):
            raise across_rows("str.cat with anything but columns of the same rows")
        out = self.example.cat(examples(others), sep, na_rep)
        columns = [self._text, *(x.table.column(i) for x in given for i in range(x.table.width))]
        if na_rep is not None:
            columns = [op("Where", x.equals(GAP), na_rep, x) for x in columns]
        whole = text.concatenated(*[part for x in columns for part in (sep or "", x)][1:])
        return stand_in(out, whole if na_rep is not None else with_gaps(whole, any_gap(*map(Cells, columns))))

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
