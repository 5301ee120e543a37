"""Puts a call through the gates that are on."""

from collections.abc import Sequence

from wince.config.keys import Config
from wince.effects.effect import Effect
from wince.events import CallProposed, Draft, Verdict
from wince.guard.session import Session
from wince.ledger.store import Consequence, Ledger
from wince.models.loading import ModelSource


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
        return Verdict(), []
