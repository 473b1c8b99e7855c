"""Runs each page's ```console and ```python blocks in order, in one scratch folder. ```sh blocks are not run."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.support.program import BINARY, PATIENCE, ROOT, environment
from tests.support.server import Server
from tests.support.transcript import replay

BLOCK = re.compile(r"^( *)```(console|python)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
PAGES = [page for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))] if BLOCK.search(page.read_text())]


@pytest.fixture(scope="module")
def address():
    pipelines = ROOT / "config/pipelines"
    with Server(*(["--pipelines", pipelines] if pipelines.is_dir() else [])) as server:
        yield server.url.removeprefix("http://")


@pytest.fixture(scope="module")
def shell_environment(tmp_path_factory):
    tools = tmp_path_factory.mktemp("tools")
    (tools / "tensord").symlink_to(BINARY)
    (tools / ".curlrc").write_text("no-progress-meter\n")  # as on a terminal
    path = os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.environ["PATH"]])
    return environment({"PATH": path, "CURL_HOME": str(tools), "PYTHONPATH": str(ROOT / "clients/python/src")})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, address, shell_environment, tmp_path):
    shutil.copytree(ROOT / "config", tmp_path / "config")
    for _, language, block in BLOCK.findall(page.read_text()):
        text = textwrap.dedent(block).replace("localhost:8080", address)
        if language == "console":
            replay(text, tmp_path, shell_environment)
        else:
            subprocess.run(
                [sys.executable, "-c", text], cwd=tmp_path, env=shell_environment, check=True, timeout=PATIENCE
            )
