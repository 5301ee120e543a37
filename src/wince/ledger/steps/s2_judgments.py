"""Judgments, their outcomes, and refusals. Triggers keep them from being rewritten."""

_NEVER = "BEGIN SELECT RAISE(ABORT, 'judgments, outcomes and refusals are append-only'); END"

STATEMENTS: tuple[str, ...] = (
    "CREATE TABLE questions (key TEXT PRIMARY KEY, content TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE judgments (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, time REAL NOT NULL, model TEXT NOT NULL,
        provenance TEXT NOT NULL, question TEXT NOT NULL, state TEXT NOT NULL, raw TEXT NOT NULL,
        probabilities TEXT NOT NULL, abstained INTEGER NOT NULL, calibration TEXT, covered TEXT,
        session TEXT, call_id TEXT, if_approved TEXT)""",
    "CREATE INDEX judgments_by_model ON judgments (model)",
    "CREATE INDEX judgments_by_provenance ON judgments (provenance)",
    "CREATE INDEX judgments_by_call ON judgments (session, call_id) WHERE if_approved IS NOT NULL",
    # An outcome repeats its judgment's model and question, so that a curve never reads the unresolved.
    """CREATE TABLE outcomes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, judgment INTEGER NOT NULL, model TEXT NOT NULL,
        question TEXT NOT NULL, outcome TEXT NOT NULL, source TEXT NOT NULL CHECK (source IN ('person', 'agent')))""",
    "CREATE INDEX outcomes_by_judgment ON outcomes (judgment, source)",
    "CREATE INDEX outcomes_by_curve ON outcomes (source, question, model, judgment)",
    """CREATE TABLE refusals (
        number INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, provenance TEXT NOT NULL, reason TEXT NOT NULL,
        session TEXT, call_id TEXT)""",
    """CREATE TABLE open_asks (
        session TEXT NOT NULL, call_id TEXT NOT NULL, time REAL NOT NULL,
        PRIMARY KEY (session, call_id)) WITHOUT ROWID""",
    *(
        f"CREATE TRIGGER {table}_are_not_rewritten BEFORE UPDATE ON {table} {_NEVER}"
        for table in ("questions", "judgments", "outcomes", "refusals")
    ),
    f"CREATE TRIGGER outcomes_are_kept BEFORE DELETE ON outcomes {_NEVER}",
    f"""CREATE TRIGGER resolved_judgments_are_kept BEFORE DELETE ON judgments
        WHEN EXISTS (SELECT 1 FROM outcomes WHERE judgment = OLD.number) {_NEVER}""",
)
