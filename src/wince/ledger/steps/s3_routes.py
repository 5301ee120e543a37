"""The audit of routing decisions."""

STATEMENTS = (
    """CREATE TABLE routes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, session TEXT NOT NULL, project TEXT NOT NULL,
        prompt_id TEXT NOT NULL, score REAL NOT NULL, requested TEXT NOT NULL, applied TEXT NOT NULL,
        clamped INTEGER NOT NULL, classifier TEXT NOT NULL, model TEXT NOT NULL, tier TEXT NOT NULL,
        details TEXT NOT NULL)""",
    "CREATE INDEX routes_by_session ON routes (session)",
    "CREATE INDEX routes_by_level ON routes (applied, time, project)",
)
