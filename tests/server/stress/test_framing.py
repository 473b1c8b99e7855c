"""A request whose end a proxy might place elsewhere is refused, and what follows it is never served."""

import ctypes
import re
from pathlib import Path

import pytest

from tests.support.clients import post_head, read_reply
from tests.support.server import Server
from tests.support.stress import HEALTH_CHECK, PATH, SMALL, SMALL_BODY, read_to_end

SIZE = len(HEALTH_CHECK)
CHUNKED = "Transfer-Encoding: chunked"
NO_CHUNKS = b"0\r\n\r\n"
LONG_HEADER = pytest.param("A: " + "a" * 25_000, id="long")

AMBIGUOUS = {
    "two lengths": post_head(PATH, "Content-Length: 0", f"Content-Length: {SIZE}"),
    "the same length twice": post_head(PATH, "Content-Length: 0", "content-length: 0"),
    "length, then chunked": post_head(PATH, f"Content-Length: {SIZE + 5}", CHUNKED) + NO_CHUNKS,
    "chunked, then length": post_head(PATH, CHUNKED, "Content-Length: 5") + NO_CHUNKS,
    "chunked twice": post_head(PATH, CHUNKED, CHUNKED) + NO_CHUNKS,
    "chunked in HTTP/1.0": post_head(PATH, CHUNKED, "Connection: keep-alive").replace(b"1.1", b"1.0") + NO_CHUNKS,
    "gzip": post_head(PATH, "Transfer-Encoding: gzip"),
    "gzip, chunked": post_head(PATH, "Transfer-Encoding: gzip, chunked") + NO_CHUNKS,
    "identity": post_head(PATH, "Transfer-Encoding: identity"),
    "space before the colon": post_head(PATH, f"Content-Length : {SIZE}"),
    "control character in a name": post_head(PATH, f"\x01Content-Length: {SIZE}"),
    "folded length": post_head(PATH, "Content-Length:", f" {SIZE}"),
    "folded coding": post_head(PATH, "Transfer-Encoding:", "\tchunked"),
    "carriage return in a value": post_head(PATH, f"A: b\rContent-Length: {SIZE}"),
    "NUL in the last value": post_head(PATH, f"Content-Length: 0\0{SIZE}"),
    "NUL in an earlier value": post_head(PATH, f"Content-Length: 0\0{SIZE}", "A: b"),
    "empty name": post_head(PATH, ": a")[:-2],
    "NUL for a name": post_head(PATH, "\0: a")[:-2],
}
UNREADABLE = {
    **{f"length {text!r}": post_head(PATH, f"Content-Length: {text}") for text in ["x", "-1", "+0", "0, 0", ""]},
    **{f"length {size}": post_head(PATH, f"Content-Length: {size}") for size in [2**64 - 1, 2**64]},
    **{f"chunk {text}": post_head(PATH, CHUNKED) + f"{text}\r\n\r\n".encode() for text in ["0x0", "+0", "z"]},
    "chunk past its size": post_head(PATH, CHUNKED) + b"1\r\nab\r\n" + NO_CHUNKS,
    "fold that spells a name": post_head(PATH, "Transfer-: chunked", " Encoding") + NO_CHUNKS,
    "huge header": post_head(PATH, "A: " + "a" * 40_000),
}


@pytest.fixture(scope="module")
def server():
    with Server() as running:
        yield running


def statuses(received):
    return [int(status) for status in re.findall(rb"HTTP/1\.[01] (\d{3}) ", received)]


@pytest.mark.parametrize("reused", [False, True], ids=["fresh", "reused"])
@pytest.mark.parametrize("case", AMBIGUOUS)
def test_ambiguous_framing_is_refused(server, case, reused):
    with server.socket() as connection:
        connection.sendall(SMALL * reused + AMBIGUOUS[case] + HEALTH_CHECK + closing(HEALTH_CHECK))
        assert statuses(read_to_end(connection)) == [200] * reused + [400]


@pytest.mark.parametrize("case", UNREADABLE)
def test_unreadable_framing_is_refused(server, case):
    with server.socket() as connection:
        connection.sendall(UNREADABLE[case] + closing(HEALTH_CHECK))
        # A set, since libmicrohttpd sends the head of some of its own errors twice.
        assert set(statuses(read_to_end(connection))) in [{400}, {413}, {431}]


@pytest.mark.parametrize("line_end", [b"\r\n", b"\n"])
@pytest.mark.parametrize("header", ["A:", "A:   ", "A:b", "A: \t b \t", "A: é", "Cookie: a=b; c", LONG_HEADER])
def test_unusual_but_plain_headers_are_served(server, header, line_end):
    head = post_head(PATH, header, f"Content-Length: {len(SMALL_BODY)}", "B:").replace(b"\r\n", line_end)
    with server.socket() as connection:
        for request in [head + SMALL_BODY, b"GET /healthz?a=%20 HTTP/1.1\r\n\r\n", head + SMALL_BODY]:
            connection.sendall(request)
            read_reply(connection).ok()


def test_spaces_before_a_length_are_refused_only_where_they_may_be_a_fold(server):
    maps = Path(f"/proc/{server.process.pid}/maps").read_text()
    library = ctypes.CDLL(re.search(r"/\S*libmicrohttpd\S*", maps).group())
    library.MHD_get_version.restype = ctypes.c_char_p
    with server.socket() as connection:
        connection.sendall(post_head(PATH, f"Content-Length:   {len(SMALL_BODY)}") + SMALL_BODY)
        assert read_reply(connection).status == (200 if library.MHD_get_version().startswith(b"0.") else 400)


def closing(request):
    return request[:-2] + b"Connection: close\r\n\r\n"
