"""One record's `str`: its methods and its operators."""

import operator
import string
import sys
import unicodedata
from collections.abc import Callable
from typing import Any

from tensord._graph import GAP, Value, op
from tensord._graph.characters import SURROGATES
from tensord._lowering import code_points, letters, numerals, regex, text
from tensord._trace.per_value import flow
from tensord._trace.per_value.calls import function, method
from tensord._trace.per_value.operands import bounds_of, cells, constant, is_integer, is_text, out_of_range
from tensord._trace.per_value.scalars import Scalar, held, of
from tensord.errors import ExportError


def without_marks(x: Value) -> Value:
    """The text, fit to be joined and split again at MARK."""
    flow.refuses(text.contains(x, regex.MARK), "a text has the character U+FFFE")
    return text.replaced(x, regex.MARK, "")


def _also_on_items(lowering: Callable[[Value], Value]) -> Callable[[Value], Value]:
    """For a change of case that lists a text's characters. A list's items are joined meanwhile."""

    def changed(x: Value) -> Value:
        if not x.ragged:
            return lowering(x)
        pieces = text.split(lowering(text.joined(without_marks(x), regex.MARK)), regex.MARK)
        return op("SequenceSlice", pieces, end=op("SequenceLength", x))

    return changed


# Each takes the text's Value, and then the method's own arguments, which must be constants.
_METHODS: dict[str, Callable[..., Any]] = {
    "lower": text.lower,
    "upper": text.upper,
    "title": _also_on_items(letters.titled),
    "capitalize": letters.capitalized,
    "swapcase": _also_on_items(letters.swapped),
    "casefold": _also_on_items(letters.folded),
    "strip": lambda x, chars=None, /: text.stripped(x, chars),
    "lstrip": lambda x, chars=None, /: text.stripped(x, chars, "left"),
    "rstrip": lambda x, chars=None, /: text.stripped(x, chars, "right"),
    "removeprefix": text.without_prefix,
    "removesuffix": text.without_suffix,
    "startswith": text.starts_with,
    "endswith": text.ends_with,
    "split": lambda x, sep=None, maxsplit=-1: text.split(x, sep, maxsplit),
    "rsplit": lambda x, sep=None, maxsplit=-1: text.split_from_right(x, sep, maxsplit),
    "splitlines": text.lines,
    "partition": text.partitioned,
    "rpartition": text.partitioned_from_right,
    "replace": lambda x, old, new, count=-1: text.replaced(x, old, new, count),
    "rfind": text.last_position,
    "rindex": lambda x, part: _where_found(text.last_position(x, part)),
    "count": text.count,
    "zfill": lambda x, width: text.zero_filled(x, width),
    "ljust": lambda x, width, filler=" ": text.padded(x, width, "right", filler),
    "rjust": lambda x, width, filler=" ": text.padded(x, width, "left", filler),
    "center": text.centred,
    "translate": text.translated,
    **{test: lambda x, test=test: letters.passes(x, test) for test in letters.TESTS},
}


def _where_found(position: Value) -> Value:
    flow.raises(position < 0, ValueError, "a text lacks what index() looks for")
    return position


def _define(name: str, lowering: Callable[..., Any]) -> None:
    @method(str, name)
    def call(owner: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(owner, Scalar) or not constant((args, kwargs)):
            return NotImplemented
        try:
            getattr("", name)(*args, **kwargs)
        except (TypeError, ValueError) as error:
            if not name.endswith("index") or isinstance(error, TypeError):
                flow.raises(True, type(error), f"str.{name} does not take these arguments")
        try:
            result = lowering(owner.value, *args, **kwargs)
        except TypeError:
            raise ExportError(f"str.{name} cannot be traced with these arguments: slice the text first") from None
        return tuple(map(of, result)) if isinstance(result, tuple) else of(result)


for _name, _lowering in _METHODS.items():
    _define(_name, _lowering)


@method(str, "find")
def _find(x: Any, part: Any) -> Any:
    return of(text.position(held(x), held(part))) if is_text(part) else NotImplemented


@method(str, "index")
def _index(x: Any, part: Any) -> Any:
    return of(_where_found(text.position(held(x), held(part)))) if is_text(part) else NotImplemented


@method(str, "startswith")
def _starts_with_other(x: Any, prefix: Any) -> Any:
    if not isinstance(prefix, Scalar) or not is_text(prefix):
        return NotImplemented
    return of(text.sliced(cells(x), None, text.length(prefix.value)).equals(prefix.value))


@method(str, "endswith")
def _ends_with_other(x: Any, suffix: Any) -> Any:
    if not isinstance(suffix, Scalar) or not is_text(suffix):
        return NotImplemented
    return of(text.sliced(cells(x), -text.length(suffix.value)).equals(suffix.value) | suffix.value.equals(""))


@function(len)
def _length(x: Any) -> Any:
    return of(text.length(x.value)) if is_text(x) else NotImplemented


@function(ord)
def _code_point(x: Any) -> Any:
    if not is_text(x):
        return NotImplemented
    flow.raises(~text.length(x.value).equals(1), TypeError, "ord() is given a text that is not one character")
    code = code_points.number(x.value)
    flow.refuses(code > code_points.LAST_NUMBERED, f"ord() is given a character past U+{code_points.LAST_NUMBERED:X}")
    return of(code)


@function(chr)
def _character(x: Any) -> Any:
    if not is_integer(x):
        return NotImplemented
    code = x.value.cast("int64")
    flow.refuses((code < -(2**31)) | (code >= 2**31), "chr() is given a number past 32 bits")  # its error varies
    is_outside = (code < 0) | (code > sys.maxunicode)
    flow.raises(is_outside, ValueError, "chr() is given a number that no character has")
    is_surrogate = (code >= SURROGATES.start) & (code < SURROGATES.stop)
    flow.refuses(is_surrogate, "chr() is given a surrogate, which UTF-8 cannot hold")
    flow.refuses(code.equals(ord(GAP)), "chr() gives U+FFFF, which stands for a gap")
    return of(code_points.character(op("Where", is_outside | is_surrogate, 0, code)))


@function(operator.add)
def _added(a: Any, b: Any) -> Any:
    return of(text.concatenated(held(a), held(b))) if is_text(a) and is_text(b) else NotImplemented


@function(operator.mul)
def _repeated(x: Any, times: Any) -> Any:
    if not is_text(x) or type(times) is not int:
        return NotImplemented
    return of(text.concatenated(*[x.value] * times)) if times > 0 else ""


@function(operator.contains)
def _contains(whole: Any, part: Any) -> Any:
    return of(text.contains(held(whole), held(part))) if is_text(whole) and is_text(part) else NotImplemented


@function(operator.getitem)
def _indexed(x: Any, key: Any) -> Any:
    if not is_text(x):
        return NotImplemented
    if isinstance(key, slice):
        return of(text.sliced(cells(x), *bounds_of(key)))
    if not is_integer(key):
        return NotImplemented
    if not isinstance(key, Scalar):
        found = text.character(x.value, int(key))
        flow.raises(found.equals(""), IndexError, "a text is too short for its index")
        return of(found)
    start = out_of_range(key, text.length(cells(x)), "a text is too short for its index")
    return of(text.sliced(cells(x), start, start + 1))


def _define_ordering(compare: Any, *, swaps: bool, negates: bool) -> None:
    @function(compare)
    def ordered(a: Any, b: Any) -> Any:
        if not is_text(a) or not is_text(b):
            return NotImplemented
        result = text.is_less(held(b), held(a)) if swaps else text.is_less(held(a), held(b))
        return of(~result if negates else result)


_define_ordering(operator.lt, swaps=False, negates=False)
_define_ordering(operator.ge, swaps=False, negates=True)
_define_ordering(operator.gt, swaps=True, negates=False)
_define_ordering(operator.le, swaps=True, negates=True)


def _number(reading: numerals.Reading, kind: str) -> Any:
    flow.raises(~reading.is_valid, ValueError, f"{kind}() cannot read a text")
    flow.refuses(reading.is_beyond, "a number has digits beyond ASCII, or is too large for 64 bits")
    return of(reading.number)


@function(int)
def _as_integer(x: Any) -> Any:
    return _number(numerals.read_integer(x.value), "int") if is_text(x) else NotImplemented


@function(float)
def _as_float(x: Any) -> Any:
    return _number(numerals.read_float(x.value), "float") if is_text(x) else NotImplemented


@function(string.capwords)
def _capitalized_words(x: Any, sep: Any = None) -> Any:
    if not is_text(x) or not constant(sep) or sep == "":
        return NotImplemented
    return of(text.joined(letters.capitalized(text.split(x.value, sep)), sep or " "))


@function(unicodedata.normalize)
def _normalized(form: Any, x: Any) -> Any:
    return of(text.normalized(x.value, form)) if constant(form) and is_text(x) else NotImplemented


@method(str, "encode")
def _ascii_bytes(x: Any, encoding: Any = "utf-8", errors: Any = "strict") -> Any:
    """Only the way of dropping accents, `.encode("ascii", "ignore").decode()`."""
    if not constant((encoding, errors)) or (encoding.lower(), errors) != ("ascii", "ignore"):
        return NotImplemented
    return Scalar(bytes, text.only_ascii(x.value))


@method(bytes, "decode")
def _ascii_text(x: Any, encoding: Any = "utf-8", errors: Any = "strict") -> Any:
    is_known = constant((encoding, errors)) and encoding.lower() in ("ascii", "utf-8", "utf8")
    return of(x.value) if is_known else NotImplemented
