"""Sessions, directives, verdicts and marks."""

STATEMENTS = (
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
)
