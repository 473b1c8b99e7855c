"""A real tensord on a free loopback port."""

import contextlib
import http.client
import json
import os
import re
import select
import signal
import socket
import subprocess
import tempfile
import time
from urllib.parse import urlsplit

from tests.support.program import BINARY, PATIENCE, assert_no_sanitizer_report, environment
from tests.support.reply import Reply


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.01)


class Server:
    """As a context manager, it ends with the checks of `stop`."""

    def __init__(self, *flags, env=None):
        self.log = ""  # all of stderr, once stopped
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [BINARY, "--port", "0", *flags], env=environment(env), stdout=subprocess.PIPE, stderr=self._stderr
        )
        readable, _, _ = select.select([self.process.stdout], [], [], PATIENCE)
        ready = re.search(r"http://\S+:\d+", self.process.stdout.readline().decode() if readable else "")
        if not ready:
            self._reap()
            raise AssertionError(f"no ready line; stderr: {self.log}")
        self.url = ready[0]
        self.address = (urlsplit(self.url).hostname, urlsplit(self.url).port)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if not self._stderr.closed:
            self.stop()

    def _reap(self):
        self.process.kill()
        rest_of_stdout, _ = self.process.communicate()
        with self._stderr:
            self._stderr.seek(0)
            self.log = self._stderr.read().decode(errors="replace")
        return rest_of_stdout

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.expect_clean_exit()

    def expect_clean_exit(self, status=0):
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(PATIENCE)
        rest_of_stdout = self._reap()
        assert_no_sanitizer_report(self.log)
        assert self.process.returncode == status, self.log
        assert rest_of_stdout == b""
        assert all(isinstance(json.loads(line), dict) for line in self.log.splitlines())

    def log_so_far(self):
        return os.pread(self._stderr.fileno(), 1 << 24, 0).decode(errors="replace")

    def reload(self):
        """Sends SIGHUP, and returns the log line of the outcome."""

        def outcomes():
            return [line for line in self.log_so_far().splitlines(keepends=True) if '"reload' in line and "\n" in line]

        before = len(outcomes())
        self.process.send_signal(signal.SIGHUP)
        wait_until(lambda: len(outcomes()) > before, "the reload is logged")
        return json.loads(outcomes()[-1])

    def descriptor_count(self):
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def socket(self):
        return socket.create_connection(self.address, timeout=PATIENCE)

    def connection(self):
        return contextlib.closing(http.client.HTTPConnection(*self.address, timeout=PATIENCE))

    def request(self, method, path, body=None, headers=None):
        """A dict is sent as JSON, and an iterator of bytes in chunks."""
        with self.connection() as connection:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
            return Reply.read(connection.getresponse())

    def get(self, path):
        return self.request("GET", path)

    def post(self, path, body, content_type=None, accept=None, encoding=None):
        headers = {"Content-Type": content_type, "Accept": accept, "Content-Encoding": encoding}
        return self.request("POST", path, body, {name: value for name, value in headers.items() if value})
