"""Runs a page's ```console and ```python blocks in order, in one scratch folder. ```sh blocks are not run, and a
block of Python, JavaScript or Java that starts with a file's name is saved as that file."""

import contextlib
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from tests.support.pipelines import SHIPPED
from tests.support.program import BINARY, PACKAGE_FOLDER, PATIENCE, ROOT, environment, sanitizer_variables
from tests.support.server import Server
from tests.support.transcript import Shell

BLOCK = re.compile(r"^( *)```(console|python|js|java)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
# What only the heavy tests install.
HEAVY_NEED = re.compile(r"^ *(import|from) (pyspark|tritonclient)\b| haproxy -f |^\$ (node|java) ", re.MULTILINE)
FILE_NAME = re.compile(r"(?:#|//) (\w+\.(?:py|mjs|java))\n")
PORT = re.compile(r"\b808[0-2]\b")

PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if BLOCK.search(page.read_text())]
HEAVY_PAGES = [page for page in PAGES if HEAVY_NEED.search(page.read_text())]
LIGHT_PAGES = [page for page in PAGES if page not in HEAVY_PAGES]


def shell_environment(tools):
    tools.mkdir()
    (tools / "tensord").symlink_to(BINARY)
    assignments = [f"{name}={value}" for name, value in sanitizer_variables().items()]
    (tools / "python").write_text(f'#!/bin/sh\nexec {shlex.join(["env", *assignments, sys.executable])} "$@"\n')
    (tools / "python").chmod(0o755)
    (tools / ".curlrc").write_text("no-progress-meter\n")  # as on a terminal
    path = os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"])
    return environment({"PATH": path, "CURL_HOME": str(tools), "PYTHONPATH": str(PACKAGE_FOLDER)})


def free_ports(names):
    with contextlib.ExitStack() as stack:
        listeners = {name: stack.enter_context(socket.create_server(("127.0.0.1", 0))) for name in names}
        return {name: str(listener.getsockname()[1]) for name, listener in listeners.items()}


def run_examples(page, scratch):
    """Port 8080 is a server with the shipped pipelines, unless the page starts one there."""
    env, folder, text = shell_environment(scratch / "tools"), scratch / "work", page.read_text()
    shutil.copytree(ROOT / "config", folder / "config")
    shutil.copy(ROOT / "docker/haproxy.cfg", folder)
    (folder / "build").symlink_to(scratch / "tools")
    patience = PATIENCE * (5 if page in HEAVY_PAGES else 1)  # Spark alone starts in 15 s or more
    with (
        tempfile.TemporaryDirectory() as short_path,  # pytest's can be too long for a socket
        Shell(folder, env | {"STATS_SOCKET": f"{short_path}/stats"}, patience) as shell,
        Server("--pipelines", SHIPPED) as server,
    ):
        ports = free_ports(set(PORT.findall(text)))
        if "LISTEN=localhost:8080" not in text:
            ports["8080"] = str(server.address[1])
        for _, language, block in BLOCK.findall(text):
            code = PORT.sub(lambda port: ports[port[0]], textwrap.dedent(block)).replace("localhost:", "127.0.0.1:")
            if language == "console":
                shell.replay(code)
            elif name := FILE_NAME.match(code):
                (folder / name[1]).write_text(code)
            else:
                subprocess.run(["python", "-c", code], cwd=folder, env=env, check=True, timeout=patience)
