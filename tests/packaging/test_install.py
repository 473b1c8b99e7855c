"""What cmake --install and cpack make, used from outside the checkout."""

import json

from tests.support.commands import output


def test_the_installed_files_work_together(prefix):
    share = prefix / "share/tensord"
    command = [prefix / "bin/tensord", "run", "--config", share / "tensord.example.json"]
    command += ["--pipelines", share / "pipelines", "--pipeline", "din", "-"]
    reply = output(*command, input='{"records":[{"history":"4 5","candidates":[1]}]}', cwd=prefix)
    assert json.loads(reply)["outputs"]["items"]["data"] == [[4, 5]]
    assert ".TH TENSORD 1" in (prefix / "share/man/man1/tensord.1").read_text()


def test_the_changelog_has_the_installed_version(prefix):
    version = output(prefix / "bin/tensord", "--version").split()[1]
    assert f"\n## {version}\n" in (prefix / "share/doc/tensord/CHANGELOG.md").read_text()


def test_the_package_depends_on_its_libraries(package):
    depends = output("dpkg-deb", "--field", package, "Depends")
    libraries = ["libmicrohttpd", "libjansson", "libuv1", "zlib1g", "libmurmurhash"]
    for needed in [*libraries, "libre2", "libunistring", "liblz4", "libzstd", "tzdata"]:
        assert needed in depends


def test_the_package_has_the_licences_of_what_is_compiled_in(package):
    contents = output("dpkg-deb", "--contents", package)
    for library in "fast-float", "dragonbox", "farmhash", "flatbuffers":
        assert f"/usr/share/doc/tensord/licences/lib{library}-dev/copyright" in contents


def test_the_python_module_is_left_to_pip(prefix):
    assert sorted(path.name for path in prefix.parent.iterdir()) == ["usr"]
    assert list(prefix.rglob("_native*")) == []
