#!/usr/bin/env python3
"""Prints docs/operators.md from a running server's descriptors.

scripts/operator_reference.py http://localhost:8080 > docs/operators.md
"""

import itertools
import json
import re
import sys
import urllib.request
from typing import Any

Description = dict[str, Any]

INTRODUCTION = """\
# Operators

<!-- Generated from the descriptors in core/ops by scripts/operator_reference.py. -->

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
}
# Passages that many descriptors share. Each is printed once, under its title, and the entries link to it.
SHARED = {
    "Broadcasting": re.compile(r"Shapes broadcast as in NumPy\..*?trailing dimensions\."),
    "Patterns": re.compile(r"The pattern has RE2's syntax: .*?such limit\."),
    "Unicode version": re.compile(r"The Unicode version is .*?on Debian 13\."),
}
GROUPS = {
    "integer": {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "float": {"float16", "float32", "float64"},
}


def fetch(url: str, body: Description | None = None) -> str:
    with urllib.request.urlopen(url, None if body is None else json.dumps(body).encode()) as reply:
        return str(reply.read().decode().strip())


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


def link(title: str) -> str:
    return f"[{title}](#{title.lower().replace(' ', '-')})"


def with_shared_passages_linked(text: str) -> tuple[str, list[str]]:
    """Also gives a paragraph for each passage that was taken out."""
    paragraphs = []
    for title, pattern in SHARED.items():
        wordings = set(pattern.findall(text))
        if len(wordings) != 1:
            sys.exit(f"the passage on {title} must have one wording, and has {len(wordings)}")
        text = pattern.sub(f"See {link(title)}.", text)
        paragraphs.append(f"### {title}\n\n{wordings.pop()}\n")
    return text, paragraphs


def section(url: str, op: Description, aliases: list[str]) -> str:
    rows = [[*input_row(spec), spec["description"]] for spec in op["inputs"]]
    rows += [[*arg_row(spec), spec["description"]] for spec in op["args"]]
    rows += [["output", f"`{spec['name']}`", "", spec["description"]] for spec in op["outputs"]]
    table = ["| | Name | Type | Meaning |", "|---|---|---|---|"]
    table += ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    body = json.dumps(op["example"], separators=(",", ":"))
    reply = fetch(f"{url}/v1/ops/{op['name']}", op["example"])
    paragraphs = [
        f"### {op['name']}",
        f"{op['summary']} {op['details']}",
        f"**Equals:** {op['reference']}",
        *([f"**Aliases:** {', '.join(f'`{alias}`' for alias in aliases)}."] if aliases else []),
        "\n".join(table),
        f"```console\n$ curl localhost:8080/v1/ops/{op['name']} -d '{body}'\n{reply}\n```",
    ]
    return "\n\n".join(paragraphs) + "\n"


def reference(url: str) -> str:
    listed = json.loads(fetch(f"{url}/v1/ops"))["ops"]
    ops = [op for op in listed if "alias_of" not in op]
    contents, sections = "", []
    for subject, members in itertools.groupby(ops, lambda op: op["subject"]):
        sections.append(f"## {SUBJECTS[subject]}\n")
        links = []
        for op in members:
            links.append(link(op["name"]))
            sections.append(section(url, op, [a["name"] for a in listed if a.get("alias_of") == op["name"]]))
        contents += f"- **{SUBJECTS[subject]}:** {', '.join(links)}\n"
    entries, shared = with_shared_passages_linked("\n".join(sections))
    return "\n".join([INTRODUCTION, contents, "## Shared rules\n", *shared, entries])


if __name__ == "__main__":
    sys.stdout.write(reference(sys.argv[1]))
