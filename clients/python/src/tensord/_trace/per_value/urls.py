"""`urlparse` and `urlsplit`, whose result is the address, from which a part is cut when it is read; and paths."""

import operator
import posixpath
from collections.abc import Callable
from typing import Any
from urllib.parse import ParseResult, SplitResult, urlparse, urlsplit, uses_params

from tensord._graph import Value, op
from tensord._lowering import text
from tensord._lowering.regex import first, has, literal, matches, rewritten
from tensord._trace.per_value import flow
from tensord._trace.per_value.calls import attribute, function
from tensord._trace.per_value.operands import is_text
from tensord._trace.per_value.scalars import Scalar, either, of

# Python's releases differ in these two.
_SKIPPED = r"^[\x00-\x20]+|[\t\r\n]+" if urlsplit(" a").path == "a" else r"[\t\r\n]+"
_SCHEME = "[a-zA-Z0-9+.-]+" if urlsplit("1:a").scheme else "[a-zA-Z][a-zA-Z0-9+.-]*"


def _scheme(url: Value) -> Value:
    return text.lower(first(url, f"^({_SCHEME}):"))


def _netloc(url: Value) -> Value:
    return first(url, f"^(?:{_SCHEME}:)?//([^/?#]*)")


def _whole_path(url: Value) -> Value:
    return first(url, f"^(?:{_SCHEME}:)?(?://[^/?#]*)?([^?#]*)")


def _path_and_params(url: Value) -> tuple[Value, Value]:
    path, has_params = _whole_path(url), matches(_scheme(url), "|".join(map(literal, uses_params)))
    return (
        op("Where", has_params, rewritten(path, ";[^/]*$", once=True), path),
        op("Where", has_params, first(path, ";([^/]*)$"), ""),
    )


_PARTS: dict[str, Callable[[Value], Value]] = {
    "scheme": _scheme,
    "netloc": _netloc,
    "path": _whole_path,
    "query": lambda url: first(url, r"^[^?#]*\?([^#]*)"),
    "fragment": lambda url: first(url, "#(.*)"),
}


def _hostname(url: Scalar) -> Any:
    host = first(_netloc(url.value), "^(?:.*@)?([^:]*)")
    name, percent, zone = text.partitioned(host, "%")
    return either(host.equals(""), None, of(text.concatenated(text.lower(name), percent, zone)))


def _define(parse: Callable[..., Any], kind: Any, parts: dict[str, Callable[[Value], Value]]) -> None:
    @function(parse)
    def parsed(url: Any) -> Any:
        if not is_text(url):
            return NotImplemented
        address = rewritten(url.value, _SKIPPED)
        netloc = _netloc(address)
        opens, closes = text.contains(netloc, "["), text.contains(netloc, "]")
        flow.raises(~opens.equals(closes), ValueError, "an address has half a pair of brackets")
        flow.refuses(opens, "an address has a host in brackets")
        hides_a_mark = has(text.normalized(rewritten(netloc, "[@:]+"), "NFKC"), "[/?#@:]")
        flow.raises(hides_a_mark, ValueError, "an address has a host with a character that stands for a delimiter")
        return Scalar(kind, address)

    @function(operator.getitem)
    def item(url: Any, position: Any) -> Any:
        is_own = isinstance(url, Scalar) and url.kind is kind and type(position) is int
        if not is_own or position not in range(-len(parts), len(parts)):
            return NotImplemented
        return of(parts[kind._fields[position]](url.value))

    for name, part in parts.items():
        attribute(kind, name)(lambda url, part=part: of(part(url.value)))
    attribute(kind, "hostname")(_hostname)


_define(urlsplit, SplitResult, _PARTS)
_define(
    urlparse,
    ParseResult,
    _PARTS | {"path": lambda url: _path_and_params(url)[0], "params": lambda url: _path_and_params(url)[1]},
)


def _extension(path: Value) -> tuple[Any, Any]:
    """The dots that a name starts with begin no extension."""
    extension = first(path, r"(?s)^(?:.*/)?\.*[^/.][^/]*(\.[^./]*)$")
    return of(op("Where", extension.equals(""), path, rewritten(path, r"\.[^./]*$"))), of(extension)


function(posixpath.basename)(lambda p: of(rewritten(p.value, "(?s)^.*/")) if is_text(p) else NotImplemented)
function(posixpath.splitext)(lambda p: _extension(p.value) if is_text(p) else NotImplemented)
