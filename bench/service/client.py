"""Requests to a server: one to see its answer, or many through wrk to see their cost."""

import re
import subprocess
import tempfile
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from bench.service.process import Server
from bench.settings import BenchError

REPLY_SECONDS = 60
LOAD_SECONDS = 1

WRK_SCRIPT = """
wrk.method = "POST"
wrk.headers["Content-Type"] = "{content_type}"
wrk.body = io.open("body", "rb"):read("*a")
"""


@dataclass(frozen=True)
class Request:
    path: str
    content_type: str
    body: bytes


def post(server: Server, request: Request) -> bytes:
    message = urllib.request.Request(server.url + request.path, request.body, {"Content-Type": request.content_type})
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with without_proxy.open(message, timeout=REPLY_SECONDS) as reply:
            return bytes(reply.read())
    except urllib.error.HTTPError as error:
        raise BenchError(f"{message.full_url} answered {error.code}: {error.read().decode()}") from error


def cpu_seconds_per_request(server: Server, request: Request, connections: int) -> float:
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "body").write_bytes(request.body)
        Path(directory, "post.lua").write_text(WRK_SCRIPT.format(content_type=request.content_type))
        command = ["wrk", "-t1", f"-c{connections}", f"-d{LOAD_SECONDS}s", "-s", "post.lua", server.url + request.path]
        before = server.cpu_seconds()
        report = subprocess.run(command, cwd=directory, check=True, stdout=subprocess.PIPE, text=True).stdout
        spent = server.cpu_seconds() - before
    completed = re.search(r"([1-9]\d*) requests in", report)
    if not completed or "Non-2xx" in report or "Socket errors" in report:
        raise BenchError(f"requests failed under load:\n{report}")
    return spent / int(completed[1])
