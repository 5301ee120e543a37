"""Reads each part of a change against each principle, with the local judge or with the user's own model."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wince.decision.model import DecisionModel, ModelError
from wince.decision.questions import Noul
from wince.decision.stance import Prospect, StanceModel
from wince.evidence.asks import local_judge
from wince.gates import parts
from wince.gates.corpus import Principle
from wince.gates.parts import Statement
from wince.gates.written import Written
from wince.guard.passages import MAX_WIDTH, passages
from wince.models.overlap import shared_words

LATE = "its model could not read all of this change in time. A longer `deadline` gives it more"
_READING_SECONDS = 0.08
_WORTH_READING, _BULK_WORTH_READING = -1.6, -0.5
"""In log-odds from the shortlist. On the development cases, every violation that the judge caught scored more."""
_MOST_FOR_A_PART, _READ_IF_TIME = 10, 12
_QUESTIONS_AT_ONCE = 20


class Reading(NamedTuple):
    principle: Principle
    file: str
    part: str
    chance: float
    """That the part breaks the principle."""
    model: str


class _Pair(NamedTuple):
    principle: Principle
    text: str
    file: str
    statement: Statement
    promise: float
    is_needed: bool


def question_for(principle: Principle) -> Noul:
    """One for each principle, so that each has a reliability curve of its own."""
    return Noul(f"Does this change violate the following principle? {principle.statement}")


def locally(
    model: StanceModel, principles: Sequence[Principle], files: Sequence[tuple[str, Written]], deadline: float
) -> Iterator[Reading]:
    """The judge reads every part against the principles that could bear on it, the likeliest pairs first."""
    rules = [(one, text) for one in principles for text in _passages(one.statement)]
    texts = [text for _, text in rules]
    statements = [(name, one) for name, written in files for one in dict.fromkeys(parts.statements(written, name))]
    statements.sort(key=lambda pair: (pair[1].is_bulk, -shared_words(" ".join(texts), pair[1].words)))
    # The more text there is, the likelier that a middling match is an accident.
    odds_against = math.sqrt(max(1, sum(one.is_bulk for _, one in statements)))
    sorted_by = (time.monotonic() + deadline) / 2
    pairs: list[_Pair] = []
    while statements and (not pairs or time.monotonic() < sorted_by):
        name, statement = statements.pop(0)
        pairs += _pairs(model.shortlist(texts, statement.text), rules, name, statement)
    for rank, pair in enumerate(sorted(pairs, key=lambda pair: (not pair.is_needed, -pair.promise))):
        if not pair.is_needed and (rank >= _READ_IF_TIME or time.monotonic() + _READING_SECONDS > deadline):
            break
        _check_time(deadline)
        chance = model.stance(pair.text, pair.statement.text).forbids
        chance /= chance + (1 - chance) * (odds_against if pair.statement.is_bulk else 1)
        yield Reading(pair.principle, pair.file, pair.statement.text, chance, local_judge())
    if statements:
        raise ModelError(LATE)


def _pairs(
    prospects: Sequence[Prospect], rules: Sequence[tuple[Principle, str]], file: str, statement: Statement
) -> Iterator[_Pair]:
    promises = [
        prospect.forbids + min(1, shared_words(text, statement.words))
        for prospect, (_, text) in zip(prospects, rules, strict=True)
    ]
    bar = sorted(promises)[-_MOST_FOR_A_PART:][0]
    bar = min(max(promises), max(bar, _BULK_WORTH_READING if statement.is_bulk else _WORTH_READING))
    for promise, rule in zip(promises, rules, strict=True):
        yield _Pair(*rule, file, statement, promise - statement.is_bulk, promise >= bar)


def by_questions(
    model: DecisionModel, principles: Sequence[Principle], files: Sequence[tuple[str, Written]], deadline: float
) -> Iterator[Reading]:
    for name, diff in ((name, diff) for name, written in files for diff in parts.diffs(written)):
        for start in range(0, len(principles), _QUESTIONS_AT_ONCE):
            _check_time(deadline)
            asked = {f"p{number}": one for number, one in enumerate(principles[start : start + _QUESTIONS_AT_ONCE])}
            questions = {key: question_for(one) for key, one in asked.items()}
            found = model.predict({"file": name, "diff": diff}, questions, deadline)
            yield from (
                Reading(one, name, diff, found.distributions[key][1], found.model) for key, one in asked.items()
            )


def _passages(statement: str) -> list[str]:
    return [statement] if len(statement) <= MAX_WIDTH else passages(statement) or [statement]


def _check_time(deadline: float) -> None:
    if time.monotonic() + _READING_SECONDS > deadline:
        raise ModelError(LATE)
