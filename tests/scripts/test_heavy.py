"""Which tests --all adds, and that they cannot skip, on a made-up suite with the real conftest files."""

import shutil
import subprocess
import sys

import pytest

from tests.support.program import ROOT


def summary(folder, heavy_test, *arguments):
    (folder / "tests/heavy").mkdir(parents=True)
    for name in "pytest.ini", "tests/conftest.py", "tests/heavy/conftest.py":
        shutil.copy(ROOT / name, folder / name)
    (folder / "tests/support").symlink_to(ROOT / "tests/support")
    (folder / "tests/test_light.py").write_text("def test(): pass")
    (folder / "tests/heavy/test_heavy.py").write_text(f"import pytest\n{heavy_test}")
    done = subprocess.run([sys.executable, "-m", "pytest", "-q", *arguments], cwd=folder, capture_output=True)
    return done.stdout.decode().splitlines()[-1].split(" in ")[0]


@pytest.mark.parametrize(
    ("heavy_test", "arguments", "outcome"),
    [
        ("import absent", [], "1 passed"),
        ("def test(): pass", ["--all"], "2 passed"),
        ("def test(): pytest.skip()", ["--all"], "1 failed, 1 passed"),
        ("pytest.importorskip('absent')", ["--all"], "1 error"),
    ],
)
def test_selection(tmp_path, heavy_test, arguments, outcome):
    assert summary(tmp_path, heavy_test, *arguments) == outcome
