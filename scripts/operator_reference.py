#!/usr/bin/env python3
"""Writes docs/operators.md and docs/operators/ from the engine in build/. Run it with the Python of build/venv."""

import itertools
import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

Description = Mapping[str, Any]

ROOT = Path(__file__).resolve().parents[1]
GENERATED = "<!-- Generated from the descriptors in core/ops by scripts/operator_reference.py. -->"
BACK_TO_INDEX = "[Operators](../operators.md) lists every subject, and the rules that they share."
INTRODUCTION = """\
`GET /v1/ops` gives the same as JSON. Any input after the first may be given as an arg of the same name. B is the
number of rows or sequences. Where an operator wants sequences, a dense `[B,L,...]` is B sequences of length L.

In the JSON, `rows` says how an operator treats the records of a [row-wise pipeline](records.md#row-wise-pipelines):
it keeps them `apart`, does so if its axes and shapes pass a check (`checked`), or works `across` them. `approximate`
is true if libraries differ in the last bits of its results.
"""
SUBJECTS = {
    "shape": "Shapes and constants",
    "math": "Maths",
    "logic": "Logic",
    "reduce": "Reductions",
    "categorical": "Categories",
    "sequence": "Sequences",
    "text": "Text",
    "time": "Time",
    "model": "Models",
}
# Passages that many descriptors share. Each is printed once, in the index, and the entries link to it.
SHARED = {
    "Broadcasting": re.compile(r"Shapes broadcast as in NumPy\..*?trailing dimensions\."),
    "Patterns": re.compile(r"The pattern has RE2's syntax: .*?such limit\."),
    "Unicode version": re.compile(r"The Unicode version is .*?on Debian 13\."),
}
GROUPS = {
    "integer": {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "float": {"float16", "float32", "float64"},
}


def reply_to_example(program: Path, op: Description) -> str:
    body = json.dumps({"op": op["name"], **op["example"]})
    return subprocess.check_output([program, "run", "-"], input=body, encoding="utf-8").strip()


def dtypes_text(dtypes: list[str]) -> str:
    whole = [name for name, members in GROUPS.items() if members <= set(dtypes)]
    names = whole + [dtype for dtype in dtypes if not any(dtype in GROUPS[name] for name in whole)]
    return "any dtype" if names == ["integer", "float", "bool", "bfloat16", "string"] else ", ".join(names)


def input_row(spec: Description) -> list[str]:
    notes = [dtypes_text(spec["dtypes"])] + ["may be ragged"] * spec["ragged"] + ["optional"] * spec["optional"]
    return ["input", "`x0`, `x1`, ..." if spec["variadic"] else f"`{spec['name']}`", "; ".join(notes)]


def arg_row(spec: Description) -> list[str]:
    notes = [dtypes_text(spec["choices"]) if "choices" in spec else spec["type"]]
    notes += [f"{word} {spec[key]}" for key, word in (("min", "at least"), ("max", "at most")) if key in spec]
    notes += [f"default `{json.dumps(spec['default'])}`"] if "default" in spec else ["required"] * spec["required"]
    return ["arg", f"`{spec['name']}`", "; ".join(notes)]


def link(title: str, page: str) -> str:
    return f"[{title}]({page}#{title.lower().replace(' ', '-')})"


def shared_passage(title: str, text: str) -> str:
    wordings = set(SHARED[title].findall(text))
    if len(wordings) != 1:
        sys.exit(f"the passage on {title} must have one wording, and has {len(wordings)}")
    return f"## {title}\n\n{textwrap.fill(wordings.pop(), 120, break_on_hyphens=False)}\n"


def with_shared_passages_linked(text: str) -> str:
    for title, pattern in SHARED.items():
        text = pattern.sub(f"See {link(title, '../operators.md')}.", text)
    return text


def section(program: Path, op: Description, aliases: list[str]) -> str:
    rows = [[*input_row(spec), spec["description"]] for spec in op["inputs"]]
    rows += [[*arg_row(spec), spec["description"]] for spec in op["args"]]
    rows += [["output", f"`{spec['name']}`", "", spec["description"]] for spec in op["outputs"]]
    table = ["| | Name | Type | Meaning |", "|---|---|---|---|"]
    table += ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    body = json.dumps(op["example"], separators=(",", ":"))
    reply = reply_to_example(program, op)
    paragraphs = [
        f"## {op['name']}",
        f"{op['summary']} {op['details']}",
        f"**Equals:** {op['reference']}",
        *([f"**Aliases:** {', '.join(f'`{alias}`' for alias in aliases)}."] if aliases else []),
        "\n".join(table),
        f"```console\n$ curl localhost:8080/v1/ops/{op['name']} -d '{body}'\n{reply}\n```",
    ]
    return "\n\n".join(paragraphs) + "\n"


def pages(descriptions: Iterable[Description], program: Path) -> dict[Path, str]:
    listed = list(descriptions)
    ops = [op for op in listed if "alias_of" not in op]
    contents, subjects = "", {}
    for subject, group in itertools.groupby(ops, lambda op: op["subject"]):
        members, title, page = list(group), SUBJECTS[subject], f"operators/{subject}.md"
        contents += f"- **[{title}]({page}):** {', '.join(link(op['name'], page) for op in members)}\n"
        head = f"# {title}\n\n{GENERATED}\n\n{BACK_TO_INDEX}\n"
        sections = [
            section(program, op, [a["name"] for a in listed if a.get("alias_of") == op["name"]]) for op in members
        ]
        subjects[ROOT / "docs" / page] = "\n".join([head, *sections])
    shared = [shared_passage(title, "\n".join(subjects.values())) for title in SHARED]
    index = "\n".join([f"# Operators\n\n{GENERATED}\n", contents, INTRODUCTION, *shared])
    return {ROOT / "docs/operators.md": index} | {
        path: with_shared_passages_linked(text) for path, text in subjects.items()
    }


def main() -> None:
    sys.path.insert(0, str(ROOT / "build/python"))
    from tensord._engine import operators

    written = pages(operators().values(), ROOT / "build/tensord")
    for stale in set(ROOT.glob("docs/operators/*.md")) - set(written):
        stale.unlink()
    for path, text in written.items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
