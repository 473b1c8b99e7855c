"""The two pyproject.toml files describe one package, so that either install can replace the other. All parts have
one version."""

import re

import pytest
import tensord as package

from tests.support.program import ROOT, tensord

tomllib = pytest.importorskip("tomllib", reason="needs Python 3.11")


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


def test_they_differ_only_in_their_descriptions():
    with_engine, pure = project(ROOT), project(ROOT / "clients/python")
    del with_engine["description"], pure["description"]
    assert with_engine == pure


def test_every_part_has_the_version_in_cmakelists():
    source = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["scikit-build"]["metadata"]["version"]
    version = re.search(source["regex"], (ROOT / source["input"]).read_text())["value"]
    assert tensord("--version").stdout.decode().split() == ["tensord", version]
    assert package.__version__ == version
    deployed = "".join(file.read_text() for file in (ROOT / "docker").rglob("*.yaml"))
    assert set(re.findall(r"image: tensord:(\S+)", deployed)) == {version}
    assert (ROOT / "tests/released" / version).is_dir()
