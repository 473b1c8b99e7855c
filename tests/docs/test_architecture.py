"""The architecture page names real files, and its operator compiles."""

import re
import subprocess

from tests.support.program import ROOT

PAGE = (ROOT / "docs" / "architecture.md").read_text()


def test_every_path_exists():
    paths = re.findall(r"`((?:core|api|server|tests|scripts)/[\w/.-]+)", PAGE)
    assert len(paths) > 20
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_every_folder_of_the_engine_is_listed():
    folders = [folder.name for folder in (ROOT / "core").iterdir() if folder.is_dir()]
    assert [name for name in folders if f"| `core/{name}` |" not in PAGE] == []


def test_the_example_operator_compiles(tmp_path):
    source = re.search(r"```c\n(.*?)```", PAGE, re.DOTALL)[1]
    command = ["cc", "-std=gnu11", "-Werror", "-D_GNU_SOURCE", "-I", ROOT, "-xc", "-c", "-o", tmp_path / "op.o", "-"]
    subprocess.run(command, input=source, text=True, check=True)
    assert b"td_op_square" in (tmp_path / "op.o").read_bytes()
