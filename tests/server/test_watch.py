"""--watch, under load. The word "a" has the id of its line, so each reply shows which vocabulary gave it."""

import contextlib
import itertools
import json
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import tensord
from sklearn.preprocessing import OrdinalEncoder

from tests.support.pipelines import data, publish_config_map, write_lookup
from tests.support.program import BINARY, PATIENCE, environment
from tests.support.server import Server, wait_until

LONGER_THAN_THE_REST = 1.6  # seconds; by then, files that looked finished have been loaded


@pytest.fixture
def watch():
    with contextlib.ExitStack() as stack:
        yield lambda folder: stack.enter_context(Server("--pipelines", folder, "--watch"))


def id_of_a(server):
    reply = server.post("/v1/pipelines/p", {"inputs": {"word": ["a"]}})
    assert reply.status == 200
    [output] = data(reply).values()
    return np.ravel(output).item()


def reloads(server):
    lines = [json.loads(line) for line in server.log_so_far().splitlines(keepends=True) if line.endswith("\n")]
    return [line for line in lines if line["message"].startswith("reload")]


@contextlib.contextmanager
def load_that_sees(server, old, new):
    """No request fails, and each client gets the old id, then the new one, and no other."""
    done = threading.Event()

    def client(ids):
        while not done.wait(0.002):
            ids.append(id_of_a(server))
        return [value for value, _ in itertools.groupby([*ids, id_of_a(server)])]

    with ThreadPoolExecutor(2) as pool:
        clients = [pool.submit(client, [id_of_a(server)]) for _ in range(2)]
        try:
            yield
            wait_until(lambda: id_of_a(server) == new, "the change is served")
        finally:
            done.set()
    assert [client.result() for client in clients] == [[old, new]] * 2


def test_an_export(watch, tmp_path):
    def export(words):
        table = pd.DataFrame({"word": words})
        encoder = OrdinalEncoder().fit(table)
        tensord.export(encoder, table, tmp_path / "p.json")
        return encoder.transform(pd.DataFrame({"word": ["a"]})).item()

    old = export(["a", "b"])
    server = watch(tmp_path)
    with load_that_sees(server, old, 2):
        assert export(["A", "B", "a"]) == 2


@pytest.mark.threaded
def test_a_copy_that_stalls_is_loaded_only_when_whole(watch, tmp_path):
    server = watch(write_lookup(tmp_path))
    with load_that_sees(server, 1, 3), open(tmp_path / "words.txt", "wb", buffering=0) as copy:
        copy.write(b"x\n")
        time.sleep(LONGER_THAN_THE_REST)
        copy.write(b"y\n")
        time.sleep(0.3)
        copy.write(b"a\n")


@pytest.mark.threaded
def test_a_config_maps_swap_of_links(watch, tmp_path):
    publish_config_map(tmp_path, "..2026_01", b"a\nb\n")
    server = watch(tmp_path)
    with load_that_sees(server, 1, 2):
        publish_config_map(tmp_path, "..2026_02", b"b\na\n")


@pytest.mark.threaded
def test_a_broken_file_keeps_the_old_set_until_it_is_mended(watch, tmp_path):
    server = watch(write_lookup(tmp_path))
    with load_that_sees(server, 1, 2):
        (tmp_path / "q.json").write_text("{")
        wait_until(lambda: reloads(server), "the reload has failed")
        (tmp_path / "words.txt").write_text("b\na\n")
        wait_until(lambda: len(reloads(server)) > 1, "the good change is refused with the broken file")
        assert "q.json" in reloads(server)[0]["message"]
        assert id_of_a(server) == 1
        (tmp_path / "q.json").write_bytes((tmp_path / "p.json").read_bytes())
    wait_until(lambda: len(reloads(server)) > 2, "the reload is logged")
    assert [line["level"] for line in reloads(server)] == ["error", "error", "info"]
    assert server.get("/v1/pipelines/q").status == 200
    assert server.reload()["level"] == "info"


@pytest.mark.threaded
def test_a_subfolder_is_watched_but_not_the_servers_own_log(tmp_path):
    write_lookup(tmp_path / "sub")
    (tmp_path / "p.json").write_text((tmp_path / "sub/p.json").read_text().replace("words.txt", "sub/words.txt"))
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    log = tmp_path / "log.txt"
    with log.open("wb") as output:
        command = [BINARY, "--port", "0", "--pipelines", tmp_path, "--watch"]
        server = subprocess.Popen(command, env=environment(), stdout=output, stderr=output)
    try:
        wait_until(lambda: "listening" in log.read_text(), "it has started")
        (tmp_path / "sub/words.txt").write_text("b\na\n")
        wait_until(lambda: '"reloaded"' in log.read_text(), "it has reloaded")
    finally:
        server.terminate()
    assert server.wait(PATIENCE) == 0


def test_it_needs_a_folder():
    done = subprocess.run([BINARY, "--port", "0", "--watch"], env=environment(), capture_output=True, timeout=PATIENCE)
    assert (done.returncode, b"--watch needs --pipelines" in done.stderr) == (1, True)
