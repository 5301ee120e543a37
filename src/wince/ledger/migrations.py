"""Brings a ledger up to the current schema."""

import sqlite3

from wince.ledger.steps import s1_guard, s2_judgments, s3_routes, s4_results, s5_review
from wince.storage import WinceError

STEPS: tuple[tuple[str, ...], ...] = tuple(
    step.STATEMENTS for step in (s1_guard, s2_judgments, s3_routes, s4_results, s5_review)
)


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def refuse_newer(database: sqlite3.Connection) -> None:
    if (version := version_of(database)) > len(STEPS):
        raise WinceError(f"the ledger has schema {version}, from a newer Wince; upgrade Wince to open it")


def migrate(database: sqlite3.Connection) -> None:
    if version_of(database) == len(STEPS):
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        version = version_of(database)  # another process may have got the lock first
        refuse_newer(database)
        for step in STEPS[version:]:
            for statement in step:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {len(STEPS)}")
