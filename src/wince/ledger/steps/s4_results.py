"""What became of tool results."""

STATEMENTS = (
    """CREATE TABLE results (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, session TEXT NOT NULL, project TEXT NOT NULL,
        agent TEXT NOT NULL, era INTEGER NOT NULL, turn INTEGER NOT NULL, step INTEGER NOT NULL,
        call_id TEXT NOT NULL, tool TEXT NOT NULL, kind TEXT NOT NULL, source TEXT NOT NULL,
        ended INTEGER NOT NULL, failed INTEGER NOT NULL, watched INTEGER NOT NULL,
        tokens INTEGER NOT NULL, shown INTEGER NOT NULL, spoken INTEGER NOT NULL, names INTEGER NOT NULL,
        archive TEXT NOT NULL, digest TEXT NOT NULL, repeat TEXT NOT NULL, response TEXT NOT NULL,
        signature TEXT NOT NULL, stamp TEXT NOT NULL, content TEXT NOT NULL,
        first_used INTEGER, last_used INTEGER, uses TEXT NOT NULL)""",
    "CREATE INDEX results_by_step ON results (session, agent, step)",
    "CREATE INDEX results_by_time ON results (time)",
    "CREATE INDEX results_overridden ON results (session, signature) WHERE response = 'overridden'",
)
