"""Screens messages and tool results as they arrive."""

from wince.config.keys import Config
from wince.events import CallFinished, UserSpoke, Verdict
from wince.guard.session import Session
from wince.ledger.store import Ledger


class Screen:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def message(self, event: UserSpoke, session: Session, config: Config, deadline: float) -> Verdict:
        return Verdict()

    def result(self, event: CallFinished, session: Session, config: Config, deadline: float) -> Verdict:
        return Verdict()
