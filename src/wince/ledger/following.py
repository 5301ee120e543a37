"""What has been added to the ledger since it was last looked at."""

from typing import NamedTuple

from wince.ledger.period import IN_PROJECT, Period
from wince.ledger.store import Ledger


class Said(NamedTuple):
    time: float
    session: str
    project: str
    text: str


def newest_id(ledger: Ledger, table: str) -> int:
    return int(ledger.rows(f"SELECT coalesce(max(id), 0) FROM {table}")[0][0])


def latest_session(ledger: Ledger, period: Period) -> tuple[str, str, float] | None:
    """By its start or its last prompt. With its project and that time."""
    query = f"SELECT id, project, active FROM sessions WHERE active > ?1 AND {IN_PROJECT} ORDER BY active DESC LIMIT 1"
    return next(iter(ledger.rows(query, *period)), None)


def said_after(ledger: Ledger, period: Period, low: int, high: int) -> list[Said]:
    query = f"""SELECT time, session, project, text FROM directives NOT INDEXED
        WHERE id > ?3 AND id <= ?4 AND source = 'prompt' AND {IN_PROJECT} ORDER BY id"""
    return list(map(Said._make, ledger.rows(query, *period, low, high)))


def said_last(ledger: Ledger, session: str, most: int) -> list[Said]:
    query = """SELECT time, session, project, text FROM directives
        WHERE session = ? AND source = 'prompt' ORDER BY id DESC LIMIT ?"""
    return list(map(Said._make, ledger.rows(query, session, most)))[::-1]
