"""--max-body-bytes and --max-request-memory."""

import numpy as np
import pytest

from tests.support.clients import curl, post_head, read_head, read_reply
from tests.support.formats import NPY, output_of, to_npy

PATH = "/v1/ops/Transpose"
LIMIT = 100_000


def body_of(size):
    return b'{"inputs": {"x": [1]}}'.ljust(size)


def in_chunks(body):
    return (body[at : at + 30_000] for at in range(0, len(body), 30_000))


@pytest.fixture
def limited(start_server):
    return start_server("--max-body-bytes", str(LIMIT))


@pytest.mark.parametrize("framing", [bytes, in_chunks], ids=["declared", "chunked"])
def test_the_body_limit_is_exact(limited, framing):
    limited.post(PATH, framing(body_of(LIMIT + 1))).refused(413, mentions="--max-body-bytes")
    limited.post(PATH, framing(body_of(LIMIT))).ok()


@pytest.mark.parametrize("framing", [bytes, in_chunks], ids=["declared", "chunked"])
def test_a_client_that_is_still_writing_gets_its_413(limited, framing):
    # More than the socket buffers hold; http.client reads nothing until it has sent it all.
    limited.post(PATH, framing(body_of(16 << 20))).refused(413, mentions="--max-body-bytes")


def test_a_client_that_asks_first_is_refused_before_it_sends(limited):
    with limited.socket() as connection:
        connection.sendall(post_head(PATH, f"Content-Length: {LIMIT + 1}", "Expect: 100-continue"))
        assert read_head(connection).startswith(b"HTTP/1.1 413 ")


def test_an_absurd_length_is_refused_at_once(server):
    with server.socket() as connection:
        connection.sendall(post_head(PATH, f"Content-Length: {2**62}"))
        read_reply(connection).refused(413, mentions="--max-body-bytes")


def test_the_body_limit_covers_all_parts_together(limited, tmp_path):
    np.save(tmp_path / "x.npy", np.zeros(LIMIT * 2 // 3, np.uint8))
    parts = ["-F", "x0=@x.npy", "-F", "x1=@x.npy", "--header", "Transfer-Encoding: chunked"]
    curl(limited.url + "/v1/ops/Stack", *parts, cwd=tmp_path).refused(413, mentions="--max-body-bytes")


def test_request_memory_counts_body_result_and_reply_text(start_server):
    server = start_server("--max-request-memory", "8MiB")
    pad = {"op": "LengthsPad", "inputs": [[[1]]], "args": {"target_length": 500_000, "padding_value": -(2**63)}}
    for refused in [
        server.post(PATH, to_npy(np.zeros(9 << 20, np.uint8))),
        server.post(PATH, to_npy(np.zeros((5 << 10, 1 << 10), np.uint8))),
        server.post("/v1/run", pad),
    ]:
        refused.refused(413, mentions="--max-request-memory")
    assert output_of(server.post("/v1/run", pad, accept=NPY)).shape == (500_000,)


def test_what_can_never_fit_is_413_and_not_503(start_server):
    server = start_server("--max-memory", "8MiB")
    server.post("/v1/ops/LengthsPad?target_length=2000000", {"inputs": [[[1]]]}).refused(413)


@pytest.mark.parametrize("length", [2**31, 2**40, 2**61, 2**63 - 1])
def test_a_tiny_request_for_a_huge_result(server, length):
    server.post("/v1/ops/LengthsPad", {"inputs": [[[1], [2]]], "args": {"target_length": length}}).refused(413, 422)
    server.post("/v1/ops/SequenceExpandAs", {"inputs": {"x": [1, 2], "lengths": [length] * 2}}).refused(413, 422)


def test_huge_extents_with_no_elements_cost_no_work(server):
    request = {"inputs": {"x": {"dtype": "int8", "shape": [0, 2**40], "data": []}}}
    assert output_of(server.post(PATH, request, accept=NPY)).shape == (2**40, 0)
    server.post(PATH, request).refused(413)  # nested, it is 2^40 pairs of brackets
