"""Asks a model, corrects it by its record, and writes the answer down."""

import contextlib
import sqlite3
from collections.abc import Mapping
from dataclasses import replace

from wince.decision.answers import Answer, Response, answer_to, response_to
from wince.decision.curves import corrected
from wince.decision.identity import in_given_order, in_sorted_order, key_of
from wince.decision.model import DecisionModel, ModelError, Prediction
from wince.decision.questions import Noul, Question, Text
from wince.evidence import reliability
from wince.ledger import judgments
from wince.ledger.judgments import Entry
from wince.ledger.scrubbing import storable_question
from wince.ledger.store import Ledger


def judge(
    ledger: Ledger,
    model: DecisionModel,
    state: Text,
    questions: Mapping[str, Question],
    deadline: float,
    provenance: str,
    *,
    session: str = "",
    call_id: str = "",
    if_approved: Mapping[str, str] | None = None,
) -> Response:
    """Each answer has its `id` and its count of the person's `outcomes`. A `ModelError` is recorded and raised.

    `provenance` says who asks: library, cli, mcp, http, guard, scope, principles or memory. `if_approved` has, by a
    question's id, the option that is true if the person is asked about the call and approves it.
    """
    try:
        prediction = model.predict(state, questions, deadline)
    except ModelError as error:
        refuse(ledger, provenance, str(error), session=session, call_id=call_id)
        raise
    answers, entries = {}, {}
    for name, question in questions.items():
        answers[name], entry = _by_curve(ledger, question, prediction, name)
        entries[name] = replace(entry, if_approved=(if_approved or {}).get(name))
    response = replace(response_to(questions, prediction), answers=answers)
    return recorded(ledger, response, entries, state, provenance, session, call_id)


def recorded(
    ledger: Ledger,
    response: Response,
    entries: Mapping[str, Entry],
    state: Text,
    provenance: str,
    session: str = "",
    call_id: str = "",
) -> Response:
    try:
        judgments.append(ledger, response.model, provenance, state, list(entries.values()), session, call_id)
    except sqlite3.Error as error:
        return response.with_warning(unrecorded(error))
    return replace(
        response, answers={name: replace(one, id=entries[name].id) for name, one in response.answers.items()}
    )


def unrecorded(error: Exception) -> str:
    return f"The answer has no id, since the ledger could not be written ({error}). Run `wince doctor`."


def refuse(ledger: Ledger, provenance: str, reason: str, *, session: str = "", call_id: str = "") -> None:
    """Never raises: the refusal itself matters more than its row."""
    with contextlib.suppress(sqlite3.Error):
        judgments.append_refusal(ledger, provenance, reason, session, call_id)


def _by_curve(ledger: Ledger, question: Question, prediction: Prediction, name: str) -> tuple[Answer, Entry]:
    raw = in_sorted_order(question, prediction.distributions[name])
    try:
        curve = reliability.curve(ledger, prediction.model, key_of(question), storable_question(question))
    except sqlite3.Error:
        curve = reliability.Curve(prediction.model, question, 0, ())
    chances = corrected(curve.bins, isinstance(question, Noul), raw)
    answer = replace(answer_to(question, in_given_order(question, chances), prediction), outcomes=curve.outcomes)
    return answer, Entry(question, raw, chances, answer.abstains)
