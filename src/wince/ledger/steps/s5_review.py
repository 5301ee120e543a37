"""Indexes for the views, so that none of them reads the evidence of every verdict."""

DOUBTED = """(evidence GLOB '*"forbids": 0.[2-9]*' OR evidence GLOB '*"forbids": 1*'
    OR evidence GLOB '*"forbidden": 0.[2-9]*')"""
"""A model gave a chance of 0.2 or more that the user had forbidden it."""
WAIVED = """instr(evidence, '"standing": "approved"')"""
NOTABLE = f"(decision != 'pass' OR {DOUBTED} OR {WAIVED})"
"""SQLite uses a partial index only for a query that repeats its condition."""

STATEMENTS = (
    "CREATE INDEX verdicts_by_time ON verdicts (time, project, session, decision, milliseconds)",
    f"CREATE INDEX verdicts_of_note ON verdicts (time, project, decision) WHERE {NOTABLE}",
)
