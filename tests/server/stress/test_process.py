"""Signals in any order, streams that are closed or unread, and a lack of descriptors."""

import contextlib
import errno
import json
import os
import signal
import socket
import subprocess
import time

import pytest

from tests.support.metrics import scrape
from tests.support.pipelines import write_lookup
from tests.support.program import BINARY, PATIENCE, environment
from tests.support.server import Server, wait_until


class Launched(Server):
    """A server that has not been waited for, with streams of the test's choice. `shell` runs just before it."""

    def __init__(self, *flags, shell=":", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = free.getsockname()
        command = ["bash", "-c", f'{shell}; exec "$@"', "-", BINARY, "--port", str(self.address[1]), "--loops", "1"]
        self.process = subprocess.Popen([*command, *flags], env=environment(), stdout=stdout, stderr=stderr)

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def accepts(self):
        with contextlib.suppress(ConnectionError), self.socket():
            return True
        return False

    def wait_for_service(self):
        wait_until(self.accepts, "it listens")
        self.get("/healthz").ok()

    def exit_status(self, *signals):
        for number in signals:
            self.process.send_signal(number)
        return self.process.wait(PATIENCE)


@pytest.fixture
def pipe():
    reader, writer = os.pipe()
    with open(reader, "rb", 0) as source, open(writer, "wb", 0) as sink:
        yield source, sink


@pytest.fixture
def tokens(tmp_path):
    path = tmp_path / "tokens"
    path.write_text("old\n")
    return path


def fill(sink):
    os.set_blocking(sink.fileno(), False)
    while sink.write(b"\n" * 4096):
        pass
    os.set_blocking(sink.fileno(), True)


@contextlib.contextmanager
def held_up_reading(path, start):
    """`start` makes a server read `path`, which does not end until the block does."""
    content = path.read_bytes()
    path.unlink()
    os.mkfifo(path)
    started, opened = start(), []

    def has_reader():
        try:
            opened.append(os.open(path, os.O_WRONLY | os.O_NONBLOCK))
        except OSError as error:
            if error.errno != errno.ENXIO:
                raise
        return opened

    wait_until(has_reader, "the file is being read")
    path.unlink()
    path.write_bytes(content)
    with open(opened[0], "wb", 0) as writer:
        yield started
        with contextlib.suppress(BrokenPipeError):
            writer.write(content)


def send_logged_requests(server, count):
    with server.connection() as connection:
        for _ in range(count):
            connection.request("GET", "/healthz", headers={"X-Request-Id": "i" * 128})
            assert connection.getresponse().read()


def dropped_lines(server):
    return scrape(server)[1]["tensord_log_lines_dropped_total"]


@pytest.mark.parametrize("blocking", [True, False], ids=["blocking", "non-blocking"])
def test_an_unread_log_drops_whole_lines_and_holds_up_nothing(pipe, blocking):
    source, sink = pipe
    os.set_blocking(sink.fileno(), blocking)
    with Launched("--access-log", stderr=sink) as server:
        server.wait_for_service()
        send_logged_requests(server, 1000)
        assert dropped_lines(server) == 0
        send_logged_requests(server, 3000)
        assert 0 < dropped_lines(server) < 3000
        assert server.exit_status(signal.SIGHUP, signal.SIGTERM) == 0
    sink.close()
    assert {json.loads(line)["message"] for line in source.readall().splitlines()} == {"request"}


def test_a_reader_that_comes_back_gets_the_lines_that_waited(pipe):
    source, sink = pipe
    with Launched("--access-log", stderr=sink) as server, open(source.fileno(), closefd=False) as lines:
        sink.close()
        server.wait_for_service()
        send_logged_requests(server, 1000)
        paths = [json.loads(lines.readline()).get("path") for _ in range(1001)]
        assert paths == ["/healthz"] * 1001


def test_lines_are_counted_when_the_reader_has_gone(pipe):
    source, sink = pipe
    source.close()
    with Launched("--access-log", stdout=sink, stderr=sink) as server:
        server.wait_for_service()
        wait_until(lambda: dropped_lines(server) > 0, "a line is dropped")
        assert server.exit_status(signal.SIGTERM) == 0


def test_a_log_file_at_its_size_limit_does_not_end_the_server(tmp_path):
    with Launched("--access-log", shell=f"ulimit -f 1; exec 2>{tmp_path}/log") as server:
        server.wait_for_service()
        send_logged_requests(server, 20)
        wait_until(lambda: dropped_lines(server) > 0, "a line is dropped")
        assert server.exit_status(signal.SIGTERM) == 0


def test_it_serves_and_stops_with_both_streams_full_from_the_start(pipe):
    fill(pipe[1])
    with Launched(stdout=pipe[1], stderr=pipe[1]) as server:
        server.wait_for_service()
        assert server.exit_status(signal.SIGTERM) == 0


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_it_serves_and_stops_with_closed_streams(closed):
    with Launched("--access-log", shell=f"exec {closed}") as server:
        server.wait_for_service()
        assert server.exit_status(signal.SIGTERM) == 0


def test_a_command_whose_output_is_lost_fails():
    with Launched("--version", shell="exec >&-", stderr=subprocess.PIPE) as command:
        assert command.exit_status() == 1
        assert b"cannot write to standard output" in command.process.stderr.read()


@pytest.mark.parametrize(("last", "status"), [(signal.SIGHUP, 0), (signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_a_signal_while_the_stop_waits_for_a_reload(tokens, last, status):
    with Launched("--auth-token-file", tokens) as server:
        server.wait_for_service()
        with held_up_reading(tokens, lambda: server.process.send_signal(signal.SIGHUP)):
            server.process.terminate()
            wait_until(lambda: not server.accepts(), "the port is closed")
            time.sleep(0.2)  # for the loops to end; the outcome is the same if they have not
            server.process.send_signal(last)
            if status:
                server.exit_status()
        assert server.exit_status() == status


def test_hang_ups_all_through_a_stop_are_harmless():
    with Launched() as server:
        server.wait_for_service()
        server.process.terminate()
        deadline = time.monotonic() + PATIENCE
        while server.process.poll() is None and time.monotonic() < deadline:
            server.process.send_signal(signal.SIGHUP)
        assert server.exit_status() == 0


def test_a_hang_up_during_start_up_reloads_once_it_is_up(tokens):
    flags = ["--auth-token-file", tokens]
    with contextlib.ExitStack() as stack:
        with held_up_reading(tokens, lambda: stack.enter_context(Launched(*flags))) as server:
            tokens.write_text("new\n")
            server.process.send_signal(signal.SIGHUP)
        server.wait_for_service()
        new = {"Authorization": "Bearer new"}
        wait_until(lambda: server.request("GET", "/v1/ops", headers=new).status == 200, "it has reloaded")


def test_connections_leave_descriptors_for_a_reload(tmp_path):
    log = tmp_path / "log"
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(
            Launched("--pipelines", write_lookup(tmp_path), shell=f"ulimit -n 128; exec 2>{log}")
        )
        server.wait_for_service()
        for _ in range(140):
            stack.enter_context(server.socket())
        wait_until(lambda: server.descriptor_count() >= 120, "the connections are accepted")
        time.sleep(0.1)  # for any more that it would take
        server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: '"reload' in log.read_text(), "the reload is logged")
        assert '"reloaded"' in log.read_text()
        assert "ulimit -n leaves room for" in log.read_text()


@pytest.mark.parametrize("limit", range(5, 32, 2))
def test_few_descriptors_end_in_service_or_a_message(limit):
    with Launched(shell=f"ulimit -n {limit}", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        if server.process.stdout.readline():
            server.wait_for_service()
            assert server.exit_status(signal.SIGTERM) == 0
        else:
            assert server.exit_status() == 1
            assert server.process.stderr.read().startswith(b"tensord: ")
