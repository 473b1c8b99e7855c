"""Starts tensord on a free loopback port, by default with the shipped pipelines."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from bench.service.process import Server, free_port, on_cpus, serving
from bench.settings import PIPELINES, Settings


def serve(
    settings: Settings, *options: str, cpus: Sequence[int] = (), pipelines: Path = PIPELINES
) -> AbstractContextManager[Server]:
    port = free_port()
    command = [str(settings.build_dir / "tensord"), "--host", "127.0.0.1", "--port", str(port)]
    command += ["--isa", settings.isa, "--pipelines", str(pipelines), *options]
    return serving("tensord", on_cpus(cpus, command), port, "/readyz")
