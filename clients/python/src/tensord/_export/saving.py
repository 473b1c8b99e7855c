"""Puts a pipeline's files in place, so that a server that reloads meanwhile finds the old ones or the new."""

import contextlib
import json
import os
import re
import secrets
import stat
from collections.abc import Mapping
from pathlib import Path


def _status_of(path: Path) -> os.stat_result | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _write_like(draft: Path, content: bytes, model: os.stat_result | None) -> None:
    """The file is its owner's alone until it has the model's group and mode. With no model, the umask decides."""
    mode = 0o666 if model is None else 0o600
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
    if model is None:
        return
    for owner, group in (-1, model.st_gid), (model.st_uid, -1):
        with contextlib.suppress(PermissionError):  # only a member may give the group, and only root the owner
            os.chown(draft, owner, group)
    draft.chmod(stat.S_IMODE(model.st_mode))


def _replace_all(path: Path, files: Mapping[str, bytes]) -> None:
    """Nothing is put in place until all is written, and the pipeline's own file goes last."""
    targets = [path.with_name(name) for name in sorted(files, key=lambda name: name == path.name)]
    drafts = {target: path.with_name(f".{secrets.token_hex(16)}.part") for target in targets}
    added: list[Path] = []
    try:
        for target, draft in drafts.items():
            _write_like(draft, files[target.name], _status_of(target) or _status_of(path))
        for target, draft in drafts.items():
            is_new = not os.path.lexists(target)
            draft.replace(target)
            if is_new and target != path:
                added.append(target)
    except BaseException:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
        _remove_unless_named(path.parent, {target.name for target in added})
        raise


def _exported_constants(path: Path) -> set[str]:
    """The files that an earlier export wrote for this pipeline."""
    try:
        constants = json.loads(path.read_bytes())["constants"].values()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return set()
    names = {str(constant.get("file")) for constant in constants if isinstance(constant, dict)}
    return {
        name
        for name in names
        if re.fullmatch(rf"{re.escape(path.stem)}\.\w+\.[0-9a-f]{{8}}\.(txt|npy|safetensors)", name)
    }


def _remove_unless_named(folder: Path, names: set[str]) -> None:
    """A copy of the old file, kept under another name, still needs its constants."""
    for name in names:
        if not any(name.encode() in other.read_bytes() for other in folder.glob("*.json") if other.is_file()):
            (folder / name).unlink(missing_ok=True)


def save(path: Path, files: Mapping[str, bytes]) -> None:
    """`files` has the pipeline's own. A file keeps its mode, and a new one takes that of the pipeline's."""
    new_folders = [folder for folder in path.parents if not folder.exists()]
    earlier = _exported_constants(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _replace_all(path, files)
    except BaseException:
        for folder in new_folders:
            with contextlib.suppress(OSError):  # another export has written there
                folder.rmdir()
        raise
    _remove_unless_named(path.parent, earlier - files.keys())
