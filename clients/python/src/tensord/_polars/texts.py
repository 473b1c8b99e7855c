"""The `str` namespace, and texts that are put together."""

import functools
import itertools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from tensord._graph import Value, characters, op, ops
from tensord._lowering import letters, regex, text
from tensord._polars import patterns
from tensord._polars.casts import cast
from tensord._polars.columns import (
    ALL,
    NONE,
    Column,
    DType,
    all_valid,
    both,
    call,
    choose,
    either,
    storage,
    unknown,
)
from tensord._polars.entries import traces

_WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_END_OF_LATIN = 0x250
_EMPTY = np.array("", object)


def _plain(key: str, names: str, lower: Callable[..., Value]) -> None:
    """An entry whose other operands are constants, and which keeps nulls."""

    def entry(out: DType, x: Column, *arguments: Column) -> Column:
        return Column(out, lower(x.value, *(given.constant for given in arguments)).cast(storage(out)), x.valid)

    traces(f"StringExpr.{key}", " ".join(f"str.{name}" for name in names.split()))(entry)


def _stripped(side: text.Side, x: Value, removed: str | None) -> Value:
    return text.stripped(x, _WHITE_SPACE if removed is None else removed, side)


def _slice(x: Value, start: int, length: int | None) -> Value:
    end = None if length is None or start < 0 <= start + length else start + length
    return text.sliced(x, start, end)


def _padding(missing: Value, width: int, filler: str) -> Value:
    return op("Gather", np.array([filler * count for count in range(width + 1)], object), op("Clip", missing, 0, width))


def _zero_filled(x: Value, width: int) -> Value:
    """What it takes for a sign, and what it counts, depend on the version."""
    unit = "chars" if pl.Series(["é"]).str.zfill(2)[0] == "0é" else "bytes"
    signs = "-+" if pl.Series(["+"]).str.zfill(2)[0] == "+0" else "-"
    zeros = _padding(width - op("StringLength", x, unit=unit), width, "0")
    sign = op("RegexExtract", x, pattern=f"^[{signs}]")
    return op("StringConcat", op("StringConcat", sign, zeros), regex.rewritten(x, f"^[{signs}]"))


_plain("LenChars", "len_chars", text.length)
_plain("LenBytes", "len_bytes", lambda x: op("StringLength", x, unit="bytes"))
_plain("Lowercase", "to_lowercase", text.lower)
_plain("Uppercase", "to_uppercase", text.upper)
_plain("StartsWith", "starts_with", text.starts_with)
_plain("EndsWith", "ends_with", text.ends_with)
_plain("StripChars", "strip_chars", functools.partial(_stripped, "both"))
_plain("StripCharsStart", "strip_chars_start", functools.partial(_stripped, "left"))
_plain("StripCharsEnd", "strip_chars_end", functools.partial(_stripped, "right"))
_plain("StripPrefix", "strip_prefix", text.without_prefix)
_plain("StripSuffix", "strip_suffix", text.without_suffix)
_plain("Slice", "slice", _slice)
_plain("Head", "head", lambda x, count: text.sliced(x, 0, count))
_plain("Tail", "tail", lambda x, count: text.sliced(x, -count, None if count else 0))
_plain("ZFill", "zfill", _zero_filled)


@traces("StringExpr.Normalize", "str.normalize")
def _normalize(out: DType, x: Column, *, form: str) -> Column:
    return Column(out, text.normalized(x.value, form), x.valid)


@functools.cache
def _titled_as_in_python() -> str:
    """The class of such characters among the Latin ones. Where a word starts depends on polars' version."""
    words = {one: f"{one}a{one}a" for one in map(chr, range(_END_OF_LATIN))}
    titled = pl.Series(words.values()).str.to_titlecase()
    members = characters.no_characters()
    members[:_END_OF_LATIN] = [word.title() == got for word, got in zip(words.values(), titled, strict=True)]
    return characters.as_class(members)


@traces("StringExpr.Titlecase", "str.to_titlecase")
def _titlecase(out: DType, x: Column) -> Column:
    is_other = both(x.valid, ~regex.matches(x.value, _titled_as_in_python() + "*"))
    return Column(out, letters.titled(x.value), x.valid).refusing(
        is_other, "to_titlecase is not traced for a character"
    )


def _padded(at_start: bool, out: DType, x: Column, *width: Column, fill_char: str, length: int = 0) -> Column:
    length = width[0].constant if width else length
    padding = _padding(length - text.length(x.value), length, fill_char)
    return Column(out, op("StringConcat", *((padding, x.value) if at_start else (x.value, padding))), x.valid)


traces("StringExpr.PadStart", "str.pad_start")(functools.partial(_padded, True))
traces("StringExpr.PadEnd", "str.pad_end")(functools.partial(_padded, False))


def _searched(x: Column, pattern: str, result: Column) -> Column:
    if not patterns.has_boundary(pattern):
        return result
    is_beyond_ascii = ~regex.matches(x.value, r"[\x00-\x7f]*")
    return result.refusing(both(x.valid, is_beyond_ascii), r"a pattern with \b is traced only for ASCII text")


def _pattern(given: Column, literal: bool = False) -> str:
    return str(pl.escape_regex(given.constant) if literal else given.constant)


@traces("StringExpr.Contains", "str.contains")
def _contains(out: DType, x: Column, part: Column, *, literal: bool, strict: bool) -> Column:
    pattern = _pattern(part, literal)
    found = regex.matches(x.value, f"{regex.ANYTHING}(?:{patterns.translated(pattern)}){regex.ANYTHING}")
    return _searched(x, pattern, Column(out, found, x.valid))


@traces("StringExpr.Find", "str.find")
def _find(out: DType, x: Column, part: Column, *, literal: bool, strict: bool) -> Column:
    """What it counts depends on the version."""
    unit = "chars" if pl.Series(["éa"]).str.find("a", literal=literal)[0] == 1 else "bytes"
    pattern = _pattern(part, literal)
    search = f"^((?s:.*?))(?:{patterns.translated(pattern, captures=False)})"
    before, is_found = ops("RegexExtract", 2, x.value, pattern=search, group=1)
    position = op("StringLength", before, unit=unit).cast(storage(out))
    return _searched(x, pattern, Column(out, position, both(x.valid, is_found)))


@traces("StringExpr.ContainsAny", "str.contains_any")
def _contains_any(out: DType, x: Column, parts: Column, *, ascii_case_insensitive: bool) -> Column:
    value, words = x.value, parts.constants.to_list()
    if ascii_case_insensitive:
        value, words = op("StringCase", value, ascii=True), [word.encode().lower().decode() for word in words]
    pattern = f"{regex.ANYTHING}(?:{'|'.join(map(regex.literal, words))}){regex.ANYTHING}"
    return Column(out, regex.matches(value, pattern) if words else NONE, x.valid)


def _all_matches(x: Column, pattern: str) -> Value:
    if pl.Series(["", "a", " "]).str.extract_all(pattern).list.contains("").any():
        raise unknown(f"search for all matches of {pattern!r}, which may be empty,")
    return op("RegexFindAll", x.value, pattern=patterns.translated(pattern, captures=False))


@traces("StringExpr.CountMatches", "str.count_matches")
def _count_matches(out: DType, x: Column, part: Column, *, option: bool) -> Column:
    pattern = _pattern(part, literal=option)
    return _searched(
        x, pattern, Column(out, op("SequenceLength", _all_matches(x, pattern)).cast(storage(out)), x.valid)
    )


@traces("StringExpr.ExtractAll", "str.extract_all")
def _extract_all(out: DType, x: Column, part: Column) -> Column:
    return _searched(x, _pattern(part), Column(out, _all_matches(x, _pattern(part)), x.valid))


def _group(x: Column, pattern: str, number: int) -> Column:
    found, took_part = ops("RegexExtract", 2, x.value, pattern=patterns.translated(pattern), group=number)
    return Column(pl.String(), found, both(x.valid, took_part))


@traces("StringExpr.Extract", "str.extract")
def _extract(out: DType, x: Column, part: Column, *, option: int) -> Column:
    return _searched(x, _pattern(part), _group(x, _pattern(part), option))


@traces("StringExpr.ExtractGroups", "str.extract_groups")
def _extract_groups(out: DType, x: Column, *, dtype: Any, pat: str) -> Column:
    fields = {field.name: _group(x, pat, number) for number, field in enumerate(out.fields, 1)}
    return _searched(x, pat, Column(out, fields, x.valid))


@traces("StringExpr.Replace", "str.replace str.replace_all")
def _replace(out: DType, x: Column, old: Column, new: Column, *, n: int, literal: bool) -> Column:
    if n not in (-1, 1):
        raise unknown("str.replace with an n other than 1")
    pattern = _pattern(old, literal)
    is_verbatim = literal or ("$" in new.constant and _keeps_dollars(pattern, n))
    rewrite = new.constant.replace("\\", "\\\\") if is_verbatim else patterns.rewrite(pattern, new.constant)
    replaced = regex.rewritten(x.value, patterns.translated(pattern), rewrite, once=n == 1)
    return _searched(x, pattern, Column(out, replaced, x.valid))


@traces("StringExpr.ReplaceMany", "str.replace_many")
def _replace_many(
    out: DType, x: Column, old: Column, new: Column, *, ascii_case_insensitive: bool, leftmost: bool = False
) -> Column:
    """polars takes the match that ends first. That is the one which starts first, unless one lies within another."""
    olds, news = old.constants.to_list(), new.constants.to_list()
    is_nested = any(a in b for a, b in itertools.permutations(olds, 2))
    if ascii_case_insensitive or not olds or not all(olds) or None in news or (is_nested and not leftmost):
        raise unknown("str.replace_many that ignores case, or with a pattern that is empty or within another,")
    table = dict(reversed(list(zip(olds, itertools.cycle(news)))))
    pieces = op("RegexFindAll", x.value, pattern="|".join([*map(regex.literal, olds), "(?s:.)"]))
    return Column(out, text.joined(text.mapped(pieces, table, pieces)), x.valid)


def _keeps_dollars(pattern: str, count: int) -> bool:
    """polars may take a pattern without punctuation as a literal, and then its replacement too."""
    return (
        not re.search(r"[!-/:-@\[-`{-~]", pattern)
        and pl.Series([pattern]).str.replace(pattern, "$$", n=count)[0] == "$$"
    )


def _pieces(x: Column, separator: Column, inclusive: bool = False) -> Value:
    if inclusive or not separator.constant:
        raise unknown("split that is inclusive, or at an empty text,")
    return text.split(x.value, separator.constant)


@traces("StringExpr.Split", "str.split")
def _split(out: DType, x: Column, separator: Column, *, option: bool) -> Column:
    return Column(out, _pieces(x, separator, inclusive=option), x.valid)


def _fields(out: DType, x: Column, pieces: Value, separator: str | None) -> Column:
    """With a separator, the last field has all that is left."""
    count, fields = op("SequenceLength", pieces), {}
    for i, field in enumerate(out.fields):
        end = None if separator and i == len(out.fields) - 1 else i + 1
        piece = text.joined(op("SequenceSlice", pieces, start=i, end=end), separator)
        fields[field.name] = Column(field.dtype, piece, both(x.valid, count > i))
    return Column(out, fields)


@traces("StringExpr.SplitExact", "str.split_exact")
def _split_exact(out: DType, x: Column, separator: Column, *, n: int, inclusive: bool) -> Column:
    return _fields(out, x, _pieces(x, separator, inclusive), None)


@traces("StringExpr.SplitN", "str.splitn")
def _split_n(out: DType, x: Column, separator: Column, *, option: int) -> Column:
    return _fields(out, x, _pieces(x, separator), separator.constant)


@traces("StringExpr.ConcatHorizontal", "pl.concat_str", is_horizontal=True)
def _concat(out: DType, *parts: Column, delimiter: str, ignore_nulls: bool) -> Column:
    texts = [cast(x, out) for x in parts]
    joined, has_begun = _EMPTY, NONE
    for x in texts:
        is_there = x.valid if ignore_nulls else ALL
        piece = x.value
        if delimiter and has_begun is not NONE:
            piece = call("StringConcat", choose(has_begun, np.array(delimiter, object), _EMPTY), piece)
        piece = choose(is_there, piece, _EMPTY)
        joined = piece if joined is _EMPTY else call("StringConcat", joined, piece)
        has_begun = either(has_begun, is_there)
    faults = tuple(fault for x in texts for fault in x.faults)
    return Column(out, joined, ALL if ignore_nulls else all_valid(texts), faults)


@traces("StringExpr.Format", "pl.format")
def _format(out: DType, *parts: Column, format: str, insertions: list[int], specs: Any = None) -> Column:
    if specs and any(specs):
        raise unknown("format with a specification")
    template, pieces = format.encode(), []
    for start, end, part in zip([0, *insertions], [*insertions, None], [*parts, None], strict=True):
        pieces += [Column(out, np.array(template[start:end].decode(), object))] * bool(template[start:end])
        pieces += [] if part is None else [part]
    return _concat(out, *pieces, delimiter="", ignore_nulls=False)
