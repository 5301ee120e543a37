"""The principles review: each write is checked against the team's principles."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from wince.decision.model import ModelError
from wince.effects.effect import one_line
from wince.events import Verdict
from wince.gates import corpus, reading
from wince.gates.corpus import Principle
from wince.gates.declaration import shown
from wince.gates.hearing import Hearing, Known, Ruling
from wince.gates.reading import Reading
from wince.gates.written import Written
from wince.guard.session import fingerprint
from wince.ledger.store import Mark
from wince.storage import WinceError

_VIOLATED = 0.5
_MOST_NAMED = 3
_APPROVAL_SECONDS = 3600
Files = Sequence[tuple[str, Written]]


def review(written: Sequence[Written], hearing: Hearing) -> Ruling:
    origin = hearing.call.origin
    files = [(shown(one.path, origin.project) if one.path else "a file", one) for one in written]
    whole = fingerprint(str(origin.cwd), hearing.call.action)
    if _is_approved(whole, hearing):
        return Verdict(), []

    def objection(reason: str, *keys: str) -> Ruling:
        marks = [(hearing.session.name, Mark.APPROVED, key, f"0 {time.time()}") for key in (whole, *keys)]
        return hearing.objection(f"Principles review: {reason}"), hearing.if_approved(marks)

    def unreviewed(cause: object) -> Ruling:
        return objection(f"this change was not reviewed, because {str(cause).rstrip('.')}.")

    places = corpus.places(origin.project, origin.home, hearing.config)
    for name, one in files:
        if any(_reaches(one, place) for place in places):
            return objection(f"this would change the principles themselves, in {name}. Only you can allow that.")

    hearing.draft(unreviewed(reading.LATE)[0])
    worst: dict[Principle, Reading] = {}
    fault = None
    try:
        for found in _readings(corpus.load(places)[1], files, hearing):
            is_worse = found.chance >= worst.get(found.principle, found).chance
            if is_worse and not (found.chance >= _VIOLATED and _is_approved(_key(found), hearing)):
                worst[found.principle] = found
    except WinceError as error:
        fault = error
        hearing.refuse(str(error))
    if broken := [one for one in sorted(worst.values(), key=lambda one: -one.chance) if _is_violation(one, hearing)]:
        named = broken[:_MOST_NAMED]
        which = " and ".join(f'{one.principle.id} ("{one_line(one.principle.statement, 300)}")' for one in named)
        rest = " Not all of the change was read." if fault else ""
        return objection(f"this change to {named[0].file} would violate principle {which}.{rest}", *map(_key, named))
    return unreviewed(fault) if fault else (Verdict(), [])


def _reaches(written: Written, place: Path) -> bool:
    takes_folder = written.statement.startswith(("delete", "move")) and written.path in place.parents
    return written.path == place or (takes_folder and place.exists())


def _readings(principles: Sequence[Principle], files: Files, hearing: Hearing) -> Iterator[Reading]:
    chosen = hearing.config.guard_model
    if chosen == ("none",):
        raise ModelError("`guard_model` is none, so no model reads it")
    if chosen[0] != "local":
        share = 0.6 if "local" in chosen else 1
        until = time.monotonic() + (hearing.deadline - time.monotonic()) * share
        try:
            chain = hearing.chain([name for name in chosen if name != "local"])
            yield from reading.by_questions(chain, principles, files, until)
            return
        except WinceError as error:
            if "local" not in chosen:
                raise ModelError(f"its model failed ({error})") from None
    if not (model := hearing.models.wait(hearing.deadline - time.monotonic())):
        problem = hearing.models.problem
        raise ModelError(f"Wince has no judge: {problem}. Run `wince doctor`" if problem else "its model is not ready")
    yield from reading.locally(model, principles, files, hearing.deadline)


def _is_violation(found: Reading, hearing: Hearing) -> bool:
    """Records the reading, and corrects it by the person's outcomes. Approving says nothing of an unnamed principle."""
    state, question = {"file": found.file, "change": found.part}, reading.question_for(found.principle)
    if_approved = "false" if found.chance >= _VIOLATED else None
    return hearing.ask(Known(found.model, found.chance), state, question, if_approved).probability >= _VIOLATED


def _key(found: Reading) -> str:
    return fingerprint(found.principle, found.file, found.part)


def _is_approved(key: str, hearing: Hearing) -> bool:
    approval = hearing.ledger.marked(hearing.session.name, Mark.APPROVED, key)
    return approval is not None and time.time() - float(approval.split()[1]) < _APPROVAL_SECONDS
