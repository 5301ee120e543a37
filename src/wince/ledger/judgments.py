"""Judgments and refusals in the ledger. They are only ever appended."""

import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from wince.decision.identity import key_of, sorted_options
from wince.decision.questions import Question, Text, question_from, to_wire
from wince.ledger.scrubbing import storable_question, storable_state
from wince.ledger.store import Ledger, storable

_LAST = "(SELECT outcome FROM outcomes WHERE judgment = j.number AND source = '{}' ORDER BY number DESC LIMIT 1)"
_SELECT = f"""SELECT j.number, id, time, model, provenance, question, content, state, raw, probabilities, abstained,
    calibration, {_LAST.format("person")}, {_LAST.format("agent")}
    FROM judgments j CROSS JOIN questions ON key = question"""
_RESOLVED = "j.number IN (SELECT judgment FROM outcomes WHERE source = 'person')"
_UNRESOLVED = "NOT EXISTS (SELECT 1 FROM outcomes WHERE judgment = j.number AND source = 'person')"


@dataclass(frozen=True)
class Entry:
    """A judgment to append. Its probabilities follow `sorted_options`."""

    question: Question
    raw: Sequence[float]
    """As the model gave them. Curves and calibrations read only these."""
    probabilities: Sequence[float]
    abstained: bool = False
    calibration: str | None = None
    covered: Sequence[str] | None = None
    """The options that the calibration's set or interval held."""
    if_approved: str | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(8))


@dataclass(frozen=True)
class Judgment:
    number: int
    id: str
    time: float
    model: str
    provenance: str
    question_key: str
    question: Question
    """Redacted. `raw` and `probabilities` follow the order of its `options`."""
    state: Text
    """Redacted, and cut if long."""
    raw: tuple[float, ...]
    probabilities: tuple[float, ...]
    abstained: bool
    calibration: str | None
    outcome: str | None
    """The person's last: one of the question's options."""
    agent_outcome: str | None

    @property
    def answer(self) -> str:
        """The likeliest option."""
        return self.question.options[self.probabilities.index(max(self.probabilities))]


def append(
    ledger: Ledger, model: str, provenance: str, state: Text, entries: Sequence[Entry], session: str, call_id: str
) -> None:
    told, questions, rows = json.dumps(storable_state(state), ensure_ascii=False), [], []
    for one in entries:
        key, kept = key_of(one.question), storable_question(one.question)
        names = dict(zip(sorted_options(one.question), kept.options, strict=True))
        covered = None if one.covered is None else json.dumps([names[name] for name in one.covered])
        questions.append((key, json.dumps(to_wire(kept), ensure_ascii=False)))
        rows.append(
            (
                *(one.id, time.time(), storable(model), provenance, key, told),
                *(json.dumps(list(one.raw)), json.dumps(list(one.probabilities)), one.abstained, one.calibration),
                *(covered, session or None, call_id or None, names.get(one.if_approved or "")),
            )
        )
    with ledger.transaction() as database:
        database.executemany("INSERT OR IGNORE INTO questions VALUES (?, ?)", questions)
        database.executemany(f"INSERT INTO judgments VALUES (NULL{', ?' * 14})", rows)


def select(ledger: Ledger, condition: str, *values: Any) -> list[Judgment]:
    """`condition` is our own SQL, over `judgments j`."""
    found, questions = [], dict[str, Question]()
    for *head, key, content, state, raw, chances, abstained, calibration, outcome, agents in ledger.rows(
        f"{_SELECT} WHERE {condition}", *values
    ):
        if key not in questions:
            questions[key] = question_from(json.loads(content))
        body = (key, questions[key], json.loads(state), tuple(json.loads(raw)), tuple(json.loads(chances)))
        fields: list[Any] = [*head, *body, bool(abstained), calibration, outcome, agents]
        found.append(Judgment(*fields))
    return found


def find(ledger: Ledger, judgment_id: str) -> Judgment | None:
    return next(iter(select(ledger, "id = ?", judgment_id)), None)


def _filter(model: str | None, provenance: str | None, resolved: bool | None) -> tuple[str, list[Any]]:
    given = {"model = ?": model, "provenance = ?": provenance}
    conditions = [condition for condition, value in given.items() if value is not None]
    conditions += [] if resolved is None else [_RESOLVED if resolved else _UNRESOLVED]
    return " AND ".join(conditions) or "1", [value for value in given.values() if value is not None]


def listed(
    ledger: Ledger,
    *,
    model: str | None = None,
    provenance: str | None = None,
    resolved: bool | None = None,
    before: int | None = None,
    limit: int = 200,
) -> list[Judgment]:
    """The newest first. `resolved` means by the person. For the next page, give the last `number` as `before`."""
    condition, values = _filter(model, provenance, resolved)
    return select(
        ledger, f"{condition} AND j.number < ? ORDER BY j.number DESC LIMIT ?", *values, before or 2**62, limit
    )


def count(
    ledger: Ledger, *, model: str | None = None, provenance: str | None = None, resolved: bool | None = None
) -> int:
    if resolved is False:
        total, done = (count(ledger, model=model, provenance=provenance, resolved=one) for one in (None, True))
        return total - done
    condition, values = _filter(model, provenance, resolved)
    return int(ledger.rows(f"SELECT count(*) FROM judgments j WHERE {condition}", *values)[0][0])


def _distinct(ledger: Ledger, column: str) -> list[str]:
    """Hops along the index, where DISTINCT would read all of it."""
    found: list[str] = []
    while name := ledger.rows(f"SELECT min({column}) FROM judgments WHERE {column} > ?", "".join(found[-1:]))[0][0]:
        found.append(name)
    return found


def models(ledger: Ledger) -> list[str]:
    return _distinct(ledger, "model")


def provenances(ledger: Ledger) -> list[str]:
    return _distinct(ledger, "provenance")


def append_refusal(ledger: Ledger, provenance: str, reason: str, session: str, call_id: str) -> None:
    values = (time.time(), provenance, storable(reason), session or None, call_id or None)
    ledger.write("INSERT INTO refusals VALUES (NULL, ?, ?, ?, ?, ?)", *values)
