"""A file that appears whole, or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tensord._backfill.source import BackfillError

OPEN_FILES = "/proc/self/fd"


class PendingFile:
    """Has no name until it is published, where the system allows, so that even SIGKILL leaves nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._target = path.resolve()
        self._hidden = self._target.with_name(f".tensord-{secrets.token_hex(8)}.tmp")
        if path.exists() and not path.is_file():
            raise BackfillError(f"cannot write {path}: it is a folder or a device, not a file")
        with self.writing():
            try:
                os.stat(OPEN_FILES)  # the only way to name such a file later, and a chroot may lack it
                descriptor = os.open(self._target.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
            except OSError:
                descriptor = os.open(self._hidden, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666)
        self.file = os.fdopen(descriptor, "wb")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Puts the path into an error such as that of a full disk."""
        try:
            yield
        except OSError as error:
            raise BackfillError(f"cannot write {self.path}: {error.strerror or error}") from error

    def sync(self) -> None:
        with self.writing():
            self.file.flush()
            os.fsync(self.file.fileno())

    def publish(self) -> None:
        """Comes after `sync`. A link cannot replace a file, so it takes a rename too."""
        with self.writing():
            folder = os.open(self._target.parent, os.O_RDONLY)
            try:
                if not self._hidden.exists():
                    os.link(f"{OPEN_FILES}/{self.file.fileno()}", self._hidden.name, dst_dir_fd=folder)
                if self._target.exists():
                    shutil.copymode(self._target, self._hidden)
                self._hidden.replace(self._target)
                os.fsync(folder)
            finally:
                os.close(folder)

    def close(self) -> None:
        with suppress(OSError):  # what is still unwritten is not wanted
            self.file.close()
        self._hidden.unlink(missing_ok=True)
