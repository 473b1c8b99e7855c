"""Runs a page's ```console and ```python blocks in order, in one scratch folder. ```sh blocks are not run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

from tests.support.pipelines import SHIPPED
from tests.support.program import BINARY, PACKAGE_FOLDER, PATIENCE, ROOT, environment, sanitizer_variables
from tests.support.server import Server
from tests.support.transcript import replay

BLOCK = re.compile(r"^( *)```(console|python)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
# Of the packages that only tests/heavy/requirements.txt has.
HEAVY_IMPORT = re.compile(r"^ *(import|from) (pyspark|tritonclient)\b", re.MULTILINE)

PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if BLOCK.search(page.read_text())]
HEAVY_PAGES = [page for page in PAGES if HEAVY_IMPORT.search(page.read_text())]
LIGHT_PAGES = [page for page in PAGES if page not in HEAVY_PAGES]


def shell_environment(tools):
    tools.mkdir()
    (tools / "tensord").symlink_to(BINARY)
    assignments = [f"{name}={value}" for name, value in sanitizer_variables().items()]
    (tools / "python").write_text(f'#!/bin/sh\nexec {shlex.join(["env", *assignments, sys.executable])} "$@"\n')
    (tools / "python").chmod(0o755)
    (tools / ".curlrc").write_text("no-progress-meter\n")  # as on a terminal
    path = os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.environ["PATH"]])
    return environment({"PATH": path, "CURL_HOME": str(tools), "PYTHONPATH": str(PACKAGE_FOLDER)})


def run_examples(page, scratch):
    env = shell_environment(scratch / "tools")
    folder = scratch / "work"
    shutil.copytree(ROOT / "config", folder / "config")
    with Server("--pipelines", SHIPPED) as server:
        for _, language, block in BLOCK.findall(page.read_text()):
            text = textwrap.dedent(block).replace("localhost:8080", server.url.removeprefix("http://"))
            if language == "console":
                replay(text, folder, env)
            else:
                patience = PATIENCE * (5 if page in HEAVY_PAGES else 1)  # Spark alone starts in 15 s or more
                subprocess.run(["python", "-c", text], cwd=folder, env=env, check=True, timeout=patience)
