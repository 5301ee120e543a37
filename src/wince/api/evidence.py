"""Outcomes, and what follows from them."""

import os
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from warnings import warn

from wince import config
from wince.asking import Asker, Models
from wince.decision.answers import NoulAnswer
from wince.decision.identity import key_of
from wince.decision.policy import Course, Policy
from wince.decision.questions import Question, QuestionError, question_from
from wince.evidence import examples as reading
from wince.evidence import outcomes
from wince.evidence.opening import LedgerError, shared_ledger
from wince.evidence.reliability import Curve, curves
from wince.models.progress import progress_bars
from wince.storage import WinceError, data_home

if TYPE_CHECKING:
    from wince.evidence.calibrations import Calibration

File = str | os.PathLike[str]
_ERROR, _CONFIDENCE = 0.1, 0.9


def resolve(id: str, outcome: bool | int | str) -> outcomes.Resolution:
    """Records what turned out true. In an agent's shell the outcome is the agent's, and counts for nothing."""
    resolution = outcomes.report(data_home(), id, outcome, outcomes.source_in(os.environ))
    if marker := outcomes.agent_marker(os.environ):
        warn(f"{marker} is set, so outcomes are recorded as the agent's and do not count as evidence", stacklevel=2)
    for warning in resolution.warnings:
        warn(warning, stacklevel=2)
    return resolution


def reliability(*, model: str | None = None) -> list[Curve]:
    """A curve for each model and question that the person has given outcomes for."""
    try:
        return curves(shared_ledger(data_home()), model)
    except sqlite3.Error as error:
        raise LedgerError(error) from None


def cheapest(
    answer: NoulAnswer | float,
    *,
    outcomes: int | None = None,
    cost_false_yes: float | None = None,
    cost_false_no: float | None = None,
    cost_ask: float | None = None,
    min_sample: int | None = None,
) -> Course:
    """The course that costs least. A bare probability of yes has no outcomes behind it, unless `outcomes` says so."""
    probability, known = (answer.probability, answer.outcomes) if isinstance(answer, NoulAnswer) else (answer, 0)
    if not isinstance(probability, int | float) or not 0 <= probability <= 1:
        raise QuestionError(["answer"], "must be a yes/no answer, or a probability from 0 to 1")
    if outcomes is not None and not (isinstance(outcomes, int) and outcomes >= 0):
        raise QuestionError(["outcomes"], "must be a whole number from 0 up")
    settings = config.load(config.project_folder(), os.environ)
    for warning in settings.warnings:
        warn(warning, stacklevel=2)
    policy = Policy(
        settings.cost_false_yes if cost_false_yes is None else cost_false_yes,
        settings.cost_false_no if cost_false_no is None else cost_false_no,
        settings.cost_ask if cost_ask is None else cost_ask,
        settings.min_sample if min_sample is None else min_sample,
    )
    return policy.cheapest(probability, known if outcomes is None else outcomes)


def calibrate(
    examples: File | Iterable[Any] | None = None,
    question: Question | Mapping[str, Any] | File | None = None,
    *,
    name: str,
    error: float | None = None,
    confidence: float | None = None,
    refit: bool = False,
    model: Models = None,
    timeout: float | None = None,
) -> "Calibration":
    """Fits and saves a calibration. With no `examples`, it takes the judgments that the person has resolved.

    With `refit`, the examples are those kept under `name`, as are the question and the rates unless they are given.
    """
    from wince.evidence import calibrations, fitting

    home = data_home()
    calibrations.file_of(home, name, "name")
    earlier = calibrations.load(home, name) if refit else None
    error = error if error is not None else earlier.error if earlier else _ERROR
    confidence = confidence if confidence is not None else earlier.confidence if earlier else _CONFIDENCE
    fitting.check_rates(error=error, confidence=confidence)
    asked, asker = _question(question, earlier), Asker(model, timeout)
    rows, warnings = _examples(examples, asked, earlier)
    chain = asker.chain()
    with progress_bars() as progress:
        made = fitting.fit(home, name, chain, asked, rows, error, confidence, asker.timeout, progress)
    calibrations.save(home, made)
    return replace(made, warnings=(*asker.settings.warnings, *warnings, *made.warnings))


def _question(given: Question | Mapping[str, Any] | File | None, earlier: "Calibration | None") -> Question:
    if isinstance(given, str | os.PathLike):
        question = reading.question_in(Path(given))
    elif given is not None:
        question = question_from(given, ["question"])
    elif earlier:
        question = earlier.question
    else:
        raise QuestionError(["question"], "is missing; name a JSON file that holds one System One question")
    if earlier and key_of(question) != earlier.question_key:  # as when redaction changed the one that was kept
        raise QuestionError(["question"], f"must be given, just as it was when {earlier.name!r} was first fitted")
    return question


def _examples(
    given: File | Iterable[Any] | None, question: Question, earlier: "Calibration | None"
) -> tuple[list[reading.Example], list[str]]:
    if earlier:
        if given is not None:
            raise QuestionError(["refit"], "uses the examples that were kept; leave it out to give others")
        return list(earlier.examples), []
    if isinstance(given, str | os.PathLike):
        return reading.from_file(Path(given), question), []
    if given is not None:
        if not isinstance(given, Iterable) or not (rows := reading.from_rows(given, question)):
            raise QuestionError(["examples"], "must be a file, or a list of objects with text and label")
        return rows, []
    rows, too_long = reading.from_ledger(shared_ledger(data_home()), question)
    left_out = [f"{too_long} resolved judgments were left out: their states were too long to keep."] * bool(too_long)
    if not rows:
        remedy = "Name a file of examples, or use `wince resolve` first (an agent's outcomes do not count)"
        raise WinceError(" ".join(["the ledger has no outcomes of yours for this question.", *left_out, remedy]))
    return rows, left_out
