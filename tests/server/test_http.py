"""The connection itself: keep-alive, chunks, 100-continue, concurrent clients and those that hang up."""

import json
import socket
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support.clients import post_head, read_head, read_reply
from tests.support.formats import NPY, SAFETENSORS, output_of, run_op, to_npy
from tests.support.reply import Reply
from tests.support.server import wait_until
from tests.support.stress import has_read_everything
from tests.support.tensors import assert_same, random_tensor

PATH = "/v1/ops/Transpose"
X = np.array([[1, 2, 3], [4, 5, 6]])
BODY = json.dumps({"inputs": {"x": X.tolist()}}).encode()
REQUEST = post_head(PATH, f"Content-Length: {len(BODY)}") + BODY


def test_one_connection_serves_successes_and_errors(server):
    with server.socket() as connection:
        for _ in range(10):
            connection.sendall(REQUEST)
            assert_same(output_of(read_reply(connection)), X.T)
            connection.sendall(post_head(PATH, "Content-Length: 1") + b"{")
            read_reply(connection).refused(400)
            connection.sendall(REQUEST.replace(b"/v1/ops", b"/nowhere"))
            read_reply(connection).refused(404)


def test_pipelined_requests_are_answered_in_order(server):
    bodies = [b'{"id": "request-%d", "inputs": [1]}' % index for index in range(5)]
    requests = [post_head(PATH, f"Content-Length: {len(body)}") + body for body in bodies]
    with server.socket() as connection:
        connection.sendall(b"".join(requests) + post_head(PATH, "Content-Length: 0", "Connection: close"))
        with connection.makefile("rb") as stream:
            replies = stream.read().split(b"HTTP/1.1 ")[1:]
    assert [reply[:3] for reply in replies] == [b"200"] * 5 + [b"400"]
    assert all(b"request-%d" % index in replies[index] for index in range(5))


def test_a_request_that_arrives_a_byte_at_a_time(server):
    with server.socket() as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in REQUEST:
            connection.sendall(bytes([byte]))
        assert_same(output_of(read_reply(connection)), X.T)


@pytest.mark.parametrize(("shape", "chunk_size"), [((2, 3), 1), ((700, 900), 65_521)], ids=["small", "large"])
def test_a_chunked_upload(server, rng, shape, chunk_size):
    x = random_tensor(rng, "float32", shape)
    body = to_npy(x)
    chunks = (body[at : at + chunk_size] for at in range(0, len(body), chunk_size))
    assert_same(output_of(server.post(PATH, chunks, NPY)), x.T)


def test_expect_100_continue(server):
    with server.socket() as connection:
        connection.sendall(post_head(PATH, f"Content-Length: {len(BODY)}", "Expect: 100-continue"))
        assert read_head(connection).startswith(b"HTTP/1.1 100 ")
        connection.sendall(BODY)
        assert_same(output_of(read_reply(connection)), X.T)


@pytest.mark.threaded
def test_concurrent_clients_each_get_their_own_answer(start_server):
    server = start_server("--workers", "4", "--loops", "3")

    def client(seed):
        rng = np.random.default_rng(seed)
        with server.connection() as connection:
            for _ in range(25):
                x = random_tensor(rng, "int32", rng.choice([3, 60, 500], 2))
                connection.request("POST", PATH, to_npy(x))
                assert_same(output_of(Reply.read(connection.getresponse())), x.T)
                connection.request("POST", PATH, to_npy(x)[:-1])
                Reply.read(connection.getresponse()).refused(400)
                assert_same(run_op(server, "Stack", {"x0": X * seed}, via=SAFETENSORS), X[None] * seed)
                server.get("/v1/ops").ok()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(client, range(8)))


@pytest.mark.threaded
def test_clients_that_hang_up_leave_nothing_behind(start_server):
    server = start_server("--max-memory", "48MiB")
    baseline = server.descriptor_count()
    large = to_npy(np.zeros((1024, 1024), np.float32))
    large_request = post_head(PATH, f"Content-Length: {len(large)}") + large

    unfinished_chunk = post_head(PATH, "Transfer-Encoding: chunked") + b"ffff\r\n[1,"
    for sent in [b"", REQUEST[:20], REQUEST[:-5], REQUEST, unfinished_chunk, large_request[:-5], large_request] * 2:
        for reset in (False, True):
            with server.socket() as connection:
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
                connection.sendall(sent)

    wait_until(lambda: has_read_everything(server), "all are accepted")
    wait_until(lambda: server.descriptor_count() <= baseline, "the descriptors are closed")
    # This needs two thirds of --max-memory, so it fails if the abandoned requests are still charged.
    server.post(PATH, to_npy(np.zeros((2048, 2048), np.float32))).ok()
