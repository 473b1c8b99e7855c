"""Starts tensord on a free loopback port."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from bench.service.process import Server, running
from bench.settings import BenchError, Settings


@contextmanager
def serve(settings: Settings, *options: str) -> Iterator[Server]:
    program = str(settings.build_dir / "tensord")
    with running([program, "--host", "127.0.0.1", "--port", "0", "--isa", settings.isa, *options]) as process:
        ready = re.search(r"http://\S+:\d+", process.stdout.readline() if process.stdout else "")
        if not ready:
            raise BenchError("tensord did not start")
        yield Server(process.pid, ready[0])
