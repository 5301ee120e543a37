"""Puts a call through the gates that are on."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from wince.config.keys import Config
from wince.effects.effect import Effect
from wince.events import CallProposed, Decision, Draft, Remote, Verdict, merged
from wince.guard.session import Session
from wince.ledger.store import Consequence, Ledger
from wince.models.loading import ModelSource

_REVIEW_SHARE = 0.75
"""Of the time left. The guard comes after the gates."""


def is_scope_locked(config: Config) -> bool:
    return config.scope_lock and config.mode != "off"


def tools_for(config: Config) -> list[dict[str, Any]]:
    """The definitions of the tools that an agent needs to get through the gates that are on."""
    if not is_scope_locked(config):
        return []
    from wince.gates import scope_tool  # it imports pydantic

    return [scope_tool.definition()]


class Gates:
    def __init__(self, ledger: Ledger, models: ModelSource) -> None:
        self._ledger, self._models = ledger, models

    def judge(
        self,
        call: CallProposed,
        effects: Sequence[Effect],
        session: Session,
        config: Config,
        deadline: float,
        draft: Draft,
    ) -> tuple[Verdict, list[Consequence]]:
        """With what to remember if the call does run."""
        if not (config.scope_lock or config.principles_review):
            return Verdict(), []
        if config.mode in ("ask", "deny") and any(effect.paths and effect.risk for effect in effects):
            draft(Verdict(Decision(config.mode), "the gates could not judge this write in time."))
        # Both are off by default, and their patterns take a while to compile.
        from wince.gates import declaration, principles, scope
        from wince.gates.hearing import Hearing
        from wince.gates.written import written_by

        hearing = Hearing(call, session, config, self._ledger, self._models, deadline, draft, "scope")
        if isinstance(call.action, Remote) and call.action.name == declaration.TOOL:
            return scope.declare(call.action.arguments, hearing) if config.scope_lock else (Verdict(), [])
        if not (written := written_by(call, effects)):
            return Verdict(), []
        locked = scope.check(written, hearing) if config.scope_lock else Verdict()
        if not config.principles_review or locked.decision is Decision.DENY:
            return locked, []
        until = deadline - (deadline - time.monotonic()) * (1 - _REVIEW_SHARE)
        reviewed, marks = principles.review(written, replace(hearing, deadline=until, gate="principles"))
        return merged(locked, reviewed), marks
