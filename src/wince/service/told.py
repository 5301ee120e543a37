"""Remembers which faults the user has heard of, without the ledger. Empty files can be made even on a full disk."""

import contextlib
import time
from pathlib import Path

from wince.guard.session import fingerprint
from wince.service.relay import run_folder, spare_run_folder
from wince.service.tenure import own_folder

_KEPT_SECONDS = 7 * 86_400


class Told:
    def __init__(self, home: Path) -> None:
        self._home = str(home)
        self._known: set[str] = set()

    def is_news(self, session: str, topic: str, is_call: bool) -> bool:
        """Where nothing at all can be written, prompts carry the news, since calls come far more often."""
        if (name := f"told-{fingerprint(session, topic)}") in self._known:
            return False
        for place in (run_folder, spare_run_folder):
            with contextlib.suppress(OSError):
                folder = own_folder(place(self._home))
                is_new = _made(folder / name)
                self._known.add(name)
                _forget_old(folder)
                return is_new
        if not is_call:
            self._known.add(name)
        return not is_call


def _made(file: Path) -> bool:
    try:
        file.touch(0o600, exist_ok=False)
    except FileExistsError:
        return False
    return True


def _forget_old(folder: Path) -> None:
    for file in folder.glob("told-*"):
        with contextlib.suppress(OSError):
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                file.unlink()
