"""Files as each release shipped them still load, and their pipelines keep their versions.

Each folder here has a copy of a release's config/, which is never edited. The versions are what that release printed.
"""

import json
from pathlib import Path

import pytest

from tests.support.program import tensord
from tests.support.server import Server

HERE = Path(__file__).parent
VERSIONS = {
    "0.1.0": {
        "census": "8c0d0690e1663b38",
        "criteo": "16601c0ffea27c6b",
        "din": "a9b8f62077105f71",
        "profile": "d78e0920cdd03c7a",
    },
    "0.2.0": {
        "census": "8c0d0690e1663b38",
        "criteo": "8d67b2237eb2f8f6",
        "din": "a9b8f62077105f71",
        "history": "237b0cdc0b697fc8",
        "order": "dd34decefa0b81f9",
        "profile": "367c899cbf3456aa",
    },
    "0.3.0": {
        "activity": "177def56289c3efb",
        "census": "8c0d0690e1663b38",
        "criteo": "8d67b2237eb2f8f6",
        "din": "a9b8f62077105f71",
        "history": "237b0cdc0b697fc8",
        "order": "dd34decefa0b81f9",
        "profile": "367c899cbf3456aa",
        "rank": "b5827d1cbf7f5e04",
    },
}

pytestmark = pytest.mark.parametrize("release", sorted(folder.parent.name for folder in HERE.glob("*/pipelines")))


def test_check_prints_the_same_versions(release):
    done = tensord("check", HERE / release / "pipelines")
    assert done.returncode == 0, done.stderr
    lines = done.stdout.decode().splitlines()
    assert {line.split(":")[0]: line.split("version ")[1] for line in lines} == VERSIONS[release]


def test_the_config_serves_each_pipelines_example(release):
    folder = HERE / release
    flags = ["--config", folder / "tensord.example.json", "--pipelines", folder / "pipelines", "--drain-seconds", "0"]
    with Server(*flags) as server:
        for name, version in VERSIONS[release].items():
            assert server.get(f"/v1/pipelines/{name}").ok().json()["version"] == version
            file = json.loads((folder / "pipelines" / f"{name}.json").read_text())
            outputs = server.post(f"/v1/pipelines/{name}", file["example"]).ok().json()["outputs"]
            assert list(outputs) == file["outputs"]
    assert '"message":"request"' in server.log  # the file turns the access log on
