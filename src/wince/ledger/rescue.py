"""Keeps the user's rules in force when the ledger is locked, unwritable or damaged."""

import contextlib
import fcntl
import os
import secrets
import sqlite3
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from wince.ledger.store import FILE_NAME, Ledger, Mark

_DAMAGED = f"{FILE_NAME}.damaged-"
_SESSIONS_SALVAGED = 64
_Selection = tuple[str, str, tuple[Any, ...]]
"""A table, a condition of our own and its values."""
_Row = tuple[str, tuple[Any, ...]]
_OF_PROJECTS: list[_Selection] = [("directives", "session IS NULL", ()), ("marks", "scope >= '/' AND scope < '0'", ())]
_KEEPING_IDS, _RENUMBERED = ("sessions", "directives", "marks", "results"), ("verdicts", "routes")


def is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "Could not decode to UTF-8" in str(error)


def is_busy(error: Exception | None) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def identity(home: Path) -> int | None:
    """Changes when the file is moved, deleted or replaced."""
    try:
        return (home / FILE_NAME).stat().st_ino
    except OSError:
        return None


def set_aside_in(home: Path) -> list[Path]:
    return sorted(file for file in home.glob(f"{_DAMAGED}*") if not file.name.endswith(("-wal", "-shm")))


def replace_damaged(home: Path, damaged: int | None) -> Path | None:
    """Starts a new ledger with the rules that can still be read. Returns the old one, unless another was first."""
    aside = home / f"{_DAMAGED}{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    folder = os.open(home, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if identity(home) != damaged:
            return None
        for suffix in ("-wal", "-shm", ""):  # SQLite would delete a log that it found beside a new file
            with contextlib.suppress(FileNotFoundError):
                (home / f"{FILE_NAME}{suffix}").rename(f"{aside}{suffix}")
    finally:
        os.close(folder)
    latest = list(_readable(aside, [("sessions", "1 ORDER BY active DESC LIMIT ?", (_SESSIONS_SALVAGED,))]))
    wanted = [*_OF_PROJECTS, ("marks", "kind = ?", (Mark.RESTRICTS,))]
    wanted += [selection for _, (session, *_) in latest for selection in _of_session(session)]
    with contextlib.suppress(sqlite3.Error, OSError), contextlib.closing(Ledger.open(home)) as new:
        _insert(new, [*latest, *_readable(aside, wanted)], "IGNORE")
    return aside


def make_sound(home: Path) -> Path | None:
    """Reads all of the ledger. Returns where it has been put, if it was damaged."""
    found = identity(home)
    try:
        with contextlib.closing(Ledger.open(home)) as ledger:
            return None if is_sound(ledger) else replace_damaged(home, found)
    except sqlite3.Error as error:
        if not is_damage(error):
            raise
    return replace_damaged(home, found)


def is_sound(ledger: Ledger) -> bool:
    return ledger.rows("PRAGMA quick_check(1)") == [("ok",)]


class Spare(Ledger):
    """Stands in for the file, in memory. It borrows what can be read there, and hands back what it has gained."""

    def __init__(self, home: Path) -> None:
        super().__init__()
        self._file = home / FILE_NAME
        self._borrowed: set[_Row] = set()
        self._sessions: set[str] = set()
        # Other rows refer to these ids, so they must not meet the file's own, now or once they are handed back.
        for table in ("directives", "results"):
            self.write("INSERT INTO sqlite_sequence VALUES (?, ?)", table, time.time_ns() // 1000)
        self._borrow(_OF_PROJECTS)

    def admit(self, session: str) -> None:
        if session not in self._sessions:
            self._sessions.add(session)
            self._borrow([*_of_session(session), ("results", "session = ? ORDER BY id DESC LIMIT 50", (session,))])

    def marked(self, scope: str, kind: Mark, name: str) -> str | None:
        """The model's readings of passages are too many to borrow in advance."""
        if kind is Mark.RESTRICTS and super().marked(scope, kind, name) is None:
            self._borrow([("marks", "scope = ? AND kind = ? AND name = ?", (scope, kind, name))])
        return super().marked(scope, kind, name)

    def hand_back(self, ledger: Ledger) -> None:
        """All or nothing."""
        rows = [(table, row) for table in _KEEPING_IDS for row in self.rows(f"SELECT * FROM {table}")]
        rows += [(table, (None, *row[1:])) for table in _RENUMBERED for row in self.rows(f"SELECT * FROM {table}")]
        spent = [row[:3] for table, row in self._borrowed.difference(rows) if table == "marks"]
        _insert(ledger, [row for row in rows if row not in self._borrowed], "REPLACE", spent)

    def _borrow(self, wanted: list[_Selection]) -> None:
        rows = list(_readable(self._file, wanted))
        with contextlib.suppress(sqlite3.Error):  # a newer ledger may have other columns
            _insert(self, rows, "IGNORE")
            self._borrowed.update(rows)


def _of_session(session: str) -> list[_Selection]:
    return [("directives", "session = ?", (session,)), ("marks", "scope = ?", (session,))]


def _readable(file: Path, wanted: list[_Selection]) -> Iterator[_Row]:
    """Never writes to the file. Where its log cannot be opened, as on a read-only disk, it is read without."""
    for manner in ("mode=ro", "immutable=1"):
        with (
            contextlib.suppress(sqlite3.Error),
            contextlib.closing(sqlite3.connect(f"{file.absolute().as_uri()}?{manner}", timeout=0, uri=True)) as source,
        ):
            source.execute("SELECT 1 FROM sqlite_master")
            for table, condition, values in wanted:
                with contextlib.suppress(sqlite3.Error):
                    for row in source.execute(f"SELECT * FROM {table} WHERE {condition}", values):
                        yield table, row
            return


def _insert(ledger: Ledger, rows: list[_Row], on_conflict: str, spent_marks: Sequence[tuple[Any, ...]] = ()) -> None:
    with ledger.transaction() as database:
        database.execute("BEGIN IMMEDIATE")
        database.executemany("DELETE FROM marks WHERE scope = ? AND kind = ? AND name = ?", spent_marks)
        for table, row in rows:
            database.execute(f"INSERT OR {on_conflict} INTO {table} VALUES ({', '.join('?' * len(row))})", row)
