"""Starts an nginx that gives one fixed reply: the cost of HTTP with no work behind it."""

import os
import shutil
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.service.process import Server, running
from bench.settings import BenchError

START_SECONDS = 5

CONFIG = """
daemon off;
pid nginx.pid;
error_log stderr;
worker_processes {workers};
events {{}}
http {{
    access_log off;
    keepalive_requests 1000000000;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    server {{
        listen 127.0.0.1:{port} reuseport;
        default_type application/json;
        return 200 '{reply}';
    }}
}}
"""


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serve(reply: str, workers: int) -> Iterator[Server]:
    program = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
    if not program:
        raise BenchError("nginx is not installed")
    port = _free_port()
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "nginx.conf").write_text(CONFIG.format(workers=workers, port=port, reply=reply))
        with running([program, "-p", directory, "-c", "nginx.conf"]) as process:
            deadline = time.monotonic() + START_SECONDS
            # The pid file is written once the port is bound.
            while not Path(directory, "nginx.pid").exists():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchError("nginx did not start")
                time.sleep(0.02)
            yield Server(process.pid, f"http://127.0.0.1:{port}")
