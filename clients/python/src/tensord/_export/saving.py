"""Puts a pipeline's files in place, so that a server that reloads meanwhile finds the old ones or the new."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path


def _write_whole(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _exported_constants(path: Path) -> set[str]:
    """The files that an earlier export wrote for this pipeline."""
    try:
        constants = json.loads(path.read_bytes())["constants"].values()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return set()
    names = {str(constant.get("file")) for constant in constants if isinstance(constant, dict)}
    return {name for name in names if re.fullmatch(rf"{re.escape(path.stem)}\.\w+\.[0-9a-f]{{8}}\.(txt|npy)", name)}


def _is_named_in_folder(folder: Path, name: str) -> bool:
    """A copy of the old file, kept under another name, still needs its constants."""
    return any(name.encode() in other.read_bytes() for other in folder.glob("*.json") if other.is_file())


def save(path: Path, files: Mapping[str, bytes]) -> None:
    """`files` has the pipeline's own, which goes last."""
    path.parent.mkdir(parents=True, exist_ok=True)
    earlier = _exported_constants(path)
    for name in sorted(files, key=lambda name: name == path.name):
        _write_whole(path.with_name(name), files[name])
    for name in earlier - files.keys():
        if not _is_named_in_folder(path.parent, name):
            path.with_name(name).unlink(missing_ok=True)
