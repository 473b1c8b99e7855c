"""Two replicas behind HAProxy, with the shipped config and the image's drain time."""

import contextlib
import re
import signal

import pytest

from tests.heavy.deployment.haproxy import HAProxy
from tests.heavy.deployment.load import Load
from tests.support.program import ROOT
from tests.support.server import Server, wait_until

DRAIN_SECONDS = re.search(r"TENSORD_DRAIN_SECONDS=(\d+)", (ROOT / "Dockerfile").read_text())[1]
SMALL = 4  # values; HAProxy can send this again
LARGE = 50_000  # past HAProxy's buffer, and run by a worker


@pytest.fixture
def start_replica():
    started = []

    def start(host, port=0):
        started.append(Server("--host", host, "--port", str(port), "--drain-seconds", DRAIN_SECONDS))
        return started[-1]

    yield start
    with contextlib.ExitStack() as stack:
        for replica in started:
            if replica.process.returncode is None:
                stack.callback(replica.stop, signal.SIGINT)  # which skips the drain
                replica.process.send_signal(signal.SIGCONT)


@pytest.fixture
def replicas(start_replica):
    # Clients connect from 127.0.0.1, so none of them can take the port of a replica that is restarting.
    return [start_replica("127.0.0.2"), start_replica("127.0.0.3")]


def wait_for_replies(proxy, replica):
    before = proxy.served(replica)
    wait_until(lambda: proxy.served(replica) >= before + 20, f"replica {replica} serves")


def freeze(proxy, replicas):
    """Stops replica 0, so that requests are certain to be in flight on it when it is killed."""
    wait_for_replies(proxy, 0)
    replicas[0].process.send_signal(signal.SIGSTOP)
    wait_for_replies(proxy, 1)
    wait_until(lambda: proxy.in_flight(0) > 0, "a request waits on the frozen replica")


def kill(replica):
    replica.process.kill()
    replica.process.wait()


def test_a_rolling_restart_loses_nothing_with_retries_off(replicas, start_replica):
    with HAProxy(replicas, RETRIES="0") as proxy, Load(proxy.address, [SMALL] * 6 + [LARGE] * 2) as load:
        for n, replica in enumerate(replicas):
            wait_for_replies(proxy, n)
            replica.stop()
            wait_for_replies(proxy, 1 - n)
            start_replica(*replica.address)
            wait_for_replies(proxy, n)
        assert proxy.retried(0) == proxy.retried(1) == 0
    assert (load.failed, load.wrong) == ([], [])


def test_small_requests_on_a_killed_replica_are_retried(replicas, start_replica):
    with HAProxy(replicas) as proxy, Load(proxy.address, [SMALL] * 8) as load:
        freeze(proxy, replicas)
        kill(replicas[0])
        wait_until(lambda: proxy.is_down(0), "HAProxy gives the replica up")
        start_replica(*replicas[0].address)
        wait_for_replies(proxy, 0)
        assert proxy.retried(0) > 0
    assert (load.failed, load.wrong) == ([], [])


def test_only_the_large_requests_in_flight_on_a_killed_replica_fail(replicas):
    with HAProxy(replicas) as proxy, Load(proxy.address, [LARGE] * 8) as load:
        freeze(proxy, replicas)
        wait_until(lambda: proxy.is_down(0), "no more requests go to the frozen replica")
        in_flight = proxy.in_flight(0)
        kill(replicas[0])
        wait_until(lambda: proxy.in_flight(0) == 0, "HAProxy sees the connections end")
        wait_for_replies(proxy, 1)
    assert 0 < len(load.failed) <= in_flight, load.failed
    assert load.wrong == []
