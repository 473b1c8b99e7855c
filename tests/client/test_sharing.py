"""One client, used from several threads and processes."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from tensord import Client, TensordError

from tests.client.test_client import scripted
from tests.support.program import PATIENCE
from tests.support.server import Server

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
FORK = multiprocessing.get_context("fork")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    tokens = tmp_path_factory.mktemp("auth") / "tokens"
    tokens.write_text("secret")
    with Server("--auth-token-file", tokens) as server, Client(server.url, "secret", PATIENCE, retries=0) as opened:
        echo(opened, 0)
        yield opened


def echo(client, caller):
    for number in range(1000 * caller, 1000 * caller + 20):
        assert client.op("Transpose", [number]).tolist() == [number]


def in_children(function, arguments):
    children = [FORK.Process(target=function, args=each, daemon=True) for each in arguments]
    for child in children:
        child.start()
    for child in children:
        child.join(2 * PATIENCE)
    assert [child.exitcode for child in children] == [0] * len(children)


def test_forked_children_get_their_own_results(client):
    in_children(echo, [(client, caller) for caller in range(6)])
    echo(client, 7)


def test_a_child_has_its_own_connection_and_leaves_its_parents_open():
    def call(client):
        with pytest.raises(TensordError, match="404"):
            client.op("Log", [1.0])

    def call_and_close(client):
        call(client)
        client.close()

    with scripted([404] * 3) as (url, ports), Client(url) as client:
        call(client)
        in_children(call_and_close, [(client,)])
        call(client)
    assert ports[0] == ports[2] != ports[1]


def test_threads_get_their_own_results_while_others_close_and_copy(client):
    def work(caller):
        echo(client, caller)
        client.close()
        echo(copy.copy(client), caller)

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, range(6)))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda client: pickle.loads(pickle.dumps(client))])
def test_a_used_client_is_duplicated_as_its_settings(client, duplicate):
    echo(client, 0)
    with duplicate(client) as other:
        echo(other, 1)
    with scripted([503] * 4) as (url, ports), Client(url, retries=1) as first, duplicate(first) as second:
        for each in first, second:
            with pytest.raises(TensordError, match="503"):
                each.op("Log", [1.0])
    assert ports[0] == ports[1] != ports[2] == ports[3]


def test_an_error_keeps_its_fields_in_a_pickle():
    error = pickle.loads(pickle.dumps(TensordError("full", "busy", "/inputs", 503)))
    assert (str(error), error.code, error.at, error.status) == ("full", "busy", "/inputs", 503)
