"""The shipped config keeps idle connections as long as it says, and finds replicas by name."""

import contextlib
import http.client
import re
import socketserver
import struct
import threading
import time
from ipaddress import ip_address

from tests.heavy.deployment.haproxy import CONFIG, HAProxy
from tests.support.program import PATIENCE
from tests.support.server import Server, wait_until
from tests.support.timeouts import given_enough_time, within

TYPE_A = 1


def connect(proxy):
    return contextlib.closing(http.client.HTTPConnection(*proxy.address, timeout=PATIENCE))


def status(connection):
    connection.request("GET", "/healthz")
    with connection.getresponse() as reply:
        reply.read()
        return reply.status


@given_enough_time(3)
def test_an_idle_connection_lasts_for_the_keep_alive_time(tmp_path, timeout):
    keep_alive = int(re.search(r"timeout http-keep-alive (\d+)s", CONFIG.read_text())[1])

    def shortened_alike(match):
        return f"{match[1]} {int(match[2]) * timeout * 1000 // keep_alive}ms"

    config = tmp_path / "haproxy.cfg"
    config.write_text(re.sub(r"(timeout (?:client|server|http-\S+)) (\d+)s", shortened_alike, CONFIG.read_text()))
    with Server() as replica, HAProxy([replica, replica], config) as proxy, connect(proxy) as connection:
        with within(timeout / 2):  # which is what a request has
            assert status(connection) == 200
            start = time.monotonic()
            assert status(connection) == 200
        assert connection.sock.recv(1) == b""
        assert time.monotonic() - start > 0.9 * timeout


class NameHandler(socketserver.BaseRequestHandler):
    """Gives any name the server's `ipv4` address, and ::1."""

    def handle(self):
        query, sender = self.request
        question = query[12 : query.index(0, 12) + 5]
        kind = int.from_bytes(question[-4:-2], "big")
        address = ip_address(self.server.ipv4 if kind == TYPE_A else "::1").packed
        header = query[:2] + struct.pack(">5H", 0x8180, 1, 1, 0, 0)  # a reply with one question and one answer
        answer = struct.pack(">3HIH", 0xC00C, kind, 1, 1, len(address)) + address  # 0xC00C points at the name
        sender.sendto(header + question + answer, self.client_address)


@contextlib.contextmanager
def name_server(ipv4):
    with socketserver.UDPServer(("127.0.0.1", 0), NameHandler) as names:
        names.ipv4 = ipv4
        threading.Thread(target=names.serve_forever, args=[0.01]).start()
        try:
            yield names
        finally:
            names.shutdown()


def test_a_replica_is_found_at_its_ipv4_address_and_followed_when_it_moves(tmp_path):
    def is_served():
        with connect(proxy) as connection:
            return status(connection) == 200

    with name_server("127.0.0.2") as names, contextlib.ExitStack() as stack:
        # Only this test's name server is asked.
        text = CONFIG.read_text().replace("parse-resolv-conf", "nameserver test {}:{}".format(*names.server_address))
        config = tmp_path / "haproxy.cfg"
        config.write_text(text.replace("init-addr libc,none", "init-addr none"))
        with Server("--host", "127.0.0.2") as first:
            port = first.address[1]
            proxy = stack.enter_context(HAProxy([], config, REPLICA_1=f"one:{port}", REPLICA_2=f"two:{port}"))
            wait_until(is_served, "HAProxy finds the replica")
        with Server("--host", "127.0.0.3", "--port", str(port)):
            names.ipv4 = "127.0.0.3"
            wait_until(is_served, "HAProxy follows the replica")
