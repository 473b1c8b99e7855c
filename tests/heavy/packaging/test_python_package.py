"""Each way to get the Python package, installed in a clean environment and used from outside the checkout."""

import contextlib
import fcntl
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.program import ROOT, environment

PATIENCE = 900  # seconds; a build with nothing cached, beside other work
SHARED_LIBRARIES = ["re2", "unistring", "murmurhash"]
# Only these settings of the tests' own process would let an install find the checkout or its build.
LEAKS = {"PYTHONPATH", "VIRTUAL_ENV", "TEST_BINARY", "BUILD_DIR", "LD_PRELOAD"}

PIPELINE = {
    "format": 1,
    "row_wise": True,
    "inputs": {"name": {"dtype": "string", "shape": [-1]}, "time": {"dtype": "int64", "shape": [-1]}},
    "steps": [
        {"op": "RegexFullMatch", "inputs": ["name"], "args": {"pattern": "É.*"}, "outputs": ["matches"]},
        {"op": "TimePart", "inputs": ["time"], "args": {"part": "hour", "timezone": "Asia/Tokyo"}, "outputs": ["hour"]},
    ],
    "outputs": ["matches", "hour"],
}


def run(*command, cwd, settings=None, succeeds=True):
    variables = {name: value for name, value in environment(settings).items() if name not in LEAKS}
    # Unlike a test's server, the package registry may lie behind a proxy.
    variables["no_proxy"] = os.environ.get("no_proxy", "")
    done = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done


class Environment:
    """A virtual environment with nothing in it, not even pip."""

    def __init__(self, folder):
        self.folder = folder
        self.interpreter = folder / "venv/bin/python"
        run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=folder)

    def install(self, *requirements, **options):
        pip = [sys.executable, "-m", "pip", "--python", self.interpreter]
        return run(*pip, "install", "--no-compile", *requirements, cwd=self.folder, **options)

    def python(self, *arguments, **options):
        return run(self.interpreter, *arguments, cwd=self.folder, **options)


@pytest.fixture
def clean(tmp_path):
    (tmp_path / "small.json").write_text(json.dumps(PIPELINE))
    return Environment(tmp_path)


@pytest.fixture
def source(tmp_path):
    """A copy of the working tree, with its uncommitted changes and without its builds."""
    copy = tmp_path / "source"
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.split("\0")
    for name in names:
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, copy / name)
    return copy


@contextlib.contextmanager
def shared_compile(folder):
    """Settings under which builds of copies in `folder` find each other's objects in ccache, and those of CI's build.

    They take turns, or two workers would both find the cache empty.
    """
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield {
            "CC": os.environ.get("CC", "cc"),
            "CXX": os.environ.get("CXX", "c++"),
            "CMAKE_C_COMPILER_LAUNCHER": "ccache",
            "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
            "CCACHE_DIR": os.environ.get("CCACHE_DIR", str(ROOT / "build/ccache")),
            "CCACHE_BASEDIR": str(folder),
            "CMAKE_ARGS": "-DTENSORD_WERROR=ON",
            "SKBUILD_BUILD_DIR": "build-python",
            "TMPDIR": str(folder),  # where pip clones
        }


def assert_it_backfills(clean):
    events = pa.table({"id": [7, 8], "name": ["Émile", "Zoë"], "time": [0, 16 * 3600]})
    pq.write_table(events, clean.folder / "in.parquet")
    clean.python("-m", "tensord", "backfill", "small.json", "in.parquet", "out.parquet", "--keep", "id")
    # Tokyo is nine hours ahead of UTC.
    expected = {"id": [7, 8], "matches": [True, False], "hour": [9, 1]}
    assert pq.read_table(clean.folder / "out.parquet").to_pydict() == expected


def test_the_pure_package_needs_no_compiler_and_says_how_to_get_the_engine(clean, source):
    clean.install(source / "clients/python", settings={"CC": "false", "CXX": "false"})
    shutil.rmtree(source)
    assert not list(clean.folder.glob("venv/lib/*/site-packages/tensord/**/*.so"))
    clean.python("-c", "import tensord; tensord.Client")
    refusal = clean.python("-c", "import tensord; tensord.load('small.json')", succeeds=False)
    assert "pip install" in refusal.stderr.splitlines()[-1]


def test_the_git_url_gives_the_engine(clean, source):
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    run("git", *identity, "commit", "--message", "Copy", cwd=source)
    with shared_compile(clean.folder) as settings:
        clean.install(f"git+{source.as_uri()}", "pyarrow", settings=settings)
    shutil.rmtree(source)
    assert_it_backfills(clean)


def test_the_wheel_carries_its_libraries_and_their_licences(clean, source):
    with shared_compile(clean.folder) as settings:
        wheel = run(source / "scripts/wheel", "dist", cwd=clean.folder, settings=settings).stdout.strip()
    shutil.rmtree(source)
    assert "-cp310-abi3-manylinux" in wheel
    clean.install(f"{wheel}[backfill]")
    assert_it_backfills(clean)

    maps = clean.python("-c", "import tensord; tensord.load('small.json'); print(open('/proc/self/maps').read())")
    for library in SHARED_LIBRARIES:
        folders = set(re.findall(rf"([^/]+)/lib{library}[^/]*$", maps.stdout, re.MULTILINE))
        assert folders == {"tensord.libs"}, library

    with zipfile.ZipFile(wheel) as archive:
        names = "\n".join(archive.namelist())
    for library in [*SHARED_LIBRARIES, "fast-float", "dragonbox", "farmhash"]:
        assert re.search(rf"\.dist-info/licenses/lib{library}[^/]*/copyright", names), library

    [module] = clean.folder.glob("venv/lib/*/site-packages/tensord/_native.abi3.so")
    exported = run("nm", "--dynamic", "--defined-only", "--just-symbols", module, cwd=clean.folder)
    assert exported.stdout.split() == ["PyInit__native"]


def test_missing_libraries_are_named_in_a_command_that_installs_them(clean, source):
    (clean.folder / "empty").mkdir()
    no_libraries = f"-DCMAKE_FIND_ROOT_PATH={clean.folder / 'empty'} -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY"
    refusal = clean.install(source, settings={"CMAKE_ARGS": no_libraries}, succeeds=False)
    [packages] = re.findall(r"sudo apt-get install (.*)", refusal.stderr)
    needed = [*SHARED_LIBRARIES, "farmhash", "lz4", "zstd"]
    assert sorted(packages.split()) == sorted(f"lib{library}-dev" for library in needed)
