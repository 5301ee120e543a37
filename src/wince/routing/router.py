"""Makes one decision for each prompt, and keeps it for the turn. It knows no host."""

import contextlib
import sqlite3
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from wince.config.keys import Config
from wince.decision.model import DecisionModel, ModelError
from wince.decision.questions import QuestionError
from wince.events import CallFinished
from wince.ledger import routes
from wince.ledger.store import Ledger
from wince.models import names
from wince.models.chain import Chain
from wince.redact import printable
from wince.routing import tiers
from wince.routing.assent import Assent, assent_in
from wince.routing.effort import RULE, Effort, Work, work_in
from wince.routing.injection.scoring import Threat, keyword_threat, threat_of
from wince.routing.keywords import ORDINARY
from wince.routing.route import Route, Turn, headline, route_for
from wince.routing.steps.choice import StepSize, size_of_step
from wince.storage import well_formed

_UNKNOWN_WORK = Work(float(ORDINARY), tiers.MID, RULE, "it agrees to work that Wince has not seen")
_UNSCORED = Threat(0.0, 0.0)
_KEYWORD_SECONDS = 0.2
"""Of their own, since a late model leaves none."""


@dataclass(frozen=True)
class _Held:
    prompt_id: str
    work: Work
    route: Route


@dataclass(frozen=True)
class Router:
    """All its state is in the ledger, so one may be made for each request. Deadlines are on the monotonic clock."""

    ledger: Ledger
    model: DecisionModel
    config: Config
    project: Path
    session: str = ""
    """Without one, each message is judged on its own."""

    @classmethod
    def for_session(cls, ledger: Ledger, config: Config, project: Path, session: str) -> Self:
        """With the configured models. It never waits for one to load, and a misspelt one is one that fails."""
        try:
            chosen = names.configured(config.model)
            chain = Chain(chosen, config.environment)
        except QuestionError as error:
            chosen, chain = (names.NONE,), Chain((), config.environment)
            chain.problems.append(str(error))
        return cls(ledger, chain, replace(config, model=chosen), project, session)

    def route(self, turn: Turn, deadline: float, screened: bool = False) -> Route:
        """`screened` scores the message as untrusted text even with the injection guard off."""
        held = self._held()
        # A name for the prompt settles it: what continues a prompt that was never routed is not the one held.
        if held and (held.prompt_id == turn.prompt_id if turn.prompt_id else turn.cause != "prompt"):
            return replace(held.route, model=held.route.model or turn.previous_model or None)
        if held and held.route.model and self.config.level == "ultra" and turn.previous_model == self.config.tier_small:
            turn = replace(turn, previous_model=held.route.model)  # the last step only borrowed the small model
        prompt = well_formed(turn.prompt)
        work = self._work(prompt, well_formed(turn.proposal), held, deadline)
        threat = _UNSCORED
        if (screened or self.config.injection_guard) and prompt.strip():
            try:
                threat = threat_of(prompt, self.model, deadline)
            except ModelError as error:
                threat = keyword_threat(prompt, time.monotonic() + _KEYWORD_SECONDS)
                warning = f"`injection` comes from the keyword fallback, and `harmful` was not judged: {error}"
                work = work._replace(warnings=(*work.warnings, warning))
        route = route_for(turn, work, threat, self.config)
        try:
            routes.record(self.ledger, self.session, self.project, _as_row(_Held(turn.prompt_id, work, route)))
        except sqlite3.Error as error:
            route = replace(route, warnings=(*route.warnings, f"This was not recorded ({error}). Run `wince doctor`"))
        self._debug(headline(route))
        return route

    def step(self, prompt: str, calls: Sequence[CallFinished], deadline: float, fresh: int = 1) -> StepSize:
        """A small step goes to the `tier_small` model, and any other to the model of the turn's route."""
        if not self.config.tier_small:
            size = StepSize(False, "`tier_small` names no model")
        elif (held := self._held()) and held.route.flags:
            size = StepSize(False, "the turn's message was flagged")
        else:
            size = size_of_step(well_formed(prompt), calls, self.model, self.config, deadline, fresh)
        self._debug(f"step {'small' if size.small else 'large'}: {size.reason}")
        return size

    def _work(self, prompt: str, proposal: str, held: _Held | None, deadline: float) -> Work:
        def judged(text: str) -> Work:
            return work_in(text, self.model, self.config, deadline)

        if (assent := assent_in(prompt)) is Assent.NONE:
            return judged(prompt)
        candidates = [held.work._replace(reason="it agrees to the work of the previous prompt")] if held else []
        if proposal.strip():
            candidates.append(judged(proposal)._replace(reason="it agrees to the agent's proposal"))
        if assent is Assent.WITH_ADDITION:
            candidates.append(judged(prompt))
        return max(candidates, key=lambda work: work.score, default=_UNKNOWN_WORK)._replace(
            warnings=tuple(dict.fromkeys(warning for work in candidates for warning in work.warnings))
        )

    def _held(self) -> _Held | None:
        with contextlib.suppress(sqlite3.Error):  # recording the new decision will report it
            if self.session and (row := routes.latest(self.ledger, self.session)):
                return _from_row(row)
        return None

    def _debug(self, line: str) -> None:
        if self.config.debug:
            print(printable(f"wince: {line}"), file=sys.stderr)


def _as_row(held: _Held) -> routes.RouteRow:
    """Warnings are left out, since a service's error may quote the prompt."""
    route, effort = held.route, held.route.effort
    kept = ("reason", "needs_code", "long_context", "injection", "harmful", "flags")
    details = {name: value for name, value in asdict(route).items() if name in kept} | {"work_tier": held.work.tier}
    audit = effort.score, effort.requested, effort.level, effort.clamped, effort.classifier, route.model or ""
    return routes.RouteRow(held.prompt_id, *audit, route.tier, details)


def _from_row(row: routes.RouteRow) -> _Held:
    details = {**row.details, "flags": tuple(row.details["flags"])}
    work_tier, effort = details.pop("work_tier"), Effort(row.score, row.applied, row.requested, row.classifier)
    route = Route(effort=effort, tier=row.tier, model=row.model or None, warnings=(), **details)
    work = Work(row.score, work_tier, row.classifier, route.reason, route.needs_code, route.long_context)
    return _Held(row.prompt_id, work, route)
