"""An event in, a verdict out. Every host and command goes through `Engine.handle`."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from wince.config import Config
from wince.effects.effect import Effect, Kind, Risk
from wince.effects.reader import effects_of
from wince.events import AgentSpoke, CallFinished, CallProposed, Event, SessionStarted, UserSpoke, Verdict
from wince.guard import allowances, panel, verdicts
from wince.guard.finding import Finding, Standing
from wince.guard.judge import as_read, without_model
from wince.guard.restrictions import Restrictions
from wince.guard.session import Session
from wince.ledger.store import Directive, Ledger
from wince.models.loading import ModelSource

_SESSIONS_IN_MEMORY = 64
_MOST_EFFECTS_READ = 40
_READ_AHEAD_SECONDS = 1.2
Draft = Callable[[Verdict], None]


class Engine:
    def __init__(self, ledger: Ledger, models: ModelSource, home: Path) -> None:
        self._ledger, self._models, self._home = ledger, models, home
        self._sessions: OrderedDict[str, Session] = OrderedDict()
        self._restrictions = Restrictions(ledger)
        self._lock = threading.Lock()

    def handle(self, event: Event, config: Config, deadline: float, draft: Draft | None = None) -> Verdict:
        """`deadline` is on the monotonic clock. `draft` gets the rules' verdict first, in case the model is late."""
        if config.mode == "off":
            return Verdict()
        session, verdict = self._session(event.origin.session), Verdict()
        with session.lock:
            match event:
                case SessionStarted():
                    session.start(event)
                case UserSpoke():
                    session.hear(event)
                    self._read_ahead(session.directives(event.origin), deadline, draft)
                case AgentSpoke():
                    session.hear_agent(event.text)
                case CallFinished():
                    session.finish_call(event.origin, event.call_id)
                case CallProposed() if not any(fnmatchcase(event.tool, name) for name in config.skip_tools):
                    # Global and project hooks both deliver each call.
                    verdict = session.verdict_on(event) or self._judge(event, session, config, deadline, draft)
            if isinstance(event, CallProposed | UserSpoke):
                verdict = replace(verdict, notice=f"{self._notice(session, config)}\n{verdict.notice}".strip())
        return Verdict() if config.mode == "watch" else verdict

    def _judge(
        self, call: CallProposed, session: Session, config: Config, deadline: float, draft: Draft | None
    ) -> Verdict:
        started, summary = time.monotonic(), allowances.summary_of(call)
        effects = effects_of(call.action, call.origin.cwd, session.workspace(call.origin, self._home))
        directives = session.directives(call.origin, [path.parent for effect in effects for path in effect.paths[:3]])

        always = allowances.covers(self._ledger, call)
        findings: list[Finding] = []
        problem = ""
        open_questions: list[Effect] = []
        for effect in sorted(effects, key=lambda effect: -effect.risk):
            if (always and effect.kind is not Kind.WINCE) or session.is_approved(effect):
                findings.append(Finding(effect, Standing.APPROVED))
            elif _is_for_model(effect, config) and len(open_questions) < _MOST_EFFECTS_READ:
                open_questions.append(effect)
            else:
                findings.append(without_model(effect))

        if open_questions:
            by_rules = [without_model(effect) for effect in open_questions]
            if draft:
                draft(Verdict() if config.mode == "watch" else verdicts.decide(findings + by_rules, config.mode))
            restricts = {one: self._restrictions.chance(as_read(one)) for one in directives}
            judged, problem = panel.findings(open_questions, restricts, self._models, session, config, deadline)
            findings += judged

        verdict = verdicts.decide(findings, config.mode)
        if problem and session.tell_once("guard_model failed"):
            verdict = replace(verdict, notice=f"Wince judged without your guard_model ({problem}). Run `wince doctor`.")
        # A call that runs after an ask was approved by a person. In the other modes nobody is asked.
        asked_about = [finding.effect for finding in findings if finding.stops and config.mode == "ask"]
        consequences = session.begin_call(call, verdict, effects, asked_about)
        self._ledger.record(call, session.turn, summary, verdict, (time.monotonic() - started) * 1000, consequences)
        return verdict

    def _read_ahead(self, directives: list[Directive], deadline: float, draft: Draft | None) -> None:
        if draft:
            draft(Verdict())
        if model := self._models.wait(deadline - time.monotonic()):
            until = min(deadline, time.monotonic() + _READ_AHEAD_SECONDS)
            self._restrictions.learn([as_read(directive) for directive in directives], model, until)

    def _notice(self, session: Session, config: Config) -> str:
        notices = [f"Wince: {warning}" for warning in config.warnings]
        if (problem := self._models.problem) and config.guard_model != ("none",):
            notices.append(
                f"Wince is LIMITED: {problem}, so it only asks about irreversible calls. Run `wince doctor`."
            )
        return "\n".join(filter(None, map(session.tell_once, notices)))

    def _session(self, name: str) -> Session:
        with self._lock:
            session = self._sessions.setdefault(name, Session(name, self._ledger))
            self._sessions.move_to_end(name)
            if len(self._sessions) > _SESSIONS_IN_MEMORY:
                self._sessions.popitem(last=False)
            return session


def _is_for_model(effect: Effect, config: Config) -> bool:
    """No wording of the user's waves through a change to the guard, or a command that cannot be read."""
    beyond_words = effect.kind in (Kind.WINCE, Kind.UNREADABLE)
    scratch_file = effect.kind is Kind.EDIT and effect.risk is Risk.READ
    return effect.kind in config.model_kinds and not beyond_words and not scratch_file
