"""Where a host cannot ask, a call is held, and the user may approve it in a later message."""

import re
import time
from collections.abc import Sequence
from dataclasses import replace

from wince.effects.effect import Effect
from wince.events import CallProposed, Decision, UserSpoke, Verdict
from wince.evidence import asks
from wince.guard.session import Session, fingerprint, identity
from wince.ledger.store import Ledger, Mark

_CODE_LENGTH = 6
_CODE = rf"\b[0-9a-f]{{{_CODE_LENGTH}}}\b"
_GAP = r"[\s`'\"*.,:;!]"
_APPROVAL = re.compile(
    rf"{_GAP}*(?:(?:yes|ok|okay|please|i|wince){_GAP}+){{0,3}}approved?\b"
    rf"(?P<codes>(?:{_GAP}+(?:(?:and|approve){_GAP}+){{0,2}}{_CODE}){{0,20}})(?P<rest>.*)",
    re.DOTALL,
)
"""Only at the start of a message: the reason for the stop holds the same words, and may be pasted."""
_NOTHING_ELSE = re.compile(rf"(?:{_GAP}|\b(?:it|that|this|go ahead|retry|try again|please|and)\b)*")


def with_code(verdict: Verdict, call: CallProposed) -> Verdict:
    is_held = call.is_held_on_ask and verdict.decision is Decision.ASK
    return replace(verdict, approval_code=_key(call)[:_CODE_LENGTH]) if is_held else verdict


def hold(ledger: Ledger, session: Session, call: CallProposed, effects: Sequence[Effect]) -> None:
    held = f"{session.turn} {_with_effects(call, effects)} {call.call_id}"
    ledger.mark(session.name, Mark.HELD, _key(call)[:_CODE_LENGTH], held)


def heard(ledger: Ledger, session: Session, event: UserSpoke) -> Verdict:
    """Approves the held calls that the message names, for this turn."""
    if event.approves_plan or not (said := _APPROVAL.match(event.text.lower())):
        return Verdict()
    held = {code: value.split(" ", 2) for code, value in ledger.marks(session.name, Mark.HELD).items()}
    codes = [] if said["rest"].lstrip("`'\" ").startswith("?") else re.findall(_CODE, said["codes"])
    if not codes and not event.in_reply_to and _NOTHING_ELSE.fullmatch(said["rest"]):
        latest = [code for code, (turn, _, _) in held.items() if int(turn) == session.turn - 1]
        codes = latest if len(latest) == 1 else []
    approved = [code for code in dict.fromkeys(codes) if code in held]
    for code in approved:
        _, key, call_id = held[code]
        ledger.mark(session.name, Mark.APPROVED, key, f"{session.turn} {time.time()}")
        ledger.unmark(session.name, Mark.HELD, code)
        asks.answered(ledger, session.name, call_id, approved=True)
    if not approved:
        return Verdict()
    told = f"Wince: the user approved {', '.join(approved)}. Make exactly the same call again, in the same folder."
    return Verdict(notice=f"Wince: approved {', '.join(approved)} for this turn.", context=told)


def covers(ledger: Ledger, session: Session, call: CallProposed, effects: Sequence[Effect]) -> bool:
    approval = ledger.marked(session.name, Mark.APPROVED, _with_effects(call, effects)) or ""
    return approval.startswith(f"{session.turn} ")


def _key(call: CallProposed) -> str:
    return fingerprint(call.origin.session, str(call.origin.cwd), call.action)


def _with_effects(call: CallProposed, effects: Sequence[Effect]) -> str:
    """The same command is another matter once the script that it runs has changed."""
    return fingerprint(_key(call), sorted(identity(one) for one in effects if one.risk))
