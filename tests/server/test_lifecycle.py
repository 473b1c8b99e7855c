"""Starting, listening and stopping."""

import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clients import post_head, read_head, read_reply
from tests.support.formats import output_of, to_npy
from tests.support.program import PATIENCE, tensord
from tests.support.server import Server
from tests.support.tensors import assert_same, random_tensor

PATH = "/v1/ops/Transpose"


def has_ipv6_loopback():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.threaded
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda how: how.name)
def test_a_signal_ends_the_server_despite_idle_connections(start_server, how):
    start_server().stop(how)
    server = start_server()
    with server.socket(), server.connection() as used:
        used.request("GET", "/healthz")
        used.getresponse().read()
        server.stop(how)


@pytest.mark.threaded
def test_a_request_in_flight_is_finished(start_server, rng):
    server = start_server()
    x = random_tensor(rng, "float32", (1500, 1500))
    body = to_npy(x)
    with server.socket() as connection:
        connection.sendall(post_head(PATH, f"Content-Length: {len(body)}", "Expect: 100-continue"))
        read_head(connection)
        server.process.terminate()
        connection.sendall(body)
        assert_same(output_of(read_reply(connection)), x.T)
    server.expect_clean_exit()


@pytest.mark.threaded
def test_stopping_under_load_gives_no_wrong_or_partial_reply(start_server, rng):
    server = start_server("--workers", "2", "--loops", "2")
    x = random_tensor(rng, "float32", (300, 400))
    all_busy = threading.Barrier(5, timeout=PATIENCE)

    def client():
        server.post(PATH, to_npy(x)).ok()
        all_busy.wait()
        for _ in range(500):
            try:
                reply = server.post(PATH, to_npy(x))
            except ConnectionError:
                return
            if reply.status != 503:
                assert_same(output_of(reply), x.T)

    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(client) for _ in range(4)]
        all_busy.wait()
        server.stop()
        for finished in clients:
            finished.result()


def test_the_default_address_is_loopback():
    with Server() as server:
        assert server.url.startswith("http://127.0.0.1:")


@pytest.mark.skipif(not has_ipv6_loopback(), reason="this machine has no ::1")
def test_ipv6():
    with Server("--host", "::1") as server:
        assert server.url.startswith("http://[::1]:")
        server.get("/healthz").ok()


def test_a_port_in_use_stops_start_up_and_is_free_again_after_exit():
    with Server() as first:
        port = str(first.address[1])
        second = tensord("--port", port)
        assert (second.returncode > 0, second.stdout) == (True, b"")
        assert port in second.stderr
        with first.socket() as connection:
            connection.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
            read_reply(connection).ok()
    with Server("--port", port) as successor:
        successor.get("/healthz").ok()
