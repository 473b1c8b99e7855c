"""The two pyproject.toml files describe one package, so that either install can replace the other."""

import pytest

from tests.support.program import ROOT, tensord

tomllib = pytest.importorskip("tomllib", reason="needs Python 3.11")


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


def test_they_differ_only_in_their_descriptions():
    with_engine, pure = project(ROOT), project(ROOT / "clients/python")
    del with_engine["description"], pure["description"]
    assert with_engine == pure


def test_their_version_is_the_programs():
    assert project(ROOT)["version"] in tensord("--version").stdout.decode().split()
