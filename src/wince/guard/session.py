"""One agent session: what the user has said in it, and what the agent has done. The ledger holds all of it."""

import hashlib
import threading
import time
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from wince.effects.effect import Effect, Kind, Risk
from wince.effects.workspace import Workspace, content_id
from wince.events import CallProposed, Decision, Origin, SessionStarted, UserSpoke, Verdict
from wince.guard import memory_files
from wince.guard.cleared import Cleared
from wince.guard.passages import MAX_WIDTH, passages, sentences, width
from wince.ledger.store import Consequence, Directive, Ledger, Mark
from wince.redact import redact

PROMPT, PLAN, ADDED = "prompt", "approved plan", "wince rules add"
_MAX_DIRECTIVES = 1_500
_SHORT_REPLY = 120
_APPROVAL_SECONDS = 3600


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode("utf-8", "replace")).hexdigest()[:16]


def rule_id(text: str) -> str:
    return fingerprint(text)[:6]


def identity(effect: Effect) -> str:
    """The same effect on the same target. Outside git and files, the server is only named in the command."""
    local = effect.kind in (Kind.GIT, Kind.FILES, Kind.EDIT)
    return fingerprint(effect.does, effect.targets, effect.loss, "" if local else effect.source)


class Session:
    def __init__(self, name: str, ledger: Ledger) -> None:
        self.name, self._ledger = name, ledger
        self.lock = threading.Lock()
        self.cleared = Cleared()
        self.warnings: set[str] = set()
        """About memory files that were not read in full."""
        self._said: list[Directive] = []
        self._just_judged: deque[tuple[CallProposed, Verdict]] = deque(maxlen=4)

    def _state(self, key: str) -> str:
        return self._ledger.marked(self.name, Mark.STATE, key) or ""

    def _set(self, key: str, value: str) -> None:
        self._ledger.mark(self.name, Mark.STATE, key, value)

    @property
    def turn(self) -> int:
        return int(self._state("turn") or 0)

    @property
    def calls(self) -> int:
        return int(self._state("calls") or 0)

    def start(self, event: SessionStarted) -> None:
        origin = event.origin
        if event.cleared:
            self._set("cleared", str(self._spoken()[-1].id) if self._spoken() else self._state("cleared"))
            self._set("turn", str(self.turn + 1))
            self._set("heard", "")
            self._said = []
        if event.cleared or not self.turn:
            for prompt in event.earlier_prompts:
                self.hear(UserSpoke(origin, prompt))
            # A fork's own transcript may not be written yet, and no field names its parent.
            if event.forked and not self.turn and (parent := self._ledger.latest_session(origin.project)):
                inherited = Session(parent[0], self._ledger)
                self._ledger.add_directives(origin.project, self.name, inherited._spoken())
                self._set("turn", str(inherited.turn))
        self._ledger.touch_session(self.name, origin.project)

    def hear_agent(self, text: str) -> None:
        self._set("proposal", _closing_words(text))
        self._set("heard", "")

    def hear(self, event: UserSpoke) -> None:
        heard = fingerprint(event.text, event.in_reply_to)
        if self._state("heard") == heard:  # global and project hooks both deliver it
            return
        self._just_judged.clear()
        context = _closing_words(event.in_reply_to)
        if event.refusing:
            # A call that ran was not refused, whatever its output claims.
            if not (refused := self._ledger.unsettled_call(self.name, event.refusing)):
                return
            context = f"May I run {refused[:150]}?"
            self._ledger.settle(self.name, event.refusing, "refused")
        elif not event.in_reply_to and not event.approves_plan and width(event.text) <= _SHORT_REPLY:
            context = self._state("proposal")
        # Answers and plans belong to the prompt that led to them.
        turn = self.turn + (not self.turn or not (event.in_reply_to or event.approves_plan))
        source = PLAN if event.approves_plan else PROMPT
        said = [Directive(text, source, turn, context) for text in passages(event.text)]
        self._ledger.add_directives(event.origin.project, self.name, said)
        for key, value in (("turn", str(turn)), ("heard", heard), ("proposal", ""), ("running", "")):
            self._set(key, value)
        self._ledger.touch_session(self.name, event.origin.project)

    def _spoken(self) -> list[Directive]:
        newest = self._said[-1].id if self._said else int(self._state("cleared") or 0)
        self._said += self._ledger.directives(self.name, newest)
        del self._said[:-_MAX_DIRECTIVES]
        return self._said

    def directives(self, origin: Origin, places: Iterable[Path] = ()) -> list[Directive]:
        """All that are in force, the standing ones first."""
        running_since = float(self._state("running since") or 0) if self._state("running") else None
        remembered = memory_files.directives(origin, self._ledger, places, running_since, self.warnings.add)
        found = [*remembered, *self._ledger.standing_rules(origin.project), *self._spoken()]
        dropped = self._ledger.marks(str(origin.project), Mark.DROPPED)
        if not dropped:
            return found
        # Saying or adding a dropped rule again puts it back in force.
        return [one for one in found if one.time > float(dropped.get(rule_id(one.text), -1))]

    def workspace(self, origin: Origin, wince_home: Path) -> Workspace:
        made, edited = (self._ledger.marks(self.name, kind) for kind in (Mark.MADE, Mark.EDITED))
        return Workspace(origin.project, origin.home, made.keys(), edited, wince_home)

    def is_approved(self, effect: Effect) -> bool:
        """An approval lasts for the turn. For an edit it lasts an hour, since one file is edited many times."""
        turn, _, when = (self._ledger.marked(self.name, Mark.APPROVED, identity(effect)) or "").partition(" ")
        lasting = effect.kind is Kind.EDIT and effect.risk < Risk.SEVERE
        return bool(turn) and (lasting or int(turn) == self.turn) and time.time() - float(when) < _APPROVAL_SECONDS

    def done_in_turn(self, effect: Effect) -> int:
        """The last turn in which this kind of thing was done, or 0."""
        return int(self._ledger.marked(self.name, Mark.DONE, _deed(effect)) or 0)

    def verdict_on(self, call: CallProposed) -> Verdict | None:
        return next((verdict for judged, verdict in self._just_judged if call.call_id and judged == call), None)

    def begin_call(
        self, call: CallProposed, verdict: Verdict, effects: Sequence[Effect], asked_about: Sequence[Effect]
    ) -> list[Consequence]:
        """Returns what to remember if the call does run."""
        turn = self.turn
        self._set("heard", "")
        self._set("calls", str(self.calls + 1))
        # Nobody need hear it twice, but a stop is repeated, in case its first delivery was lost.
        self._just_judged.append(
            (call, Verdict() if verdict.decision is Decision.NOTE else replace(verdict, context=""))
        )
        if any(effect.risk > Risk.READ and effect.kind is not Kind.GIT for effect in effects):
            self._set("running", fingerprint(call.call_id))  # an id can look like a secret
            self._set("running since", str(time.time()))
        then = [(Mark.APPROVED, identity(effect), f"{turn} {time.time()}") for effect in asked_about]
        for effect in effects:
            then += [(Mark.MADE, name, "") for name in effect.makes]
            if effect.kind is Kind.EDIT:
                first_edits = [
                    path for path in effect.paths if self._ledger.marked(self.name, Mark.EDITED, str(path)) is None
                ]
                then += [(Mark.EDITED, str(path), content_id(path)) for path in first_edits]
            elif effect.risk >= Risk.SHARED or effect.kind is Kind.GIT:
                then.append((Mark.DONE, _deed(effect), str(turn)))
        return [(self.name, *consequence) for consequence in then]

    def finish_call(self, origin: Origin, call_id: str) -> None:
        self._just_judged.clear()
        consequences = self._ledger.settle(self.name, call_id, "ran")
        for consequence in consequences:
            self._ledger.mark(*consequence)
        if running := self._state("running"):
            self.directives(origin, [Path(name).parent for _, kind, name, _ in consequences if kind is Mark.EDITED])
            self._set("running", "" if running == fingerprint(call_id) else running)

    def tell_once(self, notice: str) -> str:
        if not notice or fingerprint(notice) in self._ledger.marks(self.name, Mark.TOLD):
            return ""
        self._ledger.mark(self.name, Mark.TOLD, fingerprint(notice))
        return notice


def _deed(effect: Effect) -> str:
    return fingerprint(effect.does.split()[0]) if effect.kind is Kind.GIT else identity(replace(effect, loss=""))


def _closing_words(text: str) -> str:
    """The agent's last question and what leads up to it, or else its last words."""
    pieces = [sentence for line in redact(text[-6000:])[-2000:].splitlines() for sentence in sentences(line)]
    questions = [number for number, sentence in enumerate(pieces) if sentence.endswith(("?", "？"))]
    kept = pieces[: questions[-1] + 2] if questions else pieces
    while len(kept) > 1 and width(" ".join(kept)) > MAX_WIDTH:
        del kept[0]
    return " ".join(kept)[-MAX_WIDTH:]
