"""What cmake --install and cpack make."""

import pytest

from tests.support.commands import output
from tests.support.program import BINARY


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    output("cpack", "--config", BINARY.parent / "CPackConfig.cmake", "-B", folder)
    return next(folder.glob("tensord_*.deb"))


@pytest.fixture(params=["install", "package"], scope="session")
def prefix(request, tmp_path_factory):
    root = tmp_path_factory.mktemp(request.param)
    if request.param == "install":
        output("cmake", "--install", BINARY.parent, "--prefix", root / "usr")
    else:
        output("dpkg-deb", "--extract", request.getfixturevalue("package"), root)
    return root / "usr"
