#!/usr/bin/env python3
"""Prints docs/operators.md from a running server's descriptors.

scripts/operator_reference.py http://localhost:8080 > docs/operators.md
"""

import json
import sys
import urllib.request
from typing import Any

Description = dict[str, Any]

INTRODUCTION = """\
# Operators

<!-- Generated from the descriptors in core/ops by scripts/operator_reference.py. -->

`GET /v1/ops` gives the same as JSON. Any input after the first may be given as an arg of the same name. B is the
number of rows or sequences. Where an operator wants sequences, a dense `[B,L,...]` is B sequences of length L.
"""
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
    return "any dtype" if names == ["integer", "float", "bool", "string"] else ", ".join(names)


def input_row(spec: Description) -> list[str]:
    notes = [dtypes_text(spec["dtypes"])] + ["may be ragged"] * spec["ragged"] + ["optional"] * spec["optional"]
    return ["input", "`x0`, `x1`, ..." if spec["variadic"] else f"`{spec['name']}`", "; ".join(notes)]


def arg_row(spec: Description) -> list[str]:
    notes = [dtypes_text(spec["choices"]) if "choices" in spec else spec["type"]]
    notes += [f"{word} {spec[key]}" for key, word in (("min", "at least"), ("max", "at most")) if key in spec]
    notes += [f"default `{json.dumps(spec['default'])}`"] if "default" in spec else ["required"] * spec["required"]
    return ["arg", f"`{spec['name']}`", "; ".join(notes)]


def section(url: str, op: Description, aliases: list[str]) -> str:
    rows = [[*input_row(spec), spec["description"]] for spec in op["inputs"]]
    rows += [[*arg_row(spec), spec["description"]] for spec in op["args"]]
    rows += [["output", f"`{spec['name']}`", "", spec["description"]] for spec in op["outputs"]]
    table = ["| | Name | Type | Meaning |", "|---|---|---|---|"]
    table += ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    body = json.dumps(op["example"], separators=(",", ":"))
    reply = fetch(f"{url}/v1/ops/{op['name']}", op["example"])
    paragraphs = [
        f"## {op['name']}",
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
    contents = " · ".join(f"[{op['name']}](#{op['name'].lower()})" for op in ops) + "\n"
    sections = [section(url, op, [a["name"] for a in listed if a.get("alias_of") == op["name"]]) for op in ops]
    return "\n".join([INTRODUCTION, contents, *sections])


if __name__ == "__main__":
    sys.stdout.write(reference(sys.argv[1]))
