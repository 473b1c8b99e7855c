"""scripts/check_includes.py on made-up trees."""

import subprocess
import sys

import pytest

from tests.support.program import ROOT


def including(*names):
    return "".join(f'#include "{name}"\n' for name in names)


@pytest.fixture
def faults(tmp_path):
    def check(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        command = [sys.executable, ROOT / "scripts/check_includes.py", tmp_path]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.stderr == ""
        assert done.returncode == (1 if done.stdout else 0)
        return done.stdout.splitlines()

    return check


def test_a_sound_tree_passes(faults):
    files = {
        "core/a.h": '/*\n#include "api/b.h"\n*/\n#include <stdio.h>\n',
        "core/a.c": including("core/a.h"),
        "api/b.h": including("core/a.h") + "#include <jansson.h>\n",
        "config/c.h": including("core/a.h"),
        "server/main.c": including("api/b.h", "config/c.h", "core/a.h") + "#include <uv.h>\n",
    }
    assert faults(files) == []


def test_a_cycle_through_sources_names_each_include(faults):
    files = {f"api/{name}.h": "" for name in "abc"}
    files |= {"api/a.c": including("api/b.h"), "api/b.c": including("c.h"), "api/c.cc": including("api/a.h")}
    (fault,) = faults(files)
    links = set(fault.removeprefix("include cycle: ").split("; "))
    assert links == {"api/a.c includes api/b.h", "api/b.c includes api/c.h", "api/c.cc includes api/a.h"}


def test_separate_cycles_are_all_reported(faults):
    assert len(faults({f"core/{a}.h": including(f"core/{b}.h") for a, b in ["ab", "ba", "cd", "dc"]})) == 2


def test_a_source_without_a_header_is_in_no_cycle(faults):
    files = {"core/a.h": "", "core/b.h": including("core/a.h"), "core/part.c": including("core/a.h", "core/b.h")}
    assert faults(files) == []


@pytest.mark.parametrize("prefix", ["", "../"])
@pytest.mark.parametrize(
    "pair", ["core api", "core config", "core server", "api config", "api server", "config api", "config server"]
)
def test_an_include_that_points_the_wrong_way(faults, pair, prefix):
    layer, target = pair.split()
    found = faults({f"{layer}/a.c": including(f"{prefix}{target}/b.h"), f"{target}/b.h": ""})
    assert found == [f"{layer}/a.c includes {target}/b.h, but {layer} may not depend on {target}"]


@pytest.mark.parametrize("header", ["jansson.h", "zlib.h", "uv.h", "uv/errno.h", "microhttpd.h"])
def test_a_library_of_the_server_in_core(faults, header):
    (fault,) = faults({"core/io/a.c": f"#include <{header}>\n"})
    assert f"core/io/a.c includes {header}" in fault


@pytest.mark.parametrize(("folder", "modules", "count"), [("api", 15, 0), ("api", 16, 1), ("core/ops/math", 40, 0)])
def test_a_crowded_folder(faults, folder, modules, count):
    found = faults({f"{folder}/m{n}{suffix}": "" for n in range(modules) for suffix in (".c", ".h")})
    assert found == [f"{folder} has {modules} modules, and the most is 15; split it by subject"] * count


def links_of(fault, kind):
    assert fault.startswith(f"{kind} cycle: ")
    return set(fault.removeprefix(f"{kind} cycle: ").split("; "))


@pytest.mark.parametrize(
    ("first", "second", "third", "fourth"),
    [
        pytest.param("core/a", "core/b", "core/b", "core/a", id="siblings"),
        pytest.param("core/a", "core/a/in", "core/a/in", "core/a", id="a folder and its child"),
        pytest.param("api", "api/http", "api/http", "api", id="a layer and its child"),
        pytest.param("core/a/one", "core/b/one", "core/b/two", "core/a/two", id="rooms alone"),
        pytest.param("core/a/x/one", "core/a/y", "core/a/y", "core/a/x/two", id="within a room"),
    ],
)
def test_a_cycle_of_folders_whose_modules_have_none(faults, first, second, third, fourth):
    files = {f"{first}/p.c": including(f"{second}/q.h"), f"{second}/q.h": "", f"{fourth}/s.h": ""}
    assert faults(files) == []
    (fault,) = faults({f"{third}/r.c": including(f"{fourth}/s.h")})
    assert links_of(fault, "folder") == {f"{first}/p.c includes {second}/q.h", f"{third}/r.c includes {fourth}/s.h"}


def package(files):
    return {"core/a.h": ""} | {f"clients/python/src/pkg/{name}": text for name, text in files.items()}


def test_a_package_may_gather_subpackages_that_use_its_modules(faults):
    files = {
        "__init__.py": "import os\nfrom pkg.sub import work\nfrom pkg.errors import Error",
        "errors.py": "",
        "_native.pyi": "",
        "sub/__init__.py": "from pkg.sub.inner import work",
        "sub/inner.py": "from pkg import _native, errors",
    }
    assert faults(package(files)) == []


@pytest.mark.parametrize(
    "statement",
    [
        "import pkg.a",
        "from pkg import a",
        "from pkg.a import name",
        "from . import a",
        "from .a import name",
        "def later():\n    import pkg.a",
        "if TYPE_CHECKING:\n    from pkg.a import Name",
    ],
)
def test_a_cycle_of_python_modules(faults, statement):
    (fault,) = faults(package({"__init__.py": "", "a.py": "import pkg.b", "b.py": statement}))
    assert links_of(fault, "import") == {"pkg/a.py imports pkg/b.py", "pkg/b.py imports pkg/a.py"}


def test_a_cycle_of_subpackages_whose_modules_have_none(faults):
    files = {"one/a.py": "import pkg.two.b", "two/b.py": "", "two/c.py": "from ..one import d", "one/d.py": ""}
    (fault,) = faults(package(files))
    assert links_of(fault, "folder") == {"pkg/one/a.py imports pkg/two/b.py", "pkg/two/c.py imports pkg/one/d.py"}
