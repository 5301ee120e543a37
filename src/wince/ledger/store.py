"""Reads and writes the ledger."""

import contextlib
import json
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from wince.events import CallProposed, Verdict
from wince.ledger.migrations import migrate, refuse_newer, version_of
from wince.redact import redact
from wince.redact.fragments import without_fragments
from wince.storage import private_folder, well_formed

FILE_NAME = "ledger.db"
_BUSY_SECONDS = 0.3
_SHORT = 500
"""In characters. The same keys, paths and sentences are stored with every call."""


@dataclass(frozen=True)
class Directive:
    """A passage of the user's. Standing ones, from memory files and `wince rules add`, have turn 0."""

    text: str
    source: str
    turn: int = 0
    context: str = ""
    """What the agent had just proposed or asked."""
    time: float = 0.0
    id: int = 0
    is_private: bool = False
    """From a file outside the project that the project points to. No hosted model is sent it."""


class Mark(StrEnum):
    """Small facts, kept for a session or for a project."""

    MADE = "made"
    EDITED = "edited"
    APPROVED = "approved"
    HELD = "held"
    DONE = "done"
    STATE = "state"
    TOLD = "told"
    ALLOWED = "allowed"
    DROPPED = "dropped"
    AGENTS_LINE = "agents-line"
    MEMORY = "memory"
    RESTRICTS = "restricts"
    SCOPE = "scope"
    SCREENED = "screened"
    ANSWERED = "answered"


Consequence = tuple[str, Mark, str, str]
"""A mark to set once a call has run: scope, kind, name and value."""


def storable(text: str) -> str:
    return _storable_again(text) if len(text) <= _SHORT else _storable(text)


def _storable(text: str) -> str:
    return redact(well_formed(text))


_storable_again = lru_cache(2_048)(_storable)


def storable_piece(text: str) -> str:
    """For text that is only shown, and may have been cut out of a longer one."""
    return without_fragments(storable(text))


def storable_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: storable_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable_json(item) for item in value]
    return storable_piece(value) if isinstance(value, str) else value


class Ledger:
    def __init__(self, file: Path | str = ":memory:") -> None:
        self._lock, self._is_closed = threading.Lock(), False
        self._database = sqlite3.connect(file, timeout=_BUSY_SECONDS, check_same_thread=False)
        try:
            self.check_version()
            # Two that make the file at once can collide here, with no waiting. One succeeding is enough.
            with contextlib.suppress(sqlite3.OperationalError):
                self._database.execute("PRAGMA journal_mode = WAL")
            self._database.execute("PRAGMA synchronous = NORMAL")
            migrate(self._database)
        except BaseException:
            self._database.close()
            raise

    @classmethod
    def open(cls, home: Path) -> Self:
        file = private_folder(home) / FILE_NAME
        if not file.exists():
            file.touch(0o600)
        return cls(file)

    def close(self) -> None:
        self._is_closed = True  # writers that are queueing for a locked file give up at once
        with self._lock:
            self._database.close()

    def check_version(self) -> None:
        with self._lock:
            refuse_newer(self._database)

    @property
    def version(self) -> int:
        return version_of(self._database)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._database:
            if self._is_closed:
                raise sqlite3.ProgrammingError("the ledger is closed")
            yield self._database

    def write(self, statement: str, *values: Any) -> int:
        """Returns the id of the row, if one was inserted."""
        with self.transaction() as database:
            return database.execute(statement, values).lastrowid or 0

    def rows(self, query: str, *values: Any) -> list[Any]:
        with self._lock:
            return self._database.execute(query, values).fetchall()

    def touch_session(self, session: str, project: Path) -> None:
        self.write("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)", session, str(project), time.time())

    def latest_session(self, project: Path) -> tuple[str, float] | None:
        rows = self.rows("SELECT id, active FROM sessions WHERE project = ? ORDER BY active DESC LIMIT 1", str(project))
        return rows[0] if rows else None

    def add_directives(self, project: Path, session: str | None, directives: Iterable[Directive]) -> None:
        rows = [
            (
                str(project),
                session,
                one.turn,
                one.source,
                storable(one.text),
                storable(one.context),
                one.time or time.time(),
            )
            for one in directives
        ]
        with self.transaction() as database:
            database.executemany("INSERT INTO directives VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows)

    def directives(self, session: str, after: int = 0) -> list[Directive]:
        query = "SELECT text, source, turn, context, time, id FROM directives WHERE session = ? AND id > ?"
        return sorted((Directive(*row) for row in self.rows(query, session, after)), key=lambda one: one.id)

    def standing_rules(self, project: Path) -> list[Directive]:
        query = "SELECT text, source, turn, context, time, id FROM directives WHERE session IS NULL AND project = ?"
        return [Directive(*row) for row in self.rows(query, str(project))]

    def marks(self, scope: str, kind: Mark) -> dict[str, str]:
        return dict(self.rows("SELECT name, value FROM marks WHERE scope = ? AND kind = ?", scope, kind))

    def marked(self, scope: str, kind: Mark, name: str) -> str | None:
        rows = self.rows(
            "SELECT value FROM marks WHERE scope = ? AND kind = ? AND name = ?", scope, kind, storable(name)
        )
        return rows[0][0] if rows else None

    def mark(self, scope: str, kind: Mark, name: str, value: str = "") -> None:
        self.write("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?)", scope, kind, storable(name), storable(value))

    def unmark(self, scope: str, kind: Mark, name: str) -> None:
        self.write("DELETE FROM marks WHERE scope = ? AND kind = ? AND name = ?", scope, kind, name)

    def try_writing(self) -> None:
        self.mark("", Mark.STATE, "written at", str(time.time()))

    def record(
        self,
        call: CallProposed,
        turn: int,
        summary: str,
        verdict: Verdict,
        milliseconds: float,
        then: list[Consequence],
    ) -> None:
        """The daemon and the relay's child may both judge a call. It gets one row: the later, unless it has run."""
        summary, now, session = storable_piece(summary), time.time(), call.origin.session
        row = (
            *(now, session, str(call.origin.project), call.call_id, turn, call.tool),
            *(summary, verdict.decision, storable_piece(verdict.reason), json.dumps(storable_json(verdict.evidence))),
            *(round(milliseconds, 1), json.dumps([(*one[:2], *map(storable, one[2:])) for one in then])),
        )
        same, key = "FROM verdicts WHERE session = ? AND call_id = ? AND summary = ?", (session, call.call_id, summary)
        with self.transaction() as database:
            if call.call_id:
                database.execute(f"DELETE {same} AND outcome IS NULL", key)
                if database.execute(f"SELECT 1 {same} AND +time > ?", (*key, now - milliseconds / 1000)).fetchone():
                    return
            database.execute("INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)", row)

    def was_recorded(self, session: str, call_id: str, since: float) -> bool:
        query = "SELECT 1 FROM verdicts WHERE session = ? AND call_id = ? AND +time > ?"
        return bool(self.rows(query, session, call_id, since))

    def unsettled_call(self, session: str, call_id: str) -> str | None:
        query = "SELECT summary FROM verdicts WHERE session = ? AND call_id = ? AND outcome IS NULL"
        return next((row[0] for row in self.rows(query, session, call_id)), None)

    def settle(self, session: str, call_id: str, outcome: str) -> list[Consequence]:
        """Notes what became of a call, once, and returns what follows from its having run."""
        query = "SELECT id, consequences FROM verdicts WHERE session = ? AND call_id = ? AND outcome IS NULL"
        for row_id, consequences in self.rows(query, session, call_id)[-1:]:
            self.write("UPDATE verdicts SET outcome = ? WHERE id = ?", outcome, row_id)
            return [(scope, Mark(kind), name, value) for scope, kind, name, value in json.loads(consequences)]
        return []
