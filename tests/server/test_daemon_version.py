"""The server relies on how libmicrohttpd keeps a request's head, so it starts only with the versions that it knows."""

import pytest

from tests.support.commands import output
from tests.support.program import sanitizer_flags, tensord
from tests.support.server import Server

pytestmark = pytest.mark.skipif(bool(sanitizer_flags()), reason="a sanitizer's library must be loaded first")


def pretending(version, folder):
    (folder / "version.c").write_text(f'const char *MHD_get_version(void) {{ return "{version}"; }}\n')
    output("cc", "-shared", "-fPIC", "version.c", "-o", "version.so", cwd=folder)
    return {"LD_PRELOAD": str(folder / "version.so")}


@pytest.mark.parametrize("version", ["0.9.8", "0.9.74", "1.1.0", "1.10.0", "2.0.0"])
def test_an_unknown_version_is_named(version, tmp_path):
    done = tensord("--host", "127.0.0.1", "--port", "0", env=pretending(version, tmp_path))
    assert done.returncode == 1
    assert f"libmicrohttpd is {version}, but" in done.stderr


@pytest.mark.parametrize("version", ["0.9.75", "0.9.77", "1.0.1", "1.0.12"])
def test_a_known_version_serves(version, tmp_path):
    with Server(env=pretending(version, tmp_path)) as server:
        server.get("/v1/ops").ok()
