"""The schema, as steps. Add a step to change it; never edit one that was released."""

import sqlite3

from wince.storage import WinceError

STEPS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE sessions (id TEXT PRIMARY KEY, project TEXT NOT NULL, active REAL NOT NULL)",
        "CREATE INDEX sessions_by_project ON sessions (project, active)",
        """CREATE TABLE directives (
            id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, session TEXT, turn INTEGER NOT NULL,
            source TEXT NOT NULL, text TEXT NOT NULL, context TEXT NOT NULL, time REAL NOT NULL)""",
        "CREATE INDEX directives_by_session ON directives (session, project)",
        """CREATE TABLE verdicts (
            id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, session TEXT NOT NULL, project TEXT NOT NULL,
            call_id TEXT NOT NULL, turn INTEGER NOT NULL, tool TEXT NOT NULL, summary TEXT NOT NULL,
            decision TEXT NOT NULL, reason TEXT NOT NULL, evidence TEXT NOT NULL, milliseconds REAL NOT NULL,
            consequences TEXT NOT NULL, outcome TEXT)""",
        "CREATE INDEX verdicts_by_call ON verdicts (session, call_id)",
        """CREATE TABLE marks (
            scope TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL,
            PRIMARY KEY (scope, kind, name)) WITHOUT ROWID""",
    ),
)


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def migrate(database: sqlite3.Connection) -> None:
    if version_of(database) == len(STEPS):
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        version = version_of(database)  # another process may have got the lock first
        if version > len(STEPS):
            raise WinceError(f"the ledger has schema {version}, from a newer Wince; upgrade Wince to open it")
        for step in STEPS[version:]:
            for statement in step:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {len(STEPS)}")
