"""One record's values as text: `str`, `format`, f-strings, `str.format` and `%`."""

import functools
import operator
import re
import string
from typing import Any

import numpy as np

from tensord._graph import Value, op
from tensord._lowering import numerals, text
from tensord._trace.per_value import flow, python_numbers
from tensord._trace.per_value.calls import function, method
from tensord._trace.per_value.dispatch import call
from tensord._trace.per_value.operands import constant, is_integer, is_real, is_text
from tensord._trace.per_value.scalars import Scalar, kind_of, of
from tensord.errors import ExportError

_SPEC = re.compile(
    r"(?s)(?:(?P<fill>.)?(?P<align>[<>^]))?(?P<sign>[-+ ])?(?P<zero>0)?(?P<width>\d+)?(?P<group>[,_])?"
    r"(?:\.(?P<places>\d+))?(?P<type>[sdf%])?"
)
_PERCENT = re.compile(r"%(?:\((?P<key>\w+)\))?(?P<flags>[-+ 0]*)(?P<size>\d*(?:\.\d+)?)(?P<type>.?)", re.DOTALL)
_SIDES: dict[str, text.Side] = {"<": "right", ">": "left", "^": "both"}
_MOST_PLACES = 15


@function(str)
def _as_text(x: Any) -> Any:
    if is_text(x):
        return of(x.value)
    return of(op("AsString", x.value)) if is_real(x) and x.value.dtype not in ("float16", "float32") else NotImplemented


function(repr)(lambda x: _as_text(x) if kind_of(x) in (bool, int, float) else NotImplemented)


def _fixed(x: Value, places: int, separator: str) -> Value:
    """Without the sign."""
    if places > _MOST_PLACES:
        raise ExportError(f"a format with more than {_MOST_PLACES} decimal places cannot be traced")
    size, is_finite = abs(x), op("IsFinite", x)
    fits = size < 2.0**50 / 10**places
    flow.refuses(is_finite & ~fits, "a number has too many digits for its format")
    rounded = python_numbers.rounded(op("Where", fits, size, 0.0), places)
    digits = numerals.with_point(op("Round", rounded * 10.0**places).cast("int64"), places, separator)
    return op("Where", is_finite, digits, op("AsString", size))


def _signed(x: Scalar, spec: re.Match[str]) -> Value:
    value, separator = x.value, spec["group"] or ""
    if spec["type"] in ("f", "%"):
        value = value.cast("float64") * 100 if spec["type"] == "%" else value.cast("float64")
        digits = text.concatenated(_fixed(value, int(spec["places"] or 6), separator), "%" * (spec["type"] == "%"))
    elif is_integer(x):
        value = value.cast("int64") if value.dtype == "bool" else value
        digits = text.without_prefix(op("AsString", value), "-")
        digits = numerals.grouped(digits, separator) if separator else digits
    elif spec["places"] or separator:
        raise ExportError(f"the format {spec[0]!r} of a float cannot be traced: end it with f")
    else:
        value = value.cast("float64")
        digits = op("AsString", abs(value))
    is_negative = (value < 0) | (1.0 / value < 0) if value.dtype == "float64" else value < 0
    return text.concatenated(op("Where", is_negative, "-", (spec["sign"] or "").strip("-")), digits)


@function(format)
def _formatted(x: Any, layout: Any = "") -> Any:
    if not isinstance(layout, str) or not (is_text(x) or is_real(x)):
        return NotImplemented
    if not layout:
        return of(op("AsString", x.value.cast("float64"))) if x.kind is np.float32 else _as_text(x)
    try:
        format(x.kind(0), layout)
    except ValueError:
        flow.raises(True, ValueError, f"a value's type does not take the format {layout!r}")
    spec = _SPEC.fullmatch(layout)
    if not spec or (spec["zero"] and (spec["group"] or spec["align"] or is_text(x))):
        raise ExportError(f"the format {layout!r} cannot be traced: use s, d, f or %, with a width and places")
    written = _signed(x, spec) if is_real(x) else x.value
    if is_text(x) and spec["places"]:
        written = text.sliced(written, None, int(spec["places"]))
    if not spec["width"]:
        return of(written)
    if spec["zero"]:
        return of(text.zero_filled(written, int(spec["width"]), signs="[-+ ]"))
    side = _SIDES[spec["align"] or ("<" if is_text(x) else ">")]
    return of(text.padded(written, int(spec["width"]), side, spec["fill"] or " "))


def _joined(parts: list[Any]) -> Any:
    return functools.reduce(functools.partial(call, operator.add), parts)


@method(str, "format")
def _filled(template: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not constant(template):
        return NotImplemented
    parts, numbers = [""], iter(range(len(template)))
    given = {str(number): x for number, x in enumerate(args)} | kwargs
    for literal, field, layout, conversion in string.Formatter().parse(template):
        parts.append(literal)
        if field is None:
            continue
        name = field or str(next(numbers))
        if name not in given or "{" in (layout or "") or conversion == "a":
            raise ExportError(f"the field {{{field}}} of str.format cannot be traced: write an f-string")
        x = call({"s": str, "r": repr}[conversion], given[name]) if conversion else given[name]
        parts.append(call(format, x, layout))
    return _joined(parts)


def _percent_number(x: Any, kind: type) -> Any:
    """Unlike int() and float(), % reads no text."""
    if not is_real(x):
        flow.raises(True, TypeError, "% needs a number")
    return call(kind, x)


function(_percent_number)(_percent_number)


def _percent_field(x: Any, field: re.Match[str]) -> Any:
    flags, size, letter = field["flags"], field["size"], field["type"]
    if letter in ("s", "r"):
        return call(format, call(str if letter == "s" else repr, x), ("<" if "-" in flags else ">") + size)
    if letter not in ("d", "i", "f") or (letter != "f" and "." in size):
        raise ExportError(f"the format {field[0]} cannot be traced: use %s, %d or %f")
    sign = "+" if "+" in flags else " " * (" " in flags)
    start = f"<{sign}" if "-" in flags else sign + "0" * ("0" in flags)
    number = call(_percent_number, x, float if letter == "f" else int)
    return call(format, number, start + size + ("f" if letter == "f" else "d"))


@function(operator.mod)
def _interpolated(template: Any, given: Any) -> Any:
    if not isinstance(template, str) or (isinstance(given, Scalar) and given.kind is tuple):
        return NotImplemented
    waiting, parts, end = list(given) if isinstance(given, tuple) else [given], [], 0
    for field in _PERCENT.finditer(template):
        parts.append(template[end : field.start()])
        end = field.end()
        if field[0] == "%%":
            parts.append("%")
        elif field["key"] and isinstance(given, dict):
            parts.append(_percent_field(given[field["key"]], field))
        elif waiting and not field["key"]:
            parts.append(_percent_field(waiting.pop(0), field))
        else:
            flow.raises(True, TypeError, "% is given too few values")
    flow.raises(bool(waiting) and not isinstance(given, dict), TypeError, "% is given too many values")
    return _joined([*parts, template[end:]])
