"""An event in, a verdict out. Every host and command goes through `Engine.handle`."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from wince.cache import Cache
from wince.config.keys import Config
from wince.context.archive import Archive
from wince.context.keeper import Keeper
from wince.effects import patches
from wince.effects.reader import effects_of
from wince.events import (
    AgentSpoke,
    CallFinished,
    CallProposed,
    CallRefused,
    Decision,
    Draft,
    Event,
    Origin,
    SessionStarted,
    UserSpoke,
    Verdict,
    merged,
    texts_of,
)
from wince.evidence import asks
from wince.gates.gates import Gates
from wince.guard import allowances, approvals
from wince.guard.guard import Guard
from wince.guard.session import Session
from wince.ledger.store import Ledger
from wince.models.loading import ModelSource
from wince.redact import fragments, printable
from wince.routing.injection.screen import Screen
from wince.routing.route import Route, Turn
from wince.routing.router import Router
from wince.routing.steps.choice import StepSize

_SESSIONS_IN_MEMORY = 64


class Engine:
    def __init__(self, ledger: Ledger, models: ModelSource, home: Path, archives: bool = True) -> None:
        self._ledger, self._models, self._home = ledger, models, home
        self._guard, self._gates = Guard(ledger, models), Gates(ledger, models)
        self._context = Keeper(ledger, self._guard, Archive(home if archives else None))
        self._screen = Screen(ledger)
        self._sessions: Cache[Session] = Cache(_SESSIONS_IN_MEMORY)

    def handle(self, event: Event, config: Config, deadline: float, draft: Draft = lambda _: None) -> Verdict:
        """`deadline` is on the monotonic clock. `draft` gets the rules' verdict first, in case the model is late."""
        if config.mode == "off":
            return Verdict()

        def voiced(verdict: Verdict) -> Verdict:
            verdict = approvals.with_code(verdict, event) if isinstance(event, CallProposed) else verdict
            return Verdict() if config.mode == "watch" else verdict

        session = self._session(event.origin.session)
        with session.lock, fragments.watching(*texts_of(getattr(event, "action", None))):
            verdict = self._answer(event, session, config, deadline, lambda early: draft(voiced(early)))
            if isinstance(event, CallProposed | UserSpoke):
                verdict = merged(Verdict(notice=self._notice(session, config)), verdict)
        return voiced(verdict)

    def route(self, origin: Origin, turn: Turn, config: Config, deadline: float) -> Route | None:
        """The effort and tier for a prompt. None at a level that changes nothing."""
        if config.mode == "off":
            return None
        route = self._router(origin, config).route(turn, deadline)
        return None if config.mode == "watch" else route

    def step(
        self, origin: Origin, prompt: str, calls: Sequence[CallFinished], config: Config, deadline: float, fresh: int
    ) -> StepSize:
        return self._router(origin, config).step(prompt, calls, deadline, fresh)

    def collapsed(self, origin: Origin, outputs: Mapping[str, str], config: Config) -> dict[str, str]:
        """From each call's id and output, the lines that replace old ones."""
        if config.mode in ("off", "watch") or not config.collapse:
            return {}
        with self._session(origin.session).lock:
            return self._context.collapsed(origin, outputs)

    def _router(self, origin: Origin, config: Config) -> Router:
        return Router.for_session(self._ledger, config, origin.project, origin.session)

    def _answer(self, event: Event, session: Session, config: Config, deadline: float, draft: Draft) -> Verdict:
        match event:
            case SessionStarted():
                session.start(event)
                return self._context.started(event, session, config)
            case UserSpoke():
                session.hear(event)
                draft(approved := approvals.heard(self._ledger, session, event))
                flagged = self._screen.message(event, session, config, deadline)
                self._guard.read_ahead(event.origin, session, deadline)
                return merged(flagged, self._context.prompted(event, session, config), approved)
            case AgentSpoke():
                session.hear_agent(event.text)
                self._context.heard(event, session)
            case CallProposed(is_from_heredoc=True) if self._was_judged_as_command(event):
                pass
            case CallProposed() if not _is_skipped(event.tool, config):
                # Global and project hooks both deliver each call.
                return session.verdict_on(event) or self._judge(event, session, config, deadline, draft)
            case CallRefused() if self._ledger.unsettled_call(session.name, event.call_id):
                asks.answered(self._ledger, session.name, event.call_id, approved=False)
            case CallFinished() if not _is_skipped(event.tool, config):
                asks.answered(self._ledger, session.name, event.call_id, approved=True)
                session.finish_call(event.origin, event.call_id)
                draft(lean := self._context.finished(event, session, config))
                return merged(lean, self._screen.result(event, session, config, deadline))
        return Verdict()

    def _judge(self, call: CallProposed, session: Session, config: Config, deadline: float, draft: Draft) -> Verdict:
        started = time.monotonic()
        effects = effects_of(call.action, call.origin.cwd, session.workspace(call.origin, self._home))
        gated, opens = self._gates.judge(call, effects, session, config, deadline, draft)
        guarded, objected = self._guard.judge(
            call, effects, session, config, deadline, lambda early: draft(merged(early, gated))
        )
        draft(verdict := merged(guarded, gated))  # what is recorded below must be what was said
        if verdict.decision in (Decision.PASS, Decision.NOTE):
            verdict = merged(verdict, self._context.proposed(call, effects, session, config, deadline))

        # A call that runs after an ask was approved by a person. In the other modes nobody is asked.
        is_put_to_user = verdict.decision is Decision.ASK and config.mode != "watch"
        if is_put_to_user and call.is_held_on_ask and approvals.covers(self._ledger, session, call, effects):
            verdict = replace(verdict, decision=Decision.PASS, reason="")
        elif is_put_to_user:
            if call.is_held_on_ask:
                approvals.hold(self._ledger, session, call, effects)
            asks.put(self._ledger, call, guarded)
        consequences = session.begin_call(call, verdict, effects, objected if is_put_to_user else []) + opens
        milliseconds = (time.monotonic() - started) * 1000
        self._ledger.record(call, session.turn, allowances.summary_of(call), verdict, milliseconds, consequences)
        return verdict

    def _was_judged_as_command(self, call: CallProposed) -> bool:
        return patches.BEGIN in (self._ledger.unsettled_call(call.origin.session, call.call_id) or "")

    def _notice(self, session: Session, config: Config) -> str:
        notices = [f"Wince: {printable(warning)}" for warning in (*config.warnings, *sorted(session.warnings))]
        if (problem := self._models.problem) and config.guard_model != ("none",):
            notices.append(
                f"Wince is LIMITED: {problem}, so it only asks about irreversible calls. Run `wince doctor`."
            )
        return "\n".join(filter(None, map(session.tell_once, notices)))

    def _session(self, name: str) -> Session:
        return self._sessions.keep(name, Session(name, self._ledger))


def _is_skipped(tool: str, config: Config) -> bool:
    return any(fnmatchcase(tool, name) for name in config.skip_tools)
