"""libtensord.so as it is installed, used from outside the checkout."""

import re

import numpy as np
import pytest

from tests.support.commands import output
from tests.support.program import ROOT, sanitizer_flags

PAGE = (ROOT / "docs/c.md").read_text()
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


def library_folder(prefix):
    return next(prefix.rglob("libtensord.so")).parent


def pkg_config(prefix, *arguments):
    return output("pkg-config", *arguments, library_folder(prefix) / "pkgconfig/tensord.pc").split()


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_manuals_example(prefix, tmp_path):
    (tmp_path / "example.c").write_text(block("c"))
    flags = [*STRICT, *sanitizer_flags(), *pkg_config(prefix, "--cflags", "--libs")]
    output("cc", "-std=c99", "example.c", *flags, f"-Wl,-rpath,{library_folder(prefix)}", "-o", "example", cwd=tmp_path)
    printed = output(tmp_path / "example", prefix / "share/tensord/pipelines/profile.json")
    assert printed == "".join(f"age_scaled {value:.9g}\n" for value in np.float32([25, 40, 67]) * np.float32(0.01))
    assert printed == block("text")


@pytest.mark.parametrize("prefix", ["install"], indirect=True)
def test_cpp_links_and_the_versions_agree(prefix, tmp_path):
    source = "#include <tensord.h>\n#include <cstdio>\nint main() { std::puts(tensord_version()); }\n"
    (tmp_path / "version.cc").write_text(source)
    flags = [*STRICT, *sanitizer_flags(), *pkg_config(prefix, "--cflags", "--libs")]
    output("c++", "version.cc", *flags, f"-Wl,-rpath,{library_folder(prefix)}", "-o", "version", cwd=tmp_path)
    [version] = output(tmp_path / "version").split()
    assert pkg_config(prefix, "--modversion") == [version]
    assert version in output(prefix / "bin/tensord", "--version").split()


def test_it_exports_what_the_header_declares_and_no_more(prefix):
    declared = re.findall(r"^TENSORD_API .*?(\w+)\(", (prefix / "include/tensord.h").read_text(), re.MULTILINE)
    symbols = output("nm", "--dynamic", "--defined-only", library_folder(prefix) / "libtensord.so")
    assert "tensord_run" in declared
    assert sorted(line.split()[-1] for line in symbols.splitlines()) == sorted(declared)


def test_it_has_a_soname_and_needs_none_of_the_servers_libraries(prefix):
    dynamic = output("readelf", "--dynamic", library_folder(prefix) / "libtensord.so.0")
    assert re.search(r"\(SONAME\).*\[libtensord\.so\.0\]", dynamic)
    assert not re.search("microhttpd|jansson|libuv", dynamic)
