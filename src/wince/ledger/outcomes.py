"""What turned out true. Only the person's outcomes count, and for each judgment the last of them."""

import json
import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

from wince.decision.questions import Question, question_from
from wince.ledger.judgments import Judgment, select
from wince.ledger.store import Ledger, storable

Source = Literal["person", "agent"]
_OF_CURVE = "FROM outcomes WHERE source = 'person' AND question = ? AND model = ?"


class Resolved(NamedTuple):
    raw: Sequence[float]
    probabilities: Sequence[float]
    outcome: str
    abstained: bool
    calibration: str | None
    covered: Sequence[str] | None


def append(ledger: Ledger, judgment_id: str, outcome: str, source: Source) -> None:
    statement = "INSERT INTO outcomes SELECT NULL, ?, number, model, question, ?, ? FROM judgments WHERE id = ?"
    ledger.write(statement, time.time(), outcome, source, judgment_id)


def count(ledger: Ledger, model: str, question_key: str) -> int:
    return int(ledger.rows(f"SELECT count(DISTINCT judgment) {_OF_CURVE}", question_key, storable(model))[0][0])


def latest(ledger: Ledger, model: str, question_key: str, limit: int) -> list[Resolved]:
    """The newest judgments first."""
    query = f"""SELECT raw, probabilities, outcome, abstained, calibration, covered
        FROM (SELECT max(number) AS last {_OF_CURVE} GROUP BY judgment ORDER BY judgment DESC LIMIT ?)
        CROSS JOIN outcomes o ON o.number = last CROSS JOIN judgments j ON j.number = o.judgment"""
    return [
        Resolved(json.loads(raw), json.loads(chances), outcome, bool(abstained), name, covered and json.loads(covered))
        for raw, chances, outcome, abstained, name, covered in ledger.rows(query, question_key, storable(model), limit)
    ]


def curves(ledger: Ledger) -> list[tuple[str, str, Question]]:
    """Each model and question that has outcomes from the person, with the question's key between them."""
    pairs = "SELECT DISTINCT question, model FROM outcomes WHERE source = 'person'"
    query = f"SELECT model, key, content FROM ({pairs}) CROSS JOIN questions ON key = question"
    return [(model, key, question_from(json.loads(content))) for model, key, content in ledger.rows(query)]


def resolved_for(ledger: Ledger, question_key: str) -> list[Judgment]:
    """By whatever model, the oldest first."""
    numbers = "SELECT judgment FROM outcomes WHERE source = 'person' AND question = ?"
    return select(ledger, f"j.number IN ({numbers}) ORDER BY j.number", question_key)


def open_ask(ledger: Ledger, session: str, call_id: str) -> bool:
    """False if it was open already."""
    with ledger.transaction() as database:
        statement = "INSERT OR IGNORE INTO open_asks VALUES (?, ?, ?)"
        return bool(database.execute(statement, (session, call_id, time.time())).rowcount)


def close_ask(ledger: Ledger, session: str, call_id: str) -> list[tuple[Judgment, str]]:
    """The judgments tied to the call, each with the option that approval makes true. Nothing, unless it was open."""
    which = "FROM open_asks WHERE session = ? AND call_id = ?"
    if not ledger.rows(f"SELECT 1 {which}", session, call_id):  # nearly always, and it takes no write lock
        return []
    with ledger.transaction() as database:
        if not database.execute(f"DELETE {which}", (session, call_id)).rowcount:
            return []
    # A call that was judged twice is still one answer from the person.
    tied = """SELECT max(number), if_approved FROM judgments
        WHERE session = ? AND call_id = ? AND if_approved IS NOT NULL GROUP BY model, question, state"""
    found = ledger.rows(tied, session, call_id)
    return [(one, option) for number, option in found for one in select(ledger, "j.number = ?", number)]
