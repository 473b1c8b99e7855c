"""The binary under test: $TEST_BINARY, or build/tensord."""

import functools
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TEST_BINARY", ROOT / "build/tensord")).resolve()
PACKAGE_FOLDER = BINARY.parent / "python"  # the Python package, with this build's engine
PATIENCE = 60  # seconds; only ever reached by a hang


def environment(extra=None):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TENSORD_")}
    return inherited | {"no_proxy": "*"} | (extra or {})


@functools.cache
def sanitizer_variables():
    """What Python needs to load an engine that was built with AddressSanitizer. Python itself leaks at exit."""
    module = PACKAGE_FOLDER / "tensord/_native.abi3.so"
    if not module.exists():
        return {}
    linked = subprocess.check_output(["ldd", module], env={"PATH": os.environ["PATH"]}, text=True)
    paths = dict(re.findall(r"(libasan|libstdc\+\+)\.so\S* => (\S+)", linked))
    if "libasan" not in paths:
        return {}
    return {"LD_PRELOAD": f"{paths['libasan']} {paths['libstdc++']}", "ASAN_OPTIONS": "detect_leaks=0"}


def sanitizer_flags():
    """A program needs the sanitizers that its library was built with."""
    names = re.search(r"^TENSORD_SANITIZE:\w+=(.*)$", (BINARY.parent / "CMakeCache.txt").read_text(), re.MULTILINE)[1]
    return [f"-fsanitize={names}"] if names else []


def python_environment(extra=None):
    """For a Python process that uses the engine."""
    return environment({"PYTHONPATH": str(PACKAGE_FOLDER)} | sanitizer_variables() | (extra or {}))


def python(code, folder=None, env=None):
    """What `code` prints in a Python process of its own, which has the engine unless `env` is given."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.check_output(command, cwd=folder, env=env or python_environment(), text=True, timeout=PATIENCE)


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
