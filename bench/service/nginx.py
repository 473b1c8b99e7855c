"""Starts an nginx that gives one fixed reply: the cost of HTTP with no work behind it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.service.process import Server, free_port, serving
from bench.settings import BenchError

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


@contextmanager
def serve(reply: str, workers: int) -> Iterator[Server]:
    program = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
    if not program:
        raise BenchError("nginx is not installed")
    port = free_port()
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "nginx.conf").write_text(CONFIG.format(workers=workers, port=port, reply=reply))
        with serving("nginx", [program, "-p", directory, "-c", "nginx.conf"], port, "/") as server:
            yield server
