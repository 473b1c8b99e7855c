"""What cmake --install and cpack make, used from outside the checkout."""

import json
import subprocess

import pytest

from tests.support.program import BINARY, environment


def output(*command, **options):
    return subprocess.run(command, env=environment(), check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    output("cpack", "--config", BINARY.parent / "CPackConfig.cmake", "-B", folder)
    return next(folder.glob("tensord_*.deb"))


@pytest.fixture(params=["install", "package"])
def prefix(request, tmp_path):
    if request.param == "install":
        output("cmake", "--install", BINARY.parent, "--prefix", tmp_path / "usr")
    else:
        output("dpkg-deb", "--extract", request.getfixturevalue("package"), tmp_path)
    return tmp_path / "usr"


def test_the_installed_files_work_together(prefix):
    share = prefix / "share/tensord"
    command = [prefix / "bin/tensord", "run", "--config", share / "tensord.example.json"]
    command += ["--pipelines", share / "pipelines", "--pipeline", "din", "-"]
    reply = output(*command, input='{"records":[{"history":"4 5","candidates":[1]}]}', cwd=prefix)
    assert json.loads(reply)["outputs"]["items"]["data"] == [[4, 5]]
    assert ".TH TENSORD 1" in (prefix / "share/man/man1/tensord.1").read_text()


def test_the_package_depends_on_its_libraries(package):
    depends = output("dpkg-deb", "--field", package, "Depends")
    libraries = ["libmicrohttpd", "libjansson", "libuv1", "zlib1g", "libfarmhash", "libmurmurhash"]
    for needed in [*libraries, "libre2", "libunistring", "libcctz", "tzdata"]:
        assert needed in depends
