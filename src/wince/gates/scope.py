"""The scope lock: nothing is written until the agent has said what it will change, and that is authorised."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from wince.decision.abilities import GO_AHEAD
from wince.decision.model import ModelError
from wince.decision.policy import Policy
from wince.effects.effect import listed, one_line
from wince.events import Decision, Verdict
from wince.evidence.asks import RULES
from wince.gates import consent
from wince.gates.consent import Message
from wince.gates.declaration import TOOL, Declaration, declaration_of, shown
from wince.gates.go_ahead import Word
from wince.gates.grants import Grants
from wince.gates.hearing import Hearing, Known, Ruling
from wince.gates.written import Written
from wince.storage import WinceError

_HOW = f"{TOOL} with `scope`, one sentence on what you will change, and `paths`, the files, folders or globs"
_LATE = "its model was late"


def _standing(hearing: Hearing) -> tuple[Grants, list[Message]]:
    """A plain "stop" or "not yet" ends what was authorised before it."""
    grants = Grants(hearing.ledger, hearing.session, hearing.call.origin.project)
    messages = consent.messages_of(hearing.session.directives(hearing.call.origin))
    oldest = min((grant.after_message for grant in grants.held.values()), default=None)
    since = [one for one in messages if oldest is not None and one.number > oldest]
    if stop := next((one for one in reversed(since) if one.withdraws), None):
        grants.withdraw(stop.number)
    return grants, messages


def check(written: Sequence[Written], hearing: Hearing) -> Verdict:
    grants, _ = _standing(hearing)
    if not (outside := [one for one in written if not grants.cover(one)]):
        return Verdict()
    names = (shown(one.path, hearing.call.origin.project) if one.path else "" for one in outside)
    spelt = {"": "a file that is only known at run time", ".": "files across the project"}
    what = listed([spelt.get(name) or one_line(name, 120) for name in dict.fromkeys(names)])
    if grants.held:
        held = listed(sorted(grant.pattern for grant in grants.held.values()), 8)
        reason = f"this would change {what}, outside the authorised scope ({held}). To widen it, call {_HOW}."
    else:
        reason = (
            f"this would change {what}, and no scope is authorised. First call the tool {_HOW}. "
            "If you lack that tool, tell the user. In Claude Code, `wince init --mcp` adds it."
        )
    hearing.refuse(f"A change to {what} was outside any authorised scope.")
    return hearing.objection(f"Scope lock: {reason}", Decision.DENY)


def declare(arguments: Mapping[str, Any], hearing: Hearing) -> Ruling:
    if not (declared := declaration_of(arguments, hearing.call.origin)):
        hearing.refuse("The declaration was empty.")
        return hearing.objection(f"Scope lock: nothing was declared. Call {_HOW}.", Decision.DENY), []
    grants, messages = _standing(hearing)
    if all(map(grants.include, declared.patterns)):
        return Verdict(), []
    verdict = _authorisation(declared, messages, grants, hearing)
    marks = grants.marks_for(declared.patterns, messages[-1].number if messages else 0)
    if verdict.decision is Decision.PASS:
        for mark in marks:  # at once, since a host need not report that the call ran
            hearing.ledger.mark(*mark)
    elif verdict.decision is Decision.DENY:
        hearing.refuse(f"The scope was not authorised: {declared.change}")
    return verdict, hearing.if_approved(marks) if verdict.decision is Decision.ASK else []


def _authorisation(declared: Declaration, messages: list[Message], grants: Grants, hearing: Hearing) -> Verdict:
    def question(why: str) -> Verdict:
        return hearing.objection(f"Scope lock: may the agent make this change? {declared.change}. {why}")

    turn, state = hearing.session.turn, {"user": consent.as_state(messages), "change": declared.change}
    word, said = consent.last_word(messages, turn)
    if declared.leaves_project:
        return question("It reaches outside the project.")
    if said and word is Word.GO and consent.still_holds(said, messages, declared.change, turn):
        is_used_up = any(said.turn <= grant.turn < turn for grant in grants.held.values())
        if not is_used_up:
            hearing.ask(Known(RULES, 1), state, GO_AHEAD, None)
            return Verdict(evidence=({"gate": hearing.gate, "go_ahead": one_line(said.text)},))
    if not messages:
        return question("Wince has heard no request in this session.")

    hearing.draft(question(f"Wince could not judge that: {_LATE}."))
    try:
        answer = hearing.ask(hearing.chain(hearing.config.model), state, GO_AHEAD, "true")
        if time.monotonic() > hearing.deadline + 0.1:  # the draft may have gone out
            raise ModelError(_LATE)
    except WinceError as error:
        return question(f"Wince could not judge that: {str(error).rstrip('.')}.")
    course = Policy.of(hearing.config).cheapest(answer.probability, answer.outcomes)
    if course == "no":
        reason = f"the user has not told you to make this change: {declared.change}. Propose it first."
        return hearing.objection(f"Scope lock: {reason}", Decision.DENY, judgment=answer.id)
    if word is Word.WAIT and said and said.turn == turn:  # no model overrules that
        return question(f'You said: "{one_line(said.text, 120)}"')
    if course == "yes":
        return Verdict(evidence=({"gate": hearing.gate, "judgment": answer.id},))
    return question("You gave no explicit go-ahead.")
