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
