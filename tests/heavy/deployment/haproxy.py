"""A real HAProxy on loopback, with the shipped config."""

import csv
import os
import shutil
import socket
import subprocess
import tempfile

from tests.support.program import PATIENCE, ROOT
from tests.support.server import wait_until

PROGRAM = shutil.which("haproxy") or "/usr/sbin/haproxy"
CONFIG = ROOT / "docker/haproxy.cfg"


class HAProxy:
    def __init__(self, replicas, config=CONFIG, **variables):
        self._folder = tempfile.TemporaryDirectory()  # pytest's paths can be too long for a socket
        self._stats_path = f"{self._folder.name}/stats"
        variables |= {f"REPLICA_{n}": "{}:{}".format(*replica.address) for n, replica in enumerate(replicas, 1)}
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.address = listener.getsockname()
            self._process = subprocess.Popen(
                [PROGRAM, "-db", "-f", config],
                env={"LISTEN": f"fd@{listener.fileno()}", "STATS_SOCKET": self._stats_path, **variables},
                pass_fds=[listener.fileno()],
            )

    def __enter__(self):
        wait_until(lambda: os.path.exists(self._stats_path) or self._process.poll() is not None, "HAProxy starts")
        assert self._process.poll() is None
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()

    def _stat(self, replica, column):
        with socket.socket(socket.AF_UNIX) as stats:
            stats.settimeout(PATIENCE)
            wait_until(lambda: stats.connect_ex(self._stats_path) == 0, "HAProxy listens")
            stats.sendall(b"show stat\n")
            with stats.makefile() as text:
                rows = {row["svname"]: row for row in csv.DictReader(text)}
        return rows[f"replica-{replica + 1}"][column]

    def is_down(self, replica):
        return self._stat(replica, "status").startswith("DOWN")

    def in_flight(self, replica):
        return int(self._stat(replica, "scur"))

    def served(self, replica):
        return int(self._stat(replica, "hrsp_2xx"))

    def retried(self, replica):
        return int(self._stat(replica, "wretr")) + int(self._stat(replica, "wredis"))
