"""Heads that are large, repeat themselves or lack something get the same answers from each libmicrohttpd."""

import gzip

import pytest

from tests.support.clients import post_head, read_reply
from tests.support.stress import PATH, SMALL_BODY, read_to_end


def ask(server, request):
    with server.socket() as connection:
        connection.sendall(request)
        return read_reply(connection)


def transpose(server, *headers, body=SMALL_BODY):
    return ask(server, post_head(PATH, *headers, f"Content-Length: {len(body)}") + body)


@pytest.mark.parametrize("count", [1, 500, 600, 5000])
def test_many_query_parameters_get_an_answer(server, count):
    reply = server.get("/healthz?" + "&".join(["a=1"] * count))
    if count <= 500:
        reply.ok()
    else:
        reply.refused(400, mentions="query parameter")


@pytest.mark.parametrize("start", ["/healthz?", "/healthz HTTP/1.1\r\nA: "])
def test_a_head_of_any_size_gets_an_answer(server, start):
    end = " HTTP/1.1\r\n\r\n" if start.endswith("?") else "\r\n\r\n"
    for size in [*range(14_000, 20_000, 250), *range(32_000, 37_500, 100)]:
        status = ask(server, f"GET {start}{'a' * size}{end}".encode()).status
        assert status in ({200} if size < 35 << 10 else {200, 400, 414, 431}), size


@pytest.mark.parametrize("cookie", ["a=" + "b" * 17_000, "a=" + "b" * 32_768, "a=b; " * 5000], ids=len)
def test_a_cookie_may_be_as_large_as_any_header(server, cookie):
    transpose(server, f"Cookie: {cookie}").ok()


@pytest.mark.parametrize("header", ["Content-Length: 100000", "Transfer-Encoding: chunked", "Expect: 100-continue"])
def test_an_early_refusal_of_head_has_no_body(server, header):
    with server.socket() as connection:
        connection.sendall(f"HEAD /none HTTP/1.1\r\nHost: a\r\nConnection: close\r\n{header}\r\n\r\n".encode())
        head, _, body = read_to_end(connection).partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 404 ")
    assert body == b""


@pytest.mark.parametrize(
    "lines",
    [
        ["text/html", "application/json"],
        ["application/json;q=0.1", "text/html", "", "application/x-npy"],
        ["", "application/x-npy"],
        ["text/html", "image/png"],
    ],
    ids=str,
)
def test_accept_lines_are_one_list(server, lines):
    apart = transpose(server, *(f"Accept: {line}" for line in lines))
    together = transpose(server, "Accept: " + ", ".join(filter(None, lines)))
    assert (apart.status, apart.body) == (together.status, together.body)
    assert apart.status == (406 if "image/png" in lines else 200)


def test_content_encoding_lines_are_one_list(server):
    body = gzip.compress(SMALL_BODY)
    transpose(server, "Content-Encoding:", "Content-Encoding: gzip", body=body).ok()
    transpose(server, "Content-Encoding: br", "Content-Encoding: gzip", body=body).refused(415, mentions="br, gzip")
