"""Finds a pipeline's inputs among a caller's columns: a frame's go by `from`, and a dict's by the inputs' names."""

from collections.abc import Mapping
from typing import Any

from tensord._values.arrays import is_from, is_table, plain_nulls
from tensord._values.frames import named_columns, pandas_cells


def pointer_to(label: str) -> str:
    """The `from` of a record's own field."""
    return "/" + label.replace("~", "~0").replace("/", "~1")


def pointer_keys(port: Mapping[str, Any]) -> tuple[str, ...]:
    """Where an input lies in a record."""
    if "from" not in port:
        return (port["name"],)
    return tuple(key.replace("~1", "/").replace("~0", "~") for key in port["from"].split("/")[1:])


def _path(port: Mapping[str, Any], in_frame: bool) -> tuple[str, ...]:
    keys = pointer_keys(port) if in_frame else (port["name"],)
    return keys[:-1] if keys[-1] == "*" else keys  # the column's own lists


def _records(nested: Mapping[tuple[str, ...], Any]) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = [{} for _ in next(iter(nested.values()), [])]
    for (*parents, key), column in nested.items():
        cells = pandas_cells(column) if is_from(column, "pandas", "Series") else column
        for record, cell in zip(records, cells, strict=True):
            for parent in parents:
                record = record.setdefault(parent, {})
            record[key] = cell.to_list() if is_from(cell, "polars", "Series") else plain_nulls(cell)
    return records


def find_inputs(inputs: Any, about: Mapping[str, Any]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The columns by input name, and as records those that have inputs inside their cells.

    A column that no input reads is empty, for the server to ignore or to name.
    """
    in_frame = is_table(inputs)
    paths = {port["name"]: _path(port, in_frame) for port in about["inputs"]}
    readers: dict[str, list[str]] = {}
    for name, path in paths.items():
        readers.setdefault(".".join(path), []).append(name)

    columns: dict[str, Any] = {}
    others: dict[str, Any] = {}
    for label, column in named_columns(inputs):
        key = str(label)
        if column is None:
            continue
        if key not in readers:
            others[key] = column
        elif readers[key][0] in columns:
            raise ValueError(f"there are two columns named {key}")
        else:
            columns |= dict.fromkeys(readers[key], column)

    unfound = [path for name, path in paths.items() if name not in columns]
    parents = {".".join(path[:depth]): path[:depth] for path in unfound for depth in range(1, len(path))}
    for key in others:
        if key in parents:
            continue
        if key not in paths:
            columns[key] = []
        elif about["extra_fields"] != "ignore":
            raise ValueError(f"no input reads the column {key}: input {key} is read from {'.'.join(paths[key])}")
    return columns, _records({parents[key]: column for key, column in others.items() if key in parents})
