#!/usr/bin/env python3
"""Checks the shape of the C code under a root (by default this checkout), and prints each fault.

- No modules include each other in a cycle.
- Includes point one way: server -> api -> core, and server -> config -> core. Core uses none of the server's libraries.
- No folder holds more than 15 modules, operators aside.

A module is a .c with the .h of the same name, or either alone. Nothing includes a .c that has no header of its own
(main.c, an operator, one of several files behind one header), so it is never in a cycle; the other two rules hold it.
"""

import graphlib
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

MAY_INCLUDE = {
    "core": {"core"},
    "config": {"config", "core"},
    "api": {"api", "core"},
    "server": {"server", "api", "config", "core"},
}
SERVER_LIBRARY = re.compile(r"(jansson(_config)?|zlib|zconf|uv|uv/\w+|microhttpd)\.h")
MOST_MODULES = 15
OPERATORS = Path("core/ops")
SUFFIXES = {".c", ".cc", ".h"}

COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|("(?:\\.|[^"\\\n])*")', re.DOTALL)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)[">]', re.MULTILINE)


class Tree:
    """The layers' files without their comments. Paths are relative to the root."""

    def __init__(self, root: Path) -> None:
        paths = sorted(path for layer in MAY_INCLUDE for path in (root / layer).rglob("*"))
        self.code = {
            path.relative_to(root): COMMENT_OR_STRING.sub(lambda found: found[1] or "", path.read_text("utf-8"))
            for path in paths
            if path.suffix in SUFFIXES
        }
        self.module = {path: path.with_suffix("") for path in self.code}

    def includes(self) -> Iterator[tuple[Path, Path]]:
        """Each file with each that it includes, which is looked for beside it and then from the root."""
        for path, code in self.code.items():
            for name in INCLUDE.findall(code):
                beside = Path(os.path.normpath(path.parent / name))
                yield path, beside if beside in self.code else Path(name)


def cycles(tree: Tree) -> Iterator[str]:
    reasons: dict[Path, dict[Path, str]] = {module: {} for module in tree.module.values()}
    for path, included in tree.includes():
        if included in tree.module and tree.module[included] != tree.module[path]:
            reasons[tree.module[path]][tree.module[included]] = f"{path} includes {included}"
    # Each round reports one cycle and cuts it, until the graph can be sorted.
    while True:
        try:
            graphlib.TopologicalSorter(reasons).prepare()
            return
        except graphlib.CycleError as error:
            ring = error.args[1][::-1]  # each includes the next, and the last is the first again
        links = [reasons[ring[i]].pop(ring[i + 1]) for i in range(len(ring) - 1)]
        yield "include cycle: " + "; ".join(links)


def wrong_directions(tree: Tree) -> Iterator[str]:
    for path, included in tree.includes():
        layer, target = path.parts[0], included.parts[0]
        if target in MAY_INCLUDE and target not in MAY_INCLUDE[layer]:
            yield f"{path} includes {included}, but {layer} may not depend on {target}"
        if layer == "core" and SERVER_LIBRARY.fullmatch(str(included)):
            yield f"{path} includes {included}, but core must build without the server's libraries"


def crowded_folders(tree: Tree) -> Iterator[str]:
    counts = Counter(module.parent for module in set(tree.module.values()))
    for folder, count in sorted(counts.items()):
        if count > MOST_MODULES and not folder.is_relative_to(OPERATORS):
            yield f"{folder} has {count} modules, and the most is {MOST_MODULES}; split it by subject"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    tree = Tree(root)
    if not tree.code:
        sys.exit(f"{root} has no C code in {', '.join(MAY_INCLUDE)}")
    faults = [*cycles(tree), *wrong_directions(tree), *crowded_folders(tree)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
