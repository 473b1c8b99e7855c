"""Which files an input is made of, and which paths must therefore not be written."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from tensord._backfill.source import BackfillError

# Tables whose folders also hold files of rows that are removed, or not committed, by what marks each.
LOGGED_TABLES = {
    "_delta_log": "Delta",
    ".hoodie": "Hudi",
    "metadata/*.metadata.json*": "Iceberg",
    "_spark_metadata": "Spark Streaming",
}


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split("([0-9]+)", path.name)
    return [int(piece) if position % 2 else piece for position, piece in enumerate(pieces)], path.name


def _entries(path: Path) -> Iterator[Path]:
    """The path, then the folders and files below it, without _SUCCESS, checksums and the like."""
    yield path
    for entry in sorted(path.iterdir(), key=_natural_order) if path.is_dir() else []:
        if not entry.name.startswith(".") and ("=" in entry.name or not entry.name.startswith("_")):
            yield from _entries(entry)


def _refuse_logged_table(folder: Path) -> None:
    for mark, kind in LOGGED_TABLES.items():
        if any(folder.glob(mark)):
            raise BackfillError(
                f"{folder} is a table of {kind}'s, and only its log says which rows of its files count; "
                "read it with Spark, and use tensord.spark.transform"
            )


def data_files(path: Path) -> list[Path]:
    """In natural order: part.2 comes before part.10."""
    entries = {entry: entry.is_dir() for entry in _entries(path)}
    folders = [entry for entry, is_folder in entries.items() if is_folder]
    forms = [form for folder in folders for form in (Path(os.path.abspath(folder)), folder.resolve())]
    for folder in dict.fromkeys(above for form in forms for above in (form, *form.parents)):
        _refuse_logged_table(folder)
    return [entry for entry, is_folder in entries.items() if not is_folder]


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for each name of a file or a folder."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def check_apart(source: Path, targets: list[Path]) -> None:
    read = set(map(_identity, _entries(source))) - {None}
    for target in targets:
        holder, written = target.parent.resolve(), target.resolve()
        if not read.isdisjoint(map(_identity, [written, *written.parents, holder, *holder.parents])):
            raise BackfillError(f"cannot write {target}: it would be all or part of the input")
