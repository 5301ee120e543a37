"""May this call go ahead?"""

import time
from collections.abc import Sequence
from dataclasses import replace

from wince.config.keys import Config
from wince.effects.effect import Effect, Kind, Risk
from wince.events import CallProposed, Draft, Origin, Verdict
from wince.guard import allowances, panel, verdicts
from wince.guard.finding import Finding, Standing
from wince.guard.judge import without_model
from wince.guard.prospects import as_read
from wince.guard.restrictions import Restrictions
from wince.guard.session import Session
from wince.ledger.store import Directive, Ledger
from wince.models.loading import ModelSource

_MOST_EFFECTS_READ = 40
_READ_AHEAD_SECONDS = 1.2


class Guard:
    def __init__(self, ledger: Ledger, models: ModelSource) -> None:
        self._ledger, self._models = ledger, models
        self._restrictions = Restrictions(ledger)

    def read_ahead(self, origin: Origin, session: Session, deadline: float) -> None:
        if model := self._models.wait(deadline - time.monotonic()):
            until = min(deadline, time.monotonic() + _READ_AHEAD_SECONDS)
            self._restrictions.learn(session.directives(origin), model, until)

    def restricting(self, directives: Sequence[Directive]) -> dict[Directive, float | None]:
        """Each with the chance that it rules anything out, or None if it has not been read yet."""
        return {one: self._restrictions.chance(as_read(one)) for one in directives}

    def judge(
        self,
        call: CallProposed,
        effects: Sequence[Effect],
        session: Session,
        config: Config,
        deadline: float,
        draft: Draft,
    ) -> tuple[Verdict, list[Effect]]:
        """With the effects that it objects to."""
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
            draft(verdicts.decide(findings + [without_model(effect) for effect in open_questions], config.mode))
            restricts = self.restricting(directives)
            judged, problem = panel.findings(open_questions, restricts, self._models, session, config, deadline)
            findings += judged

        verdict = verdicts.decide(findings, config.mode)
        if problem and session.tell_once("guard_model failed"):
            verdict = replace(verdict, notice=f"Wince judged without your guard_model ({problem}). Run `wince doctor`.")
        return verdict, [finding.effect for finding in findings if finding.stops]


def _is_for_model(effect: Effect, config: Config) -> bool:
    """No wording of the user's waves through a change to the guard, or a command that cannot be read."""
    beyond_words = effect.kind in (Kind.WINCE, Kind.UNREADABLE)
    scratch_file = effect.kind is Kind.EDIT and effect.risk is Risk.READ
    return effect.kind in config.model_kinds and not beyond_words and not scratch_file
