import pytest

from tests.support.program import ROOT, environment, python


def run(code):
    env = environment({"PYTHONPATH": str(ROOT / "clients/python/src")})
    return python(code, env=env).strip()


@pytest.mark.parametrize("path", ["errors.TensordError", "ragged.Ragged"])
def test_a_public_module_keeps_its_names(path):
    module, name = path.split(".")
    code = f"import tensord; first = tensord.{path}; from tensord.{module} import {name}; print(first is {name})"
    assert run(code) == "True"


def test_no_optional_library_is_loaded():
    optional = {"pandas", "polars", "pyarrow", "ml_dtypes"}
    code = f"import sys, tensord; tensord.Ragged([1, None], [2]); print({optional} & set(sys.modules))"
    assert run(code) == "set()"
