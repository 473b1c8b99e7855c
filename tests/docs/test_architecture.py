"""The pages for contributors name real files, and their examples are real code."""

import re
import subprocess

from tests.support.program import ROOT

PAGE = (ROOT / "docs" / "architecture.md").read_text()
GUIDE = (ROOT / "CONTRIBUTING.md").read_text()
PACKAGE = ROOT / "clients/python/src/tensord"


def test_every_path_exists():
    paths = [ROOT / path for path in re.findall(r"`((?:core|api|server|tests|scripts)/[\w/.-]+)", PAGE + GUIDE)]
    paths += [PACKAGE / path for path in re.findall(r"`(_[a-z]+/[\w/.]+)", GUIDE)]
    assert len(paths) > 40
    assert [path for path in paths if not path.exists()] == []


def test_the_python_examples_are_the_exporters_own():
    source = "".join(path.read_text() for path in PACKAGE.rglob("*.py"))
    examples = re.findall(r"```py\n(.*?)```", GUIDE, re.DOTALL)
    assert len(examples) == 2
    assert [example for example in examples if example not in source] == []


def test_the_guide_names_each_preset():
    listed = subprocess.run(["cmake", "--list-presets"], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    names = re.findall(r'^  "(\w+)"', listed, re.MULTILINE)
    assert names
    assert [name for name in names if f"`{name}`" not in GUIDE] == []


def test_every_folder_of_the_engine_is_listed():
    folders = [folder.name for folder in (ROOT / "core").iterdir() if folder.is_dir()]
    assert [name for name in folders if f"| `core/{name}` |" not in PAGE] == []


def test_the_example_operator_compiles(tmp_path):
    source = re.search(r"```c\n(.*?)```", GUIDE, re.DOTALL)[1]
    command = ["cc", "-std=gnu11", "-Werror", "-D_GNU_SOURCE", "-I", ROOT, "-xc", "-c", "-o", tmp_path / "op.o", "-"]
    subprocess.run(command, input=source, text=True, check=True)
    assert b"td_op_square" in (tmp_path / "op.o").read_bytes()
