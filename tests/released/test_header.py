"""A C program that was compiled against a release's tensord.h works with today's library."""

from pathlib import Path

import pytest

from tests.support.commands import output
from tests.support.program import BINARY, sanitizer_flags

# What the program printed with its own release's library.
PRINTED = {
    "0.2.0": [
        "a9b8f62077105f71 versioned",
        "/steps",
        "described",
        "next l 5 -6 21",
        "invalid_value record 2, worded, fenced",
    ],
    "0.3.0": ["malformed step -1, line 3", "dtype_mismatch step 1, line -1"],
}


@pytest.mark.parametrize("source", sorted(Path(__file__).parent.glob("*/program.c")), ids=lambda path: path.parent.name)
def test_the_program_prints_the_same(source, tmp_path):
    library = [BINARY.parent / "libtensord.so.0", f"-Wl,-rpath,{BINARY.parent}"]
    output("cc", "-std=c99", source, *sanitizer_flags(), *library, "-o", tmp_path / "program")
    printed = output(tmp_path / "program", source.parent / "pipelines/din.json")
    assert printed.splitlines() == PRINTED[source.parent.name]
