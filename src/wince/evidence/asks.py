"""What the person answers to Wince's asks, as outcomes."""

import contextlib
import sqlite3
from collections.abc import Mapping
from typing import Any

from wince.decision.questions import Noul
from wince.events import CallProposed, Decision, Verdict
from wince.ledger import judgments, outcomes
from wince.ledger.judgments import Entry
from wince.ledger.store import Ledger
from wince.models import base

APPROVES = Noul("Will the user approve this call?")
RULES = "rules"
"""The model of a judgment that no model made."""
_NO_IDEA = 0.5
_OBJECTIONS = {"forbidden": ("forbids",), "exceeds": ("forbids", "exceeds")}


def local_judge() -> str:
    """The guard's own model, as judgments name it."""
    return f"guard:{base.STANCE.version}"


def put(ledger: Ledger, call: CallProposed, guarded: Verdict) -> None:
    """The person is being asked about this call. `guarded` is the guard's own verdict; a gate may be the one asking."""
    session = call.origin.session
    with contextlib.suppress(sqlite3.Error):  # the ask matters more than its row
        if call.call_id and outcomes.open_ask(ledger, session, call.call_id) and guarded.decision is Decision.ASK:
            model, chance = _chance_of_approval(guarded.evidence[0] if guarded.evidence else {})
            entry = Entry(APPROVES, (1 - chance, chance), (1 - chance, chance), abstained=True, if_approved="true")
            judgments.append(ledger, model, "guard", guarded.reason, [entry], session, call.call_id)


def answered(ledger: Ledger, session: str, call_id: str, approved: bool) -> None:
    """Called for every call that ran or was refused. Only those that were `put` have outcomes."""
    with contextlib.suppress(sqlite3.Error):
        for judgment, if_approved in outcomes.close_ask(ledger, session, call_id):
            others = [option for option in judgment.question.options if option != if_approved]
            if approved or len(others) == 1:  # among more options, a refusal does not say which was true
                outcomes.append(ledger, judgment.id, if_approved if approved else others[0], "person")


def _chance_of_approval(gravest: Mapping[str, Any]) -> tuple[str, float]:
    """With the model that gave it. Where only a rule spoke, there is no probability to report but a toss-up."""
    if opinion := gravest.get("opinion"):
        return opinion["model"], min(1.0, sum(opinion["chances"].get(name, 0) for name in ("requested", "needed")))
    if not (readings := gravest.get("readings")):
        return RULES, _NO_IDEA
    if names := _OBJECTIONS.get(gravest.get("standing", "")):
        chance = 1 - max(sum(reading[name] for name in names) for reading in readings)
    else:
        chance = max(reading["asks"] for reading in readings)
    return local_judge(), round(max(0.0, chance), 3)
