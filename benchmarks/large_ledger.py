"""Grows a ledger by copying its real rows into other sessions, and finds the queries that would feel that."""

import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

_SHARES = {"verdicts": 0.3, "results": 0.3, "marks": 0.2, "directives": 0.1, "judgments": 0.1}
_SESSIONS, _DAYS = 2_000, 29
_SESSION = f"'old-' || (n * {_SESSIONS} / ?1)"
_CHANGED = {
    "id": "NULL",
    "number": "NULL",
    "judgments.id": "printf('%016x', n)",
    "session": _SESSION,
    "scope": _SESSION,
    "name": "name || n",
    "call_id": "'toolu_' || n",
    "step": "n",
    "results.source": "source || (n % 20000)",
    "milliseconds": "n % 2000 / 10.0",
    "time": f"time - {_DAYS * 86_400}.0 * (?1 - n) / ?1",
}


def grow(data: Path, rows: int) -> None:
    """They all lie within the 30 days that the views cover, and in the same projects."""
    with closing(sqlite3.connect(data / "ledger.db")) as ledger:
        for table, share in _SHARES.items():
            names = [name for _, name, *_ in ledger.execute(f"PRAGMA table_info({table})")]
            columns = ", ".join(_CHANGED.get(f"{table}.{name}", _CHANGED.get(name, name)) for name in names)
            ledger.execute(f"CREATE TEMP TABLE real_{table} AS SELECT * FROM {table}")
            with ledger:
                ledger.execute(
                    f"""INSERT INTO {table} WITH RECURSIVE copies(n) AS (
                        SELECT 0 UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < ?1)
                    SELECT {columns} FROM copies CROSS JOIN real_{table}
                    ON real_{table}.rowid = 1 + n % (SELECT count(*) FROM real_{table})""",
                    (round(rows * share),),
                )
        ledger.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def count(data: Path) -> int:
    with closing(sqlite3.connect(data / "ledger.db")) as ledger:
        return sum(ledger.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in _SHARES)


def scans(ledger: sqlite3.Connection, statements: Iterable[str]) -> list[str]:
    """The statements that read the whole of a table or of an index."""
    queries = [one for one in dict.fromkeys(statements) if re.match(r"\s*(SELECT|UPDATE|DELETE)", one)]
    plans = {query: [step for *_, step in ledger.execute(f"EXPLAIN QUERY PLAN {query}")] for query in queries}
    return [query for query, plan in plans.items() if any(step.startswith("SCAN") for step in plan)]
