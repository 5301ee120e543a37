"""Whether files have changed behind the agent's back: people and other programs edit them too."""

import os
from collections.abc import Iterable

from wince.guard.session import fingerprint

_MOST_ENTRIES = 2_000
"""About 10 ms. Folders are only walked for a call that is otherwise a repeat."""
_NOT_WALKED = frozenset(("node_modules", ".venv", "venv", "__pycache__", "target"))
_GIT_STATE = ("HEAD", "logs/HEAD", "FETCH_HEAD")


def _version(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ctime_ns, status.st_size, status.st_ino


def stamp(places: Iterable[str]) -> str:
    return fingerprint(*map(_version, places))


def changed_under(places: Iterable[str], since: float) -> bool | None:
    """For the folders among the places. None if they hold too much to tell."""
    waiting, seen = list(filter(os.path.isdir, places)), 0
    try:
        while waiting:
            with os.scandir(waiting.pop(0)) as entries:
                for entry in entries:
                    if (seen := seen + 1) > _MOST_ENTRIES:
                        return None
                    if entry.name == ".git":  # `git status` itself writes the index
                        versions = filter(None, (_version(f"{entry.path}/{name}") for name in _GIT_STATE))
                        if any(version[0] / 1e9 > since for version in versions):
                            return True
                    elif entry.stat(follow_symlinks=False).st_ctime > since:
                        return True
                    elif entry.is_dir(follow_symlinks=False) and entry.name not in _NOT_WALKED:
                        waiting.append(entry.path)
    except OSError:
        return None
    return False
