"""Deletes old rows a few at a time, since a hook waits only 0.3 seconds for the ledger."""

import contextlib
import json
import sqlite3
import time
from array import array

from wince.ledger.store import Ledger, Mark

_BATCH, _SESSIONS_A_BATCH = 2_000, 20
_HOLD_SECONDS, _YIELD_SECONDS = 0.1, 0.06
"""A writer that has waited this long tries again within 50 ms, so a waiting hook gets its turn."""
_SMALL_ENOUGH_TO_REWRITE = 8_000_000
_OLD = {
    "verdicts": "time < ?1",
    "results": "time < ?1",
    "routes": "time < ?1",
    "judgments": "time < ?1 AND NOT EXISTS (SELECT 1 FROM outcomes WHERE judgment = judgments.number)",
    "refusals": "time < ?1",
}
_OF_PROJECTS = tuple(map(str, (Mark.ALLOWED, Mark.DROPPED, Mark.AGENTS_LINE, Mark.MEMORY, Mark.RESTRICTS)))
_LISTED = "(SELECT value FROM json_each(?2))"
_ACTIVITY = """SELECT session, project, max(time) FROM (
    SELECT id AS session, project, active AS time FROM sessions
    UNION ALL SELECT session, project, max(time) FROM verdicts INDEXED BY verdicts_by_time GROUP BY 1
    UNION ALL SELECT session, project, max(time) FROM directives WHERE session IS NOT NULL GROUP BY 1) GROUP BY 1"""


class Cleaner:
    def __init__(self, ledger: Ledger, dry_run: bool) -> None:
        self._ledger, self._dry_run, self._rested = ledger, dry_run, time.monotonic()
        ledger.rows("PRAGMA busy_timeout = 10000")
        ledger.rows("PRAGMA secure_delete = ON")

    def idle_sessions(self, before: float) -> int:
        """Their prompts and marks. Call it first: a session's verdicts are what shows that it is still at work."""
        activity = self._ledger.rows(_ACTIVITY)
        idle = [session for session, _, active in activity if active < before]
        if self._dry_run:
            return len(idle)
        keep = "INSERT INTO sessions VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET active = max(active, ?3)"
        for start in range(0, len(activity), _BATCH):
            with self._ledger.transaction() as database:
                database.executemany(keep, activity[start : start + _BATCH])
            self._rest()
        removed = 0
        still_idle = f"(SELECT id FROM sessions WHERE active < ?1 AND id IN {_LISTED})"  # one may just have woken
        for start in range(0, len(idle), _SESSIONS_A_BATCH):
            values = before, json.dumps(idle[start : start + _SESSIONS_A_BATCH])
            with self._ledger.transaction() as database:
                database.execute(f"DELETE FROM directives WHERE session IN {still_idle}", values)
                database.execute(
                    f"DELETE FROM marks WHERE scope IN {still_idle} AND kind NOT IN {_OF_PROJECTS}", values
                )
                removed += database.execute(f"DELETE FROM sessions WHERE id IN {still_idle}", values).rowcount
            self._rest()
        return removed

    def old_rows(self, before: float) -> dict[str, int]:
        removed = {table: self._old_rows_of(table, before) for table in _OLD}
        if not self._dry_run:
            self._ledger.write("DELETE FROM open_asks WHERE time < ?", before)
            if removed["judgments"]:
                self._unused_questions()
        return removed

    def _unused_questions(self) -> None:
        """Looking for them reads every judgment, so only the newest are read again under the lock."""
        (newest,) = self._ledger.rows("SELECT coalesce(max(number), 0) FROM judgments")[0]
        unused = self._ledger.rows("SELECT key FROM questions WHERE key NOT IN (SELECT question FROM judgments)")
        asked_since = "(SELECT question FROM judgments WHERE number > ?1)"
        for start in range(0, len(unused), _BATCH):
            keys = json.dumps([key for (key,) in unused[start : start + _BATCH]])
            self._ledger.write(
                f"DELETE FROM questions WHERE key IN {_LISTED} AND key NOT IN {asked_since}", newest, keys
            )
            self._rest()

    def _old_rows_of(self, table: str, before: float) -> int:
        with self._ledger.transaction() as database:  # reading takes no lock
            found = database.execute(f"SELECT rowid FROM {table} WHERE {_OLD[table]}", (before,))
            numbers = array("q", (number for (number,) in found))
        if self._dry_run:
            return len(numbers)
        removed, statement = 0, f"DELETE FROM {table} NOT INDEXED WHERE rowid IN {_LISTED} AND {_OLD[table]}"
        for start in range(0, len(numbers), _BATCH):
            with self._ledger.transaction() as database:
                removed += database.execute(statement, (before, str(numbers[start : start + _BATCH].tolist()))).rowcount
            self._rest()
        return removed

    def _rest(self) -> None:
        if time.monotonic() - self._rested > _HOLD_SECONDS:
            time.sleep(_YIELD_SECONDS)
            self._rested = time.monotonic()

    def shrink(self) -> None:
        """Only if that is quick. A larger file keeps its size, and new rows take the freed space."""
        pages, free, size = (
            self._ledger.rows(f"PRAGMA {name}")[0][0] for name in ("page_count", "freelist_count", "page_size")
        )
        self._ledger.rows("PRAGMA busy_timeout = 100")
        with contextlib.suppress(sqlite3.OperationalError):
            if (pages - free) * size < _SMALL_ENOUGH_TO_REWRITE:
                self._ledger.rows("VACUUM")
            self._ledger.rows("PRAGMA wal_checkpoint(TRUNCATE)")
