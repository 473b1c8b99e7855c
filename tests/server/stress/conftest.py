import contextlib

import pytest


@pytest.fixture(scope="session")
def dispatch_flags():
    """Each test here runs once, and says for itself where its jobs go, and whether they may run out of time."""
    return ["--request-timeout", "600"]


@pytest.fixture
def connect(start_server):
    """Opens sockets, and closes them before the servers are stopped."""
    with contextlib.ExitStack() as stack:

        def opened(server, sent=b""):
            connection = stack.enter_context(server.socket())
            connection.sendall(sent)
            return connection

        yield opened
