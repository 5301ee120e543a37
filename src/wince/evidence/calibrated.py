"""Answers under a calibration, and notices when outcomes contradict one."""

import contextlib
import math
import shlex
import sqlite3
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import bdtrc

from wince.decision.answers import ChoiceAnswer, Response, answer_to, response_to
from wince.decision.identity import in_given_order, in_sorted_order, key_of, sorted_options
from wince.decision.model import DecisionModel, ModelError
from wince.decision.questions import Question, QuestionError, Text, as_text
from wince.evidence import calibrations
from wince.evidence.calibrations import Calibration
from wince.evidence.judgments import recorded, refuse
from wince.evidence.vectors import is_local, vector_of
from wince.ledger import outcomes
from wince.ledger.judgments import Entry
from wince.ledger.store import Ledger, storable

_RECENT, _TOO_UNLIKELY = 300, 0.01


def judge(
    ledger: Ledger,
    model: DecisionModel,
    state: Text,
    questions: Mapping[str, Question],
    deadline: float,
    provenance: str,
    home: Path,
    name: str,
) -> Response:
    """No reliability curve is applied: the promise is about the model's own answers."""
    try:
        calibration = calibrations.load(home, name)
        _check_questions(calibration, questions)
        prediction = model.predict(state, questions, deadline)
        _check_model(calibration, prediction.model)
    except (QuestionError, ModelError) as error:
        refuse(ledger, provenance, str(error))
        raise
    vector, answers, entries, count, doubt = vector_of(home, prediction.model, state), {}, {}, 0, None
    with contextlib.suppress(sqlite3.Error):
        count = outcomes.count(ledger, calibration.model, calibration.question_key)
        doubt = contradiction(ledger, calibration)
    for question_id, question in questions.items():
        raw = in_sorted_order(question, prediction.distributions[question_id])
        reading = calibration.rule.read(np.array(raw), vector)
        covered = [sorted_options(question)[place] for place in reading.covered]
        answer = answer_to(question, in_given_order(question, reading.probabilities), prediction)
        chosen = None if reading.interval else tuple(option for option in question.options if option in covered)
        answer = replace(answer, outcomes=count, set=chosen, interval=reading.interval, promised=reading.acts)
        if isinstance(answer, ChoiceAnswer):  # a tie is broken as it was when the errors were counted
            answer = replace(answer, choice=sorted_options(question)[int(np.argmax(reading.probabilities))])
        answers[question_id] = answer
        entries[question_id] = Entry(question, raw, reading.probabilities, not reading.acts, calibration.stamp, covered)
    response = replace(response_to(questions, prediction), answers=answers)
    return recorded(ledger, response.with_warning(doubt) if doubt else response, entries, state, provenance)


def _check_questions(calibration: Calibration, questions: Mapping[str, Question]) -> None:
    for question_id, question in questions.items():
        if key_of(question) != calibration.question_key:
            own = f"the {calibration.question.type} {as_text(calibration.question.instructions)[:80]!r}"
            raise QuestionError(
                ["calibration"],
                f"{calibration.name!r} is for another question ({own}), and {question_id[:40]!r} differs from it in"
                " type, wording or options; ask it without the calibration, or calibrate it too",
            )


def _check_model(calibration: Calibration, model: str) -> None:
    if storable(model) != calibration.model:
        command = f"wince calibrate --refit --name {shlex.quote(calibration.name)}"
        remedy = f"`{command} --model local`" if is_local(model) else f"`{command}` and the --model that you ask with"
        raise QuestionError(
            ["calibration"],
            f"{calibration.name!r} is for the model {calibration.model}, but {model} answered; ask that model, or fit"
            f" the same examples again with {remedy}",
        )


def contradiction(ledger: Ledger, calibration: Calibration) -> str | None:
    """A warning, if the person's recent outcomes would be very unlikely were the promises true."""
    recent = outcomes.latest(ledger, calibration.model, calibration.question_key, _RECENT)
    rows, options = [one for one in recent if one.calibration == calibration.stamp], calibration.question.options
    wrong = [options[int(np.argmax(one.probabilities))] != one.outcome for one in rows if not one.abstained]
    missed = [one.outcome not in (one.covered or ()) for one in rows]
    error = calibration.error
    # Coverage is promised on average over calibrations. That of any one is off by about this standard deviation.
    scatter = math.sqrt(error * (1 - error) / calibration.trial.held_out)
    for faults, rate, what in (
        (wrong, error, "answers acted on were wrong"),
        (missed, min(1.0, error + 2 * scatter), "sets or intervals missed the truth"),
    ):
        if any(faults) and bdtrc(sum(faults) - 1, len(faults), rate) < _TOO_UNLIKELY:
            return (
                f"New outcomes contradict the calibration {calibration.name!r}: {sum(faults)} of {len(faults)} {what},"
                f" against the promised {error * 100:g}%. Do not rely on it; run `wince calibrate` on fresh examples."
            )
    return None


def contradictions(ledger: Ledger, home: Path, stamp: str | None = None) -> list[str]:
    """Of every calibration, or of the one that a judgment was made under."""
    found = []
    for name in [stamp.partition("@")[0]] if stamp else calibrations.names(home):
        with contextlib.suppress(QuestionError):  # one that is gone or damaged promises nothing
            found.append(contradiction(ledger, calibrations.load(home, name)))
    return list(filter(None, found))
