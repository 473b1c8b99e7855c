#!/usr/bin/env python3
"""Checks the shape of the C code and the Python package under a root (by default this checkout), and prints each fault.

- No modules depend on each other in a cycle.
- Nor do folders, whether each is taken alone or together with the folders inside it.
- Includes point one way: server -> api -> core, and server -> config -> core. Core uses none of the server's libraries.
- No folder of C holds more than 15 modules, operators aside.

A module of C is a .c with the .h of the same name, or either alone. Nothing includes a .c that has no header of its own
(main.c, an operator, one of several files behind one header), so it is in no cycle of modules; the other rules hold it.
A Python import counts wherever it stands: in a function, or for type checkers alone.
"""

import ast
import graphlib
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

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
PYTHON_SOURCES = Path("clients/python/src")

COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|("(?:\\.|[^"\\\n])*")', re.DOTALL)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)[">]', re.MULTILINE)


class Use(NamedTuple):
    user: Path
    verb: str
    used: Path

    def __str__(self) -> str:
        return f"{self.user} {self.verb} {self.used}"


Grouping = Callable[[Path], Path]


def includes(root: Path, files: list[Path]) -> Iterator[Use]:
    """An included file is looked for beside the one that includes it, and then from the root."""
    for path in files:
        code = COMMENT_OR_STRING.sub(lambda found: found[1] or "", (root / path).read_text("utf-8"))
        for name in INCLUDE.findall(code):
            beside = Path(os.path.normpath(path.parent / name))
            yield Use(path, "includes", beside if (root / beside).is_file() else Path(name))


def imported_names(path: Path, code: str) -> Iterator[list[str]]:
    """The dotted names that a file imports, split. The last word of each may be a name inside a module."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = path.parts[: -node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ([*package, *module, alias.name] for alias in node.names)


def imports(sources: Path) -> Iterator[Use]:
    """Those among the package's own modules. A stub stands for a compiled module."""
    files = [path.relative_to(sources) for path in sorted(sources.rglob("*")) if path.suffix in {".py", ".pyi"}]
    named = {path.parent if path.stem == "__init__" else path.with_suffix(""): path for path in files}
    for path in files:
        for words in imported_names(path, (sources / path).read_text("utf-8")):
            if used := named.get(Path(*words)) or named.get(Path(*words[:-1])):
                yield Use(path, "imports", used)


def cycles(uses: list[Use], group_of: Grouping) -> Iterator[list[Use]]:
    """For each cycle among the groups, one use for each of its links."""
    links: dict[Path, dict[Path, Use]] = defaultdict(dict)
    for use in uses:
        if group_of(use.user) != group_of(use.used):
            links[group_of(use.user)].setdefault(group_of(use.used), use)
    # Each round reports one cycle and cuts it, until the graph can be sorted.
    while True:
        try:
            graphlib.TopologicalSorter(links).prepare()
            return
        except graphlib.CycleError as error:
            ring = error.args[1][::-1]  # each uses the next, and the last is the first again
        yield [links[ring[i]].pop(ring[i + 1]) for i in range(len(ring) - 1)]


def folder_at(depth: int) -> Grouping:
    """Takes the folders below that depth as one with their ancestor. The greatest depth takes each alone."""
    return lambda path: Path(*path.parts[:-1][:depth])


def package_member_at(depth: int) -> Grouping:
    """The same for Python, where a module is the equal of the subpackages beside it: a package's __init__ gathers its
    subpackages, which use its other modules."""
    return lambda path: Path(*path.parts[: depth + 1])


def all_cycles(uses: list[Use], noun: str, group_at: Callable[[int], Grouping]) -> Iterator[str]:
    groupings = [(noun, lambda path: path.with_suffix(""))]
    deepest = max((len(use.user.parts) for use in uses), default=0)
    groupings += [("folder", group_at(depth)) for depth in range(1, deepest + 1)]
    reported: set[frozenset[Use]] = set()
    for kind, group_of in groupings:
        for ring in cycles(uses, group_of):
            if frozenset(ring) not in reported:
                reported.add(frozenset(ring))
                yield f"{kind} cycle: " + "; ".join(map(str, ring))


def wrong_directions(uses: list[Use]) -> Iterator[str]:
    for use in uses:
        layer, target = use.user.parts[0], use.used.parts[0]
        if target in MAY_INCLUDE and target not in MAY_INCLUDE[layer]:
            yield f"{use}, but {layer} may not depend on {target}"
        if layer == "core" and SERVER_LIBRARY.fullmatch(str(use.used)):
            yield f"{use}, but core must build without the server's libraries"


def crowded_folders(files: list[Path]) -> Iterator[str]:
    counts = Counter(module.parent for module in {path.with_suffix("") for path in files})
    for folder, count in sorted(counts.items()):
        if count > MOST_MODULES and not folder.is_relative_to(OPERATORS):
            yield f"{folder} has {count} modules, and the most is {MOST_MODULES}; split it by subject"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    paths = sorted(path for layer in MAY_INCLUDE for path in (root / layer).rglob("*"))
    files = [path.relative_to(root) for path in paths if path.suffix in SUFFIXES]
    if not files:
        sys.exit(f"{root} has no C code in {', '.join(MAY_INCLUDE)}")
    included = list(includes(root, files))
    faults = [
        *all_cycles([use for use in included if (root / use.used).is_file()], "include", folder_at),
        *all_cycles(list(imports(root / PYTHON_SOURCES)), "import", package_member_at),
        *wrong_directions(included),
        *crowded_folders(files),
    ]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
