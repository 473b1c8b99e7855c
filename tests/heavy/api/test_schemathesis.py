"""Requests that Schemathesis makes up from /openapi.json."""

import subprocess
import sys

import pytest

from tests.support.pipelines import SHIPPED
from tests.support.program import environment
from tests.support.server import Server


@pytest.fixture(scope="module")
def shipped():
    with Server("--pipelines", SHIPPED, "--max-request-memory", "4MiB") as server:
        yield server


def test_schemathesis_finds_no_fault(shipped, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{shipped.url}/openapi.json", "--checks", checks]
    command += ["--phases", "examples,fuzzing", "--max-examples", "5", "--seed", "1", "--suppress-health-check", "all"]
    done = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:]
    assert "passed" in done.stdout
