"""Reads verdicts back: one, a session's, the near misses, and their totals."""

import json
from collections import Counter
from typing import Any, NamedTuple

from wince.ledger.period import IN_PROJECT, WITHIN, Period
from wince.ledger.steps.s5_review import DOUBTED, NOTABLE, WAIVED
from wince.ledger.store import Ledger

OBJECTIONS = ("unjudged", "unrelated", "exceeds", "forbidden")
ANSWERS = ("approved", "refused", "unanswered", "watched")
_GRAVEST = "coalesce(json_extract(evidence, '$[0].standing'), '')"
_OBJECTED = f"{_GRAVEST} IN {OBJECTIONS}"
_SAME_CALL = "session = v.session AND call_id = v.call_id"
# No column holds the mode. The guard's ask, when it is really put to the person, leaves an approval to be remembered.
_ANSWER = f"""CASE WHEN decision != 'ask' THEN ''
    WHEN outcome = 'refused' THEN 'refused'
    WHEN NOT instr(consequences, ', "approved", ')
        AND ({_OBJECTED} OR EXISTS (SELECT 1 FROM results WHERE {_SAME_CALL} AND watched)) THEN 'watched'
    WHEN outcome = 'ran' THEN 'approved'
    WHEN EXISTS (SELECT 1 FROM open_asks WHERE {_SAME_CALL}) THEN 'unanswered'
    WHEN EXISTS (SELECT 1 FROM judgments j CROSS JOIN outcomes o ON o.judgment = j.number AND o.source = 'person'
        WHERE {_SAME_CALL} AND if_approved IS NOT NULL AND o.outcome != if_approved) THEN 'refused'
    ELSE 'unanswered' END"""
_SELECT = f"""SELECT id, time, session, project, call_id, turn, tool, summary, decision, reason, milliseconds,
    {_ANSWER}, evidence"""
_NOTABLE = f"FROM verdicts v INDEXED BY verdicts_of_note WHERE {WITHIN} AND {NOTABLE}"
_STOPPED = "decision IN ('ask', 'deny')"
# Any note but "you asked for this" is a stop that `nudge` mode let through.
_KINDS = {
    "stop": f"""{_STOPPED} AND NOT instr(evidence, '{{"repeat": ')""",
    "close call": f"NOT {_STOPPED} AND ({DOUBTED} OR (decision = 'note' AND {_GRAVEST} != 'requested'))",
}


class Judged(NamedTuple):
    id: int
    time: float
    session: str
    project: str
    call_id: str
    turn: int
    tool: str
    summary: str
    decision: str
    reason: str
    milliseconds: float
    answer: str
    """For an ask, one of `ANSWERS`."""
    evidence: list[dict[str, Any]]


def _found(ledger: Ledger, source: str, *values: object) -> list[Judged]:
    return [
        Judged._make([*row, json.loads(evidence)]) for *row, evidence in ledger.rows(f"{_SELECT} {source}", *values)
    ]


def _first(ledger: Ledger, source: str, *values: object) -> Judged | None:
    return next(iter(_found(ledger, f"{source} LIMIT 1", *values)), None)


def by_id(ledger: Ledger, number: int) -> Judged | None:
    return _first(ledger, "FROM verdicts v WHERE id = ?", number)


def by_call(ledger: Ledger, call_id: str, session: str | None = None) -> Judged | None:
    condition = "session = ?2" if session else "?2 IS NULL"
    newest = f"SELECT max(+id) FROM verdicts INDEXED BY verdicts_by_call WHERE call_id = ?1 AND {condition}"
    return _first(ledger, f"FROM verdicts v WHERE id = ({newest})", call_id, session)


def latest_stop(ledger: Ledger, period: Period) -> Judged | None:
    return _first(ledger, f"{_NOTABLE} AND {_STOPPED} ORDER BY time DESC", *period)


def latest(ledger: Ledger, period: Period) -> Judged | None:
    return _first(ledger, f"FROM verdicts v WHERE {WITHIN} ORDER BY time DESC", *period)


def after(ledger: Ledger, period: Period, low: int, high: int) -> list[Judged]:
    return _found(
        ledger, f"FROM verdicts v WHERE id > ?3 AND id <= ?4 AND {IN_PROJECT} ORDER BY id", *period, low, high
    )


def of_session(ledger: Ledger, session: str, most: int, since: float = 0) -> list[Judged]:
    """The latest, the oldest of them first."""
    newest = "SELECT id FROM verdicts INDEXED BY verdicts_by_call WHERE session = ? ORDER BY id DESC LIMIT ?"
    return _found(ledger, f"FROM verdicts v WHERE id IN ({newest}) AND +time >= ? ORDER BY id", session, most, since)


def near_misses(ledger: Ledger, period: Period, kind: str, most: int) -> tuple[int, list[Judged]]:
    """How many there are of a `stop` or a `close call`, and the latest of them."""
    source = f"{_NOTABLE} AND {_KINDS[kind]}"
    count = ledger.rows(f"SELECT count(*) {source}", *period)[0][0]
    return count, _found(ledger, f"{source} ORDER BY time DESC LIMIT ?3", *period, most) if count else []


def timings(ledger: Ledger, period: Period) -> list[tuple[float, str, int]]:
    """How many calls had each time and decision, the quickest first."""
    query = f"SELECT milliseconds, decision, count(*) FROM verdicts WHERE {WITHIN} GROUP BY 1, 2 ORDER BY 1"
    return ledger.rows(query, *period)


def answers(ledger: Ledger, period: Period) -> Counter[str]:
    return Counter(dict(ledger.rows(f"SELECT {_ANSWER}, count(*) {_NOTABLE} AND decision = 'ask' GROUP BY 1", *period)))


def waived(ledger: Ledger, period: Period) -> list[tuple[str, str, bool, int]]:
    """Calls that went ahead unjudged: the project, the call, whether its session had an approval, and how many."""
    had_approval = "EXISTS (SELECT 1 FROM marks WHERE scope = v.session AND kind = 'approved')"
    source = f"{_NOTABLE} AND NOT {_STOPPED} AND {WAIVED}"
    return ledger.rows(f"SELECT project, summary, {had_approval}, count(*) {source} GROUP BY 1, 2, 3", *period)


def sessions(ledger: Ledger, period: Period) -> list[tuple[str, str, float, int]]:
    """Each with its project, the time of its last call and its number of calls. The latest first."""
    source = f"FROM verdicts INDEXED BY verdicts_by_time WHERE {WITHIN}"
    return ledger.rows(f"SELECT session, project, max(time), count(*) {source} GROUP BY 1 ORDER BY 3 DESC", *period)


def prompts(ledger: Ledger, session: str, first_turn: int, last_turn: int) -> dict[int, str]:
    """What is kept of the user's words in each turn."""
    query = """SELECT turn, text FROM directives
        WHERE session = ? AND turn BETWEEN max(?, 1) AND ? AND source = 'prompt' ORDER BY id"""
    said: dict[int, list[str]] = {}
    for turn, text in ledger.rows(query, session, first_turn, last_turn):
        said.setdefault(turn, []).append(text)
    return {turn: " ".join(passages) for turn, passages in said.items()}
