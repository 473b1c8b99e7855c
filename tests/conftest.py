import contextlib
import os
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.program import PACKAGE_FOLDER, sanitizer_variables, tensord  # noqa: E402
from tests.support.server import Server  # noqa: E402

ONLY_WITH_ALL = Path(__file__).parent / "heavy", Path(__file__).parent / "export" / "sweeps"

sys.path.insert(0, str(PACKAGE_FOLDER))


@pytest.hookimpl(tryfirst=True)
def pytest_configure():
    """A sanitizer's library must be loaded before all others, so Python starts again with it."""
    if not sanitizer_variables().items() <= os.environ.items():
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | sanitizer_variables())


@pytest.fixture(scope="session", autouse=True)
def _children_are_leak_checked():
    """pytest's workers have inherited the variables by now. Servers and other programs must not."""
    for name in sanitizer_variables():
        del os.environ[name]


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run tests/heavy and tests/export/sweeps")


def pytest_ignore_collect(collection_path, config):
    """Not asked about a path on the command line. None leaves the choice to pytest."""
    if collection_path in ONLY_WITH_ALL and not config.getoption("--all"):
        return True
    return None


@pytest.fixture(scope="session", params=[[], ["--inline-bytes", "0"]], ids=["inline", "pool"])
def dispatch_flags(request):
    """Small jobs run on the event loop by default, and on a worker with --inline-bytes 0."""
    return request.param


@pytest.fixture(scope="session")
def server(dispatch_flags):
    with Server(*dispatch_flags) as running:
        yield running


@pytest.fixture(scope="session")
def isa_servers(tmp_path_factory):
    """A server for each instruction set that this processor runs."""
    no_pipelines = tmp_path_factory.mktemp("empty")
    names = ["scalar", "avx2", "avx512"]
    usable = [isa for isa in names if "not available" not in tensord("check", "--isa", isa, no_pipelines).stderr]
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(Server("--isa", isa)) for isa in usable]


@pytest.fixture
def start_server(dispatch_flags):
    """Starts servers with flags of the test's own, and stops them after it."""
    with contextlib.ExitStack() as stack:
        yield lambda *flags: stack.enter_context(Server(*dispatch_flags, *flags))


@pytest.fixture(autouse=True)
def _global_generator_is_seeded():
    """An estimator without a random_state draws from it, as does one that a library makes for itself."""
    np.random.seed(0)


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so that a test sees the same values alone as in the suite."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))
