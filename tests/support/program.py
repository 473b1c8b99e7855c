"""The binary under test: $TEST_BINARY, or build/tensord."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TEST_BINARY", ROOT / "build/tensord")).resolve()
PATIENCE = 60  # seconds; only ever reached by a hang


def environment(extra=None):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TENSORD_")}
    return inherited | {"no_proxy": "*"} | (extra or {})


def assert_no_sanitizer_report(stderr):
    assert "Sanitizer" not in stderr, stderr
    assert "runtime error:" not in stderr, stderr


def tensord(*arguments, stdin=b"", env=None):
    """Runs a command that ends by itself. Its stdout is bytes and its stderr text."""
    done = subprocess.run(
        [BINARY, *arguments], input=stdin, env=environment(env), capture_output=True, timeout=PATIENCE
    )
    done.stderr = done.stderr.decode()
    assert_no_sanitizer_report(done.stderr)
    return done
