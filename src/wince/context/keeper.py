"""Keeps the agent's context lean, and its rules in view."""

from collections.abc import Sequence

from wince.config.keys import Config
from wince.context.archive import Archive
from wince.effects.effect import Effect
from wince.events import AgentSpoke, CallFinished, CallProposed, SessionStarted, UserSpoke, Verdict
from wince.guard.guard import Guard
from wince.guard.session import Session
from wince.ledger.store import Ledger


class Keeper:
    def __init__(self, ledger: Ledger, guard: Guard, archive: Archive) -> None:
        self._ledger, self._guard, self._archive = ledger, guard, archive

    def started(self, event: SessionStarted, session: Session, config: Config) -> Verdict:
        return Verdict()

    def prompted(self, event: UserSpoke, session: Session, config: Config) -> Verdict:
        return Verdict()

    def heard(self, event: AgentSpoke, session: Session) -> None:
        pass

    def proposed(
        self, call: CallProposed, effects: Sequence[Effect], session: Session, config: Config, deadline: float
    ) -> Verdict:
        return Verdict()

    def finished(self, event: CallFinished, session: Session, config: Config) -> Verdict:
        return Verdict()
