"""The ledger for a process that asks questions, as opposed to a hook: it is shared by threads, and it can wait."""

import os
import sqlite3
import threading
from pathlib import Path

from wince.ledger.store import FILE_NAME, Ledger
from wince.storage import WinceError

_TRIES, _PATIENCE_MS = 5, 2000
_lock = threading.Lock()
_open: dict[tuple[int, Path], tuple[int, Ledger]] = {}


class LedgerError(WinceError):
    def __init__(self, cause: Exception) -> None:
        super().__init__(f"the ledger failed ({cause}). Run `wince doctor`")
        self.cause = cause


def shared_ledger(home: Path) -> Ledger:
    file, key = home / FILE_NAME, (os.getpid(), home)
    with _lock:
        try:
            if key in _open and not (file.exists() and file.stat().st_ino == _open[key][0]):
                del _open[key]  # it was deleted or replaced
            if key not in _open:
                ledger = _patiently(home)
                ledger.rows(f"PRAGMA busy_timeout = {_PATIENCE_MS}")
                _open[key] = file.stat().st_ino, ledger
        except (sqlite3.Error, OSError, WinceError) as error:
            raise LedgerError(error) from None
        return _open[key][1]


def _patiently(home: Path) -> Ledger:
    """Several processes may be making the file at once."""
    for _ in range(_TRIES - 1):
        try:
            return Ledger.open(home)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
    return Ledger.open(home)
