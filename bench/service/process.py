"""A server's processes, and what the kernel has counted for them."""

import contextlib
import http.client
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.settings import ROOT, BenchError

START_SECONDS = 90
STOP_SECONDS = 10
POLL_SECONDS = 0.0005
LOG_LINES = 6


@dataclass(frozen=True)
class Server:
    pid: int
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def cpu_seconds(self) -> float:
        """User and system time of the process and its live descendants."""
        return sum(map(_cpu_seconds, _family(self.pid)))

    def own_cpu_seconds(self) -> float:
        """Without descendants, the search for which would be charged to a client that is timed too."""
        return _cpu_seconds(self.pid)

    def resident_bytes(self) -> int:
        return self._status_bytes("VmRSS:")

    def peak_resident_bytes(self) -> int:
        return self._status_bytes("VmHWM:")

    def _status_bytes(self, label: str) -> int:
        return int(Path(f"/proc/{self.pid}/status").read_text().partition(label)[2].split()[0]) * 1024


def _cpu_seconds(pid: int) -> float:
    # This is clock_getcpuclockid, which Python lacks. /proc counts only hundredths of a second.
    return time.clock_gettime(~pid << 3 | 2)


def _family(pid: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):  # it has just exited
            parent = int(stat.read_text().rpartition(")")[2].split()[1])
            children.setdefault(parent, []).append(int(stat.parent.name))
    family = [pid]
    for member in family:
        family += children.get(member, [])
    return family


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def on_cpus(cpus: Sequence[int], command: Sequence[str]) -> list[str]:
    return ["taskset", "--cpu-list", ",".join(map(str, cpus)), *command] if cpus else list(command)


def _is_ready(port: int, path: str) -> bool:
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=STOP_SECONDS)) as connection:
        try:
            connection.request("GET", path, b"")
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False


def _stop(process: "subprocess.Popen[bytes]") -> None:
    family = _family(process.pid) if process.poll() is None else []
    process.terminate()
    try:
        process.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        for pid in family:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


@contextlib.contextmanager
def serving(
    name: str, command: Sequence[str], port: int, ready_path: str, variables: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """Waits until `ready_path` answers 200. The server's log is shown only if it never does."""
    # Idle BLAS threads spin, which would be charged to a peer.
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1", **(variables or {})}
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment) as process,
    ):
        try:
            start = time.monotonic()
            while not _is_ready(port, ready_path):
                waited = time.monotonic() - start
                if process.poll() is not None or waited > START_SECONDS:
                    log.seek(0)
                    raise BenchError(f"{name} did not start:\n{''.join(log.readlines()[-LOG_LINES:]).strip()}")
                time.sleep(max(POLL_SECONDS, waited / 50))
            yield Server(process.pid, port)
        finally:
            _stop(process)
