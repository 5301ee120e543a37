"""Whole results, redacted, for `wince show`."""

import hashlib
import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wince.redact import redact
from wince.storage import WinceError, private_folder, write_atomically

ID_LENGTH = 12
_ID = re.compile(rf"[0-9a-f]{{1,{ID_LENGTH}}}")
_OWN_FILE = re.compile(rf"\.?[0-9a-f]{{{ID_LENGTH}}}\.txt(\.\d+)?")  # also the drafts of a writer that was killed
_WRITING = threading.Lock()  # threads share a process id, and so a draft's name


class Removed(NamedTuple):
    files: int
    size: int
    """In bytes."""


class Archive:
    def __init__(self, home: Path | None) -> None:
        """With no folder, nothing is written."""
        self._folder = home / "archive" if home else None

    def keep(self, text: str) -> str:
        """Returns the id, which depends only on the text. Raises OSError if it cannot be written."""
        content = redact(text).encode("utf-8", "replace")
        name = hashlib.sha256(content).hexdigest()[:ID_LENGTH]
        if self._folder:
            with _WRITING:
                write_atomically(private_folder(self._folder) / f"{name}.txt", content, 0o600)
        return name

    def read(self, prefix: str) -> str:
        wanted = prefix.strip().lower()
        if not _ID.fullmatch(wanted):
            raise WinceError(f"{prefix!r} is not an id. Copy the one after `wince show` in the trimmed output")
        found = [file for file in self._files() if file.name.startswith(wanted)]
        if not found:
            raise WinceError(
                f"no archived output has the id {wanted}. If `wince clean` has removed it, run its command again"
            )
        if len(found) > 1:
            raise WinceError(f"{len(found)} ids start with {wanted}, such as {found[0].stem}. Give more of the id")
        return found[0].read_bytes().decode("utf-8", "replace")

    def remove_older(self, than: float, dry_run: bool = False) -> Removed:
        """Removes what was last kept before a time, in seconds since the epoch. A dry run only counts."""
        sizes = []
        for file in self._files():
            with suppress(FileNotFoundError):
                if (status := file.lstat()).st_mtime < than:
                    if not dry_run:
                        file.unlink()
                    sizes.append(status.st_size)
        return Removed(len(sizes), sum(sizes))

    def _files(self) -> list[Path]:
        if not self._folder or not self._folder.is_dir():
            return []
        return [file for file in self._folder.iterdir() if _OWN_FILE.fullmatch(file.name)]
